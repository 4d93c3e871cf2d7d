//! Which relay of a cluster a session dials. The tests play the relays' parts.

use sync_core::LocalTime;
use sync_core::wire::internal::{Frame, RelayAddress};
use sync_core::wire::{Disconnect, Event, Fingerprint, Incoming, Refusal, Session, SessionConfig, Transmit};

use crate::golden::recorded;

const GOLDEN: &str = include_str!("golden/wire-cluster.txt");
const GIVEN: &str = "the game's";

struct Dialling {
    session: Session,
    now: LocalTime,
}

impl Dialling {
    fn new(config: SessionConfig) -> Self {
        let now = LocalTime::default();
        let mut dialling = Self { session: Session::new(config, now).unwrap(), now };
        assert_eq!(dialling.next_dial(), (GIVEN.into(), 0.0));
        dialling
    }

    /// Where it dials next, and after how long.
    fn next_dial(&mut self) -> (String, f64) {
        let started = self.now;
        while !std::iter::from_fn(|| self.session.poll_transmit(self.now)).any(|it| it == Transmit::Connect) {
            self.now = self.session.poll_timeout().expect("it gave up");
        }
        self.session.transport_opened(false);
        (self.session.relay_to_dial().map_or(GIVEN.into(), |relay| relay.address.clone()), self.now - started)
    }

    fn receive(&mut self, bytes: &[u8]) {
        self.session.receive(Incoming::Stream(bytes), self.now);
    }

    fn welcome(&mut self) {
        self.receive(&recorded(include_str!("golden/wire.txt"), "down").next().unwrap().3);
    }

    fn events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.session.poll_event()).collect()
    }
}

fn relay(name: &str) -> RelayAddress {
    let fingerprint = |byte| Fingerprint::from_bytes([byte; 32]);
    RelayAddress {
        address: format!("{name}.example:4433"),
        websocket_url: if name == "b" { "wss://b.example/ws".into() } else { String::new() },
        fingerprint: fingerprint(1),
        browser_fingerprints: vec![fingerprint(2), fingerprint(3)],
    }
}

fn others(names: &[&str]) -> Vec<u8> {
    Frame::Relays(&Vec::from_iter(names.iter().flat_map(|name| relay(name).encode()))).to_stream()
}

fn redirect(name: &str) -> Vec<u8> {
    let close = Frame::Close { refusal: Refusal::Moved, detail: "moved" };
    [Frame::Redirect(&relay(name).encode()).to_stream(), close.to_stream()].concat()
}

#[test]
fn the_frames_are_those_of_the_golden_file_and_a_redirect_is_followed_at_once_and_unseen() {
    let golden = Vec::from_iter(recorded(GOLDEN, "down").map(|line| line.3));
    let held = Frame::Held { bytes: 300 }.to_stream();
    let written = [others(&["b", "c"]), redirect("b"), held];
    assert!(golden == written, "{written:02x?}");

    let mut client = Dialling::new(SessionConfig::default().with_redirects());
    golden[..2].iter().for_each(|bytes| client.receive(bytes));
    assert_eq!(client.next_dial().1, 0.0);
    assert_eq!((client.session.relay_to_dial().cloned(), client.events()), (Some(relay("b")), vec![]));
    client.welcome();
    client.receive(&golden[2]);
    assert_eq!(client.session.stats().held_bytes, 300);
}

#[test]
fn when_its_relay_dies_it_asks_the_others_in_turn_and_last_the_address_that_it_was_given() {
    let mut client = Dialling::new(SessionConfig::default().with_redirects());
    client.receive(&redirect("a"));
    client.next_dial();
    client.welcome();
    client.receive(&others(&["b", "c"]));
    let dialled = [(); 5].map(|()| {
        client.session.transport_lost(Disconnect::TimedOut, client.now);
        client.next_dial().0.replace(".example:4433", "")
    });
    assert_eq!(dialled, ["b", "c", "a", GIVEN, "b"]);
}

#[test]
fn relays_that_disagree_cannot_send_it_round_in_a_tight_loop() {
    let mut client = Dialling::new(SessionConfig::default().with_redirects());
    let waits = ["a", "b", "a", "b"].map(|name| {
        client.receive(&[others(&["a", "b"]), redirect(name)].concat());
        client.next_dial().1 > 0.0
    });
    assert_eq!(waits, [false, false, false, true]);
}

#[test]
fn it_asks_again_if_the_close_arrives_without_the_redirect() {
    let mut client = Dialling::new(SessionConfig::default().with_redirects());
    let moved = Disconnect::Refused { refusal: Refusal::Moved, detail: "moved".into() };
    client.session.transport_lost(moved, client.now);
    assert_eq!(client.next_dial().0, GIVEN);
}

#[test]
fn only_the_first_redirect_restarts_the_time_for_connecting() {
    let mut client = Dialling::new(SessionConfig::default().with_redirects().with_connect_for_ms(3000.0));
    for name in ["a", "b"] {
        client.now = client.now + 2000.0;
        client.receive(&redirect(name));
        client.next_dial();
    }
    assert_eq!(client.session.poll_timeout(), Some(LocalTime::from_millis(5000.0)));
}

#[test]
fn a_session_whose_driver_cannot_follow_a_redirect_ends_with_the_reason() {
    let mut client = Dialling::new(SessionConfig::default());
    client.receive(&redirect("a"));
    assert!(matches!(
        client.events()[..],
        [Event::Disconnected { reason: Disconnect::Refused { refusal: Refusal::Moved, .. }, .. }]
    ));
}
