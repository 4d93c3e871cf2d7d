//! How late data arrives: the quickest transit, and the jitter on top of it.

use super::{DataTime, LocalTime, Millis, Window};

/// About 13 s at 10 Hz. A shorter window makes the delay wander, which is seen as judder.
const SAMPLES: usize = 128;
/// Arrivals this close together are a burst. It gives a sample for each twice so long of its
/// data, which keeps a fast sender's window several seconds long.
const BURST: Millis = 40.0;
/// But no more than this many, or one long stall would fill the window.
const MOST_PER_BURST: usize = 3;
/// The floor rises this fast until an arrival pulls it down, so that it follows clocks that drift
/// apart. Real ones differ by a tenth of it.
const CREEP: f64 = 0.001;
const MOST_CREEP: Millis = 20.0;
/// This many late samples in a row, over this long, are a longer route and not jitter.
const DETOUR: (usize, Millis) = (5, 400.0);
/// With fewer samples than this, what other senders have shown still counts.
const SETTLED: usize = 20;
/// The window is ranked after a late message, and else after this many.
const RANK_EVERY: u8 = 8;

/// An estimate of transit times, each being arrival minus data time.
///
/// A transit includes the unknown difference between the two clocks, so only the floor knows of it.
/// Jitter is stored relative to the floor of its day, and so outlives a change of route.
#[derive(Clone, Debug)]
pub(crate) struct Lateness {
    floor: Option<Floor>,
    excess: Window<SAMPLES>,
    burst: Option<Burst>,
    late_run: Option<LateRun>,
    unranked: u8,
    typical: Millis,
    worst: Millis,
    margin: Millis,
    expected_margin: Millis,
}

#[derive(Clone, Copy, Debug)]
struct Floor {
    transit: Millis,
    as_of: LocalTime,
}

#[derive(Clone, Copy, Debug)]
struct Burst {
    began: LocalTime,
    sampled: DataTime,
    samples: usize,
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
            excess: Window::default(),
            burst: None,
            late_run: None,
            unranked: 0,
            typical: 0.0,
            worst: 0.0,
            margin,
            expected_margin: margin,
        }
    }

    /// The newest data time that could have arrived by `now`.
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

    /// The largest excess that is still remembered.
    pub fn worst(&self) -> Millis {
        self.worst
    }

    pub fn is_settled(&self) -> bool {
        self.excess.len() >= SETTLED
    }

    /// Learns from an arrival whose lateness may be our own doing: it can only lower the floor.
    /// Returns its excess.
    pub fn observe_floor(&mut self, sent: DataTime, now: LocalTime) -> Millis {
        let transit = now.as_millis() - sent.as_millis();
        let crept = self.floor.map(|floor| floor.transit + (CREEP * (now - floor.as_of)).min(MOST_CREEP));
        let floor = crept.map_or(transit, |crept| crept.min(transit));
        self.floor = Some(Floor { transit: floor, as_of: now });
        transit - floor
    }

    /// Learns from an arrival. `coverage` is the share of data, half or more, to wait for.
    pub fn observe(&mut self, sent: DataTime, now: LocalTime, coverage: f64) {
        let excess = self.observe_floor(sent, now);
        let is_sample = self.starts_sample(sent, now);
        if is_sample {
            self.excess.push(excess);
        } else {
            self.excess.revise_newest(1, |worst| worst.max(excess));
        }
        self.watch_for_detour(excess, usize::from(is_sample), now);

        // Ranking the window is most of what a message costs, and an early one seldom changes it.
        self.unranked += 1;
        if self.unranked >= RANK_EVERY || excess > self.margin || self.excess.len() <= SETTLED {
            let unknown = 1.0 - self.excess.len().min(SETTLED) as f64 / SETTLED as f64;
            let [typical, margin, worst] = self.excess.quantiles([0.5, coverage, 1.0]).unwrap_or_default();
            (self.typical, self.worst, self.unranked) = (typical, worst, 0);
            self.margin = margin.max(self.expected_margin * unknown.sqrt());
        }
    }

    fn starts_sample(&mut self, sent: DataTime, now: LocalTime) -> bool {
        let samples = match self.burst.filter(|burst| now - burst.began < BURST) {
            None => Burst { began: now, sampled: sent, samples: 1 },
            // In a short history, even a few samples of one stall would be the quantile.
            Some(burst)
                if sent - burst.sampled > 2.0 * BURST
                    && burst.samples < MOST_PER_BURST
                    && self.excess.len() > SAMPLES / 2 =>
            {
                Burst { sampled: sent, samples: burst.samples + 1, ..burst }
            }
            Some(_) => return false,
        };
        self.burst = Some(samples);
        true
    }

    fn watch_for_detour(&mut self, excess: Millis, new_samples: usize, now: LocalTime) {
        // Until there is a history, the median may itself be the detour.
        let usual = if self.is_settled() { self.typical } else { self.typical.min(self.expected_margin) };
        if excess <= 2.0 * usual + 5.0 {
            self.late_run = None;
            return;
        }
        let run = self.late_run.get_or_insert(LateRun { began: now, samples: 0, least: excess });
        run.samples += new_samples;
        run.least = run.least.min(excess);
        if let Some(floor) = &mut self.floor
            && run.samples >= DETOUR.0
            && now - run.began >= DETOUR.1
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
    fn a_detour_moves_the_floor_and_leaves_the_jitter() {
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
        assert_eq!(after([30.0; SETTLED]).0.margin(), 0.0);
    }

    #[test]
    fn follows_clocks_that_drift_apart() {
        let (lateness, floor) = after((0..10_000).map(|tick| f64::from(tick) * 0.05));
        assert!((floor - 500.0).abs() < 1.0 && lateness.margin() < 1.0);
    }
}
