//! A playhead with the clocks that steer it, for one player or for several together.

use std::sync::Arc;

use crate::time::{Buffer, DataTime, LocalTime, Millis, Playhead, PlayoutClock, SenderClock, Step};

/// Its times are not the sender's `t` itself. They run on through a step of that clock, and through
/// messages that have no `t`.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    playhead: Playhead,
    /// How the playhead moved in the last frame.
    pub step: Step,
    pub playout: PlayoutClock,
    pub sender_clock: SenderClock,
    pub last_arrival: Option<LocalTime>,
    /// Only a shared timeline has one.
    name: Option<Arc<str>>,
}

impl Timeline {
    pub fn new(now: LocalTime, expected_margin: Millis) -> Self {
        let mut playout = PlayoutClock::new(1.0, expected_margin);
        playout.restart();
        Self {
            playhead: Playhead::new(DataTime::default(), now),
            step: Step::Played,
            playout,
            sender_clock: SenderClock::default(),
            last_arrival: None,
            name: None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn is_shared(&self) -> bool {
        self.name.is_some()
    }

    #[inline]
    pub fn shown(&self) -> DataTime {
        self.playhead.shown()
    }

    /// What a frame at `now` would show, without steering.
    #[inline]
    pub fn shown_by(&self, now: LocalTime) -> DataTime {
        self.shown() + self.playhead.elapsed(now)
    }

    /// When something was sent that arrives at `now`, if it is as late as usual. The first arrival is
    /// put `delay` ahead of the playhead.
    pub fn time_of_arrival(&self, now: LocalTime, delay: Option<Millis>) -> DataTime {
        let lateness = &self.playout.lateness;
        match (lateness.edge(now), delay) {
            (_, None) => self.shown_by(now),
            (Some(edge), _) => edge - lateness.typical(),
            (None, Some(delay)) => self.shown_by(now) + delay,
        }
    }

    /// Lets the next frame go straight to the present. One player cannot do that to a shared timeline.
    pub fn restart(&mut self) {
        if !self.is_shared() {
            self.playout.restart();
        }
    }

    /// Moves the playhead back. One player cannot do that to a shared timeline.
    pub fn rewind(&mut self, to: DataTime) {
        if !self.is_shared() {
            self.playhead.seek(to.min(self.shown()));
        }
    }

    #[inline]
    pub fn advance(&mut self, now: LocalTime, buffer: &Buffer) {
        let (drive, step) = self.playout.drive(&self.playhead, now, buffer);
        self.playhead.commit(now, self.playhead.propose(now, &drive));
        self.step = step;
    }
}

/// Where a player's timeline is kept.
#[expect(clippy::large_enum_variant, reason = "most players have their own")]
pub(super) enum TimelineRef {
    Own(Timeline),
    Shared(usize),
}

impl TimelineRef {
    #[inline]
    pub fn get<'a>(&'a self, shared: &'a SharedTimelines) -> &'a Timeline {
        match self {
            Self::Own(timeline) => timeline,
            Self::Shared(index) => &shared.0[*index].timeline,
        }
    }

    pub fn get_mut<'a>(&'a mut self, shared: &'a mut SharedTimelines) -> &'a mut Timeline {
        match self {
            Self::Own(timeline) => timeline,
            Self::Shared(index) => &mut shared.0[*index].timeline,
        }
    }
}

struct SharedTimeline {
    members: usize,
    timeline: Timeline,
    /// The members' buffers for the coming frame, merged.
    buffer: Option<Buffer>,
}

/// A timeline keeps its index while it has members, and the index is then used again.
#[derive(Default)]
pub(super) struct SharedTimelines(Vec<SharedTimeline>);

impl SharedTimelines {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|shared| shared.members == 0)
    }

    /// Joins the timeline called `name`, whose first member brings `own`. With no name it is `own`.
    pub fn enter(&mut self, name: Option<&str>, own: Timeline) -> TimelineRef {
        let timeline = Timeline { name: name.map(Arc::from), ..own };
        if name.is_none() {
            return TimelineRef::Own(timeline);
        }
        if let Some(index) =
            self.0.iter().position(|shared| shared.members > 0 && shared.timeline.name() == name)
        {
            self.0[index].members += 1;
            return TimelineRef::Shared(index);
        }
        let index = self.0.iter().position(|shared| shared.members == 0).unwrap_or(self.0.len());
        let shared = SharedTimeline { members: 1, timeline, buffer: None };
        match self.0.get_mut(index) {
            Some(unused) => *unused = shared,
            None => self.0.push(shared),
        }
        TimelineRef::Shared(index)
    }

    pub fn exit(&mut self, timeline: &TimelineRef) {
        if let TimelineRef::Shared(index) = timeline {
            self.0[*index].members -= 1;
        }
    }

    #[inline]
    pub fn add_buffer(&mut self, index: usize, buffer: Buffer) {
        let merged = &mut self.0[index].buffer;
        *merged = Some(merged.map_or(buffer, |so_far| so_far.merge(buffer)));
    }

    pub fn advance(&mut self, now: LocalTime) {
        for shared in &mut self.0 {
            if let Some(buffer) = shared.buffer.take() {
                shared.timeline.advance(now, &buffer);
            }
        }
    }
}
