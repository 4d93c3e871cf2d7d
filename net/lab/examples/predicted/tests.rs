//! Runs the example over real QUIC on loopback.

use std::time::{Duration, Instant};

use sync_lab::{Lab, Link};
use sync_net::ConnectionState;

use crate::FRAME;
use crate::client::Game;
use crate::rules::Stick;
use crate::server::{FENCE_X, Server};

struct Rig {
    runner: Game,
    watcher: Game,
    _lab: Lab,
    server: Server,
}

impl Rig {
    fn joined() -> Self {
        let server = Server::start("127.0.0.1:0".parse().unwrap()).unwrap();
        let lab = Lab::around(server.relay.address(), server.relay.fingerprint(), Link::MOBILE, 1).unwrap();
        let [runner, watcher] = ["runner", "watcher"].map(|name| Game::new(lab.connect(name).unwrap()));
        let mut rig = Self { runner, watcher, _lab: lab, server };
        rig.play_until(0.0, |rig, _| {
            [&rig.runner, &rig.watcher].iter().all(|it| it.me.server_state().is_some())
        });
        rig
    }

    /// `is_so` is given the runner's drawn x.
    #[track_caller]
    fn play_until(&mut self, stick: f64, is_so: impl Fn(&Self, f64) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(30);
        loop {
            let drawn = self.runner.frame(Stick { x: stick, y: 0.0 }).unwrap().position().x;
            self.watcher.frame(Stick::default()).unwrap();
            self.server.tick().unwrap();
            if is_so(self, drawn) {
                return;
            }
            assert!(Instant::now() < deadline, "gave up at {drawn}");
            std::thread::sleep(FRAME);
        }
    }

    fn true_x(&self) -> f64 {
        self.server.players[self.runner.client.id().unwrap()].state().x
    }
}

#[test]
fn a_player_moves_at_once_is_knocked_back_and_ends_where_everybody_sees_them() {
    let mut rig = Rig::joined();
    rig.play_until(1.0, |_, drawn| drawn > 0.0);
    assert_eq!(rig.true_x(), 0.0);

    rig.play_until(1.0, |rig, _| rig.runner.me.state().push < 0.0);
    rig.play_until(0.0, |rig, drawn| {
        let seen = rig.watcher.others.get(rig.runner.client.id().unwrap());
        drawn == rig.true_x()
            && seen.is_some_and(|seen| !seen.moving && (seen.position.x - drawn).abs() < 0.5)
    });
    assert!(rig.true_x() < FENCE_X - 50.0 && rig.runner.me.stats().corrections > 0);
}

#[test]
fn a_client_whose_input_is_malformed_is_told_why_and_the_others_play_on() {
    let mut rig = Rig::joined();
    let deadline = Instant::now() + Duration::from_secs(30);
    let reason = loop {
        rig.watcher.client.send_input(b"not an input").unwrap();
        rig.server.tick().unwrap();
        if let Err(reason) = rig.watcher.frame(Stick::default()) {
            break reason.to_string();
        }
        assert!(Instant::now() < deadline);
        std::thread::sleep(FRAME);
    };
    assert!(reason.contains("not a predictor's packet"), "{reason}");
    rig.runner.frame(Stick::default()).unwrap();
    assert_eq!((rig.server.players.len(), rig.runner.client.state()), (1, ConnectionState::Connected));
}
