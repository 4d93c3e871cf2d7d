//! The last few measurements of something, and their quantiles.

use super::Millis;

/// The newest `N` values, none negative. They are stored as `f32`: there are several windows per player.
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

    /// Several for little more than the cost of one. `shares` must rise.
    pub fn quantiles<const K: usize>(&self, shares: [f64; K]) -> Option<[Millis; K]> {
        let last = self.len.checked_sub(1)?;
        // Floats that are not negative are ordered as their bits are, which compare faster.
        let (mut bits, mut placed) =
            (self.values.map(|value| value.to_bits().cast_signed().max(0).cast_unsigned()), 0);
        Some(shares.map(|share| {
            let rank = (share * last as f64) as usize;
            let value = select(&mut bits[placed..self.len], rank - placed);
            placed = rank;
            f32::from_bits(value).into()
        }))
    }
}

/// As `select_nth_unstable`, whose guard against the worst case of long lists takes a fiftieth of the
/// browser's size budget.
fn select(mut values: &mut [u32], mut rank: usize) -> u32 {
    loop {
        let pivot = values[values.len() / 2];
        let below = partition(values, |value| value < pivot);
        if rank < below {
            values = &mut values[..below];
            continue;
        }
        let through = below + partition(&mut values[below..], |value| value == pivot);
        if rank < through {
            return pivot;
        }
        (values, rank) = (&mut values[through..], rank - through);
    }
}

/// Moves those that pass to the front, with no branch to mispredict, and counts them.
fn partition(values: &mut [u32], passes: impl Fn(u32) -> bool) -> usize {
    let mut count = 0;
    for index in 0..values.len() {
        let passed = passes(values[index]);
        values.swap(count, index);
        count += usize::from(passed);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_what_sorting_would() {
        for (len, spread) in (1..40).flat_map(|len| [1, 3, 101].map(|spread| (len, spread))) {
            let values = Vec::from_iter((0..len).map(|index| index * index * 37 % spread));
            let mut sorted = values.clone();
            sorted.sort_unstable();
            let selected = (0..values.len()).map(|rank| select(&mut values.clone(), rank));
            assert_eq!(Vec::from_iter(selected), sorted);
        }
    }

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
