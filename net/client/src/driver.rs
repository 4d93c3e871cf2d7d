//! Moving bytes between a QUIC connection and the session.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use quinn::{Connection, RecvStream, SendStream};
use sync_core::LocalTime;
use sync_core::wire::{Disconnect, Event, Incoming, Session, Transmit};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::backlog::Backlog;
use crate::endpoint::{Dialer, explain};

/// How long the relay has to take our last word and our leave, once the session has ended.
const FAREWELL: Duration = Duration::from_millis(900);
/// A relay that is alive but takes nothing for this long is given up, so that nothing piles up.
const STUCK: Duration = Duration::from_secs(10);
/// Long enough for the runtime to send the packet that closes the connection.
const LAST_PACKET: Duration = Duration::from_millis(5);

#[derive(Debug)]
struct State {
    session: Session,
    backlog: Backlog,
}

/// What the game's thread and the network's share.
#[derive(Debug)]
pub(crate) struct Shared {
    state: Mutex<State>,
    started: Instant,
    changed: Notify,
    ended: Notify,
}

impl Shared {
    pub fn new(session: Session) -> Self {
        let state = Mutex::new(State { session, backlog: Backlog::default() });
        Self { state, started: Instant::now(), changed: Notify::new(), ended: Notify::new() }
    }

    pub fn now(&self) -> LocalTime {
        self.started.elapsed().into()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take_events(&self) -> Vec<Event> {
        self.lock().backlog.take()
    }

    /// Does something to the session that may give it something to send.
    pub fn change<T>(&self, change: impl FnOnce(&mut Session, LocalTime) -> T) -> T {
        let result = self.with_session(change);
        self.changed.notify_one();
        result
    }

    fn with_session<T>(&self, call: impl FnOnce(&mut Session, LocalTime) -> T) -> T {
        let State { session, backlog } = &mut *self.lock();
        let result = call(session, self.now());
        while let Some(event) = session.poll_event() {
            if let Event::Disconnected { .. } = event {
                self.ended.notify_one();
            }
            backlog.push(event);
        }
        result
    }

    fn end(&self, reason: Disconnect) {
        self.change(|session, now| session.end(reason, now));
    }
}

pub(crate) async fn run(dialer: Dialer, shared: &Shared) {
    let dialled = tokio::select! {
        dialled = dialer.dial() => dialled,
        () = shared.ended.notified() => return,
    };
    let (connection, send, receive) = match dialled {
        Ok(dialled) => dialled,
        Err(reason) => return shared.end(reason),
    };
    let exchange =
        async { tokio::join!(read(&connection, receive, shared), write(&connection, send, shared)) };
    let overdue = async {
        shared.ended.notified().await;
        sleep(FAREWELL).await;
    };
    tokio::select! {
        _ = exchange => {}
        () = overdue => {}
    }
    connection.close(0_u8.into(), b"");
    sleep(LAST_PACKET).await;
}

/// Until the relay ends its stream, which it does in answer to ours too, or the connection dies.
async fn read(connection: &Connection, mut receive: RecvStream, shared: &Shared) {
    let deliver = |incoming: Incoming| shared.change(|session, now| session.receive(incoming, now));
    loop {
        tokio::select! {
            biased;
            chunk = receive.read_chunk(usize::MAX, true) => match chunk {
                Ok(Some(chunk)) => deliver(Incoming::Stream(&chunk.bytes)),
                Ok(None) | Err(_) => break,
            },
            Ok(datagram) = connection.read_datagram() => deliver(Incoming::Datagram(&datagram)),
        }
    }
    shared.end(
        connection.close_reason().map_or(Disconnect::Transport("the relay ended its stream".into()), explain),
    );
}

async fn write(connection: &Connection, mut send: SendStream, shared: &Shared) {
    loop {
        match shared.with_session(Session::poll_transmit) {
            // A failed connection is reported by `read`, and the session then says to close.
            Some(Transmit::Datagram(bytes)) => _ = connection.send_datagram(bytes.into()),
            Some(Transmit::Stream(bytes)) => {
                if timeout(STUCK, send.write_all(&bytes)).await.is_err() {
                    return shared.end(Disconnect::TimedOut);
                }
            }
            Some(Transmit::Close) => return drop(send.finish()),
            Some(_) => {}
            None => {
                let wake = shared.with_session(|session, _| session.poll_timeout());
                let wake = wake.map(|at| shared.started + Duration::from_secs_f64(at.as_millis() / 1000.0));
                tokio::select! {
                    () = shared.changed.notified() => {}
                    () = sleep_until(wake.unwrap_or(shared.started)), if wake.is_some() => {}
                }
            }
        }
    }
}
