//! The transports that a browser has.

use std::time::Duration;

use sync_core::wire::{Disconnect, Event, Refusal};
use sync_core::{Movement, Point};

use crate::bare::*;
use crate::game::*;

#[tokio::test]
async fn clients_of_every_transport_share_a_room_and_hear_of_a_stop() {
    let mut relay = builder().start().unwrap();
    assert_eq!(relay.websocket_address(), Some(relay.address()));
    let mut clients = Vec::new();
    for kind in KINDS {
        clients.push(Bare::join(&relay, kind).await);
    }
    for (sender, seq) in (0..KINDS.len()).flat_map(|sender| [(sender, 1), (sender, 2)]) {
        let (client, step) = (&mut clients[sender], Movement::v2(seq, 0.0, [Point::new(0.0, (seq, 0))]));
        client.session.send(&step, client.started.elapsed().into()).unwrap();
        client.flush().await;
        let id = client.session.id().unwrap().to_owned();
        for (_, watcher) in clients.iter_mut().enumerate().filter(|(index, _)| *index != sender) {
            let is_it = |message: &sync_core::Message| message.id() == id && *message.movement() == step;
            watcher.until(|event| matches!(event, Event::Moved { message, .. } if is_it(message))).await;
        }
    }
    let had_datagrams = clients.iter().map(|client| client.session.stats().datagram_bytes_received > 0);
    assert!(had_datagrams.eq([true, true, false, false]));

    let stopping = std::thread::spawn(move || relay.stop());
    for client in &mut clients {
        let last = client.until(|event| matches!(event, Event::Disconnected { .. })).await;
        assert!(matches!(
            last,
            Event::Disconnected { reason: Disconnect::Refused { refusal: Refusal::Stopping, .. }, .. }
        ));
    }
    stopping.join().unwrap();
}

#[tokio::test]
async fn a_kicked_client_gets_no_stop_sending_which_would_cost_firefox_the_reason() {
    let relay = builder().start().unwrap();
    let client = Bare::join(&relay, Kind::WebTransport).await;
    relay.kick("lobby", client.session.id().unwrap(), "bye").unwrap();
    let Transport::Udp(session, ..) = &client.transport else { unreachable!() };
    let stops = || quinn::Connection::stats(session).frame_rx.stop_sending;
    let before = stops();
    session.closed().await;
    assert_eq!(stops(), before);
}

#[tokio::test]
async fn a_client_whose_quic_takes_only_small_datagrams_still_gets_a_long_movement_at_once() {
    let relay = builder().start().unwrap();
    let mut watcher = Bare::join(&relay, Kind::QuicWithSmallDatagrams).await;
    relay.spawn("lobby", "wolf").unwrap();
    for (seq, count) in [(1, 100), (2, 2)] {
        let points = (0..count).map(|index| Point::new(index.into(), (900 * index, 0)));
        relay.publish("lobby", "wolf", Movement::v2(seq, 0.0, points).with_planned(false)).unwrap();
    }
    let is_long =
        |event: &Event| matches!(event, Event::Moved { message, .. } if message.movement().seq() == Some(1));
    watcher.until(is_long).await;
}

#[tokio::test]
async fn only_listed_origins_are_let_in() {
    let (listed, default) =
        (builder().origins(["https://game.example"]).start().unwrap(), builder().start().unwrap());
    for kind in &KINDS[1..] {
        for (relay, origin, is_let_in) in [
            (&listed, Some("https://game.example"), true),
            (&listed, None, true),
            (&listed, Some("https://other.example"), false),
            (&listed, Some("http://localhost:5173"), false),
            (&default, Some("http://localhost:5173"), true),
            (&default, Some("https://game.example"), false),
        ] {
            let error = Transport::open(relay, *kind, origin).await.err().map(|error| format!("{error:?}"));
            assert!(
                error.as_ref().map_or(is_let_in, |error| !is_let_in && error.contains("403")),
                "{kind:?} {origin:?} {error:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_sleeping_tab_stays_but_a_websocket_that_answers_no_ping_is_dead() {
    let relay = builder().start().unwrap();
    // Neither session is driven. QUIC answers pings by itself, as a browser does, and this WebSocket does not.
    let clients = [Bare::join(&relay, Kind::WebTransport).await, Bare::join(&relay, Kind::WebSocket).await];
    let mut watcher = Bare::join(&relay, Kind::Quic).await;
    let first = watcher.until(|event| matches!(event, Event::Left { .. })).await;
    assert!(matches!(first, Event::Left { id, .. } if Some(&*id) == clients[1].session.id()));
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert_eq!(relay.stats().players, 2);
}
