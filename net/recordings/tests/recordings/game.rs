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

fn event_times(playback: &Playback) -> Vec<f64> {
    playback.timeline().events(..).unwrap().iter().map(|event| event.at.as_millis()).collect()
}

#[test]
fn a_time_on_the_wrong_clock_is_replaced_by_the_arrival() {
    for wrong in [1.8e12, -1.8e12, 40_000.0, -20_000.0, f64::NAN] {
        let mut recorder = recorder();
        let step = [Point::new(0.0, (0.0, 0.0)), Point::new(100.0, (10.0, 0.0))];
        recorder.movement("ada", &Movement::v2(1, 100.0, step).with_t(at(wrong)), at(600.0));
        for t in [wrong, 900.0, 3000.0] {
            recorder.cue("ada", "shot", at(t), at(1000.0));
        }
        recorder.leave("ada", at(4000.0));
        let mut playback = replay(&recorder.finish());
        assert_eq!(event_times(&playback), [900.0, 1000.0, 3000.0], "{wrong}");
        assert_eq!(position(&mut playback, "ada", 550.0), Some([5.0, 0.0]));
        assert!(playback.timeline().start().as_secs() >= 0.0 && playback.timeline().end().as_secs() == 4.0);
    }
}

#[test]
fn cues_for_the_future_neither_pile_up_nor_outlast_their_player() {
    let mut recorder = recorder();
    (0..1000).for_each(|_| recorder.cue("ada", "soon", at(14_000.0), at(0.0)));
    let early = recorder.take(at(2000.0));
    assert_eq!(early.matches("soon").count(), 1000 - 256);
    recorder.leave("ada", at(3000.0));
    let playback = replay(&(early + &recorder.finish()));
    assert_eq!((event_times(&playback).len(), playback.timeline().end().as_secs()), (1000, 3.0));
}

#[test]
fn an_object_is_named_before_an_event_or_a_removal_refers_to_it() {
    let mut recorder = recorder();
    recorder.message("talker", "hello", at(100.0));
    recorder.movement("ghost", &Movement::v2(1, 0.0, []), at(100.0));
    recorder.message("late", "hi", at(200.0));
    recorder.pose("late", &Pose::new(3.0, 4.0), at(300.0));
    ["talker", "ghost", "late"].into_iter().for_each(|player| recorder.leave(player, at(400.0)));
    let text = recorder.finish();
    assert!(text.contains("#0.1\n1,Name=talker\n0,Event=Message|1|hello\n"), "{text}");
    assert_eq!(Vec::from_iter(text.lines().filter(|line| line.starts_with('-'))), ["-1", "-3"]);
    assert_eq!(position(&mut replay(&text), "late", 350.0), Some([3.0, 4.0]));
}
