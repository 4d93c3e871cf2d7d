//! A game on our own client, and a relay for it.

use std::net::SocketAddr;
use std::thread::sleep;
use std::time::{Duration, Instant};

use sync_core::{EmitterConfig, RemotePlayers};
use sync_lab::Walker;
use sync_net::{Client, ClientConfig, Disconnect, Event};
use sync_relay::{Relay, RelayBuilder};

pub const DEADLINE: Duration = Duration::from_secs(40);

/// A whole game but for its window.
pub struct Game {
    pub client: Client,
    pub me: Walker,
    pub players: RemotePlayers,
    started: Instant,
    pub disconnect: Option<Disconnect>,
}

impl Game {
    pub fn new(client: Client) -> Self {
        let me = Walker::new(Walker::ARENA / 2.0, EmitterConfig::default());
        Self { client, me, players: RemotePlayers::default(), started: Instant::now(), disconnect: None }
    }

    pub fn frame(&mut self) {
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
    pub fn sees_at_rest(&self, other: &Self) -> bool {
        let seen = other.client.id().and_then(|id| self.players.get(id));
        seen.is_some_and(|seen| !seen.moving && seen.position.distance(other.me.position()) < 1.0 / 64.0)
    }
}

#[track_caller]
pub fn play_until<const N: usize>(games: &mut [Game; N], is_done: impl Fn(&[Game; N]) -> bool) {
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

pub fn see_each_other([a, b]: &[Game; 2]) -> bool {
    a.sees_at_rest(b) && b.sees_at_rest(a)
}

pub fn any_port() -> SocketAddr {
    "127.0.0.1:0".parse().unwrap()
}

pub fn builder() -> RelayBuilder {
    Relay::builder(any_port()).websocket(any_port())
}

pub fn join(relay: &Relay) -> Game {
    Game::new(Client::connect(relay.address(), ClientConfig::pinned(relay.fingerprint())).unwrap())
}
