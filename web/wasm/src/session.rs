//! `wire::Session`, for `../src/relay/client.ts`.

use std::collections::BTreeMap;

use sync_core::wire::internal::LastMovement;
use sync_core::wire::{ConnectionState, Disconnect, Event, Fingerprint, GameMessage, Incoming, Refusal};
use sync_core::wire::{PropertyError, SendError, Session, SessionConfig, Transmit};
use sync_core::{DataTime, Limits, LocalTime, Message, Movement};
use wasm_bindgen::prelude::*;

use crate::error::MotionSyncError;
use crate::events::to_js;
use crate::limits::with_limit;
use crate::properties::{from_pairs, to_pairs};

/// The digest that the text stands for.
#[wasm_bindgen]
pub fn read_fingerprint(text: &str) -> Result<Vec<u8>, MotionSyncError> {
    let fingerprint: Fingerprint = text.parse().map_err(|error| MotionSyncError::of("BAD_CONFIG", &error))?;
    Ok(fingerprint.as_bytes().to_vec())
}

#[wasm_bindgen]
#[derive(Default)]
pub struct SessionSettings {
    config: SessionConfig,
    limits: Limits,
}

#[wasm_bindgen]
impl SessionSettings {
    #[wasm_bindgen(constructor)]
    pub fn new(secret: &[u8]) -> Result<Self, MotionSyncError> {
        let secret =
            secret.try_into().map_err(|_| MotionSyncError::of("BAD_CONFIG", &"`secret` must be 16 bytes"))?;
        Ok(Self { config: SessionConfig::default().with_secret(secret), limits: Limits::default() })
    }

    pub fn set(&mut self, name: &str, text: &str, number: f64) {
        let config = std::mem::take(&mut self.config);
        self.config = match name {
            "room" => config.with_room(text),
            "name" => config.with_name(text),
            "token" => config.with_token(text),
            "connectForMs" => config.with_connect_for_ms(number),
            "reconnectForMs" => config.with_reconnect_for_ms(number),
            _ => config,
        };
        self.limits = with_limit(self.limits.clone(), name, number);
    }
}

/// A client's session in a room, across reconnections.
#[wasm_bindgen]
pub struct RelaySession {
    session: Session,
    limits: Limits,
    room: String,
    /// By id, as of the last event that was polled.
    last_movements: BTreeMap<String, LastMovement>,
}

#[wasm_bindgen]
impl RelaySession {
    #[wasm_bindgen(constructor)]
    pub fn new(settings: SessionSettings, now: f64) -> Result<Self, MotionSyncError> {
        let SessionSettings { config, limits } = settings;
        let session =
            Session::new(config.with_limits(limits.clone()).with_redirects(), LocalTime::from_millis(now));
        let session = session.map_err(|error| MotionSyncError::of("BAD_CONFIG", &error))?;
        Ok(Self { session, limits, room: String::new(), last_movements: BTreeMap::new() })
    }

    pub fn state(&self) -> String {
        let state = match self.session.state() {
            ConnectionState::Connected => "connected",
            ConnectionState::Reconnecting => "reconnecting",
            ConnectionState::Closed => "closed",
            _ => "connecting",
        };
        state.into()
    }

    pub fn max_message_bytes(&self) -> usize {
        self.limits.max_message_bytes()
    }

    pub fn id(&self) -> Option<String> {
        self.session.id().map(Into::into)
    }

    /// In the order of `STATS` in `client.ts`. NaN is absent.
    pub fn stats(&self) -> Vec<f64> {
        let stats = self.session.stats();
        vec![
            stats.round_trip_ms.unwrap_or(f64::NAN),
            stats.loss,
            stats.view_radius.unwrap_or(f64::NAN),
            stats.reconnects.into(),
            stats.bytes_sent as f64,
            stats.bytes_received as f64,
            stats.datagram_bytes_received as f64,
            stats.max_messages_per_second.map_or(f64::NAN, f64::from),
            stats.max_bytes_per_second.map_or(f64::NAN, f64::from),
            stats.held_bytes as f64,
        ]
    }

    pub fn relay_time(&self, now: f64) -> Option<f64> {
        self.session.relay_time(LocalTime::from_millis(now)).map(DataTime::as_millis)
    }

    pub fn set_token(&mut self, token: &str) -> Result<(), MotionSyncError> {
        Ok(self.session.set_token(token)?)
    }

    pub fn send(&mut self, entity: Option<String>, movement: &[u8], now: f64) -> Result<(), MotionSyncError> {
        let movement = Movement::from_msgpack_within(movement, &self.limits)?;
        match entity {
            Some(entity) => Ok(self.session.send_as(&entity, &movement, LocalTime::from_millis(now))?),
            None => Ok(self.session.send(&movement, LocalTime::from_millis(now))?),
        }
    }

    pub fn remove(&mut self, entity: &str) {
        self.session.remove(entity);
    }

    pub fn send_message(
        &mut self,
        data: Vec<u8>,
        t: Option<f64>,
        entity: Option<String>,
        only_for: Option<String>,
        only_for_server: bool,
        now: f64,
    ) -> Result<(), MotionSyncError> {
        let mut message = GameMessage::new(data);
        message = t.map(DataTime::from_millis).into_iter().fold(message, GameMessage::with_t);
        message = entity.into_iter().fold(message, GameMessage::with_entity);
        message = only_for.into_iter().fold(message, GameMessage::only_for);
        if only_for_server {
            message = message.only_for_server();
        }
        Ok(self.session.send_message(&message, LocalTime::from_millis(now))?)
    }

    pub fn send_input(&mut self, data: &[u8]) -> Result<(), MotionSyncError> {
        Ok(self.session.send_input(data)?)
    }

    /// Each player's id, and then their name.
    pub fn players(&self) -> Vec<String> {
        self.session
            .roster()
            .players()
            .iter()
            .flat_map(|player| [player.id.clone(), player.name.clone()])
            .collect()
    }

    pub fn host(&self) -> Option<String> {
        self.session.roster().host().map(Into::into)
    }

    /// Those of an entity, or of the room if there is no id.
    pub fn properties(&self, id: Option<String>) -> Vec<JsValue> {
        let roster = self.session.roster();
        let properties = id.map_or(roster.room_properties(), |id| roster.properties(&id));
        to_pairs(properties.iter().map(|(key, value)| (key, Some(value))))
    }

    pub fn set_properties(
        &mut self,
        entity: Option<String>,
        pairs: Vec<JsValue>,
    ) -> Result<(), MotionSyncError> {
        Ok(match entity {
            Some(entity) => self.session.set_entity_properties(&entity, &from_pairs(&pairs)),
            None => self.session.set_properties(&from_pairs(&pairs)),
        }?)
    }

    pub fn set_room_properties(&mut self, pairs: Vec<JsValue>) -> Result<(), MotionSyncError> {
        Ok(self.session.set_room_properties(&from_pairs(&pairs))?)
    }

    /// The address, the WebSocket URL and the fingerprints of the relay to dial. It is empty if that is the
    /// one that the game named.
    pub fn relay_to_dial(&self) -> Vec<String> {
        let Some(relay) = self.session.relay_to_dial() else { return Vec::new() };
        let fingerprints = relay.browser_fingerprints.iter().map(Fingerprint::to_string);
        [relay.address.clone(), relay.websocket_url.clone()].into_iter().chain(fingerprints).collect()
    }

    pub fn close(&mut self, now: f64) {
        self.session.close(LocalTime::from_millis(now));
    }

    pub fn transport_opened(&mut self, has_datagrams: bool) {
        self.session.transport_opened(has_datagrams);
    }

    /// `code` is the relay's close code, or 0 if it gave none.
    pub fn transport_lost(&mut self, detail: &str, code: u32, now: f64) {
        let detail = detail.replace(char::is_control, " ");
        let reason = match code {
            0 => Disconnect::Transport(detail),
            _ => Disconnect::Refused { refusal: Refusal::from_code(code.into()), detail },
        };
        self.session.transport_lost(reason, LocalTime::from_millis(now));
    }

    pub fn limit_datagram_size(&mut self, bytes: usize) {
        self.session.limit_datagram_size(bytes);
    }

    pub fn postpone_timeouts(&mut self, millis: f64) {
        self.session.postpone_timeouts(millis);
    }

    pub fn receive(&mut self, bytes: &[u8], is_datagram: bool, now: f64) {
        let incoming = if is_datagram { Incoming::Datagram(bytes) } else { Incoming::Stream(bytes) };
        self.session.receive(incoming, LocalTime::from_millis(now));
    }

    /// A byte that is an index into `TRANSMITS` in `driver.ts`, and then what is to be sent.
    pub fn poll_transmit(&mut self, now: f64) -> Option<Vec<u8>> {
        let (kind, mut bytes) = match self.session.poll_transmit(LocalTime::from_millis(now))? {
            Transmit::Connect => (0, Vec::new()),
            Transmit::Stream(bytes) => (1, bytes),
            Transmit::Datagram(bytes) => (2, bytes),
            Transmit::Close => (3, Vec::new()),
            _ => (u8::MAX, Vec::new()),
        };
        bytes.insert(0, kind);
        Some(bytes)
    }

    pub fn poll_event(&mut self) -> JsValue {
        let events = std::iter::from_fn(|| self.session.poll_event()).inspect(|event| match event {
            Event::Connected { room, .. } => self.room.clone_from(room),
            Event::Joined { id, .. } => _ = self.last_movements.insert(id.clone(), LastMovement::default()),
            Event::Left { id, .. } => _ = self.last_movements.remove(id),
            Event::Moved { message, at, .. } => {
                if let Some(last) = self.last_movements.get_mut(message.id()) {
                    last.replace(message.movement().clone(), *at);
                }
            }
            _ => {}
        });
        events.filter_map(to_js).next().unwrap_or_default()
    }

    /// The state of an entity at `now`, as a MessagePack message for players that have not seen it before.
    pub fn present_state(&self, id: &str, now: f64) -> Option<Vec<u8>> {
        let movement = self.last_movements.get(id)?.as_of(LocalTime::from_millis(now))?;
        Some(Message::new(id, movement).with_game(&self.room).to_msgpack())
    }

    pub fn poll_timeout(&self) -> Option<f64> {
        self.session.poll_timeout().map(LocalTime::as_millis)
    }
}

impl From<SendError> for MotionSyncError {
    fn from(error: SendError) -> Self {
        match error {
            SendError::Message(error) => error.into(),
            SendError::TooManyEntities { .. } => Self::of("TOO_MANY_ENTITIES", &error),
            SendError::TooManyWaiting { .. } => Self::of("TOO_MANY_WAITING", &error),
            SendError::Properties(PropertyError::TooLarge { .. }) => Self::of("TOO_MANY_BYTES", &error),
            _ => Self::of("BAD_ARGUMENT", &error),
        }
    }
}
