use sync_core::*;

use crate::rig::*;

fn limited(limits: Limits) -> Rig {
    Rig::with(Config::builder().limits(limits))
}

/// A plan of 10 points that starts where the one before it ends.
fn leg(seq: u32) -> Movement {
    path(
        seq,
        &Vec::from_iter((0..10).map(|index| (f64::from(index) * 500.0, f64::from(seq * 9 + index), 0.0))),
    )
}

#[test]
fn a_refused_message_leaves_every_player_as_they_were() {
    let play = |bad: &[(&str, Movement)]| {
        let limits = Limits::default().with_max_players(1).with_max_points(20).with_max_anchors(15);
        let mut rig = limited(limits).send(stream(0, 3000, east)).until(1000.0);
        for (id, movement) in bad {
            assert!(rig.players.ingest(&Message::new(*id, movement.clone()), at(-5000.0)).is_err());
        }
        let rig = rig.until(3000.0);
        (rig.players.stats(), rig.drawn, rig.changes)
    };
    let dense = |count| {
        path(900, &Vec::from_iter((0..count).map(|index| (f64::from(index), 0.0, 0.0)))).with_teleports(1)
    };
    let bad = [
        ("p", path(900, &[(0.0, f64::NAN, 0.0)])),
        ("p", path(900, &[(1e9, 0.0, 0.0)])),
        ("p", path(900, &[(0.0, 0.0, 0.0)]).with_t(t(f64::INFINITY))),
        ("p", dense(21)),
        ("p", dense(16)),
        ("q", dense(1)),
    ];
    assert_eq!(play(&bad), play(&[]));
}

#[test]
fn a_full_queue_refuses_more_but_can_be_replaced() {
    let mut rig = limited(Limits::default().with_max_anchors(30));
    for seq in 0..3 {
        assert_eq!(rig.ingest("p", leg(seq)), Ok(Outcome::Accepted));
    }
    assert_eq!(rig.ingest("p", leg(3)), Err(IngestError::TooManyAnchors { got: 37, limit: 30 }));
    let mut rig = rig.until(5000.0);
    assert_eq!(rig.ingest("p", leg(3)), Ok(Outcome::Accepted));
    assert_eq!(rig.ingest("p", leg(20)), Ok(Outcome::Accepted));
}

#[test]
fn a_slot_is_free_again_once_its_player_has_gone() {
    let mut rig = limited(Limits::default().with_max_players(2))
        .send([(0.0, leg(0))])
        .send_as("q", [(0.0, leg(0))])
        .until(100.0);
    assert_eq!(rig.ingest("r", leg(0)), Err(IngestError::TooManyPlayers { limit: 2 }));
    assert_eq!(rig.players.join("r", at(100.0)), Err(IngestError::TooManyPlayers { limit: 2 }));
    rig.players.leave("q", at(100.0));
    assert_eq!(rig.until(200.0).ingest("r", leg(0)), Ok(Outcome::Accepted));
}

#[test]
fn cues_are_limited() {
    let mut rig = limited(Limits::default().with_max_cues(1)).send([(0.0, leg(0))]).until(100.0);
    assert_eq!(rig.players.cue("p", "waves", None, at(100.0)), Ok(Outcome::Accepted));
    assert_eq!(rig.players.cue("p", "waves", None, at(100.0)), Err(IngestError::TooManyCues { limit: 1 }));
}
