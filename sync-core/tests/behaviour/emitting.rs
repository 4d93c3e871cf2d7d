use sync_core::*;

use crate::rig::*;

/// Records and polls at 100 fps, and gives each message with its time.
fn emit<P: Into<Pose>>(
    emitter: &mut Emitter,
    from: u32,
    to: u32,
    pose: impl Fn(f64) -> P,
) -> Vec<(f64, Movement)> {
    let mut sent = Vec::new();
    for time in (from..to).step_by(10).map(f64::from) {
        emitter.record(pose(time), at(time)).unwrap();
        sent.extend(emitter.poll(at(time)).map(|movement| (time, movement)));
    }
    sent
}

fn is_still(movement: &Movement) -> bool {
    movement.points().iter().all(|point| point.pose() == movement.points()[0].pose())
}

fn steady() -> EmitterConfigBuilder {
    EmitterConfig::builder().pacing(Pacing::Steady)
}

fn emitter(config: EmitterConfigBuilder) -> Emitter {
    Emitter::new(config.build().unwrap())
}

#[test]
fn a_straight_run_is_two_points_a_message_at_the_send_rate() {
    for (hz, messages) in [(10.0, 50), (20.0, 100)] {
        let sent = emit(&mut emitter(steady().send_hz(hz)), 0, 5000, east);
        assert_eq!(sent.len(), messages + 1);
        for [(_, before), (_, movement)] in sent.array_windows() {
            assert_eq!((movement.points().len(), movement.planned()), (2, Some(false)));
            assert_eq!(movement.seq(), before.seq().map(|seq| seq + 1));
            assert_eq!(movement.t(), before.t().map(|t| t + before.duration_ms()));
        }
    }
}

#[test]
fn a_stop_in_the_middle_of_a_straight_run_is_kept() {
    let hesitating = |time: f64| east(time.min(1010.0) + (time - 1050.0).max(0.0));
    assert!(
        emit(&mut emitter(steady()), 0, 2000, hesitating).iter().any(|(_, sent)| sent.points().len() == 4)
    );
}

#[test]
fn a_stop_is_repeated_twice_and_then_nothing_is_said() {
    let trembling = |time: f64| (east(time.min(1030.0)).0, (time / 7.0).sin() * 1e-4);
    let sent = emit(&mut emitter(steady()), 0, 9000, trembling);
    assert_eq!(
        Vec::from_iter(sent.iter().rev().take(3).map(|(_, sent)| is_still(sent))),
        [true, true, false]
    );
    assert!(sent[sent.len() - 1].0 < 1400.0);
}

#[test]
fn a_game_that_records_only_changes_still_stops_and_sets_out_on_time() {
    let mut emitter = emitter(steady());
    emit(&mut emitter, 0, 1000, east);
    let idle = Vec::from_iter(
        (100..500).flat_map(|frame| Vec::from_iter(emitter.poll(at(f64::from(frame) * 10.0)))),
    );
    assert_eq!(idle.iter().filter(|sent| is_still(sent)).count(), 2);
    let resumed = emit(&mut emitter, 5000, 5200, |time| east(time - 4000.0));
    assert!(resumed[0].1.t() >= Some(DataTime::from_millis(4900.0)), "{resumed:?}");
}

#[test]
fn a_network_tick_that_jitters_never_skips_a_message() {
    let mut emitter = Emitter::default();
    for tick in 0..100 {
        let now = at(f64::from(tick * 100 + tick * 7 % 20));
        emitter.record(east(now.as_millis()), now).unwrap();
        assert_eq!(emitter.poll(now).count(), 1, "tick {tick}");
    }
}

#[test]
fn a_plan_is_sent_once_and_streaming_resumes_when_it_is_left() {
    let mut emitter = Emitter::default();
    let mut sent = emit(&mut emitter, 0, 1000, |_| (0, 0));
    emitter.plan([Point::new(3000.0, (600.0, 0.0))], at(1000.0)).unwrap();
    let following = emit(&mut emitter, 1000, 2000, |time| east(time - 1000.0));
    assert_eq!(Vec::from_iter(following.iter().map(|(_, sent)| sent.planned())), [Some(true)]);

    sent.extend(following);
    sent.extend(emit(&mut emitter, 2000, 4000, |time| (200.0, east(time.min(3000.0) - 2000.0).0)));
    let rig = Rig::new().send(sent.into_iter().map(|(time, sent)| (time + LATENCY, sent))).until(5000.0);
    assert_eq!((rig.last().position, rig.snaps().len()), (Vec2::new(200.0, 200.0), 0));
    assert_within(rig.speeds_from(0.0), 0.0, 300.0);
}

#[test]
fn a_teleport_is_counted_in_every_later_message_and_never_inside_one() {
    let mut emitter = Emitter::default();
    let mut sent = emit(&mut emitter, 0, 1040, east);
    emitter.teleport((208.0, 900.0), at(1040.0)).unwrap();
    sent.extend(emit(&mut emitter, 1040, 2000, |time| (time * 0.2, 900.0)));
    for (_, movement) in &sent {
        assert!(
            movement
                .points()
                .iter()
                .all(|point| point.pose().position().y == 900.0 * f64::from(movement.teleports()))
        );
    }
    assert_eq!(Rig::new().send(sent).until(2000.0).snaps(), [SnapReason::Teleport]);
}

#[test]
fn v1_is_one_position_a_message_and_a_plan_is_its_points() {
    let mut emitter = emitter(EmitterConfig::builder().version(Version::V1));
    let sent = emit(&mut emitter, 0, 1000, east);
    assert!(sent.iter().all(|(time, sent)| *sent == Movement::v1([east(*time)])));
    emitter.plan([Point::new(0.0, (198, 0)), Point::new(500.0, (198, 100))], at(990.0)).unwrap();
    assert_eq!(emitter.poll(at(990.0)).last(), Some(Movement::v1([(198, 0), (198, 100)])));
}

#[test]
fn bad_input_is_refused_and_an_unpolled_emitter_keeps_little() {
    let mut emitter = Emitter::default();
    assert!(matches!(
        emitter.record((f64::NAN, 0.0), at(0.0)),
        Err(MessageError::OutOfRange { field: "x", .. })
    ));
    assert!(emitter.plan([Point::new(9.0, (0, 0)), Point::new(1.0, (1, 0))], at(0.0)).is_err());
    assert!(EmitterConfig::builder().send_hz(0.0).build().is_err());
    assert_eq!(emitter.poll(at(0.0)).count(), 0);

    for time in (0..100_000).map(|frame| f64::from(frame) * 1000.0) {
        emitter.record(east(time), at(time)).unwrap();
    }
    let sent = Vec::from_iter(emitter.poll(at(1e8)));
    assert!(sent.len() <= 64 && sent.iter().all(|sent| Movement::from_msgpack(&sent.to_msgpack()).is_ok()));
}

#[test]
fn a_move_within_one_tick_of_a_coarse_clock_is_not_lost() {
    for goes_on_recording in [false, true] {
        let (mut emitter, mut sent) = (Emitter::default(), Vec::new());
        for tick in 0..30 {
            let now = LocalTime::from_millis(f64::from(tick) * 100.0);
            if tick <= 10 || goes_on_recording {
                emitter.record((if tick <= 10 { 0.0 } else { 30.0 }, 0.0), now).unwrap();
            }
            sent.extend(emitter.poll(now));
            if tick == 10 {
                emitter.record((30.0, 0.0), now).unwrap();
            }
        }
        assert_eq!(sent.last().unwrap().points().last().unwrap().pose().position().x, 30.0);
    }
}

/// A player with every channel, who plans a path at 100 ms that takes them 200 px east in a second.
fn order(version: Version, first_offset: f64, records_until: u32) -> Vec<(f64, Movement)> {
    let mut emitter = emitter(EmitterConfig::builder().version(version));
    let dressed = Pose::default().with_angle(1.0).with_state(3).with_values(&[7.0]).unwrap();
    let mut sent = emit(&mut emitter, 0, 100, |_| dressed);
    let path = [first_offset, 1000.0].map(|offset| Point::new(offset, east(offset)));
    emitter.plan(path, at(100.0)).unwrap();
    sent.extend(emit(&mut emitter, 100, records_until, |time| east(time.min(1100.0) - 100.0)));
    for time in (records_until..60_000).step_by(10).map(f64::from) {
        sent.extend(emitter.poll(at(time)).map(|movement| (time, movement)));
    }
    sent
}

#[test]
fn a_newcomer_who_gets_the_last_message_sees_where_a_plan_ended() {
    for version in [Version::V1, Version::V2] {
        for records_until in [100, 1090, 1110, 60_000] {
            let (time, last) = order(version, 0.0, records_until).pop().unwrap();
            let rig = Rig::new().send([(0.0, last)]).until(2000.0);
            assert!(rig.drawn.iter().all(|drawn| drawn.position.x == 200.0), "{version:?}, {records_until}");
            assert!(time < 1700.0, "still sending at {time}");
        }
    }
}

#[test]
fn the_stop_after_a_plan_does_not_disturb_those_who_watched_it() {
    let sent = order(Version::V2, 0.0, 60_000);
    let rig = Rig::new().send(sent.into_iter().map(|(time, sent)| (time + LATENCY, sent))).until(3000.0);
    assert_eq!((rig.last().position.x, rig.snaps().len()), (200.0, 0));
    let under_way = rig.drawn.iter().filter(|drawn| (100.0..199.0).contains(&drawn.position.x));
    under_way.for_each(|drawn| assert_near(drawn.velocity.x, 200.0, 10.0));
}

#[test]
fn any_one_message_gives_a_newcomer_every_channel() {
    for (version, first_offset) in [(Version::V1, 0.0), (Version::V2, 0.0), (Version::V2, 500.0)] {
        for (_, movement) in order(version, first_offset, 2000) {
            let rig = Rig::new().send([(0.0, movement)]).until(2000.0);
            for drawn in [&rig.drawn[0], rig.last()] {
                assert_eq!((drawn.angle, drawn.state, &drawn.values[..]), (Some(1.0), Some(3), &[7.0][..]));
            }
        }
    }
}

#[test]
fn a_channel_that_only_a_plan_sets_is_kept_afterwards() {
    for records_until in [10, 2000] {
        let mut emitter = Emitter::default();
        let path = [Point::new(0.0, (0, 0)), Point::new(500.0, Pose::new(100.0, 0.0).with_state(5))];
        emitter.plan(path.into_iter().chain([Point::new(1000.0, (200, 0))]), at(0.0)).unwrap();
        let sent = emit(&mut emitter, 0, records_until, |time| east(time.min(1000.0)));
        assert_eq!(sent.iter().filter(|(time, _)| *time < 1000.0).count(), 1);
        assert_eq!(emitter.poll(at(2000.0)).count(), usize::from(records_until == 10));
        let (_, last) = emit(&mut emitter, 3000, 3500, |time| east(time - 2000.0)).pop().unwrap();
        assert_eq!(last.points()[0].pose().state(), Some(5));
    }
}
