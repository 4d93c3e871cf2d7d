//! Interpolates between two attitudes along the shortest arc.

/// Roll, pitch and yaw in degrees, applied in the order yaw, pitch, roll.
pub(super) type Euler = [f64; 3];

type Quaternion = [f64; 4];

/// When the sine of the pitch exceeds this, roll and yaw cannot be told apart (gimbal lock).
const GIMBAL_LOCK_SINE: f64 = 1.0 - 1e-12;

/// A `share` above 1 extrapolates at the same rate.
pub(super) fn slerp(from: Euler, to: Euler, share: f64) -> Euler {
    let (a, b) = (quaternion(from), quaternion(to));
    let dot: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
    let angle = dot.abs().min(1.0).acos();
    if angle < 1e-7 {
        return from;
    }
    let [of_a, of_b] = [1.0 - share, share].map(|share| (share * angle).sin() / angle.sin());
    let [roll, pitch, yaw] = euler(std::array::from_fn(|i| of_a * a[i] + of_b * dot.signum() * b[i]));
    // Keep the recording's convention: most count yaw from 0 to 360, and some from -180 to 180.
    [roll, pitch, if from[2] >= 0.0 && to[2] >= 0.0 { yaw.rem_euclid(360.0) } else { yaw }]
}

fn quaternion(euler: Euler) -> Quaternion {
    let [(sr, cr), (sp, cp), (sy, cy)] = euler.map(|degrees| (degrees.to_radians() / 2.0).sin_cos());
    [
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    ]
}

fn euler([w, x, y, z]: Quaternion) -> Euler {
    let pitch_sine = 2.0 * (w * y - z * x);
    if pitch_sine.abs() > GIMBAL_LOCK_SINE {
        return [0.0, 90.0_f64.copysign(pitch_sine), 2.0 * (z * w.signum()).atan2(w.abs()).to_degrees()];
    }
    let roll = (2.0 * (w * x + y * z)).atan2(1.0 - 2.0 * (x * x + y * y));
    let yaw = (2.0 * (w * z + x * y)).atan2(1.0 - 2.0 * (y * y + z * z));
    [roll, pitch_sine.asin(), yaw].map(f64::to_degrees)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn degrees_apart(a: Euler, b: Euler) -> f64 {
        let dot: f64 = quaternion(a).iter().zip(quaternion(b)).map(|(a, b)| a * b).sum();
        2.0 * dot.abs().min(1.0).acos().to_degrees()
    }

    #[test]
    fn crosses_north_the_short_way() {
        assert!((slerp([0.0, 0.0, 350.0], [0.0, 0.0, 10.0], 0.25)[2] - 355.0).abs() < 1e-9);
        assert!((slerp([0.0, 0.0, -10.0], [0.0, 0.0, 10.0], 0.25)[2] + 5.0).abs() < 1e-9);
    }

    #[test]
    fn a_loop_passes_through_the_vertical() {
        for sign in [1.0, -1.0] {
            let top = slerp([0.0, 80.0 * sign, 30.0], [180.0, 80.0 * sign, 210.0], 0.5);
            assert!(degrees_apart(top, [0.0, 90.0 * sign, 30.0]) < 1e-3, "{top:?}");
        }
    }
}
