//! The user while the server moves them: a predictor here, and an authority across the link.

use std::rc::Rc;

use sync_core::prediction::{PredictionConfig, Predictor, PredictorStats, Step};
use sync_core::{EmitterConfig, LocalTime, Pose, Vec2};
use sync_net::Client;
use sync_relay::Relay;

use super::avatar::Avatar;
use super::packets::PacketLog;
use super::rules::{Body, Command, Rules, in_arena, pair};
use super::server::Server;

/// In px/s. It carries the player about 150 px.
const KNOCK_BACK: f64 = 600.0;

pub struct ServerMoved {
    /// Where the server has the user at this moment.
    pub on_server: Avatar,
    pub predicted: Pose,
    predictor: Predictor<Rules>,
    stick: Vec2,
    aim: f64,
    /// A click that no step has taken yet.
    click: Option<Vec2>,
    server: Server,
}

impl ServerMoved {
    pub fn new(relay: Rc<Relay>, pose: Pose) -> Self {
        let aim = pose.angle().unwrap_or_default();
        let body = Body { position: pair(pose.position()), aim, ..Body::default() };
        Self {
            on_server: Avatar::default(),
            predicted: pose,
            predictor: Predictor::new(body.clone(), PredictionConfig::default()),
            stick: Vec2::ZERO,
            aim,
            click: None,
            server: Server::new(relay, body),
        }
    }

    pub fn stats(&self) -> PredictorStats {
        self.predictor.stats()
    }

    pub fn destination(&self) -> Option<Vec2> {
        self.predictor.state().destination.map(Vec2::from)
    }

    pub fn set_config(&mut self, config: EmitterConfig) {
        self.server.authority.set_emitter_config(config);
    }

    pub fn steer(&mut self, stick: Vec2, aim: Option<f64>, click: Option<Vec2>) {
        (self.stick, self.aim, self.click) = (stick, aim.unwrap_or(self.aim), click.or(self.click));
    }

    pub fn teleport(&mut self, to: Vec2) {
        self.server.authority.teleport(|body| (body.position, body.destination) = (pair(in_arena(to)), None));
    }

    /// `direction` has a length of 1.
    pub fn knock_back(&mut self, direction: Vec2) {
        self.server.authority.edit(|body| body.push = pair(direction * KNOCK_BACK));
    }

    pub fn receive(&mut self, packet: &[u8]) -> anyhow::Result<()> {
        Ok(self.predictor.receive(packet)?)
    }

    /// Runs one frame of the client, and one tick of the server.
    pub fn step(&mut self, client: &mut Client, log: &mut PacketLog, now: LocalTime) -> anyhow::Result<()> {
        let (stick, made_ms) = ((self.stick.x as f32, self.stick.y as f32), now.as_millis() as u32);
        let command = || Command(stick, self.aim as f32, self.click.take().map(pair), made_ms);
        // The server would drop the inputs from before the connection, which would show as a correction.
        if self.predictor.server_state().is_some() {
            self.predicted = self.predictor.advance(&mut Rules::default(), now, command)?;
        }
        while let Some(packet) = self.predictor.poll() {
            client.send_input(&packet)?;
        }
        self.server.tick(log)?;
        self.on_server.show_pose(&Rules::pose(self.server.authority.state()), now);
        Ok(())
    }
}
