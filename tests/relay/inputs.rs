//! Inputs and states, between a server and a player whom it moves.

use sync_core::Pose;
use sync_core::prediction::{Authority, PredictionConfig, Predictor, Step, Tick};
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

struct Rail;

impl Step for Rail {
    type State = f64;
    type Input = bool;

    fn step(&mut self, x: &mut f64, is_running: &bool, tick: &mut Tick) {
        *x += f64::from(*is_running) * 200.0 * tick.dt_secs();
    }

    fn pose(x: &f64) -> Pose {
        Pose::new(*x, 0.0)
    }
}

#[test]
fn a_predicted_player_whose_link_stalls_does_not_freeze_the_others() {
    let hooks = Hooks::default().on_join(|_| Ok(Admission::default().moved_by_inputs()));
    let mut network = Network::with(RelayConfig::default(), hooks, &["stalled", "steady", "watcher"]);
    let config = PredictionConfig::default;
    let mut players = ["stalled-1", "steady-2"]
        .map(|id| (id, Predictor::new(0.0, config()), Authority::new(0.0, config())));
    let mut seen = Vec::new();
    for (gate, millis) in [(Gate::Open, 3000.0), (Gate::Hold, 500.0), (Gate::Open, 2000.0)] {
        network.peers[0].up.datagrams = gate;
        network.run(millis, |network| {
            let (now, hub_events) = (network.clock(), std::mem::take(&mut network.hub_events));
            for (peer, (player, me, authority)) in network.peers.iter_mut().zip(&mut players) {
                for event in peer.events.drain(..) {
                    if let Event::State { data, .. } = event {
                        me.receive(&data).unwrap();
                    }
                }
                me.advance(&mut Rail, now, || true).unwrap();
                std::iter::from_fn(|| me.poll()).for_each(|packet| peer.session.send_input(&packet).unwrap());

                for event in &hub_events {
                    match event {
                        HubEvent::Input { id, data, .. } if id == player => authority.receive(data).unwrap(),
                        _ => {}
                    }
                }
                authority.advance(&mut Rail, now).unwrap();
                authority
                    .poll()
                    .inspect(|packet| network.hub.send_state("lobby", player, packet, now).unwrap());
                authority.movements().for_each(|it| network.hub.publish("lobby", player, it, now).unwrap());
            }
            seen.extend(network.peers[2].sees("steady-2").map(|position| (network.now, position.x)));
        });
    }
    for [(then, from), (now, to)] in seen[seen.len() / 2..].array_windows() {
        let speed = (to - from) / (now - then) * 1000.0;
        assert!((180.0..220.0).contains(&speed), "{speed} at {now}");
    }
    assert!(seen.last().unwrap().1 > 1000.0 && players.iter().all(|(_, me, _)| me.stats().corrections == 0));
}
