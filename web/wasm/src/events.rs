//! A session's events, as the objects that `../src/relay/events.ts` makes.

use sync_core::wire::{Departure, Disconnect, Event, Refusal};
use wasm_bindgen::prelude::*;

use crate::error::MotionSyncError;
use crate::properties::to_pairs;

#[wasm_bindgen(raw_module = "../relay/events.js")]
extern "C" {
    fn connected(id: &str, room: &str) -> JsValue;
    fn joined(id: &str, name: Option<String>, is_servers: bool, at: f64) -> JsValue;
    fn moved(kind: &str, id: &str, message: Vec<u8>, at: f64) -> JsValue;
    fn left(id: &str, departure: &str, at: f64) -> JsValue;
    fn message(from: Option<&str>, data: Vec<u8>, at: f64) -> JsValue;
    fn cue(id: &str, data: Vec<u8>, t: f64, at: f64) -> JsValue;
    #[wasm_bindgen(js_name = moveRefused)]
    fn move_refused(id: &str, x: Option<f64>, y: Option<f64>, at: f64) -> JsValue;
    fn state(data: Vec<u8>, at: f64) -> JsValue;
    #[wasm_bindgen(js_name = rosterChanged)]
    fn roster_changed(at: f64) -> JsValue;
    #[wasm_bindgen(js_name = hostChanged)]
    fn host_changed(id: &str, at: f64) -> JsValue;
    #[wasm_bindgen(js_name = propertiesChanged)]
    fn properties_changed(id: Option<String>, pairs: Vec<JsValue>, at: f64) -> JsValue;
    #[wasm_bindgen(js_name = propertiesRefused)]
    fn properties_refused(id: Option<String>, detail: &str, at: f64) -> JsValue;
    fn reconnecting(reason: MotionSyncError, attempt: u32, delay_ms: f64) -> JsValue;
    fn disconnected(reason: MotionSyncError) -> JsValue;
}

pub fn to_js(event: Event) -> Option<JsValue> {
    Some(match event {
        Event::Connected { id, room, .. } => connected(&id, &room),
        Event::Joined { id, name, is_servers, at, .. } => joined(&id, name, is_servers, at.as_millis()),
        Event::Moved { message, at, .. } => {
            moved("moved", message.id(), message.to_msgpack(), at.as_millis())
        }
        Event::Corrected { message, at, .. } => {
            moved("corrected", message.id(), message.to_msgpack(), at.as_millis())
        }
        Event::Left { id, departure, at, .. } => left(&id, name_of(departure), at.as_millis()),
        Event::Message { from, data, at, .. } => message(from.as_deref(), data, at.as_millis()),
        Event::Cue { id, data, t, at, .. } => cue(&id, data, t.as_millis(), at.as_millis()),
        Event::MoveRefused { id, position, at, .. } => {
            move_refused(&id, position.map(|spot| spot.x), position.map(|spot| spot.y), at.as_millis())
        }
        Event::State { data, at, .. } => state(data, at.as_millis()),
        Event::RosterChanged { at, .. } => roster_changed(at.as_millis()),
        Event::HostChanged { id, at, .. } => host_changed(&id, at.as_millis()),
        Event::PropertiesChanged { id, changes, at, .. } => {
            properties_changed(id, to_pairs(changes.iter()), at.as_millis())
        }
        Event::PropertiesRefused { id, detail, at, .. } => properties_refused(id, &detail, at.as_millis()),
        Event::Reconnecting { reason, attempt, delay_ms, .. } => {
            reconnecting(reason.into(), attempt, delay_ms)
        }
        Event::Disconnected { reason, .. } => disconnected(reason.into()),
        _ => return None,
    })
}

fn name_of(departure: Departure) -> &'static str {
    match departure {
        Departure::OutOfView => "outOfView",
        Departure::Disconnected => "disconnected",
        _ => "gone",
    }
}

impl From<Disconnect> for MotionSyncError {
    fn from(reason: Disconnect) -> Self {
        let code = match reason {
            Disconnect::Closed => "CLOSED",
            Disconnect::TimedOut => "TIMED_OUT",
            Disconnect::Protocol(_) => "PROTOCOL",
            Disconnect::Refused { refusal, .. } => match refusal {
                Refusal::Version => "VERSION",
                Refusal::Malformed => "MALFORMED",
                Refusal::Flooding => "FLOODING",
                Refusal::TooSlow => "TOO_SLOW",
                Refusal::Stopping => "STOPPING",
                Refusal::Denied => "DENIED",
                Refusal::Full => "FULL",
                Refusal::Replaced => "REPLACED",
                Refusal::Kicked => "KICKED",
                Refusal::Moved => "MOVED",
                Refusal::Unavailable => "UNAVAILABLE",
                _ => "REFUSED",
            },
            _ => "TRANSPORT",
        };
        Self::of(code, &reason)
    }
}
