use sync_core::*;

use crate::rig::*;

/// The facing at the end of each half-second leg, whose heading is given in degrees.
fn facings<const N: usize>(config: ConfigBuilder, headings: [f64; N]) -> [Facing; N] {
    let mut points = vec![Point::new(0.0, Vec2::ZERO)];
    for heading in headings.map(f64::to_radians) {
        let last = points[points.len() - 1];
        points.push(Point::new(
            last.offset_ms() + 500.0,
            last.pose().position() + Vec2::new(heading.cos(), heading.sin()) * 100.0,
        ));
    }
    let rig = Rig::with(config).send([(0.0, Movement::v2(1, 0.0, points))]).until(500.0 * N as f64);
    std::array::from_fn(|leg| rig.at(leg as f64 * 500.0 + 450.0).facing)
}

#[test]
fn there_are_two_four_or_eight_ways_with_y_down() {
    use Facing::*;
    let ways = |ways| facings(Config::builder().facings(ways), [170.0, 90.0, 35.0, -90.0]);
    assert_eq!(ways(Facings::Two), [Left, Left, Right, Right]);
    assert_eq!(ways(Facings::Four), [Left, Down, Right, Up]);
    assert_eq!(ways(Facings::Eight), [Left, Down, DownRight, Up]);
}

#[test]
fn the_threshold_keeps_a_near_diagonal_from_flickering() {
    use Facing::*;
    let weaving = [0.0, 47.0, 43.0, 47.0];
    assert_eq!(facings(Config::builder(), weaving), [Right; 4]);
    assert_eq!(facings(Config::builder().turn_switch_threshold(0.0), weaving), [Right, Down, Right, Down]);
}

#[test]
fn the_bias_decides_a_diagonal() {
    use Facing::*;
    assert_eq!(facings(Config::builder().direction_bias([0.2, 0.0]), [90.0, 45.0]), [Down, Right]);
    assert_eq!(facings(Config::builder().direction_bias([0.0, 0.2]), [0.0, 45.0]), [Right, Down]);
}

fn run_with_a_short_stop(config: ConfigBuilder) -> Rig {
    let sent = path(1, &[(0.0, 0.0, 0.0), (1000.0, 200.0, 0.0), (1080.0, 200.0, 0.0), (2000.0, 384.0, 0.0)]);
    Rig::with(config).send([(0.0, sent)]).until(3000.0)
}

#[test]
fn the_grace_bridges_a_short_stop() {
    let moving = |rig: Rig| [1060.0, 2050.0, 2150.0].map(|time| rig.at(time).moving);
    assert_eq!(moving(run_with_a_short_stop(Config::builder())), [true, true, false]);
    assert_eq!(moving(run_with_a_short_stop(Config::builder().stop_animation_grace_ms(0.0))), [false; 3]);
}

#[test]
fn the_blend_weight_takes_the_mix_duration_each_way() {
    let rig = run_with_a_short_stop(Config::builder().animation_mix_duration(0.4));
    for (time, weight) in [(200.0, 0.5), (900.0, 1.0), (2300.0, 0.5), (2600.0, 0.0)] {
        assert_near(rig.at(time).blend_weight, weight, 0.06);
    }
    assert_eq!(
        run_with_a_short_stop(Config::builder().animation_mix_duration(0.0)).at(20.0).blend_weight,
        1.0
    );
}

#[test]
fn a_long_correction_turns_the_sprite() {
    let facing = |distance: f64| {
        let sent = [stream(0, 1000, |_| (0.0, 0.0)), stream(1000, 2000, |_| (distance, 0.0))];
        Rig::new().send(sent.concat()).until(4000.0).last().facing
    };
    assert_eq!([facing(-30.0), facing(-150.0)], [Facing::Down, Facing::Left]);
}

#[test]
fn a_player_who_is_running_in_the_very_first_frame_is_animated() {
    let mut players = RemotePlayers::default();
    players.ingest(&Message::new("p", Movement::v1([(0, 0), (400, 0)])), at(0.0)).unwrap();
    let player = players.advance(at(500.0)).get("p").unwrap();
    assert_eq!((player.moving, player.facing), (true, Facing::Right));
}
