//! A movement's forecast and history, on their way through the relay.

use serde_json::{Value, json};
use sync_core::{Movement, Vec2};
use sync_relay::{Admission, Hooks, HubEvent, MoveRequest, RelayConfig};

use crate::network::*;

/// The 100 ms from `seq` times 100, at a height of `y`. `more` is added to its `moveInfo`.
pub fn run(seq: u32, y: f64, more: Value) -> Movement {
    let points = [0, 100].map(|offset| json!({"x": seq * 20 + offset / 5, "y": y, "offsetMs": offset}));
    let mut info = json!({"version": 2, "seq": seq, "durationMs": 100, "planned": false});
    info.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    serde_json::from_value(json!({"moveList": points, "moveInfo": info, "t": seq * 100})).unwrap()
}

pub fn info(movement: &Movement) -> Value {
    serde_json::to_value(movement).unwrap()["moveInfo"].take()
}

fn eastward(vx: u32) -> Value {
    json!({"forecast": {"durationMs": 300, "vx": vx}, "history": [{"x": 0, "y": 0, "offsetMs": -100}]})
}

/// Sends the movements from `a` to `b`, 100 ms apart.
fn relayed(hooks: Hooks, movements: &[Movement]) -> Network {
    let mut network = Network::with(RelayConfig::default(), hooks, &["a", "b"]);
    for movement in movements {
        network.send(0, movement);
        network.wait(100.0);
    }
    network
}

fn heard(network: &Network, peer: usize) -> Vec<Value> {
    network.peers[peer].heard("a-1").into_iter().map(info).collect()
}

#[test]
fn a_forecast_comes_through_within_a_step_after_300_ms() {
    let (vx, ax) = (200.031, -980.124);
    let forecast = json!({"durationMs": 300, "vx": vx, "ax": ax});
    let network = relayed(Hooks::default(), &[run(1, 0.0, json!({"forecast": forecast}))]);
    let error =
        |key: &str, sent: f64| (heard(&network, 1)[0]["forecast"][key].as_f64().unwrap() - sent).abs();
    assert!(error("vx", vx) * 0.3 + error("ax", ax) * 0.3 * 0.3 / 2.0 < 1.0 / 64.0);
}

#[test]
fn a_history_that_would_not_fit_a_datagram_is_dropped() {
    let history = Vec::from_iter((-400..0).map(|offset| json!({"x": offset, "y": 0, "offsetMs": offset})));
    let long = run(2, 0.0, json!({"history": history, "forecast": {"vx": 200}}));
    let network = relayed(Hooks::default(), &[run(1, 0.0, json!({})), long]);
    assert_eq!(heard(&network, 1)[1], info(&run(2, 0.0, json!({"forecast": {"vx": 200}}))));
    assert_eq!(network.peers[0].up.datagram_sizes.len(), 1);
}

#[test]
fn neither_a_resend_nor_a_newcomer_gets_a_stale_forecast() {
    let mut network = relayed(Hooks::default(), &[run(0, 0.0, json!({}))]);
    network.peers[1].down.datagrams = Gate::Lose;
    network.send(0, &run(1, 0.0, eastward(200)));
    network.wait(2000.0);
    network.join(named("c"), None);
    network.wait(2000.0);
    for peer in [1, 2] {
        let last = heard(&network, peer).pop().unwrap();
        assert_eq!((&last["seq"], last.get("forecast")), (&json!(1), None));
        let points = network.peers[peer].heard("a-1").pop().unwrap().points();
        assert_eq!(points.last().unwrap().pose().position(), Vec2::new(40.0, 0.0));
    }
}

fn stays_low(request: &MoveRequest) -> bool {
    request.movement.points().iter().all(|point| point.pose().position().y < 50.0)
}

#[test]
fn a_history_shows_only_what_the_server_accepted() {
    let history = [-250, -150, -50].map(|offset| json!({"x": 0, "y": 999, "offsetMs": offset}));
    let [first, second, refused] = [(0, 0.0), (1, 0.0), (2, 999.0)].map(|(seq, y)| run(seq, y, json!({})));
    let movements = [first, second, refused, run(3, 0.0, json!({"history": history}))];
    let network = relayed(Hooks::default().on_move(stays_low), &movements);
    let history = heard(&network, 1)[2]["history"].take();
    let [older, newer] = &history.as_array().unwrap()[..] else { panic!("{history}") };
    for (point, x) in [(older, 10.0), (newer, 30.0)] {
        assert!((point["x"].as_f64().unwrap() - x).abs() < 0.5 && point["y"] == 0, "{history}");
    }
}

#[test]
fn a_server_that_validates_moves_forwards_only_the_forecasts_that_it_accepts() {
    let forecasts = [
        json!({"durationMs": 300, "vx": 200}),
        json!({"durationMs": 300, "vy": 200}),
        json!({"durationMs": 300, "vy": 900, "ay": -6000}),
        json!({"vy": 9000}),
    ];
    let movements =
        Vec::from_iter((0..).zip(forecasts).map(|(seq, it)| run(seq, 0.0, json!({"forecast": it}))));
    let forwarded = |hooks| {
        Vec::from_iter(heard(&relayed(hooks, &movements), 1).iter().map(|it| it["forecast"].is_object()))
    };
    assert_eq!(forwarded(Hooks::default()), [true; 4]);
    assert_eq!(forwarded(Hooks::default().on_move(stays_low)), [false; 4]);
    assert_eq!(
        forwarded(Hooks::default().on_move(stays_low).on_forecast(stays_low)),
        [true, false, false, false]
    );
}

#[test]
fn a_reported_movement_has_only_what_the_server_can_check() {
    let hooks = Hooks::default().on_join(|_| Ok(Admission::default().moved_by_server()));
    let network = relayed(hooks, &[run(1, 0.0, eastward(9000))]);
    let Some(HubEvent::Reported { movement, .. }) = network.hub_events.last() else { panic!("no report") };
    assert_eq!(info(movement), info(&run(1, 0.0, json!({}))));
}

#[test]
fn a_hit_is_judged_on_the_forecast_that_the_shooter_saw() {
    let network = relayed(Hooks::default(), &[run(1, 0.0, eastward(200))]);
    let end = network.peers[1].heard("a-1")[0].t().unwrap() + 100.0;
    let x = |ahead| network.hub.pose_at("lobby", "a-1", end + ahead, network.clock()).unwrap().position().x;
    assert_eq!([-50.0, 100.0, 900.0].map(|ahead| x(ahead).round()), [30.0, 60.0, 100.0]);
}
