use motionsync_tests::scenario::{Scenario, Stamp, Wire};
use sync_lab::Link;

use crate::{assert_no_worse, assert_smooth};

const WIRES: [(Wire, Stamp); 5] = [
    (Wire::Path, Stamp::Exact),
    (Wire::Quiet, Stamp::Absent),
    (Wire::Point, Stamp::Exact),
    (Wire::Point, Stamp::Absent),
    (Wire::V1, Stamp::Absent),
];

#[test]
fn on_fibre_the_lag_is_one_interval_at_any_send_rate() {
    for send_hz in [2.0, 5.0, 20.0, 60.0, 120.0] {
        for (wire, stamp) in WIRES.into_iter().chain([(Wire::V1Trail, Stamp::Absent)]) {
            // Single points 200 ms or more apart do not say where the corners were.
            let is_sparse = matches!(wire, Wire::Point | Wire::V1) && send_hz < 10.0;
            let scenario = Scenario {
                send_hz,
                wire,
                stamp,
                link: Link::FIBRE,
                length_ms: 60_000.0,
                ..Scenario::default()
            };
            assert_smooth(
                scenario.score(),
                1000.0 / send_hz + 30.0,
                if is_sparse { 50.0 / send_hz } else { 2.0 },
            );
        }
    }
}

#[test]
fn on_mobile_a_faster_sender_has_less_lag_and_is_as_smooth() {
    for send_hz in [20.0, 60.0, 120.0] {
        for &(wire, stamp) in &WIRES[..4] {
            assert_smooth(
                Scenario { send_hz, wire, stamp, ..Scenario::default() }.score(),
                1000.0 / send_hz + 160.0,
                7.5,
            );
        }
    }
}

#[test]
fn slow_senders_are_smooth_on_a_link_that_stalls() {
    for send_hz in [2.0, 5.0] {
        assert_smooth(
            Scenario { send_hz, link: Link::TCP, ..Scenario::default() }.score(),
            1000.0 / send_hz + 125.0,
            7.1,
        );
    }
}

#[test]
fn the_frame_rate_makes_no_difference() {
    let usual = Scenario::default().score();
    for fps in [15.0, 30.0, 144.0, 240.0] {
        assert_no_worse(Scenario { fps, ..Scenario::default() }.score(), usual);
    }
}

#[test]
fn a_relay_that_ticks_at_another_rate_costs_only_its_tick() {
    for (send_hz, relay_hz) in [(10.0, 12.0), (10.0, 7.0), (30.0, 10.0), (10.0, 60.0)] {
        for (wire, stamp) in WIRES {
            let scenario = Scenario {
                send_hz,
                wire,
                stamp,
                relay_hz: Some(relay_hz),
                link: Link::FIBRE,
                length_ms: 60_000.0,
                ..Scenario::default()
            };
            assert_smooth(scenario.score(), 1000.0 / send_hz + 1000.0 / relay_hz + 35.0, 1.0);
        }
    }
}

#[test]
fn v1_on_a_link_that_loses_and_reorders_is_nearly_as_good_as_points_with_seq() {
    for link in [Link::WIFI, Link::MOBILE] {
        let with_seq = Scenario { wire: Wire::Point, link, ..Scenario::default() }.score();
        let mut v1 = Scenario { wire: Wire::V1, stamp: Stamp::Absent, link, ..Scenario::default() }.score();
        // Two positions that swap places at a corner cannot be told from a true zigzag. This allows
        // under one jump in two minutes.
        assert!(v1.jumps <= 5, "{v1:?}");
        v1.jumps = 0;
        assert_smooth(v1, with_seq.lag_ms + 10.0, with_seq.judder_pct + 1.0);
    }
}
