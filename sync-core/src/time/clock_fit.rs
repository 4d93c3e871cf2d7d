//! How fast a sender's clock runs, read through the jitter of its arrivals.

use std::collections::VecDeque;

use super::Millis;

/// About 6 s of arrivals.
const MAX_GAPS: usize = 64;
/// Of the arrivals within this long, only the last is kept, because it waited least. That hides a
/// burst, and keeps the window of a fast sender as long as that of a slow one.
const BUCKET_MS: Millis = 80.0;
/// With fewer gaps than this, the rate is a plain average, and is mostly jitter.
const MIN_GAPS: usize = 8;
/// If this many of the newest gaps disagree with the rate, the older ones are forgotten. A clock with a
/// nominal rate needs twice as many, since a queue that fills looks like slow motion (`lte-driving`).
const RECENT_GAPS: usize = 12;
/// Arrivals disagree with a rate if they drift from it by this much in each quarter of the window.
const MIN_DRIFT_MS: Millis = 30.0;

#[derive(Clone, Copy, Debug)]
struct Gap {
    units: f32,
    millis: f32,
}

/// The arrivals that are being merged into one, with the time since the first of them.
#[derive(Clone, Copy, Debug)]
enum Bucket {
    /// They begin a run of messages, so no gap ends at them.
    First(Millis),
    Later(Millis),
}

/// Fits arrival time against a sender's clock, which may count anything: milliseconds, seconds,
/// ticks or messages.
///
/// A link only ever delays, so the fit follows the earliest arrivals.
#[derive(Clone, Debug)]
pub(crate) struct ClockFit {
    gaps: VecDeque<Gap>,
    bucket: Bucket,
    nominal: Option<f64>,
    rate: Option<f64>,
}

impl Default for ClockFit {
    fn default() -> Self {
        Self::new(None)
    }
}

impl ClockFit {
    /// A clock with a `nominal` rate is believed until the arrivals clearly disagree with it.
    pub fn new(nominal: Option<f64>) -> Self {
        Self { gaps: VecDeque::new(), bucket: Bucket::First(0.0), nominal, rate: nominal }
    }

    /// Milliseconds of our time for each unit of the clock.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    pub fn nominal(&self) -> Option<f64> {
        self.nominal
    }

    pub fn is_settled(&self) -> bool {
        self.gaps.len() >= MIN_GAPS
    }

    /// Notes that the gap before the latest arrival says nothing about the rate.
    pub fn skip_gap(&mut self) {
        self.bucket = Bucket::First(0.0);
    }

    /// Learns from an arrival that came `millis` after the last, with the clock `units` further on.
    pub fn record(&mut self, units: f64, millis: Millis) {
        let gap = Gap { units: units.clamp(1e-9, 1e15) as f32, millis: millis as f32 };
        match (self.bucket, self.gaps.back_mut()) {
            (Bucket::First(age), _) if age + millis < BUCKET_MS => {
                return self.bucket = Bucket::First(age + millis);
            }
            (Bucket::Later(age), Some(last)) if age + millis < BUCKET_MS => {
                *last = Gap { units: last.units + gap.units, millis: last.millis + gap.millis };
                self.bucket = Bucket::Later(age + millis);
            }
            _ => {
                if self.gaps.len() == MAX_GAPS {
                    self.gaps.pop_front();
                }
                self.gaps.push_back(gap);
                self.bucket = Bucket::Later(0.0);
            }
        }
        self.rate = Some(self.fit().clamp(1e-6, 1e6));
    }

    fn fit(&mut self) -> f64 {
        let recent = RECENT_GAPS * if self.nominal.is_some() { 2 } else { 1 };
        if self.gaps.len() > recent && self.rate.is_some_and(|rate| self.disagrees(recent, rate)) {
            self.gaps.drain(..self.gaps.len() - recent);
        }
        let count = self.gaps.len();
        if let Some(nominal) = self.nominal.filter(|&rate| count < MIN_GAPS || !self.disagrees(count, rate)) {
            return nominal;
        }
        let sum = |part: fn(&Gap) -> f32| self.gaps.iter().map(|gap| f64::from(part(gap))).sum::<f64>();
        let average = sum(|gap| gap.millis) / sum(|gap| gap.units);
        let Some(rate) = self.rate.filter(|_| count >= MIN_GAPS) else { return average };
        // A change of route is a step, which spoils only one of the three slopes.
        let mut slopes = self.drifts(count, rate).map(|(millis, units)| rate + millis / units);
        slopes.sort_by(f64::total_cmp);
        if slopes[1] > 0.0 { slopes[1] } else { average }
    }

    fn disagrees(&self, count: usize, rate: f64) -> bool {
        let drifts = self.drifts(count, rate).map(|(millis, _)| millis);
        drifts.iter().all(|&drift| drift > MIN_DRIFT_MS) || drifts.iter().all(|&drift| drift < -MIN_DRIFT_MS)
    }

    /// Splits the newest `count` gaps into quarters. Gives how much later than `rate` explains the
    /// earliest arrival of each quarter is than that of the one before, and the units between them.
    fn drifts(&self, count: usize, rate: f64) -> [(Millis, f64); 3] {
        let (size, mut transit) = (count / 4, 0.0);
        let mut gaps = self.gaps.range(self.gaps.len() - 4 * size..);
        let quarters = [(); 4].map(|()| {
            gaps.by_ref().take(size).fold((f64::INFINITY, 0.0), |(earliest, units), gap| {
                transit += f64::from(gap.millis) - rate * f64::from(gap.units);
                (transit.min(earliest), units + f64::from(gap.units))
            })
        });
        [1, 2, 3].map(|index| (quarters[index].0 - quarters[index - 1].0, quarters[index].1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rate of a clock that rises by `units` with each arrival.
    fn rate(nominal: Option<f64>, units: f64, arrivals: impl IntoIterator<Item = f64>) -> f64 {
        let (mut fit, mut last) = (ClockFit::new(nominal), None);
        for at in arrivals {
            let at = last.map_or(at, |last: f64| last.max(at));
            if let Some(last) = last.replace(at) {
                fit.record(units, at - last);
            }
        }
        fit.rate().unwrap()
    }

    #[test]
    fn sees_through_jitter_a_stall_and_a_longer_route() {
        let late =
            |tick: i32| if tick == 197 { 400 } else { tick * tick * 7 % 40 + 150 * i32::from(tick > 150) };
        assert!((rate(None, 1.0, (0..200).map(|tick| f64::from(tick * 50 + late(tick)))) - 50.0).abs() < 0.2);
    }

    #[test]
    fn a_first_burst_says_nothing_of_the_rate() {
        assert_eq!(rate(None, 1.0, (0..25).map(|tick| f64::from(tick.max(20)) * 100.0)), 100.0);
    }

    #[test]
    fn keeps_a_nominal_rate_unless_the_arrivals_disagree() {
        let arrivals = |interval: i32| (0..40).map(move |tick| f64::from(tick * interval + tick * 7 % 40));
        assert_eq!(rate(Some(1.0), 100.0, arrivals(100)), 1.0);
        assert!((rate(Some(1.0), 100.0, arrivals(200)) - 2.0).abs() < 0.02);
        assert!((rate(Some(1.0), 0.1, arrivals(100)) - 1000.0).abs() < 20.0);
    }
}
