//! Joining, playing and leaving.

use std::time::{Duration, SystemTime};

use sync_core::Vec2;
use sync_lab::{Lab, Link, Walker};
use sync_net::{Client, ClientConfig, ConnectionState, Disconnect, Fingerprint, Refusal};
use sync_relay::{Hooks, HubEvent, JoinTokens, Relay, RelayConfig, StartError};

use crate::game::*;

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
    let relay = builder().start().unwrap();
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
fn a_wrong_or_expired_token_is_denied_for_good() {
    let [tokens, forged] = [1, 2].map(|byte| JoinTokens::new(&[byte; 32]).unwrap());
    let (now, hour) = (SystemTime::now(), Duration::from_hours(1));
    let shown = [(&tokens, now + hour), (&forged, now + hour), (&tokens, now - hour)]
        .map(|(signer, expires)| signer.issue("ada", "arena", expires).unwrap());
    let relay =
        builder().hooks(Hooks::default().on_join(move |request| tokens.admit(request))).start().unwrap();
    let config = ClientConfig::pinned(relay.fingerprint());
    let mut games = shown
        .map(|token| Game::new(Client::connect(relay.address(), config.clone().with_token(token)).unwrap()));
    play_until(&mut games, |games| {
        games.iter().all(|game| game.client.state() != ConnectionState::Connecting)
    });
    assert_eq!(games[0].client.id(), Some("ada"));
    for (game, cause) in games[1..].iter().zip(["the token's signature is wrong", "the token has expired"]) {
        assert_eq!(
            game.disconnect,
            Some(Disconnect::Refused { refusal: Refusal::Denied, detail: cause.into() })
        );
        assert_eq!(game.client.state(), ConnectionState::Closed);
    }
}

#[test]
fn a_client_past_the_limit_on_connections_is_told_so() {
    let relay = builder().config(RelayConfig::builder().max_connections(1).build().unwrap()).start().unwrap();
    let mut games = [join(&relay), join(&relay)];
    play_until(&mut games, |games| {
        games.iter().all(|game| game.client.state() != ConnectionState::Connecting)
    });
    let refused = Vec::from_iter(games.iter().filter_map(|game| game.disconnect.as_ref()));
    assert!(matches!(refused[..], [Disconnect::Refused { refusal: Refusal::Full, .. }]), "{refused:?}");
}

#[test]
fn a_wrong_fingerprint_is_not_trusted() {
    let relay = builder().start().unwrap();
    let config = ClientConfig::pinned(Fingerprint::from_bytes([0; 32]));
    let mut games = [Game::new(Client::connect(relay.address(), config).unwrap())];
    play_until(&mut games, |[game]| game.disconnect.is_some());
    assert_eq!((&games[0].disconnect, relay.poll_event()), (&Some(Disconnect::Untrusted), None));
}

#[test]
fn an_address_that_is_taken_is_an_error() {
    let first = builder().start().unwrap();
    assert!(matches!(Relay::start(first.address(), RelayConfig::default()), Err(StartError::Listen { .. })));
}
