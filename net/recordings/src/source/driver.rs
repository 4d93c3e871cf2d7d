//! Connects, reads and reconnects.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use sync_core::wire::internal::Backoff;
use tokio::sync::Semaphore;

use super::dial::Dialer;
use super::{Arrival, Disconnect, SourceEvent};
use crate::transport::{END_LINE, HANDSHAKE_TIMEOUT};

/// With this much unread, the socket is left to fill up.
const MAX_QUEUED_BYTES: usize = 16 << 20;
/// What an arrival costs beyond its bytes.
const OVERHEAD_BYTES: usize = 64;
const FIRST_DELAY_MS: f64 = 100.0;
const MAX_DELAY_MS: f64 = 3000.0;

enum Attempt {
    Failed(Disconnect),
    /// The host closed before its first byte, which is all that a wrong password looks like over TCP.
    Silent,
    Lost(Disconnect),
}

pub(super) async fn run(mut dialer: Dialer, arrivals: Sender<Arrival>) {
    let queue_space = Arc::new(Semaphore::new(MAX_QUEUED_BYTES));
    let mut backoff = Backoff::new(FIRST_DELAY_MS, MAX_DELAY_MS, RandomState::new().hash_one(()));
    let (mut reported, mut silences) = (None, 0_u32);
    loop {
        let began = Instant::now();
        let cause = match attempt(&dialer, &arrivals, &queue_space).await {
            Attempt::Silent if dialer.swap_hash() => {
                silences += 1;
                if silences % 2 == 1 {
                    continue;
                }
                Disconnect::WrongPassword
            }
            Attempt::Silent => Disconnect::transport("the host closed the connection"),
            Attempt::Failed(cause) => cause,
            Attempt::Lost(cause) => {
                (reported, silences) = (None, 0);
                backoff.connection_lasted(began.elapsed().as_secs_f64() * 1000.0);
                cause
            }
        };
        if reported.replace(cause.clone()).as_ref() != Some(&cause) {
            _ = arrivals.send(Arrival::Event(SourceEvent::Disconnected(cause)));
        }
        tokio::time::sleep(Duration::from_secs_f64(backoff.next_delay() / 1000.0)).await;
    }
}

async fn attempt(dialer: &Dialer, arrivals: &Sender<Arrival>, queue_space: &Arc<Semaphore>) -> Attempt {
    let mut connection = match tokio::time::timeout(HANDSHAKE_TIMEOUT, dialer.dial()).await {
        Ok(Ok(connection)) => connection,
        Ok(Err(cause)) => return Attempt::Failed(cause),
        Err(_) => return Attempt::Failed(Disconnect::transport("the host does not answer")),
    };
    let mut next = match connection.read().await {
        Ok(None) => return Attempt::Silent,
        Err(cause) => return Attempt::Failed(cause),
        first => first,
    };
    _ = arrivals.send(Arrival::Event(SourceEvent::Connected));
    let mut tail = Vec::new();
    while let Ok(Some(bytes)) = next {
        let (at, kept) = (Instant::now(), END_LINE.len() + 1);
        tail.extend(&bytes[bytes.len().saturating_sub(kept)..]);
        tail.drain(..tail.len().saturating_sub(kept));
        let cost = (bytes.len() + OVERHEAD_BYTES).min(MAX_QUEUED_BYTES) as u32;
        if let Ok(permit) = queue_space.clone().acquire_many_owned(cost).await {
            _ = arrivals.send(Arrival::Bytes(bytes, at, permit));
        }
        next = connection.read().await;
    }
    Attempt::Lost(match next {
        _ if tail.strip_prefix(b"\n") == Some(END_LINE.as_bytes()) => Disconnect::Ended,
        Err(cause) => cause,
        Ok(_) => Disconnect::transport("the host closed the connection"),
    })
}
