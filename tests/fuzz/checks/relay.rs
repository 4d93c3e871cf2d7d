//! Hellos, tokens, frames and batches, in both directions.

use sync_core::wire::{Disconnect, Event, Incoming, PropertyChanges, Session, SessionConfig, Transmit};
use sync_core::{LocalTime, Movement, Pose, RemotePlayers};
use sync_relay::{Admission, Hooks, Hub, JoinTokens, RelayConfig};

use super::motion::draw;
use super::{steps, wait_ms};

fn incoming(action: u8, bytes: &[u8]) -> Incoming<'_> {
    if action & 1 == 0 { Incoming::Stream(bytes) } else { Incoming::Datagram(bytes) }
}

fn opened(now: LocalTime) -> Session {
    let mut session =
        Session::new(SessionConfig::default().with_room("arena").with_redirects(), now).unwrap();
    assert_eq!(session.poll_transmit(now), Some(Transmit::Connect));
    session.transport_opened(true);
    session
}

/// Two clients send anything. The honest one in their room must be able to read all that it is sent.
pub fn hub(input: &[u8]) {
    let tokens = JoinTokens::new(&[7; 32]).unwrap();
    let hooks = Hooks::default().on_join(move |request| tokens.admit(request).or(Ok(Admission::default())));
    let radius = input.len().is_multiple_of(2).then_some(500.0);
    let config = RelayConfig::builder().view_radius(radius).move_events(true).build().unwrap();
    let (mut hub, mut now) = (Hub::with_hooks(config, hooks), LocalTime::default());
    let [honest, mut first, second] = [(); 3].map(|()| hub.connect(None, now));
    let (mut session, mut players) = (opened(now), RemotePlayers::default());
    session.send(&Movement::v1([Pose::new(0.0, 0.0)]), now).unwrap();

    for (action, bytes) in [(0, &[][..]); 2].into_iter().chain(steps(input)).chain([(0x80, &[][..])]) {
        // Or the honest one would time out.
        now = now + wait_ms(action).min(1000.0);
        match action & 0b1110 {
            0b1110 => {
                hub.disconnect(first, now);
                first = hub.connect(None, now);
            }
            0b0010 => hub.receive(second, incoming(action, bytes), now),
            _ => hub.receive(first, incoming(action, bytes), now),
        }
        while let Some(transmit) = session.poll_transmit(now) {
            if let Transmit::Stream(bytes) = transmit {
                hub.receive(honest, Incoming::Stream(&bytes), now);
            }
        }
        while let Some((to, transmit)) = hub.poll_transmit(now) {
            match transmit {
                Transmit::Stream(bytes) if to == honest => session.receive(Incoming::Stream(&bytes), now),
                Transmit::Datagram(bytes) if to == honest => session.receive(Incoming::Datagram(&bytes), now),
                _ => {}
            }
        }
        while hub.poll_event().is_some() {}
        while let Some(event) = session.poll_event() {
            assert!(!matches!(event, Event::Disconnected { .. } | Event::Reconnecting { .. }), "{event:?}");
            _ = event.apply_to(&mut players);
        }
        draw(&mut players, now);
    }
    assert_eq!(Some(session.roster()), hub.roster("arena"));
}

/// A relay sends anything.
pub fn session(input: &[u8]) {
    let mut now = LocalTime::default();
    let (mut session, mut players) = (opened(now), RemotePlayers::default());
    for (action, bytes) in steps(input) {
        now = now + wait_ms(action);
        match action & 0b1110 {
            0b1110 => session.transport_lost(Disconnect::TimedOut, now),
            0b1100 => _ = session.send(&Movement::v1([Pose::new(bytes.len() as f64, 0.0)]), now),
            0b1010 => {
                _ = session.set_room_properties(&PropertyChanges::default().set("n", u32::from(action)))
            }
            _ => session.receive(incoming(action, bytes), now),
        }
        while let Some(transmit) = session.poll_transmit(now) {
            if transmit == Transmit::Connect {
                session.transport_opened(action & 1 == 0);
            }
        }
        while let Some(event) = session.poll_event() {
            _ = event.apply_to(&mut players);
        }
        draw(&mut players, now);
    }
}
