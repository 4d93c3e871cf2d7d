//! `motionsync simulate`: bots and a watcher over real QUIC, with no window.

use std::collections::HashMap;
use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use serde::Serialize;
use sync_core::{Frame, LocalTime, RemotePlayers, Vec2};
use sync_lab::{BotStyle, Lab, Link, Walker};
use sync_net::{Client, Event};

const FRAME: Duration = Duration::from_micros(16_667);
/// Each bot has a thread, a socket and three more descriptors, and many systems allow 1,024.
const MOST_PLAYERS: i64 = 128;
const MOST_SECONDS: f64 = 86_400.0;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The watcher's link: fibre, wifi, mobile, awful, reroute or tcp
    #[arg(long, value_name = "NAME", default_value = "mobile")]
    link: Link,
    /// Each bot's link [default: straight to the relay]
    #[arg(long, value_name = "NAME")]
    uplink: Option<Link>,
    /// How many bots
    #[arg(long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u16).range(1..=MOST_PLAYERS))]
    players: u16,
    /// How long to watch, once connected
    #[arg(long, value_name = "S", default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// For the links and the bots. Timing is real, so runs still differ a little
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn seconds(text: &str) -> anyhow::Result<Duration> {
    let seconds = text.parse()?;
    ensure!(seconds > 0.0 && seconds <= MOST_SECONDS, "it must be above 0 and at most {MOST_SECONDS}");
    Ok(Duration::from_secs_f64(seconds))
}

#[derive(Serialize)]
struct Report {
    players: usize,
    messages: u64,
    stale: u64,
    lost: u64,
    snaps: u64,
    delay_ms: f64,
    jumps: u64,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let lab = Lab::start(args.link, args.seed)?;
    let styles = [BotStyle::Keyboard, BotStyle::Steering, BotStyle::Clicking];
    let _bots = lab.add_bots(styles.into_iter().cycle().take(args.players.into()), args.uplink)?;
    let report = watch(&mut lab.connect("watcher")?, args.seconds)?;
    let mut out = io::stdout();
    if args.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?);
    }
    let Report { players, messages, stale, lost, snaps, delay_ms, jumps } = report;
    writeln!(out, "link      {}: {}", args.link.name(), args.link)?;
    writeln!(out, "players   {players}\nmessages  {messages}\nstale     {stale}\nlost      {lost}")?;
    Ok(writeln!(out, "snaps     {snaps}\ndelay_ms  {delay_ms}\njumps     {jumps}")?)
}

fn watch(client: &mut Client, length: Duration) -> anyhow::Result<Report> {
    let (started, mut ends) = (Instant::now(), None);
    let (mut players, mut drawn) = (RemotePlayers::default(), Drawn::default());
    while ends.is_none_or(|ends| Instant::now() < ends) {
        thread::sleep(FRAME);
        let now = started.elapsed().into();
        for event in client.poll(now) {
            match event {
                Event::Connected { .. } => ends = Some(Instant::now() + length),
                Event::Disconnected { reason, .. } => bail!("the watcher was cut off: {reason}"),
                event => event.apply_to(&mut players)?,
            }
        }
        drawn.see(&players.advance(now), now);
    }
    let stats = players.stats();
    Ok(Report {
        players: drawn.positions.len(),
        messages: stats.messages,
        stale: stats.stale_messages,
        lost: stats.lost_messages,
        snaps: stats.snaps,
        delay_ms: (stats.delay_ms * 10.0).round() / 10.0,
        jumps: drawn.jumps,
    })
}

/// The last frame, and how many frames so far moved someone over twice as far as top speed allows.
#[derive(Default)]
struct Drawn {
    at: LocalTime,
    positions: HashMap<String, Vec2>,
    jumps: u64,
}

impl Drawn {
    fn see(&mut self, frame: &Frame, now: LocalTime) {
        let too_far = 2.0 * Walker::SPEED * (now - self.at) / 1000.0;
        let jumped = frame.samples().any(|player| {
            self.positions.get(player.id).is_some_and(|was| was.distance(player.position) > too_far)
        });
        self.jumps += u64::from(jumped);
        self.positions = frame.samples().map(|player| (player.id.to_owned(), player.position)).collect();
        self.at = now;
    }
}

#[cfg(test)]
mod tests {
    use sync_core::{Message, Movement, Point};

    use super::*;

    #[test]
    fn a_frame_counts_as_a_jump_only_above_twice_the_top_speed() {
        for (speed, wanted) in [(390.0, 0), (410.0, 10)] {
            let (mut players, mut drawn) = (RemotePlayers::default(), Drawn::default());
            let dash =
                Movement::v2(1, 1000.0, [Point::new(0.0, (0.0, 0.0)), Point::new(1000.0, (speed, 0.0))]);
            players.ingest(&Message::new("p", dash), LocalTime::default()).unwrap();
            for now in (0..=10).map(|frame| LocalTime::from_millis(f64::from(frame) * 20.0)) {
                drawn.see(&players.advance(now), now);
            }
            assert_eq!(drawn.jumps, wanted);
        }
    }
}
