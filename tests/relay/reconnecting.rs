//! A session over several connections, and what it knows of each.

use sync_core::wire::{ConnectionState, Disconnect, Event, GameMessage, SessionConfig};
use sync_core::{Movement, Vec2};
use sync_lab::Link;
use sync_relay::{Hub, RelayConfig};

use crate::network::*;

fn persistent(name: &str) -> SessionConfig {
    SessionConfig::default().with_name(name).with_secret([name.as_bytes()[0]; 16])
}

fn cut(peer: &mut Peer, gate: Gate) {
    (peer.up.stream, peer.up.datagrams, peer.down.stream, peer.down.datagrams) = (gate, gate, gate, gate);
}

#[test]
fn after_a_restart_everyone_is_back_under_their_id_where_they_stood() {
    let mut network = Network::of(&[]);
    let [ada, bo] = ["ada", "bo"].map(|name| network.join(persistent(name), None));
    network.act(ada, |session, now| session.send_as("pet", &Movement::v1([(7, 7)]), now)).unwrap();
    network.walk(ada, 3000.0, east_until(1000.0));
    let id = network.peers[ada].session.id().unwrap().to_owned();
    network.hub.stop(network.clock());
    network.wait(30.0);
    assert_eq!(network.peers[ada].session.state(), ConnectionState::Reconnecting);

    network.hub = Hub::new(RelayConfig::default());
    network.wait(2000.0);
    let seen = [&id, &format!("{id}/pet")].map(|id| network.peers[bo].sees(id));
    assert_eq!(seen, [Some(Vec2::new(200.0, 0.0)), Some(Vec2::new(7.0, 7.0))]);
    network.walk(ada, 2000.0, |_| (220.0, 0.0));
    assert_eq!(
        (network.peers[bo].sees(&id), network.peers[ada].session.stats().reconnects),
        (Some(Vec2::new(220.0, 0.0)), 1)
    );
}

#[test]
fn what_was_said_during_an_outage_is_sent_after_it() {
    let mut network = Network::of(&["watcher"]);
    let ada = network.join(persistent("ada"), None);
    network.wait(500.0);
    cut(&mut network.peers[ada], Gate::Hold);
    network.wait(8000.0);
    assert!(matches!(
        network.peers[ada].events.last(),
        Some(Event::Reconnecting { reason: Disconnect::TimedOut, .. })
    ));
    network.act(ada, |session, now| session.send_message(&GameMessage::new("back"), now)).unwrap();
    network.send(ada, &Movement::v1([(3, 4)]));
    cut(&mut network.peers[ada], Gate::Open);
    network.wait(2000.0);
    let id = network.peers[ada].session.id().unwrap();
    assert_eq!(
        (network.peers[0].messages(), network.peers[0].sees(id)),
        (vec![format!("{id}:back")], Some(Vec2::new(3.0, 4.0)))
    );
    assert_eq!(network.hub.stats().players, 2);
}

#[test]
fn the_delays_grow_to_four_seconds_and_the_session_gives_up_in_time() {
    let mut network = Network::of(&[]);
    network.join(persistent("ada").with_reconnect_for_ms(30_000.0), None);
    network.wait(100.0);
    network.run(31_000.0, |network| {
        network.act(0, |session, now| session.transport_lost(Disconnect::Transport("down".into()), now));
    });
    let delays = network.peers[0].events.iter().filter_map(|event| match event {
        Event::Reconnecting { attempt, delay_ms, .. } => {
            Some(delay_ms / (125.0 * 2_f64.powi(*attempt as i32)).min(4000.0))
        }
        _ => None,
    });
    let shares = Vec::from_iter(delays);
    assert!(shares.len() > 9 && shares.iter().all(|share| (0.5..=1.0).contains(share)), "{shares:?}");
    assert_eq!(network.peers[0].session.state(), ConnectionState::Closed);
}

#[test]
fn a_session_knows_its_round_trip_its_loss_and_the_relays_clock() {
    let mut network = Network::of(&["runner", "steady"]);
    let awful = network.join(named("awful"), Some(Link::AWFUL));
    network.walk(0, 30_000.0, east_until(9e9));
    for (peer, round_trip, loss, clock_error) in
        [(1, 39.9..45.0, 0.0..0.001, 2.0), (awful, 300.0..480.0, 0.03..0.2, 40.0)]
    {
        let (peer, now) = (&network.peers[peer], network.now);
        let (stats, clock) = (peer.session.stats(), peer.session.relay_time(peer.clock(now)).unwrap());
        assert!(
            round_trip.contains(&stats.round_trip_ms.unwrap()) && loss.contains(&stats.loss),
            "{stats:?}"
        );
        assert!((clock.as_millis() - now).abs() <= clock_error, "{clock:?} at {now}");
    }
}

#[test]
fn time_for_which_the_driver_was_blocked_does_not_count_toward_a_timeout() {
    for gate_closes_at in [0.0, 1000.0] {
        let mut network = Network::of(&[]);
        network.join(named("a"), None);
        network.wait(gate_closes_at);
        cut(&mut network.peers[0], Gate::Hold);
        network.wait(3000.0);
        network.peers[0].session.postpone_timeouts(20_000.0);
        network.wait(20_000.0);
        assert_eq!(network.peers[0].disconnect(), None);
        network.wait(8000.0);
        assert_eq!(network.peers[0].disconnect(), Some(&Disconnect::TimedOut));
    }
}
