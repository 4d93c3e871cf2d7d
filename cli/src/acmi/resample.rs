//! Samples some of the objects at regular times. Other objects and empty time cost nothing for each sample.

use std::collections::HashMap;
use std::ops::{ControlFlow, RangeInclusive};

use sync_core::DataTime;
use sync_core::acmi::{Object, Playback, Speed, Timeline};

use super::virtual_time;

pub(super) struct Resampler<F> {
    playback: Playback,
    span: RangeInclusive<DataTime>,
    is_wanted: F,
    /// The times at which an object becomes wanted, in order.
    arrivals: Vec<DataTime>,
}

impl<F: Fn(&Object) -> bool> Resampler<F> {
    pub fn new(timeline: Timeline, span: RangeInclusive<DataTime>, is_wanted: F) -> anyhow::Result<Self> {
        // Each life that has ever been wanted, and whether it is now.
        let (mut lives, mut arrivals) = (HashMap::new(), Vec::new());
        timeline.for_each_update(..=*span.end(), |at, object| {
            if object.transform.is_none() || !is_wanted(object) {
                lives.entry(object.life).and_modify(|is_wanted| *is_wanted = false);
            } else if lives.insert(object.life, true) != Some(true) {
                arrivals.push(at);
            }
            ControlFlow::Continue(())
        })?;
        Ok(Self { playback: Playback::with_objects(timeline, lives.into_keys()), span, is_wanted, arrivals })
    }

    /// Visits each time, `every` seconds from the start of the span, at which a wanted object has a position.
    pub fn for_each(
        mut self,
        every: f64,
        mut visit: impl FnMut(DataTime, &Playback) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let (start, end) = self.span.into_inner();
        virtual_time::fail_on_warning(self.playback.seek(start))?;
        let (mut step, mut at) = (0_u64, start);
        while at <= end {
            virtual_time::play_until(&mut self.playback, at, Speed::FASTEST, |_| Ok(()))?;
            let mut objects = self.playback.frame().objects().iter();
            step += 1;
            if objects.any(|object| object.transform.is_some() && (self.is_wanted)(object)) {
                visit(at, &self.playback)?;
            } else {
                let next = self.arrivals.get(self.arrivals.partition_point(|&arrival| arrival <= at));
                let Some(&next) = next else { break };
                step = step.max(((next - start) / 1000.0 / every) as u64);
            }
            // Round to the microsecond, or the sum of two short decimals would print as a long one.
            at = DataTime::from_secs(((start.as_secs() + step as f64 * every) * 1e6).round() / 1e6);
        }
        Ok(())
    }
}
