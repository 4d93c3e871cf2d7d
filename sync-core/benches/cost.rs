//! What a frame and a message cost, as ratios to a floor measured in the same run.
//!
//! `cargo bench -p sync-core` prints the table, and fails if a ratio is past its limit. The harness
//! is our own because a frame can only be timed between untimed deliveries of messages.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use sync_core::*;

const FRAMES_PER_TICK: u32 = 6;
const FRAME_MS: f64 = 100.0 / FRAMES_PER_TICK as f64;
/// Until every window is full.
const WARM_UP_TICKS: u32 = 150;
const ROUNDS: usize = 15;
const TICKS_PER_ROUND: u32 = 5;

#[derive(Clone, Copy, PartialEq)]
enum Crowd {
    Moving,
    Standing,
    /// They move, with an angle, a state and two values.
    WithChannels,
    /// They move, on one shared timeline.
    Together,
}

struct Room {
    players: RemotePlayers,
    ids: Vec<String>,
    crowd: Crowd,
    tick: u32,
}

impl Room {
    /// Players who run in circles, and send five points at 10 Hz.
    fn new(count: usize, crowd: Crowd, ticks: u32) -> Self {
        let ids = (0..count).map(|player| format!("player-{player}")).collect();
        let config = Config::builder().shared_timeline((crowd == Crowd::Together).then_some("world"));
        let mut room = Self { players: RemotePlayers::new(config.build().unwrap()), ids, crowd, tick: 0 };
        room.play(ticks);
        room
    }

    fn message(&self, player: usize) -> Message {
        let start = f64::from(self.tick) * 100.0;
        let points = [0.0, 25.0, 50.0, 75.0, 100.0].map(|offset| {
            let angle = (start + offset) / 500.0 + player as f64;
            let pose = Pose::from(Vec2::new(angle.cos(), angle.sin()) * 100.0);
            match self.crowd {
                Crowd::Standing => Point::new(offset, Vec2::ZERO),
                Crowd::WithChannels => Point::new(
                    offset,
                    pose.with_angle(angle).with_state(1).with_values(&[angle, 1.0]).unwrap(),
                ),
                Crowd::Moving | Crowd::Together => Point::new(offset, pose),
            }
        });
        Message::new(
            &self.ids[player],
            Movement::v2(self.tick, 100.0, points).with_t(DataTime::from_millis(start)),
        )
    }

    /// Nanoseconds per player and frame, and per message.
    fn play(&mut self, ticks: u32) -> (f64, f64) {
        let (mut advancing, mut ingesting) = (0.0, 0.0);
        for _ in 0..ticks {
            for frame in 0..FRAMES_PER_TICK {
                let now = LocalTime::from_millis(f64::from(self.tick * FRAMES_PER_TICK + frame) * FRAME_MS);
                // Each player's messages come in one of three frames, by turns: 33 ms of jitter.
                let is_due = |player: &usize| {
                    (*player as u32 + self.tick * self.tick) % 3 + *player as u32 % 4 == frame
                };
                let messages =
                    Vec::from_iter((0..self.ids.len()).filter(is_due).map(|player| self.message(player)));
                ingesting += time(|| {
                    messages.iter().for_each(|message| _ = black_box(self.players.ingest(message, now)))
                });
                advancing += time(|| {
                    self.players.advance(now).samples().for_each(|sample| _ = black_box(sample.position))
                });
            }
            self.tick += 1;
        }
        let updates = f64::from(ticks) * self.ids.len() as f64;
        (advancing / updates / f64::from(FRAMES_PER_TICK), ingesting / updates)
    }
}

fn time(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e9
}

/// Nanoseconds per point.
fn bare_lerp(count: usize) -> f64 {
    let ends = vec![(Vec2::new(1.0, 2.0), Vec2::new(3.0, 5.0)); count];
    let (mut drawn, repeats) = (vec![Vec2::ZERO; count], 1_000_000 / count);
    let all = time(|| {
        for _ in 0..repeats {
            let share = black_box(0.3);
            drawn
                .iter_mut()
                .zip(black_box(&ends))
                .for_each(|(drawn, &(from, to))| *drawn = from + (to - from) * share);
            black_box(&mut drawn);
        }
    });
    all / (repeats * count) as f64
}

/// The median of each measure. They are taken by turns, so that a busy spell slows all alike.
fn medians<const N: usize>(mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let rounds = [(); ROUNDS].map(|()| round());
    std::array::from_fn(|measure| {
        *rounds.map(|round| round[measure]).select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    })
}

fn main() -> ExitCode {
    let mut checks = Vec::new();
    println!("players   lerp ns   advance ns   standing ns   channels ns   shared ns   ingest ns");
    let [_, thousand, ten_thousand] = [100, 1000, 10_000].map(|count| {
        let crowds = [Crowd::Moving, Crowd::Standing, Crowd::WithChannels, Crowd::Together];
        let mut rooms = crowds.map(|crowd| Room::new(count, crowd, WARM_UP_TICKS));
        let [lerp, advance, stand, channels, shared, ingest] = medians(|| {
            let [moving, standing, channels, shared] =
                rooms.each_mut().map(|room| room.play(TICKS_PER_ROUND));
            [bare_lerp(count), moving.0, standing.0, channels.0, shared.0, moving.1]
        });
        println!(
            "{count:7} {lerp:9.2} {advance:12.1} {stand:13.1} {channels:13.1} {shared:11.1} {ingest:11.0}"
        );
        for (name, cost) in [("advance", advance), ("with channels", channels), ("shared", shared)] {
            checks.push((format!("{name} over a bare lerp, {count} players"), cost / lerp, 100.0));
        }
        checks.push((format!("standing over moving, {count} players"), stand / advance, 1.0));
        advance
    });
    checks.push(("a player among 10000 over one among 1000".into(), ten_thousand / thousand, 3.0));
    let (mut young, mut old) =
        (Room::new(100, Crowd::Moving, WARM_UP_TICKS), Room::new(100, Crowd::Moving, 36_000));
    let [early, late] = medians(|| [young.play(TICKS_PER_ROUND).1, old.play(TICKS_PER_ROUND).1]);
    checks.push(("ingest after an hour over ingest after 15 s".into(), late / early, 1.5));

    println!();
    for (name, ratio, limit) in &checks {
        println!("{name:50} {ratio:6.2}  (limit {limit}){}", if ratio <= limit { "" } else { "  OVER" });
    }
    if checks.iter().all(|(_, ratio, limit)| ratio <= limit) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
