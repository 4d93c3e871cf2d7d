//! A watcher who missed the message that set an angle, a state or values still gets them.

use sync_core::wire::SessionConfig;
use sync_core::{DataTime, Movement, Point, Pose};
use sync_relay::{Hooks, Hub, RelayConfig};

use crate::network::*;

type Channels = (Option<f64>, Option<i64>, Vec<f64>);

fn armed(x: f64) -> Pose {
    Pose::new(x, 0.0).with_angle(0.5).with_state(3).with_values(&[7.0]).unwrap()
}

fn armed_channels() -> Channels {
    (Some(0.5), Some(3), vec![7.0])
}

fn channels_seen(network: &Network, watcher: usize, id: &str) -> Channels {
    let sample = network.peers[watcher].players.get(id).unwrap();
    (sample.angle, sample.state, sample.values.to_vec())
}

fn streamed(seq: u32, poses: [Pose; 2]) -> Movement {
    let t = DataTime::from_millis(f64::from(seq) * 100.0);
    Movement::v2(seq, 100.0, [Point::new(0.0, poses[0]), Point::new(100.0, poses[1])])
        .with_t(t)
        .with_planned(false)
}

fn bare(seq: u32) -> Movement {
    streamed(seq, [seq, seq + 1].map(|x| Pose::new(x.into(), 0.0)))
}

#[test]
fn a_newcomer_gets_the_channels_that_the_last_movement_left_out() {
    let long_path = Movement::v2(2, 0.0, [Point::new(0.0, (1, 0)), Point::new(60_000.0, (900, 0))]);
    let histories = [
        vec![streamed(1, [armed(1.0), armed(2.0)]), bare(2)],
        vec![streamed(1, [armed(1.0), Pose::new(2.0, 0.0)])],
        vec![streamed(1, [armed(1.0), armed(1.0)]), long_path],
        vec![Movement::v1([armed(1.0)]), Movement::v1([(2, 0)])],
        vec![Movement::v1([armed(1.0), Pose::new(2.0, 0.0)])],
    ];
    for (movements, age) in histories.iter().flat_map(|history| [(history, 0.0), (history, 5000.0)]) {
        let mut network = Network::of(&["a"]);
        for movement in movements {
            network.send(0, movement);
            network.wait(100.0);
        }
        network.wait(age);
        let late = network.join(named("late"), None);
        network.wait(1000.0);
        assert_eq!(channels_seen(&network, late, "a-1"), armed_channels(), "{movements:?} after {age} ms");
    }
}

#[test]
fn a_state_on_the_cancelled_part_of_a_planned_path_is_not_passed_on() {
    let mut network = Network::of(&["a"]);
    let path = [Point::new(0.0, armed(0.0)), Point::new(5000.0, Pose::new(900.0, 0.0).with_state(9))];
    network.send(0, &Movement::v2(1, 0.0, path));
    network.wait(200.0);
    network.send(0, &bare(2));
    network.wait(6000.0);
    let late = network.join(named("late"), None);
    network.wait(500.0);
    assert_eq!(channels_seen(&network, late, "a-1"), armed_channels());
}

#[test]
fn an_entity_that_comes_back_into_view_has_its_channels() {
    let config = RelayConfig::builder().view_radius(Some(100.0)).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &["watcher"]);
    network.send(0, &Movement::v1([(0, 0)]));
    network.hub.spawn("lobby", "wolf", network.clock()).unwrap();
    for pose in [armed(10.0), Pose::new(900.0, 0.0), Pose::new(20.0, 0.0)] {
        network.hub.publish("lobby", "wolf", Movement::v1([pose]), network.clock()).unwrap();
        network.wait(2000.0);
    }
    assert_eq!(channels_seen(&network, 0, "wolf"), armed_channels());
}

#[test]
fn the_channels_arrive_when_datagrams_overtake_the_join() {
    let mut network = Network::of(&["a"]);
    network.send(0, &streamed(1, [armed(1.0), armed(2.0)]));
    network.wait(100.0);
    let late = network.join(named("late"), None);
    network.peers[late].down.stream = Gate::Hold;
    for seq in 2..8 {
        network.wait(100.0);
        network.send(0, &bare(seq));
    }
    network.peers[late].down.stream = Gate::Open;
    network.wait(1000.0);
    assert_eq!(channels_seen(&network, late, "a-1"), armed_channels());
}

#[test]
fn a_restarted_relay_is_told_the_channels_again() {
    let mut network = Network::of(&[]);
    let [ada, bo] = [1, 2].map(|byte| network.join(SessionConfig::default().with_secret([byte; 16]), None));
    network.send(ada, &streamed(1, [armed(1.0), armed(2.0)]));
    network.send(ada, &bare(2));
    network.wait(1000.0);
    network.hub.stop(network.clock());
    network.wait(30.0);
    network.hub = Hub::new(RelayConfig::default());
    network.wait(3000.0);
    let id = network.peers[ada].session.id().unwrap();
    assert_eq!(channels_seen(&network, bo, id), armed_channels());
}
