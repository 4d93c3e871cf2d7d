//! The lab's own relay, and the server beside it that can move the user.

use std::net::Ipv4Addr;
use std::rc::Rc;

use sync_core::prediction::{Authority, PredictionConfig};
use sync_core::{DataTime, LocalTime};
use sync_relay::{Admission, Hooks, HubEvent, Relay, StartError};

use super::packets::PacketLog;
use super::rules::{Body, Rules};

/// The relay leaves it to the server to move a client of this name.
pub const SERVER_MOVED_NAME: &str = "server-moved player";

pub fn start_relay() -> Result<Relay, StartError> {
    let hooks = Hooks::default().on_join(|request| {
        let admission = Admission::default();
        Ok(if request.name == SERVER_MOVED_NAME { admission.moved_by_inputs() } else { admission })
    });
    Relay::builder((Ipv4Addr::LOCALHOST, 0).into()).hooks(hooks).start()
}

pub struct Server {
    pub authority: Authority<Rules>,
    rules: Rules,
    relay: Rc<Relay>,
    /// The user's room and id, once they have joined.
    user: Option<(String, String)>,
}

impl Server {
    pub fn new(relay: Rc<Relay>, body: Body) -> Self {
        // Nobody has read the events from before.
        while relay.poll_event().is_some() {}
        let authority = Authority::new(body, PredictionConfig::default());
        Self { authority, rules: Rules::default(), relay, user: None }
    }

    pub fn tick(&mut self, log: &mut PacketLog) -> anyhow::Result<()> {
        while let Some(event) = self.relay.poll_event() {
            match event {
                HubEvent::Joined { room, id, name, .. } if name == SERVER_MOVED_NAME => {
                    self.user = Some((room, id));
                    // After a reconnect, the room must be told again of a player who stands.
                    self.authority.teleport(|_| ());
                }
                // A packet that is refused changes nothing, and is no reason to close the window.
                HubEvent::Input { id, data, .. } if self.user.as_ref().is_some_and(|user| user.1 == id) => {
                    _ = self.authority.receive(&data);
                }
                _ => {}
            }
        }
        let (Some((room, id)), now) = (&self.user, self.relay.now()) else { return Ok(()) };
        self.authority.advance(&mut self.rules, now)?;

        // These calls fail only while the user is reconnecting.
        if let Some(packet) = self.authority.poll() {
            _ = self.relay.send_state(room, id, &packet);
        }
        for movement in self.authority.movements() {
            // The log counts from the input, so that it has both crossings of the link.
            let made = LocalTime::from_millis(self.rules.input_made_ms.into());
            let t = movement.t().map(|t| DataTime::from_millis(t.as_millis() - (now - made)));
            if self.rules.input_made_ms > 0 {
                log.sent(&t.into_iter().fold(movement.clone(), |movement, t| movement.with_t(t)), made);
            }
            _ = self.relay.publish(room, id, movement);
        }
        Ok(())
    }
}
