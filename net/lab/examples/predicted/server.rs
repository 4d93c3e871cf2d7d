//! The server: an embedded relay, and an `Authority` for each player.

use std::collections::HashMap;
use std::error::Error;
use std::net::SocketAddr;

use sync_core::prediction::{Authority, PredictionConfig};
use sync_relay::{Admission, Hooks, HubEvent, PublishError, Relay, StartError};

use crate::rules::{Body, Rules};

const ROOM: &str = "lobby";
/// Only the server knows of this fence, so a client cannot predict its knock-back.
pub const FENCE_X: f64 = 300.0;
const KNOCK_BACK: f64 = -700.0;

pub struct Server {
    pub relay: Relay,
    pub players: HashMap<String, Authority<Rules>>,
}

impl Server {
    pub fn start(address: SocketAddr) -> Result<Self, StartError> {
        let hooks = Hooks::default().on_join(|_| Ok(Admission::default().with_room(ROOM).moved_by_inputs()));
        let relay = Relay::builder(address).websocket(address).hooks(hooks).start()?;
        Ok(Self { relay, players: HashMap::new() })
    }

    pub fn tick(&mut self) -> Result<(), Box<dyn Error>> {
        let relay = &self.relay;
        while let Some(event) = relay.poll_event() {
            match event {
                HubEvent::Joined { id, .. } => {
                    self.players.insert(id, Authority::new(Body::default(), PredictionConfig::default()));
                }
                HubEvent::Left { id, .. } => _ = self.players.remove(&id),
                HubEvent::Input { id, data, .. } => {
                    if let Some(Err(error)) = self.players.get_mut(&id).map(|player| player.receive(&data)) {
                        self.players.remove(&id);
                        unless_gone(relay.kick(ROOM, &id, &error.to_string()))?;
                    }
                }
                _ => {}
            }
        }

        for (id, player) in &mut self.players {
            if player.state().x > FENCE_X && player.state().push == 0.0 {
                player.edit(|body| body.push = KNOCK_BACK);
            }
            player.advance(&mut Rules, relay.now())?;
            if let Some(packet) = player.poll() {
                unless_gone(relay.send_state(ROOM, id, &packet))?;
            }
            for movement in player.movements() {
                unless_gone(relay.publish(ROOM, id, movement))?;
            }
        }
        Ok(())
    }
}

/// A player may have left since the events were read. The next tick hears of it.
fn unless_gone(result: Result<(), PublishError>) -> Result<(), PublishError> {
    if let Err(PublishError::Unknown { .. }) = result { Ok(()) } else { result }
}
