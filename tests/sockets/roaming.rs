//! A client whose network goes away, or gives it another address.

use std::collections::HashMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use sync_core::Vec2;
use sync_net::{Client, ClientConfig, ConnectionState, Disconnect};
use sync_relay::Relay;

use crate::game::*;

/// A router in front of a relay, which gives each client's socket an outside address.
struct Router {
    inside: UdpSocket,
    outside: HashMap<SocketAddr, UdpSocket>,
    down_until: Instant,
}

fn socket() -> UdpSocket {
    UdpSocket::bind(any_port()).inspect(|socket| socket.set_nonblocking(true).unwrap()).unwrap()
}

fn route(router: &Weak<Mutex<Router>>, relay: SocketAddr) {
    let mut packet = [0; 2048];
    while let Some(router) = router.upgrade() {
        thread::sleep(Duration::from_millis(2));
        let Router { inside, outside, down_until } = &mut *router.lock().unwrap();
        let is_up = Instant::now() >= *down_until;
        while let Ok((length, client)) = inside.recv_from(&mut packet) {
            is_up.then(|| outside.entry(client).or_insert_with(socket).send_to(&packet[..length], relay));
        }
        for (client, socket) in outside {
            while let Ok(length) = socket.recv(&mut packet) {
                is_up.then(|| inside.send_to(&packet[..length], client));
            }
        }
    }
}

/// The second game is behind the router.
fn start(relay: &Relay) -> (Arc<Mutex<Router>>, [Game; 2]) {
    let inside = socket();
    let behind =
        Client::connect(inside.local_addr().unwrap(), ClientConfig::pinned(relay.fingerprint())).unwrap();
    let router = Arc::new(Mutex::new(Router { inside, outside: HashMap::new(), down_until: Instant::now() }));
    let (weak, address) = (Arc::downgrade(&router), relay.address());
    thread::spawn(move || route(&weak, address));
    let mut games = [join(relay), Game::new(behind)];
    play_until(&mut games, see_each_other);
    (router, games)
}

fn both_move(games: &mut [Game; 2], y: f64) {
    games.iter_mut().for_each(|game| game.me.order(Vec2::new(400.0, y)).unwrap());
    play_until(games, |games| {
        games.iter().all(|game| game.me.destination().is_none()) && see_each_other(games)
    });
}

#[test]
fn after_an_outage_of_ten_seconds_a_client_is_back_under_its_id() {
    let relay = builder().start().unwrap();
    let (router, mut games) = start(&relay);
    let [direct, cut_off] = games.each_ref().map(|game| game.client.id().unwrap().to_owned());
    router.lock().unwrap().down_until = Instant::now() + Duration::from_secs(10);
    play_until(&mut games, |[a, b]| a.players.get(&cut_off).is_none() && b.players.get(&direct).is_none());
    assert_eq!(games.each_ref().map(|game| game.disconnect.clone()), [None, Some(Disconnect::TimedOut)]);
    assert_eq!(games[1].client.state(), ConnectionState::Reconnecting);

    both_move(&mut games, 200.0);
    let back = &games[1].client;
    assert_eq!(
        (back.id(), back.state(), back.stats().reconnects),
        (Some(&*cut_off), ConnectionState::Connected, 1)
    );
    assert_eq!(relay.stats().players, 2);
}

#[test]
fn a_client_whose_address_changes_keeps_its_connection() {
    let relay = builder().start().unwrap();
    let (router, mut games) = start(&relay);
    for y in [250.0, 300.0] {
        router.lock().unwrap().outside.clear();
        both_move(&mut games, y);
    }
    assert_eq!((games[1].disconnect.clone(), relay.stats().joins), (None, 2));
    assert!(games[1].client.stats().round_trip_ms.is_some() && games[1].client.relay_time().is_some());
}
