use sync_core::*;

use crate::rig::*;

/// Stands at the origin until 1,000 ms, and is next heard of `silence` later, `distance` away.
fn snaps(config: ConfigBuilder, silence: u32, distance: f64) -> Vec<SnapReason> {
    let sent = [stream(0, 1000, |_| (0.0, 0.0)), stream(900 + silence, 5000, |_| (distance, 0.0))];
    let rig = Rig::with(config).send(sent.concat()).until(9000.0);
    assert_eq!(rig.last().position.x, distance);
    rig.snaps()
}

#[test]
fn only_stale_and_drifting_together_snap() {
    assert_eq!(snaps(Config::builder(), 700, 201.0), [SnapReason::StaleAndDrifting]);
    assert_eq!(snaps(Config::builder(), 700, 199.0), []);
    assert_eq!(snaps(Config::builder(), 500, 900.0), []);
}

#[test]
fn both_thresholds_are_settings() {
    assert_eq!(snaps(Config::builder().hard_snap_distance(50.0), 700, 60.0), [SnapReason::StaleAndDrifting]);
    assert_eq!(snaps(Config::builder().stale_threshold_ms(2000.0), 1500, 900.0), []);
}

#[test]
fn a_backlog_that_leaves_the_playhead_far_behind_snaps_once() {
    for spacing in [0.0, 2.0] {
        let held = |at: f64| if at > 2000.0 { at.max(6000.0 + (at - 2000.0) / 100.0 * spacing) } else { at };
        let rig = Rig::new()
            .send(stream(0, 8000, east).into_iter().map(|(at, sent)| (held(at), sent)))
            .until(7000.0);
        assert_eq!(rig.snaps(), [SnapReason::StaleAndDrifting]);
        assert_near(rig.lag(), 180.0, 60.0);
    }
}

#[test]
fn a_teleport_snaps_at_its_own_time_with_no_false_speed() {
    let after = stream(2000, 4000, |time| (time * 0.2, 50.0))
        .into_iter()
        .map(|(at, sent)| (at, sent.with_teleports(1)));
    let rig = Rig::with(Config::builder().delay(Delay::Fixed(400.0)))
        .send(stream(0, 2000, east))
        .send(after)
        .until(3500.0);
    let cut = rig.drawn.iter().find(|drawn| drawn.position.y != 0.0).unwrap();
    assert_eq!((cut.position.y, cut.snapped, rig.snaps().len()), (50.0, Some(SnapReason::Teleport), 1));
    assert_near(cut.position.x, 401.0, 1.1);
    assert_near(cut.velocity.length(), 200.0, 0.01);
}

#[test]
fn a_first_or_restarted_count_is_no_teleport() {
    let counted =
        stream(5000, 6000, |_| (0, 0)).into_iter().map(|(at, sent)| (at - 5000.0, sent.with_teleports(7)));
    let restarted = path(1, &[(0.0, 5.0, 0.0)]).with_t(t(9000.0));
    let rig = Rig::new().send(counted).send([(4000.0, restarted)]).until(5000.0);
    assert_eq!((rig.snaps(), rig.last().position.x), (vec![], 5.0));
}

#[test]
fn a_far_step_is_blended() {
    let rounded = |(at, sent): (f64, Movement)| (at, sent.clone().with_t(sent.t().unwrap() + 1.0));
    let after = stream(2000, 5000, |time| (time * 0.2, 300.0)).into_iter().map(rounded);
    assert_within(
        Rig::new().send(stream(0, 2000, east)).send(after).until(4900.0).speeds_from(0.0),
        0.0,
        500.0,
    );
}
