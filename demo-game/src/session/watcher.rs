//! Receives and advances the players that one connection sees.

use std::collections::{BTreeMap, BTreeSet};

use sync_core::{Change, Config, LocalTime, RemotePlayers};
use sync_net::{Disconnect, Event};

use super::USER_NAME;
use super::actor::Actor;
use super::avatar::Avatar;
use super::shot::Shot;
use crate::ui::text;

pub enum Status {
    Connecting,
    Connected,
    Reconnecting(Disconnect),
    Lost(Disconnect),
}

pub struct RemotePlayer {
    /// The display name: the id without the relay's suffix, and with a number if two are the same.
    pub name: String,
    /// The lowest index that no other player has.
    pub colour_index: usize,
    pub avatar: Avatar,
}

impl RemotePlayer {
    fn new(id: &str, others: &BTreeMap<String, Self>) -> Self {
        let name = text::one_line(chosen_name(id), 20);
        let names = BTreeSet::from_iter(others.values().map(|other| other.name.as_str()).chain([USER_NAME]));
        let used = BTreeSet::from_iter(others.values().map(|other| other.colour_index));
        let mut candidates = [name.clone()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
        Self {
            name: candidates.find(|candidate| !names.contains(candidate.as_str())).unwrap_or_default(),
            colour_index: (0..).find(|colour_index| !used.contains(colour_index)).unwrap_or_default(),
            avatar: Avatar::default(),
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
    pub remote: BTreeMap<String, RemotePlayer>,
}

impl Default for Watcher {
    fn default() -> Self {
        Self {
            status: Status::Connecting,
            players: RemotePlayers::with_cues(Config::default()),
            remote: BTreeMap::new(),
        }
    }
}

pub fn find<'a>(actors: &'a mut [Actor], id: &str) -> Option<&'a mut Actor> {
    actors.iter_mut().find(|actor| actor.client.id() == Some(id))
}

impl Watcher {
    /// Runs one frame. Events about one of `compared` also go to that actor's comparison.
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
                    find(compared, &id).into_iter().for_each(|actor| actor.comparison.rejoined())
                }
                Event::Cue { id, data, t, at, .. } => {
                    if let Some((actor, shot)) = find(compared, &id).zip(Shot::decode(&data)) {
                        actor.comparison.receive_shot(shot, t, at);
                    }
                }
                Event::Moved { message, at, .. } => {
                    if let Some(actor) = find(compared, message.id()) {
                        actor.comparison.receive(message.movement(), at);
                    }
                }
                _ => {}
            }
        }

        let frame = self.players.advance(now);
        for change in frame.changes() {
            match change {
                Change::Joined { id } => {
                    _ = self.remote.insert(id.to_owned(), RemotePlayer::new(id, &self.remote))
                }
                Change::Left { id } => _ = self.remote.remove(id),
                Change::Cue { id, cue: &shot } => {
                    self.remote
                        .get_mut(id)
                        .into_iter()
                        .for_each(|remote| remote.avatar.shots.push(now, shot));
                    find(compared, id).into_iter().for_each(|actor| actor.comparison.show_cue(shot, now));
                }
                _ => {}
            }
        }
        for sample in frame {
            if let Some(remote) = self.remote.get_mut(sample.id) {
                remote.avatar.show_sample(sample, now);
            }
        }

        for actor in compared {
            let truth = actor.position();
            actor.comparison.advance(truth, &self.players, actor.client.id().unwrap_or_default(), now);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_the_relays_suffix_and_stay_apart() {
        let mut remote = BTreeMap::new();
        for id in ["ada-0123456789abcdef", "ada-fedcba9876543210", "boss-1", "you-0123456789abcdef"] {
            remote.insert(id.to_owned(), RemotePlayer::new(id, &remote));
        }
        let names = Vec::from_iter(remote.values().map(|remote| (remote.name.as_str(), remote.colour_index)));
        assert_eq!(names, [("ada", 0), ("ada 2", 1), ("boss-1", 2), ("you 2", 3)]);
    }
}
