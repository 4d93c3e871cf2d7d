//! Opening QUIC connections when the session asks, and moving bytes between them and it.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use quinn::{Connection, RecvStream, SendStream};
use sync_core::LocalTime;
use sync_core::wire::{ConnectionState, Disconnect, Event, Incoming, Session, Transmit};
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::backlog::Backlog;
use crate::endpoint::{Dialer, explain};

/// How long the relay has to take our last word and our leave, once the game has closed the session.
const FAREWELL: Duration = Duration::from_millis(900);
/// A relay that is alive but takes nothing for this long is given up, so that nothing piles up.
const STUCK: Duration = Duration::from_secs(10);
/// Long enough for the runtime to send the packet that closes the connection.
const LAST_PACKET: Duration = Duration::from_millis(5);

#[derive(Debug, PartialEq)]
enum Driver {
    Running,
    Ended,
}

#[derive(Debug)]
struct State {
    session: Session,
    backlog: Backlog,
    driver: Driver,
}

/// What the game's thread and the network's share.
#[derive(Debug)]
pub(crate) struct Shared {
    state: Mutex<State>,
    started: Instant,
    changed: Notify,
    driver_ended: Condvar,
}

impl Shared {
    pub fn new(session: Session) -> Self {
        let state = Mutex::new(State { session, backlog: Backlog::default(), driver: Driver::Running });
        Self { state, started: Instant::now(), changed: Notify::new(), driver_ended: Condvar::new() }
    }

    pub fn now(&self) -> LocalTime {
        self.started.elapsed().into()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// And the state that they lead to.
    pub fn take_events(&self) -> (Vec<Event>, ConnectionState) {
        let mut state = self.lock();
        (state.backlog.take(), state.session.state())
    }

    /// Does something to the session that may give it something to send.
    pub fn change<T>(&self, change: impl FnOnce(&mut Session, LocalTime) -> T) -> T {
        let result = self.with_session(change);
        self.changed.notify_one();
        result
    }

    pub fn with_session<T>(&self, call: impl FnOnce(&mut Session, LocalTime) -> T) -> T {
        let State { session, backlog, .. } = &mut *self.lock();
        let result = call(session, self.now());
        std::iter::from_fn(|| session.poll_event()).for_each(|event| backlog.push(event));
        result
    }

    pub fn wait_for_driver(&self) {
        let is_running = |state: &mut State| state.driver == Driver::Running;
        drop(self.driver_ended.wait_timeout_while(self.lock(), FAREWELL + FAREWELL / 4, is_running));
    }

    /// `None` once the session has ended and has nothing more to ask.
    async fn next_transmit(&self) -> Option<Transmit> {
        loop {
            let wake = match self
                .with_session(|session, now| session.poll_transmit(now).ok_or_else(|| session.poll_timeout()))
            {
                Ok(transmit) => return Some(transmit),
                Err(wake) => self.started + Duration::from_secs_f64(wake?.as_millis() / 1000.0),
            };
            tokio::select! {
                () = self.changed.notified() => {}
                () = sleep_until(wake) => {}
            }
        }
    }

    fn lose_transport(&self, reason: Disconnect) {
        self.change(|session, now| session.transport_lost(reason, now));
    }
}

pub(crate) async fn run(mut dialer: Dialer, shared: Arc<Shared>) {
    while let Some(transmit) = shared.next_transmit().await {
        if transmit != Transmit::Connect {
            continue;
        }
        let dialled = tokio::select! {
            dialled = Box::pin(dialer.dial()) => dialled,
            // All that it can say before the transport opens is to close it.
            _ = shared.next_transmit() => continue,
        };
        match dialled {
            Ok(dialled) => exchange(dialled, &shared).await,
            Err(reason) => shared.lose_transport(reason),
        }
    }
    shared.lock().driver = Driver::Ended;
    shared.driver_ended.notify_all();
}

async fn exchange((connection, send, receive): (Connection, SendStream, RecvStream), shared: &Shared) {
    shared.with_session(|session, _| session.transport_opened(connection.max_datagram_size().is_some()));
    // Writing may wait on the relay, and the session's timers must not wait with it.
    let (stream, outgoing) = mpsc::unbounded_channel();
    let mut carrying = std::pin::pin!(async {
        let reason = tokio::select! {
            reason = read(&connection, receive, shared) => reason,
            reason = write(send, outgoing) => reason,
        };
        shared.lose_transport(reason);
    });
    let asking = async {
        loop {
            match shared.next_transmit().await {
                // A failed connection is reported by `read`, and the session then says to close.
                Some(Transmit::Datagram(bytes)) => _ = connection.send_datagram(bytes.into()),
                Some(Transmit::Stream(bytes)) => _ = stream.send(bytes),
                Some(Transmit::Close) | None => return drop(stream),
                Some(_) => {}
            }
        }
    };
    let is_up = tokio::select! {
        () = &mut carrying => false,
        () = asking => true,
    };
    if is_up && shared.with_session(|session, _| session.state()) == ConnectionState::Closed {
        _ = timeout(FAREWELL, carrying).await;
    }
    connection.close(0_u8.into(), b"");
    sleep(LAST_PACKET).await;
}

/// Until the relay ends its stream, which it does in answer to ours too, or the connection dies.
async fn read(connection: &Connection, mut receive: RecvStream, shared: &Shared) -> Disconnect {
    let deliver = |incoming: Incoming| shared.change(|session, now| session.receive(incoming, now));
    loop {
        // After a stall, a last word on the stream would make the datagrams before it stale.
        tokio::select! {
            biased;
            Ok(datagram) = connection.read_datagram() => deliver(Incoming::Datagram(&datagram)),
            chunk = receive.read_chunk(usize::MAX, true) => match chunk {
                Ok(Some(chunk)) => deliver(Incoming::Stream(&chunk.bytes)),
                Ok(None) | Err(_) => break,
            },
        }
    }
    connection.close_reason().map_or(Disconnect::Transport("the relay ended its stream".into()), explain)
}

/// Ends only if the relay is stuck.
async fn write(mut send: SendStream, mut outgoing: mpsc::UnboundedReceiver<Vec<u8>>) -> Disconnect {
    while let Some(bytes) = outgoing.recv().await {
        if timeout(STUCK, send.write_chunk(bytes.into())).await.is_err() {
            return Disconnect::TimedOut;
        }
    }
    _ = send.finish();
    std::future::pending().await
}
