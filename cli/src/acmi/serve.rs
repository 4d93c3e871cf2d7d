//! `motionsync acmi serve`.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use sync_core::acmi::Speed;
use sync_recordings::{Host, Transport};

use super::file::FileArgs;
use crate::system::{Interrupt, address};
use crate::text;

const TACVIEW_PORT: u16 = 42674;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
#[command(
    after_help = "It prints a URL for each listener, and the fingerprint that quic:// and wss:// need. \
    With no listener named, it takes --tcp 127.0.0.1:42674. It starts when the first client comes, and \
    exits at the end of the recording."
)]
pub(crate) struct Args {
    #[command(flatten)]
    file: FileArgs,
    /// Listen for QUIC. Use 0.0.0.0:PORT to let other machines in, and port 0 for any free one
    #[arg(long, value_name = "ADDR", value_parser = address)]
    quic: Option<SocketAddr>,
    /// Listen for WebSocket
    #[arg(long, value_name = "ADDR", value_parser = address)]
    ws: Option<SocketAddr>,
    /// Listen for WebSocket over TLS
    #[arg(long, value_name = "ADDR", value_parser = address)]
    wss: Option<SocketAddr>,
    /// Listen for Tacview's real-time telemetry
    #[arg(long, value_name = "ADDR", value_parser = address)]
    tcp: Option<SocketAddr>,
    /// From 0.125 to 64
    #[arg(long, value_name = "N", default_value = "1")]
    speed: Speed,
    /// Let in only clients that know it
    #[arg(long, value_name = "P", env = "MOTIONSYNC_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    /// A certificate chain in PEM, in place of a self-signed one
    #[arg(long, value_name = "FILE")]
    cert: Option<PathBuf>,
    /// Its private key in PEM [default: in the --cert file]
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Start at once, with or without a client
    #[arg(long)]
    now: bool,
    /// Start again at the end
    #[arg(long = "loop")]
    repeat: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let timeline = args.file.open()?;
    let interrupt = Interrupt::listen()?;
    let host = start(args)?;
    let mut out = io::stdout().lock();
    for (transport, address) in host.addresses() {
        writeln!(out, "listening {transport}://{address}")?;
    }
    if args.quic.or(args.wss).is_some() {
        writeln!(out, "fingerprint {}", host.fingerprint())?;
    }

    let is_running_after = |wait: Duration| {
        std::iter::from_fn(|| host.poll_event()).for_each(text::warn);
        std::thread::sleep(wait);
        !interrupt.has_come()
    };
    while !args.now && host.client_count() == 0 && is_running_after(POLL_INTERVAL) {}
    while is_running_after(Duration::ZERO) {
        host.replay(&timeline, args.speed, || is_running_after(Duration::ZERO))?;
        if !is_running_after(POLL_INTERVAL) {
            break;
        } else if !args.repeat {
            host.finish();
            break;
        }
    }
    Ok(())
}

fn start(args: &Args) -> anyhow::Result<Host> {
    let default = SocketAddr::from((Ipv4Addr::LOCALHOST, TACVIEW_PORT));
    let tcp = args.tcp.or(args.quic.or(args.ws).or(args.wss).is_none().then_some(default));
    let mut host = Host::builder().options(args.file.read.options());
    for (transport, address) in [
        (Transport::Tcp, tcp),
        (Transport::Ws, args.ws),
        (Transport::Wss, args.wss),
        (Transport::Quic, args.quic),
    ] {
        host = address.into_iter().fold(host, |host, address| host.listen(transport, address));
    }
    if let Some(chain) = &args.cert {
        host = host.certificate_files(chain, args.key.as_ref().unwrap_or(chain));
    }
    Ok(host.password(args.password.clone().unwrap_or_default()).start()?)
}
