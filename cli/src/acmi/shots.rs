//! `motionsync acmi shots`.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use sync_core::DataTime;
use sync_core::acmi::{Debrief, Evidence, Outcome, Participant, Shot, Timeline};

use super::file::FileArgs;
use super::values::Units;
use crate::text;

#[derive(clap::Args)]
#[command(
    after_help = "A shot is marked as inferred unless the file states its shooter and its outcome. It is \
    then concluded from where the weapon appears and ends, and may be wrong."
)]
pub(crate) struct Args {
    #[command(flatten)]
    file: FileArgs,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
    /// The units of the miss distance
    #[arg(long, value_enum, default_value_t)]
    units: Units,
}

#[derive(Serialize)]
struct Line<'a> {
    fired: Option<f64>,
    ended: Option<f64>,
    episode: u64,
    shooter: Option<Who<'a>>,
    weapon: &'a str,
    rounds: u64,
    target: Option<Who<'a>>,
    outcome: &'static str,
    miss_distance: Option<f64>,
    inferred: bool,
    shooter_inferred: bool,
    summary: String,
}

#[derive(Serialize)]
struct Who<'a> {
    id: String,
    life: Option<u64>,
    name: &'a str,
}

impl<'a> Line<'a> {
    fn of(shot: &'a Shot, timeline: &Timeline, units: Units) -> Self {
        let who = |who: &'a Participant| Who { id: format!("{:x}", who.id), life: who.life, name: &who.name };
        let life = shot.weapon_life.or(shot.shooter.iter().chain(&shot.target).find_map(|who| who.life));
        let at = shot.fired.or(shot.ended).unwrap_or_default();
        Self {
            fired: shot.fired.map(DataTime::as_secs),
            ended: shot.ended.map(DataTime::as_secs),
            episode: life.map_or(timeline.episode_at(at), |life| timeline.episode_of(life)).number,
            shooter: shot.shooter.as_ref().map(who),
            weapon: &shot.weapon,
            rounds: shot.rounds,
            target: shot.target.as_ref().map(who),
            outcome: match shot.outcome {
                Outcome::Kill => "kill",
                Outcome::Hit => "hit",
                Outcome::Miss => "miss",
                Outcome::InFlight => "in_flight",
                _ => "unknown",
            },
            miss_distance: shot
                .miss_distance
                .map(|metres| (units.get().altitude(metres) * 10.0).round() / 10.0),
            inferred: shot.evidence() == Evidence::Inferred,
            shooter_inferred: shot.shooter_evidence == Evidence::Inferred,
            summary: shot.summary(),
        }
    }
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let (timeline, mut out) = (args.file.open()?, BufWriter::new(io::stdout().lock()));
    let debrief = Debrief::of(&timeline)?;
    if debrief.shots().is_empty() {
        text::warn("it has no shots: no object is a weapon, and there is no Timeout event");
    } else if !args.json {
        writeln!(out, "{:>9} {:>9}  Shot", "Fired", "Ended")?;
    }
    for line in debrief.shots().iter().map(|shot| Line::of(shot, &timeline, args.units)) {
        if args.json {
            text::write_json(&mut out, &line)?;
            continue;
        }
        let [fired, ended] =
            [line.fired, line.ended].map(|at| at.map_or("-".into(), |at| format!("{at:.2}")));
        let notes = [
            (line.rounds > 1).then(|| format!("{} rounds", line.rounds)),
            line.miss_distance.map(|distance| format!("{distance:.0} {} away", args.units.altitude_symbol())),
            (timeline.episodes().len() > 1).then(|| format!("episode {}", line.episode)),
            line.inferred.then(|| "inferred".to_owned()),
        ];
        let notes = String::from_iter(notes.into_iter().flatten().map(|note| format!(", {note}")));
        writeln!(out, "{fired:>9} {ended:>9}  {}{notes}", text::printable(line.summary))?;
    }
    Ok(out.flush()?)
}
