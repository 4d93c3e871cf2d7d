//! Who is near enough to see a place.

use sync_core::Vec2;

use super::room::MemberKey;

/// A row and a column of the grid.
type Cell = (i64, i64);

#[derive(Debug)]
struct Eye {
    cell: Cell,
    place: Vec2,
    member: MemberKey,
}

/// A grid of the places that members see from. Its cells are as wide as anyone sees, so nine hold all
/// who may see a place.
#[derive(Debug)]
pub(super) struct View {
    enters_within: f64,
    stays_within: f64,
    /// In order of cell, which makes three cells of a row one run, and costs an empty cell nothing.
    eyes: Vec<Eye>,
}

impl View {
    pub fn new(radius: f64, hysteresis: f64) -> Self {
        Self { enters_within: radius, stays_within: radius * (1.0 + hysteresis), eyes: Vec::new() }
    }

    pub fn set_eyes(&mut self, eyes: impl Iterator<Item = (MemberKey, Vec2)>) {
        let width = self.stays_within;
        self.eyes.clear();
        self.eyes.extend(eyes.map(|(member, place)| Eye { cell: cell_of(place, width), place, member }));
        self.eyes.sort_unstable_by_key(|eye| eye.cell);
    }

    /// Fills `found` with those who see `place`, given those who saw it `before`. Both are in order.
    pub fn watchers_of(&self, place: Vec2, before: &[MemberKey], found: &mut Vec<MemberKey>) {
        found.clear();
        let (row, column) = cell_of(place, self.stays_within);
        for row in row - 1..=row + 1 {
            let from = self.eyes.partition_point(|eye| eye.cell < (row, column - 1));
            for eye in self.eyes[from..].iter().take_while(|eye| eye.cell <= (row, column + 1)) {
                let apart = eye.place - place;
                let is_within = |radius: f64| apart.x * apart.x + apart.y * apart.y <= radius * radius;
                if is_within(self.enters_within)
                    || (is_within(self.stays_within) && before.binary_search(&eye.member).is_ok())
                {
                    found.push(eye.member);
                }
            }
        }
        found.sort_unstable();
        found.dedup();
    }
}

/// The clamp leaves room for a neighbour on either side.
fn cell_of(place: Vec2, width: f64) -> Cell {
    let index = |coordinate: f64| (coordinate / width).floor().clamp(-1e18, 1e18) as i64;
    (index(place.y), index(place.x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_finds_what_measuring_every_distance_does() {
        let places = Vec::from_iter(
            (0..400).map(|n| Vec2::new(f64::from(n * 37 % 101) - 50.0, f64::from(n * 53 % 97) - 48.0)),
        );
        let (mut view, mut found) = (View::new(10.0, 0.5), Vec::new());
        view.set_eyes(places.iter().copied().enumerate());
        let before = Vec::from_iter((0..400).step_by(2));
        for &place in &places {
            view.watchers_of(place, &before, &mut found);
            let sees =
                |eye: &usize| places[*eye].distance(place) <= if eye.is_multiple_of(2) { 15.0 } else { 10.0 };
            assert_eq!(found, Vec::from_iter((0..400).filter(sees)));
        }
    }
}
