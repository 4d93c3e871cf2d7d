//! The demo, run as a user would. `tests/run` runs the ignored tests under Xvfb.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use sync_core::{RemotePlayers, Sample, SnapReason};
use sync_lab::{Lab, Link, Walker};
use sync_net::Client;

fn demo(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_demo-game"));
    command.args(args).stderr(Stdio::piped());
    command
}

/// Another player in the demo's room, who sees what the keys and clicks did.
struct Watcher {
    client: Client,
    players: RemotePlayers,
    started: Instant,
    demo: Child,
}

impl Watcher {
    #[track_caller]
    fn until<T>(&mut self, found: impl Fn(Option<Sample>) -> Option<T>) -> T {
        let deadline = Instant::now() + Duration::from_secs(30);
        loop {
            std::thread::sleep(Duration::from_millis(10));
            let now = self.started.elapsed().into();
            self.client.poll(now).for_each(|event| event.apply_to(&mut self.players).unwrap());
            let player = self.players.advance(now).samples().next();
            match found(player) {
                Some(found) => return found,
                None => assert!(Instant::now() < deadline, "gave up at {player:?}"),
            }
        }
    }

    #[track_caller]
    fn sees(&mut self, is_so: impl Fn(Sample) -> bool) {
        self.until(|player| player.is_some_and(&is_so).then_some(()));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.demo.kill();
        _ = self.demo.wait();
    }
}

fn xdotool(line: &str) {
    assert!(Command::new("xdotool").args(line.split(' ')).status().unwrap().success(), "xdotool {line}");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_names_the_command_that_needs_none() {
    let output = demo(&[]).env_remove("DISPLAY").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && said.contains("no display") && said.contains("simulate"),
        "{said}"
    );
}

/// One test, since two windows would share the pointer.
#[test]
#[ignore = "needs a 1280x720 display of its own, and xdotool"]
fn the_window_shows_the_bots_and_takes_keys_and_clicks() {
    a_screenshot_shows_six_bots();
    another_player_sees_the_keys_and_clicks();
}

fn a_screenshot_shows_six_bots() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shot.png");
    assert!(
        demo(&["--screenshot", path.to_str().unwrap(), "--seconds", "4"]).output().unwrap().status.success()
    );
    let image = image::open(path).unwrap().into_rgb8();
    assert_eq!(image.dimensions(), (1280, 720));
    // A body is a patch of one strong colour, right of the panel.
    let mut areas = std::collections::HashMap::<_, u32>::new();
    for (_, _, pixel) in image.enumerate_pixels().filter(|&(x, ..)| x > 300) {
        *areas.entry(pixel.0).or_default() += 1;
    }
    let is_strong =
        |colour: &[u8; 3]| colour.iter().any(|&part| part > 200) && colour.iter().any(|&part| part < 170);
    let bodies = areas.iter().filter(|&(colour, &area)| is_strong(colour) && area > 100).count();
    assert!(bodies >= 5, "{bodies} bodies, where one of six may be hidden behind another");
}

fn another_player_sees_the_keys_and_clicks() {
    let lab = Lab::start(Link::FIBRE, 1).unwrap();
    let (address, fingerprint) = (lab.relay_address().to_string(), lab.fingerprint().to_string());
    let demo = demo(&["--connect", &address, "--fingerprint", &fingerprint]).spawn().unwrap();
    let mut watcher = Watcher {
        client: lab.connect("watcher").unwrap(),
        players: RemotePlayers::default(),
        started: Instant::now(),
        demo,
    };
    let middle = Walker::ARENA / 2.0;
    watcher.sees(|player| player.position == middle);

    xdotool("mousemove 785 360 keydown Right keydown s");
    watcher.sees(|player| player.position.x > middle.x + 50.0 && player.position.y > middle.y + 30.0);
    xdotool("keyup Right keyup s");
    watcher.sees(|player| !player.moving);
    xdotool("click 1");
    watcher.sees(|player| !player.moving && player.position.distance(middle) < 2.0);
    xdotool("mousemove 500 200 click 3");
    watcher.sees(|player| player.snapped == Some(SnapReason::Teleport) && player.position.x < 200.0);

    // The `awful` button. Its loss then shows in what the watcher is sent.
    assert_eq!(watcher.players.stats().lost_messages, 0);
    xdotool("mousemove 56 147 sleep 0.3 mousedown 1 sleep 0.2 mouseup 1");
    for (key, edge) in [("d", 800.0), ("a", 100.0)].repeat(4) {
        if watcher.players.stats().lost_messages == 0 {
            xdotool(&format!("keydown {key}"));
            watcher.sees(|player| (player.position.x - edge).abs() < 50.0);
            xdotool(&format!("keyup {key}"));
        }
    }
    assert!(watcher.players.stats().lost_messages > 0);

    xdotool("key Escape");
    watcher.until(|player| player.is_none().then_some(()));
    assert!(watcher.demo.wait().unwrap().success());
}
