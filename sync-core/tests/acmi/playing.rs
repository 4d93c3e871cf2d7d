//! `Playback`, and the pipeline under it.

use std::cell::Cell;

use sync_core::LocalTime;
use sync_core::acmi::{Change, Loader, Options, Playback, PlaybackState, Speed, Warning};

use crate::rig::*;

fn at(seconds: f64) -> impl FnMut() -> LocalTime {
    move || LocalTime::from_secs(seconds)
}

/// Object `b` has two positions 93.8 s apart and `c` has one, among many pages of `a`.
fn sparse(disk: &Disk) -> Playback {
    let mut text = format!("{HEADER}#0\nb,T=0|0|0\nc,T=0|0|7\n");
    for tick in 0..1500 {
        text += &climbing(tick);
        text += if tick == 938 { "b,T=||938\n" } else { "" };
    }
    let mut loader = Loader::with_store(&tiny_pages(512), disk.clone());
    loader.push(&parse([text.as_bytes()], &Options::default()).unwrap()).unwrap();
    Playback::new(loader.finish().unwrap().timeline)
}

#[test]
fn an_object_moves_all_through_a_gap_of_93_8_seconds_with_no_page_read_twice() {
    let disk = Disk::default();
    let mut playback = sparse(&disk);
    playback.play();
    for frame in 0..6000 {
        let now = f64::from(frame) / 60.0;
        let frame = playback.advance(at(now));
        assert!((altitude(frame, 0xb) - (now * 10.0).min(938.0)).abs() < 1e-6, "at {now}");
        assert_eq!(altitude(frame, 0xc), 7.0);
    }
    let platter = disk.0.lock().unwrap();
    assert!(platter.pages.len() > 50 && platter.reads < platter.pages.len(), "{} reads", platter.reads);
}

#[test]
fn a_seek_into_that_gap_reads_one_page() {
    let disk = Disk::default();
    let mut playback = sparse(&disk);
    let frame = playback.seek(secs(46.9));
    assert!((altitude(frame, 0xb) - 469.0).abs() < 1e-6);
    assert_eq!(frame.objects()[0].next_anchor, Some(secs(93.8)));
    assert_eq!(disk.0.lock().unwrap().reads, 1);
}

#[test]
fn a_page_that_cannot_be_read_back_is_skipped_with_a_warning() {
    let disk = Disk::default();
    let mut playback = sparse(&disk);
    disk.0.lock().unwrap().pages.remove(&5);
    playback.set_speed(Speed::FASTEST);
    playback.play();
    let warnings: Vec<_> = (0..300)
        .flat_map(|frame| playback.advance(at(f64::from(frame) / 60.0)).warnings().to_vec())
        .collect();
    assert!(matches!(&warnings[..], [Warning::HistoryLost(cause)] if cause.contains("bad sector")));
    assert_eq!(playback.frame().at(), playback.timeline().end());
}

#[test]
fn objects_are_computed_once_for_each_position_and_never_while_paused() {
    let mut playback = sparse(&Disk::default());
    playback.play();
    let first = playback.advance(at(0.0)).revision();
    assert_eq!(playback.advance(at(1.0)).revision(), first + 1);
    assert_eq!([playback.frame().revision(), playback.advance(at(1.0)).revision()], [first + 1; 2]);
    playback.pause();
    assert!((2..100).all(|now| playback.advance(at(now.into())).revision() == first + 1));
}

#[test]
fn one_advance_keeps_to_8_ms_and_shown_time_waits() {
    let crowd: String = (1..=200).map(|id| format!("{id:x}0,T=1|2|3\n")).collect();
    let mut playback = playback(&(0..600).map(|tick| climbing(tick) + &crowd).collect::<String>());
    playback.set_speed(Speed::FASTEST);
    playback.play();
    // Each reading of this clock finds that half a millisecond of work was done.
    let (clock, mut events, mut calls) = (Cell::new(0.0), 0, 0);
    while playback.state() == PlaybackState::Playing {
        clock.set(clock.get() + 1000.0);
        let began = clock.get();
        let frame = playback.advance(|| LocalTime::from_millis(clock.replace(clock.get() + 0.5)));
        assert!(clock.get() - 0.5 - began <= 8.0, "worked for {} ms", clock.get() - 0.5 - began);
        assert!(frame.objects().is_empty() || altitude(frame, 0xa) == frame.at().as_secs());
        events += met(frame).filter(|text| text.starts_with('s')).count();
        calls += 1;
    }
    assert_eq!(events, 60);
    assert!(calls > 10, "{calls} calls");
}

#[test]
fn a_seek_reports_only_the_difference_and_no_event() {
    let mut playback = playback(
        "#0\n1,T=0|0|0\n2,T=0|0|0\n3,T=0|0|0\n#1\n-1\n0,Event=Bookmark|x\n5,\n-5\n#2\n2,T=||9\n4,\n",
    );
    playback.seek(secs(0.0));
    assert_eq!(playback.seek(secs(2.0)).changes(), [Change::Gone(0), Change::Updated(1), Change::Added(4)]);
    assert_eq!(playback.seek(secs(2.0)).changes(), []);
    assert_eq!(playback.seek(secs(f64::NAN)).at(), secs(2.0));
}

#[test]
fn plays_at_its_speed_counts_no_paused_time_and_pauses_at_the_end() {
    let mut playback = playback("#-4\na,T=0|0|0\n#4\na,T=||8\n");
    playback.advance(at(0.0));
    playback.set_speed(Speed::SLOWEST);
    playback.play();
    playback.advance(at(100.0));
    assert_eq!(playback.advance(at(108.0)).at(), secs(-3.0));
    assert_eq!(playback.advance(at(f64::NAN)).at(), secs(-3.0));
    playback.set_speed(Speed::FASTEST);
    assert_eq!(playback.advance(at(109.0)).at(), secs(4.0));
    assert_eq!(playback.state(), PlaybackState::Paused);
    assert!([0.1, 65.0, f64::NAN].iter().all(|&speed| Speed::new(speed).is_err()));
}

#[test]
fn steps_from_frame_to_frame_across_pages() {
    let mut playback = sparse(&Disk::default());
    playback.seek(secs(0.05));
    for index in 1..=100 {
        assert_eq!(playback.step_forward().index(), index);
    }
    assert_eq!(met(playback.frame()).collect::<Vec<_>>(), ["s10"]);
    for index in (0..100).rev() {
        assert_eq!(playback.step_back().index(), index);
    }
    assert_eq!(playback.step_back().at(), secs(0.0));
}

#[test]
fn goes_the_short_way_over_the_date_line_and_north() {
    let mut playback = playback("#0\na,T=179|0|0|0|0|350\n#4\na,T=-179|||||10\n");
    let transform = playback.seek(secs(3.0)).objects()[0].transform.unwrap();
    assert!((transform.lon + 179.5).abs() < 1e-9 && (transform.yaw.unwrap() - 5.0).abs() < 1e-9);
}

#[test]
fn an_id_that_is_used_again_inherits_nothing() {
    let mut playback = playback("#0\na,T=1|2|3,Name=old\n#5\n-a\na,T=||9\n#9\n");
    assert_eq!(altitude(playback.seek(secs(4.0)), 0xa), 3.0);
    let new = &playback.seek(secs(5.0)).objects()[0];
    assert_eq!((new.life, new.transform.unwrap().lon, new.properties.get("Name")), (1, 0.0, None));
}

#[test]
fn gives_a_trail_and_the_events_of_a_span() {
    let playback = sparse(&Disk::default());
    let (timeline, span) = (playback.timeline(), secs(50.0)..secs(52.0));
    let trail = timeline.trail(2, span.clone()).unwrap();
    assert_eq!((trail.len(), trail[0].transform.alt, trail[19].at), (20, 50.0, secs(51.9)));
    assert_eq!(timeline.trails(span.clone()).unwrap(), [(2, trail)].into());
    assert_eq!(timeline.trail(0, ..).unwrap().len(), 2);
    assert_eq!(
        timeline.events(span).unwrap().iter().map(|event| &event.text).collect::<Vec<_>>(),
        ["s50", "s51"]
    );
}
