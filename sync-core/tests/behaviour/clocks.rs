use sync_core::*;

use crate::rig::*;

#[test]
fn a_local_clock_that_steps_back_costs_at_most_a_frame() {
    for step in [5.0, 300.0, 3_600_000.0] {
        let (mut players, mut arrivals) =
            (RemotePlayers::default(), stream(0, 6000, east).into_iter().peekable());
        let clock = |time: f64| at(time - if time >= 3000.0 { step } else { 0.0 });
        let mut xs = Vec::new();
        for time in (20..600).map(|frame| f64::from(frame) * 10.0) {
            while let Some((arrived, movement)) = arrivals.next_if(|arrival| arrival.0 <= time) {
                players.ingest(&Message::new("p", movement), clock(arrived)).unwrap();
            }
            xs.extend(players.advance(clock(time)).samples().map(|player| player.position.x));
        }
        let uneven = xs.array_windows().filter(|[a, b]| !(1.8..2.3).contains(&(b - a))).count();
        assert!(uneven <= 1, "{uneven} uneven frames after a step of {step}");
        assert_near(xs[xs.len() - 1], east(5990.0 - 150.0).0, 3.0);
    }
}

#[test]
fn a_server_clock_that_steps_by_any_amount_is_joined() {
    for step in [-86_400_000.0, -1500.0, -400.0, 600.0, 1500.0, 86_400_000.0] {
        let stepped = stream(3000, 6000, east)
            .into_iter()
            .map(|(at, sent)| (at, sent.clone().with_t(sent.t().unwrap() + step)));
        let rig = Rig::new().send(stream(0, 3000, east)).send(stepped).until(5900.0);
        assert_within(rig.speeds_from(2500.0), 195.0, 205.0);
        assert_near(rig.last().data_time.unwrap() - t(step), rig.last().position.x / 0.2, 0.01);
    }
}

#[test]
fn a_time_that_is_not_a_number_is_refused_or_skipped() {
    let mut rig = Rig::new().send(stream(0, 2000, east)).until(1000.0);
    let refused = rig.players.ingest(&Message::new("p", path(99, &[(0.0, 1.0, 1.0)])), at(f64::INFINITY));
    assert_eq!(refused, Err(IngestError::BadTime { got_ms: f64::INFINITY }));
    let before = rig.last().position;
    assert_eq!(rig.players.advance(at(f64::NAN)).samples().next().unwrap().position, before);
    assert_within(rig.until(2000.0).speeds_from(900.0), 195.0, 210.0);
}

#[test]
fn a_hidden_tab_keeps_little_and_is_right_in_its_first_frame() {
    let rig = Rig::new().send(stream(0, 700_000, east)).until(3000.0).hide_until(600_000.0);
    let kept = rig.players.inspect("p").unwrap();
    assert!(kept.shown.len() + kept.scheduled.len() < 30, "{kept:?}");
    let rig = rig.until(600_010.0);
    assert_near(rig.lag(), 150.0, 5.0);
    assert_eq!(rig.snaps(), [SnapReason::StaleAndDrifting]);
}

#[test]
fn ten_minutes_of_held_messages_are_all_taken() {
    for keeps_t in [true, false] {
        let strip = |sent: Movement| {
            if keeps_t { sent } else { Movement::v2(sent.seq().unwrap(), 100.0, sent.points().to_vec()) }
        };
        let held = stream(0, 602_000, east)
            .into_iter()
            .map(|(at, sent)| (if at > 3000.0 { at.max(600_000.0) } else { at }, strip(sent)));
        let rig = Rig::new().send(held).until(3000.0).hide_until(600_000.0).until(601_000.0);
        assert_near(rig.lag(), 160.0, 30.0);
        assert_within(rig.speeds_from(600_300.0), 160.0, 225.0);
    }
}

#[test]
fn waypoints_given_to_a_hidden_tab_are_under_way_when_it_is_shown() {
    let orders = [(0.0, Movement::v1([(0, 0)])), (8000.0, Movement::v1([(0, 0), (900, 0)]))];
    assert_near(
        Rig::new().send(orders).until(1000.0).hide_until(10_000.0).until(10_010.0).last().position.x,
        402.0,
        0.1,
    );
}

#[test]
fn a_message_with_an_old_arrival_time_moves_nobody_else() {
    for timeline in [None, Some("server")] {
        for (age, stamp) in [(400.0, 1500.0), (400.0, 1960.0), (60_000.0, 0.0)] {
            let mut rig = Rig::with(Config::builder().shared_timeline(timeline))
                .send(stream(0, 4000, east))
                .until(2000.0);
            let late = Message::new("late", path(1, &[(0.0, 5.0, 5.0)]).with_t(t(stamp)));
            rig.players.ingest(&late, at(2000.0 - age)).unwrap();
            assert_within(rig.until(3900.0).speeds_from(1900.0), 195.0, 205.0);
        }
    }
}
