//! The last few measurements of something, and their quantiles.

use super::Millis;

/// The newest `N` values. They are stored as `f32`: there are several windows per player.
#[derive(Clone, Debug)]
pub(crate) struct Window<const N: usize> {
    values: [f32; N],
    len: usize,
    next: usize,
}

impl<const N: usize> Default for Window<N> {
    fn default() -> Self {
        Self { values: [0.0; N], len: 0, next: 0 }
    }
}

impl<const N: usize> Window<N> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, value: Millis) {
        self.values[self.next] = value as f32;
        self.next = (self.next + 1) % N;
        self.len = (self.len + 1).min(N);
    }

    pub fn revise_newest(&mut self, count: usize, revise: impl Fn(Millis) -> Millis) {
        for age in 1..=count.min(self.len) {
            let value = &mut self.values[(self.next + N - age) % N];
            *value = revise(f64::from(*value)) as f32;
        }
    }

    /// Rounds down, so that one outlier among few values is never the answer.
    pub fn quantile(&self, share: f64) -> Option<Millis> {
        self.quantiles([share]).map(|[value]| value)
    }

    /// Finds several quantiles for little more than the cost of one. `shares` must rise.
    pub fn quantiles<const K: usize>(&self, shares: [f64; K]) -> Option<[Millis; K]> {
        let last = self.len.checked_sub(1)?;
        let (mut values, mut placed) = (self.values, 0);
        Some(shares.map(|share| {
            let rank = (share * last as f64) as usize;
            let (_, value, _) =
                values[placed..self.len].select_nth_unstable_by(rank - placed, f32::total_cmp);
            placed = rank;
            f64::from(*value)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_the_newest() {
        let mut window = Window::<3>::default();
        assert_eq!(window.quantile(0.5), None);
        for value in [100.0, 3.0, 1.0, 2.0] {
            window.push(value);
        }
        assert_eq!([0.0, 0.5, 0.95, 1.0].map(|share| window.quantile(share).unwrap()), [1.0, 2.0, 2.0, 3.0]);
        window.revise_newest(2, |value| value + 10.0);
        assert_eq!([0.0, 1.0].map(|share| window.quantile(share).unwrap()), [3.0, 12.0]);
    }
}
