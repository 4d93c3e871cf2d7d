//! A view radius.

use std::collections::BTreeSet;

use sync_core::wire::{Departure, Event, GameMessage};
use sync_core::{DataTime, Movement, Point, Vec2};
use sync_lab::{Bot, BotStyle, Link};
use sync_relay::{Hooks, RelayConfig};

use crate::network::*;

fn within(radius: f64, names: &[&str]) -> Network {
    Network::with(RelayConfig::builder().view_radius(Some(radius)).build().unwrap(), Hooks::default(), names)
}

fn comings_and_goings(peer: &Peer) -> String {
    String::from_iter(peer.events.iter().filter_map(|event| match event {
        Event::Joined { .. } => Some('+'),
        Event::Left { departure: Departure::OutOfView, .. } => Some('-'),
        Event::Left { .. } => Some('x'),
        _ => None,
    }))
}

#[test]
fn one_enters_at_the_radius_and_leaves_only_well_past_it() {
    let mut network = within(100.0, &["watcher", "a"]);
    network.send(0, &Movement::v1([(0, 0)]));
    for (x, wanted) in [(101, ""), (99, "+"), (119, "+"), (99, "+"), (121, "+-"), (101, "+-"), (-99, "+-+")] {
        network.send(1, &Movement::v1([(x, 0)]));
        network.wait(3000.0);
        assert_eq!([0, 1].map(|peer| comings_and_goings(&network.peers[peer])), [wanted; 2], "at {x}");
        assert_eq!(
            network.peers[0].players.get("a-2").map(|seen| seen.last_known_position.x),
            wanted.ends_with('+').then_some(x.into())
        );
    }
    network.close(1);
    network.wait(200.0);
    assert_eq!(comings_and_goings(&network.peers[0]), "+-+x");
}

#[test]
fn one_who_is_far_off_costs_nothing_and_only_their_untimed_messages_are_heard() {
    let mut network = within(100.0, &["watcher", "far"]);
    network.send(0, &Movement::v1([(0, 5000)]));
    let before = network.peers[0].down.bytes;
    network.walk(1, 3000.0, east_until(9e9));
    network
        .act(1, |session, now| {
            session.send_message(&GameMessage::new("shot").with_t(DataTime::default()), now)
        })
        .unwrap();
    network.wait(200.0);
    assert_eq!(network.peers[0].down.bytes, before);
    network.act(1, |session, now| session.send_message(&GameMessage::new("chat"), now)).unwrap();
    network.wait(200.0);
    assert_eq!(network.peers[0].messages(), ["far-2:chat"]);
}

#[test]
fn a_planned_path_that_passes_by_is_seen_though_nothing_more_is_sent() {
    let mut network = within(100.0, &["watcher", "a"]);
    network.send(0, &Movement::v1([(0, 0)]));
    let path = Movement::v2(1, 0.0, [Point::new(0.0, (-1000, 0)), Point::new(10_000.0, (1000, 0))]);
    network.send(1, &path.with_t(DataTime::default()));
    network.wait(5000.0);
    assert!(network.peers[0].sees("a-2").unwrap().distance(Vec2::ZERO) < 20.0);
    network.wait(1500.0);
    assert_eq!((comings_and_goings(&network.peers[0]).as_str(), network.peers[0].sees("a-2")), ("+-", None));
    network.wait(5000.0);
    assert_eq!(network.hub.poll_timeout(), None);
}

#[test]
fn each_of_a_clients_entities_sees_for_it() {
    let mut network = within(100.0, &["watcher", "a"]);
    network.send(0, &Movement::v1([(0, 0)]));
    network.send(1, &Movement::v1([(900, 0)]));
    network.act(0, |session, now| session.send_as("scout", &Movement::v1([(950, 0)]), now)).unwrap();
    network.wait(500.0);
    assert!(network.peers[0].sees("a-2").is_some() && network.peers[1].sees("watcher-1").is_none());
    network.act(0, |session, _| session.remove("scout"));
    network.wait(1000.0);
    assert_eq!(network.peers[0].sees("a-2"), None);
}

#[test]
fn after_a_crowd_has_milled_come_and_gone_on_an_awful_link_each_sees_just_those_near() {
    let styles = [BotStyle::Keyboard, BotStyle::Steering, BotStyle::V1];
    let (mut network, mut bots) = (within(250.0, &[]), Vec::new());
    for round in 0..16 {
        network.join(named("bot"), Some(Link::AWFUL));
        bots.push(Bot::new(styles[round % 3], round as u64));
        if round % 4 == 3 {
            network.close(round / 2);
        }
        network.run(2000.0, |network| {
            for (index, bot) in bots.iter_mut().enumerate() {
                network.act(index, |session, now| {
                    bot.step(now).unwrap().for_each(|sent| session.send(&sent, now).unwrap())
                });
            }
        });
    }
    // A player who falls silent in mid-run is held where they were extrapolated to, so everyone stops first.
    bots.iter_mut().for_each(|bot| bot.walker_mut().steer(Vec2::ZERO));
    network.run(6000.0, |network| {
        for (index, bot) in bots.iter_mut().enumerate() {
            network.act(index, |session, now| {
                bot.walker_mut().step(now).unwrap().for_each(|sent| session.send(&sent, now).unwrap())
            });
        }
    });
    let present = BTreeSet::from_iter((0..16).filter(|&index| network.peers[index].disconnect().is_none()));
    let id = |index: usize| network.peers[index].session.id().unwrap_or("never in");
    let place =
        |index| network.hub.pose_at("lobby", id(index), DataTime::from_millis(network.now), network.clock());
    let mut sightings = 0;
    for (&watcher, other) in present.iter().flat_map(|watcher| (0..16).map(move |other| (watcher, other))) {
        let seen = network.peers[watcher].sees(id(other));
        let Some(there) = place(other).filter(|_| other != watcher).map(|pose| pose.position()) else {
            assert_eq!(seen, None, "{watcher} sees a ghost of {other}");
            continue;
        };
        let apart = there.distance(place(watcher).unwrap().position());
        assert!(
            seen.map_or(apart > 250.0, |seen| apart <= 300.0 && seen.distance(there) < 0.1),
            "{watcher}, {other}: {seen:?}"
        );
        sightings += usize::from(seen.is_some());
    }
    assert!(present.len() == 12 && (10..120).contains(&sightings), "{sightings}");
}
