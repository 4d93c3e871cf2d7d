//! A thousand more players.

use std::time::Instant;

use sync_core::{LocalTime, Message, MotionState, RemotePlayers, Vec2};
use sync_lab::{Bot, BotStyle, Carrier, Fault};

use super::settings::Settings;

pub const SIZE: usize = 1000;

pub struct Crowd {
    /// Where each player is drawn, in a stable order.
    pub drawn: Vec<(Vec2, MotionState)>,
    /// What `advance` takes for all of them, smoothed.
    pub advance_micros: f64,
    bots: Vec<(String, Bot)>,
    carrier: Carrier,
    in_flight: Vec<(LocalTime, Message)>,
    players: RemotePlayers,
}

impl Crowd {
    pub fn start(settings: &Settings) -> anyhow::Result<Self> {
        let styles = [BotStyle::Keyboard, BotStyle::Steering, BotStyle::Clicking].into_iter().cycle();
        let bots = styles
            .zip(100..)
            .map(|(style, seed)| (seed.to_string(), Bot::new(style, seed)))
            .take(SIZE)
            .collect();
        let mut crowd = Self {
            drawn: vec![],
            advance_micros: 0.0,
            bots,
            carrier: Carrier::new(settings.link, 1),
            in_flight: vec![],
            players: RemotePlayers::default(),
        };
        crowd.apply(settings)?;
        Ok(crowd)
    }

    pub fn apply(&mut self, settings: &Settings) -> anyhow::Result<()> {
        self.carrier.set_link(settings.link);
        self.players.set_config(settings.sdk.clone());
        let config = settings.emitter(settings.version)?;
        self.bots.iter_mut().for_each(|(_, bot)| bot.walker_mut().set_config(config.clone()));
        Ok(())
    }

    pub fn inject(&mut self, fault: Fault, now: LocalTime) {
        self.carrier.inject(fault, now.as_millis());
    }

    pub fn update(&mut self, now: LocalTime) -> anyhow::Result<()> {
        for (id, bot) in &mut self.bots {
            for movement in bot.step(now)? {
                self.in_flight.extend(
                    self.carrier
                        .carry(now.as_millis())
                        .map(|at| (LocalTime::from_millis(at), Message::new(id.as_str(), movement))),
                );
            }
        }
        for (at, message) in self.in_flight.extract_if(.., |(at, _)| *at <= now) {
            self.players.ingest(&message, at)?;
        }
        let started = Instant::now();
        let frame = self.players.advance(now);
        self.advance_micros += 0.05 * (started.elapsed().as_secs_f64() * 1e6 - self.advance_micros);
        self.drawn.clear();
        self.drawn.extend(frame.samples().map(|sample| (sample.position, sample.motion_state)));
        Ok(())
    }
}
