//! Messages and settings.

use sync_core::{Config, LocalTime, Message, Movement, Point, Pose, RemotePlayers};

pub(super) fn draw(players: &mut RemotePlayers, now: LocalTime) {
    for player in players.advance(now) {
        let numbers = [player.position.x, player.position.y, player.velocity.x, player.velocity.y];
        assert!(numbers.iter().all(|number| number.is_finite()), "{player:?}");
    }
}

pub fn messages(input: &[u8]) {
    let (mut players, mut now) = (RemotePlayers::default(), LocalTime::default());
    for (action, bytes) in super::steps(input).chain([(0, input), (1, input)]) {
        now = now + super::wait_ms(action);
        let decoded = if action % 2 == 0 { Message::from_json(bytes) } else { Message::from_msgpack(bytes) };
        if let Ok(message) = decoded {
            for again in [Message::from_json(message.to_json()), Message::from_msgpack(&message.to_msgpack())]
            {
                let again = again.unwrap();
                assert_eq!(
                    (again.id(), again.movement().points()),
                    (message.id(), message.movement().points())
                );
            }
            _ = players.ingest(&message, now);
        }
        draw(&mut players, now);
        draw(&mut players, now + 0.5);
    }
}

/// Whatever a configuration lets through must also run.
pub fn settings(input: &[u8]) {
    let from_toml = toml::from_slice::<Config>(input).ok();
    let Some(config) = from_toml.or_else(|| serde_json::from_slice(input).ok()) else { return };
    assert_eq!(serde_json::from_str::<Config>(&serde_json::to_string(&config).unwrap()).unwrap(), config);
    let mut players = RemotePlayers::new(config);
    for tick in [0, 1, 2, 3, 9, 10, 40, 41] {
        let (now, x) = (LocalTime::from_millis(f64::from(tick) * 100.0), f64::from(tick * tick));
        let path = Movement::v2(
            tick,
            100.0,
            [Point::new(0.0, Pose::new(x, 0.0)), Point::new(100.0, Pose::new(x, 9.0))],
        );
        _ = players.ingest(&Message::new("new", path), now);
        _ = players.ingest(&Message::new("old", Movement::v1([Pose::new(x, 0.0), Pose::new(0.0, x)])), now);
        [10.0, 60.0].into_iter().for_each(|later| draw(&mut players, now + later));
    }
}
