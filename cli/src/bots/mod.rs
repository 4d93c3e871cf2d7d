//! `motionsync bots`: puts a relay under load, and reports what was delivered.

mod delivery;
mod runner;

use std::io::{self, Write};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, bail, ensure};
use delivery::{DeliveryStats, Report};
use runner::Runner;
use sync_core::LocalTime;
use sync_net::{Client, ClientConfig, ConnectionState, Disconnect, Event, Fingerprint};

use crate::system::{self, Interrupt};
use crate::{simulate, text, token};

/// This is half of a game's frame rate, since the bots often share a machine with the relay. They send just
/// as many messages.
const FRAME_MS: f64 = 1000.0 / 30.0;
const CONNECT_TIMEOUT_MS: f64 = 10_000.0;
/// One thread makes every handshake, so each bot adds this much to the timeout.
const HANDSHAKE_MS: f64 = 20.0;
/// The bots' first frames are spread over this long, since real players do not send in step.
const SPREAD_MS: f64 = 100.0;
const POLL_INTERVAL: Duration = Duration::from_millis(2);
const CONNECT_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The bots play for this long before counting, so that all have joined, and after it, for late packets.
const WARM_UP: Duration = Duration::from_secs(1);
/// A stalled relay is waited for this many times as long.
const MAX_WAITS: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The relay, as host:port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4433")]
    connect: String,
    /// Its certificate's fingerprint [default: verify it by the system's roots]
    #[arg(long, value_name = "HEX")]
    fingerprint: Option<Fingerprint>,
    /// How many bots, each with a connection of its own
    #[arg(long, value_name = "N", default_value = "20", value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
    /// How many share a room
    #[arg(long, value_name = "K", default_value = "20", value_parser = clap::value_parser!(u16).range(1..))]
    room_size: u16,
    /// The first room. The others add -2, -3 and so on
    #[arg(long, value_name = "NAME", default_value = "lobby")]
    room: String,
    /// The side of the square that they run in
    #[arg(long, value_name = "UNITS", default_value = "600", value_parser = clap::value_parser!(u32).range(100..=1_000_000))]
    world: u32,
    /// How long to count, once they have connected. Ctrl-C ends it sooner
    #[arg(long, value_name = "S", default_value = "10", value_parser = simulate::seconds)]
    seconds: Duration,
    #[command(flatten)]
    signer: token::Signer,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Bot {
    client: Client,
    runner: Runner,
    next_frame: LocalTime,
}

struct Swarm {
    bots: Vec<Bot>,
    delivery: DeliveryStats,
    started: Instant,
    interrupt: Interrupt,
    last_failure: Option<Disconnect>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    system::allow_many_sockets();
    let mut swarm = Swarm::connect(args)?;
    while swarm.count(ConnectionState::Connecting) > 0 && !swarm.interrupt.has_come() {
        sleep(CONNECT_POLL_INTERVAL);
        (0..swarm.bots.len()).for_each(|index| swarm.poll_events(index));
    }
    let connect_ms = swarm.now().as_millis();
    if let (0, Some(reason)) = (swarm.count(ConnectionState::Connected), &swarm.last_failure) {
        bail!("no bot could connect to {}: {reason}", args.connect);
    }
    swarm.stagger();
    swarm.play(WARM_UP)?;
    swarm.delivery.begin(swarm.bots.iter().map(|bot| bot.client.stats()));
    swarm.play(args.seconds)?;
    swarm.delivery.end(swarm.bots.iter().map(|bot| bot.client.stats()));
    swarm.await_late_updates()?;

    let connected = swarm.count(ConnectionState::Connected);
    if let Some(reason) = &swarm.last_failure {
        text::warn(format_args!("{connected} of {} are connected. The last failure: {reason}", args.count));
    }
    print(&swarm.delivery.report(connected, connect_ms), args.json)
}

fn print(report: &Report, as_json: bool) -> anyhow::Result<()> {
    let mut out = io::stdout();
    if as_json {
        return Ok(writeln!(out, "{}", serde_json::to_string(report)?)?);
    }
    let Report { connected, connect_ms, updates, delivered, bytes_per_update, p50_ms, p99_ms } = *report;
    writeln!(
        out,
        "connected         {connected}\nconnect_ms        {connect_ms}\nupdates           {updates}"
    )?;
    let shares = [("delivered", delivered), ("bytes_per_update", bytes_per_update)];
    for (name, figure) in shares.into_iter().chain([("p50_ms", p50_ms), ("p99_ms", p99_ms)]) {
        writeln!(out, "{name:17} {}", figure.map_or("-".into(), |figure| figure.to_string()))?;
    }
    Ok(())
}

impl Swarm {
    fn connect(args: &Args) -> anyhow::Result<Self> {
        let (interrupt, started) = (Interrupt::listen()?, Instant::now());
        let tokens = args.signer.tokens()?;
        let trust = args.fingerprint.map_or_else(ClientConfig::system_roots, ClientConfig::pinned);
        let trust = trust.with_connect_for_ms(CONNECT_TIMEOUT_MS + HANDSHAKE_MS * f64::from(args.count));
        let expires = SystemTime::now() + args.seconds + Duration::from_mins(5);
        ensure!(!args.room.is_empty(), "the room needs a name");
        let mut bots = Vec::new();
        for number in 0..args.count {
            let room = match number / args.room_size {
                0 => args.room.clone(),
                more => format!("{}-{}", args.room, more + 1),
            };
            let mut config = trust.clone().with_name(format!("bot{number}")).with_room(&room);
            if let Some(tokens) = &tokens {
                config = config.with_token(tokens.issue(
                    &format!("bot{number}-{}", std::process::id()),
                    &room,
                    expires,
                )?);
            }
            let client = Client::connect(&args.connect, config)
                .with_context(|| format!("cannot connect to {}", args.connect))?;
            bots.push(Bot {
                client,
                runner: Runner::new(args.world.into(), number.into()),
                next_frame: LocalTime::default(),
            });
        }
        let delivery = DeliveryStats::new(args.count.into(), args.room_size.into());
        Ok(Self { bots, delivery, started, interrupt, last_failure: None })
    }

    fn now(&self) -> LocalTime {
        self.started.elapsed().into()
    }

    fn count(&self, state: ConnectionState) -> usize {
        self.bots.iter().filter(|bot| bot.client.state() == state).count()
    }

    fn play(&mut self, length: Duration) -> anyhow::Result<()> {
        let ends = Instant::now() + length;
        while Instant::now() < ends && !self.interrupt.has_come() {
            let now = self.now();
            for index in 0..self.bots.len() {
                if self.bots[index].next_frame <= now {
                    self.frame(index)?;
                }
            }
            sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    /// Plays on until only newer updates arrive, so that what a busy machine delays does not count as lost.
    fn await_late_updates(&mut self) -> anyhow::Result<()> {
        for _ in 0..MAX_WAITS {
            let before = self.delivery.progress();
            self.play(WARM_UP)?;
            if self.delivery.has_settled_since(before) {
                break;
            }
        }
        Ok(())
    }

    fn stagger(&mut self) {
        let now = self.now();
        for (number, bot) in (0..).zip(&mut self.bots) {
            // Steps of the golden ratio spread any range of numbers evenly, and so each room's bots too.
            bot.next_frame = now + SPREAD_MS * (f64::from(number) * 0.618_034).fract();
        }
    }

    fn poll_events(&mut self, index: usize) {
        let now = self.now();
        for event in self.bots[index].client.poll(now) {
            self.delivery.received(index, &event);
            if let Event::Disconnected { reason, .. } | Event::Reconnecting { reason, .. } = event {
                self.last_failure = Some(reason);
            }
        }
    }

    fn frame(&mut self, index: usize) -> anyhow::Result<()> {
        self.poll_events(index);
        let now = self.now();
        let Bot { client, runner, next_frame } = &mut self.bots[index];
        // Frames that a busy machine missed are skipped, and each bot keeps its place among the others.
        *next_frame = *next_frame + FRAME_MS * (((now - *next_frame) / FRAME_MS).floor() + 1.0);
        for movement in runner.step(now)? {
            client.send(&movement)?;
            self.delivery.sent(index, &movement, now);
        }
        Ok(())
    }
}

/// Every bot starts to leave before any is waited for.
impl Drop for Swarm {
    fn drop(&mut self) {
        self.bots.iter_mut().for_each(|bot| bot.client.close());
    }
}
