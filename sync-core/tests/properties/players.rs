use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use sync_core::*;

use crate::any::{Shape, coordinate, pose, shape};
use crate::seeded;

const MAX_ANCHORS: usize = 24;
const IDS: [&str; 2] = ["a", "b"];

#[derive(Clone, Debug)]
enum Call {
    Ingest {
        id: &'static str,
        shape: Shape,
        seq_change: i32,
        t_error: Option<f64>,
        allow_hard_snap: bool,
    },
    Advance,
    Leave(&'static str),
    Join(&'static str),
    Cue(&'static str, Option<f64>),
    Configure(Option<&'static str>, Config),
    Set(&'static str, EntityState<'static>, Option<f64>),
    Snapshot {
        entities: Vec<(&'static str, EntityState<'static>)>,
        group: &'static str,
        remove: bool,
        t_error: Option<f64>,
    },
    Launch(&'static str, Projectile<'static>),
    Hit(&'static str, (f64, f64)),
    Constrain(f64),
}

fn config() -> impl Strategy<Value = Config> {
    let delay = prop_oneof![Just(Delay::Adaptive), (0.0..900.0).prop_map(Delay::Fixed)];
    let readings = (
        select(&[Timestamps::Auto, Timestamps::Trust, Timestamps::Ignore][..]),
        select(&[V1Reading::Auto, V1Reading::Orders, V1Reading::Positions][..]),
    );
    let sizes = (select(&[1e-9, 200.0, 200.0, 1e15][..]), select(&[0.0, 150.0, 150.0, 1e15][..]));
    (delay, readings, sizes, option::weighted(0.2, 1.0..500.0), option::weighted(0.3, select(&IDS[..])))
        .prop_map(|(delay, (timestamps, v1), (speed, extrapolation), wrap, timeline)| {
            let config = Config::builder()
                .delay(delay)
                .timestamps(timestamps)
                .v1_reading(v1)
                .shared_timeline(timeline);
            let config = config
                .speed_px_per_second(speed)
                .max_extrapolation_ms(extrapolation)
                .wrap_x(wrap.map(|size| 0.0..size));
            config
                .limits(Limits::default().with_max_anchors(MAX_ANCHORS))
                .rejoin_guard_ms(300.0)
                .build()
                .unwrap()
        })
}

fn ingest() -> impl Strategy<Value = Call> {
    let seq_change = prop_oneof![12 => Just(1), 3 => -3..6, 1 => any::<i32>()];
    let t_error = prop_oneof![6 => -150.0..0.0, 2 => -5000.0..5000.0, 1 => -1e300..1e300];
    (select(&IDS[..]), shape(), seq_change, option::weighted(0.8, t_error), proptest::bool::weighted(0.95))
        .prop_map(|(id, shape, seq_change, t_error, allow_hard_snap)| Call::Ingest {
            id,
            shape,
            seq_change,
            t_error,
            allow_hard_snap,
        })
}

fn any_call() -> impl Strategy<Value = Call> {
    prop_oneof![
        20 => ingest(),
        20 => Just(Call::Advance),
        1 => select(&IDS[..]).prop_map(Call::Leave),
        1 => select(&IDS[..]).prop_map(Call::Join),
        1 => (select(&IDS[..]), option::of(-1e4..1e4)).prop_map(|(id, t)| Call::Cue(id, t)),
        1 => (option::of(select(&IDS[..])), config()).prop_map(|(id, config)| Call::Configure(id, config)),
    ]
}

/// The calls for servers that have their own kind of messages.
fn entity_call() -> impl Strategy<Value = Call> {
    let (id, vector) = (|| select(&IDS[..]), || (coordinate(), coordinate()));
    let t_error = || option::of(prop_oneof![8 => -50.0..0.0, 2 => -5000.0..5000.0, 1 => -1e300..1e300]);
    let state = || {
        (pose(), id(), proptest::bool::weighted(0.1)).prop_map(|(pose, key, is_teleport)| {
            EntityState::new(pose).with_animation(key).with_data(()).with_teleport(is_teleport)
        })
    };
    let snapshot = (vec((id(), state()), 0..4), select(&["", "", "", "other"][..]), any::<bool>(), t_error());
    let projectile = (vector(), vector(), vector(), id(), prop_oneof![Just(0.0), 0.0..500.0]).prop_map(
        |(muzzle, velocity, acceleration, shooter, duration)| {
            let projectile = Projectile::new(muzzle, velocity).with_acceleration(acceleration);
            projectile.by(shooter).with_duration_ms(duration).with_data(())
        },
    );
    prop_oneof![
        10 => Just(Call::Advance),
        6 => (id(), state(), t_error()).prop_map(|(id, state, t)| Call::Set(id, state, t)),
        10 => snapshot.prop_map(|(entities, group, remove, t_error)| Call::Snapshot { entities, group, remove, t_error }),
        2 => (select(&["a", "c", "c"][..]), projectile).prop_map(|(id, it)| Call::Launch(id, it)),
        1 => vector().prop_map(|at| Call::Hit("c", at)),
        1 => coordinate().prop_map(Call::Constrain),
        8 => any_call(),
    ]
}

fn usual_wait() -> impl Strategy<Value = f64> {
    prop_oneof![2 => Just(0.0), 12 => 0.0..60.0, 1 => 0.0..3000.0]
}

fn any_wait() -> impl Strategy<Value = f64> {
    prop_oneof![60 => usual_wait(), 1 => -1e4..0.0, 1 => -1e13..1e13, 1 => Just(1e-12)]
}

#[derive(Default)]
struct Run {
    players: RemotePlayers,
    now: f64,
    seqs: [u32; 2],
}

impl Run {
    fn with(config: Config) -> Self {
        Self { players: RemotePlayers::new(config), ..Self::default() }
    }

    /// Makes any call but `advance`, and gives the message and the outcome if there are any.
    fn call(&mut self, call: &Call) -> Option<(Message, Outcome)> {
        let now = LocalTime::from_millis(self.now);
        let stamp = |error: &f64| DataTime::from_millis(self.now + error);
        match call {
            Call::Ingest { id, shape, seq_change, t_error, allow_hard_snap } => {
                let seq = &mut self.seqs[usize::from(*id == IDS[1])];
                *seq = seq.wrapping_add_signed(*seq_change);
                let message = Message::new(*id, shape.movement(*seq, t_error.map(|error| self.now + error)));
                let options = IngestOptions::default().allow_hard_snap(*allow_hard_snap);
                return self
                    .players
                    .ingest_with(&message, now, options)
                    .ok()
                    .map(|outcome| (message, outcome));
            }
            Call::Advance => {}
            Call::Leave(id) => self.players.leave(id, now),
            Call::Join(id) => self.players.join(id, now).unwrap(),
            Call::Cue(id, t) => _ = self.players.cue(id, (), t.map(DataTime::from_millis), now).unwrap(),
            Call::Configure(None, config) => self.players.set_config(config.clone()),
            Call::Configure(Some(id), config) => self.players.set_config_for(id, Some(config.clone())),
            Call::Set(id, state, t) => _ = self.players.set(id, state.clone(), t.as_ref().map(stamp), now),
            Call::Snapshot { entities, group, remove, t_error } => {
                let options = SnapshotOptions::default().group(group).remove_missing(*remove);
                let options = t_error.iter().map(stamp).fold(options, SnapshotOptions::t);
                self.players.snapshot(entities.clone(), options, now).unwrap();
            }
            Call::Launch(id, projectile) => _ = self.players.launch(id, projectile.clone(), now),
            Call::Hit(id, position) => _ = self.players.hit(id, *position, now).unwrap(),
            Call::Constrain(x) => _ = self.players.constrain(|sample| Vec2::new(*x, sample.position.y)),
        }
        None
    }

    fn advance(&mut self) -> Frame<'_> {
        self.players.advance(LocalTime::from_millis(self.now))
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_calls_give_finite_samples_bounded_memory_and_orderly_changes(config in config(), calls in prop_oneof![vec((any_wait(), any_call()), 0..200), vec((any_wait(), entity_call()), 0..200)]) {
        let (mut run, mut present) = (Run::with(config), Vec::<String>::new());
        for (wait, call) in calls {
            run.now += wait;
            run.call(&call);
            for kept in IDS.iter().filter_map(|id| run.players.inspect(id)) {
                prop_assert!(kept.shown.len() + kept.scheduled.len() <= MAX_ANCHORS + 3);
            }
            let Call::Advance = call else { continue };
            let frame = run.advance();
            for change in frame.changes() {
                let (Change::Joined { id } | Change::Left { id } | Change::Cue { id, .. } | Change::Data { id, .. } | Change::Animation { id, .. }) = change else { unreachable!() };
                prop_assert_eq!(present.iter().any(|other| other == id), change != Change::Joined { id });
                match change {
                    Change::Joined { .. } => present.push(id.to_owned()),
                    Change::Left { .. } => present.retain(|other| other != id),
                    _ => {}
                }
            }
            prop_assert_eq!(frame.samples().count(), present.len());
            for sample in frame {
                let vectors = [sample.position, sample.velocity, sample.last_known_position].map(|vector| vector.x + vector.y);
                let others = [sample.blend_weight, sample.angle.unwrap_or_default(), sample.data_time.unwrap_or_default().as_millis()];
                prop_assert!(vectors.iter().chain(&others).chain(sample.values).all(|number| number.is_finite()), "{:?}", sample);
            }
        }
    }

    #[test]
    fn a_dropped_message_changes_no_position(
        config in config(),
        calls in vec((usual_wait(), any_call(), option::of((shape(), 0..3_u32))), 0..150),
    ) {
        let (mut clean, mut haunted) = (Run::with(config.clone()), Run::with(config));
        // The last accepted message and its time, while a lower `seq` could not be a restart.
        let mut last: Option<(Message, f64)> = None;
        for (wait, call, ghost) in calls {
            (clean.now, haunted.now) = (clean.now + wait, haunted.now + wait);
            if let (Some((shape, back)), Some((real, _))) = (ghost, last.as_ref().filter(|last| clean.now - last.1 < 999.0)) {
                let old = shape.movement(real.movement().seq().unwrap().wrapping_sub(back), real.movement().t().map(DataTime::as_millis));
                if old.seq().is_some() {
                    let outcome = haunted.players.ingest(&Message::new(real.id(), old), LocalTime::from_millis(clean.now));
                    prop_assert!(matches!(outcome, Ok(Outcome::Stale | Outcome::Empty)), "{:?}", outcome);
                }
            }
            let outcome = clean.call(&call);
            prop_assert_eq!(&outcome, &haunted.call(&call));
            match (outcome, call) {
                (Some((message, Outcome::Accepted)), _) if message.movement().seq().is_some() => last = Some((message, clean.now)),
                (_, Call::Leave(_)) => last = None,
                (_, Call::Advance) => prop_assert_eq!(Vec::from_iter(clean.advance()), Vec::from_iter(haunted.advance())),
                _ => {}
            }
        }
    }

    #[test]
    fn a_channel_that_never_changes_changes_no_motion(calls in vec((usual_wait(), prop_oneof![1 => ingest(), 4 => Just(Call::Advance)]), 0..300)) {
        let (mut source, mut twins) = (Run::default(), [RemotePlayers::default(), RemotePlayers::default()]);
        for (wait, call) in calls {
            source.now += wait;
            let now = LocalTime::from_millis(source.now);
            if let Some((message, _)) = source.call(&call) {
                for (twin, state) in twins.iter_mut().zip([None, Some(1)]) {
                    let mut json = serde_json::json!(message);
                    for point in json["moveList"].as_array_mut().unwrap() {
                        *point = serde_json::json!({"x": point["x"], "y": point["y"], "offsetMs": point["offsetMs"], "state": state});
                    }
                    twin.ingest(&serde_json::from_value(json)?, now)?;
                }
            }
            if let Call::Advance = call {
                let [plain, channelled] = twins.each_mut().map(|twin| {
                    let motion = |s: Sample| (s.position, s.velocity, s.moving, s.facing, s.blend_weight, s.snapped, s.motion_state, s.data_time);
                    Vec::from_iter(twin.advance(now).samples().map(motion))
                });
                prop_assert_eq!(plain, channelled);
            }
        }
    }

    #[test]
    fn teleports_aside_nothing_snaps_unless_it_is_both_stale_and_drifting(
        calls in vec((usual_wait(), prop_oneof![ingest(), Just(Call::Advance)]), 0..150),
    ) {
        let never_stale = Config::builder().stale_threshold_ms(1e15).hard_snap_distance(0.0);
        let never_drifting = Config::builder().stale_threshold_ms(0.0).hard_snap_distance(1e15);
        for config in [never_stale, never_drifting] {
            let (mut run, mut teleported) = (Run::with(config.max_extrapolation_ms(0.0).build()?), false);
            for (wait, call) in &calls {
                run.now += wait;
                teleported |= run.call(call).is_some_and(|(message, _)| message.movement().teleports() > 0);
                if let Call::Advance = call {
                    for reason in run.advance().samples().filter_map(|sample| sample.snapped) {
                        prop_assert!(teleported && reason == SnapReason::Teleport);
                    }
                }
            }
        }
    }

    /// The same rule with the default thresholds, judged from outside: the sender is honest about
    /// time, so silence and lateness are known, and how far a player snapped can be seen.
    #[test]
    fn with_the_defaults_a_snap_follows_a_stall_and_covers_a_distance(
        ticks in vec(((-60.0..60.0, -60.0..60.0), prop_oneof![30 => 0.0..80.0, 1 => 0.0..2500.0], proptest::bool::weighted(0.9)), 20..120),
    ) {
        let (mut place, mut arrives, mut arrivals) = (Vec2::ZERO, 0.0_f64, Vec::new());
        for (seq, (step, transit, is_delivered)) in (0..).zip(ticks) {
            let (start, from) = (f64::from(seq) * 100.0, place);
            (place, arrives) = (from + Vec2::from(step), arrives.max(start + 100.0 + transit));
            let sent = Movement::v2(seq, 100.0, [Point::new(0.0, from), Point::new(100.0, place)]).with_t(DataTime::from_millis(start));
            arrivals.extend(is_delivered.then_some((arrives, sent)));
        }
        let (mut players, mut arrivals) = (RemotePlayers::default(), arrivals.into_iter().peekable());
        let (mut heard, mut before) = (0.0, None::<(Vec2, f64)>);
        for now in (0..(arrives as u32 + 2000)).step_by(20).map(f64::from) {
            let (mut silence, mut starts) = (0.0_f64, Vec::new());
            while let Some((at, sent)) = arrivals.next_if(|arrival| arrival.0 <= now) {
                (silence, heard) = (silence.max(at - heard), at);
                starts.push(sent.points()[0].pose().position());
                players.ingest(&Message::new("p", sent), LocalTime::from_millis(at))?;
            }
            let Some(sample) = players.advance(LocalTime::from_millis(now)).samples().next() else { continue };
            if let (Some(_), Some((position, shown))) = (sample.snapped, before) {
                let is_stale = silence > 600.0 || now - 100.0 - shown > 500.0;
                let is_drifting = starts.iter().chain([&sample.position]).any(|place| place.distance(position) > 200.0);
                prop_assert!(is_stale && is_drifting, "at {}: stale {}, drifting {}", now, is_stale, is_drifting);
            }
            before = Some((sample.position, sample.data_time.unwrap().as_millis()));
        }
    }
}
