//! A game, from its emitters to a recording and back, in virtual time.

use std::time::SystemTime;

use sync_core::acmi::{Playback, Recording};
use sync_core::{DataTime, Emitter, EmitterConfig, LocalTime, Movement, Point, Pose};
use sync_recordings::GameRecorder;

const TOLERANCE: f64 = 0.5;
const ORIGIN_MS: f64 = 5000.0;
const GOLDEN: &str = include_str!("../golden/game.txt.acmi");

fn at(millis: f64) -> DataTime {
    DataTime::from_millis(ORIGIN_MS + millis)
}

fn recorder() -> GameRecorder {
    GameRecorder::new("arena,Author=me", SystemTime::UNIX_EPOCH, at(0.0))
}

fn replay(text: &str) -> Playback {
    let recording = Recording::from_text(text.as_bytes()).unwrap();
    assert_eq!(recording.warnings, []);
    Playback::new(recording.timeline)
}

fn position(playback: &mut Playback, name: &str, millis: f64) -> Option<[f64; 2]> {
    let objects = playback.seek(DataTime::from_millis(millis)).objects();
    let transform = objects.iter().find(|object| object.properties.get("Name") == Some(name))?.transform?;
    Some([transform.u?, transform.v?])
}

/// Runs in curves, stands for a short and for a long while, and teleports at frame 500.
fn truth(player: usize, frame: u32) -> [f64; 2] {
    let moving = f64::from(frame.min(100) + frame.clamp(120, 200) - 120 + frame.max(400) - 400) / 60.0;
    let jump = if frame >= 500 { 900.0 } else { 0.0 };
    [(moving * (player + 1) as f64).sin() * 100.0 + jump, moving * 150.0 * player as f64]
}

#[test]
fn a_session_replays_within_the_emitters_tolerance() {
    let config = EmitterConfig::builder().tolerance(TOLERANCE).build().unwrap();
    let (mut recorder, mut text) = (recorder(), String::new());
    // The last one's news comes later than the recorder waits.
    let mut players =
        [("ada", 2), ("bo", 20), ("cy", 90)].map(|(name, lag)| (name, lag, Emitter::new(config.clone())));
    let mut in_flight = Vec::new();
    for frame in 0..800_u32 {
        let now = at(f64::from(frame) * 1000.0 / 60.0);
        let local = LocalTime::from_millis(now.as_millis());
        for (player, (name, lag, emitter)) in players.iter_mut().enumerate() {
            let [x, y] = truth(player, frame.min(650));
            let tell = if frame == 500 { Emitter::teleport } else { Emitter::record };
            tell(emitter, Pose::new(x, y), local).unwrap();
            in_flight.extend(emitter.poll(local).map(|movement| (frame + *lag, *name, movement)));
        }
        for (_, name, movement) in in_flight.extract_if(.., |(due, ..)| *due <= frame) {
            recorder.movement(name, &movement, now);
        }
        text += &recorder.take(now);
    }
    let mut playback = replay(&(text + &recorder.finish()));
    for (player, (name, ..)) in players.iter().enumerate() {
        for frame in 0..650 {
            let [x, y] = position(&mut playback, name, f64::from(frame) * 1000.0 / 60.0 + 0.01).unwrap();
            let [true_x, true_y] = truth(player, frame);
            let error = (x - true_x).hypot(y - true_y);
            assert!(error <= TOLERANCE + 0.01, "{name} is {error} off at frame {frame}");
        }
    }
}

fn orders() -> String {
    let order = |seq, t, to: Pose| {
        Movement::v2(seq, 10_000.0, [Point::new(10_000.0, to)]).with_t(at(t)).with_planned(true)
    };
    let mut recorder = recorder();
    recorder.pose("a,Type=Air\n-1", &Pose::new(0.0, 0.0).with_angle(0.0).with_state(3), at(0.0));
    recorder.movement("a,Type=Air\n-1", &order(1, 1000.0, Pose::new(1000.0, 0.0)), at(1000.0));
    recorder.movement("old", &Movement::v1([Pose::new(0.0, 0.0), Pose::new(0.0, 400.0)]), at(1000.0));
    let early = recorder.take(at(3000.0));
    recorder.movement("a,Type=Air\n-1", &order(2, 3000.0, Pose::new(200.0, 1000.0)), at(3000.0));
    recorder.message("old", "gg|wp", at(4000.0));
    recorder.leave("a,Type=Air\n-1", at(8000.0));
    early + &recorder.finish()
}

#[test]
fn an_order_is_recorded_as_far_as_it_was_walked() {
    for text in [&orders(), GOLDEN] {
        let (mut playback, name) = (replay(text), "a,Type=Air\n-1");
        let walked = [500.0, 2000.0, 5000.0, 8000.0].map(|millis| position(&mut playback, name, millis));
        assert_eq!(walked, [Some([0.0, 0.0]), Some([100.0, 0.0]), Some([200.0, 200.0]), None]);
        assert_eq!(position(&mut playback, "old", 2000.0), Some([0.0, 200.0]));
        assert_eq!(playback.timeline().events(..).unwrap()[0].text, "gg|wp");
        assert_eq!(playback.timeline().properties().get("Title"), Some("arena,Author=me"));

        let [east, south] =
            [0, 1].map(|life| playback.seek(DataTime::from_secs(3.0)).objects()[life].transform.unwrap());
        assert!(east.lon > -30.0 && east.yaw == Some(90.0) && south.lat < 0.0);
    }
}
