//! `motionsync serve`: a relay, until it is told to stop.

mod file;
mod logging;
mod quota;
mod record;
mod settings;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Context;
use record::Recordings;
use settings::Settings;
use sync_relay::Relay;

use crate::system::{self, Interrupt};

/// How soon a signal is noticed.
const WAKE_INTERVAL: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(after_help = "It prints its addresses and its certificate's fingerprint, which clients need. \
    With no --cert, the certificate is new at each start.")]
pub(crate) struct Args {
    /// Settings as TOML, with the names of the flags as keys. Flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    if let Err(error) = args.settings.config().build() {
        clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{error}\n")).exit();
    }
    let settings = match &args.config {
        Some(path) => {
            &file::merge(&args.settings, path).with_context(|| format!("cannot use {}", path.display()))?
        }
        None => &args.settings,
    };
    let mut recordings = settings
        .record
        .as_deref()
        .map(|folder| Recordings::in_folder(folder, settings.record_quota_bytes))
        .transpose()?;
    let interrupt = Interrupt::listen()?;
    let _log = logging::start(settings.log_level, settings.log_format);
    system::allow_many_sockets();
    let failures = Arc::new(AtomicU64::new(0));
    let read_failures = {
        let failures = failures.clone();
        move || failures.load(Ordering::Relaxed)
    };
    let mut relay = settings
        .relay(settings.config().build()?)?
        .counter("recording_failures", "Recordings that stopped, or could not begin", read_failures)
        .start()?;
    announce(&relay)?;

    // The relay logs its own events.
    while !interrupt.has_come() {
        let event = relay.wait_event(WAKE_INTERVAL);
        if let Some(recordings) = &mut recordings {
            event.into_iter().for_each(|event| recordings.record(event, &relay));
            recordings.write(&relay);
            failures.store(recordings.failures(), Ordering::Relaxed);
        }
    }
    relay.stop();
    if let Some(mut recordings) = recordings {
        std::iter::from_fn(|| relay.poll_event()).for_each(|event| recordings.record(event, &relay));
        recordings.finish(&relay);
    }
    Ok(())
}

fn announce(relay: &Relay) -> io::Result<()> {
    let mut lines = format!("listening {}\nfingerprint {}\n", relay.address(), relay.fingerprint());
    for (label, address) in [("websocket", relay.websocket_address()), ("metrics", relay.metrics_address())] {
        lines.extend(address.map(|address| format!("{label} {address}\n")));
    }
    // It is one write, since a script may read only as far as it needs and then close the pipe.
    io::stdout().write_all(lines.as_bytes())
}
