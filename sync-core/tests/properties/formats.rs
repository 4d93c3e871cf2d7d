use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use sync_core::*;

use crate::{any, seeded};

const KEYS: &[&str] = &[
    "momoId",
    "game",
    "moveList",
    "moveInfo",
    "t",
    "x",
    "y",
    "offsetMs",
    "angle",
    "values",
    "state",
    "version",
    "seq",
    "durationMs",
    "planned",
    "teleports",
    "other",
];

fn junk() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-3..300).prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        (-3..300).prop_map(|whole| Value::from(f64::from(whole))),
        ".{0,4}".prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(select(KEYS), inner, 0..4).prop_map(|map| json!(map))
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn json_and_messagepack_normalize_alike(
        movement in any::movement(),
        edits in vec((select(&["", "/moveInfo", "/moveList/0", "/moveList/1"][..]), select(KEYS), junk()), 0..4),
    ) {
        let mut value = json!(Message::new("p", movement));
        for (place, key, junk) in edits {
            if let Some(Value::Object(map)) = value.pointer_mut(place) {
                map.insert(key.to_owned(), junk);
            }
        }
        let (json, msgpack) = (value.to_string(), rmp_serde::to_vec(&value).unwrap());
        prop_assert_eq!(Message::from_json(&json), Message::from_msgpack(&msgpack));
        prop_assert_eq!(Movement::from_json(&json), Movement::from_msgpack(&msgpack));
    }

    #[test]
    fn what_is_written_reads_back_the_same(movement in any::movement(), id in ".{0,9}", game in ".{0,9}") {
        let message = Message::new(id, movement).with_game(game);
        prop_assert_eq!(&Message::from_json(message.to_json())?, &message);
        prop_assert_eq!(&Message::from_msgpack(&message.to_msgpack())?, &message);
    }

    #[test]
    fn from_msgpack_agrees_with_the_deserialize_impl(movement in any::movement(), other in junk(), damage in vec(any::<(Index, u8)>(), 0..3)) {
        let mut value = json!(Message::new("p", movement));
        value["other"] = other;
        let mut bytes = rmp_serde::to_vec(&value).unwrap();
        damage.iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = *byte);
        let mut rest = &bytes[..];
        let theirs = rmp_serde::from_read::<_, Message>(&mut rest).ok();
        prop_assert_eq!(Message::from_msgpack(&bytes).ok(), theirs.filter(|_| rest.is_empty()));
    }

    #[test]
    fn damaged_bytes_give_an_error_or_a_message_that_is_safe(movement in any::movement(), damage in vec(any::<(Index, u8)>(), 1..4)) {
        let message = Message::new("p", movement);
        let damaged = |mut bytes: Vec<u8>| {
            damage.iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = *byte);
            bytes
        };
        let decoded = [Message::from_json(damaged(message.to_json().into())), Message::from_msgpack(&damaged(message.to_msgpack()))];
        for message in decoded.into_iter().flatten() {
            prop_assert!(RemotePlayers::default().ingest(&message, LocalTime::default()).is_ok());
        }
    }
}
