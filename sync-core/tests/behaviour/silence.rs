//! Servers that send only on change, and others whose silence is a stall.

use sync_core::*;

use crate::rig::*;

/// Runs east at `speed` px/s for `run` ms, stands for `rest` ms, and does so again and again.
fn stop_and_go(run: f64, rest: f64, speed: f64) -> impl Fn(f64) -> (f64, f64) + Copy {
    move |time| (((time / (run + rest)).floor() * run + (time % (run + rest)).min(run)) * speed / 1000.0, 0.0)
}

fn sender(rig: &Rig) -> SenderProfile {
    rig.players.inspect("p").unwrap().sender.unwrap()
}

#[test]
fn after_its_first_silent_stop_a_player_is_never_drawn_past_another() {
    for (wire, interval, speed) in [50.0, 1000.0 / 60.0, 100.0].into_iter().flat_map(|interval| {
        Wire::ALL.into_iter().flat_map(move |wire| [120.0, 200.0, 700.0].map(|speed| (wire, interval, speed)))
    }) {
        let walk = stop_and_go(1230.0, 1900.0, speed);
        let rig =
            Rig::new().send(on_change(reports(wire, ticks(0.0, 16_000.0, interval), walk))).until(15_500.0);
        assert_eq!(sender(&rig).silence, Silence::Stop, "{wire:?} at {interval}");
        for drawn in rig.drawn.iter().filter(|drawn| drawn.time > 4000.0) {
            let (truth, lag) = (walk(drawn.time).0, interval * 2.0 + LATENCY + 45.0);
            assert!(
                (walk(drawn.time - lag).0 - 1e-6..=truth + 1e-6).contains(&drawn.position.x),
                "{wire:?} at {interval}, {speed}: {drawn:?}"
            );
        }
    }
}

#[test]
fn taps_are_drawn_as_runs_and_stops() {
    for wire in Wire::ALL {
        for (run, rest, interval) in
            [(300.0, 400.0, 50.0), (200.0, 330.0, 33.0), (400.0, 500.0, 100.0), (150.0, 300.0, 16.0)]
        {
            let sent =
                on_change(reports(wire, ticks(0.0, 14_000.0, interval), stop_and_go(run, rest, 200.0)));
            let rig = Rig::new().send(sent).until(13_500.0);
            let late = Vec::from_iter(
                rig.drawn.iter().filter(|drawn| drawn.time > 6000.0).map(|drawn| drawn.velocity.x),
            );
            let standing = late.iter().filter(|&&speed| speed == 0.0).count() as f64 / late.len() as f64;
            assert!((standing - rest / (run + rest)).abs() < 0.12, "{wire:?} at {interval}: {standing}");
            assert_within(rig.speeds_from(6000.0), 0.0, 230.0);
        }
    }
}

#[test]
fn a_stall_of_a_sender_that_sends_on_change_is_not_taken_for_a_pause() {
    let sent = on_change(reports(Wire::V1, ticks(0.0, 12_000.0, 50.0), |time| {
        east(time.min(1000.0) + (time - 3000.0).max(0.0))
    }));
    let rig = Rig::new()
        .send(sent.into_iter().map(|(at, sent)| (if at > 6000.0 { at.max(6300.0) } else { at }, sent)))
        .until(10_000.0);
    assert_within(rig.speeds_from(4000.0), 0.0, 240.0);
    assert_near(rig.lag() - 2000.0, 100.0, 25.0);
}

#[test]
fn what_one_player_shows_of_the_server_holds_for_the_next() {
    let walk = stop_and_go(1000.0, 2000.0, 200.0);
    let late = on_change(reports(Wire::V1, ticks(6000.0, 8000.0, 50.0), walk));
    let rig = Rig::new()
        .send_as("q", on_change(reports(Wire::V1, ticks(0.0, 8000.0, 50.0), walk)))
        .send(late)
        .until(8900.0);
    assert_eq!(rig.most(|drawn| drawn.position.x), 600.0);
}

#[test]
fn a_setting_says_what_silence_means_from_the_start() {
    let furthest = |silence| {
        let rig = Rig::with(Config::builder().silence(silence))
            .send(reports(Wire::V1, ticks(0.0, 1001.0, 50.0), east))
            .until(5000.0);
        (rig.most(|drawn| drawn.position.x).round(), rig.last().position.x.round())
    };
    assert_eq!(
        [Silence::Stop, Silence::Auto, Silence::Stall].map(furthest),
        [(200.0, 200.0), (230.0, 200.0), (230.0, 230.0)]
    );
}

#[test]
fn a_sender_that_reports_its_stops_is_held_through_a_stall_but_not_for_ever() {
    let sent = stream(0, 2000, east).into_iter().map(|(at, sent)| (at, sent.with_planned(false)));
    let rig = Rig::new().send(sent).until(15_000.0);
    assert_near(rig.at(6400.0).position.x, 430.0, 1e-6);
    assert_eq!((rig.last().position.x, sender(&rig).silence), (400.0, Silence::Stall));
}

#[test]
fn a_sender_that_repeats_a_standing_position_is_known_to_report_its_stops() {
    for wire in Wire::ALL {
        let rig = Rig::new()
            .send(reports(wire, ticks(0.0, 5000.0, 100.0), stop_and_go(1000.0, 1000.0, 200.0)))
            .until(5000.0);
        assert_eq!(sender(&rig).silence, Silence::Stall);
    }
}

#[test]
fn a_stall_of_under_a_second_is_made_up_within_two_and_a_half() {
    for stall in [400.0, 700.0, 950.0] {
        let sent = stream(0, 12_000, east)
            .into_iter()
            .map(|(at, sent)| (if at > 5000.0 { at.max(5040.0 + stall) } else { at }, sent));
        let rig = Rig::new().send(sent).until(7540.0 + stall);
        assert!(rig.lag() < 320.0, "{} after {stall}", rig.lag());
        assert_within(rig.speeds_from(1000.0), 0.0, 275.0);
    }
}
