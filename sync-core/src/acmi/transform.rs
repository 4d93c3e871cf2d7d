//! An object's position and attitude.

/// An object's position and attitude. A field that the recording never gave is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// Degrees east. When read, it includes the recording's reference point.
    pub lon: f64,
    /// Degrees north. When read, it includes the recording's reference point.
    pub lat: f64,
    /// Metres above mean sea level.
    pub alt: f64,
    /// Degrees, positive with the right wing down.
    pub roll: Option<f64>,
    /// Degrees, positive with the nose up.
    pub pitch: Option<f64>,
    /// Degrees clockwise from true north.
    pub yaw: Option<f64>,
    /// x on the simulator's own flat map.
    pub u: Option<f64>,
    /// y on the simulator's own flat map.
    pub v: Option<f64>,
    /// Degrees clockwise from the flat map's north.
    pub heading: Option<f64>,
}

impl Transform {
    /// A position, in degrees, degrees and metres.
    pub fn new(lon: f64, lat: f64, alt: f64) -> Self {
        Self { lon, lat, alt, ..Self::default() }
    }

    /// With an attitude, in degrees.
    pub fn with_attitude(self, roll: f64, pitch: f64, yaw: f64) -> Self {
        Self { roll: Some(roll), pitch: Some(pitch), yaw: Some(yaw), ..self }
    }

    /// With a position on the flat map.
    pub fn with_uv(self, u: f64, v: f64) -> Self {
        Self { u: Some(u), v: Some(v), ..self }
    }

    /// With a heading on the flat map.
    pub fn with_heading(self, heading: f64) -> Self {
        Self { heading: Some(heading), ..self }
    }

    pub(super) fn fields(&self) -> [Option<f64>; 9] {
        let Self { lon, lat, alt, roll, pitch, yaw, u, v, heading } = *self;
        [Some(lon), Some(lat), Some(alt), roll, pitch, yaw, u, v, heading]
    }
}
