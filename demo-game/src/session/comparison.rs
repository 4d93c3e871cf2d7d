//! One player, from the same packets, shown three ways and scored against the truth.

use sync_core::{LocalTime, Movement, Pose, RemotePlayers, Stats};

use super::followers::{BUFFER_MS, FixedBuffer};
use super::picture::Picture;
use super::score::Score;
use super::series::Series;
use super::shot::Shot;
use super::truth::Truth;

pub const PLOTTED_MS: u32 = 8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Raw,
    Fixed,
    Sdk,
}

impl Method {
    pub const ALL: [Self; 3] = [Self::Raw, Self::Fixed, Self::Sdk];
}

#[derive(Default)]
pub struct Lane {
    pub picture: Picture,
    pub score: Score,
    /// In px/s.
    pub speeds: Series<f64, PLOTTED_MS>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrival {
    /// Since the one before.
    pub gap_ms: f64,
    /// How many were passed over to reach it. They are lost, or will come too late.
    pub skipped: u32,
}

#[derive(Default)]
pub struct Comparison {
    pub arrivals: Series<Arrival, PLOTTED_MS>,
    pub stats: Series<Stats, PLOTTED_MS>,
    lanes: [Lane; 3],
    truth: Truth,
    newest: Option<Pose>,
    seq: Option<u32>,
    buffer: FixedBuffer,
}

impl Comparison {
    pub fn lane(&self, method: Method) -> &Lane {
        &self.lanes[method as usize]
    }

    pub fn hear(&mut self, movement: &Movement, at: LocalTime) {
        let ahead = movement.seq().zip(self.seq).map_or(1, |(seq, newest)| seq.saturating_sub(newest));
        if ahead > 0 {
            self.seq = movement.seq();
        }
        let gap_ms = self.arrivals.last().map_or(0.0, |&(last, _)| at - last);
        self.arrivals.push(at, Arrival { gap_ms, skipped: ahead.saturating_sub(1) });
        self.newest = movement.points().last().map(|point| *point.pose()).or(self.newest);
        self.buffer.hear(movement, at);
    }

    /// A shot arrived. The SDK's lane waits for its [cue](Self::show_cue).
    pub fn hear_shot(&mut self, shot: Shot, at: LocalTime) {
        self.lanes[Method::Raw as usize].picture.shots.push(at, shot);
        self.lanes[Method::Fixed as usize].picture.shots.push(at + BUFFER_MS, shot);
    }

    pub fn show_cue(&mut self, shot: Shot, now: LocalTime) {
        self.lanes[Method::Sdk as usize].picture.shots.push(now, shot);
    }

    pub fn excuse_teleport(&mut self, now: LocalTime) {
        self.lanes.iter_mut().for_each(|lane| lane.score.excuse_teleport(now));
    }

    /// Forgets the scores, which were of another link or other settings.
    pub fn restart(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.score = Score::default());
    }

    /// A new connection counts `seq` afresh.
    pub fn hear_join(&mut self) {
        (self.seq, self.buffer) = (None, FixedBuffer::default());
    }

    /// `players` has been given the same packets, and has been advanced to `now`.
    pub fn advance(&mut self, truth: &Pose, players: &RemotePlayers<Shot>, id: &str, now: LocalTime) {
        self.truth.record(now, truth.position());
        let [raw, fixed, sdk] = &mut self.lanes;
        self.newest.inspect(|pose| raw.picture.show_pose(pose, now));
        self.buffer.advance(now).inspect(|pose| fixed.picture.show_pose(pose, now));
        players.get(id).inspect(|&sample| sdk.picture.show_sample(sample, now));
        players.stats_for(id).inspect(|&stats| self.stats.push(now, stats));
        for lane in &mut self.lanes {
            if let Some(figure) = lane.picture.figure() {
                lane.speeds.push(now, lane.score.see(now, figure.position, &self.truth));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use sync_core::{Change, Config, DataTime, EmitterConfig, Message, Version};
    use sync_lab::{Bot, BotStyle, Carrier, Fault, Link};

    use super::*;
    use crate::session::shot::MUZZLE;

    enum Packet {
        Moved(Movement),
        Fired(Shot, DataTime),
    }

    /// A bot, a link and a watcher at 60 frames a second.
    struct Rig {
        bot: Bot,
        carrier: Carrier,
        flying: Vec<(LocalTime, Packet)>,
        players: RemotePlayers<Shot>,
        comparison: Comparison,
        now: LocalTime,
    }

    impl Rig {
        fn new(style: BotStyle, link: Link) -> Self {
            Self {
                bot: Bot::new(style, 3),
                carrier: Carrier::new(link, 3),
                flying: Vec::new(),
                players: RemotePlayers::with_cues(Config::default()),
                comparison: Comparison::default(),
                now: LocalTime::default(),
            }
        }

        fn send(&mut self, packet: Packet) {
            let arrival = self.carrier.carry(self.now.as_millis());
            self.flying.extend(arrival.map(|at| (LocalTime::from_millis(at), packet)));
        }

        fn run(&mut self, frames: u32) {
            for _ in 0..frames {
                self.now = self.now + 1000.0 / 60.0;
                let now = self.now;
                for movement in Vec::from_iter(self.bot.step(now).unwrap()) {
                    self.send(Packet::Moved(movement));
                }
                self.flying.sort_by(|a, b| a.0.as_millis().total_cmp(&b.0.as_millis()));
                for (at, packet) in self.flying.extract_if(.., |(at, _)| *at <= now) {
                    match packet {
                        Packet::Moved(movement) => {
                            self.comparison.hear(&movement, at);
                            self.players.ingest(&Message::new("bot", movement), at).unwrap();
                        }
                        Packet::Fired(shot, t) => {
                            self.comparison.hear_shot(shot, at);
                            self.players.cue("bot", shot, Some(t), at).unwrap();
                        }
                    }
                }
                for change in self.players.advance(now).changes() {
                    if let Change::Cue { cue, .. } = change {
                        self.comparison.show_cue(*cue, now);
                    }
                }
                self.comparison.advance(&self.bot.walker().pose(), &self.players, "bot", now);
            }
        }

        fn lag(&self, method: Method) -> f64 {
            self.comparison.lane(method).score.lag_ms().unwrap()
        }

        fn jumps(&self) -> [usize; 3] {
            Method::ALL.map(|method| self.comparison.lane(method).score.jumps())
        }
    }

    #[test]
    fn on_a_perfect_link_each_lag_is_what_arithmetic_says() {
        let mut rig = Rig::new(BotStyle::Steering, Link::FIBRE.with_latency_ms(80.0).with_jitter_ms(0.0));
        rig.run(1200);
        // Raw is half an interval old on average. The buffer starts each message's 100 ms on arrival.
        assert!((rig.lag(Method::Raw) - 130.0).abs() < 15.0, "{}", rig.lag(Method::Raw));
        assert!((rig.lag(Method::Fixed) - 330.0).abs() < 3.0, "{}", rig.lag(Method::Fixed));
        let delay = rig.players.stats().delay_ms;
        assert!((rig.lag(Method::Sdk) - 80.0 - delay).abs() < 5.0, "{} {delay}", rig.lag(Method::Sdk));
    }

    #[test]
    fn on_mobile_only_the_sdk_never_jumps_and_it_lags_less_than_the_buffer() {
        let mut rig = Rig::new(BotStyle::Keyboard, Link::MOBILE);
        rig.run(1800);
        let [raw, fixed, sdk] = rig.jumps();
        assert!(raw > 30 && fixed > 3 && sdk == 0, "{:?}", rig.jumps());
        assert!(rig.lag(Method::Sdk) < rig.lag(Method::Fixed));
    }

    #[test]
    fn only_the_sdks_shots_leave_the_muzzle() {
        let mut rig = Rig::new(BotStyle::Steering, Link::FIBRE.with_latency_ms(60.0));
        rig.bot.walker_mut().aim(1.0);
        rig.run(600);
        let shot = Shot::fired_by(&rig.bot.walker().pose());
        rig.send(Packet::Fired(shot, DataTime::from_millis(rig.now.as_millis())));
        rig.run(30);
        let [_, fixed, sdk] = Method::ALL.map(|method| {
            let picture = &rig.comparison.lane(method).picture;
            let shown = picture.shots.last().unwrap().0;
            let (_, figure) = picture.trail.iter().find(|&&(at, _)| at >= shown).unwrap();
            (figure.position + shot.direction * MUZZLE).distance(shot.from)
        });
        assert!(sdk < 3.5 && fixed > 2.0 * sdk, "{sdk} px, and {fixed} px with the buffer");
    }

    #[test]
    fn an_outage_shows_as_one_long_gap_with_its_losses() {
        let mut rig = Rig::new(BotStyle::Steering, Link::FIBRE);
        rig.run(120);
        rig.carrier.inject(Fault::Outage(Duration::from_secs(3)), rig.now.as_millis());
        rig.run(240);
        let gaps =
            Vec::from_iter(rig.comparison.arrivals.iter().filter(|(_, arrival)| arrival.gap_ms > 200.0));
        assert!(matches!(gaps[..], [(_, Arrival { gap_ms: 3000.0..3200.0, skipped: 29..=31 })]), "{gaps:?}");
    }

    #[test]
    fn the_rate_and_the_version_change_with_no_message_taken_for_stale() {
        let mut rig = Rig::new(BotStyle::Steering, Link::FIBRE);
        for (send_hz, version) in
            [(10.0, Version::V2), (30.0, Version::V2), (10.0, Version::V1), (5.0, Version::V2)]
        {
            let config = EmitterConfig::builder().send_hz(send_hz).version(version).build().unwrap();
            rig.bot.walker_mut().set_config(config);
            rig.run(600);
            let heard = rig.comparison.arrivals.iter().len() as f64 / f64::from(PLOTTED_MS) * 1000.0;
            assert!((heard - send_hz).abs() < 1.0, "{heard} a second at {send_hz}");
            assert_eq!((rig.jumps()[2], rig.players.stats().stale_messages), (0, 0), "{send_hz} {version:?}");
        }
    }
}
