use serde_json::{Value, json};
use sync_core::*;

/// Decodes as JSON and as MessagePack, which must agree.
fn decode(value: &Value) -> Result<Message, MessageError> {
    let from_json = Message::from_json(value.to_string());
    assert_eq!(from_json, Message::from_msgpack(&rmp_serde::to_vec(value).unwrap()));
    from_json
}

fn with(key: &str, value: Value) -> Value {
    let mut message = json!({"momoId": "p", "moveList": [{"x": 1, "y": 2}]});
    message[key] = value;
    message
}

#[test]
fn numbers_may_be_integers_or_floats_and_unknown_keys_are_ignored() {
    let message = decode(&json!({
        "momoId": 7, "game": "arena", "t": 1000, "extra": {"a": [1, null, "b"]},
        "moveInfo": {"version": 2.0, "seq": 4294967301.0, "durationMs": 100, "planned": true, "teleports": 3.0, "x": 1},
        "moveList": [{"x": 1, "y": 2.5, "offsetMs": 10.0, "angle": 1, "values": [4, 5.5], "state": -2.0, "z": 9}],
    }));
    let pose = Pose::new(1.0, 2.5).with_angle(1.0).with_state(-2).with_values(&[4.0, 5.5]).unwrap();
    let movement = Movement::v2(5, 100.0, [Point::new(10.0, pose)]).with_t(DataTime::from_millis(1000.0));
    assert_eq!(
        message,
        Ok(Message::new("7", movement.with_planned(true).with_teleports(3)).with_game("arena"))
    );
}

#[test]
fn only_a_whole_move_info_makes_a_message_v2() {
    for info in [
        json!(null),
        json!("v2"),
        json!({"version": 1, "seq": 1, "durationMs": 1}),
        json!({"version": 2, "seq": "1", "durationMs": 1}),
        json!({"version": 2, "seq": 1}),
    ] {
        assert_eq!(decode(&with("moveInfo", info)).unwrap().movement(), &Movement::v1([(1, 2)]));
    }
}

#[test]
fn an_up_message_needs_no_id_and_is_written_without_one() {
    let json = r#"{"moveList":[{"x":1,"y":2.5,"offsetMs":0}],"moveInfo":{"version":2,"seq":1,"durationMs":0},"t":5}"#;
    assert_eq!(Movement::from_json(json).unwrap().to_json(), json);
    assert_eq!(Message::from_json(json), Err(MessageError::MissingField { field: "momoId" }));
    assert_eq!(
        Message::new("p", Movement::v1([(1, 2)])).to_json(),
        r#"{"momoId":"p","moveList":[{"x":1,"y":2}]}"#
    );
}

#[test]
fn a_malformed_message_names_its_fault() {
    for (message, named) in [
        (json!([1, 2]), "`message` must be a map"),
        (json!({"momoId": "p"}), "`moveList` is missing"),
        (with("momoId", json!(1.5)), "`momoId` must be a string or an integer"),
        (with("moveList", json!({})), "`moveList` must be a list"),
        (with("moveList", json!([[1, 2]])), "each a map with `x` and `y`"),
        (with("moveList", json!([{"x": 1}])), "`y` is missing"),
        (with("moveList", json!([{"x": "1", "y": 2}])), "`x` must be a number"),
        (with("moveList", json!([{"x": 1, "y": -2e9}])), "`y` is -2e9"),
        (with("moveList", json!([{"x": 1, "y": 2, "state": 0.5}])), "`state` must be an integer"),
        (with("moveList", json!([{"x": 1, "y": 2, "values": vec![0; 9]}])), "9 `values`"),
        (with("moveInfo", json!({"version": 2, "seq": 1, "durationMs": -5})), "lasts -5 ms"),
        (
            with("moveInfo", json!({"version": 2, "seq": 1, "durationMs": 5, "planned": 1})),
            "`planned` must be true or false",
        ),
    ] {
        let error = decode(&message).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }
}

#[test]
fn broken_bytes_are_a_syntax_error() {
    let message = Message::new("p", Movement::v1([(1, 2)]));
    let (json, msgpack) = (message.to_json(), message.to_msgpack());
    for length in 0..msgpack.len() {
        assert!(matches!(Message::from_msgpack(&msgpack[..length]), Err(MessageError::Syntax { .. })));
        assert!(matches!(Message::from_json(&json[..length]), Err(MessageError::Syntax { .. })));
    }
    assert!(matches!(
        Message::from_msgpack(&[&msgpack[..], &[0]].concat()),
        Err(MessageError::Syntax { .. })
    ));
    assert!(matches!(Message::from_json(json.clone() + "}"), Err(MessageError::Syntax { .. })));
    assert_eq!(Message::from_json(format!("\u{feff} {json}\r\n")), Ok(message));
}

/// Encodes a message in which `key` holds the given MessagePack bytes.
fn with_raw(key: &str, raw: &[u8]) -> Vec<u8> {
    let mut bytes = Message::new("p", Movement::v1([(1, 2)])).to_msgpack();
    bytes[0] += 1;
    [&bytes, &rmp_serde::to_vec(key).unwrap(), raw].concat()
}

#[test]
fn undefined_and_dates_count_as_null() {
    let (undefined, date) = (&[0xd4, 0, 0][..], &[0xd6, 0xff, 1, 2, 3, 4][..]);
    for key in ["game", "moveInfo", "t", "extra"] {
        for raw in [undefined, date] {
            assert_eq!(Message::from_msgpack(&with_raw(key, raw)), decode(&with(key, Value::Null)));
        }
    }
    let at_the_nesting_limit = [&[0x91; 31], undefined].concat();
    assert!(Message::from_msgpack(&with_raw("extra", &at_the_nesting_limit)).is_ok());
}

#[test]
fn an_unknown_extension_is_an_error_unless_it_can_be_skipped() {
    let error = |bytes: &[u8]| match Message::from_msgpack(bytes) {
        Err(MessageError::Syntax { detail, .. }) => detail,
        other => panic!("{other:?}"),
    };
    for key in ["game", "moveInfo", "t"] {
        assert_eq!(error(&with_raw(key, &[0xd4, 5, 0])), "extension type 5 is not supported");
    }
    assert!(Message::from_msgpack(&with_raw("extra", &[0x91, 0xd4, 5, 0])).is_ok());

    // This is how msgpackr writes `{ x: 1 }` with records.
    let record = [0xd4, 0x72, 0x40, 0x91, 0xa1, b'x', 1];
    for bytes in [&record[..], &with_raw("moveInfo", &record), &with_raw("extra", &record)] {
        assert!(error(bytes).contains("`useRecords: false`"));
    }
}

#[test]
fn keys_may_repeat_be_binary_or_not_be_text() {
    let mut bytes = with_raw("momoId", &[0xc4, 1, b'q']);
    bytes[0] += 2;
    bytes.extend([0, 0, 0xc4, 4, b'g', b'a', b'm', b'e', 7]);
    assert_eq!(Message::from_msgpack(&bytes), Ok(Message::new("q", Movement::v1([(1, 2)])).with_game("7")));
}

#[test]
fn nan_in_messagepack_is_refused() {
    let bytes = Message::new("p", Movement::v1([(f64::NAN, 0.0)])).to_msgpack();
    assert!(matches!(Message::from_msgpack(&bytes), Err(MessageError::OutOfRange { field: "x", .. })));
}

#[test]
fn each_limit_takes_what_is_at_it_and_refuses_what_is_past_it() {
    let nested = |depth| with("extra", (1..depth).fold(json!(1), |inner, _| json!([inner])));
    let points = |count| with("moveList", json!(vec![json!({"x": 0, "y": 0}); count]));
    let lasting = |millis| with("moveInfo", json!({"version": 2, "seq": 1, "durationMs": millis}));
    let named = |bytes| with("momoId", json!("a".repeat(bytes)));
    for (fits, too_much, error) in [
        (nested(32), nested(33), MessageError::TooDeep { limit: 32 }),
        (points(1024), points(1025), MessageError::TooManyPoints { got: 1025, limit: 1024 }),
        (
            lasting(600_000),
            lasting(600_001),
            MessageError::BadDuration { got_ms: 600_001.0, limit_ms: 600_000.0 },
        ),
        (named(128), named(129), MessageError::IdTooLong { field: "momoId", got: 129, limit: 128 }),
    ] {
        assert!(decode(&fits).is_ok());
        assert_eq!(decode(&too_much), Err(error));
    }
    let padded = |bytes: usize| format!("{}{}", named(1), " ".repeat(bytes - named(1).to_string().len()));
    assert!(Message::from_json(padded(65_536)).is_ok());
    assert_eq!(
        Message::from_json(padded(65_537)),
        Err(MessageError::TooManyBytes { got: 65_537, limit: 65_536 })
    );
    assert!(
        Message::from_json_within(padded(65_537), &Limits::default().with_max_message_bytes(70_000)).is_ok()
    );
}

#[test]
fn nesting_cannot_overflow_the_stack_whatever_the_limit() {
    let bytes = [&[0x81, 0xa1, b'a'][..], &[0x91; 60_000]].concat();
    let limits = Limits::default().with_max_nesting(usize::MAX);
    assert_eq!(Message::from_msgpack_within(&bytes, &limits), Err(MessageError::TooDeep { limit: 100 }));
}

#[test]
fn a_message_can_sit_in_an_envelope_of_the_games_own() {
    let (kind, message): (String, Message) =
        serde_json::from_value(json!(["move", with("game", json!(3))])).unwrap();
    assert_eq!((kind.as_str(), message.game()), ("move", Some("3")));
}
