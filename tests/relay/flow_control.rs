//! Loud senders and slow watchers. The cause pays, and memory stays bounded.

use sync_core::wire::{Event, GameMessage, Refusal};
use sync_core::{Emitter, Movement, Vec2};
use sync_relay::{Hooks, RelayConfig};

use crate::network::*;

/// This is 256 kbit/s.
const SLOW_BYTES_PER_SECOND: f64 = 32_000.0;

fn say(network: &mut Network, index: usize, data: impl Into<Vec<u8>>) {
    network.act(index, |session, now| session.send_message(&GameMessage::new(data), now)).unwrap();
}

/// The last player has only a stream, of this speed.
fn with_slow_watcher(config: RelayConfig, names: &[&str], bytes_per_second: f64) -> Network {
    let mut network = Network::with(config, Hooks::default(), names);
    let watcher = network.join(named("watcher"), None);
    network.peers[watcher].has_datagrams = false;
    network.peers[watcher].down.bytes_per_second = Some(bytes_per_second);
    network.wait(200.0);
    network
}

fn numbers_from(peer: &Peer, sender: &str) -> Vec<u8> {
    Vec::from_iter(peer.events.iter().filter_map(|event| match event {
        Event::Message { from: Some(from), data, .. } if from == sender => Some(data[0]),
        _ => None,
    }))
}

#[test]
fn a_loud_sender_is_slowed_down_and_a_slow_watcher_keeps_up_with_everyone_else() {
    let mut network = with_slow_watcher(RelayConfig::default(), &["loud", "runner"], SLOW_BYTES_PER_SECOND);
    let (started, mut sent, mut most_held) = (network.now, 0, 0);
    // It sends 62,500 bytes a second for 10 s, which is just within the limit.
    while sent < 156 {
        say(&mut network, 0, [sent; 4000]);
        sent += 1;
        network.walk(1, 64.0, |now| ((now - started) * 0.2, 0.0));
        most_held = most_held.max(network.peers[0].session.stats().held_bytes);
    }
    let watcher = &network.peers[2];
    let lag_ms = network.now - started - watcher.sees("runner-2").unwrap().x / 0.2;
    let round_trip = watcher.session.stats().round_trip_ms.unwrap();
    assert!(lag_ms < 800.0 && round_trip < 600.0, "{lag_ms} ms behind, with a round trip of {round_trip} ms");
    assert!(most_held > 200_000, "{most_held}");

    say(&mut network, 1, "quiet");
    network.wait(1200.0);
    assert_eq!(numbers_from(&network.peers[2], "runner-2"), b"q");

    network.wait(12_000.0);
    assert_eq!(numbers_from(&network.peers[2], "loud-1"), Vec::from_iter(0..sent));
    assert_eq!((network.peers[0].session.stats().held_bytes, network.hub.stats().queued_bytes), (0, 0));
    assert_eq!(network.hub.stats().refusals, 0);
}

#[test]
fn a_driver_is_told_to_stop_reading_a_sender_and_one_who_is_read_regardless_is_disconnected() {
    let mut network = with_slow_watcher(RelayConfig::default(), &["loud"], 17_000.0);
    let mut readings = Vec::new();
    while network.peers[0].disconnect().is_none() {
        say(&mut network, 0, [0; 4000]);
        network.wait(64.0);
        readings.push(network.hub.should_read(network.peers[0].client));
        assert!(network.hub.stats().queued_bytes < 1_200_000);
    }
    readings.dedup();
    assert_eq!(readings[..2], [true, false]);
    assert_eq!(
        network.peers[0].refusal(),
        (Refusal::Flooding, "the room cannot take game messages this fast")
    );
    assert_eq!(network.peers[1].disconnect(), None);
}

#[test]
fn a_watcher_who_reads_nothing_cannot_silence_the_room_and_is_disconnected_in_the_end() {
    let config = RelayConfig::builder().max_unread_bytes(100_000).build().unwrap();
    let mut network = with_slow_watcher(config, &["talker", "listener"], SLOW_BYTES_PER_SECOND);
    network.peers[2].down.stream = Gate::Hold;
    // This is 15,000 bytes a second, under the rate that a room is guaranteed.
    for number in 0..60 {
        say(&mut network, 0, [number; 3000]);
        // The watcher's session would give up by itself.
        network.peers[2].session.postpone_timeouts(200.0);
        network.wait(200.0);
        assert_eq!(numbers_from(&network.peers[1], "talker-1").last(), Some(&number));
    }
    network.peers[2].down.stream = Gate::Open;
    network.wait(100.0);
    assert_eq!(network.peers[2].refusal(), (Refusal::TooSlow, "the client does not read what it is sent"));
}

#[test]
fn loud_senders_take_turns() {
    let mut network = with_slow_watcher(RelayConfig::default(), &["first", "second"], SLOW_BYTES_PER_SECOND);
    (0..50).for_each(|number| say(&mut network, 0, [number; 4000]));
    network.wait(100.0);
    (0..5).for_each(|number| say(&mut network, 1, [number; 4000]));
    network.wait(2500.0);
    assert_eq!(numbers_from(&network.peers[2], "second-2"), [0, 1, 2, 3, 4]);
    assert!(numbers_from(&network.peers[2], "first-1").len() < 20);
}

#[test]
fn a_sender_who_leaves_is_heard_to_the_end() {
    let mut network = with_slow_watcher(RelayConfig::default(), &["loud"], SLOW_BYTES_PER_SECOND);
    (0..20).for_each(|number| say(&mut network, 0, [number; 4000]));
    network.close(0);
    network.wait(4000.0);
    let left = network.peers[1].events.iter().position(|event| matches!(event, Event::Left { .. }));
    network.peers[1].events.truncate(left.unwrap());
    assert_eq!(numbers_from(&network.peers[1], "loud-1"), Vec::from_iter(0..20));
}

#[test]
fn a_watcher_too_slow_for_all_movement_skips_some_and_gets_every_final_position() {
    let mut network = with_slow_watcher(RelayConfig::default(), &["a", "b", "c", "d"], 8000.0);
    move_pets(&mut network, 4, 10_000.0);
    network.wait(8000.0);
    let (watcher, fast) = (&network.peers[4], &network.peers[0]);
    assert!(watcher.heard("b-2/7").len() < fast.heard("b-2/7").len() * 3 / 4);
    for id in (0..16).flat_map(|pet| ["b-2", "c-3", "d-4"].map(|player| format!("{player}/{pet}"))) {
        assert!(watcher.sees(&id).unwrap().distance(fast.sees(&id).unwrap()) < 0.1, "{id}");
    }
    assert_eq!(network.hub.stats().refusals, 0);
}

#[test]
fn a_sender_who_spawns_and_removes_without_pause_does_not_bury_a_slow_watcher() {
    let mut network = with_slow_watcher(RelayConfig::default(), &[&"n".repeat(64), "runner"], 16_000.0);
    let (started, name) = (network.now, "e".repeat(32));
    // This is 600 frames a second, which would take twice the watcher's link.
    for _ in 0..200 {
        for _ in 0..19 {
            network.act(0, |session, now| session.send_as(&name, &Movement::v1([(0, 0)]), now)).unwrap();
            network.peers[0].session.remove(&name);
        }
        network.walk(1, 96.0, |now| ((now - started) * 0.2, 0.0));
    }
    let lag_ms = network.now - started - network.peers[2].sees("runner-2").unwrap().x / 0.2;
    assert!(lag_ms < 2500.0 && network.hub.stats().queued_bytes < 20_000, "{lag_ms}");
    network.wait(3000.0);
    let count = |is_wanted: fn(&&Event) -> bool| network.peers[2].events.iter().filter(is_wanted).count();
    assert_eq!(
        count(|event| matches!(event, Event::Joined { .. })),
        count(|event| matches!(event, Event::Left { .. })) + 2
    );
    assert_eq!(network.hub.stats().refusals, 0);
}

#[test]
fn the_default_limits_allow_every_entity_to_move_at_20_hz_and_the_welcome_states_them() {
    let mut network = Network::of(&["shepherd", "watcher"]);
    move_pets(&mut network, 1, 30_000.0);
    let stats = network.peers[0].session.stats();
    assert_eq!((stats.max_messages_per_second, stats.max_bytes_per_second), (Some(720), Some(65_536)));
    assert!(network.peers[1].heard("shepherd-1/15").len() >= 590);
    assert_eq!(network.hub.stats().refusals, 0);
}

/// The first `players` clients each move 16 pets in circles, with 20 messages a second.
fn move_pets(network: &mut Network, players: usize, millis: f64) {
    let config = sync_core::EmitterConfig::builder().send_hz(20.0).pacing(sync_core::Pacing::Steady);
    let config = config.build().unwrap();
    let mut emitters = Vec::from_iter((0..players * 16).map(|_| Emitter::new(config.clone())));
    let stops = network.now + millis;
    network.run(millis + 500.0, |network| {
        let angle = network.now.min(stops) / 300.0;
        for (number, emitter) in emitters.iter_mut().enumerate() {
            network.act(number / 16, |session, now| {
                emitter.record(Vec2::new(angle.cos(), angle.sin()) * (50.0 + number as f64), now).unwrap();
                let name = (number % 16).to_string();
                emitter.poll(now).for_each(|movement| session.send_as(&name, &movement, now).unwrap());
            });
        }
    });
}
