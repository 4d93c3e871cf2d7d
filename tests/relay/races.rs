//! The stream and the datagrams overtaking each other, and datagrams going missing.

use sync_core::wire::Event;
use sync_core::{EmitterConfig, Pacing, SnapReason, Vec2};

use crate::network::*;

#[test]
fn a_teleport_snaps_although_its_message_is_lost_on_either_leg() {
    for lost_on_the_way_up in [true, false] {
        let mut network = Network::of(&["a", "b"]);
        network.walk(0, 2000.0, east_until(9e9));
        let gates = |network: &mut Network, gate| match lost_on_the_way_up {
            true => network.peers[0].up.datagrams = gate,
            false => network.peers[1].down.datagrams = gate,
        };
        gates(&mut network, Gate::Lose);
        let (now, place) = (network.peers[0].clock(network.now), (network.now * 0.2, 150.0));
        network.peers[0].emitter.teleport(place, now).unwrap();
        let mut snaps = Vec::new();
        for frame in 0..60 {
            gates(&mut network, if frame < 12 { Gate::Lose } else { Gate::Open });
            network.walk(0, 16.0, |time| (time * 0.2, 150.0));
            let seen = network.peers[1].players.get("a-1").unwrap();
            assert!([0.0, 150.0].contains(&seen.position.y), "drawn between, at {:?}", seen.position);
            snaps.extend(seen.snapped);
        }
        assert!(network.peers[1].players.stats().lost_messages > 0);
        assert_eq!(snaps, [SnapReason::Teleport]);
    }
}

#[test]
fn a_batch_that_overtakes_its_join_waits_for_it() {
    let mut network = Network::of(&["watcher"]);
    network.peers[0].down.stream = Gate::Hold;
    let late = network.join(named("late"), None);
    network.peers[late].emitter.set_config(EmitterConfig::builder().pacing(Pacing::Steady).build().unwrap());
    network.walk(late, 500.0, east_until(9e9));
    assert_eq!(network.peers[0].events.len(), 1);

    network.peers[0].down.stream = Gate::Open;
    network.wait(16.0);
    assert!(matches!(network.peers[0].events[1], Event::Joined { .. }));
    assert_eq!(
        Vec::from_iter(network.peers[0].heard("late-2").iter().map(|heard| heard.seq().unwrap())),
        [1, 2, 3, 4, 5]
    );
    assert!(network.peers[0].sees("late-2").unwrap().x > 60.0);
}

#[test]
fn a_join_that_is_long_overtaken_does_not_disturb_the_others() {
    let mut network = Network::of(&["watcher", "runner"]);
    network.walk(1, 3000.0, east_until(9e9));
    network.peers[0].down.stream = Gate::Hold;
    let late = network.join(named("late"), None);
    network.walk(late, 60.0, |_| (0.0, 0.0));
    network.walk(1, 900.0, east_until(9e9));
    network.peers[0].down.stream = Gate::Open;
    for _ in 0..20 {
        let before = network.peers[0].sees("runner-2").unwrap();
        network.walk(1, 16.0, east_until(9e9));
        assert!(network.peers[0].sees("runner-2").unwrap().distance(before) < 4.0);
    }
}

#[test]
fn a_batch_that_overtakes_the_welcome_waits_too() {
    let mut network = Network::of(&["a"]);
    let newcomer = network.join(named("b"), None);
    network.peers[newcomer].down.stream = Gate::Hold;
    network.walk(0, 500.0, east_until(9e9));
    network.peers[newcomer].down.stream = Gate::Open;
    network.wait(16.0);
    assert!(network.peers[newcomer].heard("a-1").len() >= 4);
}

#[test]
fn a_batch_that_trails_a_leave_moves_nobody_even_when_the_index_is_used_again() {
    for has_successor in [false, true] {
        let mut network = Network::of(&["watcher", "leaver"]);
        network.walk(1, 1000.0, east_until(9e9));
        network.peers[0].down.datagrams = Gate::Hold;
        network.walk(1, 300.0, east_until(9e9));
        network.close(1);
        network.wait(100.0);
        if has_successor {
            let successor = network.join(named("next"), None);
            network.walk(successor, 1000.0, |_| (-50.0, -50.0));
        }
        network.peers[0].down.datagrams = Gate::Open;
        network.wait(1000.0);

        let watcher = &network.peers[0];
        let left = watcher.events.iter().position(|event| matches!(event, Event::Left { .. })).unwrap();
        assert!(!format!("{:?}", &watcher.events[left + 1..]).contains("leaver"));
        assert!(watcher.heard("next-3").iter().all(|heard| heard.points()[0].pose().position().x == -50.0));
        assert_eq!(
            (watcher.sees("leaver-2"), watcher.sees("next-3")),
            (None, has_successor.then_some(Vec2::new(-50.0, -50.0)))
        );
    }
}

#[test]
fn the_final_position_arrives_when_every_last_datagram_is_lost_on_both_legs() {
    let mut network = Network::of(&["a", "b"]);
    network.walk(0, 1700.0, east_until(2000.0));
    (network.peers[0].up.datagrams, network.peers[1].down.datagrams) = (Gate::Lose, Gate::Lose);
    network.walk(0, 3000.0, east_until(2000.0));
    assert_eq!(network.peers[1].sees("a-1"), Some(Vec2::new(400.0, 0.0)));
}

#[test]
fn a_final_position_that_came_twice_is_reported_once_and_then_costs_nothing() {
    let mut network = Network::of(&["a", "b"]);
    network.walk(0, 3000.0, east_until(1000.0));
    let bytes = |network: &Network| (network.peers[0].up.bytes, network.peers[1].down.bytes);
    let before = bytes(&network);
    network.walk(0, 10_000.0, east_until(1000.0));
    assert_eq!((bytes(&network), network.hub.poll_timeout()), (before, None));
    assert_eq!(network.peers[1].players.stats().stale_messages, 0);
}

#[test]
fn a_leavers_last_movement_comes_before_the_leave() {
    let mut network = Network::of(&["a", "b"]);
    (network.peers[0].up.datagrams, network.peers[1].down.datagrams) = (Gate::Lose, Gate::Lose);
    network.walk(0, 1000.0, east_until(1000.0));
    network.close(0);
    network.wait(100.0);
    let [.., Event::Moved { message, .. }, Event::Left { .. }] = &network.peers[1].events[..] else {
        panic!("out of order")
    };
    assert!(message.movement().points().last().unwrap().pose().position().x > 190.0);
}
