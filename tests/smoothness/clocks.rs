use motionsync_tests::scenario::{Scenario, Stamp, Wire};
use sync_lab::Link;

use crate::assert_no_worse;

#[test]
fn a_t_that_is_coarse_in_seconds_or_stamped_on_receipt_is_no_worse_than_none() {
    for wire in [Wire::Path, Wire::Point] {
        let scenario = |stamp| {
            Scenario { wire, stamp, uplink: Some(Link::WIFI), link: Link::WIFI, ..Scenario::default() }
                .score()
        };
        let none = scenario(Stamp::Absent);
        for stamp in [
            Stamp::OnReceipt,
            Stamp::Seconds,
            Stamp::WholeSeconds,
            Stamp::Coarse(15.625),
            Stamp::Coarse(250.0),
        ] {
            assert_no_worse(scenario(stamp), none);
        }
    }
}

#[test]
fn nor_is_a_clock_that_repeats_its_stamp_under_a_fast_sender() {
    for wire in [Wire::Path, Wire::Point] {
        let scenario =
            |stamp| Scenario { wire, stamp, send_hz: 120.0, link: Link::WIFI, ..Scenario::default() }.score();
        assert_no_worse(scenario(Stamp::Coarse(15.625)), scenario(Stamp::Absent));
    }
}
