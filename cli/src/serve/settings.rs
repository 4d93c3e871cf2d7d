//! The relay's settings, which are the same as flags and as keys of the file.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use sync_core::Limits;
use sync_relay::{ClusterConfig, Hooks, JoinTokens, Relay, RelayBuilder, RelayConfig, RelayConfigBuilder};

use super::logging::{Format, Level};
use crate::system::address;
use crate::token;

const DEFAULT_ADDRESS: &str = "127.0.0.1:4433";
const OFF: &str = "off";
const MAX_THREADS: u16 = 1024;

#[derive(clap::Args, Debug, Default, PartialEq, Serialize, Deserialize)]
#[group(skip)]
#[serde(default)]
pub(super) struct Settings {
    /// The UDP address for QUIC and WebTransport. 0.0.0.0:4433 lets other machines in, and port 0 takes
    /// any free one [default: 127.0.0.1:4433]
    #[arg(long, value_name = "ADDR", value_parser = address_text)]
    listen: Option<String>,
    /// The TCP address for WebSocket, or `off`. It takes wss://, and ws:// from loopback [default: as --listen]
    #[arg(long, value_name = "ADDR", value_parser = address_or_off)]
    websocket: Option<String>,
    /// Take ws:// from anywhere, behind a proxy that ends TLS
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", require_equals = true)]
    plain_websocket: Option<bool>,
    /// Pages that may connect, such as `https://game.example`, `https://*.game.example` or `*` [default: those
    /// from loopback]
    #[arg(long, visible_alias = "origin", value_name = "LIST", value_delimiter = ',')]
    origins: Option<Vec<String>>,
    /// The TCP address for /metrics, /health, /rooms and /fingerprints [default: off]
    #[arg(long, value_name = "ADDR", value_parser = address_or_off)]
    metrics: Option<String>,
    /// How many threads serve the rooms [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS.into()))]
    threads: Option<u16>,
    /// Write each room to this folder as an ACMI recording
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// Recording pauses while the folder's recordings take this much [default: 10737418240, which is 10 GiB]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    pub record_quota_bytes: Option<u64>,

    /// The certificate chain, as PEM [default: generated]
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    pub cert: Option<PathBuf>,
    /// Its private key, as PEM [default: in the --cert file]
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    pub key: Option<PathBuf>,
    /// Let in only those with a join token that this secret signed. MOTIONSYNC_TOKEN_SECRET may hold it instead
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    pub token_secret_file: Option<PathBuf>,
    /// What a token's `aud` must name [default: a token with an `aud` is refused]
    #[arg(long, value_name = "TEXT", help_heading = "Access")]
    token_audience: Option<String>,
    /// How far the clock of a token's issuer may be from this one [default: 30]
    #[arg(long, value_name = "S", help_heading = "Access")]
    token_clock_skew_seconds: Option<u16>,

    /// Join the cluster whose rooms are listed in this Redis or Valkey server, such as redis://127.0.0.1:6379.
    /// MOTIONSYNC_DIRECTORY may hold it instead, which keeps a password out of the process list
    #[arg(long, value_name = "URL", env = "MOTIONSYNC_DIRECTORY", hide_env = true, help_heading = "Cluster")]
    directory: Option<String>,
    /// Where clients reach this relay and no other [default: as --listen]
    #[arg(long, value_name = "HOST:PORT", help_heading = "Cluster")]
    advertise: Option<String>,
    /// Where browsers reach this relay over WebSocket, if that is through a proxy [default: the advertised host]
    #[arg(long, value_name = "URL", help_heading = "Cluster")]
    advertise_websocket: Option<String>,

    /// Each client's budget of batches a second. Within it, updates are sent at once [default: 20]
    #[arg(long, value_name = "HZ", help_heading = "Rooms")]
    tick_hz: Option<f64>,
    /// Positions are rounded to multiples of this [default: 0.015625]
    #[arg(long, value_name = "UNITS", help_heading = "Rooms")]
    step: Option<f64>,
    /// A client hears only of what is this near [default: its whole room]
    #[arg(long, value_name = "UNITS", help_heading = "Rooms")]
    view_radius: Option<f64>,
    /// How far past the radius, as a share of it, an entity leaves the view [default: 0.2]
    #[arg(long, value_name = "SHARE", help_heading = "Rooms")]
    view_hysteresis: Option<f64>,

    /// For the handshake, and again for the hello [default: 10000]
    #[arg(long, value_name = "MS", help_heading = "Limits")]
    handshake_timeout_ms: Option<f64>,
    /// On all transports [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_connections: Option<u32>,
    /// From one IPv4 address or IPv6 /64 [default: no limit]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_connections_per_address: Option<u32>,
    /// At once [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_rooms: Option<u32>,
    /// Clients, not their other entities [default: 1024]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_players_per_room: Option<u32>,
    /// Besides its player [default: 16]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_entities_per_client: Option<u32>,
    /// From one client. Bursts of 5 s pass [default: 240, and 30 more for each entity that it may have]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_messages_per_second: Option<u32>,
    /// From one client. Bursts of 5 s pass [default: 65536]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_bytes_per_second: Option<u32>,
    /// In a game's own message [default: 4096]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_game_message_bytes: Option<u32>,
    /// Waiting for one client, for over 2 s [default: 1048576]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_unread_bytes: Option<u32>,
    /// Waiting in all rooms together [default: 268435456]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_queued_bytes: Option<u32>,
    /// A slow watcher cannot hold a room's game messages below this rate [default: 16384]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    min_message_bytes_per_second: Option<u32>,
    #[arg(skip)]
    limits: Option<Limits>,

    /// The least that is logged, to standard error [default: info]
    #[arg(long, value_name = "LEVEL", ignore_case = true, help_heading = "Log")]
    pub log_level: Option<Level>,
    /// The form of a line [default: text]
    #[arg(long, value_name = "FORMAT", ignore_case = true, help_heading = "Log")]
    pub log_format: Option<Format>,
}

fn optional_address(text: &str) -> anyhow::Result<Option<SocketAddr>> {
    (!text.eq_ignore_ascii_case(OFF)).then(|| address(text)).transpose()
}

fn address_text(text: &str) -> anyhow::Result<String> {
    address(text).map(|_| text.into())
}

fn address_or_off(text: &str) -> anyhow::Result<String> {
    optional_address(text).map(|_| text.into())
}

impl Settings {
    pub fn config(&self) -> RelayConfigBuilder {
        let mut config = RelayConfig::builder()
            .view_radius(self.view_radius)
            .move_events(self.record.is_some())
            .max_connections_per_address(self.max_connections_per_address)
            .limits(self.limits.clone().unwrap_or_default())
            // Only a server that embeds the relay asks about the past.
            .history_ms(0.0);
        macro_rules! set_if_given {
            ($($name:ident),*) => {$(
                config = self.$name.into_iter().fold(config, RelayConfigBuilder::$name);
            )*};
        }
        set_if_given!(tick_hz, step, view_hysteresis, handshake_timeout_ms, max_connections, max_rooms);
        set_if_given!(max_players_per_room, max_entities_per_client, max_messages_per_second);
        set_if_given!(max_bytes_per_second, max_game_message_bytes, max_unread_bytes);
        set_if_given!(max_queued_bytes, min_message_bytes_per_second);
        config
    }

    fn threads(&self) -> anyhow::Result<NonZeroUsize> {
        let Some(threads) = self.threads else {
            return Ok(available_parallelism().unwrap_or(NonZeroUsize::MIN));
        };
        let allowed = NonZeroUsize::new(threads.into()).filter(|_| threads <= MAX_THREADS);
        allowed.with_context(|| format!("`threads` is {threads}, but must be from 1 to {MAX_THREADS}"))
    }

    fn cluster(&self, listen: SocketAddr) -> anyhow::Result<Option<ClusterConfig>> {
        let Some(directory) = &self.directory else {
            ensure!(self.advertise.is_none(), "`advertise` is given without `directory`");
            ensure!(self.advertise_websocket.is_none(), "`advertise_websocket` is given without `directory`");
            return Ok(None);
        };
        let is_reachable = self.advertise.is_some() || !listen.ip().is_unspecified();
        ensure!(
            is_reachable,
            "`advertise` must say where clients reach this relay, since it listens on {listen}"
        );
        let cluster =
            ClusterConfig::new(directory, self.advertise.clone().unwrap_or_else(|| listen.to_string()));
        Ok(Some(self.advertise_websocket.iter().fold(cluster, ClusterConfig::with_websocket_url)))
    }

    pub fn relay(&self, config: RelayConfig) -> anyhow::Result<RelayBuilder> {
        let listen = self.listen.as_deref().unwrap_or(DEFAULT_ADDRESS);
        let websocket = optional_address(self.websocket.as_deref().unwrap_or(listen));
        let metrics = optional_address(self.metrics.as_deref().unwrap_or(OFF));
        let listen = address(listen).context("`listen` is not an address")?;
        let mut relay = Relay::builder(listen)
            .config(config)
            .threads(self.threads()?)
            .origins(self.origins.iter().flatten())
            .plain_websocket(self.plain_websocket == Some(true));
        relay = websocket
            .context("`websocket` is not an address")?
            .into_iter()
            .fold(relay, RelayBuilder::websocket);
        relay =
            metrics.context("`metrics` is not an address")?.into_iter().fold(relay, RelayBuilder::metrics);
        relay = self.cluster(listen)?.into_iter().fold(relay, RelayBuilder::cluster);
        relay = match (&self.cert, &self.key) {
            (Some(cert), key) => relay.certificate_files(cert, key.as_ref().unwrap_or(cert)),
            (None, Some(_)) => bail!("`key` is given without `cert`"),
            (None, None) => relay,
        };
        let tokens = token::join_tokens(self.token_secret_file.as_deref(), self.token_audience.as_deref())?;
        let skew = self.token_clock_skew_seconds.map(|seconds| Duration::from_secs(seconds.into()));
        Ok(match tokens.map(|tokens| skew.into_iter().fold(tokens, JoinTokens::with_clock_skew)) {
            Some(tokens) => relay.hooks(Hooks::default().on_join(move |request| tokens.admit(request))),
            None => relay,
        })
    }
}
