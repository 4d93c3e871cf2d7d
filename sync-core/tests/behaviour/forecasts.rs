//! The forecasting emitter and its receiver, together.

use sync_core::*;

use crate::rig::*;

/// Records on each frame and polls on every `poll_every`th. Gives each message with its arrival.
fn emit<P: Into<Pose>>(until: f64, poll_every: usize, pose: impl Fn(f64) -> P) -> Vec<(f64, Movement)> {
    let (mut emitter, mut sent) = (Emitter::default(), Vec::new());
    for (frame, time) in ticks(0.0, until, FRAME).enumerate() {
        emitter.record(pose(time), at(time)).unwrap();
        if frame % poll_every == 0 {
            let encoded = emitter.poll(at(time)).map(|movement| movement.to_json());
            sent.extend(encoded.map(|json| (time + LATENCY, Movement::from_json(json).unwrap())));
        }
    }
    sent
}

/// Runs round a square with sides of 755 ms, and rests for as long at the end of each lap.
fn laps(time: f64) -> Vec2 {
    let (side, along) = ((time / 755.0) as usize % 5, time % 755.0 * 0.2);
    [(along, 0.0), (151.0, along), (151.0 - along, 151.0), (0.0, 151.0 - along), (0.0, 0.0)][side].into()
}

/// How far the player is drawn from where they were at the shown moment, at worst, and the most lag.
fn error_and_lag(rig: &Rig, truth: impl Fn(f64) -> Vec2) -> (f64, f64) {
    rig.drawn.iter().filter(|drawn| drawn.time > 6000.0).fold((0.0, 0.0), |(error, lag), drawn| {
        let shown = drawn.data_time.unwrap().as_millis();
        (drawn.position.distance(truth(shown)).max(error), (drawn.time - shown - LATENCY).max(lag))
    })
}

#[test]
fn a_keyboard_player_is_shown_two_frames_late_within_the_send_rate() {
    let sent = emit(30_000.0, 1, laps);
    assert!(sent.len() <= 300, "{}", sent.len());
    let rig = Rig::new().send(sent).until(29_000.0);
    let (error, lag) = error_and_lag(&rig, laps);
    assert!(error < 1.5 && lag <= 31.0, "{error} px, {lag} ms");
    assert_eq!(rig.players.stats().extrapolating_ms, 0.0);
}

#[test]
fn a_jump_is_forecast_along_its_arc() {
    let hopping = |time: f64| Vec2::new(time * 0.15, (time % 1200.0) * (time % 1200.0 - 1200.0) * 0.0004);
    let (error, lag) = error_and_lag(&Rig::new().send(emit(20_000.0, 1, hopping)).until(19_000.0), hopping);
    assert!(error < 3.0 && lag <= 41.0, "{error} px, {lag} ms");
}

#[test]
fn an_aim_and_values_are_forecast_too() {
    let turret = |time: f64| {
        Pose::default()
            .with_angle((time % 4000.0 - 2000.0).abs() / 500.0)
            .with_values(&[time / 100.0])
            .unwrap()
    };
    let sent = emit(12_000.0, 1, turret);
    assert!(sent.len() <= 120);
    let rig = Rig::new().send(sent).until(11_000.0);
    for drawn in rig.drawn.iter().filter(|drawn| drawn.time > 4000.0) {
        let shown = drawn.data_time.unwrap().as_millis();
        assert!(drawn.time - shown - LATENCY <= 41.0, "{drawn:?}");
        assert_near(drawn.angle.unwrap(), turret(shown).angle().unwrap(), 0.05);
        assert_near(drawn.values[0], shown / 100.0, 0.01);
    }
}

#[test]
fn a_change_of_state_is_sent_at_once() {
    let sent = emit(3000.0, 1, |time| Pose::from(east(time)).with_state(i64::from(time >= 2030.0)));
    let first = sent.iter().find(|(_, sent)| sent.points().last().unwrap().pose().state() == Some(1));
    assert_eq!(first.unwrap().0, 2030.0 + LATENCY);
}

#[test]
fn motion_that_cannot_be_forecast_keeps_to_the_send_rate_and_is_buffered() {
    let wild = |time: f64| Vec2::new((time / 47.0).sin(), (time / 71.0).cos()) * 20.0;
    let sent = emit(20_000.0, 1, wild);
    assert!(sent.len() <= 200 + 5, "{}", sent.len());
    let (error, lag) = error_and_lag(&Rig::new().send(sent).until(19_000.0), wild);
    assert!(error < 7.0 && lag <= 112.0, "{error} px, {lag} ms");
}

#[test]
fn a_game_that_polls_only_on_its_network_tick_loses_nothing() {
    let sent = emit(30_000.0, 10, laps);
    let moving =
        sent.array_windows().filter(|[(at, _), _]| (100.0..2900.0).contains(&((at - LATENCY) % 3775.0)));
    moving.for_each(|[(before, _), (after, _)]| assert_eq!(after - before, 100.0));
    let (error, lag) = error_and_lag(&Rig::new().send(sent).until(29_000.0), laps);
    assert!(error < 1.0 && lag <= 111.0, "{error} px, {lag} ms");
}

#[test]
fn the_history_fills_the_gap_that_lost_messages_leave() {
    let zigzag = |time: f64| Vec2::new(time * 0.2, (time.clamp(8000.0, 8120.0) - 8060.0).abs() * 0.2);
    let mut sent = emit(10_000.0, 1, zigzag);
    sent.retain(|(at, _)| !(7990.0..8190.0).contains(&(at - LATENCY)));
    let rig = Rig::with(Config::builder().delay(Delay::Fixed(400.0))).send(sent).until(9900.0);
    assert!(rig.players.stats().lost_messages > 2 && error_and_lag(&rig, zigzag).0 < 1.0);
}

#[test]
fn a_stop_outlasts_an_outage_and_then_a_standing_player_costs_nothing() {
    let sent = emit(20_000.0, 1, |time| east(time.min(2005.0)));
    assert!(sent.last().unwrap().0 < 3000.0);
    let outage = sent.into_iter().filter(|(at, _)| !(2000.0..2500.0).contains(&(at - LATENCY)));
    assert_eq!(Rig::new().send(outage).until(4500.0).last().position.x, 401.0);
}

#[test]
fn a_game_that_records_only_changes_still_stops() {
    let (mut emitter, mut sent) = (Emitter::default(), Vec::new());
    for time in ticks(0.0, 4000.0, FRAME) {
        if time <= 1000.0 {
            emitter.record(east(time), at(time)).unwrap();
        }
        sent.extend(emitter.poll(at(time)).map(|movement| (time + LATENCY, movement)));
    }
    let rig = Rig::new().send(sent).until(4000.0);
    // The stop is only known after two and a half intervals without a pose.
    assert!(rig.most(|drawn| drawn.position.x) <= 250.0);
    assert_eq!(rig.last().position.x, 200.0);
}

#[test]
fn a_hop_is_not_forecast_as_a_velocity() {
    let mut sent = emit(3000.0, 1, |time| (time * 0.2, (time.clamp(2000.0, 2020.0) - 2000.0) * 2.0));
    sent.retain(|(at, _)| !(2025.0..2400.0).contains(&(at - LATENCY)));
    assert!(Rig::new().send(sent).until(2900.0).most(|drawn| drawn.position.y) < 40.0 + 0.5 * 330.0);
}

#[test]
fn a_bad_forecast_or_history_is_refused_by_name() {
    for (key, named) in [
        (r#""forecast": {"durationMs": 1e6}"#, "forecast.durationMs"),
        (r#""forecast": {"delayMs": -1}"#, "forecast.delayMs"),
        (r#""forecast": {"vx": "fast"}"#, "forecast.vx"),
        (r#""forecast": {"ay": 1e30}"#, "forecast"),
        (r#""forecast": 7"#, "forecast"),
        (r#""history": [{"x": 0, "y": 0, "offsetMs": 5}]"#, "history"),
        (r#""history": [{"x": 0, "y": 0}]"#, "history"),
    ] {
        let json = format!(
            r#"{{"moveList": [{{"x": 0, "y": 0}}], "moveInfo": {{"version": 2, "seq": 1, "durationMs": 0, {key}}}}}"#
        );
        let error = Movement::from_json(json).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }
}
