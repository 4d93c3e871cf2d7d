//! What a player costs each watcher. Batch headers and each final position's resend are counted too.

use sync_core::{EmitterConfig, Pacing};
use sync_lab::{Bot, BotStyle};

use crate::network::*;

const SECONDS: f64 = 120.0;

/// The bytes that one keyboard player costs a watcher, a second and an update, on a relay that is an hour old.
fn cost(players: usize, pacing: Pacing) -> (f64, f64) {
    let mut network = Network::of(&[]);
    network.now += 3_600_000.0;
    let mut bots = Vec::from_iter((1..=players as u64).map(|seed| Bot::new(BotStyle::Keyboard, seed)));
    for bot in &mut bots {
        bot.walker_mut().set_config(EmitterConfig::builder().pacing(pacing).build().unwrap());
        network.join(named("bot"), None);
    }
    let watcher = network.join(named("watcher"), None);
    network.run(SECONDS * 1000.0, |network| {
        for (index, bot) in bots.iter_mut().enumerate() {
            network.act(index, |session, now| {
                bot.step(now).unwrap().for_each(|sent| session.send(&sent, now).unwrap());
            });
        }
    });
    let watcher = &network.peers[watcher];
    let updates: usize = (1..=players).map(|number| watcher.heard(&format!("bot-{number}")).len()).sum();
    assert!(updates > 700 * players, "{updates} updates");
    let bytes = watcher.down.bytes as f64;
    (bytes / SECONDS / players as f64, bytes / updates as f64)
}

#[test]
fn forecasts_cost_at_most_1_6_times_the_bytes_of_steady_pacing() {
    for players in [1, 19] {
        let [steady, forecast] = [Pacing::Steady, Pacing::Forecast].map(|pacing| cost(players, pacing));
        println!(
            "{players} players, bytes a second and an update: steady {steady:.1?}, forecast {forecast:.1?}"
        );
        assert!(steady.1 <= 32.0 && forecast.0 <= 1.6 * steady.0);
    }
}

#[test]
fn a_standing_player_costs_nothing() {
    let mut network = Network::of(&["a", "watcher"]);
    network.walk(0, 4000.0, east_until(2000.0));
    let bytes = network.peers[1].down.bytes;
    network.walk(0, 20_000.0, east_until(2000.0));
    assert_eq!(network.peers[1].down.bytes, bytes);
}
