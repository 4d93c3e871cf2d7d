use proptest::collection::vec;
use proptest::prelude::*;
use sync_core::*;

use crate::seeded;

/// Where the messages put the player at `time`: on the last that had begun by then.
fn told(messages: &[Movement], time: f64) -> Vec2 {
    let start = |movement: &Movement| movement.t().unwrap().as_millis();
    let movement = messages.iter().rfind(|movement| start(movement) <= time).unwrap();
    let (offset, points) = (time - start(movement), movement.points());
    match points.array_windows().find(|[_, to]| offset <= to.offset_ms()) {
        Some([from, to]) => {
            let (a, b) = (from.pose().position(), to.pose().position());
            a + (b - a) * ((offset - from.offset_ms()) / (to.offset_ms() - from.offset_ms()))
        }
        None => points[points.len() - 1].pose().position(),
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_recorded_pose_is_told_within_the_tolerance_at_its_own_instant(
        runs in vec((prop_oneof![Just((0.0, 0.0)), (-0.5..0.5, -0.5..0.5)], vec(1.0..40.0, 1..30)), 1..12),
        tolerance in 0.0..4.0,
        send_hz in 2.0..60.0,
    ) {
        let mut emitter = Emitter::new(EmitterConfig::builder().tolerance(tolerance).send_hz(send_hz).build()?);
        let (mut recorded, mut messages) = (vec![(0.0, Vec2::ZERO)], Vec::new());
        for (velocity, frames) in runs.into_iter().chain([((0.0, 0.0), vec![40.0; 60])]) {
            for frame in frames {
                let (time, place) = recorded[recorded.len() - 1];
                recorded.push((time + frame, place + Vec2::from(velocity) * frame));
            }
        }
        for &(time, place) in &recorded {
            emitter.record(place, LocalTime::from_millis(time))?;
            messages.extend(emitter.poll(LocalTime::from_millis(time)));
        }
        for message in &messages {
            prop_assert_eq!(&Movement::from_msgpack(&message.to_msgpack())?, message);
        }
        for (time, place) in recorded {
            prop_assert!(told(&messages, time).distance(place) <= tolerance + 1e-6, "at {}", time);
        }
    }
}
