//! `motionsync simulate`: bots and a watcher over real QUIC, with no window.

use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use serde::Serialize;
use sync_core::{EmitterConfig, LocalTime, RemotePlayers};
use sync_lab::{Bot, BotStyle, Lab, Link, Score, Trajectory, Walker};
use sync_net::{Client, Event};

use crate::emit::PacingName;
use crate::text;

const FRAME: Duration = Duration::from_micros(16_667);
/// Each bot has a thread, a socket and three more descriptors, and many systems allow 1,024.
const MAX_PLAYERS: i64 = 128;
const MAX_SECONDS: f64 = 86_400.0;
const STYLES: [BotStyle; 3] = [BotStyle::Keyboard, BotStyle::Steering, BotStyle::Clicking];
/// The delay is still adapting during this time, so it does not count toward lag and judder.
const WARM_UP: Duration = Duration::from_secs(5);
/// A long run is scored in periods of this length, so that its trajectories stay small.
const SCORING_PERIOD: Duration = Duration::from_secs(60);
/// The longest lag that a score can find.
const TRUTH_KEPT_MS: f64 = 3000.0;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The watcher's link: fibre, wifi, mobile, awful, reroute, tcp, dropouts or perfect
    #[arg(long, value_name = "NAME", default_value = "mobile")]
    link: Link,
    /// Each bot's link. Give the same as --link to have it on both legs [default: straight to the relay]
    #[arg(long, value_name = "NAME")]
    uplink: Option<Link>,
    /// Whether the bots send as soon as a forecast fails, or at a steady rate
    #[arg(long, ignore_case = true, default_value = "forecast")]
    pacing: PacingName,
    /// How many bots
    #[arg(long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u16).range(1..=MAX_PLAYERS))]
    players: u16,
    /// How long to watch, once connected
    #[arg(long, value_name = "S", default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// The seed for the links and the bots. Timing is real, so runs still differ a little
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn seconds(text: &str) -> anyhow::Result<Duration> {
    let seconds = text.parse()?;
    ensure!(seconds > 0.0 && seconds <= MAX_SECONDS, "it must be above 0 and at most {MAX_SECONDS}");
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
    jumps: usize,
    lag_ms: Option<f64>,
    judder_pct: Option<f64>,
}

/// A bot with its connection, where it truly was, and where the watcher drew it.
struct Sender {
    bot: Bot,
    client: Client,
    truth: Trajectory,
    drawn: Trajectory,
}

impl Sender {
    fn step(&mut self, now: LocalTime) -> anyhow::Result<()> {
        self.client.poll(now).for_each(drop);
        self.bot.step(now)?.try_for_each(|movement| self.client.send(&movement))?;
        self.truth.push(now, self.bot.position());
        Ok(())
    }

    /// Scores the frames since the last call.
    fn take_score(&mut self, now: LocalTime) -> Option<Score> {
        let score = Score::measure(&self.drawn, &self.truth, Walker::SPEED);
        self.drawn.forget_before(now);
        self.truth.forget_before(now - TRUTH_KEPT_MS);
        score
    }
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let lab = Lab::start(args.link, args.seed)?;
    let around = |link| Lab::around(lab.relay_address(), lab.fingerprint(), link, !args.seed);
    let uplink = args.uplink.map(around).transpose()?;
    let (mut senders, config) = (Vec::new(), EmitterConfig::builder().pacing(args.pacing.into()).build()?);
    for (number, style) in (1..=args.players.into()).zip(STYLES.into_iter().cycle()) {
        let client =
            uplink.as_ref().map_or_else(|| lab.connect_directly("bot"), |uplink| uplink.connect("bot"))?;
        let mut bot = Bot::new(style, args.seed.rotate_left(32).wrapping_add(number));
        bot.walker_mut().set_config(config.clone());
        senders.push(Sender { bot, client, truth: Trajectory::default(), drawn: Trajectory::default() });
    }
    let report = watch(&mut lab.connect("watcher")?, &mut senders, args.seconds);
    // Dropping a client waits until it has closed, so start closing all of them first.
    senders.iter_mut().for_each(|sender| sender.client.close());
    Ok(print(&report?, args)?)
}

fn print(report: &Report, args: &Args) -> io::Result<()> {
    let mut out = io::stdout();
    if args.json {
        return text::write_json(&mut out, report);
    }
    let Report { players, messages, stale, lost, snaps, delay_ms, jumps, lag_ms, judder_pct } = report;
    let [lag_ms, judder_pct] =
        [lag_ms, judder_pct].map(|figure| figure.map_or("-".into(), |it| it.to_string()));
    writeln!(out, "link       {}: {}", args.link.name(), args.link)?;
    if let Some(uplink) = args.uplink {
        writeln!(out, "uplink     {}: {uplink}", uplink.name())?;
    }
    writeln!(out, "players    {players}\nmessages   {messages}\nstale      {stale}\nlost       {lost}")?;
    writeln!(out, "snaps      {snaps}\ndelay_ms   {delay_ms}\njumps      {jumps}")?;
    writeln!(out, "lag_ms     {lag_ms}\njudder_pct {judder_pct}")
}

fn watch(watcher: &mut Client, senders: &mut [Sender], length: Duration) -> anyhow::Result<Report> {
    let (started, mut players) = (Instant::now(), RemotePlayers::default());
    let (mut next_frame, mut connected) = (started, None::<Instant>);
    let (mut period_end, mut periods) = (WARM_UP.min(length / 2), Vec::<Vec<Score>>::new());
    let mut is_over = false;
    while !is_over {
        next_frame = (next_frame + FRAME).max(Instant::now());
        thread::sleep(next_frame.saturating_duration_since(Instant::now()));
        let now = started.elapsed().into();
        for event in watcher.poll(now) {
            match event {
                Event::Connected { .. } => connected = connected.or(Some(Instant::now())),
                Event::Disconnected { reason, .. } => bail!("the watcher was disconnected: {reason}"),
                event => event.apply_to(&mut players)?,
            }
        }
        players.advance(now);
        for sender in &mut *senders {
            sender.step(now)?;
            if let Some(drawn) = sender.client.id().and_then(|id| players.get(id)) {
                sender.drawn.push(now, drawn.position);
            }
        }
        if connected.is_some_and(|since| since.elapsed() >= period_end) {
            periods.push(senders.iter_mut().filter_map(|sender| sender.take_score(now)).collect());
            (is_over, period_end) = (period_end == length, length.min(period_end + SCORING_PERIOD));
        }
    }
    // The first period is the warm-up. Only its jumps count.
    let (stats, score) = (players.stats(), Score::combine(&periods[1..].concat()));
    let rounded = |figure: f64| (figure * 10.0).round() / 10.0;
    Ok(Report {
        players: players.advance(started.elapsed().into()).samples().count(),
        messages: stats.messages,
        stale: stats.stale_messages,
        lost: stats.lost_messages,
        snaps: stats.snaps,
        delay_ms: rounded(stats.delay_ms),
        jumps: periods.iter().flatten().map(|score| score.jumps).sum(),
        lag_ms: score.map(|score| rounded(score.lag_ms)),
        judder_pct: score.map(|score| rounded(score.judder_pct)),
    })
}
