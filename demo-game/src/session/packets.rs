//! Follows each message of one player from its sender to the watcher, and measures where the time goes.

use sync_core::{LocalTime, Movement, Pose, Vec2, Version};

use super::comparison::PLOTTED_MS;
use super::series::Series;

/// The relay rounds positions, so a received one may differ from the sent one by less than this.
const SAME_POSITION_PX: f64 = 1.0;
/// The same for the aim, which tells apart the messages of a player who stands and turns.
const SAME_AIM_RADIANS: f64 = 0.01;
/// The message rate is averaged over this long.
const RATE_WINDOW_MS: f64 = 4000.0;

/// The connection on which a message was received.
#[derive(Clone, Copy)]
pub enum Route {
    /// The watcher's, behind the simulated link.
    Link,
    /// The probe's, which reaches the relay directly.
    Direct,
}

#[derive(Clone, Copy, Debug)]
pub struct Packet {
    seq: Option<u32>,
    end: Pose,
    /// A stop that is sent again with the same `seq`. The relay forwards it only if the first was lost.
    is_repeat: bool,
    /// How long a change waits to be sent.
    wait_ms: f64,
    /// For each route, the time from sending to arrival.
    transit_ms: [Option<f64>; 2],
}

impl Packet {
    /// `None` while it has not reached the watcher.
    pub fn transit_ms(&self) -> Option<f64> {
        self.transit_ms[Route::Link as usize]
    }
}

/// The parts of a lag, in milliseconds. They add up to the lag.
#[derive(Clone, Copy, Debug, Default)]
pub struct Breakdown {
    pub sender: f64,
    pub link: f64,
    pub relay: f64,
    pub buffer: f64,
}

/// The recent messages, by the time at which they were sent.
#[derive(Default)]
pub struct PacketLog {
    packets: Series<Packet, PLOTTED_MS>,
    /// The send time and the last position of the newest message that has reached the watcher.
    newest_received: Option<(LocalTime, Vec2)>,
    /// The send time of the first later message that moves the player.
    first_missing: Option<LocalTime>,
}

impl PacketLog {
    pub fn sent(&mut self, movement: &Movement, now: LocalTime) {
        let Some(end) = last_pose(movement) else { return };
        let since_previous = self.packets.last().map_or(0.0, |&(previous, _)| now - previous);
        let wait_ms = match movement.t() {
            Some(t) => (now.as_millis() - t.as_millis()).max(0.0),
            None if movement.version() == Version::V1 && movement.points().len() > 1 => 0.0,
            None => since_previous,
        };
        let (seq, wait_ms) = (movement.seq(), forecast_delay_ms(movement).unwrap_or(wait_ms));
        let is_repeat = seq.is_some() && self.packets.last().is_some_and(|(_, last)| last.seq == seq);
        self.packets.push(now, Packet { seq, end, is_repeat, wait_ms, transit_ms: [None; 2] });
        self.first_missing = self.first_missing.or_else(|| self.find_first_missing());
    }

    /// V1 has no `seq`, so a message is also recognized by its last pose.
    pub fn received(&mut self, movement: &Movement, route: Route, at: LocalTime) {
        let Some(end) = last_pose(movement) else { return };
        let found = self.packets.iter_mut().rfind(|(_, packet)| {
            packet.seq == movement.seq()
                && packet.end.position().distance(end.position()) < SAME_POSITION_PX
                && aim(&packet.end).distance(aim(&end)) < SAME_AIM_RADIANS
                && packet.transit_ms[route as usize].is_none()
        });
        let Some(&mut (sent, ref mut packet)) = found else { return };
        packet.transit_ms[route as usize] = Some((at - sent).max(0.0));
        if matches!(route, Route::Link) && self.newest_received.is_none_or(|(newest, _)| sent >= newest) {
            self.newest_received = Some((sent, end.position()));
            self.first_missing = self.find_first_missing();
        }
    }

    fn find_first_missing(&self) -> Option<LocalTime> {
        let (newest, position) = self.newest_received?;
        let mut later = self.packets.iter().filter(|&&(sent, _)| sent > newest);
        later
            .find(|(_, packet)| packet.end.position().distance(position) >= SAME_POSITION_PX)
            .map(|&(sent, _)| sent)
    }

    /// How long the watcher has lacked a move that was sent. No method can have less lag than this.
    pub fn missing_for_ms(&self, now: LocalTime) -> f64 {
        self.first_missing.map_or(0.0, |sent| now - sent)
    }

    /// The messages that were sent in the plotted time, with their send times.
    pub fn recent(&self, now: LocalTime) -> impl Iterator<Item = &(LocalTime, Packet)> {
        self.packets.iter().filter(move |&&(sent, _)| now - sent < f64::from(PLOTTED_MS))
    }

    /// The send times of the recent messages that a later one has overtaken, and that have not arrived.
    pub fn lost(&self, now: LocalTime) -> impl Iterator<Item = LocalTime> {
        let missing =
            self.recent(now).filter(|(_, packet)| packet.transit_ms().is_none() && !packet.is_repeat);
        missing
            .map(|&(sent, _)| sent)
            .filter(|&sent| self.newest_received.is_some_and(|(newest, _)| sent < newest))
    }

    pub fn sent_per_second(&self, now: LocalTime) -> f64 {
        let count = self.packets.iter().filter(|&&(sent, _)| now - sent < RATE_WINDOW_MS).count();
        count as f64 * 1000.0 / RATE_WINDOW_MS
    }

    /// Splits `lag_ms` by the medians of the messages since `since`, which crossed the link `legs` times.
    ///
    /// The two routes differ by one leg of the link. What is left of the transit is the relay's, and what
    /// is left of the lag is the buffer's.
    pub fn breakdown(&self, lag_ms: f64, legs: f64, since: LocalTime) -> Option<Breakdown> {
        let median = |part: &dyn Fn(&Packet) -> Option<f64>| {
            let packets = self.packets.iter().filter(|&&(sent, _)| sent >= since);
            let mut values = Vec::from_iter(packets.filter_map(|(_, packet)| part(packet)));
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied()
        };
        let transit = median(&Packet::transit_ms)?;
        let leg = (transit - median(&|packet| packet.transit_ms[Route::Direct as usize])?).max(0.0);
        let mut left = lag_ms.max(0.0);
        let mut take = |part: f64| {
            let part = part.clamp(0.0, left);
            left -= part;
            part
        };
        let link = take((legs * leg).min(transit));
        let relay = take(transit - link);
        let sender = take(median(&|packet| Some(packet.wait_ms))?);
        Some(Breakdown { sender, link, relay, buffer: left })
    }
}

/// A forecasting sender's points are old by design, so it says how long its changes wait.
fn forecast_delay_ms(movement: &Movement) -> Option<f64> {
    serde_json::to_value(movement).ok()?.pointer("/moveInfo/forecast/delayMs")?.as_f64()
}

fn last_pose(movement: &Movement) -> Option<Pose> {
    movement.points().last().map(|point| *point.pose())
}

fn aim(pose: &Pose) -> Vec2 {
    super::shot::unit(pose.angle().unwrap_or_default())
}
