//! The nine numbers of a `T=` as they were recorded, before the reference point is added.

use super::bytes::Reader;
use super::{Fields, Transform, attitude};
use crate::DataTime;
use crate::anchor::{Anchor, Blend, Difference, short_way};

const LON: usize = 0;
const ATTITUDE: std::ops::Range<usize> = 3..6;
const HEADING: usize = 8;

/// For a `T=` with this many fields, returns the index of each among the nine.
pub(super) fn field_indices(fields: usize) -> Option<&'static [usize]> {
    match fields {
        3 => Some(&[0, 1, 2]),
        5 => Some(&[0, 1, 2, 6, 7]),
        6 => Some(&[0, 1, 2, 3, 4, 5]),
        9 => Some(&[0, 1, 2, 3, 4, 5, 6, 7, 8]),
        _ => None,
    }
}

/// Differences between larger numbers, and their squares, could overflow.
pub(super) fn is_usable(number: f64) -> bool {
    number.abs() <= 1e100
}

/// What a recording adds to every longitude and latitude.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Reference {
    pub lon: f64,
    pub lat: f64,
}

impl Reference {
    /// Returns the coordinate that this global property sets, if any.
    fn part(&mut self, key: &str) -> Option<&mut f64> {
        match key {
            "ReferenceLongitude" => Some(&mut self.lon),
            "ReferenceLatitude" => Some(&mut self.lat),
            _ => None,
        }
    }

    pub fn is_set_by(key: &str) -> bool {
        Self::default().part(key).is_some()
    }

    pub fn set(&mut self, key: &str, value: &str) {
        if let (Some(part), Ok(value)) = (self.part(key), value.parse()) {
            *part = value;
        }
    }
}

/// The last recorded value of each field, or 0 if it was never recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct RawTransform {
    values: [f64; 9],
    given: u16,
}

impl RawTransform {
    #[inline]
    pub fn merge(&mut self, fields: Fields<'_>) {
        for (index, value) in fields.given() {
            self.values[index] = value;
        }
        self.given |= fields.mask();
    }

    pub fn fields(&self) -> [Option<f64>; 9] {
        std::array::from_fn(|index| (self.given >> index & 1 == 1).then_some(self.values[index]))
    }

    /// Like `fields`, but always with a position, because some readers reject an object without one.
    pub fn fields_with_position(&self) -> [Option<f64>; 9] {
        Self { given: self.given | 0b111, ..*self }.fields()
    }

    pub fn transform(&self, reference: Reference) -> Transform {
        let [_, _, _, roll, pitch, yaw, u, v, heading] = self.fields();
        let (lon, lat) = (reference.lon + self.values[LON], reference.lat + self.values[1]);
        let lon = if lon.abs() > 180.0 { short_way(lon, 360.0) } else { lon };
        Transform { lon, lat, alt: self.values[2], roll, pitch, yaw, u, v, heading }
    }

    fn attitude(&self) -> attitude::Euler {
        std::array::from_fn(|axis| self.values[ATTITUDE.start + axis])
    }
}

impl Difference for RawTransform {
    type Offset = [f64; 9];

    fn minus(&self, other: &Self) -> Self::Offset {
        std::array::from_fn(|index| {
            let change = self.values[index] - other.values[index];
            let is_angle = index == LON || index == HEADING || ATTITUDE.contains(&index);
            if is_angle { short_way(change, 360.0) } else { change }
        })
    }

    fn plus(&self, offset: &Self::Offset, share: f64) -> Self {
        Self { values: std::array::from_fn(|index| self.values[index] + offset[index] * share), ..*self }
    }
}

impl Blend for RawTransform {
    fn blend(&self, to: &Self, share: f64) -> Self {
        if share == 0.0 {
            return *self;
        }
        let mut blended = self.plus(&to.minus(self), share);
        if self.values[HEADING] >= 0.0 && to.values[HEADING] >= 0.0 {
            blended.values[HEADING] = blended.values[HEADING].rem_euclid(360.0);
        }
        if self.attitude() != to.attitude() {
            blended.values[ATTITUDE].copy_from_slice(&attitude::slerp(self.attitude(), to.attitude(), share));
        }
        blended
    }
}

pub(super) fn write_anchor(bytes: &mut Vec<u8>, anchor: &Anchor<RawTransform>) {
    bytes.extend(anchor.at.as_millis().to_le_bytes());
    bytes.extend(anchor.value.given.to_le_bytes());
    bytes.extend(anchor.value.fields().into_iter().flatten().flat_map(f64::to_le_bytes));
}

pub(super) fn read_anchor(reader: &mut Reader<'_>) -> Option<Anchor<RawTransform>> {
    let (at, mut value) = (DataTime::from_millis(reader.f64()?), RawTransform::default());
    value.merge(Fields::read(reader)?);
    Some(Anchor { at, value })
}
