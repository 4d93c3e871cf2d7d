//! The roster, the host, and the properties of entities and rooms.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sync_core::Movement;
use sync_core::wire::{
    Disconnect, Event, Incoming, Properties, PropertyChanges, PropertyError, Roster, SendError, SessionConfig,
};
use sync_relay::{Hooks, Hub, HubEvent, PublishError, RelayConfig};

use crate::network::*;

fn set(key: &str, value: &str) -> PropertyChanges {
    PropertyChanges::default().set(key, value)
}

fn text<'a>(properties: &'a Properties, key: &str) -> Option<&'a str> {
    properties.get(key)?.as_str()
}

fn roster(network: &Network, index: usize) -> &Roster {
    network.peers[index].session.roster()
}

fn names(roster: &Roster) -> Vec<&str> {
    roster.players().iter().map(|player| player.name.as_str()).collect()
}

fn refusals(network: &Network, index: usize) -> Vec<&str> {
    Vec::from_iter(network.peers[index].events.iter().filter_map(|event| match event {
        Event::PropertiesRefused { detail, .. } => Some(detail.as_str()),
        _ => None,
    }))
}

/// It keeps its id, and comes back when its connection is lost.
fn returning(name: &str) -> SessionConfig {
    SessionConfig::default().with_name(name).with_secret([name.as_bytes()[0]; 16])
}

#[test]
fn a_newcomer_has_every_name_and_property_as_soon_as_it_is_connected() {
    let mut network = Network::of(&["ada", "bo"]);
    network.act(0, |ada, now| {
        ada.set_properties(&set("skin", "knight").set("level", 3)).unwrap();
        ada.set_entity_properties("pet", &set("kind", "owl")).unwrap();
        ada.send_as("pet", &Movement::v1([(1, 1)]), now).unwrap();
        ada.set_room_properties(&set("map", "ice")).unwrap();
    });
    network.wait(200.0);
    let cy = network.join(named("cy"), None);
    while network.peers[cy].events.is_empty() {
        network.wait(2.0);
    }
    let seen = roster(&network, cy);
    assert_eq!((names(seen), seen.host()), (vec!["ada", "bo", "cy"], Some("ada-1")));
    assert_eq!(seen.properties("ada-1").get("level"), Some(&3.into()));
    assert_eq!(text(seen.properties("ada-1/pet"), "kind"), Some("owl"));
    assert_eq!(text(seen.room_properties(), "map"), Some("ice"));

    network.act(0, |ada, _| ada.remove("pet"));
    network.wait(200.0);
    let joined = Vec::from_iter(network.peers[cy].events.iter().filter_map(|event| match event {
        Event::Joined { id, name, .. } => Some((id.as_str(), name.as_deref())),
        _ => None,
    }));
    assert_eq!(joined, [("ada-1", Some("ada")), ("ada-1/pet", None), ("bo-2", Some("bo"))]);
    assert!(roster(&network, cy).properties("ada-1/pet").is_empty());
}

#[test]
fn the_roster_covers_players_who_are_out_of_view() {
    let config = RelayConfig::builder().view_radius(Some(100.0)).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &["near", "far"]);
    network.send(0, &Movement::v1([(0, 0)]));
    network.send(1, &Movement::v1([(5000, 0)]));
    network.act(1, |far, _| far.set_properties(&set("team", "red"))).unwrap();
    network.wait(200.0);
    assert_eq!(network.peers[0].sees("far-2"), None);
    assert_eq!(text(roster(&network, 0).properties("far-2"), "team"), Some("red"));
}

#[test]
fn the_host_is_the_longest_present_player_who_can_know_it() {
    let mut network = Network::of(&[]);
    let old = network.hub.connect(None, network.clock());
    network.hub.receive(old, Incoming::Stream(&first_release_hello("old")), network.clock());
    for name in ["ada", "bo", "cy"] {
        network.join(named(name), None);
    }
    network.wait(200.0);
    network.close(0);
    network.wait(200.0);
    assert_eq!(network.peers[2].hosts, ["ada-2", "bo-3"]);
    assert_eq!(names(roster(&network, 2)), ["old", "bo", "cy"]);
}

#[test]
fn after_a_reconnection_a_client_is_told_only_what_changed_meanwhile() {
    let mut network = Network::of(&["ada"]);
    let bo = network.join(returning("bo"), None);
    network
        .act(0, |ada, _| ada.set_room_properties(&set("map", "ice").set("mode", "duel").set("bots", 1)))
        .unwrap();
    network.act(bo, |bo, _| bo.set_properties(&set("skin", "elf"))).unwrap();
    network.wait(200.0);

    network.act(bo, |bo, now| bo.transport_lost(Disconnect::TimedOut, now));
    network.act(bo, |bo, _| bo.set_properties(&set("hat", "cap"))).unwrap();
    network.act(0, |ada, _| ada.set_room_properties(&set("map", "lava").remove("bots"))).unwrap();
    network.peers[bo].events.clear();
    network.wait(1000.0);
    let to_the_room = Vec::from_iter(network.peers[bo].events.iter().filter_map(|event| match event {
        Event::PropertiesChanged { id: None, changes, .. } => Some(changes),
        _ => None,
    }));
    assert_eq!(to_the_room, [&set("map", "lava").remove("bots")]);
    let own = roster(&network, 0).properties(network.peers[bo].session.id().unwrap());
    assert_eq!((text(own, "skin"), text(own, "hat")), (Some("elf"), Some("cap")));
}

#[test]
fn clients_bring_all_properties_to_a_restarted_relay() {
    let mut network = Network::of(&[]);
    let [ada, bo] = ["ada", "bo"].map(|name| network.join(returning(name), None));
    network.act(ada, |ada, _| ada.set_properties(&set("skin", "elf"))).unwrap();
    network.act(bo, |bo, _| bo.set_room_properties(&set("map", "ice"))).unwrap();
    network.wait(200.0);
    let before = roster(&network, bo).clone();

    network.hub = Hub::new(RelayConfig::default());
    // The new hub numbers its connections from the start.
    (0..2).for_each(|_| _ = network.hub.connect(None, network.clock()));
    for index in [ada, bo] {
        network.act(index, |session, now| session.transport_lost(Disconnect::TimedOut, now));
    }
    network.wait(1000.0);
    let (after, id) = (network.hub.roster("lobby").unwrap(), network.peers[ada].session.id().unwrap());
    assert_eq!(
        (after.room_properties(), after.properties(id)),
        (before.room_properties(), before.properties(id))
    );
    assert!(!after.room_properties().is_empty() && !after.properties(id).is_empty());
}

#[test]
fn properties_over_a_limit_are_refused_with_the_size_and_change_nothing() {
    let mut network = Network::of(&["ada", "bo"]);
    let of_size = |key, bytes: usize| set(key, &"x".repeat(bytes - 17));
    let too_large = network.act(0, |ada, _| ada.set_properties(&of_size("a", 1025)));
    assert!(matches!(
        too_large,
        Err(SendError::Properties(PropertyError::TooLarge { got: 1025, limit: 1024, .. }))
    ));
    let nan = network.act(0, |ada, _| ada.set_properties(&PropertyChanges::default().set("hp", f64::NAN)));
    assert!(nan.unwrap_err().to_string().contains("\"hp\""));
    network.act(0, |ada, _| ada.set_properties(&of_size("a", 1024))).unwrap();

    // Each fits alone, and neither client knows of the other's.
    network.act(0, |ada, _| ada.set_room_properties(&of_size("a", 9000))).unwrap();
    network.act(1, |bo, _| bo.set_room_properties(&of_size("b", 9000))).unwrap();
    network.wait(500.0);
    assert_eq!(refusals(&network, 1), ["the properties would take 18000 bytes, over the limit of 16384"]);
    assert_eq!(Vec::from_iter(roster(&network, 1).room_properties().iter().map(|(key, _)| key)), ["a"]);
    assert_eq!(network.peers[1].disconnect(), None);
}

#[test]
fn a_server_sets_properties_and_may_keep_the_rooms_for_the_host() {
    let hooks = Hooks::default().on_properties(|request| request.id.is_some() || request.is_host);
    let mut network = Network::with(RelayConfig::default(), hooks, &["ada", "bo"]);
    network.act(0, |ada, _| ada.set_room_properties(&set("map", "ice"))).unwrap();
    network.act(1, |bo, _| bo.set_room_properties(&set("map", "lava"))).unwrap();
    let now = network.clock();
    network.hub.set_properties("lobby", "bo-2", &set("rank", "gold"), now).unwrap();
    let nowhere = network.hub.set_room_properties("attic", &set("a", "b"), now);
    assert!(matches!(nowhere, Err(PublishError::NoRoom { .. })));
    network.wait(200.0);

    let seen = roster(&network, 1);
    assert_eq!(
        (text(seen.room_properties(), "map"), text(seen.properties("bo-2"), "rank")),
        (Some("ice"), Some("gold"))
    );
    assert_eq!(refusals(&network, 1), ["the server does not allow it"]);
    let is_change = |event: &&HubEvent| matches!(event, HubEvent::PropertiesChanged { .. });
    assert_eq!(network.hub_events.iter().filter(is_change).count(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_client_ends_with_the_relays_roster(steps in vec((0..3_usize, 0..6, 0..3_u8, 0..150_u32), 1..30)) {
        let mut network = Network::of(&[]);
        for name in ["ada", "bo", "cy"] {
            network.join(returning(name), Some(sync_lab::Link::MOBILE));
        }
        for (index, action, key, wait) in steps {
            let (change, removal) = (PropertyChanges::default().set(key.to_string(), wait), PropertyChanges::default().remove(key.to_string()));
            network.act(index, |session, now| match action {
                0 => session.set_properties(&change).unwrap(),
                1 => session.set_room_properties(&change).unwrap(),
                2 => session.set_room_properties(&removal).unwrap(),
                3 => session.send_as("pet", &Movement::v1([(0, 0)]), now).and(session.set_entity_properties("pet", &change)).unwrap(),
                4 => session.remove("pet"),
                _ => session.transport_lost(Disconnect::TimedOut, now),
            });
            network.wait(wait.into());
        }
        network.wait(8000.0);
        for index in 0..3 {
            prop_assert_eq!(Some(roster(&network, index)), network.hub.roster("lobby"));
        }
    }
}
