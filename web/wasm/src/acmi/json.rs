//! The core's types as JSON, in the shapes that `src/acmi/types.ts` declares.

use std::fmt::Debug;

use serde_json::{Value, json};
use sync_core::DataTime;
use sync_core::acmi::{
    Change, Episode, Event, Evidence, LogEntry, Object, Participant, Properties, Shot, Transform,
};

/// Ids have 64 bits, which a JavaScript number cannot hold.
fn hex(id: u64) -> String {
    format!("{id:x}")
}

/// The name of a variant, beginning in lower case.
pub fn variant(value: impl Debug) -> String {
    let mut name = format!("{value:?}");
    name[..1].make_ascii_lowercase();
    name
}

pub fn properties(properties: &Properties) -> Value {
    properties.iter().collect()
}

/// Everything but its position, which changes far more often.
pub fn description(object: &Object) -> Value {
    json!({
        "id": hex(object.id), "life": object.life, "spawned": object.spawned.as_secs(), "name": object.name(),
        "kind": variant(object.kind()), "color": object.color().map(variant), "isVisible": object.is_visible(),
        "properties": properties(&object.properties),
    })
}

/// NaN stands for none.
pub fn fields(transform: Option<Transform>) -> [f64; 9] {
    let fields = transform.map_or([None; 9], |it| {
        [Some(it.lon), Some(it.lat), Some(it.alt), it.roll, it.pitch, it.yaw, it.u, it.v, it.heading]
    });
    fields.map(|field| field.unwrap_or(f64::NAN))
}

/// Its life, its nine fields and the times of its anchors.
pub fn numbers(object: &Object) -> [f64; 12] {
    let anchors =
        [object.previous_anchor, object.next_anchor].map(|at| at.map_or(f64::NAN, DataTime::as_secs));
    let mut all = [object.life as f64].into_iter().chain(fields(object.transform)).chain(anchors);
    std::array::from_fn(|_| all.next().unwrap_or(f64::NAN))
}

pub fn event(event: &Event) -> Value {
    let ids = Vec::from_iter(event.objects.iter().copied().map(hex));
    json!({ "at": event.at.as_secs(), "kind": event.kind, "ids": ids, "text": event.text })
}

pub fn change(change: &Change) -> Option<Value> {
    Some(match change {
        Change::Spawned { at, id, life, .. } => {
            json!({ "type": "spawned", "at": at.as_secs(), "id": hex(*id), "life": life })
        }
        Change::Removed { at, object, .. } => json!({
            "type": "removed", "at": at.as_secs(), "life": object.life,
            "object": description(object), "numbers": numbers(object),
        }),
        Change::Event(happened) => json!({ "type": "event", "event": event(happened) }),
        Change::Added(life) => json!({ "type": "added", "life": life }),
        Change::Updated(life) => json!({ "type": "updated", "life": life }),
        Change::Gone(life) => json!({ "type": "gone", "life": life }),
        _ => return None,
    })
}

pub fn episode(episode: &Episode<'_>) -> Value {
    json!({
        "number": episode.number, "start": episode.start.as_secs(), "end": episode.end.as_secs(),
        "sourceStart": episode.source_start.as_secs(), "referenceTime": episode.reference_time,
    })
}

fn participant(who: &Participant) -> Value {
    json!({ "id": hex(who.id), "life": who.life, "name": who.name, "color": who.color.map(variant) })
}

pub fn shot(shot: &Shot) -> Value {
    json!({
        "fired": shot.fired.map(DataTime::as_secs), "ended": shot.ended.map(DataTime::as_secs),
        "shooter": shot.shooter.as_ref().map(participant), "target": shot.target.as_ref().map(participant),
        "weapon": shot.weapon, "weaponLife": shot.weapon_life, "rounds": shot.rounds,
        "outcome": variant(shot.outcome), "missDistance": shot.miss_distance,
        "isInferred": shot.evidence() == Evidence::Inferred,
        "isShooterInferred": shot.shooter_evidence == Evidence::Inferred, "summary": shot.summary(),
    })
}

pub fn log_entry(entry: &LogEntry) -> Value {
    json!({
        "at": entry.at.as_secs(), "kind": variant(entry.kind), "text": entry.text,
        "isInferred": entry.evidence == Evidence::Inferred,
        "participants": Vec::from_iter(entry.participants.iter().map(participant)),
    })
}

/// Converts one item at a time, because a tree of values takes many times the memory of its text.
pub fn list<T>(items: impl IntoIterator<Item = T>, convert: impl Fn(T) -> Value) -> String {
    format!("[{}]", Vec::from_iter(items.into_iter().map(|item| convert(item).to_string())).join(","))
}
