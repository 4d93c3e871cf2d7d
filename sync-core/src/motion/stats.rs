//! Figures about the link that a game can show.

/// How one player's data has come, or everybody's.
///
/// For everybody, the counts are totals that include players who have left, and `delay_ms` and
/// `jitter_ms` are means over those who are there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// How far the picture is meant to stay behind the newest data that could have arrived. The
    /// link's quickest transit comes on top of it.
    pub delay_ms: f64,
    /// How much later than the quickest the median message comes.
    pub jitter_ms: f64,
    /// Messages accepted.
    pub messages: u64,
    /// Gaps in `seq`: messages that never came, or came after a later one.
    pub lost_messages: u64,
    /// Messages dropped as repeated or overtaken.
    pub stale_messages: u64,
    /// Time spent past the newest data.
    pub extrapolating_ms: f64,
    /// Cuts, teleports included.
    pub snaps: u64,
}

impl Stats {
    /// The share of messages that were lost, from 0 to 1.
    pub fn loss(&self) -> f64 {
        self.lost_messages as f64 / self.lost_messages.saturating_add(self.messages).max(1) as f64
    }

    pub(super) fn add_counts(&mut self, other: &Self) {
        self.messages += other.messages;
        self.lost_messages = self.lost_messages.saturating_add(other.lost_messages);
        self.stale_messages += other.stale_messages;
        self.extrapolating_ms += other.extrapolating_ms;
        self.snaps += other.snaps;
    }
}
