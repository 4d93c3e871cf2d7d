//! Real sockets, on loopback. Each test waits for what it expects, up to a generous deadline.

use std::thread::sleep;
use std::time::{Duration, Instant};

use sync_core::{EmitterConfig, RemotePlayers, Vec2};
use sync_lab::{Lab, Link, Proxy, Walker};
use sync_net::{Client, ClientConfig, Disconnect, Event, Fingerprint, Refusal};
use sync_relay::{HubEvent, Relay, RelayConfig, StartError};

const DEADLINE: Duration = Duration::from_secs(40);

/// A whole game but for its window.
struct Game {
    client: Client,
    me: Walker,
    players: RemotePlayers,
    started: Instant,
    disconnect: Option<Disconnect>,
}

impl Game {
    fn new(client: Client) -> Self {
        let me = Walker::new(Walker::ARENA / 2.0, EmitterConfig::default());
        Self { client, me, players: RemotePlayers::default(), started: Instant::now(), disconnect: None }
    }

    fn frame(&mut self) {
        let now = self.started.elapsed().into();
        self.me.step(now).unwrap().for_each(|movement| self.client.send(&movement).unwrap());
        for event in self.client.poll(now) {
            event.apply_to(&mut self.players).unwrap();
            if let Event::Disconnected { reason, .. } | Event::Reconnecting { reason, .. } = event {
                self.disconnect = Some(reason);
            }
        }
        self.players.advance(now);
    }

    /// Whether the other is drawn standing where they truly are, to within the relay's step.
    fn sees_at_rest(&self, other: &Self) -> bool {
        let seen = other.client.id().and_then(|id| self.players.get(id));
        seen.is_some_and(|seen| !seen.moving && seen.position.distance(other.me.position()) < 1.0 / 64.0)
    }
}

#[track_caller]
fn play_until<const N: usize>(games: &mut [Game; N], is_done: impl Fn(&[Game; N]) -> bool) {
    let started = Instant::now();
    while !is_done(games) {
        assert!(
            started.elapsed() < DEADLINE,
            "gave up; disconnects: {:?}",
            games.each_ref().map(|game| &game.disconnect)
        );
        sleep(Duration::from_millis(16));
        games.iter_mut().for_each(Game::frame);
    }
}

fn see_each_other([a, b]: &[Game; 2]) -> bool {
    a.sees_at_rest(b) && b.sees_at_rest(a)
}

fn relay() -> Relay {
    Relay::start("127.0.0.1:0".parse().unwrap(), RelayConfig::default()).unwrap()
}

fn join(relay: &Relay) -> Game {
    Game::new(Client::connect(relay.address(), ClientConfig::pinned(relay.fingerprint())).unwrap())
}

#[test]
fn on_the_mobile_link_each_sees_the_other_where_it_really_stopped() {
    let lab = Lab::start(Link::MOBILE, 7).unwrap();
    let mut games = ["a", "b"].map(|name| Game::new(lab.connect(name).unwrap()));
    play_until(&mut games, see_each_other);
    for way in [1.0, -1.0, 1.0] {
        games[0].me.steer(Vec2::new(way, 0.4 * way));
        games[1].me.order(Walker::ARENA / 2.0 - Vec2::new(0.0, 120.0 * way)).unwrap();
        play_until(&mut games, |[a, b]| {
            (a.me.position().x - 450.0) * way > 100.0 && b.me.destination().is_none()
        });
        games[0].me.steer(Vec2::ZERO);
        play_until(&mut games, see_each_other);
    }
}

#[test]
fn a_leaver_disappears_and_a_stopping_relay_says_so() {
    let relay = relay();
    let mut games = [join(&relay), join(&relay)];
    play_until(&mut games, see_each_other);
    let [stays, leaves] = games;
    let (id, mut games) = (leaves.client.id().unwrap().to_owned(), [stays]);
    drop(leaves);
    play_until(&mut games, |[game]| game.players.get(&id).is_none());
    assert!(
        std::iter::from_fn(|| relay.poll_event())
            .any(|event| matches!(event, HubEvent::Left { id: left, .. } if left == id))
    );

    drop(relay);
    play_until(&mut games, |[game]| game.disconnect.is_some());
    assert!(
        matches!(games[0].disconnect, Some(Disconnect::Refused { refusal: Refusal::Stopping, .. })),
        "{:?}",
        games[0].disconnect
    );
}

#[test]
fn a_dead_connection_disappears_at_both_ends() {
    let relay = relay();
    let proxy = Proxy::start(relay.address(), Link::FIBRE, 1).unwrap();
    let behind =
        Game::new(Client::connect(proxy.address(), ClientConfig::pinned(relay.fingerprint())).unwrap());
    let mut games = [join(&relay), behind];
    play_until(&mut games, see_each_other);
    let [direct, cut_off] = games.each_ref().map(|game| game.client.id().unwrap().to_owned());
    drop(proxy);
    play_until(&mut games, |[a, b]| a.players.get(&cut_off).is_none() && b.players.get(&direct).is_none());
    assert_eq!(games.each_ref().map(|game| game.disconnect.clone()), [None, Some(Disconnect::TimedOut)]);
}

#[test]
fn a_wrong_fingerprint_is_not_trusted() {
    let relay = relay();
    let config = ClientConfig::pinned(Fingerprint::from_bytes([0; 32]));
    let mut games = [Game::new(Client::connect(relay.address(), config).unwrap())];
    play_until(&mut games, |[game]| game.disconnect.is_some());
    assert_eq!((&games[0].disconnect, relay.poll_event()), (&Some(Disconnect::Untrusted), None));
}

#[test]
fn an_address_that_is_taken_is_an_error() {
    let first = relay();
    assert!(matches!(Relay::start(first.address(), RelayConfig::default()), Err(StartError::Listen { .. })));
}
