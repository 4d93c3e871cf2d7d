//! Keeps a room's queues bounded. Game messages and properties pass through here, so that a loud sender is
//! slowed down and a watcher on a slow link is not harmed.

use std::sync::Arc;

use sync_core::wire::internal::{Frame, MessageFrame};
use sync_core::wire::{PropertyChanges, Refusal};

use super::Room;
use super::send_queue::SharedFrame;
use super::throttle::{Released, cost};
use crate::context::{Context, Rejection, printable};
use crate::stats::Counters;
use crate::{ClientId, HubEvent, PropertyRequest, RelayConfig};

/// Loud senders are held while any watcher has this much waiting. A quiet sender's message may wait behind
/// it and the send window, which takes up to a second at 256 kbit/s.
const CONGESTED_BYTES: usize = 8 << 10;
/// A sender's stream is not read while this much of it is held. Up to here its movement is unaffected.
const PAUSE_BYTES: usize = 256 << 10;
/// Nor is it read if any of it is held while the whole room holds this much.
const ROOM_PAUSE_BYTES: usize = 16 << 20;
/// Only a driver that goes on reading can bring a sender to this.
const MAX_HELD_BYTES: usize = 1 << 20;
/// The state of a crowded room may put a newcomer over `max_unread_bytes`, so it has this long to read it.
const CATCH_UP_MS: f64 = 2000.0;
/// While the relay is over `max_queued_bytes`, a watcher with this much waiting is disconnected at once.
const EMERGENCY_UNREAD_BYTES: usize = 128 << 10;
/// A sender is named in the log with this notice, which is after a second.
const LOGGED_NOTICE: u32 = 2;

impl Room {
    /// Passes on a message or a change of properties, or holds it until the room can take it.
    pub(super) fn submit(
        &mut self,
        client: ClientId,
        frame: Frame,
        context: &mut Context,
    ) -> Result<(), Rejection> {
        let (encoded, held) = (frame.encode(), self.throttle.bytes_of(client));
        let is_quiet =
            |player: &mut super::Player| player.quiet_allowance.try_spend(cost(&encoded), context.now);
        if held == 0 && self.players.get_mut(&client).is_some_and(is_quiet) {
            self.pass_on(client, frame, context);
        } else if held < MAX_HELD_BYTES {
            self.throttle.hold(client, encoded, context.now);
            self.release_held(context);
        } else {
            return Err(Rejection(Refusal::Flooding, "the room cannot take game messages this fast".into()));
        }
        Ok(())
    }

    pub(super) fn release_held(&mut self, context: &mut Context) {
        loop {
            let members = &self.scene.entities.members;
            let is_congested = || members.queues().any(|(_, queue)| queue.message_bytes() >= CONGESTED_BYTES);
            let Some(Released { sender, frame, ends_notices }) =
                self.throttle.release(is_congested, context.now)
            else {
                return;
            };
            // It was decoded when it arrived.
            self.pass_on(sender, Frame::decode(&frame).unwrap_or(Frame::Unknown), context);
            if ends_notices {
                self.send_to(sender, Frame::Held { bytes: 0 }, context);
            }
            if ends_notices || self.throttle.bytes_of(sender) > 0 {
                self.players
                    .entry(sender)
                    .and_modify(|player| player.connection.rate_limits.allow_for_pause(context.now));
            }
            if self.should_read(sender, context.config, context.counters) {
                context.output.resumed.push(sender);
            }
        }
    }

    fn pass_on(&mut self, client: ClientId, frame: Frame, context: &mut Context) {
        let (Some(player), scene) = (self.players.get_mut(&client), &mut self.scene) else { return };
        match frame {
            Frame::Message(message @ MessageFrame { from, t, data, .. }) => {
                let shared = scene.entities.send_message(message, Some(player.member));
                player.last_message = Some((Arc::downgrade(&shared), context.now));
                context.counters.game_messages.add(1);
                let (room, t) = (scene.name.clone(), t.unwrap_or(context.t()));
                context.report(HubEvent::Message { id: from.into(), room, data: data.into(), t });
            }
            Frame::Properties { id, changes } if id.is_none_or(|id| scene.entities.find(id).is_some()) => {
                let changes = &PropertyChanges::decode(changes).unwrap_or_default();
                let is_host = scene.roster.host() == Some(&player.id);
                let request = PropertyRequest { room: &scene.name, player: &player.id, is_host, id, changes };
                let result = match context.hooks.allows_properties(&request) {
                    true => scene
                        .set_properties(id, changes, context)
                        .map_err(|error| printable(&error.to_string())),
                    false => Err("the server does not allow it".into()),
                };
                if let Err(detail) = &result {
                    let refusal = SharedFrame::from(Frame::PropertiesRefused { id, detail }.to_stream());
                    scene.entities.members.write(player.member, |queue| queue.push_message(&refusal));
                }
            }
            _ => {}
        }
    }

    /// See [`Hub::should_read`](crate::Hub::should_read).
    pub fn should_read(&self, client: ClientId, config: &RelayConfig, counters: &Counters) -> bool {
        let held = self.throttle.bytes_of(client);
        let is_short_of_memory = self.throttle.bytes() >= ROOM_PAUSE_BYTES
            || counters.queued_bytes.get() >= u64::from(config.max_queued_bytes / 2);
        held == 0 || (held < PAUSE_BYTES && !is_short_of_memory)
    }

    /// See [`Hub::limit_stream`](crate::Hub::limit_stream).
    pub fn limit_stream(&mut self, client: ClientId, offset: u64, context: &mut Context) {
        let Some(member) = self.players.get(&client).map(|player| player.member) else { return };
        let entities = &mut self.scene.entities;
        if entities.members.raise_limit(member, offset) {
            entities.catch_up(member, context.now);
            entities.members.flush_now(member, &mut context.output.outbox);
            self.release_held(context);
        }
    }

    /// The part of a tick that deals with whatever has had to wait.
    pub(super) fn tick_queues(&mut self, context: &mut Context) {
        let with_backlog = self.scene.entities.members.queues().filter(|(_, queue)| queue.has_backlog());
        for member in Vec::from_iter(with_backlog.map(|(member, _)| member)) {
            self.scene.entities.catch_up(member, context.now);
        }
        self.release_held(context);
        for (sender, bytes, earlier_notices) in Vec::from_iter(self.throttle.due_notices(context.now)) {
            self.send_to(sender, Frame::Held { bytes: bytes as u64 }, context);
            if let Some(player) = self.players.get(&sender).filter(|_| earlier_notices == LOGGED_NOTICE) {
                let (id, room) = (player.id.as_str(), self.scene.name.as_str());
                tracing::warn!(
                    client = sender.0,
                    id,
                    room,
                    bytes,
                    "slowing down a sender that is too loud for its room"
                );
            }
        }
        self.disconnect_slow_watchers(context);
    }

    fn disconnect_slow_watchers(&mut self, context: &mut Context) {
        let Context { config, counters, now, .. } = *context;
        let is_emergency = counters.queued_bytes.get() > config.max_queued_bytes.into();
        let (members, earlier) = (&self.scene.entities.members, std::mem::take(&mut self.behind_since));
        let mut too_slow = Vec::new();
        for (member, queue) in members.queues() {
            let (client, unread) = (members.get(member).client, queue.unread_bytes());
            let since =
                (unread > config.max_unread_bytes as usize).then(|| *earlier.get(&client).unwrap_or(&now));
            if since.is_some_and(|since| now - since >= CATCH_UP_MS)
                || (is_emergency && unread > EMERGENCY_UNREAD_BYTES)
            {
                too_slow.push(client);
            }
            self.behind_since.extend(since.map(|since| (client, since)));
        }
        for client in too_slow {
            self.refuse(
                client,
                &Rejection(Refusal::TooSlow, "the client does not read what it is sent".into()),
                context,
            );
        }
    }
}
