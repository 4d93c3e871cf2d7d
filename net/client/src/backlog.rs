//! The events that the game has yet to poll, in bounded memory.

use std::collections::HashSet;

use sync_core::wire::Event;

/// Several seconds of a crowded room.
const ROOMY: usize = 16_384;

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    events: Vec<Event>,
    /// What the last thinning could not drop.
    essential: usize,
}

impl Backlog {
    pub fn push(&mut self, event: Event) {
        self.events.push(event);
        if self.events.len() > ROOMY + self.essential {
            self.thin();
        }
    }

    pub fn take(&mut self) -> Vec<Event> {
        std::mem::take(self).events
    }

    /// Keeps each player's last move, and drops those who came and went unseen.
    fn thin(&mut self) {
        let joined =
            |event: &Event| if let Event::Joined { id, .. } = event { Some(id.clone()) } else { None };
        let newcomers: HashSet<_> = self.events.iter().filter_map(joined).collect();
        let (mut moved, mut passed_through) = (HashSet::new(), HashSet::new());
        self.events.reverse();
        self.events.retain(|event| match event {
            Event::Left { id, .. } if newcomers.contains(id) => !passed_through.insert(id.clone()),
            Event::Joined { id, .. } => !passed_through.contains(id),
            Event::Moved { message, .. } => {
                !passed_through.contains(message.id()) && moved.insert(message.id().to_owned())
            }
            _ => true,
        });
        self.events.reverse();
        self.essential = self.events.len();
    }
}

#[cfg(test)]
mod tests {
    use sync_core::wire::internal::{BatchWriter, Frame, Packed, Slot};
    use sync_core::wire::{Incoming, Session, SessionConfig, Transmit};
    use sync_core::{LocalTime, Movement};

    use super::*;

    #[test]
    fn a_game_that_never_polls_keeps_every_resting_place_and_little_else() {
        let slot = |index| Slot { index, generation: 0 };
        let moves = |index, count| {
            let mut batch = BatchWriter::new(false);
            (1..=count).for_each(|x| batch.push(slot(index), &Packed::new(&Movement::v1([(x, 0)]), 1.0)));
            batch
                .finish()
                .into_iter()
                .flat_map(|sent| if let Transmit::Stream(bytes) = sent { bytes } else { vec![] })
        };
        let mut stream = Frame::Welcome { version: 1, capabilities: 0, step: 1.0, id: "me" }.to_stream();
        for (index, id) in (0..).zip(["rests", "passes", "runs"]) {
            stream.extend(Frame::Join { slot: slot(index), id }.to_stream());
        }
        stream.extend(
            moves(0, 5)
                .chain(moves(1, 5))
                .chain(Frame::Leave { slot: slot(1) }.to_stream())
                .chain(moves(2, 50_000)),
        );

        let mut session = Session::new(SessionConfig::default(), LocalTime::default()).unwrap();
        session.receive(Incoming::Stream(&stream), LocalTime::default());
        let mut backlog = Backlog::default();
        std::iter::from_fn(|| session.poll_event()).for_each(|event| backlog.push(event));

        let events = backlog.take();
        let mut players = sync_core::RemotePlayers::default();
        events.iter().for_each(|event| event.apply_to(&mut players).unwrap());
        assert!(events.len() <= ROOMY + 5 && !format!("{events:?}").contains("passes"));
        players.advance(LocalTime::default());
        let last = players.advance(LocalTime::from_secs(3600.0));
        assert_eq!(last.samples().map(|player| player.id).collect::<Vec<_>>(), ["rests", "runs"]);
        assert_eq!(players.get("rests").unwrap().last_known_position.x, 5.0);
    }
}
