//! `Live`: how shown time moves, and its states.

use std::cell::Cell;
use std::time::Duration;

use sync_core::LocalTime;
use sync_core::acmi::{LiveState, Options, Speed};

use crate::rig::*;

/// The slowest and fastest that shown time moved in a frame, as multiples of real time.
fn rates(watcher: &mut Watcher, seconds: f64, source: impl FnMut(u32) -> (String, f64)) -> (f64, f64) {
    let (mut last, fps, mut range) = (watcher.shown(), watcher.fps, (f64::MAX, 0.0_f64));
    watcher.watch(seconds, source, |frame| {
        let rate = (frame.at().as_secs() - std::mem::replace(&mut last, frame.at().as_secs())) * fps;
        range = (range.0.min(rate), range.1.max(rate));
    });
    range
}

fn steady(tick: u32) -> (String, f64) {
    (climbing(tick), 0.1)
}

fn after(seconds: f64) -> Watcher {
    let mut watcher = Watcher::with(Options::default());
    watcher.run(seconds);
    watcher
}

#[test]
fn shown_time_advances_on_every_frame_even_when_the_delay_is_the_interval() {
    for fps in [60.0, 144.0] {
        for (options, slowest) in
            [(Options::default(), 0.9), (Options::default().fixed_delay(Duration::from_millis(100)), 0.5)]
        {
            let mut watcher = Watcher { fps, ..Watcher::with(options) };
            watcher.run(0.5);
            let (low, high) = rates(&mut watcher, 60.0, steady);
            assert!(low > slowest && high < 1.13, "{low} to {high} at {fps} fps");
            assert!(watcher.lag() < 0.15, "lag {}", watcher.lag());
        }
    }
}

#[test]
fn the_delay_grows_with_jitter() {
    let late = |tick: u32| f64::from(tick * 37 % 9) / 100.0;
    let jittery = |tick| (climbing(tick), 0.1 + late(tick + 1) - late(tick));
    let mut watcher = Watcher::with(Options::default());
    watcher.watch(5.0, jittery, |_| {});
    let (low, high) = rates(&mut watcher, 30.0, jittery);
    assert!(low > 0.9 && high < 1.1, "{low} to {high}");
}

#[test]
fn follows_a_source_that_does_not_keep_to_real_time() {
    for pace in [0.25, 8.0, 64.0] {
        let (source, mut watcher) = (|tick| (climbing(tick), 0.1 / pace), Watcher::with(Options::default()));
        watcher.watch(15.0, source, |_| {});
        let (low, high) = rates(&mut watcher, 20.0, source);
        assert!(low > 0.8 * pace && high < 1.2 * pace, "{low} to {high} at {pace}");
        watcher.assert_each_second_met_once(8);
    }
}

#[test]
fn never_passes_the_newest_data_and_goes_on_smoothly_when_the_source_does() {
    let mut watcher = after(5.0);
    watcher.idle(20.0);
    assert_eq!((watcher.lag(), watcher.live.state()), (0.0, LiveState::Following));
    watcher.run(0.5);
    let (low, high) = rates(&mut watcher, 10.0, steady);
    assert!(low > 0.9 && high < 1.13, "{low} to {high}");
}

#[test]
fn resuming_goes_by_lag() {
    for (pause, state) in [(0.5, LiveState::Following), (5.0, LiveState::Timeshift)] {
        let mut watcher = after(5.0);
        watcher.live.pause();
        let (before, revision) = (watcher.shown(), watcher.live.frame().revision());
        watcher.run(pause);
        assert_eq!((watcher.shown(), watcher.live.frame().revision()), (before, revision));
        assert_eq!(watcher.live.state(), LiveState::Paused);
        watcher.live.resume();
        let (_, high) = rates(&mut watcher, 10.0, steady);
        assert_eq!(watcher.live.state(), state);
        assert!(high < 1.13 && (watcher.lag() < 0.2) == (state == LiveState::Following));
    }
}

#[test]
fn a_long_pause_during_which_data_stopped_resumes_straight_to_following() {
    let mut watcher = after(5.0);
    watcher.live.pause();
    watcher.idle(600.0);
    watcher.live.resume();
    assert_eq!(watcher.live.state(), LiveState::Following);
}

#[test]
fn every_call_leads_from_every_state_to_the_right_one() {
    use LiveState::*;
    type Call = fn(&mut Watcher);
    let calls: [(&str, Call, [LiveState; 3]); 7] = [
        ("pause", |it| it.live.pause(), [Paused; 3]),
        ("step forward", |it| _ = it.live.step_forward(), [Paused; 3]),
        ("step back", |it| _ = it.live.step_back(), [Paused; 3]),
        ("resume", |it| it.live.resume(), [Following, Timeshift, Timeshift]),
        ("seek back", |it| _ = it.live.seek(secs(1.0)), [Timeshift, Paused, Timeshift]),
        ("seek near the edge", |it| _ = it.live.seek(secs(19.5)), [Following; 3]),
        ("go live", |it| _ = it.live.go_live(), [Following; 3]),
    ];
    for (name, call, ends) in calls {
        for (from, to) in [Following, Paused, Timeshift].into_iter().zip(ends) {
            let mut watcher = after(20.0);
            if from == Paused {
                watcher.live.pause();
            }
            if from != Following {
                watcher.live.seek(secs(5.0));
            }
            assert_eq!(watcher.live.state(), from);
            call(&mut watcher);
            let before = watcher.shown();
            watcher.run(1.0);
            assert_eq!(watcher.live.state(), to, "{name} from {from:?}");
            assert_eq!(watcher.shown() > before, to != Paused, "{name} from {from:?}");
        }
    }
}

#[test]
fn timeshift_catches_up_and_follows_again() {
    let mut watcher = after(2.0);
    watcher.live.pause();
    watcher.run(30.0);
    watcher.live.resume();
    watcher.live.set_speed(Speed::new(4.0).unwrap());
    watcher.run(9.0);
    assert_eq!(watcher.live.state(), LiveState::Timeshift);
    let (low, _) = rates(&mut watcher, 3.0, steady);
    assert!(watcher.live.state() == LiveState::Following && watcher.lag() < 0.2 && low > 0.0, "{low}");
    watcher.assert_each_second_met_once(43);
}

#[test]
fn an_object_at_1_hz_moves_smoothly_and_holds_up_nobody() {
    // It flies a circle at 100 m/s, so that every guess is wrong.
    let circling = |time: f64| [(time / 5.0).cos() * 500.0, (time / 5.0).sin() * 500.0];
    let source = |tick: u32| {
        let [u, v] = circling(f64::from(tick) / 10.0);
        (
            climbing(tick)
                + &if tick.is_multiple_of(10) { format!("b,T=0|0|0|{u}|{v}\n") } else { String::new() },
            0.1,
        )
    };
    let (mut watcher, mut last) = (Watcher::with(Options::default()), None);
    watcher.watch(4.0, source, |_| {});
    watcher.watch(30.0, source, |frame| {
        let (transform, [u, v]) = (frame.objects()[1].transform.unwrap(), circling(frame.at().as_secs()));
        let [x, y] = [transform.u.unwrap(), transform.v.unwrap()];
        let speed = last.replace([x, y]).map_or(100.0, |[a, b]: [f64; 2]| (x - a).hypot(y - b) * 60.0);
        assert!((85.0..115.0).contains(&speed), "{speed} m/s at {:?}", frame.at());
        assert!((x - u).hypot(y - v) < 25.0);
        assert!((altitude(frame, 0xa) - frame.at().as_secs()).abs() < 1e-9);
    });
    assert!(watcher.lag() < 0.15);
}

#[test]
fn an_object_that_stops_comes_back_to_its_last_position_without_a_jump() {
    let source = |tick: u32| {
        let moves = tick.is_multiple_of(10) && tick <= 30;
        (climbing(tick) + &if moves { format!("b,T=0|0|{tick}\n") } else { String::new() }, 0.1)
    };
    let (mut watcher, mut last) = (Watcher::with(Options::default()), 0.0);
    watcher.watch(12.0, source, |frame| {
        let height = altitude(frame, 0xb);
        assert!((height - std::mem::replace(&mut last, height)).abs() < 0.4 && height <= 40.0);
    });
    assert_eq!(last, 30.0);
    // In history it is known to have stopped.
    watcher.live.seek(secs(2.5));
    watcher.watch(3.0, source, |frame| assert!(altitude(frame, 0xb) <= 30.0));
}

#[test]
fn a_burst_is_worked_off_within_the_budget() {
    let crowd: String = (1..=50).map(|id| format!("{id:x}0,T=1|2|3\n")).collect();
    let mut watcher = Watcher::with(Options::default());
    watcher.send(&(0..3000).map(|tick| climbing(tick) + &crowd).collect::<String>());
    let (clock, mut calls) = (Cell::new(0.0), 0);
    while watcher.live.backlog() > 0 || watcher.lag() > 1.2 {
        let began = clock.get();
        let frame = watcher.live.advance(|| LocalTime::from_millis(clock.replace(clock.get() + 0.25)));
        assert!(clock.get() - 0.25 - began <= 8.0);
        watcher.met.extend(met(frame));
        clock.set(began + 16.0);
        calls += 1;
        assert!(calls < 100);
    }
    assert!(calls > 5);
    watcher.assert_each_second_met_once(298);
}

#[test]
fn a_window_that_is_not_drawn_does_not_fill_up() {
    let mut watcher = Watcher::with(Options::default());
    let comment = format!("// {}\n", "x".repeat(1 << 16));
    (0..400).for_each(|tick| watcher.send(&(climbing(tick) + &comment)));
    assert!(watcher.live.backlog() <= 16 << 20);
    watcher.draw();
    assert_eq!(watcher.live.timeline().frame_count(), 400);
}
