//! The latency lab.

use std::time::{Duration, Instant};

use sync_core::{Config, Preset, RemotePlayers, Sample, SnapReason};
use sync_lab::{Lab, Link, Walker};
use sync_net::Client;

use crate::driver::{Demo, Screen, TIMEOUT, command, display, xdotool};

/// Another player in the demo's room, who sees what the keys and clicks did.
struct Watcher {
    client: Client,
    players: RemotePlayers,
    started: Instant,
}

impl Watcher {
    #[track_caller]
    fn until(&mut self, is_so: impl Fn(Option<Sample>) -> bool) {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            std::thread::sleep(Duration::from_millis(10));
            let now = self.started.elapsed().into();
            self.client.poll(now).for_each(|event| event.apply_to(&mut self.players).unwrap());
            let player = self.players.advance(now).samples().next();
            if is_so(player) {
                return;
            }
            assert!(Instant::now() < deadline, "gave up at {player:?}");
        }
    }

    #[track_caller]
    fn sees(&mut self, is_so: impl Fn(Sample) -> bool) {
        self.until(|player| player.is_some_and(&is_so));
    }
}

/// One part of the lag, from the bar under the panes.
fn part(screen: &Screen, name: &str) -> Option<f64> {
    screen.0.iter().find_map(|(_, text)| text.strip_suffix(name)?.parse().ok())
}

#[test]
#[ignore = "needs a 1280x720 display of its own"]
fn a_screenshot_shows_a_player_in_each_pane() {
    let (_display, folder) = (display(), tempfile::tempdir().unwrap());
    let path = folder.path().join("shot.png");
    let args = ["--screenshot", path.to_str().unwrap(), "--seconds", "3", "--link", "fibre"];
    assert!(command(&args).status().unwrap().success());
    let image = image::open(path).unwrap().into_rgb8();
    assert_eq!(image.dimensions(), (1280, 720));
    for (pane, colour) in [(280, [0xff, 0x7d, 0x73]), (613, [0xf5, 0xc4, 0x51]), (947, [0x4f, 0xe0, 0xb5])] {
        let is_inside = |x, y| (pane..pane + 325).contains(&x) && (110..310).contains(&y);
        let body = image.enumerate_pixels().filter(|&(x, y, pixel)| is_inside(x, y) && pixel.0 == colour);
        assert!(body.count() > 100, "no body in the pane at {pane}");
    }
}

#[test]
#[ignore = "needs a 1280x720 display of its own, and xdotool"]
fn the_controls_change_what_is_measured() {
    let _display = display();
    let demo = Demo::start(&["--link", "fibre"]);
    demo.until(|screen| ["keys 2", "stick 2"].iter().all(|bot| screen.has(bot)));
    demo.click("stick");
    let lags = |screen: &Screen| <[f64; 3]>::try_from(screen.figures("ms lag")).ok();
    demo.until(|screen| lags(screen).is_some_and(|[raw, fixed, ours]| raw < ours && ours < fixed));

    demo.until(|screen| {
        let names = [" sender", " link", " relay", " buffer"];
        let parts: Option<f64> = names.into_iter().map(|name| part(screen, name)).sum();
        parts.zip(lags(screen)).is_some_and(|(parts, [.., ours])| (parts - ours).abs() <= 2.0)
    });
    demo.sees("messages a second");
    demo.click("steady");
    demo.until(|screen| part(screen, " sender") >= Some(90.0));
    demo.does(&["key Escape"]);
    demo.click("Stay (Esc)");
    demo.stops_seeing("Quit Motion Sync?");

    let (_, y) = demo.find(|screen| screen.position("Latency"));
    demo.drag((110, y), (220, y));
    demo.sees("500 ms");
    demo.until(|screen| lags(screen).is_some_and(|lags| lags.iter().all(|&lag| lag > 500.0)));
    demo.click("fibre");
    demo.click("3 s outage");
    demo.sees("Outage,");
    demo.until(|screen| lags(screen).is_some_and(|lags| lags.iter().all(|&lag| lag > 1500.0)));
    demo.until(|screen| screen.has(" lost") && screen.position("0 lost").is_none());
    demo.stops_seeing("Outage,");
    demo.click("Teleport");
    demo.until(|screen| screen.position("teleport").is_some());

    demo.click("See yourself as others do");
    demo.sees("as others see you");
    demo.click("state");
    demo.sees("extrapolating");
    demo.does(&["key c"]);
    demo.sees("1,000 more players");
    demo.does(&["key c", "key question"]);
    demo.sees("Copy the settings");
    demo.does(&["key Escape"]);
    demo.stops_seeing("Copy the settings");
    demo.until(|screen| !screen.has("Quit Motion Sync?"));

    demo.click("smooth");
    demo.click("Copy settings");
    demo.sees("Tuned for V2 at 10 Hz with steady pacing");
    demo.click("Close");
    demo.click("V1");
    demo.click("Copy settings");
    demo.sees("Tuned for V1");
    demo.click("Save as a file");
    demo.sees("Saved");
    let file = std::fs::read_to_string(demo.folder().join("motionsync.toml")).unwrap();
    assert_eq!(toml::from_str(&file), Ok(Config::builder().preset(Preset::Smooth).build().unwrap()));
    assert!(demo.quit());
}

#[test]
#[ignore = "needs a 1280x720 display of its own, and xdotool"]
fn prediction_answers_a_key_sooner_than_the_server_does() {
    let _display = display();
    let demo = Demo::start(&["--link", "fibre"]);
    let figure = |screen: &Screen, label: &str| -> Option<f64> {
        screen
            .0
            .iter()
            .find_map(|(_, text)| text.split_once(label)?.1.split(' ').next()?.replace(',', "").parse().ok())
    };
    let response = |key: &str| {
        demo.sees("Key to motion: –");
        xdotool(&format!("keydown {key}"));
        let millis = demo.find(|screen| figure(screen, "Key to motion: "));
        xdotool(&format!("keyup {key}"));
        millis
    };
    demo.click("Server moves you");
    demo.sees("On QUIC as server-moved");
    demo.click("See yourself as others do");
    demo.sees("as others see you");
    let (_, y) = demo.find(|screen| screen.position("Latency"));
    demo.drag((110, y), (220, y));
    demo.sees("500 ms");

    // This comes first, since a player who is drawn a second late could still be showing an earlier key.
    demo.click("Prediction");
    demo.stops_seeing("Corrections");
    assert!(response("Left") > 1000.0);

    demo.does(&["key i"]);
    demo.until(|screen| screen.has("Corrections") && screen.has("500 ms"));
    demo.settled(|screen| screen.position("you"));
    assert!(response("Right") < 1000.0);

    let before = demo.find(|screen| figure(screen, "Corrections: "));
    demo.click("Knock-back");
    demo.until(|screen| figure(screen, "Corrections: ") > Some(before));
    demo.click("fibre");
    demo.click("Server moves you");
    demo.sees("On QUIC as player");
    assert!(demo.quit());
}

#[test]
#[ignore = "needs a 1280x720 display of its own, and xdotool"]
fn another_player_sees_the_keys_and_clicks() {
    let (_display, lab) = (display(), Lab::start(Link::FIBRE, 1).unwrap());
    let (address, fingerprint) = (lab.relay_address().to_string(), lab.fingerprint().to_string());
    let demo = Demo::start(&["--connect", &address, "--fingerprint", &fingerprint]);
    let client = lab.connect("watcher").unwrap();
    let mut watcher = Watcher { client, players: RemotePlayers::default(), started: Instant::now() };
    let middle = Walker::ARENA / 2.0;
    watcher.sees(|player| player.position == middle);
    let (x, y) = demo.find(|screen| screen.position("you"));

    xdotool("keydown Right keydown s");
    watcher.sees(|player| player.position.x > middle.x + 50.0 && player.position.y > middle.y + 30.0);
    xdotool("keyup Right keyup s");
    watcher.sees(|player| !player.moving);
    demo.click_at((x, y + 19));
    watcher.sees(|player| !player.moving && player.position.distance(middle) < 6.0);
    demo.does(&[&format!("mousemove {} {y}", x - 170)]);
    // The watcher has drawn no frame meanwhile, and must not take that for the snap.
    watcher.sees(|player| player.snapped.is_none());
    xdotool("click 3");
    watcher.sees(|player| player.snapped == Some(SnapReason::Teleport) && player.position.x < 200.0);

    assert!(demo.quit());
    watcher.until(|player| player.is_none());
}
