//! Other people's servers: their clocks, send rates, respawns and scales.

use sync_core::*;

use crate::rig::*;

fn eastward_speeds(rig: &Rig, from: f64) -> (f64, f64) {
    let speeds = rig.drawn.iter().filter(|drawn| drawn.time >= from).map(|drawn| drawn.velocity.x);
    speeds
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), speed| (speed.min(least), speed.max(most)))
}

#[test]
fn a_change_of_send_rate_is_never_drawn_as_a_dash_or_a_step_back() {
    for wire in Wire::ALL {
        for (before, after) in [
            (50.0, 200.0),
            (200.0, 50.0),
            (33.0, 100.0),
            (100.0, 16.0),
            (50.0, 125.0),
            (50.0, 66.0),
            (100.0, 500.0),
        ] {
            for speed in [0.06, 0.2, 0.9] {
                let times = ticks(0.0, 8000.0, before).chain(ticks(8000.0, 18_000.0, after));
                let rig = Rig::new().send(reports(wire, times, |time| (time * speed, 0.0))).until(17_000.0);
                println!("{wire:?} from {before} to {after} ms at {speed}");
                assert_within(eastward_speeds(&rig, 7000.0), -0.01, 1500.0 * speed);
                assert_within(eastward_speeds(&rig, 15_000.0), 900.0 * speed, 1100.0 * speed);
                assert_near(rig.now - rig.last().position.x / speed, after + LATENCY + 35.0, 50.0);
            }
        }
    }
}

#[test]
fn a_player_sets_off_at_full_speed_after_slow_heartbeats() {
    for wire in Wire::ALL {
        for (heartbeat, interval, speed) in
            [(500.0, 50.0, 0.2), (1000.0, 33.0, 0.15), (250.0, 100.0, 0.3), (1000.0, 50.0, 0.8)]
        {
            let times = ticks(0.0, 6350.0, heartbeat).chain(ticks(6400.0, 12_000.0, interval));
            let rig = Rig::new()
                .send(reports(wire, times, |time| ((time - 6350.0).max(0.0) * speed, 0.0)))
                .until(8400.0);
            println!("{wire:?} from {heartbeat} to {interval} ms at {speed}");
            assert!(2050.0 - rig.last().position.x / speed < 260.0);
            assert_within(eastward_speeds(&rig, 7000.0), 800.0 * speed, 1300.0 * speed);
        }
    }
}

#[test]
fn t_may_count_seconds_or_ticks_or_run_fast_or_slow() {
    for rate in [0.001, 0.02, 0.06, 0.5, 0.75, 0.92, 1.25, 2.0, 4.0, 1000.0] {
        let stamped =
            |(at, sent): (f64, Movement)| (at, sent.with_t(DataTime::from_millis((at - LATENCY) * rate)));
        let rig = Rig::new()
            .send(reports(Wire::Numbered, ticks(0.0, 20_000.0, 50.0), east).into_iter().map(stamped))
            .until(19_000.0);
        println!("at {rate}");
        assert_within(eastward_speeds(&rig, 7000.0), 185.0, 215.0);
        assert_near(rig.lag(), 110.0, 25.0);
        let sender = rig.players.inspect("p").unwrap().sender.unwrap();
        assert_eq!(sender.time_source, TimeSource::Timestamp);
        assert_near(sender.ms_per_t * rate, 1.0, 0.01);
    }
}

#[test]
fn a_game_that_goes_into_slow_motion_and_back_is_followed() {
    let game_time = |time: f64| time - 0.5 * (time.clamp(8000.0, 20_000.0) - 8000.0);
    let stamped = |(at, sent): (f64, Movement)| (at, sent.with_t(t(game_time(at - LATENCY))));
    let sent = reports(Wire::Numbered, ticks(0.0, 32_000.0, 50.0), |time| east(game_time(time)));
    let rig = Rig::new().send(sent.into_iter().map(stamped)).until(20_000.0);
    assert_within(eastward_speeds(&rig, 14_000.0), 90.0, 110.0);
    assert_within(eastward_speeds(&rig.until(31_000.0), 27_000.0), 180.0, 220.0);
}

#[test]
fn a_seq_that_is_shared_with_other_players_is_not_loss() {
    for stride in [2, 3, 20] {
        let renumber = |(at, sent): (f64, Movement)| {
            (at, Movement::v2(sent.seq().unwrap() * stride, 0.0, sent.points().to_vec()))
        };
        for sent in [stream(0, 8000, east), reports(Wire::Numbered, ticks(0.0, 8000.0, 50.0), east)] {
            let rig = Rig::new().send(sent.into_iter().map(renumber)).until(7900.0);
            assert_within(eastward_speeds(&rig, 3000.0), 185.0, 215.0);
            assert_eq!(rig.players.stats().lost_messages, 3 * u64::from(stride - 1));
        }
    }
}

#[test]
fn each_position_may_be_sent_several_times() {
    for (wire, copies) in Wire::ALL.into_iter().flat_map(|wire| [(wire, 2), (wire, 3)]) {
        let times = ticks(0.0, 8000.0, 100.0).flat_map(|time| vec![time; copies]);
        assert_within(
            eastward_speeds(&Rig::new().send(reports(wire, times, east)).until(7900.0), 2500.0),
            185.0,
            215.0,
        );
    }
}

#[test]
fn a_backlog_after_a_sleep_that_the_clock_did_not_count_is_skipped() {
    for wire in Wire::ALL {
        for (interval, asleep) in [(100.0, 20_000.0), (50.0, 3000.0), (33.0, 60_000.0)] {
            let slept = |(at, sent): (f64, Movement)| {
                (if at < 4000.0 { at } else { (at - asleep).max(4000.0) }, sent)
            };
            let rig = Rig::new()
                .send(reports(wire, ticks(0.0, asleep + 12_000.0, interval), east).into_iter().map(slept))
                .until(11_000.0);
            println!("{wire:?} at {interval}");
            assert_within(eastward_speeds(&rig, 4700.0), 170.0, 240.0);
        }
    }
}

fn respawn(distance: f64) -> impl Fn(f64) -> (f64, f64) {
    move |time| if time < 2000.0 { east(time) } else { (400.0, distance) }
}

#[test]
fn an_undeclared_respawn_is_not_a_velocity() {
    for wire in Wire::ALL {
        for (interval, distance) in [(100.0, 1000.0), (50.0, 120.0), (200.0, 400.0)] {
            let rig =
                Rig::new().send(reports(wire, ticks(0.0, 2001.0, interval), respawn(distance))).until(5000.0);
            assert_eq!((rig.most(|drawn| drawn.position.y), rig.snaps()), (distance, vec![]));
        }
    }
}

#[test]
fn a_step_beyond_the_teleport_distance_is_a_teleport() {
    let single_points = Wire::ALL.map(|wire| reports(wire, ticks(0.0, 3000.0, 100.0), respawn(300.0)));
    for sent in single_points.into_iter().chain([stream(0, 3000, respawn(300.0))]) {
        let rig = Rig::with(Config::builder().teleport_distance(150.0)).send(sent).until(3000.0);
        assert_eq!(rig.snaps(), [SnapReason::Teleport]);
        assert!(rig.drawn.iter().all(|drawn| [0.0, 300.0].contains(&drawn.position.y)));
    }
    let long_order = path(2, &[(0.0, 0.0, 0.0), (3000.0, 600.0, 0.0)]);
    let rig = Rig::with(Config::builder().teleport_distance(150.0))
        .send([(0.0, path(1, &[(0.0, 0.0, 0.0)])), (500.0, long_order)]);
    assert_eq!(rig.until(4000.0).snaps(), []);
}

#[test]
fn a_sender_that_restarts_far_away_snaps_and_one_that_counts_a_teleport_too() {
    for (teleports, distance, wanted) in
        [(0, 900.0, SnapReason::StaleAndDrifting), (1, 50.0, SnapReason::Teleport)]
    {
        let restart = |(at, sent): (f64, Movement)| {
            let restarted = Movement::v2(sent.seq().unwrap() - 40, 100.0, sent.points().to_vec());
            (at, restarted.with_t(sent.t().unwrap() + 2000.0).with_teleports(teleports))
        };
        let after = stream(4000, 6000, |time| (time * 0.2, distance)).into_iter().map(restart);
        let rig = Rig::new().send(stream(0, 4000, east)).send(after).until(5900.0);
        assert_eq!(rig.snaps(), [wanted]);
        assert!(rig.drawn.iter().all(|drawn| [0.0, distance].contains(&drawn.position.y)));
    }
}

#[test]
fn the_snap_distance_follows_a_fast_player_unless_it_is_set() {
    let snaps = |config: ConfigBuilder| {
        let mut sent = stream(0, 6000, |time| (time, 0.0));
        sent.drain(30..37);
        Rig::with(config).send(sent).until(5900.0).snaps().len()
    };
    assert_eq!([snaps(Config::builder()), snaps(Config::builder().hard_snap_distance(200.0))], [0, 1]);
}

#[test]
fn whole_pixels_do_not_turn_a_sprite_on_a_diagonal() {
    for (speed, interval) in [(0.141, 1000.0 / 60.0), (0.05, 1000.0 / 60.0), (0.09, 33.0), (0.4, 8.0)] {
        let rounded = |time: f64| ((time * speed).round(), (time * speed + 0.5).round());
        let rig = Rig::new().send(reports(Wire::V1, ticks(0.0, 6000.0, interval), rounded)).until(5900.0);
        assert!(
            rig.drawn
                .iter()
                .all(|drawn| drawn.time < 900.0 || (drawn.facing == rig.last().facing && drawn.moving))
        );
    }
}

#[test]
fn a_trembling_body_neither_walks_nor_turns() {
    for (ran_until, interval) in [(2000.0, 50.0), (0.0, 16.0)] {
        let trembling =
            |time: f64| (east(time.min(ran_until)).0 + 0.05 * (time * 7.3).sin(), 0.05 * (time * 3.1).cos());
        let rig =
            Rig::new().send(reports(Wire::Stamped, ticks(0.0, 8000.0, interval), trembling)).until(7900.0);
        let settled = rig.at(ran_until + 500.0);
        assert!(
            rig.drawn
                .iter()
                .all(|drawn| drawn.time < settled.time || (drawn.facing == settled.facing && !drawn.moving))
        );
    }
}

#[test]
fn a_slow_player_in_metres_walks_and_turns_at_the_default_settings() {
    let rig = Rig::new()
        .send(stream(0, 4000, |time| (time.min(2000.0) * 0.005, (time - 2000.0).max(0.0) * -0.005)))
        .until(3900.0);
    assert_eq!([rig.at(2100.0).facing, rig.at(2350.0).facing], [Facing::Right, Facing::Up]);
    assert!(rig.drawn.iter().all(|drawn| drawn.time < 400.0 || drawn.moving));
}

#[test]
fn a_turret_that_is_seldom_reported_turns_evenly() {
    for (wire, interval) in Wire::ALL.into_iter().flat_map(|wire| [(wire, 250.0), (wire, 500.0)]) {
        let rig = Rig::new()
            .send(reports(wire, ticks(0.0, 15_000.0, interval), |time| {
                Pose::default().with_angle(time / 1000.0)
            }))
            .until(14_000.0);
        let mut steps = rig
            .drawn
            .array_windows()
            .filter(|[a, _]| a.time > 8000.0)
            .map(|[a, b]| b.angle.unwrap() - a.angle.unwrap());
        assert!(steps.all(|step| (0.009..0.011).contains(&step)), "{wire:?} at {interval}");
    }
}
