//! A shot, and how it travels in a game message.

use sync_core::{Pose, Vec2};

/// The distance from a player's centre to the end of their gun, in px.
pub const MUZZLE: f64 = 39.0;

/// A shot is drawn from where it was truly fired, so it only leaves the muzzle if it is shown on time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub from: Vec2,
    pub direction: Vec2,
}

pub fn unit(radians: f64) -> Vec2 {
    Vec2::new(radians.cos(), radians.sin())
}

pub fn bearing(toward: Vec2) -> f64 {
    toward.y.atan2(toward.x)
}

impl Shot {
    const TAG: [u8; 4] = *b"shot";

    pub fn fired_by(shooter: &Pose) -> Self {
        let direction = unit(shooter.angle().unwrap_or_default());
        Self { from: shooter.position() + direction * MUZZLE, direction }
    }

    pub fn encode(&self) -> Vec<u8> {
        let [x, y, angle] =
            [self.from.x, self.from.y, bearing(self.direction)].map(|part| (part as f32).to_le_bytes());
        [Self::TAG, x, y, angle].concat()
    }

    /// `None` for the messages of another game in the same room.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (&[Self::TAG, x, y, angle], []) = bytes.as_chunks() else { return None };
        let [x, y, angle] = [x, y, angle].map(|part| f64::from(f32::from_le_bytes(part)));
        (x + y + angle).is_finite().then(|| Self { from: Vec2::new(x, y), direction: unit(angle) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shot_reads_back_and_other_messages_do_not() {
        let shot = Shot::fired_by(&Pose::new(10.0, 20.0).with_angle(0.0));
        assert_eq!(Shot::decode(&shot.encode()), Some(shot));
        for other in [&b""[..], b"shot", b"chat: hello there", b"shot\xff\xff\xff\xff00000000"] {
            assert_eq!(Shot::decode(other), None);
        }
    }
}
