//! Servers that speak neither V1 nor V2.

use sync_core::*;

use crate::rig::{assert_near, assert_within, at, east, ticks};
use crate::world::{Players, World};

#[derive(Clone, Copy, Debug)]
enum Call {
    Set,
    Snapshot,
}

impl Call {
    const BOTH: [Self; 2] = [Self::Set, Self::Snapshot];

    fn send(self, world: &mut World, sent: f64, state: impl Into<EntityState<'static, &'static str>>) {
        match self {
            Self::Set => world.set(sent, "p", state),
            Self::Snapshot => world.snapshot(sent, vec![("p", state.into())], SnapshotOptions::default()),
        }
    }

    fn remove(self, world: &mut World, sent: f64) {
        match self {
            Self::Set => world.send(sent, |players, now| players.leave("p", now)),
            Self::Snapshot => world.snapshot::<Pose>(sent, vec![], SnapshotOptions::default()),
        }
    }

    fn now(self, players: &mut Players, x: f64, t: f64, now: LocalTime) -> Result<Outcome, IngestError> {
        let t = DataTime::from_millis(t);
        match self {
            Self::Set => players.set("p", (x, 0.0), Some(t), now),
            Self::Snapshot => players.snapshot([("p", (x, 0.0))], SnapshotOptions::default().t(t), now),
        }
    }
}

#[test]
fn follows_evenly_and_never_overshoots() {
    for (call, interval) in Call::BOTH.into_iter().flat_map(|it| [16.0, 50.0, 100.0].map(|ms| (it, ms))) {
        let mut world = World::new();
        ticks(0.0, 4001.0, interval).for_each(|time| call.send(&mut world, time, east(time)));
        ticks(interval, 4001.0, interval)
            .for_each(|time| call.send(&mut world, 6000.0 + time, east(4000.0 + time)));
        world.until(12_000.0);
        println!("{call:?} every {interval} ms");
        assert_within(world.speeds("p", 2000.0..3900.0), 170.0, 230.0);
        assert_within(world.speeds("p", 6500.0..9900.0), 170.0, 230.0);
        assert!(world.speeds("p", 0.0..12_000.0).0 > -1e-6);
        assert_near(world.at("p", 5000.0).position.x, 800.0, 0.01);
        assert_near(world.last("p").position.x, 1600.0, 0.01);
        assert!(world.at("p", 9000.0).position.x > east(7000.0 - 130.0 - interval).0);
    }
}

#[test]
fn t_may_count_milliseconds_seconds_or_ticks() {
    for (call, unit) in Call::BOTH.into_iter().flat_map(|it| [1.0, 1000.0, 50.0].map(|ms| (it, ms))) {
        let mut world = World::new();
        for time in ticks(0.0, 8000.0, 50.0) {
            world.send(time, move |players, now| {
                _ = call.now(players, east(time).0, time / unit, now).unwrap()
            });
        }
        world.until(7900.0);
        println!("{call:?} in units of {unit} ms");
        assert_within(world.speeds("p", 4000.0..7900.0), 180.0, 220.0);
        let last = world.last("p");
        assert_near(east(last.data_time.unwrap().as_millis() * unit).0, last.position.x, 0.5);
    }
}

#[test]
fn an_overtaken_state_is_stale_and_a_restarted_clock_is_followed() {
    for call in Call::BOTH {
        let mut world = World::new();
        assert_eq!(call.now(&mut world.players, 10.0, 9000.0, at(0.0)), Ok(Outcome::Accepted));
        assert_eq!(call.now(&mut world.players, 500.0, 8950.0, at(5.0)), Ok(Outcome::Stale));
        world.until(3000.0);
        assert_eq!((world.last("p").position.x, world.players.stats().stale_messages), (10.0, 1));
        assert_eq!(call.now(&mut world.players, 20.0, 0.0, at(3000.0)), Ok(Outcome::Accepted));
        world.until(6000.0);
        assert_near(world.last("p").position.x, 20.0, 0.01);
    }
}

#[test]
fn a_stall_is_caught_up_without_a_step_back() {
    for call in Call::BOTH {
        let mut world = World::new();
        for time in ticks(0.0, 9000.0, 50.0) {
            if time == 4000.0 {
                world.stall_until(4400.0);
            }
            call.send(&mut world, time, east(time));
        }
        world.until(9000.0);
        assert_within(world.speeds("p", 1000.0..9000.0), -1e-6, 370.0);
        assert!(world.last("p").position.x > east(9000.0 - 220.0).0, "{call:?}");
    }
}

#[test]
fn data_and_animation_change_where_the_position_changed() {
    for call in Call::BOTH {
        let mut world = World::new();
        for time in ticks(0.0, 3000.0, 50.0) {
            let (data, key) = if time < 2000.0 { ("whole", "walk") } else { ("hurt", "limp") };
            call.send(&mut world, time, EntityState::new(east(time)).with_data(data).with_animation(key));
        }
        // What is left out keeps its last value.
        call.send(&mut world, 3000.0, east(3000.0));
        world.until(4000.0);
        let frames = world.frames_of("p");
        assert_eq!((frames[0].data, frames[0].animation.as_deref()), (Some("whole"), Some("walk")));
        for seen in frames {
            let wanted = if seen.position.x < east(2000.0).0 { ("whole", "walk") } else { ("hurt", "limp") };
            assert_eq!(seen.data.zip(seen.animation.as_deref()), Some(wanted), "{call:?} {seen:?}");
        }
        assert_eq!(world.changes_of("p"), ["joined", "data", "animation", "data", "animation"]);
    }
}

#[test]
fn the_data_of_a_standing_entity_changes_too() {
    for call in Call::BOTH {
        let mut world = World::new();
        for (time, name) in [(0.0, "Ada"), (5000.0, "Bo"), (5001.0, "Cleo")] {
            call.send(&mut world, time, EntityState::new((5, 6)).with_data(name));
        }
        world.until(5400.0);
        assert_eq!(
            (world.at("p", 4000.0).data, world.last("p").data),
            (Some("Ada"), Some("Cleo")),
            "{call:?}"
        );
    }
}

#[test]
fn a_player_who_sends_messages_can_be_given_data() {
    let mut players = Players::with_data(Config::default());
    assert_eq!(players.set_data("p", "Ada", None, at(0.0)), Ok(Outcome::Absent));
    players.join("p", at(0.0)).unwrap();
    assert_eq!(players.set_data("p", "Ada", None, at(0.0)), Ok(Outcome::Accepted));
    players.ingest(&Message::new("p", Movement::v1([(5, 6)])), at(0.0)).unwrap();
    assert_eq!(players.advance(at(0.0)).get("p").unwrap().data, Some(&"Ada"));
}

#[test]
fn one_that_is_removed_is_drawn_to_its_end_and_may_return_at_any_moment() {
    for (call, away) in Call::BOTH.into_iter().flat_map(|it| [10.0, 100.0, 400.0, 5000.0].map(|ms| (it, ms)))
    {
        let mut world = World::new();
        ticks(0.0, 2001.0, 50.0).for_each(|time| call.send(&mut world, time, east(time)));
        call.remove(&mut world, 2050.0);
        call.send(&mut world, 2050.0 + away, (-900.0, 0.0));
        world.until(9000.0);
        println!("{call:?}, away for {away} ms");
        let xs = Vec::from_iter(world.frames_of("p").iter().map(|seen| seen.position.x));
        assert!(xs.iter().any(|&x| x > 396.0) && xs.iter().all(|&x| x >= 0.0 || x == -900.0));
        assert_eq!((world.last("p").position.x, world.last("p").time), (-900.0, 9000.0));
        assert!(away < 400.0 || world.changes_of("p") == ["joined", "left", "joined"]);
    }
}

#[test]
fn a_teleport_is_not_slid_through() {
    for call in Call::BOTH {
        let mut world = World::new();
        for time in ticks(0.0, 2000.0, 50.0) {
            let y = if time < 1000.0 { 0.0 } else { 50.0 };
            call.send(&mut world, time, EntityState::new((east(time).0, y)).with_teleport(time == 1000.0));
        }
        world.until(3000.0);
        let frames = world.frames_of("p");
        assert!(frames.iter().all(|seen| seen.position.y == 0.0 || seen.position.y == 50.0), "{call:?}");
        assert_eq!(Vec::from_iter(frames.iter().filter_map(|seen| seen.snapped)), [SnapReason::Teleport]);
    }
}

#[test]
fn a_rider_stays_on_its_platform() {
    let mut world = World::new();
    for time in ticks(0.0, 5000.0, 50.0) {
        if time == 3000.0 {
            world.stall_until(3300.0);
        }
        let rider = (time >= 1000.0).then(|| ("rider", east(time)));
        let entities = Vec::from_iter(rider.into_iter().chain([("platform", east(time))]));
        world.snapshot(time, entities, SnapshotOptions::default());
    }
    world.until(6000.0);
    for rider in world.frames_of("rider") {
        assert_near(rider.position.x, world.at("platform", rider.time).position.x, 0.01);
    }
}

#[test]
fn a_snapshot_removes_only_its_own_group_and_only_if_asked() {
    let (mut world, options) = (World::new(), SnapshotOptions::default());
    world.set(0.0, "single", (0, 0));
    world.snapshot(0.0, vec![("coin", (1, 1))], options.group("coins"));
    world.snapshot(0.0, vec![("ada", (2, 2)), ("bob", (3, 3))], options);
    world.snapshot(500.0, vec![("ada", (4, 4))], options.remove_missing(false));
    world.snapshot(1500.0, vec![("ada", (5, 5))], options);
    world.until(3000.0);
    assert_within((world.last("bob").time, world.last("bob").time), 1540.0, 1900.0);
    assert!(["single", "coin", "ada"].iter().all(|id| world.last(id).time == 3000.0));
}

#[test]
fn the_local_player_is_left_out() {
    let mut players = RemotePlayers::new(Config::builder().local_id(Some("me")).build().unwrap());
    assert_eq!(players.set("me", (0, 0), None, at(0.0)), Ok(Outcome::LocalPlayer));
    players.snapshot([("me", (0, 0)), ("you", (1, 1))], SnapshotOptions::default(), at(0.0)).unwrap();
    assert_eq!(Vec::from_iter(players.advance(at(500.0)).samples().map(|sample| sample.id)), ["you"]);
}

#[test]
fn a_refused_call_names_the_cause_and_changes_nothing() {
    let mut world = World::with(Config::builder().limits(Limits::default().with_max_players(3)));
    let (options, now) = (SnapshotOptions::default(), at(0.0));
    let players = &mut world.players;
    players.snapshot([("p", (1, 1))], options, now).unwrap();
    let long = "k".repeat(129);
    let refusals = [
        (
            players.snapshot([("q", (9.0, 9.0)), ("p", (f64::NAN, 0.0))], options, now),
            "entity 1 of the snapshot: `x`",
        ),
        (players.snapshot(["q", "r", "s"].map(|id| (id, (9, 9))), options, now), "3 players"),
        (players.snapshot([("q", (9, 9))], options.t(DataTime::from_millis(f64::NAN)), now), "time"),
        (players.snapshot([("q", (9, 9))], options.group(&long), now), "`group`"),
        (players.set("q", (0.0, 1e30), None, now), "`y`"),
        (players.set("q", EntityState::new((9, 9)).with_animation(&long), None, now), "`animation`"),
        (players.set(&long, (9, 9), None, now), "`id`"),
    ];
    for (result, cause) in refusals {
        let text = result.unwrap_err().to_string();
        assert!(text.contains(cause), "{text}");
    }
    world.until(1000.0);
    assert_eq!((world.changes.len(), world.last("p").position), (1, Vec2::new(1.0, 1.0)));
}

#[test]
fn after_a_hidden_tab_the_present_is_shown_and_cues_tell_how_late_they_are() {
    for call in Call::BOTH {
        let mut world = World::new();
        for time in ticks(0.0, 8000.0, 50.0) {
            call.send(&mut world, time, east(time));
            world.send(time, move |players, now| _ = players.cue("p", time as u32, None, now).unwrap());
        }
        world.until(2000.0);
        world.hide_until(7000.0);
        let frame = world.players.advance(at(7000.0));
        let shown = frame.get("p").unwrap().position.x / 0.2;
        assert_within((shown, shown), 6750.0, 6960.0);
        assert!(frame.cues().count() > 90);
        frame.cues().for_each(|due| assert_near(due.late_ms, shown - f64::from(*due.cue), 60.0));
    }
}

#[test]
fn an_extrapolated_fall_is_held_at_the_floor_and_goes_on_from_there() {
    const FLOOR: f64 = 1000.0;
    let lowest = |walls| {
        let mut world = World::with(Config::builder().silence(Silence::Stall));
        world.walls = walls;
        for time in ticks(0.0, 4000.0, 50.0) {
            if time == 2000.0 {
                world.stall_until(2400.0);
            }
            world.set(time, "p", (0.0, (time * 0.5).min(FLOOR)));
        }
        world.until(4000.0);
        assert_near(world.last("p").position.y, FLOOR, 0.01);
        let ys = Vec::from_iter(world.frames_of("p").iter().map(|seen| seen.position.y));
        (ys.iter().copied().fold(0.0, f64::max), ys.array_windows().map(|[a, b]| a - b).fold(0.0, f64::max))
    };
    assert!(lowest(|position| position).0 > FLOOR + 20.0);
    let (y, bounce) = lowest(|position| Vec2::new(position.x, position.y.min(FLOOR)));
    assert!(y <= FLOOR && bounce < 0.5, "it fell to {y}, and rose by {bounce} in a frame");
}
