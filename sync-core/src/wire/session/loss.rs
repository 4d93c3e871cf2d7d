//! Measures the share of the relay's datagrams that were lost.

/// A number up to this far behind the newest arrived out of order. Any other counts as newer.
const MAX_REORDERING: u8 = 32;

/// A bitfield of the last 128 datagram numbers.
#[derive(Debug)]
pub(super) struct LossCounter {
    newest: u8,
    /// Bit n is the number n before the newest.
    seen: u128,
    expected: u32,
}

impl Default for LossCounter {
    fn default() -> Self {
        Self { newest: u8::MAX, seen: 0, expected: 0 }
    }
}

impl LossCounter {
    pub fn record(&mut self, number: u8) {
        let (ahead, behind) = (number.wrapping_sub(self.newest), self.newest.wrapping_sub(number));
        if behind <= MAX_REORDERING {
            self.seen |= u128::from(u32::from(behind) < self.expected) << behind;
        } else {
            self.seen = self.seen.unbounded_shl(ahead.into()) | 1;
            self.expected = (self.expected + u32::from(ahead)).min(u128::BITS);
            self.newest = number;
        }
    }

    pub fn share(&self) -> f64 {
        f64::from(self.expected - self.seen.count_ones()) / f64::from(self.expected.max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(numbers: impl IntoIterator<Item = u32>) -> f64 {
        let mut loss = LossCounter::default();
        numbers.into_iter().for_each(|number| loss.record(number as u8));
        loss.share()
    }

    #[test]
    fn counts_what_is_missing_and_not_what_is_late_or_repeated() {
        assert_eq!(
            [share([]), share([1, 0, 2, 2]), share([250, 0]), share((0..1000).map(|n| n ^ 1))],
            [0.0; 4]
        );
        assert_eq!([share([0, 3]), share((0..1000).filter(|n| n % 4 != 0))], [0.5, 0.25]);
    }
}
