//! What one connection shows of the room. This is all that a game has to write.

use std::collections::BTreeMap;

use sync_core::{Change, Config, LocalTime, RemotePlayers};
use sync_net::{Disconnect, Event};

use super::actor::Actor;
use super::picture::Picture;
use super::shot::Shot;

pub enum Status {
    Connecting,
    Connected,
    Reconnecting(Disconnect),
    Lost(Disconnect),
}

pub struct Watcher {
    pub status: Status,
    pub players: RemotePlayers<Shot>,
    pub pictures: BTreeMap<String, Picture>,
}

impl Default for Watcher {
    fn default() -> Self {
        Self {
            status: Status::Connecting,
            players: RemotePlayers::with_cues(Config::default()),
            pictures: BTreeMap::new(),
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
                Change::Joined { id } => _ = self.pictures.insert(id.to_owned(), Picture::default()),
                Change::Left { id } => _ = self.pictures.remove(id),
                Change::Cue { id, cue: &shot } => {
                    self.pictures.get_mut(id).into_iter().for_each(|picture| picture.shots.push(now, shot));
                    find(compared, id).into_iter().for_each(|actor| actor.comparison.show_cue(shot, now));
                }
                _ => {}
            }
        }
        for sample in frame {
            if let Some(picture) = self.pictures.get_mut(sample.id) {
                picture.show_sample(sample, now);
            }
        }

        for actor in compared {
            let pose = actor.walker().pose();
            actor.comparison.advance(&pose, &self.players, actor.client.id().unwrap_or_default(), now);
        }
        Ok(())
    }
}
