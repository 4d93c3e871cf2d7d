//! `motionsync acmi record`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use sync_recordings::{Disconnect, Fingerprint, OutputFile, Recorder, Source, SourceEvent};

use super::file::ReadArgs;
use super::values;
use crate::system::Interrupt;
use crate::text;

/// The command gives up after this long if it has never reached the host.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(
    after_help = "It reconnects when the connection is lost, and lays each new mission after the last. \
    It stops at Ctrl-C, after --seconds, or when a Motion Sync host says that the stream has ended."
)]
pub(crate) struct Args {
    /// tcp://HOST:PORT, ws://…, wss://… or quic://…
    url: String,
    /// The file to write, which must not exist yet
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// The host's password
    #[arg(long, value_name = "P", env = "MOTIONSYNC_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    /// Trust the certificate with this fingerprint, and not the system's roots
    #[arg(long, value_name = "HEX")]
    fingerprint: Option<Fingerprint>,
    /// Stop after this long
    #[arg(long, value_name = "S", value_parser = values::span)]
    seconds: Option<f64>,
    /// Wait for a host that is not up yet, and do not give up after 10 s
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let interrupt = Interrupt::listen()?;
    let is_new = !args.out.exists();
    let file = if args.force { OutputFile::replace(&args.out) } else { OutputFile::create(&args.out) };
    let file = file.map_err(|error| text::cannot_create(&args.out, &error))?;
    let source = Source::builder(&args.url).password(args.password.clone().unwrap_or_default());
    let source = args.fingerprint.into_iter().fold(source, |source, pin| source.fingerprint(pin)).connect();
    let outcome = source
        .map_err(anyhow::Error::from)
        .and_then(|source| record(&mut Recorder::new(source, file, &args.read.options()), args, &interrupt));
    if is_new && args.out.metadata().is_ok_and(|file| file.len() == 0) {
        _ = std::fs::remove_file(&args.out);
    }
    outcome.with_context(|| format!("cannot record to {}", args.out.display()))
}

fn record(recorder: &mut Recorder, args: &Args, interrupt: &Interrupt) -> anyhow::Result<()> {
    let (began, length) = (Instant::now(), args.seconds.map_or(Duration::MAX, Duration::from_secs_f64));
    // This holds the last error until the first connection succeeds.
    let mut connect_error = Some(Disconnect::Transport("the host does not answer".to_owned()));
    while let Some(left) = length.checked_sub(began.elapsed()).filter(|_| !interrupt.has_come()) {
        let event = recorder.run_for(left.min(POLL_INTERVAL));
        recorder.take_warnings().iter().for_each(|warning| text::warn(format_args!("warning: {warning}")));
        match (event?, &connect_error) {
            (Some(SourceEvent::Connected), _) => {
                connect_error = None;
                text::warn("connected");
            }
            (Some(SourceEvent::Disconnected(Disconnect::Ended)), _) => break,
            (
                Some(SourceEvent::Disconnected(cause @ (Disconnect::WrongPassword | Disconnect::Untrusted))),
                Some(_),
            ) => {
                bail!(cause)
            }
            (Some(SourceEvent::Disconnected(cause)), _) => {
                text::warn(format_args!("warning: {cause}; trying again"));
                connect_error = connect_error.map(|_| cause);
            }
            (_, Some(_)) if !args.wait && began.elapsed() > CONNECT_TIMEOUT => break,
            _ => {}
        }
    }
    match (connect_error, recorder.bytes_written()) {
        (Some(cause), _) => bail!(cause),
        (None, 0) => bail!("the host sent no frame"),
        (None, bytes) => text::warn(format_args!("wrote {bytes} bytes to {}", args.out.display())),
    }
    Ok(())
}
