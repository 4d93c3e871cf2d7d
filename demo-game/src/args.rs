//! The command line.

use std::ffi::OsString;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use sync_core::acmi::Encoding;
use sync_lab::Link;
use sync_net::Fingerprint;

/// A latency lab, where you steer a player among others who arrive over real QUIC on a simulated
/// link, and a viewer for ACMI recordings.
///
/// In the window, ? lists the keys.
#[derive(Clone, clap::Parser)]
#[command(version)]
pub struct Args {
    /// Join this relay, with no bots, in place of the embedded one
    #[arg(long, value_name = "ADDR", requires = "fingerprint", value_parser = address)]
    pub connect: Option<SocketAddr>,
    /// That relay's fingerprint, as `motionsync serve` prints it
    #[arg(long, value_name = "HEX", requires = "connect")]
    pub fingerprint: Option<Fingerprint>,
    /// A token for that relay, if it wants one
    #[arg(long, value_name = "TEXT", requires = "connect")]
    pub token: Option<String>,
    /// The link to start on: fibre, wifi, mobile, awful, reroute, tcp, dropouts or perfect [default:
    /// mobile, or fibre with --connect]
    #[arg(long, value_name = "NAME")]
    pub link: Option<Link>,
    /// The room
    #[arg(long, default_value = "lobby")]
    pub room: String,
    /// Your name
    #[arg(long, default_value = "player")]
    pub name: String,
    /// Open the viewer on a file, on a live source (quic://, ws:// or tcp://), or on a generated exercise
    #[arg(long, value_name = "FILE_OR_URL")]
    pub replay: Option<Option<OsString>>,
    /// The encoding of a recording that has no byte order mark, such as windows-1251 or gbk
    #[arg(long, value_name = "NAME", default_value_t)]
    pub encoding: Encoding,
    /// The live source's password
    #[arg(long, value_name = "TEXT", env = "MOTIONSYNC_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// Show the file paused at this time, in seconds as its frame lines give them
    #[arg(long, value_name = "S", requires = "replay", allow_negative_numbers = true, value_parser = time)]
    pub at: Option<f64>,
    /// Save a PNG of the window, and exit
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Exit after this long [default with --screenshot: 3, or with --at as soon as it is drawn]
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub seconds: Option<f64>,
    /// The window's size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: (u16, u16),
    /// Print the text of each frame. This is for the window tests, and is not a stable interface
    #[arg(long, hide = true)]
    pub print_text: bool,
}

fn address(text: &str) -> anyhow::Result<SocketAddr> {
    text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).context("the name has no address")
}

fn seconds(text: &str) -> anyhow::Result<f64> {
    let seconds: f64 = text.parse()?;
    ensure!(seconds.is_finite() && seconds >= 0.0, "it must be 0 or more");
    Ok(seconds)
}

fn time(text: &str) -> anyhow::Result<f64> {
    Some(text.parse::<f64>()?).filter(|seconds| seconds.is_finite()).context("it must be a finite number")
}

fn size(text: &str) -> anyhow::Result<(u16, u16)> {
    let (width, height) = text.split_once(['x', 'X', '×']).context("it must be like 1280x720")?;
    let size = (width.trim().parse()?, height.trim().parse()?);
    ensure!(
        (400..=8192).contains(&size.0) && (250..=8192).contains(&size.1),
        "it must be from 400x250 to 8192x8192"
    );
    Ok(size)
}
