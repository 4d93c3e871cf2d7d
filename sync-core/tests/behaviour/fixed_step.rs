//! Games whose physics has a fixed step, and which record the pose on every display frame.

use sync_core::*;

use crate::rig::*;

const DISPLAY_HZ: [f64; 9] = [30.0, 50.0, 59.94, 60.0, 75.0, 120.0, 144.0, 165.0, 240.0];
const PHYSICS_HZ: [f64; 5] = [20.0, 30.0, 50.0, 60.0, 120.0];
/// The emitter has this long to detect the step and measure it.
const WARM_UP: f64 = 1000.0;
/// For the worst pair of points in the worst game. Left as a staircase, it is over 1.
const MAX_SPEED_ERROR: f64 = 0.08;

#[derive(Clone, Copy, Debug)]
struct Game {
    display_hz: f64,
    physics_hz: f64,
    /// Each frame is early or late by up to this fraction of a frame.
    jitter: f64,
    send_hz: f64,
}

fn games() -> impl Iterator<Item = Game> {
    let rates = DISPLAY_HZ.into_iter().flat_map(|display| PHYSICS_HZ.map(|physics| (display, physics)));
    rates.flat_map(|(display_hz, physics_hz)| {
        [0.0, 0.05, 0.2].map(|jitter| Game { display_hz, physics_hz, jitter, send_hz: 10.0 })
    })
}

impl Game {
    fn step_ms(self) -> f64 {
        1000.0 / self.physics_hz
    }

    fn frame_ms(self) -> f64 {
        1000.0 / self.display_hz
    }

    /// `pose` is given the time of the last physics step and the time of the frame.
    fn play<P: Into<Pose>>(self, until: f64, pose: impl Fn(f64, f64) -> P) -> Vec<(f64, Movement)> {
        let mut emitter = Emitter::new(EmitterConfig::builder().send_hz(self.send_hz).build().unwrap());
        let (mut sent, mut seed) = (Vec::new(), (self.display_hz * self.physics_hz) as u32);
        for frame in 1..(until / self.frame_ms()) as u32 {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let noise = f64::from(seed) / f64::from(u32::MAX) * 2.0 - 1.0;
            let now = (f64::from(frame) + noise * self.jitter) * self.frame_ms();
            emitter
                .record(pose((now / self.step_ms() + 1e-9).floor() * self.step_ms(), now), at(now))
                .unwrap();
            sent.extend(emitter.poll(at(now)).map(|movement| (now + LATENCY, movement)));
        }
        sent
    }
}

/// The pairs of neighbouring points that were sent, with times on the sender's clock.
fn legs(sent: &[(f64, Movement)]) -> impl Iterator<Item = [(f64, Pose); 2]> {
    sent.iter().flat_map(|(_, movement)| {
        let timed = |point: &Point| (movement.t().unwrap().as_millis() + point.offset_ms(), *point.pose());
        movement.points().array_windows().map(move |pair: &[Point; 2]| pair.each_ref().map(timed))
    })
}

fn speed([(start, from), (end, to)]: [(f64, Pose); 2]) -> f64 {
    from.position().distance(to.position()) / (end - start) * 1000.0
}

fn worst(errors: impl Iterator<Item = f64>) -> f64 {
    errors.map(f64::abs).reduce(f64::max).unwrap()
}

/// Fails with every game whose measure is over the limit.
#[track_caller]
fn assert_at_most(limit: f64, measure: impl Fn(Game) -> f64) {
    let measured = Vec::from_iter(games().map(|game| (game, measure(game))));
    println!("the worst is {:.3}", worst(measured.iter().map(|(_, got)| *got)));
    let failed = measured.iter().filter(|(_, got)| got.is_nan() || *got > limit);
    let failed = Vec::from_iter(failed.map(|(game, got)| format!("{got:.3} for {game:?}")));
    assert!(failed.is_empty(), "over {limit}:\n{}", failed.join("\n"));
}

#[test]
fn a_straight_walk_is_drawn_at_a_steady_speed() {
    assert_at_most(0.1, |game| {
        let rig = Rig::new().send(game.play(6000.0, |step, _| east(step))).until(5900.0);
        let (slowest, fastest) = rig.speeds_from(2.0 * WARM_UP);
        worst([slowest, fastest].into_iter().map(|speed| speed / 200.0 - 1.0))
    });
}

#[test]
fn a_straight_walk_is_two_points_a_message() {
    assert_at_most(2.05, |game| {
        let mut sent = game.play(6000.0, |step, _| east(step));
        sent.retain(|(time, _)| *time > WARM_UP);
        sent.iter().map(|(_, movement)| movement.points().len() as f64).sum::<f64>() / sent.len() as f64
    });
}

#[test]
fn sending_faster_than_the_physics_reports_no_stops() {
    assert_at_most(MAX_SPEED_ERROR, |game| {
        let sent = Game { send_hz: 60.0, ..game }.play(4000.0, |step, _| east(step));
        worst(legs(&sent).filter(|leg| leg[0].0 > WARM_UP).map(|leg| speed(leg) / 200.0 - 1.0))
    });
}

#[test]
fn a_game_that_polls_only_on_its_network_tick_gets_a_message_each_time() {
    let mut emitter = Emitter::default();
    for frame in 0..500 {
        let now = f64::from(frame) * 100.0 / 14.0;
        emitter.record(east((now / 19.0).floor() * 19.0), at(now)).unwrap();
        if frame % 14 == 0 {
            assert_eq!(emitter.poll(at(now)).count(), 1, "at {now}");
        }
    }
}

#[test]
fn where_the_rates_nearly_match_only_the_first_odd_frame_is_sent() {
    for (display_hz, physics_hz) in [(59.9, 60.0), (60.1, 60.0), (29.9, 60.0), (30.1, 120.0), (30.1, 30.0)] {
        for jitter in [0.0, 0.01] {
            let game = Game { display_hz, physics_hz, jitter, send_hz: 10.0 };
            let sent = game.play(60_000.0, |step, _| east(step));
            let rough = legs(&sent).filter(|leg| leg[0].0 > WARM_UP && (speed(*leg) - 200.0).abs() > 10.0);
            let times = Vec::from_iter(rough.map(|leg| leg[0].0));
            assert!(times.iter().all(|time| time - times[0] < 500.0), "{times:?}: {game:?}");
        }
    }
}

#[test]
fn aiming_on_every_frame_does_not_hide_the_step() {
    assert_at_most(MAX_SPEED_ERROR, |game| {
        let sent = game.play(4000.0, |step, now| Pose::from(east(step)).with_angle((now / 300.0).sin()));
        worst(legs(&sent).filter(|leg| leg[0].0 > WARM_UP).map(|leg| speed(leg) / 200.0 - 1.0))
    });
}

#[test]
fn turning_on_the_spot_is_steady() {
    assert_at_most(MAX_SPEED_ERROR, |game| {
        let sent = game.play(4000.0, |step, _| Pose::default().with_angle(step * 0.004));
        let rate = |[a, b]: [(f64, Pose); 2]| (b.1.angle().unwrap() - a.1.angle().unwrap()) / (b.0 - a.0);
        worst(legs(&sent).filter(|leg| leg[0].0 > WARM_UP).map(|leg| rate(leg) / 0.004 - 1.0))
    });
}

#[test]
fn a_circle_keeps_its_speed() {
    assert_at_most(MAX_SPEED_ERROR, |game| {
        let sent = game.play(4000.0, |step, _| (150.0 * (step / 750.0).cos(), 150.0 * (step / 750.0).sin()));
        worst(legs(&sent).filter(|leg| leg[0].0 > WARM_UP).map(|leg| speed(leg) / 200.0 - 1.0))
    });
}

#[test]
fn a_jumping_player_keeps_their_speed_along_the_ground() {
    assert_at_most(MAX_SPEED_ERROR, |game| {
        let height = |time: f64| (time % 1000.0) * (600.0 - time % 1000.0).max(0.0) * 0.0006;
        let sent = game.play(6000.0, |step, _| (east(step).0, height(step)));
        let rate = |[a, b]: [(f64, Pose); 2]| (b.1.position().x - a.1.position().x) / (b.0 - a.0);
        let errors = Vec::from_iter(
            legs(&sent).filter(|leg| leg[0].0 > 2.0 * WARM_UP).map(|leg| rate(leg) / 0.2 - 1.0),
        );
        errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64
    });
}

/// East, a short stop, east again, south, back north at twice the speed, a long stop, and west.
fn course(time: f64) -> Vec2 {
    let spent = |from: f64, to: f64| (time.clamp(from, to) - from) * 0.2;
    let x = spent(0.0, 2000.0) + spent(2200.0, 3000.0) - spent(6000.0, 7000.0);
    Vec2::new(x, spent(3000.0, 4000.0) - 2.0 * spent(4000.0, 5000.0))
}

#[test]
fn starts_stops_and_turns_are_kept_and_on_time() {
    // In units of a step plus a frame, which is how late a frame may show a change.
    assert_at_most(1.25, |game| {
        let sent = game.play(8000.0, |step, _| course(step));
        assert!(legs(&sent).last().unwrap()[1].1.position().distance(course(8000.0)) < 1e-6, "{game:?}");
        let pause = legs(&sent).filter(|leg| (1500.0..2500.0).contains(&leg[0].0) && speed(*leg) < 1.0);
        assert!(pause.count() > 0, "{game:?}");
        let error = |[a, b]: [(f64, Pose); 2]| {
            let halfway = (a.1.position() + b.1.position()) / 2.0;
            halfway.distance(course((a.0 + b.0) / 2.0)).max(b.1.position().distance(course(b.0)))
        };
        worst(legs(&sent).map(error)) / (0.4 * (game.step_ms() + game.frame_ms()))
    });
}

#[test]
fn a_later_walk_is_steady_from_its_first_step() {
    assert_at_most(MAX_SPEED_ERROR, |game| {
        let sent = game.play(8000.0, |step, _| course(step));
        // A frame that holds several steps does not show which of them moved, so the count takes a few frames.
        let from = if game.display_hz > 1.3 * game.physics_hz { 5500.0 } else { 6250.0 };
        let walk = legs(&sent).filter(|leg| (from..6800.0).contains(&leg[0].0) && speed(*leg) > 0.0);
        worst(walk.map(|leg| speed(leg) / 200.0 - 1.0))
    });
}

#[test]
fn a_game_that_starts_to_move_on_every_frame_gets_its_own_times_back() {
    assert_at_most(0.25, |game| {
        let sent = game.play(5000.0, |step, now| east(if now < 2000.0 { step } else { now }));
        let late = legs(&sent).filter(|leg| leg[0].0 > 3000.0 && game.jitter > 0.1);
        late.map(|[_, (time, pose)]| pose.position().distance(east(time).into())).fold(0.0, f64::max)
    });
}

#[test]
fn a_game_that_hops_from_tile_to_tile_still_hops() {
    let game = Game { display_hz: 60.0, physics_hz: 8.0, jitter: 0.0, send_hz: 10.0 };
    let sent = game.play(4000.0, |step, _| east(step));
    assert!(legs(&sent).all(|leg| speed(leg) == 0.0 || speed(leg) > 1000.0));
}
