//! From a hello to a seat in a room.

use ring::digest::{SHA256, digest};
use sync_core::LocalTime;
use sync_core::wire::Refusal;
use sync_core::wire::internal::{BatchWriter, Frame, Hello, Name, VERSION, Welcome};

use super::player::Player;
use super::room::Room;
use super::{ClientId, Fault, Hub, HubEvent, Standing, relay_time};
use crate::{Admission, JoinRequest, RelayConfig};

const DEFAULT_ROOM: &str = "lobby";
/// Of the secret's hash. To pass for someone, another would have to find a secret with the same.
const ID_HASH_BYTES: usize = 8;

impl Hub {
    pub(super) fn admit(&mut self, client: ClientId, hello: Hello, now: LocalTime) -> Result<(), Fault> {
        let Admission { player, room, mover } = self.ask_server(client, hello)?;
        let id = player.unwrap_or_else(|| own_id(client, hello));
        let room_name = room.unwrap_or_else(|| given(hello.room).unwrap_or(DEFAULT_ROOM).to_owned());
        let checked = Name::Player.check(&id).and(Name::Room(&self.config.limits).check(&room_name));
        checked.map_err(|error| Fault(Refusal::Denied, error.to_string()))?;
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
        let seat = room.join(client, writer, now, &mut self.output.outbox);
        let player = Player::new(client, id, room_name, (seat, mover), room);
        self.clients.entry(client).and_modify(|client| client.standing = Standing::Seated(player.into()));
        self.wake(now);
        Ok(())
    }

    fn ask_server(&mut self, client: ClientId, hello: Hello) -> Result<Admission, Fault> {
        if hello.version < VERSION {
            return Err(Fault(
                Refusal::Version,
                format!("it speaks version {VERSION}, not {}", hello.version),
            ));
        }
        Name::Room(&self.config.limits).check(hello.room)?;
        Name::Chosen.check(hello.name)?;
        Name::Token.check(hello.token)?;
        let address = self.clients.get(&client).and_then(|client| client.address);
        let request =
            JoinRequest { room: given(hello.room), name: hello.name, token: given(hello.token), address };
        self.hooks.admit(&request).map_err(|detail| Fault(Refusal::Denied, detail))
    }

    /// A player who comes back takes the place of their old connection, which may not know that it is dead.
    fn make_space(&mut self, room: &str, id: &str, now: LocalTime) -> Result<(), Fault> {
        if let Some(room) = self.rooms.get(room).filter(|room| room.find(id).is_some()) {
            let earlier =
                room.client_of(id).ok_or(Fault(Refusal::Denied, "the server has that id".into()))?;
            self.refuse(earlier, Refusal::Replaced, "the same player joined on another connection", now);
        }
        let RelayConfig { max_rooms, max_players_per_room, .. } = self.config;
        let full = match self.rooms.get(room) {
            None if self.rooms.len() >= max_rooms as usize => {
                format!("it is at its limit of {max_rooms} rooms")
            }
            Some(room) if room.member_count() >= max_players_per_room as usize => {
                format!("the room is at its limit of {max_players_per_room} players")
            }
            Some(room) => return room.check_space().map_err(Fault::from),
            None => return Ok(()),
        };
        Err(Fault(Refusal::Full, full))
    }
}

fn given(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// It needs no memory of the client, and so is the same after a restart and on another relay.
fn own_id(client: ClientId, hello: Hello) -> String {
    if hello.secret.is_empty() {
        return format!("{}-{}", hello.name, client.0);
    }
    let hash = digest(&SHA256, hello.secret);
    let digits: String = hash.as_ref()[..ID_HASH_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}-{digits}", hello.name)
}
