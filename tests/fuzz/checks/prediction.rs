//! The packets between a predictor and its authority.

use std::collections::BTreeMap;

use sync_core::prediction::{Authority, PredictionConfig, Predictor, Step, Tick};
use sync_core::{LocalTime, Pose};

struct Rail;

impl Step for Rail {
    /// The position, and fields of any shape for the comparison to walk through.
    type State = (f64, serde_json::Value);
    type Input = BTreeMap<String, f64>;

    fn step(&mut self, state: &mut Self::State, input: &Self::Input, tick: &mut Tick) {
        assert!(input.values().all(|number| number.is_finite()));
        state.0 += input.get("run").map_or(0.0, |run| run.clamp(-1.0, 1.0)) * tick.dt_secs();
    }

    fn pose(state: &Self::State) -> Pose {
        Pose::new(state.0, 0.0)
    }
}

/// Any bytes go to either end, among the real packets. No client can move faster than a unit a second.
pub fn prediction(input: &[u8]) {
    let mut me = Predictor::<Rail>::new(Default::default(), PredictionConfig::default());
    let mut player = Authority::<Rail>::new(Default::default(), PredictionConfig::default());
    let mut now = LocalTime::default();
    for (action, bytes) in super::steps(input).chain([(0, input), (1, input)]) {
        now = now + super::wait_ms(action);
        _ = if action % 2 == 0 { player.receive(bytes) } else { me.receive(bytes) };

        // A made-up state may be too large to write again, or leave the range of poses.
        if let Ok(pose) = me.advance(&mut Rail, now, || [("run".into(), 1.0)].into()) {
            assert!(pose.position().x.is_finite());
        }
        while let Some(packet) = me.poll() {
            assert!(packet.len() < 1000);
            _ = player.receive(&packet);
        }
        player.advance(&mut Rail, now).unwrap();
        if let Some(packet) = player.poll().filter(|_| action & 2 == 0) {
            me.receive(&packet).unwrap();
        }
        assert!(player.state().0.abs() <= now.as_secs() * 1.01 + 0.2);
        assert!(player.stats().backlog <= 6 && me.stats().pending_inputs <= 120);
    }
}
