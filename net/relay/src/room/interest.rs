//! Interest management: keeps track of which member is near enough to see which entity.
//!
//! Only movement costs time. When an entity moves, its watchers are found again, and so is its owner's view.

use std::collections::{BTreeMap, BTreeSet};

use sync_core::Vec2;

use super::members::MemberKey;
use super::send_queue::EntityKey;

/// A row and a column of the grid.
type Cell = (i64, i64);

/// An entity that has a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spot {
    pub key: EntityKey,
    pub position: Vec2,
    /// The member who sees from here.
    pub owner: Option<MemberKey>,
    /// The member who moves it, and so is not told of it.
    pub sender: Option<MemberKey>,
}

/// The watchers of an entity, or the entities in a member's view, that are no longer so and that newly are.
#[derive(Debug, Default)]
pub(super) struct ViewChanges {
    pub lost: Vec<usize>,
    pub gained: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
struct Watched {
    spot: Option<Spot>,
    /// Sorted.
    watchers: Vec<MemberKey>,
}

#[derive(Clone, Debug, Default)]
struct Viewer {
    viewpoints: Vec<EntityKey>,
    /// Sorted.
    in_view: Vec<EntityKey>,
}

/// A cell is as wide as anyone can see, so the nine cells around a position hold all that is near it.
#[derive(Debug)]
pub(super) struct Interest {
    enter_radius: f64,
    leave_radius: f64,
    cells: BTreeMap<Cell, Vec<Spot>>,
    entities: Vec<Watched>,
    viewers: Vec<Viewer>,
    moved_viewers: BTreeSet<MemberKey>,
    /// For each member, whether the search under way has found them.
    is_found: Vec<bool>,
}

impl Interest {
    pub fn new(radius: f64, hysteresis: f64) -> Self {
        let (cells, entities, viewers, moved_viewers, is_found) = Default::default();
        let leave_radius = radius * (1.0 + hysteresis);
        Self { enter_radius: radius, leave_radius, cells, entities, viewers, moved_viewers, is_found }
    }

    pub fn watchers(&self, key: EntityKey) -> &[MemberKey] {
        self.entities.get(key).map_or(&[], |entity| &entity.watchers)
    }

    pub fn has_moved_viewers(&self) -> bool {
        !self.moved_viewers.is_empty()
    }

    /// Gives an entity its position, and finds who sees it there.
    pub fn place(&mut self, spot: Spot) -> ViewChanges {
        self.entities.resize(self.entities.len().max(spot.key + 1), Watched::default());
        let earlier = self.entities[spot.key].spot.replace(spot);
        if earlier == Some(spot) {
            return ViewChanges::default();
        }
        earlier.into_iter().for_each(|earlier| self.take_from_cell(earlier));
        self.cells.entry(self.cell_of(spot.position)).or_default().push(spot);
        if let Some(owner) = spot.owner {
            self.viewers.resize(self.viewers.len().max(owner + 1), Viewer::default());
            self.is_found.resize(self.viewers.len(), false);
            self.viewers[owner].viewpoints.extend(earlier.is_none().then_some(spot.key));
            self.moved_viewers.insert(owner);
        }
        let watchers = self.find_watchers(spot);
        let changes = replace(&mut self.entities[spot.key].watchers, watchers);
        changes.lost.iter().for_each(|&member| remove(&mut self.viewers[member].in_view, spot.key));
        changes.gained.iter().for_each(|&member| insert(&mut self.viewers[member].in_view, spot.key));
        changes
    }

    /// Finds the view of the next member whose entities have moved since this was last called for them.
    pub fn update_next_view(&mut self) -> Option<(MemberKey, ViewChanges)> {
        let member = self.moved_viewers.pop_first()?;
        let in_view = self.find_view(member);
        let changes = replace(&mut self.viewers[member].in_view, in_view);
        changes.lost.iter().for_each(|&key| remove(&mut self.entities[key].watchers, member));
        changes.gained.iter().for_each(|&key| insert(&mut self.entities[key].watchers, member));
        Some((member, changes))
    }

    pub fn remove_entity(&mut self, key: EntityKey) {
        let Some(Watched { spot: Some(spot), watchers }) = self.entities.get_mut(key).map(std::mem::take)
        else {
            return;
        };
        self.take_from_cell(spot);
        watchers.into_iter().for_each(|member| remove(&mut self.viewers[member].in_view, key));
        if let Some(owner) = spot.owner {
            self.viewers[owner].viewpoints.retain(|&viewpoint| viewpoint != key);
            self.moved_viewers.insert(owner);
        }
    }

    /// Call it after the member's entities have been removed.
    pub fn remove_viewer(&mut self, member: MemberKey) {
        let Viewer { in_view, .. } = self.viewers.get_mut(member).map(std::mem::take).unwrap_or_default();
        in_view.into_iter().for_each(|key| remove(&mut self.entities[key].watchers, member));
        self.moved_viewers.remove(&member);
    }

    fn find_watchers(&mut self, spot: Spot) -> Vec<MemberKey> {
        let (mut is_found, before) = (std::mem::take(&mut self.is_found), self.watchers(spot.key));
        let mut found = Vec::with_capacity(before.len());
        for near in self.cells_around(spot.position).flat_map(|(_, spots)| spots) {
            if let Some(member) =
                near.owner.filter(|&member| !is_found[member] && Some(member) != spot.sender)
                && self.sees(near.position, spot.position, || before.binary_search(&member).is_ok())
            {
                is_found[member] = true;
                found.push(member);
            }
        }
        found.iter().for_each(|&member| is_found[member] = false);
        self.is_found = is_found;
        found
    }

    fn find_view(&self, member: MemberKey) -> Vec<EntityKey> {
        let Viewer { viewpoints, in_view } = &self.viewers[member];
        let viewpoints =
            Vec::from_iter(viewpoints.iter().filter_map(|&key| Some(self.entities[key].spot?.position)));
        let cells = BTreeMap::from_iter(viewpoints.iter().flat_map(|&from| self.cells_around(from)));
        let is_seen = |spot: &&Spot| {
            let saw = || in_view.binary_search(&spot.key).is_ok();
            spot.sender != Some(member) && viewpoints.iter().any(|&from| self.sees(from, spot.position, saw))
        };
        cells.into_values().flatten().filter(is_seen).map(|spot| spot.key).collect()
    }

    /// `saw` tells whether the position was in view before, which keeps it there a little longer.
    fn sees(&self, from: Vec2, position: Vec2, saw: impl FnOnce() -> bool) -> bool {
        let apart = position - from;
        let is_within = |radius: f64| apart.x * apart.x + apart.y * apart.y <= radius * radius;
        is_within(self.enter_radius) || (is_within(self.leave_radius) && saw())
    }

    fn cells_around(&self, position: Vec2) -> impl Iterator<Item = (&Cell, &Vec<Spot>)> {
        let (row, column) = self.cell_of(position);
        (row - 1..=row + 1).flat_map(move |row| self.cells.range((row, column - 1)..=(row, column + 1)))
    }

    fn take_from_cell(&mut self, spot: Spot) {
        let cell = self.cell_of(spot.position);
        let spots = self.cells.entry(cell).or_default();
        if let Some(index) = spots.iter().position(|other| other.key == spot.key) {
            spots.swap_remove(index);
        }
        if spots.is_empty() {
            self.cells.remove(&cell);
        }
    }

    /// The clamp keeps the index of a neighbouring cell from overflowing.
    fn cell_of(&self, position: Vec2) -> Cell {
        let index = |coordinate: f64| (coordinate / self.leave_radius).floor().clamp(-1e18, 1e18) as i64;
        (index(position.y), index(position.x))
    }
}

/// Replaces a sorted list, and returns the difference.
fn replace(list: &mut Vec<usize>, mut new: Vec<usize>) -> ViewChanges {
    new.sort_unstable();
    if *list == new {
        return ViewChanges::default();
    }
    let missing = |all: &[usize], from: &[usize]| {
        all.iter().copied().filter(|key| from.binary_search(key).is_err()).collect()
    };
    let changes = ViewChanges { lost: missing(list, &new), gained: missing(&new, list) };
    *list = new;
    changes
}

fn insert(list: &mut Vec<usize>, key: usize) {
    list.insert(list.partition_point(|&other| other < key), key);
}

fn remove(list: &mut Vec<usize>, key: usize) {
    if let Ok(index) = list.binary_search(&key) {
        list.remove(index);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_moves_and_removals_it_agrees_with_measuring_every_distance() {
        let (mut interest, mut spots) = (Interest::new(10.0, 0.5), BTreeMap::new());
        let mut sightings = 0;
        for step in 0..3000 {
            let key = step * 7 % 120;
            if step % 11 == 0 {
                interest.remove_entity(key);
                spots.remove(&key);
            } else {
                let position = Vec2::new((step * 37 % 101) as f64 - 50.0, (step * 53 % 97) as f64 - 48.0);
                let owner = (key % 5 > 0).then_some(key % 30);
                spots.insert(key, Spot { key, position, owner, sender: owner.filter(|_| key % 2 == 0) });
                interest.place(spots[&key]);
            }
            if step % 50 == 0 {
                while interest.update_next_view().is_some() {}
                for (spot, member) in
                    spots.values().flat_map(|spot| (0..30).map(move |member| (spot, member)))
                {
                    let own = spots
                        .values()
                        .filter(|from| from.owner == Some(member) && spot.sender != Some(member));
                    let nearest =
                        own.map(|from| from.position.distance(spot.position)).fold(f64::MAX, f64::min);
                    let is_seen = interest.watchers(spot.key).contains(&member);
                    assert!(if is_seen { nearest <= 15.0 } else { nearest > 10.0 }, "{spot:?}, {member}");
                    sightings += usize::from(is_seen);
                }
            }
        }
        assert!(sightings > 10_000, "{sightings}");
    }
}
