//! `motionsync serve`: a relay, until it is told to stop.

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Context;
use sync_relay::{HubEvent, Relay, RelayConfig};

use crate::text;

const LOG_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "It prints its address and its certificate's fingerprint, which clients need. \
    The certificate is new at each start.")]
pub(crate) struct Args {
    /// The UDP address. Use 0.0.0.0:4433 to let other machines in, and port 0 for any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4433", value_parser = address)]
    listen: SocketAddr,
    /// Batches a second to each client
    #[arg(long, value_name = "HZ", default_value = "20", value_parser = tick_hz)]
    tick_hz: f64,
    /// Positions are rounded to multiples of this
    #[arg(long, value_name = "UNITS", default_value = "0.015625", value_parser = step)]
    step: f64,
}

fn address(text: &str) -> anyhow::Result<SocketAddr> {
    text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).context("the name has no address")
}

fn tick_hz(text: &str) -> anyhow::Result<f64> {
    RelayConfig::builder().tick_hz(text.parse()?).build()?;
    Ok(text.parse()?)
}

fn step(text: &str) -> anyhow::Result<f64> {
    RelayConfig::builder().step(text.parse()?).build()?;
    Ok(text.parse()?)
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let (stop, stopped) = mpsc::channel();
    ctrlc::set_handler(move || _ = stop.send(())).context("cannot listen for signals")?;
    let relay =
        Relay::start(args.listen, RelayConfig::builder().tick_hz(args.tick_hz).step(args.step).build()?)?;
    writeln!(io::stdout(), "listening {}\nfingerprint {}", relay.address(), relay.fingerprint())?;

    while stopped.recv_timeout(LOG_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        while let Some(event) = relay.poll_event() {
            match event {
                HubEvent::Joined { id, room, .. } => text::warn(format_args!("{id:?} joined {room:?}")),
                HubEvent::Left { id, room, .. } => text::warn(format_args!("{id:?} left {room:?}")),
                HubEvent::Refused { detail, .. } => text::warn(format_args!("sent a client away: {detail}")),
                _ => {}
            }
        }
    }
    Ok(())
}
