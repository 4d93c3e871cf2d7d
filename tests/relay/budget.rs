//! The relay forwards news at once while a watcher's budget lasts, and at its ticks after that.

use sync_core::wire::{Event, GameMessage};
use sync_core::{Movement, Point};
use sync_relay::{Hooks, RelayConfig};

use crate::network::*;

/// Both links, and the test's own step for polling the sender.
const TRIP_MS: f64 = 42.0;

fn step(seq: u32) -> Movement {
    Movement::v2(seq, 0.0, [Point::new(0.0, (seq % 50, 0))]).with_planned(false)
}

/// Sends `step(seq)` from client 0 after each wait, and returns how long each took to reach `watcher`.
fn trips(network: &mut Network, watcher: usize, waits: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let (seen, mut sent) = (network.peers[watcher].events.len(), Vec::new());
    let first = network.peers[watcher].heard("a-1").len() as u32;
    for (seq, wait) in (first..).zip(waits) {
        network.wait(wait);
        sent.push(network.peers[watcher].clock(network.now));
        network.send(0, &step(seq));
    }
    network.wait(2000.0);
    let arrivals = network.peers[watcher].events[seen..].iter().filter_map(|event| match event {
        Event::Moved { message, at, .. } if message.id() == "a-1" => Some(*at),
        _ => None,
    });
    let trips = Vec::from_iter(arrivals.zip(&sent).map(|(at, sent)| (at - *sent).round()));
    assert_eq!(trips.len(), sent.len());
    trips
}

#[test]
fn bursts_within_the_budget_never_wait_for_a_tick() {
    let builder = RelayConfig::builder;
    for config in [builder(), builder().tick_hz(10.0), builder().view_radius(Some(500.0))] {
        let mut network = Network::with(config.build().unwrap(), Hooks::default(), &["a", "datagrams"]);
        let stream = network.join(named("stream"), None);
        network.peers[stream].has_datagrams = false;
        for peer in 0..3 {
            network.send(peer, &step(0));
        }
        network.wait(2000.0);
        for watcher in [1, stream] {
            // This is 10 messages a second, in bursts of 5.
            let waits = [284.0, 16.0, 34.0, 150.0, 16.0].into_iter().cycle().take(100);
            assert_eq!(trips(&mut network, watcher, waits), [TRIP_MS; 100]);
        }
    }
}

#[test]
fn joins_messages_and_leaves_do_not_wait_either() {
    let config = RelayConfig::builder().tick_hz(1.0).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &["watcher", "a"]);
    network.act(1, |session, now| session.send_message(&GameMessage::new("hi"), now)).unwrap();
    network.wait(TRIP_MS);
    network.close(1);
    network.wait(TRIP_MS);
    assert!(matches!(
        network.peers[0].events[1..],
        [Event::Joined { .. }, Event::Message { .. }, Event::Left { .. }]
    ));
}

#[test]
fn past_its_budget_a_watcher_gets_everything_in_one_datagram_a_tick_and_then_recovers() {
    let mut network = Network::of(&["a", "b"]);
    let busy = trips(&mut network, 1, [10.0; 1000]);
    assert!(busy.iter().all(|&trip| trip <= TRIP_MS + 50.0));
    // There are 200 ticks in those 10 s, and 6 tokens were saved up.
    let datagrams = network.peers[1].down.datagram_sizes.len();
    assert!((200..=207).contains(&datagrams), "{datagrams}");
    assert_eq!(trips(&mut network, 1, [16.0; 5]), [TRIP_MS; 5]);
}

#[test]
fn a_crowd_in_one_corner_does_not_use_up_the_budget_of_a_pair_in_another() {
    let config = RelayConfig::builder().view_radius(Some(500.0)).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &["a", "b", "far", "busy"]);
    for (peer, x) in [(1, 0), (2, 9000), (3, 9000)] {
        network.send(peer, &Movement::v1([(x, 0)]));
    }
    network.send(0, &step(0));
    network.wait(1000.0);
    for seq in 1..50 {
        network.send(0, &step(seq));
        let due = network.now + TRIP_MS;
        for _ in 0..10 {
            network.send(3, &Movement::v1([(9000, 0)]));
            network.wait(10.0);
            assert_eq!(network.peers[1].heard("a-1").len() as u32, seq + u32::from(network.now >= due));
        }
    }
}

#[test]
fn what_a_server_publishes_between_two_polls_goes_in_one_datagram() {
    let mut network = Network::of(&["watcher"]);
    let ids = Vec::from_iter((0..20).map(|number| format!("wolf{number}")));
    ids.iter().for_each(|id| network.hub.spawn("lobby", id, network.clock()).unwrap());
    ids.iter().for_each(|id| network.hub.publish("lobby", id, step(1), network.clock()).unwrap());
    network.wait(22.0);
    assert!(ids.iter().all(|id| network.peers[0].heard(id).len() == 1));
    assert_eq!(network.peers[0].down.datagram_sizes.len(), 1);
}

#[test]
fn a_movement_out_of_view_does_not_tell_the_watcher_where_it_went() {
    let config = RelayConfig::builder().view_radius(Some(100.0)).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &["a", "watcher"]);
    for (peer, x) in [(1, 0), (0, 10), (0, 5000)] {
        network.send(peer, &Movement::v1([(x, 0)]));
        network.wait(510.0);
    }
    assert_eq!(network.peers[1].heard("a-1"), [&Movement::v1([(10, 0)])]);
}
