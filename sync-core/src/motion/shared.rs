//! Timelines that several entities are shown on.

use super::timeline::{Demand, Step, Timeline};
use crate::time::LocalTime;

pub(super) struct SharedTimeline {
    name: String,
    members: usize,
    pub timeline: Timeline,
    demand: Option<Demand>,
    pub step: Step,
}

impl SharedTimeline {
    pub fn ask(&mut self, demand: Demand) {
        self.demand = Some(self.demand.map_or(demand, |so_far| so_far.merge(demand)));
    }
}

#[derive(Default)]
pub(super) struct SharedTimelines(Vec<SharedTimeline>);

impl SharedTimelines {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|shared| shared.members == 0)
    }

    /// Adds a member to the timeline of this name. The first one brings its own.
    pub fn enter(&mut self, name: &str, own: &Timeline) -> usize {
        let find = |wanted: &dyn Fn(&SharedTimeline) -> bool| self.0.iter().position(wanted);
        if let Some(index) = find(&|shared| shared.members > 0 && shared.name == name) {
            self.0[index].members += 1;
            return index;
        }
        let index = find(&|shared| shared.members == 0).unwrap_or(self.0.len());
        let shared = SharedTimeline {
            name: name.into(),
            members: 1,
            timeline: own.clone(),
            demand: None,
            step: Step::Played,
        };
        match self.0.get_mut(index) {
            Some(unused) => *unused = shared,
            None => self.0.push(shared),
        }
        index
    }

    pub fn exit(&mut self, index: usize) {
        self.0[index].members -= 1;
    }

    /// Moves each timeline as its members have asked.
    pub fn step(&mut self, now: LocalTime) {
        for shared in &mut self.0 {
            if let Some(demand) = shared.demand.take() {
                shared.step = shared.timeline.step(now, &demand, |_, _| false);
            }
        }
    }
}

impl std::ops::Index<usize> for SharedTimelines {
    type Output = SharedTimeline;

    fn index(&self, index: usize) -> &SharedTimeline {
        &self.0[index]
    }
}

impl std::ops::IndexMut<usize> for SharedTimelines {
    fn index_mut(&mut self, index: usize) -> &mut SharedTimeline {
        &mut self.0[index]
    }
}
