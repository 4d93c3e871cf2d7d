//! Opens QUIC connections when the session asks, and moves bytes between them and the session.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use quinn::{Connection, RecvStream, SendStream};
use sync_core::LocalTime;
use sync_core::wire::{ConnectionState, Disconnect, Event, Incoming, Session, Transmit};
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::endpoint::{Dialer, Transport, explain};
use crate::event_queue::EventQueue;

/// How long the relay has to receive our final position and our leave, once the game has closed the session.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(900);
/// A relay that is alive but reads nothing for this long counts as dead, so the send queue stays bounded.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
/// This is long enough for the runtime to send the packet that closes the connection.
const LAST_PACKET: Duration = Duration::from_millis(5);
/// A game that leaves this many arrivals waiting is not polling, and the network thread decodes them.
const MAX_ARRIVALS: usize = 64;

#[derive(Debug)]
enum Arrival {
    Stream(Bytes),
    Datagram(Bytes),
}

#[derive(Debug, PartialEq)]
enum Driver {
    Running,
    Ended,
}

#[derive(Debug)]
struct State {
    session: Session,
    /// Received bytes and their arrival times. They are decoded on the game's thread if possible, since memory
    /// that one thread allocates and another frees costs several times as much.
    arrivals: Vec<(Arrival, LocalTime)>,
    events: EventQueue,
    driver: Driver,
}

impl State {
    fn decode_arrivals(&mut self) {
        for (arrival, at) in self.arrivals.drain(..) {
            let incoming = match &arrival {
                Arrival::Stream(bytes) => Incoming::Stream(bytes),
                Arrival::Datagram(bytes) => Incoming::Datagram(bytes),
            };
            self.session.receive(incoming, at);
        }
    }

    fn collect_events(&mut self) {
        std::iter::from_fn(|| self.session.poll_event()).for_each(|event| self.events.push(event));
    }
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
        let state = Mutex::new(State {
            session,
            arrivals: Vec::new(),
            events: EventQueue::default(),
            driver: Driver::Running,
        });
        Self { state, started: Instant::now(), changed: Notify::new(), driver_ended: Condvar::new() }
    }

    pub fn now(&self) -> LocalTime {
        self.started.elapsed().into()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the events, and the state that they lead to.
    pub fn take_events(&self) -> (Vec<Event>, ConnectionState) {
        let mut state = self.lock_and_decode();
        (state.events.take(), state.session.state())
    }

    /// Does something to the session that may give it something to send.
    pub fn change<T>(&self, change: impl FnOnce(&mut Session, LocalTime) -> T) -> T {
        let result = self.with_session(change);
        self.changed.notify_one();
        result
    }

    pub fn with_session<T>(&self, call: impl FnOnce(&mut Session, LocalTime) -> T) -> T {
        let mut state = self.lock_and_decode();
        let result = call(&mut state.session, self.now());
        state.collect_events();
        result
    }

    fn lock_and_decode(&self) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        let before = state.session.state();
        state.decode_arrivals();
        state.collect_events();
        // A welcome or an end gives the session something to send.
        if state.session.state() != before {
            self.changed.notify_one();
        }
        state
    }

    fn queue_arrival(&self, arrival: Arrival) {
        let mut state = self.lock();
        state.arrivals.push((arrival, self.now()));
        if state.arrivals.len() > MAX_ARRIVALS || state.session.state() != ConnectionState::Connected {
            drop(state);
            drop(self.lock_and_decode());
        }
    }

    pub fn wait_for_driver(&self) {
        let is_running = |state: &mut State| state.driver == Driver::Running;
        drop(self.driver_ended.wait_timeout_while(
            self.lock(),
            CLOSE_TIMEOUT + CLOSE_TIMEOUT / 4,
            is_running,
        ));
    }

    /// `None` once the session has ended and has nothing more to ask.
    async fn next_transmit(&self) -> Option<Transmit> {
        loop {
            let wake = {
                let (mut state, now) = (self.lock(), self.now());
                // Otherwise a relay whose answer is waiting here could be taken for dead.
                if state.session.poll_timeout().is_some_and(|timeout| timeout <= now) {
                    state.decode_arrivals();
                }
                let transmit = state.session.poll_transmit(now);
                state.collect_events();
                if transmit.is_some() {
                    return transmit;
                }
                self.started + Duration::from_secs_f64(state.session.poll_timeout()?.as_millis() / 1000.0)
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
        let other = shared.with_session(|session, _| session.relay_to_dial().cloned());
        let dialled = tokio::select! {
            dialled = Box::pin(dialer.dial(other)) => dialled,
            // Before the transport is open, the session can only ask to close it.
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

async fn exchange((connection, send, receive): Transport, shared: &Shared) {
    shared.with_session(|session, _| {
        let max_datagram_size = connection.max_datagram_size();
        session.limit_datagram_size(max_datagram_size.unwrap_or(usize::MAX));
        session.transport_opened(max_datagram_size.is_some());
    });
    // Writing may wait on the relay, and the session's timers must not wait with it.
    let (stream, outgoing) = mpsc::unbounded_channel();
    let mut transport = std::pin::pin!(async {
        let reason = tokio::select! {
            reason = read(&connection, receive, shared) => reason,
            reason = write(send, outgoing) => reason,
        };
        shared.lose_transport(reason);
    });
    let transmits = async {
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
        () = &mut transport => false,
        () = transmits => true,
    };
    if is_up && shared.with_session(|session, _| session.state()) == ConnectionState::Closed {
        _ = timeout(CLOSE_TIMEOUT, transport).await;
    }
    connection.close(0_u8.into(), b"");
    sleep(LAST_PACKET).await;
}

/// Runs until the relay ends its stream, which it does in answer to ours too, or the connection dies.
async fn read(connection: &Connection, mut receive: RecvStream, shared: &Shared) -> Disconnect {
    loop {
        // Datagrams go first. After a stall, a movement resent on the stream would make them stale.
        tokio::select! {
            biased;
            Ok(datagram) = connection.read_datagram() => shared.queue_arrival(Arrival::Datagram(datagram)),
            chunk = receive.read_chunk(usize::MAX, true) => match chunk {
                Ok(Some(chunk)) => shared.queue_arrival(Arrival::Stream(chunk.bytes)),
                Ok(None) | Err(_) => break,
            },
        }
    }
    connection.close_reason().map_or(Disconnect::Transport("the relay ended its stream".into()), explain)
}

/// It returns only if the relay stops reading.
async fn write(mut send: SendStream, mut outgoing: mpsc::UnboundedReceiver<Vec<u8>>) -> Disconnect {
    while let Some(bytes) = outgoing.recv().await {
        if timeout(WRITE_TIMEOUT, send.write_chunk(bytes.into())).await.is_err() {
            return Disconnect::TimedOut;
        }
    }
    _ = send.finish();
    std::future::pending().await
}
