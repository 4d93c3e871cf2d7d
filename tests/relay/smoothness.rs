//! What the relay's clock and ticks do to the rendered positions.

use std::collections::HashMap;

use sync_core::{DataTime, Movement, Point, Vec2};
use sync_lab::{Bot, BotStyle, Link, Walker};

use crate::network::*;

#[test]
fn uplink_jitter_does_not_reach_t() {
    let mut network = Network::of(&["watcher"]);
    let sender = network.join(named("a"), Some(Link::MOBILE));
    network.walk(sender, 120_000.0, east_until(9e9));
    // The place tells the true time, so this is the offset that the relay chose.
    let offset =
        |heard: &&Movement| heard.t().unwrap().as_millis() - heard.points()[0].pose().position().x / 0.2;
    let offsets = Vec::from_iter(network.peers[0].heard("a-2").iter().map(offset));
    assert!(offsets.len() > 1000 && offsets.array_windows().all(|[a, b]| (a - b).abs() < 1.0));
    let last = offsets[offsets.len() - 1];
    assert!(
        (60.0..90.0).contains(&last) && offsets[600..].iter().all(|offset| (offset - last).abs() < 5.0),
        "{last}"
    );
}

#[test]
fn a_senders_clock_that_steps_is_kept_on_the_relays() {
    for step in [-60_000.0, 60_000.0] {
        let mut network = Network::of(&["watcher", "a"]);
        for tick in 0..40 {
            let t = DataTime::from_millis(network.now + if tick < 20 { 0.0 } else { step });
            let run = [0.0, 100.0].map(|offset| Point::new(offset, ((network.now + offset) * 0.2, 0.0)));
            network.send(1, &Movement::v2(tick, 100.0, run).with_t(t));
            network.wait(100.0);
        }
        let heard = network.peers[0].heard("a-2");
        assert!(heard.array_windows().all(|[a, b]| (b.t().unwrap() - a.t().unwrap() - 100.0).abs() < 3.0));
    }
}

#[test]
fn a_senders_clock_that_paused_is_back_on_the_relays_within_a_second() {
    let mut network = Network::of(&["watcher", "a"]);
    for seq in 0..31 {
        let t = DataTime::from_millis(f64::from(seq) * 100.0);
        network.wait(if seq == 20 { 3100.0 } else { 100.0 });
        network.send(1, &Movement::v2(seq, 0.0, [Point::new(0.0, (seq, 0))]).with_t(t));
    }
    let sent = network.now;
    network.wait(100.0);
    let t = network.peers[0].heard("a-2")[30].t().unwrap();
    assert!((t.as_millis() - sent - 22.0).abs() < 1.0, "{t:?} for {sent}");
}

#[test]
fn with_mobile_on_both_legs_no_frame_jumps() {
    let styles = [BotStyle::Keyboard, BotStyle::Steering, BotStyle::Clicking, BotStyle::V1];
    let mut bots = Vec::from_iter((0..8).map(|seed| Bot::new(styles[seed % 4], seed as u64)));
    let mut network = Network::of(&[]);
    for _ in 0..bots.len() {
        network.join(named("bot"), Some(Link::MOBILE));
    }
    let (mut drawn, mut jumps) = (HashMap::<(usize, usize), Vec2>::new(), Vec::new());
    network.run(120_000.0, |network| {
        for (index, (peer, bot)) in network.peers.iter_mut().zip(&mut bots).enumerate() {
            let now = peer.clock(network.now);
            bot.step(now).unwrap().for_each(|movement| peer.session.send(&movement, now).unwrap());
            for (other, place) in
                (0..8).filter_map(|other| Some((other, peer.sees(&format!("bot-{}", other + 1))?)))
            {
                let speed =
                    drawn.insert((index, other), place).map_or(0.0, |was| was.distance(place) / 0.016);
                jumps.extend((speed > 2.0 * Walker::SPEED).then_some((network.now, index, other, speed)));
            }
        }
    });
    assert_eq!((drawn.len(), jumps), (8 * 7, vec![]));
}
