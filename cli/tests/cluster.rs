//! Three relays and a Redis or Valkey server, each in a process of its own. `tests/run` installs the server,
//! and runs these tests with `--ignored`.
#![cfg(unix)]

#[path = "support/served.rs"]
mod served;
#[path = "support/store.rs"]
mod store;

use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use served::{Served, wait_until};
use store::Store;
use sync_core::wire::internal::{Frame, FrameReader};
use sync_core::{Movement, RemotePlayers, Vec2};
use sync_net::{Client, ConnectionState, Disconnect, Event, GameMessage, PropertyChanges, Refusal};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

/// A player who stands at a place of their own, and has a skin.
struct Player {
    client: Client,
    place: Vec2,
    sees: RemotePlayers,
    events: Vec<Event>,
    started: Instant,
}

impl Player {
    fn join(relay: &Served, room: &str, number: u32) -> Self {
        let mut client = Client::connect(&relay.address, relay.pinned().with_room(room)).unwrap();
        let place = Vec2::new(number.into(), 5.0);
        client.send(&Movement::v1([place])).unwrap();
        client.set_properties(&PropertyChanges::default().set("skin", number)).unwrap();
        Self { client, place, sees: RemotePlayers::default(), events: Vec::new(), started: Instant::now() }
    }

    fn poll(&mut self) {
        let now = self.started.elapsed().into();
        for event in self.client.poll(now) {
            event.apply_to(&mut self.sees).unwrap();
            self.events.push(event);
        }
        self.sees.advance(now);
    }

    fn knows(&self, other: &Self) -> bool {
        other.client.id().is_some_and(|id| {
            let is_drawn = std::ptr::eq(self, other)
                || self.sees.get(id).is_some_and(|seen| seen.position == other.place);
            is_drawn && self.client.roster().properties(id).get("skin") == Some(&other.place.x.into())
        })
    }

    fn ids(&self) -> Vec<&str> {
        let ids = self
            .events
            .iter()
            .map(|event| if let Event::Connected { id, .. } = event { Some(&id[..]) } else { None });
        ids.flatten().collect()
    }

    fn was_refused(&self, wanted: Refusal) -> bool {
        self.events.iter().any(|event| {
            matches!(event, Event::Reconnecting { reason: Disconnect::Refused { refusal, .. }, .. } if *refusal == wanted)
        })
    }
}

/// Waits until `is_ready` holds for all, and each knows everyone's place and skin.
#[track_caller]
fn meet(players: &mut [Player], is_ready: impl Fn(&Player) -> bool) {
    wait_until(|| {
        players.iter_mut().for_each(Player::poll);
        players.iter().all(|player| {
            player.client.state() == ConnectionState::Connected
                && is_ready(player)
                && players.iter().all(|other| player.knows(other))
        })
    });
}

fn three_relays(store: &Store) -> Vec<Served> {
    let relays = Vec::from_iter((0..3).map(|_| store.relay(&[])));
    // A relay learns of the others from its heartbeats, which are its only calls until it has a room.
    let calls = |relay: &Served| relay.metric("directory_calls_total");
    let before = Vec::from_iter(relays.iter().map(calls));
    wait_until(|| relays.iter().zip(&before).all(|(relay, before)| calls(relay) >= before + 2.0));
    relays
}

fn one_at_each(relays: &[Served], room: &str) -> Vec<Player> {
    (0..).zip(relays).map(|(number, relay)| Player::join(relay, room, number)).collect()
}

fn rooms(relay: &Served) -> Value {
    serde_json::from_str::<Value>(relay.get("/rooms").split_once("\r\n\r\n").unwrap().1).unwrap()["rooms"]
        .take()
}

fn room_counts(relays: &[Served]) -> Vec<f64> {
    relays.iter().map(|relay| relay.metric("rooms")).collect()
}

/// Three players in `arena`, which has a map, and the index of its relay.
fn arena(relays: &[Served]) -> (Vec<Player>, usize) {
    let mut players = one_at_each(relays, "arena");
    players[0].client.set_room_properties(&PropertyChanges::default().set("map", "ice")).unwrap();
    meet(&mut players, has_the_map);
    let owner = room_counts(relays).iter().position(|&rooms| rooms == 1.0).unwrap();
    let listed = json!([{"name": "arena", "relay": relays[owner].address, "players": 3, "properties": {"map": "ice"}}]);
    wait_until(|| relays.iter().all(|relay| rooms(relay) == listed));
    (players, owner)
}

fn has_the_map(player: &Player) -> bool {
    player.client.roster().room_properties().get("map") == Some(&"ice".into())
}

/// Stops the arena's relay, and returns how long it took until all had met again.
fn lose_the_owner(signal: &str) -> Duration {
    let store = Store::start();
    let mut relays = three_relays(&store);
    let (mut players, owner) = arena(&relays);
    let (lost, started) = (relays.remove(owner), Instant::now());
    lost.process.signal(signal);
    meet(&mut players, |player| player.ids().len() == 2 && has_the_map(player));
    let took = started.elapsed();
    println!("after SIG{signal}, all had met again in {took:?}");
    assert!(players.iter().all(|player| player.ids()[0] == player.ids()[1]));
    assert_eq!(room_counts(&relays).iter().sum::<f64>(), 1.0);
    took
}

/// Sends the hello of version 0.1.0.
fn first_release_client(relay: &Served, room: &str) -> WebSocket<TcpStream> {
    let stream = TcpStream::connect(&relay.address).unwrap();
    let mut socket = tungstenite::client(format!("ws://{}/", relay.address), stream).unwrap().0;
    let hello = [b"\x01MSYN\x01\x00", &[room.len() as u8][..], room.as_bytes(), b"\x03old\0\0"].concat();
    socket.send(Message::binary([&[hello.len() as u8][..], &hello].concat())).unwrap();
    socket
}

/// A welcome, or else the refusal with its detail.
fn answer(socket: &mut WebSocket<TcpStream>) -> Result<(), (Refusal, String)> {
    let mut reader = FrameReader::default();
    loop {
        if let Message::Binary(bytes) = socket.read().unwrap() {
            reader.push(&bytes);
        }
        while let Some(frame) = reader.next_frame().unwrap() {
            match frame {
                Frame::Welcome(_) => return Ok(()),
                Frame::Close { refusal, detail } => return Err((refusal, detail.into())),
                _ => {}
            }
        }
    }
}

#[test]
#[ignore = "it needs Redis or Valkey"]
fn a_client_may_dial_any_relay_and_new_rooms_go_to_the_least_loaded() {
    let store = Store::start();
    let relays = three_relays(&store);
    let (players, owner) = arena(&relays);
    let is_reconnecting = |event: &Event| matches!(event, Event::Reconnecting { .. });
    assert!(!players.iter().flat_map(|player| &player.events).any(is_reconnecting));

    let mut others = Vec::new();
    for (room, playing) in [("second", 3), ("third", 5)] {
        // A relay reports its load only with its next heartbeat.
        let loads = || store.call::<Vec<(String, u32)>>("ZRANGE motionsync:loads 0 -1 WITHSCORES").unwrap();
        wait_until(|| loads().iter().map(|(_, load)| load).sum::<u32>() == playing);
        others.push([0, 1].map(|number| Player::join(&relays[owner], room, number)));
        meet(others.last_mut().unwrap(), |_| true);
    }
    assert_eq!(room_counts(&relays), [1.0; 3]);
    drop((players, others));
    wait_until(|| rooms(&relays[0]) == json!([]));
}

#[test]
#[ignore = "it needs Redis or Valkey"]
fn a_first_release_client_at_the_wrong_relay_is_told_where_its_room_is() {
    let store = Store::start();
    let relays = three_relays(&store);
    let (_players, owner) = arena(&relays);
    for (index, relay) in relays.iter().enumerate() {
        let refusal = (Refusal::Moved, format!("the room is on another relay, at {}", relays[owner].address));
        assert_eq!(
            answer(&mut first_release_client(relay, "arena")).err(),
            (index != owner).then_some(refusal)
        );
    }
    assert_eq!(room_counts(&relays).iter().sum::<f64>(), 1.0);
    // It could not follow a redirect, so a new room opens on the relay that it dialled, however loaded that is.
    assert_eq!(answer(&mut first_release_client(&relays[owner], "new")), Ok(()));
}

#[test]
#[ignore = "it needs Redis or Valkey"]
fn relays_that_claim_one_room_at_once_open_it_once() {
    let store = Store::start();
    let relays = three_relays(&store);
    // The store answers nobody until all the claims are waiting.
    store.call::<()>("CLIENT PAUSE 300").unwrap();
    let mut claims = Vec::from_iter(relays.iter().map(|relay| first_release_client(relay, "contested")));
    assert_eq!(claims.iter_mut().map(answer).filter(Result::is_ok).count(), 1);
    // These sockets answer no pings, so their room would close at some moment during what follows.
    drop(claims);
    wait_until(|| room_counts(&relays) == [0.0; 3]);

    let mut rooms = Vec::from_iter((0..10).map(|number| one_at_each(&relays, &format!("room {number}"))));
    rooms.iter_mut().for_each(|players| meet(players, |_| true));
    assert_eq!(room_counts(&relays).iter().sum::<f64>(), 10.0);
}

#[test]
#[ignore = "it needs Redis or Valkey"]
fn after_a_drain_everyone_is_back_within_2_s() {
    assert!(lose_the_owner("TERM") < Duration::from_secs(2));
}

#[test]
#[ignore = "it needs Redis or Valkey"]
fn after_a_kill_everyone_is_back_within_15_s() {
    assert!(lose_the_owner("KILL") < Duration::from_secs(15));
}

#[test]
#[ignore = "it needs Redis or Valkey"]
fn a_rooms_properties_outlive_its_relay_and_its_players() {
    let store = Store::start();
    let mut relays = three_relays(&store);
    let (players, owner) = arena(&relays);
    drop((relays.remove(owner), players));
    wait_until(|| rooms(&relays[0]) == json!([]));
    meet(&mut [Player::join(&relays[0], "arena", 9)], has_the_map);
}

#[test]
#[ignore = "it needs Redis or Valkey"]
fn while_the_store_is_down_running_rooms_go_on_and_new_ones_wait() {
    let store = Store::start();
    let (relays, port) = (three_relays(&store), store.port);
    let (mut players, owner) = arena(&relays);
    drop(store);
    wait_until(|| relays.iter().all(|relay| relay.metric("directory_up") == 0.0));
    assert!(
        relays[0].get("/rooms").starts_with("HTTP/1.1 503") && relays[0].get("/health").ends_with("ok\n")
    );

    players.push(Player::join(&relays[owner], "arena", 3));
    players[0].client.send_message(&GameMessage::new("still here")).unwrap();
    meet(&mut players, has_the_map);
    assert!(players[1].events.iter().any(|event| matches!(event, Event::Message { .. })));
    let mut waiting = [Player::join(&relays[0], "new", 0)];
    wait_until(|| (waiting[0].poll(), waiting[0].was_refused(Refusal::Unavailable)).1);

    // It comes back empty, and the relays tell it of their rooms.
    let _store = Store::start_on(port);
    meet(&mut waiting, |_| true);
    wait_until(|| {
        relays[0].metric("directory_up") == 1.0 && rooms(&relays[0])[0]["properties"]["map"] == "ice"
    });
    meet(&mut players, |player| player.ids().len() == 1);
}

#[test]
#[ignore = "it needs Redis or Valkey"]
fn a_relay_that_was_cut_off_from_the_store_sends_its_players_to_their_rooms_new_owner() {
    let store = Store::start();
    store.call::<()>("ACL SETUSER first on >password ~motionsync:* +@all").unwrap();
    let url = store.url().replace("//", "//first:password@");
    let cut_off = Served::start(&["--directory", &url, "--log-level", "off"]);
    let mut players = vec![Player::join(&cut_off, "arena", 0)];
    meet(&mut players, |_| true);

    let other = store.relay(&[]);
    wait_until(|| rooms(&other) != json!([]));
    store.call::<()>("ACL SETUSER first -@all").unwrap();
    wait_until(|| rooms(&other) == json!([]));
    players.push(Player::join(&other, "arena", 1));
    meet(&mut players[1..], |_| true);
    store.call::<()>("ACL SETUSER first +@all").unwrap();
    meet(&mut players, |_| true);
    assert_eq!(room_counts(&[cut_off, other]), [0.0, 1.0]);
}
