//! The bytes of version 1, which every later version must go on reading.

use serde_json::{Value, json};
use sync_core::wire::internal::FrameReader;
use sync_core::wire::{Event, GameMessage, Incoming, PropertyChanges, Session, SessionConfig, Transmit};
use sync_core::{DataTime, LocalTime, Movement, Point, Pose};
use sync_relay::{Admission, ClientId, Hooks, Hub, RelayConfig};

use crate::forecasts::{info, run};

/// It was written by a relay that sent only at its ticks.
const GOLDEN: &str = include_str!("golden/wire.txt");
/// The same conversation in the same format, with a relay that forwards at once.
const IMMEDIATE: &str = include_str!("golden/wire-immediate.txt");
/// The same conversation between clients that have a roster, and then the frames that only they understand.
const WITH_ROSTER: &str = include_str!("golden/wire-roster.txt");

/// Two clients with no delay, whose every byte is written down.
struct Conversation {
    hub: Hub,
    clients: Vec<(&'static str, ClientId, Session)>,
    now: LocalTime,
    text: String,
}

fn hub() -> Hub {
    let config = RelayConfig::builder().view_radius(Some(500.0)).build().unwrap();
    let hooks = Hooks::default()
        .on_join(|request| {
            Ok(if request.name == "cy" {
                Admission::default().moved_by_server()
            } else {
                Admission::default()
            })
        })
        .on_move(|request| request.movement.points()[0].pose().position().x >= 0.0)
        .on_properties(|request| request.id.is_some() || request.is_host);
    Hub::with_hooks(config, hooks)
}

fn open(config: SessionConfig, has_datagrams: bool, now: LocalTime) -> Session {
    let mut session = Session::new(config, now).unwrap();
    session.poll_transmit(now);
    session.transport_opened(has_datagrams);
    session
}

fn incoming<'a>(channel: &str, bytes: &'a [u8]) -> Incoming<'a> {
    if channel == "stream" { Incoming::Stream(bytes) } else { Incoming::Datagram(bytes) }
}

fn write_down<'a>(text: &mut String, way: &str, transmit: &'a Transmit) -> Option<Incoming<'a>> {
    let (channel, bytes) = match transmit {
        Transmit::Stream(bytes) => ("stream", bytes),
        Transmit::Datagram(bytes) => ("datagram", bytes),
        _ => return None,
    };
    *text +=
        &format!("{way} {channel} {}\n", String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))));
    Some(incoming(channel, bytes))
}

impl Conversation {
    /// Does something, and lets one tick pass.
    fn step(&mut self, comment: &str, act: impl FnOnce(&mut Self, LocalTime)) {
        self.text += &format!("\n# {comment}\n");
        act(self, self.now);
        for now in [self.now, self.now, self.now + 50.0] {
            self.now = now;
            let at = |name, way| format!("{} {name} {way}", now.as_millis());
            for (name, client, session) in &mut self.clients {
                while let Some(transmit) = session.poll_transmit(now) {
                    let sent = write_down(&mut self.text, &at(*name, "up"), &transmit);
                    sent.into_iter().for_each(|bytes| self.hub.receive(*client, bytes, now));
                }
            }
            while let Some((to, transmit)) = self.hub.poll_transmit(now) {
                let (name, _, session) = self.clients.iter_mut().find(|client| client.1 == to).unwrap();
                let sent = write_down(&mut self.text, &at(*name, "down"), &transmit);
                sent.into_iter().for_each(|bytes| session.receive(bytes, now));
            }
        }
    }

    fn join(&mut self, name: &'static str, config: SessionConfig, has_datagrams: bool) {
        let session = open(config.with_name(name), has_datagrams, self.now);
        self.clients.push((name, self.hub.connect(None, self.now), session));
    }

    fn ada(&mut self) -> &mut Session {
        &mut self.clients[0].2
    }
}

fn conversation() -> Conversation {
    let text = "# Version 1 of the wire protocol: see docs/wire.md. A line is the relay's clock in ms, the client, the\n\
                # direction, the channel and the bytes. The step is 1/64, and the view radius is 500.\n";
    let mut talk =
        Conversation { hub: hub(), clients: Vec::new(), now: LocalTime::default(), text: text.into() };
    let t = DataTime::from_millis;
    talk.step(
        "ada has datagrams, a secret of sixteen 1s and the token `t`: hello, welcome, ping, pong.",
        |talk, _| {
            talk.join(
                "ada",
                SessionConfig::default().with_room("arena").with_secret([1; 16]).with_token("t"),
                true,
            );
        },
    );
    talk.step("bo has none of them, and stands at (0, 0) in V1.", |talk, now| {
        talk.join("bo", SessionConfig::default().with_room("arena"), false);
        talk.clients[1].2.send(&Movement::v1([(0, 0)]), now).unwrap();
    });
    talk.step(
        "ada's first position is (1, 2), with seq 6 at t 1,000. They come into each other's view.",
        |talk, now| {
            let first = Movement::v2(6, 0.0, [Point::new(0.0, (1, 2))]).with_t(t(1000.0)).with_planned(false);
            talk.ada().send(&first, now).unwrap();
        },
    );
    talk.step("She runs to (21, 2) in 100 ms, with seq 7 at t 1,000.", |talk, now| {
        let run = Movement::v2(7, 100.0, [Point::new(0.0, (1, 2)), Point::new(100.0, (21, 2))]);
        talk.ada().send(&run.with_t(t(1000.0)).with_planned(false), now).unwrap();
    });
    talk.step(
        "Her `pet` has a plan of 900 ms with 3 teleports, and angle 0.5, values 1 and 2, and state -4.",
        |talk, now| {
            let pose = Pose::new(8.0, -8.0).with_angle(0.5).with_state(-4).with_values(&[1.0, 2.0]).unwrap();
            let plan = Movement::v2(1, 900.0, [Point::new(0.0, pose), Point::new(800.0, (9, 9))]);
            talk.ada().send_as("pet", &plan.with_planned(true).with_teleports(3), now).unwrap();
        },
    );
    talk.step(
        "Game messages: `a` to the room, the pet's cue `b` at t 1,100, `c` to bo, `d` to the server.",
        |talk, now| {
            let [a, b, c, d] = ["a", "b", "c", "d"].map(GameMessage::new);
            for message in
                [a, b.with_entity("pet").with_t(t(1100.0)), c.only_for("bo-2"), d.only_for_server()]
            {
                talk.ada().send_message(&message, now).unwrap();
            }
        },
    );
    talk.step("The server's `wolf` streams (3, 4), and the server says `e`.", |talk, now| {
        talk.hub.spawn("arena", "wolf", now).unwrap();
        talk.hub.publish("arena", "wolf", Movement::v2(1, 0.0, [Point::new(0.0, (3, 4))]), now).unwrap();
        talk.hub.send_message("arena", &GameMessage::new("e"), now).unwrap();
    });
    talk.step("It streams (4, 4). bo's move to (-1, 0) is refused.", |talk, now| {
        talk.hub.publish("arena", "wolf", Movement::v2(2, 0.0, [Point::new(0.0, (4, 4))]), now).unwrap();
        talk.clients[1].2.send(&Movement::v1([(-1, 0)]), now).unwrap();
    });
    talk.step(
        "The pet is removed, the wolf leaves the view, and ada's run comes again as her last word.",
        |talk, now| {
            talk.ada().remove("pet");
            talk.hub
                .publish("arena", "wolf", Movement::v2(3, 0.0, [Point::new(0.0, (4000, 4))]), now)
                .unwrap();
        },
    );
    talk.step("cy joins, and the server moves her. She is sent the roster before her welcome.", |talk, _| {
        talk.join("cy", SessionConfig::default().with_room("arena"), true);
    });
    talk.step("She sends the input `i`, and the server answers with the state `s`.", |talk, now| {
        talk.clients[2].2.send_input(b"i").unwrap();
        talk.hub.send_state("arena", "cy-3", b"s", now).unwrap();
    });
    talk.step(
        "ada sets `a` to `x`, `b` to 1.5, `c` to false and `d` to true, and removes `e`.",
        |talk, _| {
            let changes =
                PropertyChanges::default().set("a", "x").set("b", 1.5).set("c", false).set("d", true);
            talk.ada().set_properties(&changes.remove("e")).unwrap();
        },
    );
    talk.step(
        "She sets the room's `map` to `ice`. bo tries to remove it, but he is not the host.",
        |talk, _| {
            talk.ada().set_room_properties(&PropertyChanges::default().set("map", "ice")).unwrap();
            talk.clients[1].2.set_room_properties(&PropertyChanges::default().remove("map")).unwrap();
        },
    );
    talk.step("The server kicks ada, so bo becomes the host.", |talk, now| {
        let id = talk.ada().id().unwrap().to_owned();
        talk.hub.kick("arena", &id, "bye", now).unwrap();
    });
    talk.step("The relay stops.", |talk, now| talk.hub.stop(now));
    talk
}

/// A golden file's lines for one direction: time, client, channel and bytes.
pub fn recorded<'a>(
    golden: &'a str,
    way: &'a str,
) -> impl Iterator<Item = (LocalTime, &'a str, &'a str, Vec<u8>)> {
    golden.lines().filter_map(move |line| {
        let [at, name, direction, channel, hex] = Vec::from_iter(line.split(' '))[..] else { return None };
        let at = LocalTime::from_millis(at.parse().ok().filter(|_| direction == way)?);
        let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
        Some((at, name, channel, bytes.collect()))
    })
}

#[test]
fn what_is_written_is_the_golden_file() {
    let text = conversation().text;
    assert!(text == WITH_ROSTER.replace("\r\n", "\n"), "the conversation is now:\n{text}");
    // Of all that clients of version 0.1.0 sent, only the hello has changed.
    for (at, name, channel, bytes) in
        recorded(IMMEDIATE, "up").filter(|line| !line.3[1..].starts_with(b"\x01MSYN"))
    {
        assert!(
            recorded(&text, "up").any(|line| line == (at, name, channel, bytes.clone())),
            "{at:?} {name}"
        );
    }
}

#[test]
fn a_session_reads_the_golden_file() {
    let mut bo = open(SessionConfig::default().with_reconnect_for_ms(0.0), false, LocalTime::default());
    for (at, _, channel, bytes) in recorded(GOLDEN, "down").filter(|line| line.1 == "bo") {
        bo.receive(incoming(channel, &bytes), at);
    }
    let short = |id: &str| id.replace("-cc8cd41cef907c4d", "");
    let events = Vec::from_iter(std::iter::from_fn(|| bo.poll_event()).map(|event| match event {
        Event::Connected { id, room, .. } => format!("{id} in {room}"),
        Event::Joined { id, is_servers, .. } => {
            format!("+{}{}", short(&id), if is_servers { "*" } else { "" })
        }
        Event::Moved { message, .. } => {
            format!(
                "{} x {}",
                short(message.id()),
                message.movement().points().last().unwrap().pose().position().x
            )
        }
        Event::Left { id, departure, .. } => format!("{} {departure:?}", short(&id)),
        Event::Message { data, .. } => format!("says {}", char::from(data[0])),
        Event::Cue { id, data, .. } => format!("{} cues {}", short(&id), char::from(data[0])),
        Event::MoveRefused { position, .. } => format!("back to x {}", position.unwrap().x),
        Event::Disconnected { reason, .. } => reason.to_string(),
        other => panic!("{other:?}"),
    }));
    assert_eq!(
        events.join(", "),
        "bo-2 in arena, +ada, ada x 1, ada x 21, +ada/pet, ada/pet x 9, says a, ada/pet cues b, says c, says e, \
         +wolf*, wolf x 3, back to x 0, wolf x 4, wolf OutOfView, ada/pet Gone, ada Disconnected, \
         the relay closed the connection: it is stopping"
    );
}

#[test]
fn a_hub_reads_the_golden_file() {
    let mut hub = hub();
    let [ada, bo] = [(); 2].map(|()| hub.connect(None, LocalTime::default()));
    for (at, name, channel, bytes) in recorded(GOLDEN, "up") {
        hub.receive(if name == "ada" { ada } else { bo }, incoming(channel, &bytes), at);
    }
    let stats = hub.stats();
    let counts = [
        stats.players,
        stats.entities,
        stats.moves,
        stats.refused_moves,
        stats.game_messages,
        stats.refusals,
    ];
    assert_eq!(counts, [2, 2, 4, 1, 4, 0]);

    // They asked for no capability, so they are sent no frame that their version lacks.
    let now = LocalTime::from_millis(1000.0);
    hub.set_room_properties("arena", &PropertyChanges::default().set("map", "ice"), now).unwrap();
    let mut frames = 0;
    while let Some((_, transmit)) = hub.poll_transmit(now) {
        let Transmit::Stream(bytes) = transmit else { continue };
        let mut reader = FrameReader::default();
        reader.push(&bytes);
        while let Some(frame) = reader.next_frame().unwrap() {
            assert!((1..=10).contains(&frame.encode()[0]), "{frame:?}");
            frames += 1;
        }
    }
    assert!(frames > 10);
}

#[test]
fn a_session_reads_the_roster_in_its_golden_file() {
    let mut bo = open(SessionConfig::default().with_reconnect_for_ms(0.0), false, LocalTime::default());
    for (at, _, channel, bytes) in recorded(WITH_ROSTER, "down").filter(|line| line.1 == "bo") {
        bo.receive(incoming(channel, &bytes), at);
    }
    let roster = bo.roster();
    assert_eq!(Vec::from_iter(roster.players().iter().map(|player| &player.name)), ["bo", "cy"]);
    assert_eq!((roster.host(), roster.room_properties().get("map")), (Some("bo-2"), Some(&"ice".into())));
}

#[test]
fn the_manuals_example_is_in_the_golden_file() {
    let example = include_str!("../../docs/wire.md").lines().find(|line| line.starts_with("05 ")).unwrap();
    assert!(GOLDEN.contains(&format!("datagram {}", example.replace(' ', ""))));
}

/// ada sends one movement with each of `keys`. The bytes must be `golden`, and bo must hear what she sent.
fn check_forecasts(golden: &str, keys: &[Value]) {
    let text = "# Forecasts and histories, in the format of wire.txt. ada runs east, 20 px in each 100 ms.\n";
    let hub = Hub::new(RelayConfig::default());
    let mut talk = Conversation { hub, clients: Vec::new(), now: LocalTime::default(), text: text.into() };
    talk.step("ada and bo join.", |talk, _| {
        ["ada", "bo"].into_iter().for_each(|name| talk.join(name, SessionConfig::default(), true));
    });
    let sent = Vec::from_iter((1..).zip(keys).map(|(seq, keys)| run(seq, 0.0, keys.clone())));
    for (movement, keys) in sent.iter().zip(keys) {
        talk.step(&format!("Her next movement has {keys}"), |talk, now| {
            talk.ada().send(movement, now).unwrap()
        });
        talk.now = talk.now + 50.0;
    }
    // The hellos and the welcomes in these files are those of version 0.1.0.
    let movements = |text: &str| text[text.find("# Her next").unwrap()..].replace("\r\n", "\n");
    assert!(movements(&talk.text) == movements(golden), "the conversation is now:\n{}", talk.text);
    let heard = std::iter::from_fn(|| talk.clients[1].2.poll_event()).filter_map(|event| match event {
        Event::Moved { message, .. } => Some(info(message.movement())),
        _ => None,
    });
    assert_eq!(Vec::from_iter(heard), Vec::from_iter(sent.iter().map(info)));
}

#[test]
fn forecasts_and_histories_are_written_as_in_their_golden_file_and_read_back() {
    let history =
        [(-8.5, 3, -250.5), (40.0, 0, -100.0)].map(|(x, y, ms)| json!({"x": x, "y": y, "offsetMs": ms}));
    let rates = json!({"vy": -0.0625, "ay": 980, "angleRate": 1.5, "valueRates": [0, -2]});
    let keys = [
        json!({"forecast": {"durationMs": 300, "delayMs": 17, "vx": 200}}),
        json!({"history": [history[0]]}),
        json!({"forecast": rates, "history": history}),
    ];
    check_forecasts(include_str!("golden/wire-forecast.txt"), &keys);
}

#[test]
fn so_are_their_short_forms() {
    let forecast = json!({"durationMs": 163, "delayMs": 17, "vx": 199, "vy": 0.25});
    let history = json!([{"x": -5, "y": 3, "offsetMs": -400}, {"x": -9.75, "y": -0.0625, "offsetMs": -250}]);
    check_forecasts(
        include_str!("golden/wire-forecast-short.txt"),
        &[json!({"forecast": forecast}), json!({"forecast": forecast, "history": history})],
    );
}
