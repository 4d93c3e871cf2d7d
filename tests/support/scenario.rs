//! A sender, a link and a watcher, with every rate and unit open to change.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::{Config, DataTime, LocalTime, Message, Movement, Point, RemotePlayers, Vec2};
use sync_lab::{Carrier, Link, Score};

use crate::truth::{Motion, Truth};

const SERVER_EPOCH_MS: f64 = 1.79e12;
const CLIENT_START_MS: f64 = 5000.0;
const CLOCK_SKEW: f64 = 1.0002;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    /// V2: the last interval as five timed points.
    Path,
    /// The same, but nothing once the player has stood for two intervals.
    Quiet,
    /// V2: one point.
    Point,
    /// V1: one point.
    V1,
    /// V1: the last interval as five points.
    V1Trail,
}

/// What the server puts in `t`.
#[derive(Clone, Copy, Debug)]
pub enum Stamp {
    Exact,
    Absent,
    /// A clock that moves in steps of this many milliseconds.
    Coarse(f64),
    /// When the message reached the server, over the uplink.
    OnReceipt,
    Seconds,
    WholeSeconds,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub wire: Wire,
    pub motion: Motion,
    pub link: Link,
    pub stamp: Stamp,
    /// From the sender to the server.
    pub uplink: Option<Link>,
    /// A server that forwards only on its own ticks.
    pub relay_hz: Option<f64>,
    pub send_hz: f64,
    pub fps: f64,
    pub speed: f64,
    /// Both axes wrap from 0 to this.
    pub wrap: Option<f64>,
    pub length_ms: f64,
    pub config: Config,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            wire: Wire::Path,
            motion: Motion::Keys,
            link: Link::MOBILE,
            stamp: Stamp::Exact,
            uplink: None,
            relay_hz: None,
            send_hz: 10.0,
            fps: 60.0,
            speed: 200.0,
            wrap: None,
            length_ms: 120_000.0,
            config: Config::default(),
        }
    }
}

/// A message, and when it reaches the watcher on the server's clock.
pub type Arrival = (f64, Message);

impl Scenario {
    /// The mean over six seeds.
    pub fn score(&self) -> Score {
        Score::combine(&Vec::from_iter((0..6).map(|seed| self.score_seed(seed)))).unwrap()
    }

    pub fn score_seed(&self, seed: u64) -> Score {
        let (truth, drawn) = self.play(seed);
        truth.score(&drawn)
    }

    pub fn truth(&self, seed: u64) -> Truth {
        Truth::new(self.motion, self.speed, self.length_ms, &mut Pcg64Mcg::seed_from_u64(seed))
    }

    /// The truth, and each frame's time and position, unwrapped.
    pub fn play(&self, seed: u64) -> (Truth, Vec<(f64, Vec2)>) {
        let (truth, mut drawn) = (self.truth(seed), Vec::<(f64, Vec2)>::new());
        self.watch(
            &mut RemotePlayers::new(self.config.clone()),
            self.send("p1", &truth, seed),
            |time, players| {
                let Some(player) = players.get("p1") else { return };
                let last = drawn.last().map_or(Vec2::ZERO, |last| last.1);
                let unwrap = |value: f64, near: f64| {
                    self.wrap.map_or(value, |size| value + size * ((near - value) / size).round())
                };
                drawn.push((
                    time,
                    Vec2::new(unwrap(player.position.x, last.x), unwrap(player.position.y, last.y)),
                ));
            },
        );
        (truth, drawn)
    }

    /// Plays `arrivals` into `players`, and calls `see` after each frame.
    pub fn watch(
        &self,
        players: &mut RemotePlayers,
        mut arrivals: Vec<Arrival>,
        mut see: impl FnMut(f64, &RemotePlayers),
    ) {
        arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut arrivals, mut random) = (arrivals.into_iter().peekable(), Pcg64Mcg::seed_from_u64(0));
        let local = |time: f64| LocalTime::from_millis(CLIENT_START_MS + time * CLOCK_SKEW);
        for frame in 1..(self.length_ms * self.fps / 1000.0) as u32 {
            let time = (f64::from(frame) + random.random_range(-0.05..0.05)) * 1000.0 / self.fps;
            while let Some((at, message)) = arrivals.next_if(|arrival| arrival.0 <= time) {
                players.ingest(&message, local(at)).unwrap();
            }
            players.advance(local(time));
            see(time, players);
        }
    }

    /// What reaches the watcher of a player who moves as `truth` says.
    pub fn send(&self, id: &str, truth: &Truth, seed: u64) -> Vec<Arrival> {
        let (interval, mut idle_ticks) = (1000.0 / self.send_hz, 0);
        let mut uplink = self.uplink.map(|link| Carrier::new(link, !seed));
        let (mut seq, mut at_server) = (0, Vec::new());
        for now in (1..(self.length_ms / interval) as u32).map(|tick| f64::from(tick) * interval) {
            let offsets = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| share * interval);
            let path = offsets.map(|offset| self.report(truth.at(now - interval + offset)));
            idle_ticks = if path.iter().all(|place| *place == path[0]) { idle_ticks + 1 } else { 0 };
            if self.wire == Wire::Quiet && idle_ticks > 2 {
                continue;
            }
            seq += 1;
            let (movement, start) = match self.wire {
                Wire::Path | Wire::Quiet => (
                    Movement::v2(
                        seq,
                        interval,
                        offsets.into_iter().zip(path).map(|(at, place)| Point::new(at, place)),
                    ),
                    now - interval,
                ),
                Wire::Point => (Movement::v2(seq, 0.0, [Point::new(0.0, path[4])]), now),
                Wire::V1 => (Movement::v1([path[4]]), now),
                Wire::V1Trail => (Movement::v1(path), now - interval),
            };
            if let Some(received) = uplink.as_mut().map_or(Some(now), |uplink| uplink.carry(now)) {
                let forwarded =
                    self.relay_hz.map_or(received, |hz| (received * hz / 1000.0 + 1e-9).ceil() * 1000.0 / hz);
                at_server.push((forwarded, Message::new(id, self.stamped(movement, start, received))));
            }
        }
        at_server.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut link = Carrier::new(self.link, seed);
        // What a server forwards on one tick travels as one packet.
        let packets = at_server
            .chunk_by(|a, b| a.0 == b.0)
            .filter_map(|packet| Some((link.carry(packet[0].0)?, packet)));
        packets
            .flat_map(|(at, packet)| packet.iter().map(move |(_, message)| (at, message.clone())))
            .collect()
    }

    /// Wrapped, and rounded to 0.001 px at 200 px/s.
    fn report(&self, place: Vec2) -> Vec2 {
        let grain = self.speed / 200_000.0;
        [place.x, place.y]
            .map(|value| (self.wrap.map_or(value, |size| value.rem_euclid(size)) / grain).round() * grain)
            .into()
    }

    fn stamped(&self, movement: Movement, start: f64, received: f64) -> Movement {
        let t = SERVER_EPOCH_MS + start;
        movement.clone().with_t(DataTime::from_millis(match self.stamp {
            Stamp::Absent => return movement,
            Stamp::Exact => t,
            Stamp::Coarse(step) => (t / step).floor() * step,
            Stamp::OnReceipt => (SERVER_EPOCH_MS + received).round(),
            Stamp::Seconds => t / 1000.0,
            Stamp::WholeSeconds => (t / 1000.0).floor(),
        }))
    }
}
