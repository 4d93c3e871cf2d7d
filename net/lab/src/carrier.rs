//! Simulates one direction of a link: it gives each packet's arrival time.

use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::link::{Link, OnLoss};

/// The chance that a loss is followed by another.
const LOSS_AFTER_LOSS: f64 = 0.3;
const DETOUR_PERIOD_MS: f64 = 20_000.0;
const DROPOUT_PERIOD_MS: f64 = 15_000.0;
/// TCP's minimum retransmission timeout. A round trip comes on top.
const RESEND_MS: f64 = 200.0;

/// Something that happens to a link once, on top of what it always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A lag spike: what is sent is held for up to this long, and then comes all at once.
    Stall(Duration),
    /// What is sent is lost for this long.
    Outage(Duration),
}

/// One direction of a [`Link`], in virtual time. The same seed and sends give the same arrivals.
#[derive(Clone, Debug)]
pub struct Carrier {
    link: Link,
    random: Pcg64Mcg,
    lost_last: bool,
    latest_arrival: f64,
    /// The start and end of each stall that a packet may still meet.
    stalls: Vec<(f64, f64)>,
    stalls_drawn_until: Option<f64>,
    stall_until: f64,
    outage_until: f64,
}

impl Carrier {
    /// A link that has carried nothing yet.
    pub fn new(link: Link, seed: u64) -> Self {
        let random = Pcg64Mcg::seed_from_u64(seed);
        Self {
            link,
            random,
            lost_last: false,
            latest_arrival: f64::MIN,
            stalls: Vec::new(),
            stalls_drawn_until: None,
            stall_until: f64::MIN,
            outage_until: f64::MIN,
        }
    }

    /// Carries the packets from now on as `link` would.
    pub fn set_link(&mut self, link: Link) {
        if std::mem::replace(&mut self.link, link) != link {
            self.stalls.clear();
            self.stalls_drawn_until = None;
        }
    }

    /// Makes `fault` begin at `now_ms`, on the clock that packets are sent by.
    pub fn inject(&mut self, fault: Fault, now_ms: f64) {
        let (until, length) = match fault {
            Fault::Stall(length) => (&mut self.stall_until, length),
            Fault::Outage(length) => (&mut self.outage_until, length),
        };
        *until = until.max(now_ms + length.as_secs_f64() * 1000.0);
    }

    /// When a packet sent at `sent_ms` arrives, if it does. Give the packets in order of sending.
    pub fn carry(&mut self, sent_ms: f64) -> Option<f64> {
        let Link { base_ms, jitter_ms, loss, detour_ms, on_loss, .. } = self.link;
        let first_loss = loss * (1.0 - LOSS_AFTER_LOSS) / (1.0 - loss);
        self.lost_last = self.random.random_bool(if self.lost_last { LOSS_AFTER_LOSS } else { first_loss });
        let detour = detour_ms * (sent_ms / DETOUR_PERIOD_MS).floor().rem_euclid(2.0);
        let queued = self.exponential(jitter_ms);
        let arrival = self.after_stalls(sent_ms, sent_ms + base_ms + detour + queued);
        let is_dropout = sent_ms.rem_euclid(DROPOUT_PERIOD_MS) + self.link.dropout_ms > DROPOUT_PERIOD_MS;
        if sent_ms < self.outage_until || is_dropout {
            return None;
        }
        // Stalled packets keep their order.
        let arrival =
            arrival.max(self.stall_until + base_ms - (self.stall_until - sent_ms).max(0.0) / 1000.0);
        match on_loss {
            OnLoss::Drop => (!self.lost_last).then_some(arrival),
            OnLoss::Resend => {
                let resent = if self.lost_last { RESEND_MS + 2.0 * base_ms } else { 0.0 };
                self.latest_arrival = (arrival + resent).max(self.latest_arrival + 0.01);
                Some(self.latest_arrival)
            }
        }
    }

    fn exponential(&mut self, mean: f64) -> f64 {
        -mean * (1.0 - self.random.random::<f64>()).ln()
    }

    fn after_stalls(&mut self, sent: f64, arrival: f64) -> f64 {
        let Link { stalls_per_min, stall_ms: (shortest, longest), .. } = self.link;
        // Stalls that nothing was sent into need not be drawn.
        let mut start = self.stalls_drawn_until.unwrap_or(sent).max(sent - longest);
        while stalls_per_min > 0.0 && start < arrival {
            start += self.exponential(60_000.0 / stalls_per_min);
            self.stalls.push((start, start + self.random.random_range(shortest..=longest)));
            self.stalls_drawn_until = Some(start);
        }
        self.stalls.retain(|&(_, end)| end > sent);
        // Stalled packets are delivered in order, almost at once.
        let held = |at: f64, &(start, end): &(f64, f64)| {
            if (start..end).contains(&at) { end + (at - start) / 1000.0 } else { at }
        };
        self.stalls.iter().fold(arrival, held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The transit of each packet in an hour at 10 Hz.
    fn transits(link: Link, seed: u64) -> Vec<Option<f64>> {
        let mut carrier = Carrier::new(link, seed);
        (0..36_000)
            .map(|tick| f64::from(tick) * 100.0)
            .map(|sent| Some(carrier.carry(sent)? - sent))
            .collect()
    }

    fn share(transits: &[Option<f64>], test: impl Fn(Option<f64>) -> bool) -> f64 {
        transits.iter().filter(|&&transit| test(transit)).count() as f64 / transits.len() as f64
    }

    #[test]
    fn the_seed_decides_everything() {
        assert_eq!(transits(Link::MOBILE, 7), transits(Link::MOBILE, 7));
        assert_ne!(transits(Link::MOBILE, 7), transits(Link::MOBILE, 8));
    }

    #[test]
    fn awful_delays_reorders_and_loses_in_bursts_as_stated() {
        let transits = transits(Link::AWFUL, 1);
        let arrived = Vec::from_iter(transits.iter().flatten());
        assert!((share(&transits, |transit| transit.is_none()) - 0.10).abs() < 0.01);
        assert!((arrived.iter().copied().sum::<f64>() / arrived.len() as f64 - 190.0).abs() < 2.0);
        let after_loss =
            Vec::from_iter(transits.array_windows().filter(|[a, _]| a.is_none()).map(|[_, b]| *b));
        assert!((share(&after_loss, |transit| transit.is_none()) - LOSS_AFTER_LOSS).abs() < 0.03);
        assert!(transits.array_windows().any(|[a, b]| a.zip(*b).is_some_and(|(a, b)| a > b + 100.0)));
    }

    #[test]
    fn wifi_stalls_four_times_a_minute() {
        // 240 stalls an hour, each with about 0.6 packets held for 90 ms or more.
        let held = share(&transits(Link::WIFI, 1), |transit| transit > Some(125.0)) * 36_000.0;
        assert!((100.0..220.0).contains(&held), "{held}");
    }

    #[test]
    fn a_stall_holds_in_order_and_an_outage_loses() {
        let mut carrier = Carrier::new(Link::FIBRE.with_jitter_ms(0.0), 1);
        carrier.inject(Fault::Stall(Duration::from_millis(500)), 0.0);
        assert_eq!([0.0, 250.0, 600.0].map(|sent| carrier.carry(sent)), [509.5, 509.75, 610.0].map(Some));
        carrier.inject(Fault::Outage(Duration::from_secs(3)), 1000.0);
        assert_eq!([1000.0, 3999.0, 4000.0].map(|sent| carrier.carry(sent)), [None, None, Some(4010.0)]);
    }

    #[test]
    fn a_changed_link_does_as_it_is_told_within_its_bounds() {
        let link = Link::FIBRE.with_latency_ms(200.0).with_jitter_ms(f64::NAN).with_loss(7.0);
        let seen = transits(link, 1);
        assert!((share(&seen, |transit| transit.is_none()) - 0.5).abs() < 0.02);
        assert!(seen.iter().flatten().all(|&transit| transit == 200.0));
        let stalling = transits(Link::FIBRE.with_stalls_per_min(30.0), 1);
        assert!(share(&stalling, |transit| transit > Some(100.0)) > 0.05);
    }

    #[test]
    fn tcp_loses_nothing_and_keeps_the_order() {
        let transits = Vec::from_iter(transits(Link::TCP, 1).into_iter().map(Option::unwrap));
        assert!(transits.array_windows().all(|[a, b]| *a < b + 100.0));
        assert!(transits.iter().filter(|&&transit| transit > 320.0).count() > 200);
    }

    #[test]
    fn dropouts_lose_half_a_second_in_every_fifteen() {
        let mut carrier = Carrier::new(Link::DROPOUTS, 1);
        let lost = (0..31_000).filter(|&millis| carrier.carry(f64::from(millis) + 0.5).is_none());
        assert!(lost.eq((14_500..15_000).chain(29_500..30_000)));
    }

    #[test]
    fn reroute_is_longer_every_other_twenty_seconds() {
        let transits = transits(Link::REROUTE, 1);
        let is_long = |transit| transit > Some(180.0);
        assert!(share(&transits[..200], is_long) == 0.0 && share(&transits[200..400], is_long) > 0.95);
    }
}
