//! A server with its own simulation, around the hub.

use sync_core::wire::{Event, GameMessage, Refusal};
use sync_core::{Config, DataTime, Delay, Emitter, Movement, Vec2};
use sync_lab::Link;
use sync_relay::{Admission, Hooks, HubEvent, PublishError, RelayConfig};

use crate::network::*;

fn publish(network: &mut Network, id: &str, emitter: &mut Emitter, place: (f64, f64)) {
    let now = network.clock();
    emitter.record(place, now).unwrap();
    emitter.poll(now).for_each(|movement| network.hub.publish("lobby", id, movement, now).unwrap());
}

#[test]
fn the_servers_entities_share_a_timeline_so_a_rider_stays_on_its_platform() {
    let mut network = Network::of(&[]);
    network.join(named("watcher"), Some(Link::MOBILE));
    let (ids, mut emitters) = (["platform", "rider"], [Emitter::default(), Emitter::default()]);
    ids.iter().for_each(|id| network.hub.spawn("lobby", id, network.clock()).unwrap());
    let mut worst = 0.0_f64;
    network.run(20_000.0, |network| {
        for (id, emitter) in ids.iter().zip(&mut emitters) {
            publish(network, id, emitter, (network.now * 0.2, 0.0));
        }
        if let [Some(platform), Some(rider)] = ids.map(|id| network.peers[0].sees(id)) {
            worst = worst.max(platform.distance(rider));
        }
    });
    assert!(worst < 0.1 && network.peers[0].sees("rider").unwrap().x > 3900.0, "{worst}");
    ids.iter().for_each(|id| network.hub.remove("lobby", id, network.clock()).unwrap());
    network.wait(1500.0);
    assert_eq!(network.peers[0].sees("rider"), None);
}

#[test]
fn the_games_settings_reach_the_servers_entities() {
    let fixed = |millis| Config::builder().delay(Delay::Fixed(millis)).build().unwrap();
    let mut network = Network::of(&["watcher"]);
    network.peers[0].players.set_config_for("boss", Some(fixed(700.0)));
    let (ids, mut emitters) = (["wolf", "boss"], [Emitter::default(), Emitter::default()]);
    let mut delay_of = |network: &mut Network, index: usize| {
        network.hub.spawn("lobby", ids[index], network.clock()).unwrap();
        network.wait(100.0);
        network.peers[0].players.set_config(fixed(400.0));
        network.run(5000.0, |network| {
            publish(network, ids[index], &mut emitters[index], (network.now * 0.2, 0.0))
        });
        let delay = network.peers[0].players.stats_for(ids[index]).unwrap().delay_ms;
        network.hub.remove("lobby", ids[index], network.clock()).unwrap();
        network.wait(2000.0);
        delay
    };
    assert_eq!([0, 1].map(|index| delay_of(&mut network, index)), [400.0, 700.0]);
}

#[test]
fn of_a_player_that_the_server_moves_the_room_hears_only_the_server() {
    let hooks = Hooks::default().on_join(|_| Ok(Admission::default().moved_by_server()));
    let (mut network, mut emitter) =
        (Network::with(RelayConfig::default(), hooks, &["a", "b"]), Emitter::default());
    network.walk(0, 1000.0, |_| (999.0, 0.0));
    assert_eq!(network.peers[1].sees("a-1"), None);
    assert!(matches!(network.hub_events.last(), Some(HubEvent::Reported { id, .. }) if id == "a-1"));
    network.run(1000.0, |network| publish(network, "a-1", &mut emitter, (10.0, 0.0)));
    assert_eq!([1, 0].map(|peer| network.peers[peer].sees("a-1")), [Some(Vec2::new(10.0, 0.0)), None]);
    assert!(
        matches!(network.peers[0].events.last(), Some(Event::Corrected { message, .. }) if message.id() == "a-1")
    );
}

#[test]
fn a_refused_move_reaches_nobody_and_its_sender_learns_where_it_is() {
    let near = |from: Vec2, movement: &Movement| from.distance(movement.points()[0].pose().position()) < 50.0;
    let hooks =
        Hooks::default().on_move(move |request| request.from.is_none_or(|from| near(from, request.movement)));
    let mut network = Network::with(RelayConfig::default(), hooks, &["a", "b"]);
    for x in [0, 40, 500] {
        network.send(0, &Movement::v1([(x, 0)]));
        network.wait(1500.0);
    }
    let there = Some(Vec2::new(40.0, 0.0));
    assert_eq!(network.peers[1].sees("a-1"), there);
    assert!(
        matches!(network.peers[0].events.last(), Some(Event::MoveRefused { position, .. }) if *position == there)
    );
}

#[test]
fn the_hub_knows_where_a_shooter_saw_the_target() {
    let mut network = Network::of(&[]);
    let [target, shooter] = ["target", "shooter"].map(|name| network.join(named(name), Some(Link::MOBILE)));
    let circle = |time: f64| ((time / 500.0).cos() * 100.0, (time / 500.0).sin() * 100.0);
    network.walk(target, 3000.0, circle);
    let mut errors = Vec::new();
    for _ in 0..100 {
        let seen = network.peers[shooter].players.get("target-1").unwrap();
        let (aim, shown) = (seen.position, seen.data_time.unwrap());
        network.walk(target, 208.0, circle);
        errors.push(
            network
                .hub
                .pose_at("lobby", "target-1", shown, network.clock())
                .unwrap()
                .position()
                .distance(aim),
        );
    }
    errors.sort_by(f64::total_cmp);
    // The target is by then about 100 px further on. The rest are frames that were bridging a loss.
    assert!(errors[80] < 1.0, "{errors:?}");
    assert_eq!(
        network.hub.pose_at(
            "lobby",
            "target-1",
            DataTime::from_millis(network.now - 2001.0),
            network.clock()
        ),
        None
    );
}

#[test]
fn the_feed_has_every_shown_movement_on_the_relays_clock() {
    let config = RelayConfig::builder().move_events(true).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &["watcher", "a"]);
    network.walk(1, 3000.0, east_until(2000.0));
    let fed = Vec::from_iter(network.hub_events.iter().filter_map(|event| match event {
        HubEvent::Moved { id, room, movement, t, .. } if id == "a-2" && room == "lobby" => {
            Some((movement, *t))
        }
        _ => None,
    }));
    assert!(fed.len() > 18 && fed.iter().map(|fed| fed.0).eq(network.peers[0].heard("a-2")));
    // The place tells the true time, and the link takes 20 ms.
    let lateness = |(movement, t): &(&Movement, DataTime)| {
        t.as_millis() - movement.points()[0].pose().position().x / 0.2
    };
    assert!(fed[..18].iter().map(lateness).all(|late| (20.0..26.0).contains(&late)));
}

#[test]
fn a_server_cannot_touch_what_is_not_its_own_or_not_there() {
    let Network { mut hub, .. } = Network::of(&["a"]);
    let (now, step) = (sync_core::LocalTime::from_millis(100.0), || Movement::v1([(0, 0)]));
    assert!(matches!(hub.publish("lobby", "a-1", step(), now), Err(PublishError::ClientOwned { .. })));
    assert!(matches!(hub.remove("lobby", "a-1", now), Err(PublishError::ClientOwned { .. })));
    assert!(matches!(hub.spawn("lobby", "a-1", now), Err(PublishError::Taken { .. })));
    assert!(matches!(hub.spawn("lobby", "a-1/pet", now), Err(PublishError::Message(_))));
    assert!(matches!(hub.publish("cellar", "a-1", step(), now), Err(PublishError::Unknown { .. })));
    assert!(matches!(
        hub.send_message("lobby", &GameMessage::new("").only_for("b"), now),
        Err(PublishError::Unknown { .. })
    ));
    hub.spawn("cellar", "rat", now).unwrap();
    assert!(matches!(
        hub.publish("cellar", "rat", Movement::v1([(f64::NAN, 0.0)]), now),
        Err(PublishError::Message(_))
    ));
    hub.remove("cellar", "rat", now).unwrap();
    assert_eq!((hub.stats().rooms, hub.stats().entities), (1, 1));
}

#[test]
fn a_kicked_player_first_hears_what_was_said_to_them() {
    let mut network = Network::of(&["a"]);
    network
        .hub
        .send_message("lobby", &GameMessage::new("game over").only_for("a-1"), network.clock())
        .unwrap();
    network.hub.kick("lobby", "a-1", "bye", network.clock()).unwrap();
    network.wait(100.0);
    assert_eq!(
        (network.peers[0].messages(), network.peers[0].refusal()),
        (vec![":game over".into()], (Refusal::Kicked, "bye"))
    );
}
