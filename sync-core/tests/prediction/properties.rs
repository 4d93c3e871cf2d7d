use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::rig::*;

#[derive(Clone, Debug)]
enum Event {
    Run(f64),
    Pad(usize),
    Push(f64),
    Teleport(f64),
    Stop,
    Resume,
    Hide(f64),
    Stall(f64),
}

fn events() -> impl Strategy<Value = Vec<(Event, f64)>> {
    let event = prop_oneof![
        4 => (-1.0..1.0).prop_map(Event::Run),
        1 => (0..220_usize).prop_map(Event::Pad),
        1 => (-600.0..600.0).prop_map(Event::Push),
        1 => (-1e4..1e4).prop_map(Event::Teleport),
        1 => Just(Event::Stop),
        1 => Just(Event::Resume),
        1 => (0.0..3000.0).prop_map(Event::Hide),
        1 => (0.0..3000.0).prop_map(Event::Stall),
    ];
    vec((event, 0.0..700.0), 1..16)
}

/// Each packet arrives from zero to three times, after any delays.
fn fates(max_delay: f64) -> impl Strategy<Value = Vec<Vec<f64>>> {
    vec(vec(prop_oneof![0.0..100.0, 0.0..max_delay], 0..=3), 1..40)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn inputs_run_at_most_once_and_in_order_and_both_ends_agree_once_the_link_is_quiet(
        up in fates(2500.0),
        down in fates(2500.0),
        events in events(),
        clock_rate in prop_oneof![Just(1.0), 0.5..3.0],
    ) {
        let mut rig = Rig::new();
        (rig.up.fates, rig.down.fates, rig.clock_rate) = (up, down, clock_rate);
        for (event, wait) in events {
            match event {
                Event::Run(run) => rig.keys.run = run,
                Event::Pad(length) => rig.keys.padding = "x".repeat(length),
                Event::Push(push) => rig.player.edit(|body| body.push = push),
                Event::Teleport(x) => rig.player.teleport(|body| body.x = x),
                Event::Stop => rig.player.stop(),
                Event::Resume => rig.player.resume(),
                Event::Hide(millis) => rig.hidden_until = rig.now + millis,
                Event::Stall(millis) => rig.up.stalled_until = rig.now + millis,
            }
            rig.play(wait);
            prop_assert!(f64::from(rig.player.state().steps) <= (rig.now * 1.01 + 200.0) * 0.03);
            prop_assert!(rig.player.stats().backlog <= 3 && rig.me.stats().pending_inputs <= 60);
        }
        (rig.up.fates, rig.down.fates, rig.keys.run) = (vec![vec![45.0]], vec![vec![45.0]], 0.0);
        rig.play(3000.0);
        rig.assert_settles();
        prop_assert!(rig.server.ran.is_sorted_by(|a, b| a < b));
        prop_assert!(rig.client.ran.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn every_input_runs_while_some_packet_gets_through_in_time(
        up in vec((vec(0.0..200.0, 0..=2), vec(0.0..200.0, 0..=2), 0.0..200.0), 1..20),
        down in fates(1000.0),
        runs in vec((-1.0..1.0, 0.0..500.0), 1..12),
    ) {
        let mut rig = Rig::running();
        let replayed = rig.me.stats().replayed_steps;
        rig.up.fates = up.into_iter().flat_map(|(first, second, third)| [first, second, vec![third]]).collect();
        rig.down.fates = down;
        rig.down.fates.push(vec![45.0]);
        for (run, wait) in runs {
            rig.keys.run = run;
            rig.play(wait);
        }
        prop_assert!(rig.client.ran.starts_with(&rig.server.ran));
        prop_assert!(rig.me.stats().replayed_steps == replayed || rig.me.stats().is_waiting);
    }
}
