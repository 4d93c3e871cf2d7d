use std::f64::consts::TAU;

use sync_core::*;

use crate::rig::*;

#[test]
fn channels_travel_from_the_emitter_to_the_sample_in_step_with_the_position() {
    let pose = |time: f64| {
        let pose = Pose::from(east(time)).with_angle((time / 300.0) % TAU).with_state((time / 1000.0) as i64);
        pose.with_values(&[time, -1.0]).unwrap()
    };
    let (mut emitter, mut arrivals) = (Emitter::default(), Vec::new());
    for time in (0..500).map(|frame| f64::from(frame) * 10.0) {
        emitter.record(pose(time), at(time)).unwrap();
        let sent =
            emitter.poll(at(time)).map(|movement| Movement::from_msgpack(&movement.to_msgpack()).unwrap());
        arrivals.extend(sent.map(|movement| (time + LATENCY, movement)));
    }
    for drawn in &Rig::new().send(arrivals).until(4900.0).drawn[50..] {
        let time = drawn.position.x / 0.2;
        assert_near((drawn.angle.unwrap() - time / 300.0).cos(), 1.0, 1e-6);
        assert_near(drawn.values[0], time, 0.01);
        assert!(drawn.state == pose(time).state() || (time + 10.0) % 1000.0 < 20.0, "{drawn:?}");
    }
}

#[test]
fn a_standing_player_turns_smoothly_through_a_stall() {
    let sent = stream(0, 4000, |time| Pose::default().with_angle(time / 1000.0));
    let rig = Rig::new()
        .send(sent.into_iter().map(|(at, sent)| (if at > 2000.0 { at.max(2400.0) } else { at }, sent)))
        .until(3900.0);
    assert!(
        rig.drawn.array_windows().all(|[a, b]| (0.0..0.015).contains(&(b.angle.unwrap() - a.angle.unwrap())))
    );
    assert!(rig.last().angle > Some(3.5) && !rig.last().moving);
}

#[test]
fn a_running_players_aim_is_not_jerked_by_late_data() {
    let sent = stream(0, 4000, |time| Pose::from(east(time)).with_angle(time / 1000.0));
    let rig = Rig::new()
        .send(sent.into_iter().map(|(at, sent)| (if at > 2000.0 { at.max(2300.0) } else { at }, sent)))
        .until(3900.0);
    assert!(
        rig.drawn.array_windows().all(|[a, b]| (0.0..0.04).contains(&(b.angle.unwrap() - a.angle.unwrap())))
    );
}

#[test]
fn a_channel_shows_from_its_time_and_is_kept_when_left_out() {
    let pose =
        |time: f64| if time == 1000.0 { Pose::from(east(time)).with_state(4) } else { east(time).into() };
    let rig = Rig::new().send(stream(0, 3000, pose)).until(2900.0);
    assert!(rig.drawn.iter().all(|drawn| drawn.state == (drawn.position.x >= 200.0).then_some(4)));
    assert_eq!((rig.last().angle, rig.last().values.len()), (None, 0));
}
