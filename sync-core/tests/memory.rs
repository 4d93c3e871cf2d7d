//! What `ingest` and `advance` ask of the allocator.

use allocation_counter::measure;
use sync_core::*;

const PLAYERS: u32 = 20;

/// Someone who runs in circles at 10 Hz, in one of the ways that a server can say so.
fn message(player: u32, tick: u32) -> Message {
    let start = f64::from(tick) * 100.0;
    let place =
        |offset: f64| Vec2::new(((start + offset) / 500.0).cos(), ((start + offset) / 500.0).sin()) * 100.0;
    let path = Movement::v2(
        tick,
        100.0,
        [0.0, 25.0, 50.0, 75.0, 100.0].map(|offset| Point::new(offset, place(offset))),
    );
    let movement = match player % 4 {
        0 => path.with_t(DataTime::from_millis(start)),
        1 => path,
        2 => Movement::v2(tick, 0.0, [Point::new(0.0, place(100.0))]).with_t(DataTime::from_millis(start)),
        _ => Movement::v1([place(100.0)]),
    };
    Message::new(format!("player-{player}"), movement)
}

/// Plays these ticks, with jitter and loss. Gives the count of allocations and the growth in bytes.
fn play(players: &mut RemotePlayers, count: u32, ticks: std::ops::Range<u32>) -> (u64, i64) {
    let mut total = (0, 0);
    for tick in ticks {
        let messages = Vec::from_iter(
            (0..count).filter(|player| (player + tick) % 37 > 0).map(|player| message(player, tick)),
        );
        let now = LocalTime::from_millis(f64::from(tick) * 100.0 + f64::from(tick * 7 % 40));
        let used = measure(|| {
            for message in &messages {
                players.ingest(message, now).unwrap();
            }
            assert!(players.advance(now).samples().count() >= messages.len());
            players.advance(now + 50.0);
        });
        total = (total.0 + used.count_total, total.1 + used.bytes_current);
    }
    total
}

#[test]
fn in_steady_state_nothing_is_allocated() {
    let mut players = RemotePlayers::default();
    play(&mut players, PLAYERS, 0..200);
    assert_eq!(play(&mut players, PLAYERS, 200..1200), (0, 0));
}

#[test]
fn a_player_takes_at_most_4_kib_and_no_more_after_a_day() {
    let mut players = RemotePlayers::default();
    let (_, first_minute) = play(&mut players, 4, 0..600);
    assert!(first_minute / 4 <= 4096, "{} bytes", first_minute / 4);
    assert_eq!(play(&mut players, 4, 600..864_000), (0, 0));
}

#[test]
fn frames_that_report_joins_cues_and_leaves_do_not_allocate() {
    let (mut players, mut changes) = (RemotePlayers::default(), 0);
    for tick in 0..200 {
        let now = LocalTime::from_millis(f64::from(tick) * 100.0);
        if tick < 100 {
            let newcomer = message(tick, tick);
            players.ingest(&newcomer, now).unwrap();
            players.cue(newcomer.id(), (), None, now).unwrap();
        } else if tick == 150 {
            (0..100).for_each(|player| players.leave(message(player, 0).id(), now));
        }
        assert_eq!(measure(|| changes += players.advance(now).changes().count()).count_total, 0);
    }
    assert_eq!(changes, 300);
}
