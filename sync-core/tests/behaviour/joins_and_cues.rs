use sync_core::*;

use crate::rig::*;

fn spot(seq: u32) -> Movement {
    path(seq, &[(0.0, 5.0, 5.0)])
}

#[test]
fn a_leaver_is_shown_to_the_end_and_no_late_message_brings_them_back() {
    let mut rig =
        Rig::with(Config::builder().delay(Delay::Fixed(400.0))).send(stream(0, 2000, east)).until(2050.0);
    rig.players.leave("p", at(2050.0));
    assert_eq!(rig.ingest("p", spot(50)), Ok(Outcome::Absent));
    let mut rig = rig.until(4000.0);
    assert_eq!(rig.change_texts(), ["p joined", "p left"]);
    assert_near(rig.last().position.x, 399.0, 1.1);
    assert_eq!(rig.changes[1].0, rig.last().time + FRAME);
    assert_eq!(rig.ingest("p", spot(51)), Ok(Outcome::Absent));
}

#[test]
fn a_leaver_is_let_back_by_a_join_or_after_the_guard() {
    let mut rig = Rig::with(Config::builder().rejoin_guard_ms(1000.0))
        .send([(0.0, spot(9))])
        .send_as("q", [(0.0, spot(9))])
        .until(500.0);
    rig.players.leave("p", at(500.0));
    rig.players.leave("q", at(500.0));
    rig.players.join("p", at(500.0)).unwrap();
    let rig = rig.send([(510.0, spot(1))]).send_as("q", [(1400.0, spot(1)), (1500.0, spot(2))]).until(2000.0);
    assert_eq!(rig.change_texts()[2..], ["p left", "p joined", "q left", "q joined"]);
    assert_eq!(rig.changes[5].0, 1500.0);
}

#[test]
fn one_who_comes_and_goes_between_frames_is_never_reported() {
    let mut rig = Rig::new();
    rig.ingest("p", spot(1)).unwrap();
    rig.players.leave("p", at(0.0));
    assert_eq!(rig.until(500.0).change_texts(), [""; 0]);
}

#[test]
fn by_a_setting_only_those_who_joined_appear() {
    let mut rig = Rig::with(Config::builder().spawn(Spawn::OnJoin));
    assert_eq!(rig.ingest("p", spot(1)), Ok(Outcome::Absent));
    rig.players.join("p", at(0.0)).unwrap();
    let rig = rig.send([(300.0, spot(2))]).until(500.0);
    assert_eq!(rig.changes, [(300.0, "p joined".to_owned())]);
}

#[test]
fn the_local_player_other_games_and_empty_lists_are_ignored() {
    let mut rig = Rig::with(Config::builder().local_id(Some("me")).game(Some("arena")));
    let mut outcome = |message: Message| rig.players.ingest(&message, at(0.0)).unwrap();
    assert_eq!(outcome(Message::new("me", spot(1))), Outcome::LocalPlayer);
    assert_eq!(outcome(Message::new("a", spot(1)).with_game("chess")), Outcome::OtherGame);
    assert_eq!(outcome(Message::new("b", path(1, &[]))), Outcome::Empty);
    assert_eq!(outcome(Message::new("c", spot(1)).with_game("arena")), Outcome::Accepted);
    assert_eq!(outcome(Message::new("c", spot(1))), Outcome::Stale);
    assert_eq!(rig.until(100.0).change_texts(), ["c joined"]);
}

#[test]
fn the_silent_expire_but_not_on_their_way() {
    let config = || Config::builder().expire_after_ms(1000.0);
    let long_order = path(1, &[(0.0, 0.0, 0.0), (3000.0, 600.0, 0.0)]);
    let rig = Rig::with(config()).send([(0.0, long_order)]).send_as("q", [(0.0, spot(1))]).until(4000.0);
    assert_eq!(rig.changes[2..], [(1010.0, "q left".to_owned()), (3000.0, "p left".to_owned())]);
    assert_eq!(Rig::new().send([(0.0, spot(1))]).until(100_000.0).change_texts(), ["p joined"]);
}

#[test]
fn cues_come_out_once_and_in_order_when_the_playhead_reaches_them() {
    let mut rig =
        Rig::with(Config::builder().delay(Delay::Fixed(400.0))).send(stream(0, 4000, east)).until(2040.0);
    rig.players.cue("p", "waves", None, at(2040.0)).unwrap();
    rig.players.cue("p", "shoots", Some(t(1900.0)), at(2040.0)).unwrap();
    assert_eq!(rig.players.cue("nobody", "shoots", None, at(2040.0)), Ok(Outcome::Absent));
    let rig = rig.until(4000.0);
    assert_eq!(rig.change_texts(), ["p joined", "p shoots", "p waves"]);
    assert_near(rig.at(rig.changes[1].0).position.x, 381.0, 1.1);
    assert_near(rig.at(rig.changes[2].0).position.x, 401.0, 1.1);
}

#[test]
fn a_leavers_cues_are_not_lost() {
    let mut rig = Rig::new().send(stream(0, 1000, east)).until(1050.0);
    rig.players.cue("p", "explodes", Some(t(1030.0)), at(1050.0)).unwrap();
    rig.players.leave("p", at(1050.0));
    assert_eq!(rig.until(2000.0).change_texts(), ["p joined", "p explodes", "p left"]);
}

#[test]
fn on_a_shared_timeline_a_newcomer_appears_at_its_own_moment() {
    let config = Config::builder().shared_timeline(Some("server")).delay(Delay::Fixed(400.0));
    let rig = Rig::with(config)
        .send(stream(0, 4000, east))
        .send_as("bullet", stream(2000, 4000, east))
        .until(3000.0);
    assert_eq!(rig.change_texts(), ["p joined", "bullet joined"]);
    assert_near(rig.at(rig.changes[1].0).position.x, 401.0, 1.1);
}

#[test]
fn an_entity_that_leaves_before_it_is_drawn_is_shown_to_its_end_with_its_cue() {
    for timeline in [Some("server"), None] {
        for flight in [50.0, 4.0] {
            let mut rig = Rig::with(Config::builder().shared_timeline(timeline))
                .send_as("q", stream(0, 4000, east))
                .until(3040.0);
            let bullet = path(1, &[(0.0, 0.0, 0.0), (flight, 40.0, 0.0)]).with_t(t(3000.0 - flight));
            rig.ingest("p", bullet).unwrap();
            rig.players.cue("p", "hits", Some(t(3000.0)), at(3040.0)).unwrap();
            rig.players.leave("p", at(3040.0));
            let rig = rig.until(3500.0);
            assert_eq!(rig.change_texts(), ["q joined", "p joined", "p hits", "p left"]);
            assert_eq!(rig.last().position.x, 40.0);
            assert!(rig.drawn.len() as f64 >= flight / FRAME);
        }
    }
}

#[test]
fn a_standing_entity_on_a_shared_timeline_stays_until_the_others_reach_the_moment_of_its_leave() {
    let config = Config::builder().shared_timeline(Some("server")).delay(Delay::Fixed(300.0));
    let coin = path(1, &[(0.0, 400.0, 0.0)]).with_t(t(500.0));
    let mut rig =
        Rig::with(config).send(stream(0, 4000, east)).send_as("coin", [(540.0, coin)]).until(2040.0);
    rig.players.leave("coin", at(2040.0));
    let rig = rig.until(3000.0);
    assert_eq!(rig.change_texts()[2], "coin left");
    assert_near(rig.at(rig.changes[2].0).position.x, 402.0, 2.1);
}

#[test]
fn an_entity_that_joins_a_timeline_keeps_its_own_settings_and_follows_everyones() {
    let order = || [(0.0, Movement::v1([(0, 0), (1000, 0)]))];
    let mut rig = Rig::new().send(order()).send_as("horse", order());
    rig.players.set_config_for("horse", Config::builder().speed_px_per_second(500.0).build().ok());
    for id in ["p", "horse"] {
        rig.players.join_timeline(id, "server", at(0.0)).unwrap();
    }
    rig.players.set_config(Config::builder().speed_px_per_second(100.0).build().unwrap());
    let rig = rig.until(1000.0);
    assert_near(rig.last().position.x, 100.0, 1e-6);
    assert_near(rig.players.get("horse").unwrap().position.x, 500.0, 1e-6);
}
