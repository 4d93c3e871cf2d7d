//! How late data arrives: the quickest transit, and the jitter on top of it.

use super::{DataTime, LocalTime, Millis, Window};

/// About 13 s at 10 Hz. A shorter window makes the delay wander, which is seen as judder.
const SAMPLES: usize = 128;
/// Arrivals this close together are one burst, and count as one sample. That keeps the window of a
/// fast sender several seconds long.
const BURST_MS: Millis = 40.0;
/// The floor rises at this rate until an arrival pulls it down, so that it follows clocks that drift
/// apart. Real clocks differ by a tenth of it.
const MAX_DRIFT: f64 = 0.001;
const MAX_DRIFT_PER_MESSAGE_MS: Millis = 20.0;
/// This many late samples in a row, over this long, are a longer route and not jitter (`path/keys/reroute`).
const REROUTE_SAMPLES: usize = 5;
const REROUTE_MS: Millis = 400.0;
/// With fewer samples than this, the expected margin still counts.
const SETTLED_SAMPLES: usize = 20;
/// The quantiles are found again after a late message, and otherwise after this many.
const RANK_EVERY: u8 = 8;

/// An estimate of transit times, each being arrival minus data time.
///
/// A transit includes the unknown difference between the two clocks, so only the floor knows of it.
/// Each sample is stored as its excess over the floor at that time, so it outlives a change of route.
#[derive(Clone, Debug)]
pub(crate) struct Lateness {
    floor: Option<Floor>,
    excess: Box<Window<SAMPLES>>,
    burst_began: Option<LocalTime>,
    late_run: Option<LateRun>,
    unranked: u8,
    typical: Millis,
    margin: Millis,
    expected_margin: Millis,
}

#[derive(Clone, Copy, Debug)]
struct Floor {
    transit: Millis,
    as_of: LocalTime,
}

#[derive(Clone, Copy, Debug)]
struct LateRun {
    began: LocalTime,
    samples: usize,
    least: Millis,
}

impl Lateness {
    pub fn expecting(margin: Millis) -> Self {
        Self {
            floor: None,
            excess: Box::default(),
            burst_began: None,
            late_run: None,
            unranked: 0,
            typical: 0.0,
            margin,
            expected_margin: margin,
        }
    }

    /// The newest data time that could have arrived by `now`.
    #[inline]
    pub fn edge(&self, now: LocalTime) -> Option<DataTime> {
        self.floor.map(|floor| DataTime::from_millis(now.as_millis() - floor.transit))
    }

    /// The median excess over the quickest transit.
    pub fn typical(&self) -> Millis {
        self.typical
    }

    /// The excess within which the wanted share of data arrives.
    pub fn margin(&self) -> Millis {
        self.margin
    }

    pub fn is_settled(&self) -> bool {
        self.excess.len() >= SETTLED_SAMPLES
    }

    /// Learns from an arrival whose lateness may be our own doing: it can only lower the floor.
    /// Returns its excess.
    pub fn observe_floor(&mut self, sent: DataTime, now: LocalTime) -> Millis {
        let transit = now.as_millis() - sent.as_millis();
        let drifted = self
            .floor
            .map(|floor| floor.transit + (MAX_DRIFT * (now - floor.as_of)).min(MAX_DRIFT_PER_MESSAGE_MS));
        let floor = drifted.map_or(transit, |drifted| drifted.min(transit));
        self.floor = Some(Floor { transit: floor, as_of: now });
        transit - floor
    }

    /// Learns from an arrival. `coverage` is the share of data, half or more, to wait for.
    pub fn observe(&mut self, sent: DataTime, now: LocalTime, coverage: f64) {
        let excess = self.observe_floor(sent, now);
        let is_sample = self.burst_began.is_none_or(|began| now - began >= BURST_MS);
        if is_sample {
            self.burst_began = Some(now);
            self.excess.push(excess);
        } else {
            self.excess.revise_newest(1, |worst| worst.max(excess));
        }
        self.watch_for_reroute(excess, usize::from(is_sample), now);

        // Ranking the window is most of what a message costs, and an early one seldom changes it.
        self.unranked += 1;
        if self.unranked >= RANK_EVERY || excess > self.margin || self.excess.len() <= SETTLED_SAMPLES {
            let unknown = 1.0 - self.excess.len().min(SETTLED_SAMPLES) as f64 / SETTLED_SAMPLES as f64;
            let [typical, margin] = self.excess.quantiles([0.5, coverage]).unwrap_or_default();
            (self.typical, self.unranked) = (typical, 0);
            self.margin = margin.max(self.expected_margin * unknown.sqrt());
        }
    }

    /// Notes that a recent message turned out to be `excess` late.
    pub fn revise(&mut self, excess: Millis) {
        self.excess.revise_newest(1, |sample| sample.max(excess));
        self.unranked = RANK_EVERY;
    }

    fn watch_for_reroute(&mut self, excess: Millis, new_samples: usize, now: LocalTime) {
        // Until there is a history, the median may itself be the longer route.
        let usual = if self.is_settled() { self.typical } else { self.typical.min(self.expected_margin) };
        if excess <= 2.0 * usual + 5.0 {
            self.late_run = None;
            return;
        }
        let run = self.late_run.get_or_insert(LateRun { began: now, samples: 0, least: excess });
        run.samples += new_samples;
        run.least = run.least.min(excess);
        if let Some(floor) = &mut self.floor
            && run.samples >= REROUTE_SAMPLES
            && now - run.began >= REROUTE_MS
        {
            floor.transit += run.least;
            self.excess.revise_newest(run.samples, |excess| excess - run.least);
            self.late_run = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Feeds 10 Hz data, and returns the estimate with the floor of its transits.
    fn after(transits: impl IntoIterator<Item = Millis>) -> (Lateness, Millis) {
        let mut lateness = Lateness::expecting(40.0);
        let mut now = LocalTime::default();
        for (tick, transit) in transits.into_iter().enumerate() {
            let sent = tick as f64 * 100.0;
            now = now.max(LocalTime::from_millis(sent + transit));
            lateness.observe(DataTime::from_millis(sent), now, 0.95);
        }
        let floor = now.as_millis() - lateness.edge(now).unwrap().as_millis();
        (lateness, floor)
    }

    #[test]
    fn the_margin_covers_the_wanted_share() {
        let (lateness, floor) = after((0..300).map(|tick| 30.0 + f64::from(tick * 7 % 50)));
        assert!((floor - 30.0).abs() < 5.0, "floor {floor}");
        assert!((floor + lateness.margin() - 77.0).abs() < 4.0, "margin {}", lateness.margin());
    }

    #[test]
    fn a_longer_route_moves_the_floor_and_leaves_the_jitter() {
        let (lateness, floor) = after((0..110).map(|tick| if tick < 100 { 30.0 } else { 180.0 }));
        assert!((floor - 180.0).abs() < 1.0, "floor {floor}");
        assert!(lateness.margin() < 1.0);
    }

    #[test]
    fn one_stall_changes_nothing() {
        let stalled = |tick| if tick == 100 { 2030.0 } else { 30.0 };
        let (lateness, floor) = after((0..125).map(stalled));
        assert!((floor - 30.0).abs() < 1.0, "floor {floor}");
        assert!(lateness.margin() < 1.0);
    }

    #[test]
    fn a_newcomer_starts_from_the_expected_margin() {
        assert!(after([30.0]).0.margin() > 35.0);
        assert_eq!(after([30.0; SETTLED_SAMPLES]).0.margin(), 0.0);
    }

    #[test]
    fn follows_clocks_that_drift_apart() {
        let (lateness, floor) = after((0..10_000).map(|tick| f64::from(tick) * 0.05));
        assert!((floor - 500.0).abs() < 1.0 && lateness.margin() < 1.0);
    }
}
