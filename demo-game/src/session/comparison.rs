//! Draws one player in three ways from the same packets, and scores each against the truth.

use sync_core::{DataTime, LocalTime, Movement, Pose, RemotePlayers, Stats, Vec2};
use sync_lab::{Score, Trajectory, Walker};

use super::avatar::Avatar;
use super::buffer::SnapshotBuffer;
use super::packets::{Breakdown, PacketLog, Route};
use super::series::Series;
use super::shot::Shot;

pub const PLOTTED_MS: u32 = 8000;
pub const SCORED_MS: f64 = 10_000.0;
/// The longest lag that a score can find.
const MAX_LAG_MS: f64 = 3000.0;
/// Scoring takes a few milliseconds, so each method is only scored this often.
const SCORE_INTERVAL_MS: f64 = 500.0;
/// Frames closer together than this are not scored, so that a fast display costs no more time.
const MIN_SCORED_FRAME_MS: f64 = 12.0;
/// A move that is missing for this much longer than the measured lag is an outage, and not a lost packet.
const OUTAGE_MARGIN_MS: f64 = 200.0;
/// Until a lag has been measured, it is taken to be this. The slowest link of the lab has about as much.
const UNMEASURED_LAG_MS: f64 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Raw,
    Buffer,
    Sdk,
}

impl Method {
    pub const ALL: [Self; 3] = [Self::Raw, Self::Buffer, Self::Sdk];
}

/// What one method draws, and how well.
#[derive(Default)]
pub struct Rendering {
    pub avatar: Avatar,
    /// The drawn speed in px/s.
    pub speeds: Series<f64, PLOTTED_MS>,
    /// This is `None` until the player has moved, and is kept while they stand.
    pub score: Option<Score>,
    scored_at: LocalTime,
    drawn: Trajectory,
    last_scored_frame: Option<(LocalTime, Vec2)>,
}

impl Rendering {
    fn record_frame(&mut self, now: LocalTime) {
        let Some(position) = self.avatar.appearance().map(|appearance| appearance.position) else { return };
        match self.last_scored_frame {
            Some((then, _)) if now - then < MIN_SCORED_FRAME_MS => return,
            Some((then, was)) => self.speeds.push(now, was.distance(position) / (now - then) * 1000.0),
            None => {}
        }
        self.last_scored_frame = Some((now, position));
        self.drawn.push(now, position);
        self.drawn.forget_before(now - SCORED_MS);
    }
}

#[derive(Default)]
pub struct Comparison {
    pub packets: PacketLog,
    pub stats: Series<Stats, PLOTTED_MS>,
    renderings: [Rendering; 3],
    truth: Trajectory,
    newest: Option<Movement>,
    buffer: SnapshotBuffer,
    buffer_delay_ms: f64,
    restarted_at: LocalTime,
}

impl Comparison {
    pub fn rendering(&self, method: Method) -> &Rendering {
        &self.renderings[method as usize]
    }

    pub fn receive(&mut self, movement: &Movement, at: LocalTime) {
        self.packets.received(movement, Route::Link, at);
        self.buffer.receive(movement, at);
        let newest_seq = self.newest.as_ref().and_then(Movement::seq);
        if movement.seq().zip(newest_seq).is_none_or(|(seq, newest)| seq > newest) {
            self.newest = Some(movement.clone());
        }
    }

    /// The SDK's rendering shows the shot later, in [`show_cue`](Self::show_cue).
    pub fn receive_shot(&mut self, shot: Shot, t: DataTime, at: LocalTime) {
        let [raw, buffer, _] = &mut self.renderings;
        raw.avatar.shots.push(at, shot);
        buffer.avatar.shots.push(self.buffer.render_time_of(t, at, self.buffer_delay_ms), shot);
    }

    pub fn show_cue(&mut self, shot: Shot, now: LocalTime) {
        self.renderings[Method::Sdk as usize].avatar.shots.push(now, shot);
    }

    /// A new connection has its own `seq` and its own timestamps.
    pub fn rejoined(&mut self) {
        (self.newest, self.buffer) = (None, SnapshotBuffer::default());
    }

    /// Starts measuring again, for another link or other settings.
    pub fn restart(&mut self, buffer_delay_ms: f64, now: LocalTime) {
        (self.buffer_delay_ms, self.restarted_at) = (buffer_delay_ms, now);
        for rendering in &mut self.renderings {
            (rendering.drawn, rendering.score) = (Trajectory::default(), None);
        }
    }

    /// `players` must have been given the same packets, and have been advanced to `now`.
    pub fn advance(&mut self, truth: Vec2, players: &RemotePlayers<Shot>, id: &str, now: LocalTime) {
        self.truth.push(now, truth);
        self.truth.forget_before(now - SCORED_MS - MAX_LAG_MS);
        let [raw, buffer, sdk] = &mut self.renderings;
        let newest: Option<&Pose> = self.newest.as_ref().and_then(|it| Some(it.points().last()?.pose()));
        newest.inspect(|pose| raw.avatar.show_pose(pose, now));
        self.buffer.advance(now, self.buffer_delay_ms).inspect(|pose| buffer.avatar.show_pose(pose, now));
        players.get(id).inspect(|&sample| sdk.avatar.show_sample(sample, now));
        players.stats_for(id).inspect(|&stats| self.stats.push(now, stats));
        self.renderings.iter_mut().for_each(|rendering| rendering.record_frame(now));
    }

    /// Scores at most one method, so that no frame takes long.
    pub fn update_scores(&mut self, now: LocalTime) {
        if let Some(due) = self.renderings.iter_mut().find(|it| now - it.scored_at >= SCORE_INTERVAL_MS) {
            due.score = Score::measure(&due.drawn, &self.truth, Walker::SPEED).or(due.score);
            due.scored_at = now;
        }
    }

    /// The lag while nothing arrives. A score cannot see it, because a frozen player fits no lag.
    pub fn outage_lag_ms(&self, method: Method, now: LocalTime) -> Option<f64> {
        let usual = self.rendering(method).score.map_or(UNMEASURED_LAG_MS, |score| score.lag_ms);
        Some(self.packets.missing_for_ms(now)).filter(|&missing| missing > usual + OUTAGE_MARGIN_MS)
    }

    /// Splits the SDK's lag into its causes. The packets crossed the link `legs` times.
    pub fn breakdown(&self, legs: f64, now: LocalTime) -> Option<Breakdown> {
        let usual = self.rendering(Method::Sdk).score?.lag_ms;
        let mut parts = self.packets.breakdown(usual, legs, self.restarted_at)?;
        parts.link += self.outage_lag_ms(Method::Sdk, now).map_or(0.0, |lag| lag - usual);
        Some(parts)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use sync_core::{Change, Config, EmitterConfig, Message, Pacing, Point, Version};
    use sync_lab::{Bot, BotStyle, Carrier, Fault, Link};

    use super::*;
    use crate::session::buffer;
    use crate::session::shot::MUZZLE;

    enum Payload {
        Moved(Movement),
        Fired(Shot, DataTime),
    }

    /// A bot, a relay, a link and a watcher at 60 frames a second.
    struct Rig {
        bot: Bot,
        relay_ms: f64,
        carrier: Carrier,
        in_flight: Vec<(LocalTime, Payload)>,
        players: RemotePlayers<Shot>,
        comparison: Comparison,
        now: LocalTime,
    }

    impl Rig {
        fn new(style: BotStyle, link: Link) -> Self {
            let mut comparison = Comparison::default();
            comparison.restart(buffer::delay_ms(10.0), LocalTime::default());
            Self {
                bot: Bot::new(style, 3),
                relay_ms: 0.0,
                carrier: Carrier::new(link, 3),
                in_flight: Vec::new(),
                players: RemotePlayers::with_cues(Config::default()),
                comparison,
                now: LocalTime::default(),
            }
        }

        fn send(&mut self, payload: Payload) {
            let arrival = self.carrier.carry(self.now.as_millis() + self.relay_ms);
            self.in_flight.extend(arrival.map(|at| (LocalTime::from_millis(at), payload)));
        }

        fn run(&mut self, frames: u32) {
            for _ in 0..frames {
                self.now = self.now + 1000.0 / 60.0;
                let now = self.now;
                for movement in Vec::from_iter(self.bot.step(now).unwrap()) {
                    self.comparison.packets.sent(&movement, now);
                    self.comparison.packets.received(&movement, Route::Direct, now + self.relay_ms);
                    self.send(Payload::Moved(movement));
                }
                self.in_flight.sort_by(|a, b| a.0.as_millis().total_cmp(&b.0.as_millis()));
                for (at, payload) in self.in_flight.extract_if(.., |(at, _)| *at <= now) {
                    match payload {
                        Payload::Moved(movement) => {
                            self.comparison.receive(&movement, at);
                            self.players.ingest(&Message::new("bot", movement), at).unwrap();
                        }
                        Payload::Fired(shot, t) => {
                            self.comparison.receive_shot(shot, t, at);
                            self.players.cue("bot", shot, Some(t), at).unwrap();
                        }
                    }
                }
                for change in self.players.advance(now).changes() {
                    if let Change::Cue { cue, .. } = change {
                        self.comparison.show_cue(*cue, now);
                    }
                }
                self.comparison.advance(self.bot.position(), &self.players, "bot", now);
                self.comparison.update_scores(now);
            }
        }

        fn scores(&self) -> [Score; 3] {
            Method::ALL.map(|method| self.comparison.rendering(method).score.unwrap())
        }
    }

    #[test]
    fn with_no_jitter_each_lag_and_each_of_its_parts_is_what_arithmetic_says() {
        // A change waits for a whole interval with steady pacing, and for one frame with forecasts.
        for (style, pacing, wait) in
            [(BotStyle::Steering, Pacing::Steady, 100.0), (BotStyle::Keyboard, Pacing::Forecast, 17.0)]
        {
            let mut rig = Rig::new(style, Link::PERFECT.with_latency_ms(80.0));
            rig.bot.walker_mut().set_config(EmitterConfig::builder().pacing(pacing).build().unwrap());
            rig.relay_ms = 30.0;
            rig.run(1200);
            let [raw, buffer, sdk] = rig.scores().map(|score| score.lag_ms);
            let delay = rig.players.stats().delay_ms;
            // A raw position is half an interval old on average.
            assert!((raw - 160.0).abs() < 15.0 && (buffer - 310.0).abs() < 3.0, "{raw} {buffer}");
            assert!((sdk - 110.0 - delay).abs() < 5.0, "{sdk} {delay}");
            let parts = rig.comparison.breakdown(1.0, rig.now).unwrap();
            let got = [parts.sender, parts.link, parts.relay, parts.buffer];
            let wanted = [wait, 80.0, 30.0, sdk - 110.0 - wait];
            assert!(got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 0.01), "{parts:?}");
        }
    }

    #[test]
    fn on_a_good_link_the_buffer_is_smooth_for_every_kind_of_player_even_across_a_teleport() {
        for style in [BotStyle::Keyboard, BotStyle::Steering, BotStyle::Clicking, BotStyle::V1] {
            let mut rig = Rig::new(style, Link::FIBRE);
            rig.run(600);
            // V1 cannot say that a player teleported.
            if style != BotStyle::V1 {
                let away = if rig.bot.position().x < 450.0 { 260.0 } else { -260.0 };
                let to = rig.bot.position() + Vec2::new(away, 0.0);
                rig.bot.walker_mut().teleport(to).unwrap();
            }
            rig.run(300);
            let [_, buffer, _] = rig.scores();
            assert!(buffer.jumps == 0 && buffer.judder_pct < 5.0, "{style:?}: {buffer:?}");
        }
    }

    #[test]
    fn on_mobile_the_sdk_never_jumps_and_lags_less_than_the_buffer() {
        let mut rig = Rig::new(BotStyle::Keyboard, Link::MOBILE);
        rig.run(1800);
        let [raw, buffer, sdk] = rig.scores();
        assert!(raw.jumps > 30 && sdk.jumps == 0 && sdk.lag_ms < buffer.lag_ms, "{:?}", rig.scores());
    }

    #[test]
    fn the_buffer_and_the_sdk_show_a_shot_as_it_leaves_the_muzzle() {
        let mut rig = Rig::new(BotStyle::Steering, Link::FIBRE.with_latency_ms(60.0));
        rig.bot.walker_mut().aim(1.0);
        rig.run(600);
        let shot = Shot::fired_by(&rig.bot.walker().pose());
        rig.send(Payload::Fired(shot, DataTime::from_millis(rig.now.as_millis())));
        rig.run(30);
        for method in [Method::Buffer, Method::Sdk] {
            let avatar = &rig.comparison.rendering(method).avatar;
            let shown = avatar.shots.last().unwrap().0;
            let (_, appearance) = avatar.trail.iter().find(|&&(at, _)| at >= shown).unwrap();
            let error = (appearance.position + shot.direction * MUZZLE).distance(shot.from);
            assert!(error < 3.5, "{method:?}: {error} px");
        }
    }

    #[test]
    fn the_lag_rises_during_an_outage_and_its_packets_then_count_as_lost() {
        let mut rig = Rig::new(BotStyle::Steering, Link::FIBRE);
        let lags = |rig: &Rig| Method::ALL.map(|method| rig.comparison.outage_lag_ms(method, rig.now));
        rig.run(120);
        rig.carrier.inject(Fault::Outage(Duration::from_secs(3)), rig.now.as_millis());
        for lag in [1000.0, 2000.0] {
            rig.run(60);
            assert!(lags(&rig).iter().all(|got| (got.unwrap() - lag).abs() < 120.0), "{:?}", lags(&rig));
        }
        rig.run(120);
        assert_eq!(lags(&rig), [None; 3]);
        assert!((29..=31).contains(&rig.comparison.packets.lost(rig.now).count()));
    }

    #[test]
    fn an_outage_right_after_a_change_of_link_shows_its_lag() {
        let mut rig = Rig::new(BotStyle::Steering, Link::FIBRE);
        rig.run(120);
        rig.comparison.restart(buffer::delay_ms(10.0), rig.now);
        rig.carrier.inject(Fault::Outage(Duration::from_secs(3)), rig.now.as_millis());
        rig.run(120);
        assert!(
            Method::ALL.iter().all(|&method| rig.comparison.outage_lag_ms(method, rig.now) > Some(1800.0))
        );
    }

    #[test]
    fn a_standing_player_is_neither_late_nor_lost() {
        let (mut rig, mut slowest_rate) = (Rig::new(BotStyle::Clicking, Link::FIBRE), f64::MAX);
        rig.run(300);
        for _ in 0..1200 {
            rig.run(1);
            let (packets, now) = (&rig.comparison.packets, rig.now);
            assert!(packets.recent(now).all(|(_, packet)| packet.transit_ms() < Some(30.0)));
            assert!(packets.lost(now).count() == 0 && packets.missing_for_ms(now) < 50.0);
            slowest_rate = slowest_rate.min(packets.sent_per_second(now));
        }
        assert!(slowest_rate <= 0.5, "it was never silent: {slowest_rate}");
    }

    #[test]
    fn a_stop_that_is_sent_again_is_not_counted_as_lost() {
        let stop = Movement::v2(1, 0.0, [Point::new(0.0, (5.0, 5.0))]);
        let (start, mut log) = (Movement::v2(2, 0.0, [Point::new(0.0, (9.0, 5.0))]), PacketLog::default());
        for (millis, movement, arrives) in [(0.0, &stop, true), (500.0, &stop, false), (900.0, &start, true)]
        {
            log.sent(movement, LocalTime::from_millis(millis));
            if arrives {
                log.received(movement, Route::Link, LocalTime::from_millis(millis + 10.0));
            }
        }
        assert_eq!(log.lost(LocalTime::from_millis(1000.0)).count(), 0);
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
            let rate = rig.comparison.packets.sent_per_second(rig.now);
            assert!((rate - send_hz).abs() < 1.0, "{rate} a second at {send_hz}");
            assert_eq!(
                (rig.scores()[2].jumps, rig.players.stats().stale_messages),
                (0, 0),
                "{send_hz} {version:?}"
            );
        }
    }
}
