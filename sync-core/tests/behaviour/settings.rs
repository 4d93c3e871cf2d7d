//! Settings that no other file's situations show the effect of.

use sync_core::*;

use crate::rig::*;

fn lag(config: ConfigBuilder) -> f64 {
    Rig::with(config).send(stream(0, 12_000, east)).until(11_000.0).lag() - LATENCY
}

#[test]
fn the_delay_is_adaptive_bounded_or_fixed() {
    assert_near(lag(Config::builder()), 110.0, 1.0);
    assert_near(lag(Config::builder().min_delay_ms(300.0)), 300.0, 1.0);
    assert_near(lag(Config::builder().max_delay_ms(102.0)), 102.0, 1.0);
    assert_near(lag(Config::builder().delay(Delay::FIXED)), 150.0, 1.0);
}

#[test]
fn a_delay_equal_to_the_interval_moves_on_every_frame() {
    let rig =
        Rig::with(Config::builder().delay(Delay::Fixed(100.0))).send(stream(0, 5000, east)).until(4900.0);
    assert_within(rig.speeds_from(200.0), 195.0, 205.0);
}

#[test]
fn a_newcomer_starts_from_what_the_others_have_shown() {
    let first_delay = |jitter: f64| {
        let others = stream(0, 20_000, east)
            .into_iter()
            .map(|(at, sent)| (at + f64::from(sent.seq().unwrap() % 4) * jitter, sent));
        let rig = Rig::new().send_as("q", others).send(stream(19_000, 20_000, east)).until(19_150.0);
        rig.players.stats_for("p").unwrap().delay_ms
    };
    assert_near(first_delay(0.0), 110.0, 2.0);
    assert_near(first_delay(30.0), 200.0, 5.0);
}

#[test]
fn retention_is_how_long_shown_points_are_kept() {
    let kept = |retention| {
        let rig = Rig::with(Config::builder().snapshot_retention_ms(retention))
            .send(stream(0, 5000, east))
            .until(4040.0);
        let inspection = rig.players.inspect("p").unwrap();
        assert_eq!(inspection.scheduled, [Vec2::new(780.0, 0.0), Vec2::new(800.0, 0.0)]);
        inspection.shown.len()
    };
    assert_eq!([kept(0.0), kept(600.0), kept(2000.0)], [1, 7, 21]);
}

#[test]
fn t_is_judged_trusted_or_ignored() {
    let is_used = |reading, wobble: f64| {
        let stamped = |sent: Movement| {
            sent.clone().with_t(sent.t().unwrap() + f64::from(sent.seq().unwrap() % 3) * wobble)
        };
        let sent = stream(0, 3000, east).into_iter().map(|(at, sent)| (at, stamped(sent)));
        Rig::with(Config::builder().timestamps(reading)).send(sent).until(2900.0).last().data_time.is_some()
    };
    assert_eq!([is_used(Timestamps::Auto, 0.0), is_used(Timestamps::Auto, 20.0)], [true, false]);
    assert_eq!([is_used(Timestamps::Trust, 20.0), is_used(Timestamps::Ignore, 0.0)], [true, false]);
}

#[test]
fn v1_can_be_all_orders_or_all_positions() {
    let x_soon_after = |reading, points: &[(i32, i32)]| {
        let sent = [(0.0, Movement::v1([(0, 0)])), (100.0, Movement::v1(points.iter().copied()))];
        Rig::with(Config::builder().v1_reading(reading).max_extrapolation_ms(0.0))
            .send(sent)
            .until(400.0)
            .last()
            .position
            .x
    };
    assert_near(x_soon_after(V1Reading::Auto, &[(150, 0)]), 150.0, 0.1);
    assert_near(x_soon_after(V1Reading::Orders, &[(150, 0)]), 60.0, 0.1);
    assert_near(x_soon_after(V1Reading::Auto, &[(75, 0), (150, 0)]), 60.0, 0.1);
    assert_near(x_soon_after(V1Reading::Positions, &[(75, 0), (150, 0)]), 150.0, 0.1);
}

#[test]
fn each_axis_can_wrap() {
    let wrapped = |time: f64| ((time * 0.2 + 50.0).rem_euclid(300.0) - 50.0, (-time * 0.1).rem_euclid(80.0));
    let rig = Rig::with(Config::builder().wrap_x(-50.0..250.0).wrap_y(0.0..80.0))
        .send(stream(0, 8000, wrapped))
        .until(7900.0);
    for drawn in &rig.drawn[30..] {
        assert!(drawn.velocity.distance(Vec2::new(200.0, -100.0)) < 8.0, "{drawn:?}");
        assert!((-50.0..=250.0).contains(&drawn.position.x) && (0.0..=80.0).contains(&drawn.position.y));
    }
}

#[test]
fn new_settings_are_steered_to_while_running() {
    let changes = [
        Config::builder().delay(Delay::Fixed(300.0)),
        Config::builder().shared_timeline(Some("all")),
        Config::builder(),
    ];
    let mut rig =
        Rig::new().send(stream(0, 32_000, east)).send_as("q", stream(500, 32_000, east)).until(1000.0);
    for (config, wanted) in changes.into_iter().zip([340.0, 150.0, 150.0]) {
        rig.players.set_config(config.build().unwrap());
        let later = rig.now + 10_000.0;
        rig = rig.until(later);
        assert_near(rig.lag(), wanted, 2.0);
        assert_near(rig.players.get("q").unwrap().position.x, rig.last().position.x, 0.1);
    }
    assert_within(rig.speeds_from(500.0), 180.0, 225.0);
}

#[test]
fn one_entity_can_have_its_own_settings() {
    let order = || [(0.0, Movement::v1([(0, 0), (1000, 0)]))];
    let mut rig = Rig::new().send(order()).send_as("horse", order());
    rig.players.set_config_for("horse", Config::builder().speed_px_per_second(500.0).build().ok());
    rig.players.set_config(Config::builder().facings(Facings::Two).build().unwrap());
    let rig = rig.until(1000.0);
    assert_near(rig.last().position.x, 200.0, 1e-6);
    assert_near(rig.players.get("horse").unwrap().position.x, 500.0, 1e-6);
}

#[test]
fn settings_are_saved_and_loaded_and_checked_on_loading() {
    let config = Config::builder().delay(Delay::FIXED).wrap_x(0.0..64.0).game(Some("arena")).build().unwrap();
    assert_eq!(serde_json::from_str::<Config>(&serde_json::to_string(&config).unwrap()).unwrap(), config);
    for (json, named) in
        [(r#"{"hard_snap_distance": -1}"#, "hard_snap_distance"), (r#"{"sped": 1}"#, "`sped`")]
    {
        assert!(serde_json::from_str::<Config>(json).unwrap_err().to_string().contains(named));
    }
}
