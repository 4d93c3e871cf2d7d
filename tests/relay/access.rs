//! Who may join, as whom, and how many.

use std::time::{Duration, SystemTime};

use sync_core::Vec2;
use sync_core::wire::{Event, Refusal, SessionConfig};
use sync_relay::{Admission, Hooks, HubEvent, JoinTokens, RelayConfig, TokenError};

use crate::network::*;

const SECRET: &[u8] = b"a secret for tests, and nothing else";

fn token(secret: &[u8], player: &str, room: &str) -> String {
    JoinTokens::new(secret).unwrap().issue(player, room, SystemTime::now() + Duration::from_hours(1)).unwrap()
}

fn guarded() -> Network {
    let tokens = JoinTokens::new(SECRET).unwrap();
    Network::with(RelayConfig::default(), Hooks::default().on_join(move |request| tokens.admit(request)), &[])
}

#[test]
fn a_token_decides_the_player_and_the_room() {
    let mut network = guarded();
    for (player, room) in [("ada", "arena"), ("bo", "arena"), ("cy", "cellar")] {
        network.join(named("admin").with_token(token(SECRET, player, room)), None);
    }
    network.walk(0, 1500.0, east_until(500.0));
    assert!(
        matches!(&network.peers[0].events[0], Event::Connected { id, room, .. } if id == "ada" && room == "arena")
    );
    assert_eq!([1, 2].map(|peer| network.peers[peer].sees("ada")), [Some(Vec2::new(100.0, 0.0)), None]);
}

#[test]
fn a_bad_token_is_denied_with_its_cause_and_hears_nothing() {
    let good = token(SECRET, "ada", "arena");
    let [header, claims, _] = Vec::from_iter(good.split('.'))[..] else { panic!("{good}") };
    let (others, past) = (token(SECRET, "bo", "arena"), SystemTime::now() - Duration::from_mins(1));
    for (token, room, cause) in [
        (String::new(), "arena", "is needed"),
        ("not a token".into(), "arena", "not an HS256 JWT"),
        (token(&[7; 32], "ada", "arena"), "arena", "signature"),
        (format!("{header}.{claims}.{}", others.rsplit('.').next().unwrap()), "arena", "signature"),
        // {"alg":"none"}
        (format!("eyJhbGciOiJub25lIn0.{claims}."), "arena", "not an HS256 JWT"),
        (JoinTokens::new(SECRET).unwrap().issue("ada", "arena", past).unwrap(), "arena", "expired"),
        (good.clone(), "cellar", "another room"),
    ] {
        let mut network = guarded();
        network.join(named("").with_token(&good), None);
        network.join(named("").with_token(token).with_room(room), None);
        network.walk(0, 300.0, east_until(9e9));
        let (refusal, detail) = network.peers[1].refusal();
        assert!(refusal == Refusal::Denied && detail.contains(cause), "{cause}: {detail}");
        assert_eq!((network.peers[0].events.len(), network.peers[1].events.len()), (1, 1));
    }
    assert!(matches!(JoinTokens::new(&[7; 31]), Err(TokenError::ShortSecret { .. })));
}

#[test]
fn a_hook_that_refuses_panics_or_gives_a_bad_id_lets_nobody_in() {
    let hooks = Hooks::default().on_join(|request| match request.name {
        "banned" => Err("not\nyou".into()),
        "slash" => Ok(Admission::default().with_player("fine-1/pet")),
        "wolf" => Ok(Admission::default().with_player("wolf")),
        "bug" => panic!("on purpose"),
        _ => Ok(Admission::default()),
    });
    let mut network = Network::with(RelayConfig::default(), hooks, &["fine"]);
    network.hub.spawn("lobby", "wolf", network.clock()).unwrap();
    for (name, cause) in
        [("banned", "not you"), ("slash", "without `/`"), ("wolf", "has that id"), ("bug", "failed")]
    {
        let peer = network.join(named(name), None);
        network.wait(100.0);
        let (refusal, detail) = network.peers[peer].refusal();
        assert!(refusal == Refusal::Denied && detail.contains(cause), "{detail}");
    }
    assert_eq!(network.hub.stats().players, 1);
}

#[test]
fn only_the_same_secret_gets_the_same_id_and_then_replaces_the_old_connection() {
    let config = RelayConfig::builder().max_players_per_room(3).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &["watcher"]);
    for secret in [1, 2, 1] {
        network.join(SessionConfig::default().with_name("ada").with_secret([secret; 16]), None);
        network.wait(100.0);
    }
    network.walk(3, 3000.0, |_| (5.0, 6.0));
    let [first, other, again] = [1, 2, 3].map(|peer| network.peers[peer].session.id().unwrap());
    assert!(first == again && first != other);
    assert_eq!(network.peers[1].refusal().0, Refusal::Replaced);
    assert_eq!(network.peers[0].sees(first), Some(Vec2::new(5.0, 6.0)));
}

#[test]
fn each_limit_on_joining_holds_from_both_sides_and_frees_up_again() {
    let builder = RelayConfig::builder;
    for (config, rooms, cause) in [
        (builder().max_connections(2), ["a", "b", "c"], "2 connections"),
        (builder().max_rooms(2), ["a", "b", "c"], "2 rooms"),
        (builder().max_players_per_room(2), ["a", "a", "a"], "2 players"),
    ] {
        let mut network = Network::with(config.build().unwrap(), Hooks::default(), &[]);
        rooms.iter().for_each(|room| _ = network.join(named("p").with_room(*room), None));
        network.wait(100.0);
        let (refusal, detail) = network.peers[2].refusal();
        assert!(refusal == Refusal::Full && detail.contains(cause), "{detail}");
        assert_eq!(network.hub.stats().players, 2);
        network.close(0);
        network.wait(100.0);
        network.join(named("p").with_room(rooms[2]), None);
        network.wait(100.0);
        assert_eq!(network.hub.stats().players, 2);
    }
}

#[test]
fn one_address_is_held_to_its_share_and_a_whole_ipv6_subnet_counts_as_one() {
    let config = RelayConfig::builder().max_connections_per_address(Some(1)).build().unwrap();
    let Network { mut hub, .. } = Network::with(config, Hooks::default(), &[]);
    let now = Default::default();
    let from = ["192.0.2.1:1", "[::ffff:192.0.2.1]:2", "192.0.2.2:1", "[2001:db8::1]:1", "[2001:db8::2]:1"];
    let clients = from.map(|address| hub.connect(address.parse().ok(), now));
    hub.disconnect(clients[0], now);
    hub.connect(from[0].parse().ok(), now);
    let refused = std::iter::from_fn(|| hub.poll_event()).map(|event| match event {
        HubEvent::Refused { client, refusal: Refusal::Full, .. } => client,
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(refused), [clients[1], clients[4]]);
}
