//! Holds the events that the game has not polled yet, in bounded memory.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use sync_core::Message;
use sync_core::wire::Event;
use sync_core::wire::internal::LastMovement;

/// The queue is compacted beyond this many events, which is several seconds of a crowded room.
const COMPACT_ABOVE: usize = 16_384;
const MAX_RESERVED: usize = 256;
/// Beyond this much of unread game messages and changes to properties, the oldest are dropped.
const MAX_MESSAGE_BYTES: usize = 16 << 20;

#[derive(Debug, Default)]
pub(crate) struct EventQueue {
    events: Vec<Event>,
    /// How many events the last compaction had to keep.
    essential: usize,
}

impl EventQueue {
    pub fn push(&mut self, event: Event) {
        self.events.push(event);
        if self.events.len() > COMPACT_ABOVE + 2 * self.essential {
            self.compact();
        }
    }

    pub fn take(&mut self) -> Vec<Event> {
        if self.events.is_empty() {
            return Vec::new();
        }
        // The next poll will have about as many events, and growing the vector step by step is much of their cost.
        let next = Self { events: Vec::with_capacity(self.events.len().min(MAX_RESERVED)), essential: 0 };
        std::mem::replace(self, next).events
    }

    /// Gives each movement the angle, state and values of earlier ones, which are about to be dropped.
    fn fill_in_channels(&mut self) {
        let mut entities = HashMap::<String, LastMovement>::new();
        for event in &mut self.events {
            match event {
                Event::Moved { message, at, .. } | Event::Corrected { message, at, .. } => {
                    let last = entities.entry(message.id().into()).or_default();
                    let filled =
                        Message::new(message.id(), last.replace(message.movement().clone(), *at).clone());
                    *message = message.game().into_iter().fold(filled, Message::with_game);
                }
                Event::Left { id, .. } => _ = entities.remove(id),
                _ => {}
            }
        }
    }

    /// Keeps the join and the last movement of each entity that has not left, and the newest game messages.
    fn compact(&mut self) {
        self.fill_in_channels();
        let mut keep = vec![true; self.events.len()];
        let mut since_join = HashMap::<&str, Vec<usize>>::new();
        let mut newest = HashMap::<(Discriminant<Event>, &str), usize>::new();
        for (index, event) in self.events.iter().enumerate() {
            let subject = match event {
                Event::Joined { id, .. } => {
                    since_join.insert(id, vec![index]);
                    continue;
                }
                Event::Left { id, .. } => {
                    let unseen =
                        since_join.remove(id.as_str()).map(|indices| indices.into_iter().chain([index]));
                    unseen.into_iter().flatten().for_each(|index| keep[index] = false);
                    continue;
                }
                Event::Moved { message, .. } | Event::Corrected { message, .. } => message.id(),
                Event::MoveRefused { id, .. } => id,
                Event::Reconnecting { .. }
                | Event::State { .. }
                | Event::RosterChanged { .. }
                | Event::HostChanged { .. } => "",
                _ => continue,
            };
            since_join.entry(subject).and_modify(|indices| indices.push(index));
            if let Some(earlier) = newest.insert((discriminant(event), subject), index) {
                keep[earlier] = false;
            }
        }
        let mut message_bytes = 0;
        for (keep, event) in keep.iter_mut().zip(&self.events).rev() {
            message_bytes += size_of::<Event>()
                + match event {
                    Event::Message { data, .. } | Event::Cue { data, .. } => data.len(),
                    Event::PropertiesChanged { changes, .. } => changes.size(),
                    Event::PropertiesRefused { detail, .. } => detail.len(),
                    _ => continue,
                };
            *keep = message_bytes <= MAX_MESSAGE_BYTES;
        }
        let mut keep = keep.into_iter();
        self.events.retain(|_| keep.next() == Some(true));
        self.essential = self.events.len();
    }
}

#[cfg(test)]
mod tests {
    use sync_core::wire::internal::{BatchWriter, Frame, Packed, Slot, Welcome};
    use sync_core::wire::{Departure, Incoming, Session, SessionConfig, Transmit};
    use sync_core::{LocalTime, Movement, Pose};

    use super::*;

    #[test]
    fn a_game_that_never_polls_keeps_every_final_position_and_little_else() {
        let slot = |index| Slot { index, generation: 0 };
        let mut writer = BatchWriter::new(false);
        writer.push_frame(Frame::Welcome(Welcome {
            version: 1,
            capabilities: Default::default(),
            step: 1.0,
            id: "me",
            room: "lobby",
            view_radius: None,
            max_entities: 0,
            max_message_bytes: 0,
            max_rates: None,
        }));
        // One who is in view for the second time, one who came and went, and one who never stops.
        for (index, id, moves, leaves) in [
            (0, "rests", 9, true),
            (0, "rests", 5, false),
            (1, "passes", 5, true),
            (2, "runs", 50_000, false),
        ] {
            writer.push_frame(Frame::Join { slot: slot(index), id, is_servers: false, name: None });
            let later = (2..=moves).map(|x| Pose::new(x.into(), 0.0));
            for pose in [Pose::new(1.0, 0.0).with_state(moves.into())].into_iter().chain(later) {
                writer.push(slot(index), &Packed::new(&Movement::v1([pose]), 1.0));
            }
            if leaves {
                writer.push_frame(Frame::Leave { slot: slot(index), departure: Departure::OutOfView });
            }
        }

        let now = LocalTime::default();
        let mut session = Session::new(SessionConfig::default(), now).unwrap();
        session.poll_transmit(now);
        session.transport_opened(false);
        for sent in writer.flush() {
            let Transmit::Stream(bytes) = sent else { panic!("{sent:?}") };
            session.receive(Incoming::Stream(&bytes), now);
        }
        let mut queue = EventQueue::default();
        std::iter::from_fn(|| session.poll_event()).for_each(|event| queue.push(event));

        let events = queue.take();
        let mut players = sync_core::RemotePlayers::default();
        events.iter().for_each(|event| event.apply_to(&mut players).unwrap());
        assert!(events.len() <= COMPACT_ABOVE + 10 && !format!("{events:?}").contains("passes"));
        players.advance(LocalTime::default());
        let last = players.advance(LocalTime::from_secs(3600.0));
        assert_eq!(last.samples().map(|player| player.id).collect::<Vec<_>>(), ["rests", "runs"]);
        let rests = players.get("rests").unwrap();
        assert_eq!((rests.last_known_position.x, rests.state), (5.0, Some(5)));
    }
}
