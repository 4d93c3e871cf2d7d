//! A live source, which reconnects by itself on a thread of its own.

mod address;
mod dial;
mod driver;
mod event;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use address::{Address, Scheme};
use dial::Dialer;
pub use event::{Disconnect, SourceError, SourceEvent};
use sync_core::LocalTime;
use sync_core::acmi::Live;
use sync_tls::{Fingerprint, Trust};
use tokio::sync::{OwnedSemaphorePermit, oneshot};

use crate::transport::MAX_PASSWORD_BYTES;

/// An owner that never asks for them loses the oldest.
const MAX_EVENTS: usize = 64;

pub(crate) enum Arrival {
    /// Its permit holds its place in the queue's budget of bytes.
    Bytes(Vec<u8>, Instant, OwnedSemaphorePermit),
    Event(SourceEvent),
}

/// A stream of ACMI from `tcp://`, `ws://`, `wss://` or `quic://`. It reconnects until it is dropped.
///
/// ```no_run
/// use sync_core::acmi::{Live, Options};
/// use sync_recordings::{DiskStore, Source};
///
/// let mut source = Source::builder("tcp://127.0.0.1:42674").password("secret").connect()?;
/// let mut live = Live::with_store(&Options::default(), DiskStore::new());
/// let start = std::time::Instant::now();
/// loop {
///     source.feed(&mut live, start.elapsed().into());
///     let frame = live.advance(|| start.elapsed().into());
///     println!("{} objects", frame.objects().len());
/// }
/// # Ok::<(), sync_recordings::SourceError>(())
/// ```
pub struct Source {
    arrivals: Receiver<Arrival>,
    events: VecDeque<SourceEvent>,
    _stop_on_drop: oneshot::Sender<()>,
}

/// The settings of a [`Source`].
#[derive(Clone)]
pub struct SourceBuilder {
    url: String,
    password: String,
    trust: Trust,
}

impl SourceBuilder {
    /// The host's password. Only `quic://` and `wss://` hide it from the network.
    pub fn password(self, password: impl Into<String>) -> Self {
        Self { password: password.into(), ..self }
    }

    /// Trusts this one certificate, and not the system's roots.
    pub fn fingerprint(self, fingerprint: Fingerprint) -> Self {
        Self { trust: Trust::Pinned(fingerprint), ..self }
    }

    /// Checks the URL and returns at once. [`Source::poll_event`] tells how connecting goes.
    pub fn connect(self) -> Result<Source, SourceError> {
        let address: Address = self.url.parse()?;
        let trust = match (address.fingerprint, self.trust, address.scheme) {
            (Some(_), _, Scheme::Tcp | Scheme::Ws) | (_, Trust::Pinned(_), Scheme::Tcp | Scheme::Ws) => {
                return Err(SourceError::Url("a fingerprint needs quic:// or wss://".to_owned()));
            }
            (Some(fingerprint), Trust::SystemRoots, _) => Trust::Pinned(fingerprint),
            (_, trust, _) => trust,
        };
        if self.password.len() > MAX_PASSWORD_BYTES {
            return Err(SourceError::LongPassword);
        }
        let dialer = Dialer::new(address, self.password, trust)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ((sender, arrivals), (_stop_on_drop, stopped)) = (mpsc::channel(), oneshot::channel());
        thread::Builder::new().name("acmi-source".to_owned()).spawn(move || {
            runtime.block_on(async {
                tokio::select! { () = driver::run(dialer, sender) => {}, _ = stopped => {} }
                // Gives a QUIC connection the time to say that it is closed.
                tokio::time::sleep(Duration::from_millis(20)).await;
            });
        })?;
        Ok(Source { arrivals, events: VecDeque::new(), _stop_on_drop })
    }
}

impl Source {
    /// For `scheme://host:port`. A `#` and a fingerprint may follow, in place of
    /// [`fingerprint`](SourceBuilder::fingerprint).
    pub fn builder(url: impl Into<String>) -> SourceBuilder {
        SourceBuilder { url: url.into(), password: String::new(), trust: Trust::SystemRoots }
    }

    /// Gives `live` all that has come, with the time at which it came. Call it before each `advance`.
    pub fn feed(&mut self, live: &mut Live, now: LocalTime) {
        let began = Instant::now();
        while let Ok(arrival) = self.arrivals.try_recv() {
            match arrival {
                Arrival::Bytes(bytes, at, _) => {
                    live.ingest(&bytes, now - began.saturating_duration_since(at).as_secs_f64() * 1000.0);
                    // A source that is faster than we are must not keep us here.
                    if at > began {
                        break;
                    }
                }
                Arrival::Event(event) => {
                    if event == SourceEvent::Connected {
                        live.reconnected();
                    }
                    if self.events.len() >= MAX_EVENTS {
                        self.events.pop_front();
                    }
                    self.events.push_back(event);
                }
            }
        }
    }

    /// The next thing that `feed` has met besides data.
    pub fn poll_event(&mut self) -> Option<SourceEvent> {
        self.events.pop_front()
    }

    pub(crate) fn wait(&self, timeout: Duration) -> Option<Arrival> {
        self.arrivals.recv_timeout(timeout).ok()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Source").finish_non_exhaustive()
    }
}

impl fmt::Debug for SourceBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SourceBuilder").field("trust", &self.trust).finish_non_exhaustive()
    }
}
