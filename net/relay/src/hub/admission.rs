//! Handles a client's hello, and puts the client in a room.

use ring::digest::{SHA256, digest};
use sync_core::LocalTime;
use sync_core::wire::Refusal;
use sync_core::wire::internal::{BatchWriter, Frame, Hello, Name, VERSION, Welcome};

use super::player::Player;
use super::room::Room;
use super::{ClientId, ClientState, Hub, HubEvent, Rejection, relay_time};
use crate::{Admission, JoinRequest, RelayConfig};

const DEFAULT_ROOM: &str = "lobby";
/// This much of the secret's hash goes into an id. An impostor would have to find a secret that matches it.
const ID_HASH_BYTES: usize = 8;

impl Hub {
    pub(super) fn admit(&mut self, client: ClientId, hello: Hello, now: LocalTime) -> Result<(), Rejection> {
        let Admission { player, room, authority } = self.check_hello(client, hello)?;
        let id = player.unwrap_or_else(|| default_id(client, hello));
        let room_name = room.unwrap_or_else(|| non_empty(hello.room).unwrap_or(DEFAULT_ROOM).to_owned());
        let checked = Name::Player.check(&id).and(Name::Room(&self.config.limits).check(&room_name));
        checked.map_err(|error| Rejection(Refusal::Denied, error.to_string()))?;
        self.make_space(&room_name, &id, now)?;

        let welcome = Welcome {
            version: VERSION,
            has_datagrams: hello.has_datagrams,
            step: self.config.step,
            id: &id,
            room: &room_name,
            view_radius: self.config.view_radius,
            max_entities: self.config.max_entities_per_client,
            max_message_bytes: self.config.max_game_message_bytes,
        };
        self.output.send(client, Frame::Welcome(welcome));
        self.output.counts.joins += 1;
        let joined = HubEvent::Joined { client, id: id.clone(), room: room_name.clone(), t: relay_time(now) };
        self.output.events.push_back(joined);

        let mut writer = BatchWriter::new(hello.has_datagrams);
        writer.limit_datagram_size(self.clients[&client].max_datagram_bytes);
        writer.limit_datagram_size(hello.max_datagram_bytes.map_or(usize::MAX, |bytes| bytes as usize));
        let room = self.rooms.entry(room_name.clone()).or_insert_with(|| Room::new(&self.config));
        let member = room.join(client, writer, now, &mut self.output.outbox);
        let player = Player::new(client, id, room_name.clone(), member, authority, room);
        self.clients.entry(client).and_modify(|client| client.state = ClientState::InRoom(player.into()));
        self.room_changed(&room_name, now);
        Ok(())
    }

    fn check_hello(&mut self, client: ClientId, hello: Hello) -> Result<Admission, Rejection> {
        if hello.version < VERSION {
            return Err(Rejection(
                Refusal::Version,
                format!("it speaks version {VERSION}, not {}", hello.version),
            ));
        }
        Name::Room(&self.config.limits).check(hello.room)?;
        Name::Chosen.check(hello.name)?;
        Name::Token.check(hello.token)?;
        let address = self.clients.get(&client).and_then(|client| client.address);
        let request = JoinRequest {
            room: non_empty(hello.room),
            name: hello.name,
            token: non_empty(hello.token),
            address,
        };
        self.hooks.admit(&request).map_err(|detail| Rejection(Refusal::Denied, detail))
    }

    /// A player who reconnects replaces their old connection, which may not have timed out yet.
    fn make_space(&mut self, room: &str, id: &str, now: LocalTime) -> Result<(), Rejection> {
        if let Some(room) = self.rooms.get(room).filter(|room| room.find(id).is_some()) {
            let earlier =
                room.client_of(id).ok_or(Rejection(Refusal::Denied, "the server has that id".into()))?;
            self.refuse(earlier, Refusal::Replaced, "the same player joined on another connection", now);
        }
        let RelayConfig { max_rooms, max_players_per_room, .. } = self.config;
        let full = match self.rooms.get(room) {
            None if self.rooms.len() >= max_rooms as usize => {
                format!("it is at its limit of {max_rooms} rooms")
            }
            Some(room) if room.members.len() >= max_players_per_room as usize => {
                format!("the room is at its limit of {max_players_per_room} players")
            }
            Some(room) => return room.check_space().map_err(Rejection::from),
            None => return Ok(()),
        };
        Err(Rejection(Refusal::Full, full))
    }
}

fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// It depends only on the hello, so it is the same after a restart and on another relay.
fn default_id(client: ClientId, hello: Hello) -> String {
    if hello.secret.is_empty() {
        return format!("{}-{}", hello.name, client.0);
    }
    let hash = digest(&SHA256, hello.secret);
    let digits: String = hash.as_ref()[..ID_HASH_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}-{digits}", hello.name)
}
