//! `Live`: connections that break, and clocks that go back.

use sync_core::acmi::{Error, Options, Warning};

use crate::rig::*;

fn watching(objects: &str) -> Watcher {
    let mut watcher = Watcher::with(Options::default());
    watcher.send(&format!("0,ReferenceTime=2026-01-01T00:00:00Z\n{objects}"));
    watcher.run(10.05);
    watcher
}

fn reconnect(watcher: &mut Watcher, tick: u32, snapshot: &str) {
    watcher.live.reconnected();
    watcher.send(&format!("{HEADER}{snapshot}"));
    watcher.tick = tick;
}

#[test]
fn a_reconnect_neither_doubles_objects_nor_leaves_ghosts() {
    let mut watcher = watching("b,T=0|0|0\nc,T=0|0|0\n");
    watcher.send("b,T=9|9|9,Name=cut of");
    watcher.idle(3.0);
    reconnect(&mut watcher, 130, "#13\nb,T=0|0|0\nd,T=0|0|0\n");
    watcher.run(2.0);
    assert_eq!(ids(watcher.live.frame().objects()), [0xb, 0xa, 0xd]);
    assert_eq!(watcher.live.frame().objects()[0].properties.get("Name"), None);
    watcher.met.retain(|text| !text.starts_with('s'));
    assert_eq!(watcher.met, ["+b", "+c", "+a", "+d", "-c"]);
    assert!(watcher.lag() < 0.2 && watcher.warnings.is_empty());
}

#[test]
fn ghosts_go_even_if_the_source_says_no_more() {
    let mut watcher = watching("b,T=0|0|0\n");
    reconnect(&mut watcher, 0, "#10\na,T=1|2|10\n");
    watcher.idle(2.0);
    assert_eq!(ids(watcher.live.frame().objects()), [0xa]);
}

#[test]
fn an_event_that_a_new_connection_repeats_fires_once() {
    let mut watcher = watching("");
    reconnect(&mut watcher, 95, "");
    watcher.run(5.0);
    watcher.assert_each_second_met_once(14);
}

#[test]
fn a_new_mission_is_followed_with_fresh_objects() {
    let begin: [fn(&mut Watcher); 4] = [
        |it| reconnect(it, 0, ""),
        |it| reconnect(it, 500, "0,ReferenceTime=2026-06-06T00:00:00Z\n"),
        |it| it.tick = 0,
        |it| {
            it.send(HEADER);
            it.tick = 50;
        },
    ];
    for (way, begin) in begin.into_iter().enumerate() {
        let mut watcher = watching("b,T=0|0|0\n");
        begin(&mut watcher);
        let first = f64::from(watcher.tick) / 10.0;
        watcher.run(3.0);
        let frame = watcher.live.frame();
        assert_eq!((ids(frame.objects()), frame.objects()[0].life), (vec![0xa], 2), "way {way}");
        assert!((altitude(frame, 0xa) - first - (watcher.shown() - 10.0)).abs() < 1e-6, "way {way}");
        assert!(watcher.lag() < 0.25 && matches!(watcher.warnings[..], [Warning::Restarted { .. }]));
        assert_eq!(altitude(watcher.live.seek(secs(4.0)), 0xa), 4.0);
    }
}

#[test]
fn a_restart_under_new_ids_leaves_no_ghosts() {
    let mut watcher = watching("");
    watcher.tick = 0;
    watcher.watch(4.0, |tick| (climbing(tick).replace("\na,", "\nb,"), 0.1), |_| {});
    assert_eq!(ids(watcher.live.frame().objects()), [0xb]);
    assert!(watcher.shown() > 12.0 && watcher.lag() < 0.25);
}

#[test]
fn a_late_frame_counts_from_when_it_comes() {
    let mut watcher = watching("");
    watcher.send("#5\nb,T=0|0|0\n");
    watcher.run(2.0);
    assert_eq!(watcher.live.frame().objects()[1].spawned, secs(10.0));
    assert!(matches!(watcher.warnings[..], [Warning::LateFrames { .. }]));
    watcher.assert_each_second_met_once(12);
}

#[test]
fn a_stream_that_is_not_acmi_is_named_once_and_the_next_connection_is_read() {
    let mut watcher = watching("");
    watcher.live.reconnected();
    watcher.send("HTTP/1.1 400 Bad Request\n");
    watcher.run(2.0);
    assert_eq!(watcher.warnings, [Warning::Unreadable(Error::NotAcmi)]);
    reconnect(&mut watcher, 120, "");
    watcher.run(2.0);
    assert!(watcher.shown() > 13.0);
}

#[test]
fn objects_past_the_limit_are_refused_and_the_others_go_on() {
    let mut watcher = Watcher::with(Options::default().max_objects(1));
    watcher.watch(3.0, |tick| (climbing(tick) + "b,T=0|0|0\n", 0.1), |_| {});
    assert_eq!(ids(watcher.live.frame().objects()), [0xa]);
    assert!(
        matches!(watcher.warnings[..], [Warning::Refused(Error::TooManyObjects { .. })])
            && watcher.shown() > 2.5
    );
}
