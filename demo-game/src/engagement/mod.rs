//! A generated air engagement, streamed as ACMI over QUIC from a host in this process.

mod battle;
mod flight;
mod units;

use std::net::Ipv4Addr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use sync_recordings::{Host, Transport};

use battle::{Battle, STEPS_PER_SECOND};

const SEED: u64 = 1;

/// The host stops when this is dropped.
pub struct Engagement {
    /// The host's URL, which includes its fingerprint.
    pub url: String,
    _stop_on_drop: Sender<()>,
}

impl Engagement {
    pub fn start() -> anyhow::Result<Self> {
        let host = Host::builder().listen(Transport::Quic, (Ipv4Addr::LOCALHOST, 0).into()).start()?;
        let url = format!("quic://{}#{}", host.addresses()[0].1, host.fingerprint());
        let (_stop_on_drop, stopped) = mpsc::channel();
        thread::Builder::new().name("engagement".into()).spawn(move || {
            if let Err(error) = play(&host, &stopped) {
                eprintln!("error: the generated engagement has stopped: {error:#}");
            }
        })?;
        Ok(Self { url, _stop_on_drop })
    }
}

fn play(host: &Host, stopped: &Receiver<()>) -> anyhow::Result<()> {
    let (mut battle, mut due) = (Battle::new(SEED)?, Instant::now());
    while stopped.recv_timeout(due.saturating_duration_since(Instant::now()))
        == Err(RecvTimeoutError::Timeout)
    {
        host.publish(&battle.step()?)?;
        due += Duration::from_secs(1) / STEPS_PER_SECOND;
    }
    Ok(())
}
