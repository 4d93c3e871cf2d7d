//! What releases have written, which every later one must read in the same way.

use sync_core::*;

fn messages() -> [Message; 2] {
    let pose = Pose::new(1.5, -2.0).with_angle(0.25).with_values(&[1.0, 2.5]).unwrap().with_state(-4);
    let path = Movement::v2(7, 900.0, [Point::new(0.0, pose), Point::new(900.0, pose)]);
    let path = path.with_t(DataTime::from_millis(1.7e12)).with_planned(true).with_teleports(3);
    [
        Message::new("7", Movement::v1([(1.0, 2.0), (300.5, 2.0)])),
        Message::new("äda", path).with_game("arena"),
    ]
}

#[test]
fn messages_read_the_same_as_json_and_as_message_pack() {
    let json = include_str!("../golden/messages.jsonl").lines().map(|line| Message::from_json(line).unwrap());
    assert_eq!(Vec::from_iter(json), messages());
    let packed: [&[u8]; 2] = [include_bytes!("../golden/v1.msgpack"), include_bytes!("../golden/v2.msgpack")];
    assert_eq!(packed.map(|bytes| Message::from_msgpack(bytes).unwrap()), messages());
}

#[test]
fn a_config_keeps_every_setting() {
    let golden: serde_json::Value = serde_json::from_str(include_str!("../golden/config.json")).unwrap();
    let again = serde_json::to_value(serde_json::from_value::<Config>(golden.clone()).unwrap()).unwrap();
    for (key, value) in golden.as_object().unwrap() {
        match value.as_object() {
            Some(inner) => {
                inner.iter().for_each(|(name, value)| assert_eq!(&again[key][name], value, "{name}"))
            }
            None => assert_eq!(&again[key], value, "{key}"),
        }
    }
}

#[test]
fn a_config_keeps_what_it_says_about_the_sender() {
    let config: Config = serde_json::from_str(include_str!("../golden/config-silence.json")).unwrap();
    assert_eq!((config.silence(), config.teleport_distance()), (Silence::Stop, Some(300.0)));
}

#[test]
fn a_forecast_and_a_history_are_kept_whole() {
    let golden = include_str!("../golden/forecast.json").trim();
    let message = Message::from_json(golden).unwrap();
    assert_eq!(message.to_json(), golden);
    let packed = include_bytes!("../golden/forecast.msgpack");
    assert_eq!(message.to_msgpack(), packed);
    assert_eq!(Message::from_msgpack(packed).unwrap(), message);
}
