//! Clients and relays that break the rules.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sync_core::wire::{Disconnect, Event, GameMessage, Incoming, Refusal, Session, SessionConfig, Transmit};
use sync_core::{DataTime, Limits, LocalTime, MessageError, Movement, Point, Pose, Vec2};
use sync_relay::{Hooks, Hub, RelayConfig};

use crate::network::*;

/// Gives the hub these bytes in place of a new client's hello.
fn greeted_with(bytes: &[u8]) -> Network {
    let config = RelayConfig::builder().handshake_timeout_ms(1000.0).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &[]);
    network.join(named("a"), None);
    network.peers[0].up.stream = Gate::Hold;
    network.hub.receive(
        network.peers[0].client,
        Incoming::Stream(bytes),
        LocalTime::from_millis(network.now),
    );
    network.wait(2000.0);
    network
}

fn hello(version: u8, extra: &[u8]) -> Vec<u8> {
    let frame = [b"\x01MSYN", &[version, 1][..], b"\x05lobby\x01a\0\0", extra].concat();
    [&[frame.len() as u8][..], &frame].concat()
}

#[test]
fn a_later_version_is_answered_in_ours_and_what_it_adds_is_skipped() {
    let network = greeted_with(&[&hello(9, b"token")[..], b"\x03\x63\x01\x02"].concat());
    assert!(matches!(network.peers[0].events[..], [Event::Connected { .. }]));
}

#[test]
fn a_wrong_or_missing_hello_is_refused_with_its_cause() {
    for (bytes, wanted, cause) in [
        (&hello(0, &[])[..], Refusal::Version, "version 1"),
        (b"\x05\x01HTTP", Refusal::Malformed, "not a Motion Sync hello"),
        (b"\x0d\x01MSYN\x01\x01\x00\x02\x1b[\0\0", Refusal::Malformed, "invalid name"),
        (b"\xff\xff\xff\x01", Refusal::Malformed, "over the limit"),
        (b"", Refusal::TooSlow, "no hello"),
    ] {
        let network = greeted_with(bytes);
        let (refusal, detail) = network.peers[0].refusal();
        assert!(refusal == wanted && detail.contains(cause), "{refusal:?}: {detail}");
    }
}

#[test]
fn a_session_checks_its_names_and_gives_up_on_a_silent_relay() {
    let new = |config: SessionConfig| Session::new(config, LocalTime::default());
    assert!(matches!(new(named(&"a".repeat(65))), Err(MessageError::IdTooLong { field: "name", .. })));
    assert!(matches!(
        new(named("a").with_room("two\nlines")),
        Err(MessageError::WrongType { field: "room", .. })
    ));

    let mut network = Network::of(&[]);
    network.join(named("a"), None);
    network.peers[0].down.stream = Gate::Hold;
    network.wait(10_010.0);
    assert_eq!(network.peers[0].disconnect(), Some(&Disconnect::TimedOut));
}

#[test]
fn one_who_floods_or_goes_past_a_limit_is_disconnected_and_the_others_play_on() {
    let mut network = Network::of(&["watcher", "runner", "flooder"]);
    let far = network.join(named("far").with_limits(Limits::default().with_max_coordinate(1e12)), None);
    network.send(far, &Movement::v1([(2e9, 0.0)]));
    for _ in 0..3601 {
        network.send(2, &Movement::v1([(0, 0)]));
    }
    network.walk(1, 2000.0, east_until(1000.0));
    assert_eq!(network.peers[2].refusal(), (Refusal::Flooding, "over 720 messages a second"));
    assert!(network.peers[far].refusal().1.contains("`x` is 2e9"));
    assert_eq!(network.peers[0].sees("runner-2"), Some(Vec2::new(200.0, 0.0)));
}

/// A short session's bytes: what a client sent up, and what another was sent down.
fn conversation() -> [Vec<u8>; 2] {
    let now = LocalTime::default();
    let open = |name| {
        let mut session = Session::new(named(name), now).unwrap();
        session.poll_transmit(now);
        session.transport_opened(false);
        session
    };
    let (mut hub, mut session) = (Hub::new(RelayConfig::default()), open("a"));
    let (watcher, sender) = (hub.connect(None, now), hub.connect(None, now));
    let Some(Transmit::Stream(greeting)) = open("b").poll_transmit(now) else { panic!("no hello") };
    hub.receive(watcher, Incoming::Stream(&greeting), now);
    session
        .send_message(&GameMessage::new("hi").with_t(DataTime::default()).with_entity("pet"), now)
        .unwrap();
    let pose = Pose::new(1.0, 2.0).with_angle(1.0).with_state(3).with_values(&[4.0]).unwrap();
    let run = Movement::v2(1, 300.0, [Point::new(0.0, pose), Point::new(100.0, (9, 9))]).with_teleports(1);
    session.send(&run.with_t(DataTime::from_millis(5.0)), now).unwrap();
    session.send_as("pet", &Movement::v1([(1, 1), (2, 2)]), now).unwrap();
    let [mut up, mut down] = [Vec::new(), Vec::new()];
    for now in [0.0, 100.0, 200.0].map(LocalTime::from_millis) {
        while let Some(Transmit::Stream(bytes)) = session.poll_transmit(now) {
            hub.receive(sender, Incoming::Stream(&bytes), now);
            up.extend(bytes);
        }
        while let Some((client, Transmit::Stream(bytes))) = hub.poll_transmit(now) {
            if client == sender { session.receive(Incoming::Stream(&bytes), now) } else { down.extend(bytes) }
        }
    }
    assert!(up.len() > 50 && down.len() > 50);
    [up, down]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_bytes_hurt_no_other_client(damage in vec(any::<(Index, u8)>(), 1..4), noise in vec(any::<u8>(), 0..40)) {
        let [up, down] = conversation().map(|mut bytes| {
            damage.iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = *byte);
            bytes
        });
        let batch = [&[5][..], &noise].concat();
        let mut network = Network::of(&["watcher", "runner"]);
        let (now, broken) = (network.clock(), network.hub.connect(None, network.clock()));
        network.hub.receive(broken, Incoming::Stream(&up), now);
        network.hub.receive(broken, Incoming::Datagram(&batch), now);
        let misled = network.join(named("misled"), None);
        network.peers[misled].session.transport_opened(true);
        network.peers[misled].session.receive(Incoming::Stream(&down), now);
        network.peers[misled].session.receive(Incoming::Datagram(&batch), now);

        network.walk(1, 1000.0, east_until(500.0));
        prop_assert_eq!(network.peers[0].sees("runner-2"), Some(Vec2::new(100.0, 0.0)));
    }
}
