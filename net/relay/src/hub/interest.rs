//! Interest management: finds the clients who are near enough to see a position.

use sync_core::Vec2;

use super::members::MemberKey;

/// A row and a column of the grid.
type Cell = (i64, i64);

#[derive(Debug)]
struct Viewpoint {
    cell: Cell,
    position: Vec2,
    viewer: MemberKey,
}

/// A grid of the positions that clients see from. A cell is as wide as anyone can see, so the nine cells
/// around a position hold all of its viewers.
#[derive(Debug)]
pub(super) struct InterestGrid {
    enter_radius: f64,
    leave_radius: f64,
    /// Sorted by cell. Three cells of a row are then one slice, and an empty cell costs nothing.
    viewpoints: Vec<Viewpoint>,
    /// The last result of `viewers_of`, whose memory is reused.
    found: Vec<MemberKey>,
}

impl InterestGrid {
    pub fn new(radius: f64, hysteresis: f64) -> Self {
        let (viewpoints, found) = Default::default();
        Self { enter_radius: radius, leave_radius: radius * (1.0 + hysteresis), viewpoints, found }
    }

    pub fn set_viewpoints(&mut self, viewpoints: impl Iterator<Item = (MemberKey, Vec2)>) {
        let width = self.leave_radius;
        let place = |(viewer, position)| Viewpoint { cell: cell_of(position, width), position, viewer };
        self.viewpoints.clear();
        self.viewpoints.extend(viewpoints.map(place));
        self.viewpoints.sort_unstable_by_key(|viewpoint| viewpoint.cell);
    }

    pub fn remove_viewer(&mut self, viewer: MemberKey) {
        self.viewpoints.retain(|viewpoint| viewpoint.viewer != viewer);
    }

    /// Those who see `position`, given those who saw it `before`. Both lists are sorted.
    pub fn viewers_of(
        &mut self,
        position: Vec2,
        before: &[MemberKey],
        except: Option<MemberKey>,
    ) -> &[MemberKey] {
        self.found.clear();
        let (row, column) = cell_of(position, self.leave_radius);
        for row in row - 1..=row + 1 {
            let from = self.viewpoints.partition_point(|near| near.cell < (row, column - 1));
            for near in self.viewpoints[from..].iter().take_while(|near| near.cell <= (row, column + 1)) {
                let apart = near.position - position;
                let is_within = |radius: f64| apart.x * apart.x + apart.y * apart.y <= radius * radius;
                let sees = is_within(self.enter_radius)
                    || (is_within(self.leave_radius) && before.binary_search(&near.viewer).is_ok());
                if sees && Some(near.viewer) != except {
                    self.found.push(near.viewer);
                }
            }
        }
        self.found.sort_unstable();
        self.found.dedup();
        &self.found
    }
}

/// The clamp keeps the index of a neighbouring cell from overflowing.
fn cell_of(position: Vec2, width: f64) -> Cell {
    let index = |coordinate: f64| (coordinate / width).floor().clamp(-1e18, 1e18) as i64;
    (index(position.y), index(position.x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_finds_what_measuring_every_distance_does() {
        let positions = Vec::from_iter(
            (0..400).map(|n| Vec2::new(f64::from(n * 37 % 101) - 50.0, f64::from(n * 53 % 97) - 48.0)),
        );
        let mut grid = InterestGrid::new(10.0, 0.5);
        grid.set_viewpoints(positions.iter().copied().enumerate());
        let before = Vec::from_iter((0..400).step_by(2));
        for &position in &positions {
            let radius = |viewer: usize| if viewer.is_multiple_of(2) { 15.0 } else { 10.0 };
            let sees = |&viewer: &usize| positions[viewer].distance(position) <= radius(viewer);
            assert_eq!(grid.viewers_of(position, &before, None), Vec::from_iter((0..400).filter(sees)));
        }
    }
}
