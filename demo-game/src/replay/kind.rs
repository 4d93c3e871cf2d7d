//! How much attention the viewer gives to each kind of object.

use sync_core::acmi::{Kind, Object};

use crate::ui::text;

pub trait Prominence {
    /// There are hundreds of these, so they get no label and no effect.
    fn is_clutter(&self) -> bool;
    fn flies(&self) -> bool;
}

impl Prominence for Kind {
    fn is_clutter(&self) -> bool {
        matches!(self, Self::Decoy | Self::Shell | Self::Debris)
    }

    fn flies(&self) -> bool {
        matches!(self, Self::Aircraft | Self::Helicopter | Self::Unknown)
    }
}

pub fn name_of(object: &Object) -> String {
    text::one_line(object.name(), 32)
}
