//! What ACMI costs, as ratios to a peer or a floor in the same run.
//!
//! `cargo bench -p motionsync-tests --bench acmi` prints the table, and fails if a figure is past its
//! limit. Name `file`, `crowd` or `live` after `--` for one part. It needs 6 GB of temporary files,
//! and Linux for the figures on memory.

mod generate;

use std::fs::File;
use std::hint::black_box;
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::LocalTime;
use sync_core::acmi::{Live, Options, Playback, PlaybackState, Speed};
use sync_recordings::DiskStore;

const ROUNDS: usize = 3;
const FRAME_MS: f64 = 1000.0 / 60.0;

struct Report {
    misses: u32,
}

impl Report {
    fn check(&mut self, what: &str, figure: f64, allowed: impl std::ops::RangeBounds<f64> + std::fmt::Debug) {
        let is_met = allowed.contains(&figure);
        self.misses += u32::from(!is_met);
        println!("{what:<58} {figure:>8.2}  {} {allowed:?}", if is_met { "within" } else { "OUTSIDE" });
    }
}

fn main() -> ExitCode {
    type Part = fn(&Path, &mut Report);
    let parts: [(&str, Part); 3] = [("file", file), ("live", live), ("crowd", crowd)];
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let chosen = Vec::from_iter(
        parts.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|it| it == name)),
    );
    let mut report = Report { misses: 0 };
    if let [(_, part)] = chosen[..] {
        part(tempfile::tempdir().unwrap().path(), &mut report);
    } else {
        // The allocator keeps memory that one part has freed, so each runs in a process of its own.
        for (name, _) in chosen {
            let status = Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap();
            report.misses += u32::from(!status.success());
        }
    }
    ExitCode::from(u8::from(report.misses > 0))
}

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let began = Instant::now();
    let outcome = work();
    (began.elapsed().as_secs_f64(), outcome)
}

/// In MB. `VmHWM` is the peak so far, and `VmRSS` the present.
fn memory(key: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix(key)?.strip_suffix("kB"));
    line.and_then(|kib| kib.trim_start_matches(':').trim().parse().ok())
        .map_or(f64::NAN, |kib: f64| kib * 1024e-6)
}

fn file(folder: &Path, report: &mut Report) {
    let [long, short] = [1_000_000_000, 100_000_000].map(|bytes| {
        let path = folder.join(format!("{bytes}.txt.acmi"));
        generate::sortie(&path, bytes);
        path
    });
    let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
    for _ in 0..ROUNDS {
        ours = ours.min(timed(|| sync_recordings::open(&long).unwrap()).0);
        let parser = tacview::Parser::new(BufReader::new(File::open(&long).unwrap())).unwrap();
        theirs = theirs.min(timed(|| parser.for_each(|record| _ = black_box(record.unwrap()))).0);
    }
    println!("1 GB: opened in {ours:.2} s, and parsed by the tacview crate in {theirs:.2} s");
    report.check("opening, times as fast as that bare parse", theirs / ours, 3.0..);

    let mut seeks = [f64::MAX; 2];
    let mut playbacks =
        [long, short].map(|path| Playback::new(sync_recordings::open(path).unwrap().timeline));
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for _ in 0..ROUNDS {
        for (playback, best) in playbacks.iter_mut().zip(&mut seeks) {
            let (start, end) = (playback.timeline().start(), playback.timeline().end());
            let mut seek =
                || _ = black_box(playback.seek(start + (end - start) * random.random::<f64>()).index());
            *best = best.min(timed(|| (0..1000).for_each(|_| seek())).0);
        }
    }
    println!("a random seek: {:.2} ms in 1 GB, and {:.2} ms in 100 MB", seeks[0], seeks[1]);
    report.check("a seek, times that in a file a tenth as long", seeks[0] / seeks[1], ..=1.5);
    report.check("peak memory in MB, with both files open", memory("VmHWM"), ..=256.0);
}

fn crowd(folder: &Path, report: &mut Report) {
    let path = folder.join("crowd.txt.acmi");
    std::fs::write(
        &path,
        generate::HEADER.to_owned() + &(0..6400).map(|tick| generate::flight(1000, tick)).collect::<String>(),
    )
    .unwrap();
    let mut playback = Playback::new(sync_recordings::open(&path).unwrap().timeline);
    playback.set_speed(Speed::FASTEST);
    playback.play();
    let (mut frames, mut costs) = (0.0, Vec::new());
    while playback.state() == PlaybackState::Playing {
        // Frames come at 60 Hz, and within one the clock is real, so that the budget applies.
        let began = Instant::now();
        playback.advance(|| LocalTime::from_millis(frames * FRAME_MS) + began.elapsed().as_secs_f64() * 1e3);
        costs.push(began.elapsed().as_secs_f64() * 1e3);
        frames += 1.0;
    }
    costs.sort_by(f64::total_cmp);
    println!(
        "1,000 objects at 10 Hz and 64x: {:.2} ms a frame (median), at most {:.2}",
        costs[costs.len() / 2],
        costs[costs.len() - 1]
    );
    let needed = (playback.timeline().end().as_millis() / 64.0 / FRAME_MS).ceil() + 1.0;
    report.check("frames that it took, over those that 64x allows", frames / needed, ..=1.0);
}

fn live(folder: &Path, report: &mut Report) {
    const TICKS_AN_HOUR: u32 = 36_000;
    let mut live = Live::with_store(&Options::default(), DiskStore::in_folder(folder));
    live.ingest(generate::HEADER.as_bytes(), LocalTime::default());
    let lines: Vec<_> =
        (0..600).map(|tick| generate::flight(200, tick).split_once('\n').unwrap().1.to_owned()).collect();
    let mut after_each_hour = Vec::new();
    for tick in 0..10 * TICKS_AN_HOUR {
        let now = LocalTime::from_secs(f64::from(tick) / 10.0);
        live.ingest(format!("#{}\n{}", now.as_secs(), lines[tick as usize % lines.len()]).as_bytes(), now);
        assert!(live.advance(|| now).warnings().is_empty());
        after_each_hour.extend((tick + 1).is_multiple_of(TICKS_AN_HOUR).then(|| memory("VmRSS")));
    }
    assert_eq!(live.seek(Default::default()).index(), 0);
    println!(
        "200 live objects at 10 Hz: {:.1} MB after an hour, and {:.1} after ten",
        after_each_hour[0], after_each_hour[9]
    );
    report.check(
        "memory after ten hours, times that after one",
        after_each_hour[9] / after_each_hour[0],
        ..=1.2,
    );
}
