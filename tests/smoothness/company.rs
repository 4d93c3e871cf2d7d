//! Several players at once.

use motionsync_tests::scenario::Scenario;
use sync_core::{Config, RemotePlayers};
use sync_lab::Link;

use crate::assert_no_worse;

#[test]
fn one_player_on_a_bad_link_costs_the_others_nothing() {
    let on = |link| Scenario { link, ..Scenario::default() };
    let (cast, truth) =
        ([("good", Link::FIBRE), ("bad", Link::AWFUL), ("fair", Link::WIFI)], Scenario::default().truth(3));
    let arrivals = cast.iter().flat_map(|&(id, link)| on(link).send(id, &truth, 3)).collect();
    let mut drawn = cast.map(|_| Vec::new());
    Scenario::default().watch(&mut RemotePlayers::default(), arrivals, |time, players| {
        for (drawn, (id, _)) in drawn.iter_mut().zip(cast) {
            drawn.extend(players.get(id).map(|seen| (time, seen.position)));
        }
    });
    for (drawn, (_, link)) in drawn.iter().zip(cast) {
        assert_no_worse(truth.score(drawn), on(link).score_seed(3));
    }
}

/// How far apart two who move as one are drawn, in each frame, in rising order.
fn separations(config: &Config, links: [Link; 2], seed: u64) -> Vec<f64> {
    let (scenario, mut apart) = (Scenario::default(), Vec::new());
    let send = |id, link, link_seed| {
        Scenario { link, ..Scenario::default() }.send(id, &scenario.truth(seed), link_seed)
    };
    let arrivals = [send("platform", links[0], seed), send("rider", links[1], !seed)].concat();
    scenario.watch(&mut RemotePlayers::new(config.clone()), arrivals, |time, players| {
        let both = players.get("platform").zip(players.get("rider")).filter(|_| time > 2000.0);
        apart.extend(both.map(|(platform, rider)| platform.position.distance(rider.position)));
    });
    apart.sort_by(f64::total_cmp);
    apart
}

#[test]
fn two_on_a_shared_timeline_are_drawn_together_whatever_the_link_does_to_each() {
    let shared = Config::builder().shared_timeline(Some("lift")).build().unwrap();
    for links in [
        [Link::FIBRE, Link::TCP],
        [Link::FIBRE, Link::MOBILE],
        [Link::MOBILE, Link::MOBILE],
        [Link::REROUTE, Link::AWFUL],
    ] {
        for seed in 0..3 {
            let (together, alone) =
                (separations(&shared, links, seed), separations(&Config::default(), links, seed));
            let at = |apart: &[f64], share: f64| apart[((apart.len() - 1) as f64 * share) as usize];
            assert!(at(&together, 0.9) < 0.01 && at(&alone, 0.9) > 5.0, "{links:?}");
            // They part only for a moment, round a corner that was in a lost message.
            assert!(at(&together, 0.99) < 2.0 && at(&together, 1.0) < 20.0, "{links:?}");
        }
    }
}
