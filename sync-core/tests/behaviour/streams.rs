use sync_core::*;

use crate::rig::*;

fn v1_positions(from: u32, to: u32) -> Vec<(f64, Movement)> {
    (from..to).step_by(100).map(f64::from).map(|time| (time + LATENCY, Movement::v1([east(time)]))).collect()
}

#[test]
fn each_state_is_reported() {
    let rig = Rig::new().send(stream(0, 1000, east)).until(3000.0);
    let states = [500.0, 1300.0, 3000.0].map(|time| rig.at(time).motion_state);
    assert_eq!(states, [MotionState::OnPath, MotionState::Extrapolating, MotionState::Idle]);
    assert_eq!(
        Rig::new().send(v1_positions(0, 1000)).until(800.0).last().motion_state,
        MotionState::Interpolating
    );
}

#[test]
fn a_dry_stream_goes_on_to_the_cap_holds_and_eases_back() {
    for cap in [0.0, 50.0, 150.0] {
        let rig =
            Rig::with(Config::builder().max_extrapolation_ms(cap)).send(stream(0, 1000, east)).until(4000.0);
        assert_near(rig.most(|drawn| drawn.position.x), 200.0 + 0.2 * cap, 1e-6);
        assert_near(rig.at(1900.0).position.x, 200.0 + 0.2 * cap, 1e-6);
        assert_eq!(rig.at(1900.0).last_known_position, Vec2::new(200.0, 0.0));
        assert!(!rig.at(1900.0).moving);
        assert_eq!((rig.last().position, rig.last().facing), (Vec2::new(200.0, 0.0), Facing::Right));
    }
}

#[test]
fn a_wrong_extrapolation_is_blended_away() {
    let turning = |time: f64| (time.min(2000.0) * 0.2, (time - 2000.0).max(0.0) * 0.2);
    let stalled = stream(0, 5000, turning)
        .into_iter()
        .map(|(at, sent)| (if at > 2100.0 { at.max(2400.0) } else { at }, sent));
    let rig = Rig::new().send(stalled).until(4000.0);
    assert!(rig.most(|drawn| drawn.position.x) > 420.0 && rig.snaps().is_empty());
    assert_within(rig.speeds_from(0.0), 0.0, 260.0);
    assert_eq!(rig.last().position.x, 400.0);
}

#[test]
fn a_corner_in_a_lost_message_is_still_turned() {
    let turning = |time: f64| (time.min(2050.0) * 0.2, (time - 2050.0).max(0.0) * 0.2);
    let mut arrivals = stream(0, 3000, turning);
    arrivals.remove(20);
    assert!(
        Rig::with(Config::builder().delay(Delay::Fixed(250.0)))
            .send(arrivals)
            .until(3000.0)
            .passed(410.0, 0.0)
    );
}

#[test]
fn a_curve_is_extrapolated_along_the_curve() {
    let circling = |time: f64| Vec2::new((time / 500.0).cos(), (time / 500.0).sin()) * 100.0;
    let rig = Rig::new().send(stream(0, 2000, circling)).until(2800.0);
    assert_eq!(rig.last().motion_state, MotionState::Extrapolating);
    // A straight extrapolation would be 7 px off the circle.
    assert_near(rig.last().position.length(), 100.0, 1.5);
}

#[test]
fn after_a_silent_standstill_the_player_sets_out_at_full_speed() {
    let resumed = |time: f64| east((time - 5000.0).max(0.0));
    let point = |seq: u32, time: f64| {
        (time + LATENCY, Movement::v2(seq, 0.0, [Point::new(0.0, resumed(time))]).with_t(t(time)))
    };
    let points = (1..30).map(|tick| point(tick + 1, 5000.0 + f64::from(tick) * 100.0));
    let rig = Rig::new().send([point(1, 0.0)]).send(points).until(7000.0);
    assert_eq!(rig.at(5100.0).position, Vec2::ZERO);
    assert_within(rig.speeds_from(5300.0), 180.0, 225.0);
}

#[test]
fn unstamped_paths_that_overstate_their_duration_build_no_queue() {
    let sent = (0..400).map(|tick| {
        let (from, to) = (east(f64::from(tick) * 50.0).0, east(f64::from(tick + 1) * 50.0).0);
        (f64::from(tick + 1) * 50.0 + LATENCY, path(tick + 1, &[(0.0, from, 0.0), (100.0, to, 0.0)]))
    });
    let rig = Rig::new().send(sent).until(19_000.0);
    assert_near(rig.lag(), 110.0, 30.0);
    assert_within(rig.speeds_from(8000.0), 190.0, 215.0);
}

#[test]
fn paths_that_leave_out_their_start_or_end_or_overlap_all_run_evenly() {
    for offsets in [&[50.0, 100.0][..], &[100.0], &[0.0, 25.0, 50.0, 75.0], &[0.0, 100.0, 200.0]] {
        let sent = (0..80).map(|tick| {
            let start = f64::from(tick) * 100.0;
            let movement = Movement::v2(
                tick + 1,
                100.0,
                offsets.iter().map(|&offset| Point::new(offset, east(start + offset))),
            );
            (start + movement.duration_ms() + LATENCY, movement.with_t(t(start)))
        });
        assert_within(Rig::new().send(sent).until(7500.0).speeds_from(1000.0), 190.0, 210.0);
    }
}

#[test]
fn v1_trails_become_a_stream_at_the_senders_own_speed() {
    for first in [0, 1] {
        let trail = |end: f64| {
            Movement::v1((first..=4).map(|index| ((end - 100.0 + f64::from(index) * 25.0) * 0.3, 0.0)))
        };
        let rig = Rig::new()
            .send((1..80).map(|tick| f64::from(tick) * 100.0).map(|end| (end + LATENCY, trail(end))))
            .until(7500.0);
        assert_within(rig.speeds_from(3000.0), 285.0, 315.0);
    }
}

#[test]
fn an_overtaken_v1_position_does_not_turn_the_player_back() {
    let mut arrivals = v1_positions(0, 6000);
    arrivals[40].0 += 130.0;
    let rig = Rig::new().send(arrivals).until(5900.0);
    assert!(rig.drawn.array_windows().all(|[a, b]| a.position.x <= b.position.x));
    assert_within(rig.speeds_from(1000.0), 140.0, 220.0);
    assert_eq!(rig.players.stats().stale_messages, 1);
}

#[test]
fn a_server_that_ticks_faster_and_repeats_v1_positions_causes_no_stutter() {
    for tick in [50, 70] {
        let latest = |time: u32| Movement::v1([east(f64::from(time / 100 * 100))]);
        let rig = Rig::new()
            .send((0..12_000).step_by(tick).map(|time| (f64::from(time), latest(time))))
            .until(11_000.0);
        assert_within(rig.speeds_from(4000.0), 170.0, 230.0);
    }
}

#[test]
fn a_v1_sender_that_halves_its_rate_is_followed_without_a_dash() {
    let fast = (0..3000).step_by(50).map(f64::from).map(|time| (time + LATENCY, Movement::v1([east(time)])));
    let rig = Rig::new().send(fast).send(v1_positions(3000, 9000)).until(8000.0);
    assert_within(rig.speeds_from(1000.0), 100.0, 230.0);
    assert_near(rig.lag(), 150.0, 10.0);
}

#[test]
fn moves_in_no_time_with_no_duration_are_spread_over_the_interval() {
    let instant = |sent: Movement| {
        let points = sent.points().iter().map(|point| Point::new(0.0, *point.pose()));
        Movement::v2(sent.seq().unwrap(), 0.0, points).with_t(sent.t().unwrap())
    };
    let broken = stream(2000, 4000, east).into_iter().map(|(at, sent)| (at, instant(sent)));
    let rig =
        Rig::new().send(stream(0, 2000, east)).send(broken).send(stream(4000, 6000, east)).until(5900.0);
    assert_within(rig.speeds_from(1000.0), 195.0, 205.0);
}

#[test]
fn statistics_count_what_happened() {
    let mut arrivals = stream(0, 4000, east);
    arrivals.drain(20..24);
    arrivals.push((3000.0, arrivals[3].1.clone()));
    let mut rig = Rig::new().send(arrivals).send_as("q", stream(0, 4000, east)).until(4100.0);
    let stats = rig.players.stats_for("p").unwrap();
    assert_eq!((stats.messages, stats.lost_messages, stats.stale_messages, stats.loss()), (36, 4, 1, 0.1));
    assert_near(stats.delay_ms, 110.0, 1.0);
    assert_near(stats.extrapolating_ms, 380.0, 40.0);
    assert_eq!(rig.players.stats_for("q").unwrap().extrapolating_ms, 0.0);

    rig.players.leave("p", at(4100.0));
    let rig = rig.until(4500.0);
    assert_eq!((rig.players.stats().messages, rig.players.stats_for("p")), (76, None));
}

#[test]
fn the_last_of_many_rounded_points_is_not_a_velocity() {
    let points = Vec::from_iter(ticks(0.0, 99.0, 3.0).map(|offset| (offset, (offset * 0.45).round(), 0.0)));
    let rig = Rig::new().send([(0.0, path(1, &points))]).until(800.0);
    assert_near(rig.last().position.x, 43.0 + 67.5, 10.0);
}
