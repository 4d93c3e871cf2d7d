use sync_core::prediction::*;
use sync_core::*;

use crate::rig::*;

#[test]
fn a_key_moves_the_player_within_one_step_and_evenly_from_then_on() {
    for wait in [500.0, 500.0 + FRAME_MS] {
        let mut rig = Rig::new();
        rig.play(wait);
        rig.keys.run = 1.0;
        rig.play(2.0 * FRAME_MS);
        assert!(rig.drawn.last() > Some(&0.0) && rig.player.state().x == 0.0);
        rig.drawn.clear();
        rig.play(1000.0);
        assert!(rig.drawn.array_windows().all(|[a, b]| (b - a - SPEED / 60.0).abs() < 1e-4));
    }
}

#[test]
fn loss_reordering_and_a_stall_cause_no_replay() {
    let mut rig = Rig::running();
    let before = rig.me.stats();
    rig.up.fates = vec![vec![], vec![130.0], vec![40.0, 90.0], vec![], vec![60.0]];
    rig.down.fates = rig.up.fates.clone();
    rig.play(3000.0);
    rig.up.stalled_until = rig.now + 500.0;
    rig.assert_settles();
    assert_eq!(rig.me.stats().replayed_steps, before.replayed_steps);
    assert!(rig.client.ran.starts_with(&rig.server.ran));
}

#[test]
fn a_knock_back_is_blended_in_and_its_replay_repeats_no_effect() {
    let mut rig = Rig::running();
    rig.player.edit(|body| body.push = -500.0);
    rig.play(100.0);
    assert!(rig.me.stats().error > 10.0);
    assert_eq!(rig.corrections_in(300.0), 0);
    assert_eq!(rig.me.stats().error, 0.0);
    assert!(rig.top_speed() < 600.0, "{}", rig.top_speed());
    assert_eq!(rig.client.ran, Vec::from_iter(1..=rig.keys.id));
    rig.assert_settles();
}

#[test]
fn a_teleport_snaps_the_player_and_those_who_watch_even_if_its_packet_is_lost() {
    let mut rig = Rig::running();
    rig.player.teleport(|body| body.x = 5000.0);
    rig.down.fates = vec![vec![]];
    rig.play(100.0);
    rig.down.fates = vec![vec![45.0]];
    rig.assert_settles();
    assert!(rig.drawn.iter().all(|x| !(200.0..5000.0).contains(x)));
    assert_eq!(rig.movements.last().unwrap().teleports(), 1);
}

#[test]
fn a_portal_in_the_step_is_predicted_and_nobody_slides_through_it() {
    let mut rig = Rig::running();
    (rig.client.portal, rig.server.portal) = (Some(400.0), Some(400.0));
    assert_eq!(rig.corrections_in(2000.0), 0);
    assert_eq!(rig.drawn.array_windows().filter(|[a, b]| b < a).count(), 1);
    assert_eq!(rig.movements.last().unwrap().teleports(), 1);
}

#[test]
fn a_stopped_player_stays_on_both_ends_until_they_are_resumed() {
    let mut rig = Rig::running();
    rig.player.stop();
    let stopped_at = rig.player.state().x;
    rig.play(500.0);
    assert_eq!(rig.corrections_in(1000.0), 0);
    assert_eq!((rig.player.state().x, rig.drawn.last()), (stopped_at, Some(&stopped_at)));
    rig.player.resume();
    rig.play(1000.0);
    assert!(rig.player.state().x > stopped_at + 190.0 && rig.top_speed() < 2.0 * SPEED);
    rig.assert_settles();
}

#[test]
fn a_fast_or_slow_clock_does_not_change_the_number_of_steps() {
    for rate in [0.1, 0.5, 0.9, 1.1, 2.0, 10.0] {
        let mut rig = Rig::new();
        rig.clock_rate = rate;
        rig.play(120_000.0);
        let share = f64::from(rig.player.state().steps) / (120.0 * 30.0);
        assert!((0.98..=1.015).contains(&share), "{share} at {rate}");
        assert!(rig.player.stats().backlog <= 3);
    }
}

#[test]
fn clocks_that_drift_apart_cause_no_correction() {
    for rate in [0.995, 1.005] {
        let mut rig = Rig::new();
        rig.clock_rate = rate;
        rig.play(1000.0);
        assert_eq!(rig.corrections_in(300_000.0), 0);
        assert_eq!(rig.player.stats().backlog, 0);
    }
}

#[test]
fn a_slow_frame_is_made_up_for_without_a_correction() {
    let mut rig = Rig::running();
    rig.hidden_until = rig.now + 550.0;
    assert_eq!(rig.corrections_in(2000.0), 0);
    assert_eq!(rig.client.ran.len(), 90);
}

#[test]
fn a_hidden_tab_goes_on_moving_on_the_server_and_returns_with_one_short_replay() {
    for hidden_ms in [700.0, 1000.0, 60_000.0] {
        let mut rig = Rig::running();
        let before = (rig.me.stats().replayed_steps, rig.client.ran.len());
        rig.hidden_until = rig.now + hidden_ms;
        rig.player.edit(|body| body.push = 400.0);
        rig.play(hidden_ms + 500.0);
        assert_eq!(rig.player.state().push, 0.0);
        assert!(rig.me.stats().replayed_steps - before.0 <= 15 && rig.client.ran.len() - before.1 <= 17);
        // The whole margin for stalls is back.
        rig.up.stalled_until = rig.now + 500.0;
        assert_eq!(rig.corrections_in(2000.0), 0, "after {hidden_ms} ms");
        rig.assert_settles();
    }
}

#[test]
fn in_an_outage_the_client_waits_and_afterwards_its_inputs_are_not_late() {
    for is_reliable in [false, true] {
        let mut rig = Rig::running();
        if is_reliable {
            (rig.up.stalled_until, rig.down.stalled_until) = (rig.now + 10_000.0, rig.now + 10_000.0);
        } else {
            (rig.up.fates, rig.down.fates) = (vec![vec![]], vec![vec![]]);
        }
        rig.play(9900.0);
        assert!(rig.me.stats().is_waiting && rig.me.stats().pending_inputs == 60);
        (rig.up.fates, rig.down.fates) = (vec![vec![45.0]], vec![vec![45.0]]);
        rig.play(1000.0);
        assert!(rig.me.stats().pending_inputs <= 5 && rig.me.stats().replayed_steps < 200);
        assert_eq!(rig.corrections_in(2000.0), 0);
        rig.assert_settles();
    }
}

#[test]
fn what_piles_up_in_a_long_stall_is_no_flood() {
    let mut rig = Rig::running();
    rig.up.stalled_until = rig.now + 120_000.0;
    rig.play(121_000.0);
    rig.assert_settles();
}

#[test]
fn a_reloaded_page_takes_over_its_old_player() {
    let mut rig = Rig::running();
    rig.play(10_000.0);
    let left_at = rig.player.state().x;
    rig.me = Predictor::new(Body::default(), config());
    rig.play(1000.0);
    assert!(rig.player.state().x > left_at + 150.0);
    assert!(rig.server.ran.is_sorted_by(|a, b| a < b));
    rig.assert_settles();
}

#[test]
fn a_client_snaps_to_a_server_that_has_restarted_and_carries_on() {
    let mut rig = Rig::running();
    rig.play(10_000.0);
    rig.player = Authority::new(Body { x: -900.0, ..Body::default() }, config());
    rig.play(1000.0);
    assert!((-750.0..-650.0).contains(&rig.me.state().x));
    assert!(rig.drawn.iter().all(|x| !(-650.0..0.0).contains(x)));
    rig.assert_settles();
}

#[test]
fn a_step_that_differs_between_the_ends_is_warned_of_once_by_its_field() {
    let mut rig = Rig::running();
    rig.server.wind = 3.0;
    rig.play(1000.0);
    let warning = rig.me.take_warning().unwrap();
    assert!(warning.field == "state.x" && warning.to_string().contains("`state.x` is 1"), "{warning}");
    assert_eq!(rig.me.take_warning(), None);
}

#[test]
fn rounding_is_corrected_in_silence() {
    let mut rig = Rig::running();
    rig.server.wind = 1e-9;
    assert_eq!(rig.corrections_in(5000.0), 0);
    assert!((rig.me.state().x - rig.player.state().x) < 40.0);
    rig.server.wind = 0.0;
    rig.assert_settles();
}

#[test]
fn movements_show_an_even_speed_however_the_inputs_arrive() {
    let mut rig = Rig::running();
    rig.movements.clear();
    rig.up.fates = [45.0, 110.0, 90.0, 45.0, 120.0, 50.0, 45.0].map(|delay| vec![delay]).into();
    rig.play(5000.0);
    assert!(rig.movements.len() > 20);
    for [from, to] in rig.movements.iter().flat_map(|movement| movement.points().array_windows()) {
        let speed = (to.pose().position().x - from.pose().position().x) / (to.offset_ms() - from.offset_ms());
        assert!((speed * 1000.0 / SPEED - 1.0).abs() < 0.011, "{speed}");
    }
}

#[test]
fn a_server_that_was_suspended_does_not_run_the_missed_hour() {
    let mut player = Authority::new(Body::default(), config());
    for secs in [0.0, 3600.0, f64::NAN, 5.0] {
        player.advance(&mut Rail::default(), LocalTime::from_secs(secs)).unwrap();
    }
    assert!(player.state().steps <= 26);
}
