use serde::{Deserialize, Serialize};
use sync_core::prediction::*;
use sync_core::*;

pub const FRAME_MS: f64 = 1000.0 / 60.0;
pub const SPEED: f64 = 200.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub x: f64,
    /// What is left of a knock-back, in units a second.
    pub push: f64,
    pub steps: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    pub run: f64,
    /// Tells the inputs apart. The neutral one has 0.
    pub id: u32,
    pub padding: String,
}

#[derive(Default)]
pub struct Rail {
    /// The ids of the inputs that were run, without replays and neutral steps.
    pub ran: Vec<u32>,
    /// Added to the speed. A test gives the two ends different ones.
    pub wind: f64,
    /// A player who passes it is put back at 0.
    pub portal: Option<f64>,
}

impl Step for Rail {
    type State = Body;
    type Input = Keys;

    fn step(&mut self, body: &mut Body, keys: &Keys, tick: &mut Tick) {
        body.x += (keys.run.clamp(-1.0, 1.0) * SPEED + body.push + self.wind) * tick.dt_secs();
        body.push -= body.push.clamp(-40.0, 40.0);
        body.steps += 1;
        if self.portal.is_some_and(|portal| body.x > portal) {
            body.x = 0.0;
            tick.teleport();
        }
        if !tick.is_replay() && !tick.is_neutral() {
            self.ran.push(keys.id);
        }
    }

    fn pose(body: &Body) -> Pose {
        Pose::new(body.x, 0.0)
    }
}

pub fn config() -> PredictionConfig {
    PredictionConfig::builder().step_hz(30).build().unwrap()
}

/// One direction of a link.
pub struct Wire {
    /// For each packet in turn, the delay of each copy that arrives. It repeats.
    pub fates: Vec<Vec<f64>>,
    /// Nothing arrives before this time.
    pub stalled_until: f64,
    pub sent: usize,
    in_flight: Vec<(f64, Vec<u8>)>,
}

impl Wire {
    fn new() -> Self {
        Self { fates: vec![vec![45.0]], stalled_until: 0.0, sent: 0, in_flight: Vec::new() }
    }

    fn send(&mut self, packet: Vec<u8>, now: f64) {
        assert!(packet.len() < 1000);
        for delay in &self.fates[self.sent % self.fates.len()] {
            self.in_flight.push((now + delay, packet.clone()));
        }
        self.sent += 1;
    }

    fn arrivals(&mut self, now: f64) -> Vec<Vec<u8>> {
        self.in_flight.sort_by(|a, b| a.0.total_cmp(&b.0));
        let arrived = self.in_flight.extract_if(.., |(at, _)| at.max(self.stalled_until) <= now);
        arrived.map(|(_, packet)| packet).collect()
    }
}

pub struct Rig {
    pub me: Predictor<Rail>,
    pub player: Authority<Rail>,
    pub client: Rail,
    pub server: Rail,
    pub up: Wire,
    pub down: Wire,
    pub now: f64,
    pub clock_rate: f64,
    /// The client has no frame before this time.
    pub hidden_until: f64,
    pub keys: Keys,
    /// The client's x on each frame.
    pub drawn: Vec<f64>,
    pub movements: Vec<Movement>,
}

impl Rig {
    pub fn new() -> Self {
        Self {
            me: Predictor::new(Body::default(), config()),
            player: Authority::new(Body::default(), config()),
            client: Rail::default(),
            server: Rail::default(),
            up: Wire::new(),
            down: Wire::new(),
            now: 0.0,
            clock_rate: 1.0,
            hidden_until: 0.0,
            keys: Keys::default(),
            drawn: Vec::new(),
            movements: Vec::new(),
        }
    }

    /// A player who has joined, and runs to the right.
    pub fn running() -> Self {
        let mut rig = Self::new();
        rig.play(500.0);
        rig.keys.run = 1.0;
        rig.play(500.0);
        rig.drawn.clear();
        rig
    }

    pub fn play(&mut self, millis: f64) {
        for _ in 0..(millis / FRAME_MS).round() as usize {
            self.now += FRAME_MS;
            self.client_frame();
            self.server_tick();
        }
    }

    fn client_frame(&mut self) {
        self.down.arrivals(self.now).iter().for_each(|packet| self.me.receive(packet).unwrap());
        if self.now < self.hidden_until {
            return;
        }
        let input = || {
            self.keys.id += 1;
            self.keys.clone()
        };
        let clock = LocalTime::from_millis(7e6 + self.now * self.clock_rate);
        self.drawn.push(self.me.advance(&mut self.client, clock, input).unwrap().position().x);
        while let Some(packet) = self.me.poll() {
            self.up.send(packet, self.now);
        }
    }

    fn server_tick(&mut self) {
        self.up.arrivals(self.now).iter().for_each(|packet| self.player.receive(packet).unwrap());
        self.player.advance(&mut self.server, LocalTime::from_millis(self.now)).unwrap();
        if let Some(packet) = self.player.poll() {
            self.down.send(packet, self.now);
        }
        self.movements.extend(self.player.movements());
    }

    /// The highest speed between two frames, since `drawn` was cleared.
    pub fn top_speed(&self) -> f64 {
        self.drawn.array_windows().map(|[a, b]| (b - a).abs() / FRAME_MS * 1000.0).fold(0.0, f64::max)
    }

    /// The corrections in the next stretch of play.
    pub fn corrections_in(&mut self, millis: f64) -> u64 {
        let before = self.me.stats().corrections;
        self.play(millis);
        self.me.stats().corrections - before
    }

    /// Lets go of the keys, and checks that both ends come to rest at the place that is drawn.
    #[track_caller]
    pub fn assert_settles(&mut self) {
        self.keys.run = 0.0;
        self.play(2000.0);
        let truth = self.player.state().x;
        assert_eq!((self.me.state().x, self.drawn.last()), (truth, Some(&truth)));
        assert_eq!(self.me.take_warning(), None);
    }
}
