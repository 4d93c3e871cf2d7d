//! What one connection shows of the room. This is all that a game has to write.

use std::collections::{BTreeMap, BTreeSet};

use sync_core::{Change, Config, LocalTime, RemotePlayers};
use sync_net::{Disconnect, Event};

use super::USER_NAME;
use super::actor::Actor;
use super::picture::Picture;
use super::shot::Shot;
use crate::ui::text;

pub enum Status {
    Connecting,
    Connected,
    Reconnecting(Disconnect),
    Lost(Disconnect),
}

pub struct Seen {
    /// For people: the id without the relay's suffix, and with a number if two are alike.
    pub name: String,
    /// The lowest that nobody else has.
    pub seat: usize,
    pub picture: Picture,
}

impl Seen {
    fn new(id: &str, others: &BTreeMap<String, Self>) -> Self {
        let name = text::one_line(chosen_name(id), 20);
        let names = BTreeSet::from_iter(others.values().map(|other| other.name.as_str()).chain([USER_NAME]));
        let seats = BTreeSet::from_iter(others.values().map(|other| other.seat));
        let mut offers = [name.clone()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
        Self {
            name: offers.find(|offer| !names.contains(offer.as_str())).unwrap_or_default(),
            seat: (0..).find(|seat| !seats.contains(seat)).unwrap_or_default(),
            picture: Picture::default(),
        }
    }
}

/// The relay makes an id from a name, a dash and hexadecimal digits.
pub fn chosen_name(id: &str) -> &str {
    let is_suffix = |digits: &str| digits.len() >= 8 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    id.rsplit_once('-').filter(|(_, digits)| is_suffix(digits)).map_or(id, |(name, _)| name)
}

pub struct Watcher {
    pub status: Status,
    pub players: RemotePlayers<Shot>,
    /// By id.
    pub seen: BTreeMap<String, Seen>,
}

impl Default for Watcher {
    fn default() -> Self {
        Self {
            status: Status::Connecting,
            players: RemotePlayers::with_cues(Config::default()),
            seen: BTreeMap::new(),
        }
    }
}

fn find<'a>(actors: &'a mut [Actor], id: &str) -> Option<&'a mut Actor> {
    actors.iter_mut().find(|actor| actor.client.id() == Some(id))
}

impl Watcher {
    /// One frame. What concerns one of `compared` goes to their comparison too.
    pub fn watch(
        &mut self,
        events: impl Iterator<Item = Event>,
        compared: &mut [Actor],
        now: LocalTime,
    ) -> anyhow::Result<()> {
        for event in events {
            event.apply_with_cues(&mut self.players, Shot::decode)?;
            match event {
                Event::Connected { .. } => self.status = Status::Connected,
                Event::Reconnecting { reason, .. } => self.status = Status::Reconnecting(reason),
                Event::Disconnected { reason, .. } => self.status = Status::Lost(reason),
                Event::Joined { id, .. } => {
                    find(compared, &id).into_iter().for_each(|actor| actor.comparison.hear_join())
                }
                Event::Cue { id, data, at, .. } => {
                    if let Some((actor, shot)) = find(compared, &id).zip(Shot::decode(&data)) {
                        actor.comparison.hear_shot(shot, at);
                    }
                }
                Event::Moved { message, at, .. } => {
                    if let Some(actor) = find(compared, message.id()) {
                        actor.comparison.hear(message.movement(), at);
                    }
                }
                _ => {}
            }
        }

        let frame = self.players.advance(now);
        for change in frame.changes() {
            match change {
                Change::Joined { id } => _ = self.seen.insert(id.to_owned(), Seen::new(id, &self.seen)),
                Change::Left { id } => _ = self.seen.remove(id),
                Change::Cue { id, cue: &shot } => {
                    self.seen.get_mut(id).into_iter().for_each(|seen| seen.picture.shots.push(now, shot));
                    find(compared, id).into_iter().for_each(|actor| actor.comparison.show_cue(shot, now));
                }
                _ => {}
            }
        }
        for sample in frame {
            if let Some(seen) = self.seen.get_mut(sample.id) {
                seen.picture.show_sample(sample, now);
            }
        }

        for actor in compared {
            let pose = actor.walker().pose();
            actor.comparison.advance(&pose, &self.players, actor.client.id().unwrap_or_default(), now);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_the_relays_suffix_and_stay_apart() {
        let mut seen = BTreeMap::new();
        for id in ["ada-0123456789abcdef", "ada-fedcba9876543210", "boss-1", "you-0123456789abcdef"] {
            seen.insert(id.to_owned(), Seen::new(id, &seen));
        }
        let names = Vec::from_iter(seen.values().map(|seen| (seen.name.as_str(), seen.seat)));
        assert_eq!(names, [("ada", 0), ("ada 2", 1), ("boss-1", 2), ("you 2", 3)]);
    }
}
