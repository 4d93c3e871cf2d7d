use sync_core::*;

use crate::rig::*;

fn standing() -> (f64, Movement) {
    (LATENCY, path(1, &[(0.0, 0.0, 0.0)]).with_t(t(0.0)))
}

fn plan_east(start: f64) -> Movement {
    path(2, &[(0.0, 0.0, 0.0), (3000.0, 600.0, 0.0)]).with_t(t(start))
}

#[test]
fn a_plan_ends_where_it_ends_but_the_same_path_streamed_runs_on() {
    let furthest = |planned| {
        let sent = path(1, &[(0.0, 0.0, 0.0), (100.0, 20.0, 0.0)]).with_planned(planned);
        Rig::new().send([(0.0, sent)]).until(900.0).most(|drawn| drawn.position.x)
    };
    assert_eq!([furthest(true), furthest(false)], [20.0, 50.0]);
}

#[test]
fn a_stamped_plan_supersedes_the_last_from_its_t_on() {
    let turn = path(3, &[(0.0, 200.0, 0.0), (1000.0, 200.0, 200.0)]).with_t(t(2000.0));
    let rig = Rig::new().send([standing(), (1040.0, plan_east(1000.0)), (2040.0, turn)]).until(4000.0);
    assert!(rig.most(|drawn| drawn.position.x) < 201.0);
    assert_eq!(rig.last().position, Vec2::new(200.0, 200.0));
}

#[test]
fn a_late_plan_is_walked_from_its_beginning() {
    for late in [300.0, 4000.0] {
        let rig = Rig::new().send([standing(), (1040.0 + late, plan_east(1000.0))]).until(9000.0);
        assert_within(rig.speeds_from(0.0), 0.0, 205.0);
        assert_eq!(rig.last().position.x, 600.0);
    }
}

#[test]
fn a_plan_that_turns_back_and_comes_very_late_makes_no_jump() {
    let back = path(3, &[(0.0, 200.0, 0.0), (3000.0, -400.0, 0.0)]).with_t(t(2000.0));
    let rig = Rig::new().send([standing(), (1040.0, plan_east(1000.0)), (2640.0, back)]).until(7000.0);
    assert_within(rig.speeds_from(0.0), 0.0, 400.0);
    assert_eq!(rig.last().position.x, -400.0);
}

#[test]
fn t_cannot_schedule_the_future() {
    for ahead in [200.0, 800.0, 60_000.0] {
        let rig = Rig::new().send([standing(), (1040.0, plan_east(1000.0 + ahead))]).until(1540.0);
        assert_near(rig.last().position.x, 100.0, 5.0);
    }
}

#[test]
fn plans_stamped_in_seconds_start_when_they_come() {
    let leg = |seq: u32| {
        let (start, x) = (f64::from(seq) * 3000.0, f64::from(seq) * 200.0);
        (start, path(seq, &[(0.0, x, 0.0), (1000.0, x + 200.0, 0.0)]).with_t(t(start / 1000.0)))
    };
    let rig = Rig::new().send((1..9).map(leg)).until(24_500.0);
    assert_near(rig.last().position.x, 1700.0, 3.0);
    assert_within(rig.speeds_from(0.0), 0.0, 205.0);
}

#[test]
fn an_unstamped_plan_queues_only_if_it_starts_where_the_last_ends() {
    let first = (0.0, path(1, &[(0.0, 0.0, 0.0), (3000.0, 600.0, 0.0)]));
    let next = |x| (1000.0, path(2, &[(0.0, x, 0.0), (1000.0, x, 200.0)]));
    let queued = Rig::new().send([first.clone(), next(600.0)]).until(5000.0);
    assert!(queued.passed(600.0, 0.0) && queued.snaps().is_empty());
    assert_eq!(queued.last().position, Vec2::new(600.0, 200.0));
    assert_eq!(Rig::new().send([first, next(200.0)]).until(2100.0).last().position, Vec2::new(200.0, 200.0));
}

#[test]
fn a_single_point_cancels_a_planned_path() {
    let stop = path(3, &[(0.0, 200.0, 0.0)]).with_t(t(2000.0));
    let rig = Rig::new().send([standing(), (1040.0, plan_east(1000.0)), (2040.0, stop)]).until(4000.0);
    assert!(rig.most(|drawn| drawn.position.x) < 201.0);
    assert_eq!(rig.last().position.x, 200.0);
}

#[test]
fn a_planned_path_has_priority_over_routine_reports_that_agree_with_it() {
    let reports = (0..14)
        .map(|tick| f64::from(tick) * 500.0)
        .map(|time| (time, Movement::v1([east((time - 2100.0).clamp(0.0, 3000.0))])));
    let rig = Rig::new().send(reports).send([(2100.0, Movement::v1([(0, 0), (600, 0)]))]).until(5000.0);
    assert_within(rig.speeds_from(2110.0), 199.0, 201.0);
    assert_eq!(rig.until(7000.0).last().position.x, 600.0);
}

#[test]
fn v1_waypoints_are_walked_at_the_configured_speed_through_every_point() {
    let order = Movement::v1([(40, 0), (40, 40), (140, 40)]);
    let rig = Rig::with(Config::builder().speed_px_per_second(100.0))
        .send([(0.0, Movement::v1([(0, 0)])), (1000.0, order)]);
    let rig = rig.until(2700.0);
    assert!(rig.passed(40.0, 0.0) && rig.passed(40.0, 40.0));
    assert_within(rig.speeds_from(1010.0), 70.0, 100.1);
}

#[test]
fn a_v1_path_whose_first_point_is_just_behind_does_not_turn_back() {
    let orders = [(0.0, Movement::v1([(0, 0), (900, 0)])), (1250.0, Movement::v1([(200, 0), (700, 100)]))];
    let rig = Rig::new().send(orders).until(5000.0);
    assert!(rig.drawn.iter().all(|drawn| drawn.velocity.x >= 0.0));
    assert_eq!(rig.last().position, Vec2::new(700.0, 100.0));
}

#[test]
fn a_cut_scene_is_queued_and_walked_however_far_and_late() {
    let mut rig = Rig::new().send([standing()]).until(5000.0);
    for (seq, x, y) in [(2, 600.0, 0.0), (3, 600.0, 200.0)] {
        let message = Message::new("p", path(seq, &[(0.0, x, y)]).with_t(t(5000.0)).with_teleports(1));
        rig.players
            .ingest_with(&message, at(5000.0), IngestOptions::default().allow_hard_snap(false))
            .unwrap();
    }
    let rig = rig.until(9100.0);
    assert!(rig.snaps().is_empty() && rig.passed(600.0, 0.0));
    assert_within(rig.speeds_from(0.0), 0.0, 200.1);
    assert_eq!(rig.last().position, Vec2::new(600.0, 200.0));
}

#[test]
fn a_v1_path_that_starts_beside_the_player_does_not_turn_back() {
    let orders = [(0.0, Movement::v1([(0, 0), (900, 0)])), (1050.0, Movement::v1([(200, 8), (700, 100)]))];
    assert!(Rig::new().send(orders).until(5000.0).drawn.iter().all(|drawn| drawn.velocity.x >= 0.0));
}

#[test]
fn a_plan_between_streams_keeps_their_delay() {
    let plan = path(31, &[(0.0, 600.0, 0.0), (2000.0, 1000.0, 0.0)]).with_t(t(3000.0));
    let rig = Rig::new().send(stream(0, 3000, east)).send([(3041.0, plan)]).until(4000.0);
    assert_near(rig.players.stats().delay_ms, 110.0, 1.0);
}
