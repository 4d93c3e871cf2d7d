//! A server finds where a client saw a player.

use sync_core::*;

use crate::rig::*;

fn circle(time: f64) -> Pose {
    Pose::new(100.0 * (time / 500.0).cos(), 100.0 * (time / 500.0).sin())
}

fn x_at(history: &PoseHistory, time: f64, now: f64) -> f64 {
    history.at(DataTime::from_millis(time), at(now)).unwrap().position().x
}

#[test]
fn rewinds_to_where_a_watcher_drew_the_player() {
    let (mut emitter, mut rig) = (Emitter::default(), Rig::new());
    let (mut simulated, mut passed_on) = (PoseHistory::default(), PoseHistory::default());
    for now in ticks(0.0, 4000.0, FRAME) {
        emitter.record(circle(now), at(now)).unwrap();
        simulated.record(circle(now), at(now)).unwrap();
        for movement in emitter.poll(at(now)) {
            passed_on.record_movement(&movement, at(now + 7e6)).unwrap();
            rig = rig.send([(now + 80.0, movement)]);
        }
        rig = rig.until(now);
        if now > 1000.0 {
            let seen = rig.at(now - 80.0);
            assert!(circle(now).position().distance(seen.position) > 30.0);
            for (history, now) in [(&simulated, now), (&passed_on, now + 7e6)] {
                let rewound = history.at(seen.data_time.unwrap(), at(now)).unwrap();
                assert_near(rewound.position().distance(seen.position), 0.0, 1.5);
            }
        }
    }
}

#[test]
fn a_client_cannot_rewind_past_the_limit_even_if_the_player_has_fallen_silent() {
    let mut history = PoseHistory::new(200.0).unwrap();
    ticks(0.0, 1001.0, 50.0).for_each(|now| history.record(east(now), at(now)).unwrap());
    assert_eq!([900.0, 0.0, 5000.0].map(|time| x_at(&history, time, 1000.0)), [180.0, 160.0, 200.0]);
    assert_eq!(x_at(&history, 900.0, 3000.0), 200.0);
    assert_eq!(history.at(DataTime::from_millis(f64::NAN), at(1000.0)), None);
}

#[test]
fn a_teleported_player_was_nowhere_in_between() {
    let mut history = PoseHistory::default();
    history.record((0, 0), at(0.0)).unwrap();
    history.teleport((500, 0), at(100.0)).unwrap();
    history.record((520, 0), at(200.0)).unwrap();
    assert_eq!([99.0, 100.0, 150.0].map(|time| x_at(&history, time, 200.0)), [0.0, 500.0, 510.0]);
}

#[test]
fn ignores_what_was_overtaken_and_follows_a_restart() {
    let mut history = PoseHistory::default();
    for (time, x) in [(5000.0, 0), (5200.0, 40), (5100.0, 900)] {
        history.record((x, 0), at(time)).unwrap();
    }
    assert_eq!(x_at(&history, 5100.0, 5200.0), 20.0);
    history.record((7, 0), at(10.0)).unwrap();
    assert_eq!(x_at(&history, 5100.0, 10.0), 7.0);
}

#[test]
fn refuses_bad_input_by_name() {
    let mut history = PoseHistory::default();
    let errors = [
        history.record((f64::NAN, 0.0), at(0.0)).unwrap_err().to_string(),
        history.record_movement(&Movement::v1([(1, 2)]), at(0.0)).unwrap_err().to_string(),
        PoseHistory::new(-1.0).unwrap_err().to_string(),
    ];
    for (error, name) in errors.iter().zip(["`x`", "`t`", "`max_rewind_ms`"]) {
        assert!(error.contains(name), "{error}");
    }
    assert_eq!(history.at(DataTime::default(), at(0.0)), None);
}
