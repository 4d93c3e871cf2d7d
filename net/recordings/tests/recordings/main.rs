//! Files, and sources and hosts on loopback.

mod files;
mod game;
mod transports;

use sync_core::DataTime;
use sync_core::acmi::{Playback, Timeline, Transform, Writer};

/// An aircraft and a string of missiles at 10 Hz, with all that a writer must escape.
fn sortie(seconds: u32) -> String {
    let mut writer = Writer::new();
    writer.set(0, "ReferenceLongitude", "41").unwrap();
    writer.set(0, "Title", "Red, over\nblue\\").unwrap();
    for tick in 0..seconds * 10 {
        let (time, missile) = (f64::from(tick) / 10.0, u64::from(0x100 + tick / 20 % 2));
        writer.frame(DataTime::from_secs(100.0 + time)).unwrap();
        let jet = Transform::new(time / 64.0, 42.0, 900.0 + time).with_attitude(time, 2.0, 350.0 + time);
        writer.place(0xa1, &jet.with_uv(time, -time).with_heading(3.0)).unwrap();
        match tick % 20 {
            0 => {
                writer.set(0xa1, "Pilot", &format!(" Ястреб {tick},Color=Red")).unwrap();
                writer.event("Message", &[0xa1], "fox | two").unwrap();
            }
            1..15 => writer.place(missile, &Transform::new(time / 32.0, 42.5, f64::from(tick))).unwrap(),
            15 => writer.remove(missile).unwrap(),
            _ => {}
        }
    }
    writer.take()
}

/// All that a reader can tell of a recording.
fn samples(timeline: Timeline) -> Vec<String> {
    let (start, end) = (timeline.start(), timeline.end());
    let mut samples =
        vec![format!("{start:?} {end:?} {:?} {:?}", timeline.properties(), timeline.events(..))];
    let mut playback = Playback::new(timeline);
    let moments = (0..=37).map(|step| start + (end - start) * f64::from(step) / 37.0);
    samples.extend(moments.map(|at| format!("{:?}", playback.seek(at).objects())));
    samples
}
