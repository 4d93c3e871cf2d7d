//! `Live`: history in bounded memory.

use sync_core::acmi::{Live, LiveState, Speed, Warning};

use crate::rig::*;

fn on_disk(disk: &Disk) -> Watcher {
    Watcher::new(Live::with_store(&tiny_pages(512), disk.clone()))
}

#[test]
fn every_event_fires_once_across_the_ring_and_the_store() {
    let disk = Disk::default();
    let mut watcher = on_disk(&disk);
    watcher.run(3.0);
    watcher.live.pause();
    watcher.run(100.0);
    watcher.live.resume();
    watcher.live.set_speed(Speed::FASTEST);
    watcher.run(5.0);
    assert!(disk.0.lock().unwrap().reads > 50);
    assert_eq!(watcher.live.state(), LiveState::Following);
    watcher.assert_each_second_met_once(108);
}

#[test]
fn with_no_store_the_cursor_survives_the_dropping_of_its_page() {
    let mut watcher = Watcher::with(tiny_pages(512));
    watcher.run(3.0);
    watcher.live.pause();
    let picture = watcher.live.frame().objects().to_vec();
    watcher.run(100.0);
    assert!(watcher.live.timeline().start() > secs(90.0));
    assert_eq!(watcher.live.frame().objects(), picture);

    watcher.live.resume();
    watcher.run(0.1);
    assert!(watcher.shown() > 90.0);
    watcher.run(5.0);
    let frame = watcher.live.frame();
    assert!((altitude(frame, 0xa) - frame.at().as_secs()).abs() < 1e-9);
    assert_eq!(frame.index(), (frame.at().as_secs() * 10.0) as u64);
    assert_eq!(watcher.warnings, []);
}

#[test]
fn a_full_disk_costs_the_oldest_history_and_one_warning() {
    for most_pages in [0, 10] {
        let disk = Disk::default();
        disk.0.lock().unwrap().most_pages = Some(most_pages);
        let mut watcher = on_disk(&disk);
        watcher.run(100.0);
        assert!(
            matches!(&watcher.warnings[..], [Warning::HistoryLost(cause)] if cause.contains("no space left"))
        );
        assert!(watcher.lag() < 0.2);
        watcher.assert_each_second_met_once(100);

        let (oldest, kept) = (watcher.live.timeline().start(), disk.0.lock().unwrap().pages.len());
        let frame = watcher.live.seek(secs(0.0));
        assert!(oldest > secs(50.0) && kept == most_pages);
        assert_eq!((frame.at(), frame.index()), (oldest, (oldest.as_secs() * 10.0).round() as u64));
    }
}
