//! Inputs and states, between a server and a player whom it moves.

use sync_core::wire::Event;
use sync_relay::{Admission, Hooks, HubEvent, PublishError, RelayConfig};

use crate::network::*;

fn with_one_moved_by_the_server() -> Network {
    let hooks = Hooks::default().on_join(|request| {
        Ok(if request.name == "moved" {
            Admission::default().moved_by_server()
        } else {
            Admission::default()
        })
    });
    Network::with(RelayConfig::default(), hooks, &["moved", "free"])
}

#[test]
fn inputs_and_states_go_in_datagrams_between_the_server_and_that_player_alone() {
    let mut network = with_one_moved_by_the_server();
    for peer in &mut network.peers {
        peer.session.send_input(b"left").unwrap();
        (peer.up.stream, peer.down.stream) = (Gate::Hold, Gate::Hold);
    }
    let now = network.clock();
    network.hub.send_state("lobby", "moved-1", b"there", now).unwrap();
    assert!(matches!(
        network.hub.send_state("lobby", "free-2", b"", now),
        Err(PublishError::ClientOwned { .. })
    ));
    network.wait(30.0);

    let inputs = Vec::from_iter(network.hub_events.iter().filter_map(|event| match event {
        HubEvent::Input { id, data, .. } => Some((id.as_str(), &data[..])),
        _ => None,
    }));
    assert_eq!(inputs, [("moved-1", &b"left"[..])]);
    let has_state = |peer: &Peer| {
        peer.events.iter().any(|event| matches!(event, Event::State { data, .. } if data == b"there"))
    };
    assert_eq!(Vec::from_iter(network.peers.iter().map(has_state)), [true, false]);
}

#[test]
fn an_input_or_a_state_may_have_1000_bytes() {
    let mut network = with_one_moved_by_the_server();
    let now = network.clock();
    for (bytes, is_allowed) in [(1000, true), (1001, false)] {
        assert_eq!(network.peers[0].session.send_input(&vec![0; bytes]).is_ok(), is_allowed);
        assert_eq!(network.hub.send_state("lobby", "moved-1", &vec![0; bytes], now).is_ok(), is_allowed);
    }
    network.wait(100.0);
    assert_eq!(network.hub.stats().refusals, 0);
}
