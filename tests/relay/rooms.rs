//! Who hears what.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sync_core::wire::Event;
use sync_core::{DataTime, Movement, Point, Pose, Vec2};
use sync_relay::HubEvent;

use crate::network::*;

#[test]
fn a_newcomer_sees_at_once_who_stands_who_runs_and_who_is_on_a_planned_path() {
    let mut network = Network::of(&["stands", "ordered", "old", "runs"]);
    network.walk(0, 500.0, |_| (10.0, 20.0));
    let path = Movement::v2(1, 0.0, [Point::new(0.0, (0, 0)), Point::new(20_000.0, (0, 4000))]);
    network.send(1, &path.with_t(DataTime::default()));
    network.send(2, &Movement::v1([(0, 0), (30, 40)]));
    network.walk(3, 10_000.0, east_until(9e9));

    let newcomer = network.join(named("new"), None);
    network.walk(3, 60.0, east_until(9e9));
    let seen =
        ["stands-1", "ordered-2", "old-3", "runs-4"].map(|id| network.peers[newcomer].sees(id).unwrap());
    assert_eq!([seen[0], seen[2]], [Vec2::new(10.0, 20.0), Vec2::new(30.0, 40.0)]);
    assert!(seen[1].distance(Vec2::new(0.0, 2000.0)) < 10.0 && (seen[3].x - 2110.0).abs() < 25.0, "{seen:?}");

    network.walk(3, 11_000.0, east_until(9e9));
    network.walk(0, 1000.0, |_| (15.0, 20.0));
    let newcomer = &network.peers[newcomer];
    assert_eq!(
        [newcomer.sees("stands-1"), newcomer.sees("ordered-2")],
        [Some(Vec2::new(15.0, 20.0)), Some(Vec2::new(0.0, 4000.0))]
    );
    assert_eq!(newcomer.players.stats().snaps, 0);
}

#[test]
fn nobody_hears_themselves_or_another_room_and_ids_are_the_relays() {
    let mut network = Network::of(&["same", "same"]);
    let elsewhere = network.join(named("same").with_room("cellar"), None);
    network.walk(0, 1000.0, east_until(9e9));
    assert_eq!(
        network.peers.iter().map(|peer| peer.heard("same-1").is_empty()).collect::<Vec<_>>(),
        [true, false, true]
    );
    assert!(matches!(&network.peers[elsewhere].events[..], [Event::Connected { id, .. }] if id == "same-3"));
    assert!(
        matches!(network.peers[1].events.last(), Some(Event::Moved { message, .. }) if message.game() == Some("lobby"))
    );
}

#[test]
fn a_dead_connection_disappears_and_so_does_everyone_for_one_who_is_cut_off() {
    let mut network = Network::of(&["a", "b"]);
    network.walk(0, 500.0, east_until(9e9));
    network.walk(1, 500.0, east_until(9e9));
    assert!(network.peers[0].sees("b-2").is_some() && network.peers[1].sees("a-1").is_some());
    network.hub.disconnect(network.peers[0].client, network.clock());
    network.wait(500.0);
    assert_eq!([network.peers[0].sees("b-2"), network.peers[1].sees("a-1")], [None, None]);
    assert!(matches!(network.hub_events.last(), Some(HubEvent::Left { id, .. }) if id == "a-1"));
}

#[test]
fn everything_works_on_the_reliable_channel_alone() {
    let mut network = Network::of(&[]);
    for name in ["a", "b"] {
        let peer = network.join(named(name), None);
        network.peers[peer].has_datagrams = false;
        (network.peers[peer].up.datagrams, network.peers[peer].down.datagrams) = (Gate::Lose, Gate::Lose);
    }
    network.walk(0, 4000.0, east_until(3000.0));
    let stats = network.peers[1].players.stats();
    assert_eq!((network.peers[1].sees("a-1"), stats.lost_messages), (Some(Vec2::new(600.0, 0.0)), 0));
    assert!(stats.messages > 30);
}

#[test]
fn datagrams_keep_to_the_size_that_either_driver_gives_and_nothing_is_lost() {
    let mut network = Network::of(&["sender"]);
    let [asks, is_limited] = ["asks", "limited"].map(|name| network.join(named(name), None));
    network.peers[asks].session.limit_datagram_size(200);
    network.wait(100.0);
    network.peers[0].session.limit_datagram_size(200);
    network.hub.limit_datagram_size(network.peers[is_limited].client, 200);
    for (seq, count) in [(1, 2), (2, 8), (3, 60), (4, 2)] {
        let points = (0..count).map(|index| Point::new(index.into(), (900 * index, seq)));
        let movement = Movement::v2(seq, 0.0, points).with_planned(false);
        for pet in 0..16 {
            network.act(0, |session, now| session.send_as(&pet.to_string(), &movement, now)).unwrap();
        }
        network.wait(100.0);
    }
    for way in [&network.peers[0].up, &network.peers[asks].down, &network.peers[is_limited].down] {
        assert!(way.datagram_sizes.iter().max().is_some_and(|&size| size <= 200), "{:?}", way.datagram_sizes);
    }
    assert_eq!([asks, is_limited].map(|peer| network.peers[peer].heard("sender-1/15").len()), [4, 4]);
}

fn any_movement() -> impl Strategy<Value = Movement> {
    let channels =
        proptest::option::of((-7.0..7.0, proptest::collection::vec(-1e3..1e3, 0..=8), any::<i64>()));
    let point = (prop_oneof![9 => 1.0..900.0, 1 => Just(-1.0)], -1e9..1e9, -500.0..500.0, channels);
    let head = (proptest::option::weighted(0.8, any::<u32>()), 0.0..9000.0, any::<(Option<bool>, u32)>());
    (head, proptest::collection::vec(point, 1..6)).prop_map(
        |((seq, duration, (planned, teleports)), points)| {
            let points = points.into_iter().scan(0.0, |offset, (span, x, y, channels)| {
                *offset += span;
                let with = |(angle, values, state): (f64, Vec<f64>, i64)| {
                    Pose::new(x, y).with_angle(angle).with_state(state).with_values(&values)
                };
                Some(Point::new(*offset, channels.map_or(Ok(Pose::new(x, y)), with).unwrap()))
            });
            let Some(seq) = seq else { return Movement::v1(points.map(|point| *point.pose())) };
            planned
                .into_iter()
                .fold(Movement::v2(seq, duration, points).with_teleports(teleports), Movement::with_planned)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_movement_comes_through_within_half_a_step(sent in any_movement()) {
        let mut network = Network::of(&["a", "b"]);
        network.send(0, &sent);
        network.wait(3000.0);
        let [heard] = network.peers[1].heard("a-1")[..] else { panic!("not heard exactly once") };
        let head = |movement: &Movement| (movement.seq(), movement.planned(), movement.teleports(), movement.points().len());
        prop_assert_eq!(head(heard), head(&sent));
        prop_assert!((heard.duration_ms() - sent.duration_ms()).abs() <= 1.0 / 16.0);
        for (heard, sent) in heard.points().iter().zip(sent.points()) {
            let (got, wanted) = (heard.pose(), sent.pose());
            let error = got.position() - wanted.position();
            let numbers = |pose: &Pose| Vec::from_iter(pose.angle().iter().chain(pose.values()).map(|&number| number as f32));
            prop_assert!(error.x.abs().max(error.y.abs()) <= 1.0 / 128.0 && (heard.offset_ms() - sent.offset_ms()).abs() <= 1.0 / 16.0);
            prop_assert_eq!((numbers(got), got.state()), (numbers(wanted), wanted.state()));
        }
    }
}
