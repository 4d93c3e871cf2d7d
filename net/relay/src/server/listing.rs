//! The list of rooms, for a matchmaker.

use serde_json::{Value, json};
use sync_core::wire::{Properties, PropertyValue};

use super::cluster::DirectoryError;
use super::shared::Shared;

/// One room, as [`Relay::rooms`](crate::Relay::rooms) lists it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoomListing {
    /// Its name.
    pub name: String,
    /// The advertised address of its relay. It is `None` for a relay that is not in a cluster.
    pub relay: Option<String>,
    /// How many players it has.
    pub players: usize,
    /// Its own properties.
    pub properties: Properties,
}

/// In the order of their names.
pub(super) async fn list_rooms(shared: &Shared) -> Result<Vec<RoomListing>, DirectoryError> {
    let mut listings = Vec::new();
    if let Some(cluster) = &shared.cluster {
        listings = cluster.directory.list().await?;
    } else {
        for room in shared.all_rooms() {
            let listing = room.read(|state| RoomListing {
                name: room.name().into(),
                relay: None,
                players: state.roster().players().len(),
                properties: state.roster().room_properties().clone(),
            });
            listings.push(listing.await);
        }
    }
    listings.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    // A scan of the store may return a key twice.
    listings.dedup_by(|a, b| a.name == b.name);
    Ok(listings)
}

pub(super) fn to_json(listings: &[RoomListing]) -> String {
    let rooms = listings.iter().map(|RoomListing { name, relay, players, properties }| {
        let properties = Value::from_iter(properties.iter().map(|(key, value)| (key, json_value(value))));
        json!({ "name": name, "relay": relay, "players": players, "properties": properties })
    });
    format!("{}\n", json!({ "rooms": Value::from_iter(rooms) }))
}

fn json_value(value: &PropertyValue) -> Value {
    match *value {
        PropertyValue::Text(ref text) => json!(text),
        // A parser that expects an integer refuses `3.0`.
        PropertyValue::Number(number) if number == (number as i64) as f64 => json!(number as i64),
        PropertyValue::Number(number) => json!(number),
        PropertyValue::Bool(value) => json!(value),
        _ => Value::Null,
    }
}
