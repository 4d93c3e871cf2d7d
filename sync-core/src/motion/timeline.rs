//! A playhead with the clocks that steer it, for one player or for several together.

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
    pub shared: Option<Box<Shared>>,
}

/// What only a shared timeline has.
#[derive(Clone, Debug)]
pub(super) struct Shared {
    name: Box<str>,
    members: usize,
    /// The members' buffers for the coming frame, merged.
    buffer: Option<Buffer>,
}

impl Timeline {
    pub fn new(now: LocalTime, expected_margin: Millis) -> Self {
        let (playhead, mut playout) =
            (Playhead::new(DataTime::default(), now), PlayoutClock::new(1.0, expected_margin));
        playout.restart();
        let sender_clock = SenderClock::default();
        Self { playhead, step: Step::Played, playout, sender_clock, last_arrival: None, shared: None }
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    pub fn name(&self) -> Option<&str> {
        self.shared.as_ref().map(|shared| &*shared.name)
    }

    pub fn shown(&self) -> DataTime {
        self.playhead.shown()
    }

    /// What a frame at `now` would show, without steering.
    pub fn shown_by(&self, now: LocalTime) -> DataTime {
        self.shown() + self.playhead.elapsed(now)
    }

    /// When something was sent that arrives at `now`, if it is as late as usual. The first arrival is
    /// put `delay` ahead of the playhead.
    pub fn time_of_arrival(&self, now: LocalTime, delay: Option<Millis>) -> DataTime {
        match (self.playout.lateness.edge(now), delay) {
            (Some(edge), Some(_)) => edge - self.playout.lateness.typical(),
            _ => self.shown_by(now) + delay.unwrap_or_default(),
        }
    }

    /// Moves the playhead back. One player cannot do that to a shared timeline.
    pub fn rewind(&mut self, to: DataTime) {
        if !self.is_shared() {
            self.rewind_all(to);
        }
    }

    /// Moves the playhead back, for a snapshot that speaks for everybody on it.
    pub fn rewind_all(&mut self, to: DataTime) {
        self.playhead.seek(to.min(self.shown()));
    }

    #[inline(always)]
    pub fn advance(&mut self, now: LocalTime, buffer: &Buffer) {
        let (drive, step) = self.playout.drive(&self.playhead, now, buffer);
        self.playhead.commit(now, self.playhead.propose(now, &drive));
        self.step = step;
    }

    #[inline]
    pub fn add_buffer(&mut self, buffer: Buffer) {
        if let Some(shared) = &mut self.shared {
            shared.buffer = Some(shared.buffer.map_or(buffer, |so_far| so_far.merge(buffer)));
        }
    }

    /// Moves a shared timeline by the buffers that its members have added.
    pub fn advance_together(&mut self, now: LocalTime) {
        if let Some(buffer) = self.shared.as_mut().and_then(|shared| shared.buffer.take()) {
            self.advance(now, &buffer);
        }
    }
}

/// Every player's timeline. One keeps its index while it is in use, and the index is then used again.
#[derive(Default)]
pub(super) struct Timelines {
    pub all: Vec<Timeline>,
    pub shared: Vec<usize>,
    free: Vec<usize>,
}

impl Timelines {
    /// Gives the index of the timeline called `name`, whose first member brings `own`. With no name it is `own`.
    pub fn enter(&mut self, name: Option<&str>, own: Timeline) -> usize {
        if let Some(&index) = self.shared.iter().find(|&&index| self.all[index].name() == name) {
            self.all[index].shared.iter_mut().for_each(|shared| shared.members += 1);
            return index;
        }
        let shared = name.map(|name| Box::new(Shared { name: name.into(), members: 1, buffer: None }));
        let index = self.free.pop().unwrap_or(self.all.len());
        self.shared.extend(name.map(|_| index));
        match self.all.get_mut(index) {
            Some(unused) => *unused = Timeline { shared, ..own },
            None => self.all.push(Timeline { shared, ..own }),
        }
        // This is so that `exit`, which frames call, never allocates.
        self.free.reserve(self.all.len());
        index
    }

    pub fn exit(&mut self, index: usize) {
        match &mut self.all[index].shared {
            Some(shared) if shared.members > 1 => shared.members -= 1,
            _ => {
                self.shared.retain(|&other| other != index);
                self.free.push(index);
            }
        }
    }
}
