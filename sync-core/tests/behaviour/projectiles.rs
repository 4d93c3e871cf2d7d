//! Bullets that are launched with one call, or streamed and flushed.

use sync_core::*;

use crate::rig::{FRAME, Rig, assert_near, at, east, ticks};
use crate::world::World;

/// A player who runs east, and fires south at 1,000 px/s after two seconds.
fn shooter(hit_after: Option<f64>) -> World {
    let mut world = World::new();
    for time in ticks(0.0, 4000.0, 50.0) {
        world.set(time, "p", east(time));
        if time == 2000.0 {
            let bullet = Projectile::new(east(time), (0, 1000)).by("p").with_duration_ms(1000.0);
            world.send(time, |players, now| _ = players.launch("b", bullet.with_data("rifle"), now).unwrap());
        }
        if let Some(after) = hit_after.filter(|after| time == 2000.0 + after) {
            world.send(time, move |players, now| _ = players.hit("b", (400.0, after), now).unwrap());
        }
    }
    world
}

#[test]
fn leaves_the_drawn_muzzle_and_flies_evenly_until_its_time_is_up() {
    let mut world = shooter(None);
    world.until(4000.0);
    let frames = world.frames_of("b");
    assert!(frames[0].position.distance(world.at("p", frames[0].time).position) < 0.01);
    frames.array_windows().for_each(|[a, b]| assert_near(b.position.y - a.position.y, FRAME, 0.01));
    assert_eq!((frames[0].data, world.last("b").position), (Some("rifle"), Vec2::new(400.0, 1000.0)));
    assert_eq!(world.changes_of("b"), ["joined", "data", "left"]);
}

#[test]
fn is_drawn_all_the_way_to_its_hit_even_if_that_is_known_before_it_starts() {
    for after in [0.0, 50.0, 300.0] {
        let mut world = shooter(Some(after));
        world.until(4000.0);
        assert!(world.last("b").position.distance(Vec2::new(400.0, after)) < 1e-6);
        let frames = world.frames_of("b");
        assert_near(frames.len() as f64, after / FRAME + 1.0, 1.0);
        assert!(frames.iter().all(|seen| seen.position.y <= after + 1e-6));
    }
}

#[test]
fn one_that_is_told_to_leave_flies_as_long_as_it_did_on_the_server() {
    let mut world = World::new();
    world.players.launch("b", Projectile::new((0, 0), (1000, 0)), at(0.0)).unwrap();
    world.until(200.0);
    world.players.leave("b", at(200.0));
    world.until(1000.0);
    assert_near(world.last("b").position.x, 200.0, 0.01);
}

#[test]
fn a_grenade_that_is_thrown_straight_up_hits_on_its_way_down() {
    let mut world = World::new();
    let grenade = Projectile::new((0, 0), (0, -500)).with_acceleration((0, 1000));
    world.players.launch("g", grenade, at(0.0)).unwrap();
    world.until(780.0);
    world.players.hit("g", (0, -80), at(780.0)).unwrap();
    world.until(2000.0);
    assert_near(world.at("g", 510.0).position.y, -125.0, 0.01);
    assert_near(world.last("g").position.y, -80.0, 0.01);
    assert_near(world.last("g").time, 810.0, FRAME);
}

#[test]
fn those_that_ended_in_a_hidden_tab_are_neither_shown_nor_kept() {
    let mut world = World::with(Config::builder().limits(Limits::default().with_max_players(40)));
    for time in ticks(0.0, 60_000.0, 100.0) {
        world.set(time, "p", east(time));
        let bullet = Projectile::new(east(time), (0, 1000)).by("p").with_duration_ms(1000.0);
        world.send(time, move |players, now| _ = players.launch(&time.to_string(), bullet, now).unwrap());
    }
    world.until(1000.0);
    world.hide_until(50_000.0);
    let frame = world.players.advance(at(50_000.0));
    let flying = Vec::from_iter(frame.samples().filter(|sample| sample.id != "p" && sample.id.len() == 5));
    assert!((7..=11).contains(&flying.len()), "{flying:?}");
    assert!(flying.iter().filter(|sample| sample.position.y == 0.0).count() <= 3);
}

#[test]
fn refuses_bad_input_by_name() {
    let (mut players, now) = (RemotePlayers::default(), at(0.0));
    players.set("p", (0, 0), None, now).unwrap();
    let bullet = || Projectile::new((0, 0), (1, 1));
    assert_eq!(players.launch("p", bullet(), now), Err(IngestError::IdInUse));
    assert_eq!(players.hit("p", (0, 0), now), Ok(Outcome::Absent));
    for (bad, cause) in [
        (Projectile::new((0, 0), (f64::NAN, 0.0)), "`vx`"),
        (bullet().with_acceleration((0.0, f64::INFINITY)), "`ay`"),
        (bullet().with_duration_ms(-1.0), "-1"),
    ] {
        let text = players.launch("b", bad, now).unwrap_err().to_string();
        assert!(text.contains(cause), "{text}");
    }
    assert_eq!(players.advance(now).samples().count(), 1);
}

#[test]
fn a_streamed_bullet_that_is_flushed_is_drawn_to_its_end() {
    for pacing in [Pacing::Forecast, Pacing::Steady] {
        let mut emitter = Emitter::new(EmitterConfig::builder().pacing(pacing).build().unwrap());
        let mut sent = Vec::new();
        for now in ticks(0.0, 271.0, FRAME) {
            emitter.record((now, 0.0), at(now)).unwrap();
            sent.extend(emitter.poll(at(now)).map(|movement| (now + 40.0, movement)));
        }
        sent.extend(emitter.flush(at(270.0)).map(|movement| (310.0, movement)));
        let mut rig = Rig::new().send(sent).until(310.0);
        rig.players.leave("p", at(310.0));
        let rig = rig.until(2000.0);
        assert_near(rig.last().position.x, 270.0, 0.5);
        assert_near(rig.most(|drawn| drawn.position.x), 270.0, 0.5);
    }
}
