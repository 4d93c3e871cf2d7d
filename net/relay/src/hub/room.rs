//! The players who see each other, and what each is sent.

use std::collections::VecDeque;

use sync_core::wire::Transmit;
use sync_core::wire::internal::{BatchWriter, Frame, Packed, Published, Slot};
use sync_core::{LocalTime, Movement};

use super::ClientId;

pub(super) type Outbox = VecDeque<(ClientId, Transmit)>;

#[derive(Debug)]
pub(super) struct Member {
    pub client: ClientId,
    pub id: String,
    pub has_datagrams: bool,
    pub published: Published,
}

#[derive(Debug, Default)]
struct Seat {
    generation: u32,
    member: Option<Member>,
}

#[derive(Debug, Default)]
pub(super) struct Room {
    seats: Vec<Seat>,
    /// What the next tick forwards, in order of arrival.
    news: Vec<(Slot, Packed)>,
}

impl Room {
    fn members(&self) -> impl Iterator<Item = (Slot, &Member)> {
        (0..).zip(&self.seats).filter_map(|(index, seat)| {
            Some((Slot { index, generation: seat.generation }, seat.member.as_ref()?))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.members().next().is_none()
    }

    pub fn has_work(&self) -> bool {
        !self.news.is_empty() || self.members().any(|(_, member)| member.published.settle_due().is_some())
    }

    /// Tells the newcomer of everyone and where they are, and everyone of the newcomer.
    pub fn join(&mut self, newcomer: Member, now: LocalTime, outbox: &mut Outbox) -> Slot {
        // Otherwise the next tick would tell the newcomer of the past, after the present.
        self.forward(outbox);
        let index = self.seats.iter().position(|seat| seat.member.is_none()).unwrap_or(self.seats.len());
        self.seats.resize_with(self.seats.len().max(index + 1), Seat::default);
        let slot = Slot { index: index as u32, generation: self.seats[index].generation };
        self.announce(Frame::Join { slot, id: &newcomer.id }, outbox);

        let (mut joins, mut places) = (Vec::new(), BatchWriter::new(false));
        for (slot, member) in self.members() {
            joins.extend(Frame::Join { slot, id: &member.id }.to_stream());
            if let Some(place) = member.published.for_newcomer(now) {
                places.push(slot, &place);
            }
        }
        let joins = (!joins.is_empty()).then_some(Transmit::Stream(joins));
        outbox.extend(joins.into_iter().chain(places.finish()).map(|transmit| (newcomer.client, transmit)));
        self.seats[index].member = Some(newcomer);
        slot
    }

    /// The leaver's last word goes ahead of the leave, on the same stream.
    pub fn leave(&mut self, slot: Slot, outbox: &mut Outbox) -> Option<Member> {
        let seat = &mut self.seats[slot.index as usize];
        let mut leaver = seat.member.take()?;
        seat.generation = seat.generation.wrapping_add(1);
        self.news.extend(leaver.published.settle_now().map(|last_word| (slot, last_word)));
        self.forward(outbox);
        self.announce(Frame::Leave { slot }, outbox);
        Some(leaver)
    }

    pub fn accept(&mut self, slot: Slot, movement: Movement, now: LocalTime) {
        let sender = self.seats[slot.index as usize].member.as_mut();
        self.news.extend(
            sender.and_then(|sender| sender.published.accept(movement, now)).map(|packed| (slot, packed)),
        );
    }

    pub fn tick(&mut self, now: LocalTime, outbox: &mut Outbox) {
        for (index, seat) in (0..).zip(&mut self.seats) {
            let last_word = seat.member.as_mut().and_then(|member| member.published.settle(now));
            self.news.extend(last_word.map(|packed| (Slot { index, generation: seat.generation }, packed)));
        }
        self.forward(outbox);
    }

    fn forward(&mut self, outbox: &mut Outbox) {
        if self.news.is_empty() {
            return;
        }
        for (own, watcher) in self.members() {
            let mut batch = BatchWriter::new(watcher.has_datagrams);
            for (slot, packed) in self.news.iter().filter(|(slot, _)| *slot != own) {
                batch.push(*slot, packed);
            }
            outbox.extend(batch.finish().into_iter().map(|transmit| (watcher.client, transmit)));
        }
        self.news.clear();
    }

    fn announce(&self, frame: Frame, outbox: &mut Outbox) {
        let bytes = frame.to_stream();
        outbox.extend(self.members().map(|(_, member)| (member.client, Transmit::Stream(bytes.clone()))));
    }
}
