//! ACMI as a file, as a live stream, and in archives.

use std::io::Cursor;

use sync_core::acmi::internal::Transcript;
use sync_core::acmi::{
    Change, Debrief, Frame, Live, Loader, Options, Parser, Playback, Recording, Records, Speed, Timeline,
    Warning,
};
use sync_core::{DataTime, LocalTime};
use sync_recordings::Opener;

fn options() -> Options {
    Options::default().page_bytes(64).memory_bytes(1000).max_objects(50)
}

fn count_spawns(frame: Frame<'_>) -> u64 {
    for transform in frame.objects().iter().filter_map(|object| object.transform) {
        let optional =
            [transform.roll, transform.pitch, transform.yaw, transform.u, transform.v, transform.heading];
        let mut numbers = optional.into_iter().flatten().chain([transform.lon, transform.lat, transform.alt]);
        assert!(numbers.all(f64::is_finite), "{transform:?}");
    }
    frame.changes().iter().filter(|change| matches!(change, Change::Spawned { .. })).count() as u64
}

pub fn acmi_text(input: &[u8]) {
    as_a_file(input);
    as_a_stream(input);
}

fn as_a_file(input: &[u8]) -> Option<()> {
    let (mut parser, mut records, mut loader) =
        (Parser::new(&options()), Records::default(), Loader::new(&options()));
    parser.feed(input, &mut records).and_then(|()| parser.finish(&mut records)).ok()?;
    loader.push(&records).ok()?;
    let mut played = Playback::new(loader.finish().ok()?.timeline);
    let mut sought = Playback::new(Recording::from_text(input).unwrap().timeline);
    played.set_speed(Speed::FASTEST);
    played.play();
    let mut spawns = 0;
    for now in [0.0, 0.01, 0.1, 1.0, 100.0, 1e6, 1e11] {
        let frame = played.advance(|| LocalTime::from_secs(now));
        spawns += count_spawns(frame);
        assert_eq!(frame.objects(), sought.seek(frame.at()).objects());
    }
    assert_eq!(spawns, played.timeline().object_count());
    assert_eq!(played.timeline().events(..).unwrap().len() as u64, played.timeline().event_count());
    debrief_and_clip(played.timeline());
    Some(())
}

fn debrief_and_clip(timeline: &Timeline) {
    let debrief = Debrief::of(timeline).unwrap();
    assert!(debrief.log().is_sorted_by_key(|entry| entry.at));
    assert!(!debrief.log().iter().any(|entry| entry.text.contains(char::is_control)));
    assert_eq!(debrief.log().iter().flat_map(|entry| &entry.event).count() as u64, timeline.event_count());

    let (from, mut clip) = (timeline.start() + (timeline.end() - timeline.start()) / 3.0, Vec::new());
    // It is an error if an episode's positions are too far from the first one's reference point to be written.
    if timeline.write_clip(from..=timeline.end(), |_| true, &mut clip).is_ok() {
        assert_eq!(Recording::from_text(&clip).unwrap().warnings, [], "{}", String::from_utf8_lossy(&clip));
    }
}

/// A form feed in the input stands for a new connection.
fn as_a_stream(input: &[u8]) {
    let (mut live, mut transcript) = (Live::new(&options()), Transcript::new(&options()));
    let (mut copy, mut now, mut debrief) = (transcript.snapshot(), LocalTime::default(), Debrief::new());
    for connection in input.split(|&byte| byte == 0x0c) {
        live.reconnected();
        transcript.reconnected();
        for piece in connection.chunks(29) {
            now = now + f64::from(piece[0]) * 5.0;
            live.ingest(piece, now);
            count_spawns(live.advance(|| now));
            match piece[piece.len() - 1] % 16 {
                0 => live.pause(),
                1 | 2 => live.resume(),
                3 => _ = count_spawns(live.seek(DataTime::from_secs(piece[0].into()))),
                _ => {}
            }
            assert!(live.frame().at() <= live.timeline().end());
            debrief.update(live.timeline(), || true).unwrap();
            _ = transcript.feed(piece);
            copy += &transcript.take();
        }
    }
    for text in [copy, transcript.snapshot()] {
        assert_eq!(Recording::from_text(text.as_bytes()).unwrap().warnings, [] as [Warning; 0], "{text:?}");
    }
}

pub fn archives(input: &[u8]) {
    if let Ok(recording) = Opener::new().read(Cursor::new(input)) {
        count_spawns(Playback::new(recording.timeline).step_forward());
    }
}
