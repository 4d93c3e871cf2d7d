//! The client: it predicts its own player, and interpolates the others.

use std::error::Error;
use std::time::Instant;

use sync_core::prediction::{PredictionConfig, Predictor};
use sync_core::{Pose, RemotePlayers};
use sync_net::{Client, Event};

use crate::rules::{Body, Rules, Stick};

pub struct Game {
    pub client: Client,
    pub me: Predictor<Rules>,
    pub others: RemotePlayers,
    started: Instant,
}

impl Game {
    pub fn new(client: Client) -> Self {
        let me = Predictor::new(Body::default(), PredictionConfig::default());
        Self { client, me, others: RemotePlayers::default(), started: Instant::now() }
    }

    /// Returns where to draw the local player.
    pub fn frame(&mut self, stick: Stick) -> Result<Pose, Box<dyn Error>> {
        let now = self.started.elapsed().into();
        for event in self.client.poll(now) {
            match event {
                Event::State { data, .. } => self.me.receive(&data)?,
                Event::Disconnected { reason, .. } => return Err(reason.to_string().into()),
                event => event.apply_to(&mut self.others)?,
            }
        }
        self.others.advance(now);

        let pose = self.me.advance(&mut Rules, now, || stick.clone())?;
        while let Some(packet) = self.me.poll() {
            self.client.send_input(&packet)?;
        }
        if let Some(warning) = self.me.take_warning() {
            eprintln!("{warning}");
        }
        Ok(pose)
    }
}
