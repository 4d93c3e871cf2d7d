//! What a sender counts: its messages in `seq`, and its teleports.

use crate::protocol::{Movement, SeqGate, SeqOrder};
use crate::time::LocalTime;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Numbering {
    gate: SeqGate,
    /// How often `seq` has risen, and the least that it rose by.
    stride: Option<(u8, u32)>,
    teleports: Option<u32>,
}

impl Numbering {
    /// Gives `None` for a message that is old or repeated. Otherwise it also tells how many messages on
    /// from the last one it is.
    pub fn admit(&mut self, movement: &Movement, now: LocalTime) -> Option<(SeqOrder, u32)> {
        let order = self.gate.admit(movement, now)?;
        let SeqOrder::Follows(rise) = order else { return Some((order, 1)) };
        let (rises, stride) = self.stride.map_or((0, rise), |(rises, stride)| (rises, stride.min(rise)));
        self.stride = Some((rises.saturating_add(1), stride));
        // A `seq` that is shared with other players may always rise by more than one, with nothing lost
        // (`a_seq_that_is_shared_with_other_players_is_not_loss`).
        Some((order, if rises < 3 { rise } else { rise / stride }))
    }

    /// Whether the player has teleported since the last message.
    pub fn has_teleported(&mut self, movement: &Movement, order: SeqOrder) -> bool {
        movement.seq.is_some()
            && self.teleports.replace(movement.teleports).is_some_and(|count| count != movement.teleports)
            // A sender that restarts counts from 0 again.
            && (order != SeqOrder::Restarted || movement.teleports > 0)
    }
}
