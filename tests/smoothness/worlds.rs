use motionsync_tests::scenario::Scenario;
use motionsync_tests::truth::Motion;
use sync_core::{Config, RemotePlayers};
use sync_lab::Link;

use crate::{assert_no_worse, assert_smooth};

#[test]
fn metres_tiles_and_fast_games_are_the_same_given_settings_to_match() {
    let usual = Scenario::default().score();
    for speed in [0.5, 6.25, 20.0, 2000.0] {
        let config = Config::builder().speed_px_per_second(speed).hard_snap_distance(speed).build().unwrap();
        assert_no_worse(Scenario { speed, config, ..Scenario::default() }.score(), usual);
    }
}

#[test]
fn from_20_to_2000_px_a_second_even_the_default_settings_are_smooth() {
    for speed in [20.0, 600.0, 2000.0] {
        assert_smooth(Scenario { speed, ..Scenario::default() }.score(), 260.0, 7.5);
    }
}

#[test]
fn a_world_that_wraps_is_the_same_as_one_that_does_not() {
    let config = Config::builder().wrap_x(0.0..500.0).wrap_y(0.0..500.0).build().unwrap();
    assert_no_worse(
        Scenario { wrap: Some(500.0), config, ..Scenario::default() }.score(),
        Scenario::default().score(),
    );
}

#[test]
fn a_platformer_is_smooth_and_its_known_position_never_goes_through_the_floor() {
    let scenario = |link| Scenario { motion: Motion::Platformer, link, ..Scenario::default() };
    assert_smooth(scenario(Link::MOBILE).score(), 260.0, 6.2);
    // Only an extrapolation goes through, and then by no more than the landing speed for 150 ms.
    for (link, deepest) in [(Link::FIBRE, 1e-9), (Link::MOBILE, 0.16 * 150.0 + 5.0)] {
        let scenario = scenario(link);
        scenario.watch(
            &mut RemotePlayers::default(),
            scenario.send("p", &scenario.truth(1), 1),
            |_, players| {
                let depths =
                    players.get("p").map_or((0.0, 0.0), |seen| (seen.position.y, seen.last_known_position.y));
                assert!(depths.0 <= deepest && depths.1 <= 1.0, "{depths:?}");
            },
        );
    }
}
