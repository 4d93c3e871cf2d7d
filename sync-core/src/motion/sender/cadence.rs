//! How fast a sender's messages really come, read through the jitter of their arrivals.

use std::collections::VecDeque;

use crate::time::Millis;

/// Arrivals kept: about 6 s at 10 Hz.
const ARRIVALS: usize = 64;
/// A faster sender's arrivals are thinned to about this far apart, so that the window is as long.
const LEAST_GAP: Millis = 80.0;
/// Arrivals this close together came in one packet or one frame.
const AT_ONCE: Millis = 2.0;
/// While messages are owed, one that takes less than this share of its usual time is a backlog
/// draining, and not a new rate.
const DRAINING: f64 = 0.3;
/// This many arrivals in a row, all off the same way by this share, are a new send rate.
const NEW_RATE: (usize, f64) = (6, 0.25);
/// With fewer arrivals than this, the slope is mostly jitter.
const KNOWN: usize = 8;

/// What lay between two arrivals.
#[derive(Clone, Copy, Debug)]
struct Gap {
    units: f32,
    millis: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    /// Milliseconds per unit.
    pub slope: f64,
    /// The units that it was measured over.
    pub over: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cadence {
    gaps: VecDeque<Gap>,
    fit: Option<Fit>,
    /// How far the arrivals are behind the rate.
    owed: Millis,
    run: Run,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Run {
    /// No gap ends at the last arrival, so a burst after it has nothing to be added to.
    #[default]
    Starting,
    Going,
}

impl Cadence {
    pub fn fit(&self) -> Option<Fit> {
        self.fit
    }

    /// Whether one late arrival could still make the slope several times too steep or too flat.
    pub fn is_guess(&self) -> bool {
        self.gaps.len() < KNOWN / 2
    }

    pub fn is_known(&self) -> bool {
        self.gaps.len() >= KNOWN
    }

    /// Notes a silence that says nothing about the rate.
    pub fn pause(&mut self, millis: Millis) {
        (self.owed, self.run) = (millis, Run::Starting);
    }

    pub fn record(&mut self, units: f64, millis: Millis) {
        let gap = Gap { units: units.max(1e-3) as f32, millis: millis as f32 };
        let usual = self.fit.map(|fit| fit.slope * units);
        let is_burst = match usual.map(|usual| DRAINING * usual) {
            Some(draining) if self.owed > 0.0 && self.is_known() => millis < draining,
            draining => millis < draining.unwrap_or(AT_ONCE).min(AT_ONCE),
        };
        self.owed = (self.owed + millis - usual.unwrap_or(millis)).max(0.0);
        if is_burst && self.run == Run::Starting {
            return;
        }
        self.run = Run::Going;
        let known_slope = self.fit.filter(|_| self.is_known()).map(|fit| fit.slope);
        let is_short = |gap: &Gap| {
            known_slope.is_some_and(|slope| (slope * f64::from(gap.units)).max(gap.millis.into()) < LEAST_GAP)
        };
        match self.gaps.back_mut() {
            // The last of a burst waited least, so it stands for all.
            Some(last) if is_burst || is_short(last) => {
                *last = Gap { units: last.units + gap.units, millis: last.millis + gap.millis }
            }
            _ => {
                if self.gaps.len() == ARRIVALS {
                    self.gaps.pop_front();
                }
                self.gaps.push_back(gap);
            }
        }
        self.forget_old_rate();
        self.fit = Some(self.measure());
    }

    fn forget_old_rate(&mut self) {
        let Some((fit, older)) = self.fit.zip(self.gaps.len().checked_sub(NEW_RATE.0)) else { return };
        let mut ratios = self.gaps.range(older..).map(|gap| f64::from(gap.millis / gap.units) / fit.slope);
        if ratios.clone().all(|ratio| ratio > 1.0 + NEW_RATE.1)
            || ratios.all(|ratio| ratio < 1.0 - NEW_RATE.1)
        {
            self.gaps.drain(..older);
        }
    }

    /// A link only ever delays, so the line through the earliest arrival at each end of the window
    /// is far steadier than the average interval.
    fn measure(&self) -> Fit {
        let arrivals = self.gaps.iter().scan((0.0, 0.0), |(units, millis), gap| {
            (*units, *millis) = (*units + f64::from(gap.units), *millis + f64::from(gap.millis));
            Some((*units, *millis))
        });
        let arrivals = [(0.0, 0.0)].into_iter().chain(arrivals);
        let (all_units, all_millis) = arrivals.clone().last().unwrap_or_default();
        let average = all_millis / all_units;
        let earlier =
            |a: &(f64, f64), b: &(f64, f64)| (a.1 - average * a.0).total_cmp(&(b.1 - average * b.0));
        let end = self.gaps.len() / 4 + 1;
        let first = arrivals.clone().take(end).min_by(earlier).unwrap_or_default();
        let last = arrivals.skip(self.gaps.len() + 1 - end).min_by(earlier).unwrap_or_default();
        let over = last.0 - first.0;
        Fit { slope: ((last.1 - first.1) / over).max(1e-3), over }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slope(arrivals: impl IntoIterator<Item = f64>) -> f64 {
        let (mut cadence, mut last) = (Cadence::default(), None);
        for at in arrivals {
            let at = last.map_or(at, |last: f64| last.max(at));
            if let Some(last) = last.replace(at) {
                cadence.record(1.0, at - last);
            }
        }
        cadence.fit().unwrap().slope
    }

    #[test]
    fn sees_through_jitter_and_a_stall_at_the_end() {
        let late = |tick: i32| if tick == 97 { 400.0 } else { f64::from(tick * tick * 7 % 40) };
        assert!((slope((0..100).map(|tick| f64::from(tick) * 50.0 + late(tick))) - 50.0).abs() < 0.2);
    }

    #[test]
    fn a_first_burst_says_nothing_of_the_rate() {
        assert_eq!(slope((0..25).map(|tick| f64::from(tick.max(20)) * 100.0)), 100.0);
    }

    #[test]
    fn follows_a_new_rate_within_a_few_messages() {
        assert_eq!(
            slope(
                (0..100)
                    .map(|tick| f64::from(tick) * 100.0)
                    .chain((1..8).map(|tick| 9900.0 + f64::from(tick) * 50.0))
            ),
            50.0
        );
    }
}
