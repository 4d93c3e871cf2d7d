//! The whole way from an emitter, through the relay, to the rendered position.

use sync_core::{EmitterConfig, Movement, Pacing, Vec2};
use sync_lab::{Bot, BotStyle, Link, Score, Trajectory, Walker};

use crate::network::*;

/// What a relay of version 0.1.0 forwards.
fn without_new_keys(movement: Movement) -> Movement {
    let mut json = serde_json::to_value(movement).unwrap();
    json["moveInfo"].as_object_mut().unwrap().retain(|key, _| key != "forecast" && key != "history");
    serde_json::from_value(json).unwrap()
}

/// Two keyboard players watch each other for two minutes, the second one over `link`. Then both stop, and
/// must be drawn where they stand. Returns the score of what each saw.
fn play(link: Link, pacing: Pacing, forward: fn(Movement) -> Movement) -> Score {
    let (mut network, ids) = (Network::of(&[]), ["bot-1", "bot-2"]);
    let mut bots = [1, 2].map(|seed| Bot::new(BotStyle::Keyboard, seed));
    for (bot, link) in bots.iter_mut().zip([Link::PERFECT, link]) {
        bot.walker_mut().set_config(EmitterConfig::builder().pacing(pacing).build().unwrap());
        network.join(named("bot"), Some(link));
    }
    let (mut truth, mut drawn): ([Trajectory; 2], [Trajectory; 2]) = Default::default();
    network.run(120_000.0, |network| {
        for (index, bot) in bots.iter_mut().enumerate() {
            network.act(index, |session, now| {
                bot.step(now).unwrap().for_each(|sent| session.send(&forward(sent), now).unwrap());
            });
            truth[index].push(network.clock(), bot.position());
            if let Some(position) = network.peers[1 - index].sees(ids[index]).filter(|_| network.now > 3000.0)
            {
                drawn[index].push(network.clock(), position);
            }
        }
    });
    bots.iter_mut().for_each(|bot| bot.walker_mut().steer(Vec2::ZERO));
    network.run(3000.0, |network| {
        for (index, bot) in bots.iter_mut().enumerate() {
            network.act(index, |session, now| {
                bot.walker_mut()
                    .step(now)
                    .unwrap()
                    .for_each(|sent| session.send(&forward(sent), now).unwrap());
            });
        }
    });
    for (index, bot) in bots.iter().enumerate() {
        assert!(network.peers[1 - index].sees(ids[index]).unwrap().distance(bot.position()) < 0.02);
    }
    let scores = [0, 1].map(|index| Score::measure(&drawn[index], &truth[index], Walker::SPEED).unwrap());
    Score::combine(&scores).unwrap()
}

#[test]
fn on_a_perfect_link_the_lag_is_at_most_50_ms() {
    let score = play(Link::PERFECT, Pacing::Forecast, |movement| movement);
    println!("{score:.1?}");
    assert!(score.lag_ms <= 50.0 && score.jumps == 0);
}

#[test]
fn behind_a_relay_that_strips_forecasts_nobody_jumps_and_the_lag_is_near_that_of_steady_pacing() {
    for link in [Link::PERFECT, Link::MOBILE] {
        let [steady, stripped] =
            [Pacing::Steady, Pacing::Forecast].map(|pacing| play(link, pacing, without_new_keys));
        println!("steady {steady:.1?}\nstripped {stripped:.1?}");
        assert!(
            stripped.jumps == 0 && stripped.lag_ms <= steady.lag_ms + 60.0 && stripped.judder_pct <= 12.0
        );
    }
}
