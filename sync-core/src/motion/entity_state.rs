//! What `set` and `snapshot` are given.

use crate::protocol::{Limits, MessageError, Pose};
use crate::time::DataTime;

/// What a server says of one entity at one moment. A pose or a position converts to one.
///
/// `D` is the game's own type for an entity's data. What a state leaves out keeps its last value.
#[derive(Clone, Debug)]
#[must_use]
pub struct EntityState<'a, D = ()> {
    pub(super) pose: Pose,
    pub(super) data: Option<D>,
    pub(super) animation: Option<&'a str>,
    pub(super) is_teleport: bool,
}

impl<'a, D> EntityState<'a, D> {
    /// An entity that is at `pose`.
    pub fn new(pose: impl Into<Pose>) -> Self {
        Self { pose: pose.into(), data: None, animation: None, is_teleport: false }
    }

    /// Adds the game's own data, such as a name, a skin and health. It is never blended, and comes out
    /// as [`Sample::data`](crate::Sample::data) once the drawn position has reached this moment.
    pub fn with_data(self, data: D) -> Self {
        Self { data: Some(data), ..self }
    }

    /// Adds the key of an animation, which comes out as [`Sample::animation`](crate::Sample::animation)
    /// in the same way.
    pub fn with_animation(self, key: &'a str) -> Self {
        Self { animation: Some(key), ..self }
    }

    /// With `true`, the entity was put here, and is moved at once.
    pub fn with_teleport(self, is_teleport: bool) -> Self {
        Self { is_teleport, ..self }
    }

    #[inline]
    pub(super) fn check(&self, id: &str, limits: &Limits) -> Result<(), MessageError> {
        limits.check_id("id", id)?;
        limits.check_id("animation", self.animation.unwrap_or_default())?;
        self.pose.check(limits)
    }
}

impl<T: Into<Pose>, D> From<T> for EntityState<'_, D> {
    fn from(pose: T) -> Self {
        Self::new(pose)
    }
}

/// How to take one snapshot.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SnapshotOptions<'a> {
    pub(super) t: Option<DataTime>,
    pub(super) remove_missing: bool,
    pub(super) group: &'a str,
}

impl Default for SnapshotOptions<'_> {
    fn default() -> Self {
        Self { t: None, remove_missing: true, group: "" }
    }
}

impl<'a> SnapshotOptions<'a> {
    /// Sets the server's time or tick, in any unit.
    pub fn t(self, t: DataTime) -> Self {
        Self { t: Some(t), ..self }
    }

    /// By default, an entity that the last snapshot had and this one lacks is removed. With `false` it
    /// stands still, which suits a server that lists only what has changed.
    pub fn remove_missing(self, remove_missing: bool) -> Self {
        Self { remove_missing, ..self }
    }

    /// Names the series that this snapshot belongs to, if the server sends several. Each has its own
    /// timeline, and removes only its own entities.
    pub fn group(self, group: &'a str) -> Self {
        Self { group, ..self }
    }
}
