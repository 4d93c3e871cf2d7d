//! A client's other entities, and its game's own messages.

use sync_core::wire::internal::{BatchWriter, Frame, Packed, Slot};
use sync_core::wire::{Event, GameMessage, Incoming, Refusal, SendError, Transmit};
use sync_core::{DataTime, Movement, Vec2};
use sync_lab::Link;
use sync_relay::{Hooks, HubEvent, RelayConfig};

use crate::network::*;

#[test]
fn a_clients_entities_come_move_and_go_and_leave_with_it() {
    let mut network = Network::of(&["watcher", "ada"]);
    for (name, x) in [("cat", 1), ("dog", 2), ("cat", 3)] {
        network.act(1, |session, now| session.send_as(name, &Movement::v1([(x, 0)]), now)).unwrap();
        network.wait(3000.0);
    }
    let late = network.join(named("late"), None);
    network.wait(100.0);
    let seen = |network: &Network, peer: usize| {
        ["ada-2/cat", "ada-2/dog"].map(|id| Some(network.peers[peer].sees(id)?.x))
    };
    assert_eq!(
        [seen(&network, 0), seen(&network, late), seen(&network, 1)],
        [[Some(3.0), Some(2.0)], [Some(3.0), Some(2.0)], [None; 2]]
    );

    network.act(1, |session, _| session.remove("cat"));
    network.wait(1000.0);
    assert_eq!(seen(&network, 0), [None, Some(2.0)]);
    network.close(1);
    network.wait(1000.0);
    assert_eq!((seen(&network, 0), network.hub.stats().entities), ([None; 2], 2));
    assert!(
        matches!(&network.hub_events[..], [.., HubEvent::Removed { id, .. }, HubEvent::Left { .. }] if id == "ada-2/dog")
    );
}

#[test]
fn no_index_or_name_that_a_client_sends_moves_anothers_entity() {
    let mut network = Network::of(&["watcher", "victim", "cheat"]);
    network.walk(1, 500.0, |_| (1.0, 1.0));
    let (mut writer, far) = (BatchWriter::new(false), Packed::new(&Movement::v1([(900, 900)]), 1.0 / 64.0));
    writer.push_frame(Frame::Join {
        slot: Slot { index: 2, generation: 0 },
        id: "victim-2",
        is_servers: true,
        name: None,
    });
    for index in 0..4 {
        writer.push(Slot { index, generation: 0 }, &far);
    }
    writer.push_frame(Frame::Leave {
        slot: Slot { index: 1, generation: 0 },
        departure: sync_net::Departure::Gone,
    });
    for sent in writer.flush() {
        let Transmit::Stream(bytes) = sent else { panic!("{sent:?}") };
        network.hub.receive(network.peers[2].client, Incoming::Stream(&bytes), network.clock());
    }
    network.wait(1000.0);
    let seen = ["victim-2", "cheat-3/victim-2"].map(|id| network.peers[0].sees(id));
    assert_eq!(seen, [Some(Vec2::new(1.0, 1.0)), Some(Vec2::new(900.0, 900.0))]);
    assert!(
        !network.peers[0].events.iter().any(|event| matches!(event, Event::Joined { is_servers: true, .. }))
    );
}

#[test]
fn the_limits_on_entities_and_messages_hold_from_both_sides() {
    let config = RelayConfig::builder().max_entities_per_client(1).max_game_message_bytes(4).build().unwrap();
    let mut network = Network::with(config, Hooks::default(), &["told"]);
    let early = [named("entities"), named("message")].map(|config| network.join(config, None));
    let mut add =
        |peer, name| network.act(peer, |session, now| session.send_as(name, &Movement::v1([(0, 0)]), now));
    assert_eq!([add(0, "a"), add(0, "b")], [Ok(()), Err(SendError::TooManyEntities { limit: 1 })]);
    // Before the welcome a session cannot know the limits, and the relay holds it to them.
    assert_eq!([add(early[0], "a"), add(early[0], "b")], [Ok(()), Ok(())]);
    let mut say =
        |peer, text| network.act(peer, |session, now| session.send_message(&GameMessage::new(text), now));
    assert_eq!(
        [say(0, "four"), say(0, "five!"), say(early[1], "five!")].map(|said| said.is_ok()),
        [true, false, true]
    );
    network.wait(200.0);
    assert_eq!(network.peers[0].disconnect(), None);
    assert_eq!(network.peers[early[0]].refusal(), (Refusal::Malformed, "over the limit of 1 entities"));
    assert!(network.peers[early[1]].refusal().1.contains("limit of 4"));
}

#[test]
fn a_message_reaches_those_it_is_for_in_order_and_nobody_else() {
    let mut network = Network::of(&["a", "b", "c"]);
    let elsewhere = network.join(named("d").with_room("cellar"), None);
    network.wait(100.0);
    let [all, one, far, server, last] = ["all", "one", "far", "server", "last"].map(GameMessage::new);
    for message in [all, one.only_for("b-2"), far.only_for("d-4"), server.only_for_server(), last] {
        network.act(0, |session, now| session.send_message(&message, now)).unwrap();
    }
    network.wait(200.0);
    let heard = [0, 1, 2, elsewhere].map(|peer| network.peers[peer].messages().join(" "));
    assert_eq!(heard, ["", "a-1:all a-1:one a-1:last", "a-1:all a-1:last", ""]);
    assert_eq!(
        network.hub_events.iter().filter(|event| matches!(event, HubEvent::Message { .. })).count(),
        5
    );
}

#[test]
fn a_cue_comes_out_where_its_sender_was_with_mobile_on_both_legs() {
    let mut network = Network::of(&[]);
    let [shooter, watcher] = ["a", "b"].map(|name| network.join(named(name), Some(Link::MOBILE)));
    network.walk(shooter, 5008.0, east_until(9e9));
    for _ in 0..40 {
        let x = network.now * 0.2;
        let shot = |now: f64| GameMessage::new(x.to_le_bytes()).with_t(DataTime::from_millis(now));
        network.act(shooter, |session, now| session.send_message(&shot(now.as_millis()), now)).unwrap();
        network.walk(shooter, 1008.0, east_until(9e9));
    }
    let error =
        |(data, drawn): &(Vec<u8>, Vec2)| (drawn.x - f64::from_le_bytes(data[..].try_into().unwrap())).abs();
    let mut errors = Vec::from_iter(network.peers[watcher].cues.iter().map(error));
    errors.sort_by(f64::total_cmp);
    // A frame is 3.2 px. A cue whose packet had to be sent again may come after its moment.
    assert!(errors.len() == 40 && errors[33] < 4.0, "{errors:?}");
}
