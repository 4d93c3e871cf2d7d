//! Garbage, floods and stalls, sent to a relay of the test's own while two others play on it.

use std::io::{Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use futures_util::SinkExt;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::wire::{Disconnect, Event, GameMessage, Refusal, Transmit};
use sync_core::{Movement, Vec2};
use sync_net::{Client, ClientConfig, PropertyChanges};
use sync_relay::{Hooks, HubEvent, Relay, RelayConfig};
use tokio_tungstenite::tungstenite::Message;

use crate::bare::*;
use crate::game::*;

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    Pcg64Mcg::seed_from_u64(seed).fill(&mut bytes[..]);
    bytes
}

async fn refusal(client: &mut Bare) -> Refusal {
    match client.until(|event| matches!(event, Event::Disconnected { .. })).await {
        Event::Disconnected { reason: Disconnect::Refused { refusal, .. }, .. } => refusal,
        other => panic!("{other:?}"),
    }
}

fn pair(relay: &Relay) -> [Game; 2] {
    let mut games = [join(relay), join(relay)];
    play_until(&mut games, see_each_other);
    games
}

/// They still see each other move, and neither has lost its connection.
fn assert_undisturbed(mut games: [Game; 2]) {
    games[0].me.order(Vec2::new(400.0, 300.0)).unwrap();
    play_until(&mut games, |games| games[0].me.destination().is_none() && see_each_other(games));
    assert_eq!(games.map(|game| game.disconnect.clone()), [None, None]);
}

#[tokio::test]
async fn garbage_on_every_channel_costs_only_its_sender() {
    let relay = builder().metrics(any_port()).start().unwrap();
    let games = pair(&relay);

    let socket = UdpSocket::bind(any_port()).unwrap();
    for seed in 0..200 {
        // Half of them begin like the first packet of a QUIC handshake.
        let head = if seed % 2 == 0 { &[0xc0, 0, 0, 0, 1, 8][..] } else { &[] };
        socket.send_to(&[head, &noise(seed, 7 * seed as usize)].concat(), relay.address()).unwrap();
    }
    for address in [relay.websocket_address(), relay.metrics_address()].map(Option::unwrap) {
        for head in [&b""[..], b"\x16\x03\x01", b"GET / HTTP/1.1\r\n"] {
            let mut stream = TcpStream::connect(address).unwrap();
            stream.set_read_timeout(Some(DEADLINE)).unwrap();
            _ = stream.write_all(&[head, &noise(1, 70_000)].concat());
            let ended = stream.read_to_end(&mut Vec::new());
            assert!(
                ended.is_ok() || ended.is_err_and(|error| error.kind() != std::io::ErrorKind::WouldBlock)
            );
        }
    }
    for kind in KINDS {
        let mut client = Bare::join(&relay, kind).await;
        client.transport.send(Transmit::Stream([&[0xff; 3][..], &noise(2, 999)].concat())).await;
        assert_eq!(refusal(&mut client).await, Refusal::Malformed, "{kind:?}");

        let mut client = Bare::join(&relay, kind).await;
        match &mut client.transport {
            Transport::Tcp(socket) => socket.send(Message::text("{}")).await.unwrap(),
            udp => udp.send(Transmit::Datagram([&[5, 0, 0, 0xff, 0x7f][..], &noise(3, 500)].concat())).await,
        }
        assert_eq!(refusal(&mut client).await, Refusal::Malformed, "{kind:?}");
    }
    assert_undisturbed(games);
}

#[tokio::test]
async fn a_flooder_is_told_why_it_is_disconnected() {
    let relay = builder().start().unwrap();
    let games = pair(&relay);
    for kind in KINDS {
        let mut client = Bare::join(&relay, kind).await;
        (0..5000).for_each(|x| client.session.send(&Movement::v1([(x, 0)]), Default::default()).unwrap());
        assert_eq!(refusal(&mut client).await, Refusal::Flooding, "{kind:?}");
    }
    assert_undisturbed(games);
}

#[tokio::test]
async fn one_who_does_not_read_is_disconnected_with_the_reason() {
    let config = RelayConfig::builder().max_unread_bytes(64 << 10).build().unwrap();
    let relay = builder().config(config).start().unwrap();
    let games = pair(&relay);
    let mut clients = [Bare::join(&relay, Kind::Quic).await, Bare::join(&relay, Kind::WebSocket).await];
    let started = Instant::now();
    while relay.stats().players > 2 {
        assert!(started.elapsed() < DEADLINE);
        for client in &mut clients {
            let message = GameMessage::new([0; 4096]).only_for(client.session.id().unwrap());
            (0..20).for_each(|_| _ = relay.send_message("lobby", &message));
            client.transport.send(Transmit::Stream(vec![1, 0])).await;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let is_too_slow = |event: &HubEvent| matches!(event, HubEvent::Refused { refusal: Refusal::TooSlow, .. });
    assert_eq!(std::iter::from_fn(|| relay.poll_event()).filter(is_too_slow).count(), 2);
    let Transport::Udp(session, ..) = &clients[0].transport else { unreachable!() };
    let closed = quinn::Connection::closed(session).await;
    assert!(closed.to_string().contains("does not read what it is sent (code 4)"), "{closed}");
    assert_undisturbed(games);
}

#[tokio::test]
async fn a_handshake_that_stalls_is_ended() {
    let config = RelayConfig::builder().handshake_timeout_ms(1500.0).build().unwrap();
    let relay = builder().config(config).start().unwrap();
    let Transport::Udp(silent, _send, _) = Transport::open(&relay, Kind::Quic, None).await.unwrap() else {
        unreachable!()
    };
    let mut stream = TcpStream::connect(relay.websocket_address().unwrap()).unwrap();
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream.write_all(b"GET / HT").unwrap();
    // Time alone does not close it, since the relay's pings are answered.
    let closed = tokio::time::timeout(DEADLINE, quinn::Connection::closed(&silent)).await.unwrap();
    assert!(matches!(closed, quinn::ConnectionError::ApplicationClosed(_)), "{closed}");
    assert_eq!((stream.read(&mut [0]).unwrap(), relay.stats().connections), (0, 0));
}

#[tokio::test]
async fn idle_sockets_make_way_for_a_player() {
    rlimit::increase_nofile_limit(10_000).unwrap();
    let relay = builder().config(RelayConfig::builder().handshake_timeout_ms(60_000.0).build().unwrap());
    let relay = relay.start().unwrap();
    let idle =
        Vec::from_iter((0..2100).map(|_| TcpStream::connect(relay.websocket_address().unwrap()).unwrap()));
    Bare::join(&relay, Kind::WebSocket).await;
    idle[0].set_read_timeout(Some(DEADLINE)).unwrap();
    assert_eq!((&idle[0]).read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_room_that_is_stuck_holds_up_no_other() {
    let (unstick, stuck) = mpsc::channel::<()>();
    let (tell, is_stuck) = mpsc::channel();
    let hooks = Hooks::default().on_properties(move |_| tell.send(()).is_ok() && stuck.recv().is_ok());
    let relay = builder().hooks(hooks).threads(2.try_into().unwrap()).start().unwrap();
    let config = ClientConfig::pinned(relay.fingerprint()).with_room("heavy");
    // Each of them waits for the room, and none may take the other thread to do so.
    let mut heavy = [(); 3].map(|()| Client::connect(relay.address(), config.clone()).unwrap());
    heavy
        .iter_mut()
        .for_each(|client| client.set_properties(&PropertyChanges::default().set("a", 1)).unwrap());
    is_stuck.recv_timeout(DEADLINE).unwrap();
    assert_undisturbed(pair(&relay));
    drop(unstick);
}
