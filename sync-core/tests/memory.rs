//! What `ingest` and `advance` ask of the allocator.

use allocation_counter::measure;
use sync_core::*;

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
fn play(players: &mut RemotePlayers, cast: &[u32], ticks: std::ops::Range<u32>) -> (u64, i64) {
    let mut total = (0, 0);
    for tick in ticks {
        let messages = Vec::from_iter(
            cast.iter()
                .copied()
                .filter(|player| (player + tick) % 37 > 0)
                .map(|player| message(player, tick)),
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
    let (mut players, cast) = (RemotePlayers::default(), Vec::from_iter(0..20));
    play(&mut players, &cast, 0..200);
    assert_eq!(play(&mut players, &cast, 200..1200), (0, 0));
}

#[test]
fn each_kind_of_player_takes_at_most_4_kib() {
    for kind in 0..4 {
        let cast = Vec::from_iter((0..100).map(|player| 4 * player + kind));
        let (_, bytes) = play(&mut RemotePlayers::default(), &cast, 0..300);
        println!("kind {kind}: {} bytes a player", bytes / 100);
        assert!(bytes / 100 <= 4096);
    }
}

#[test]
fn memory_is_flat_over_a_day() {
    let mut players = RemotePlayers::default();
    play(&mut players, &[0, 1, 2, 3], 0..600);
    assert_eq!(play(&mut players, &[0, 1, 2, 3], 600..864_000), (0, 0));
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

#[test]
fn frames_that_report_data_and_projectiles_do_not_allocate() {
    let (mut players, mut changes) = (RemotePlayers::<(), u32>::with_data(Config::default()), 0);
    let ids = Vec::from_iter((0..100).map(|player| player.to_string()));
    for tick in 0..200 {
        let now = LocalTime::from_millis(f64::from(tick) * 100.0);
        if tick < 100 {
            let state =
                EntityState::new((f64::from(tick), 0.0)).with_data(tick).with_animation(&ids[tick as usize]);
            players
                .snapshot(ids.iter().map(|id| (id, state.clone())), SnapshotOptions::default(), now)
                .unwrap();
            players.launch(&format!("shot {tick}"), Projectile::new((0, 0), (9, 9)).by("7"), now).unwrap();
        }
        assert_eq!(measure(|| changes += players.advance(now).changes().count()).count_total, 0);
    }
    assert!(changes > 19_000);
}
