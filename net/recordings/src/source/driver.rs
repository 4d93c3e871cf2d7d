//! Connecting, reading and connecting again.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;

use super::dial::Dialer;
use super::{Arrival, Disconnect, SourceEvent};
use crate::transport::{END_LINE, HANDSHAKE_TIMEOUT};

/// With this much unread, the socket is left to fill up.
const MOST_QUEUED_BYTES: usize = 16 << 20;
/// What an arrival costs beyond its bytes.
const OVERHEAD_BYTES: usize = 64;
const BACKOFF: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(3));

enum Attempt {
    Failed(Disconnect),
    /// The host closed before its first byte, which is all that a wrong password looks like over TCP.
    Silent,
    Lost(Disconnect),
}

pub(super) async fn run(mut dialer: Dialer, arrivals: Sender<Arrival>) {
    let room = Arc::new(Semaphore::new(MOST_QUEUED_BYTES));
    let (mut backoff, mut told, mut silences) = (BACKOFF.0, None, 0_u32);
    loop {
        let began = Instant::now();
        let cause = match attempt(&dialer, &arrivals, &room).await {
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
                (told, silences) = (None, 0);
                // A host that drops us at once must not be hammered.
                backoff = if began.elapsed() > BACKOFF.1 { BACKOFF.0 } else { backoff };
                cause
            }
        };
        if told.replace(cause.clone()).as_ref() != Some(&cause) {
            _ = arrivals.send(Arrival::Event(SourceEvent::Disconnected(cause)));
        }
        tokio::time::sleep(backoff).await;
        backoff = BACKOFF.1.min(backoff * 3 / 2);
    }
}

async fn attempt(dialer: &Dialer, arrivals: &Sender<Arrival>, room: &Arc<Semaphore>) -> Attempt {
    let mut link = match tokio::time::timeout(HANDSHAKE_TIMEOUT, dialer.dial()).await {
        Ok(Ok(link)) => link,
        Ok(Err(cause)) => return Attempt::Failed(cause),
        Err(_) => return Attempt::Failed(Disconnect::transport("the host does not answer")),
    };
    let mut next = match link.read().await {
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
        let cost = (bytes.len() + OVERHEAD_BYTES).min(MOST_QUEUED_BYTES) as u32;
        if let Ok(permit) = room.clone().acquire_many_owned(cost).await {
            _ = arrivals.send(Arrival::Bytes(bytes, at, permit));
        }
        next = link.read().await;
    }
    Attempt::Lost(match next {
        _ if tail.strip_prefix(b"\n") == Some(END_LINE.as_bytes()) => Disconnect::Ended,
        Err(cause) => cause,
        Ok(_) => Disconnect::transport("the host closed the connection"),
    })
}
