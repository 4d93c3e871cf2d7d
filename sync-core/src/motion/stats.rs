//! What a game can show about a link and a sender, for a debug overlay.

use crate::anchor::Vec2;
use crate::config::Silence;

/// The network statistics of one player, or of everybody.
///
/// For everybody, the counts are totals that include players who have left, and `delay_ms` and
/// `jitter_ms` are means over those who are there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// How far the playhead is meant to stay behind the newest data that could have arrived. The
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
    /// Hard snaps, teleports included.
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

/// One player's inner state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// The points that have been shown and are still kept, oldest first.
    pub shown: Vec<Vec2>,
    /// The points yet to be shown, in order.
    pub scheduled: Vec<Vec2>,
    /// What is drawn minus what the data says.
    pub correction: Vec2,
    /// How the player's sender was classified. It is `None` until their first message.
    pub sender: Option<SenderProfile>,
}

/// What has been learned about how one player's messages are sent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SenderProfile {
    /// What the last message was taken for.
    pub kind: MessageKind,
    /// What gave the last message its time.
    pub time_source: TimeSource,
    /// Milliseconds for each unit of `t`. It is 1 for a clock in milliseconds, and 1,000 for one in seconds.
    pub ms_per_t: f64,
    /// The usual time between the messages of a moving player.
    pub interval_ms: f64,
    /// What the sender's silence is taken to mean. It is [`Silence::Auto`] until that is known.
    pub silence: Silence,
    /// The highest speed that the player has lately kept up, in px/s.
    pub top_speed: f64,
}

/// What a message is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageKind {
    /// The latest stretch of a stream, with a time for each point.
    StreamedPath,
    /// Positions of a stream, with no times of their own.
    Snapshots,
    /// A timed path that was sent ahead. It ends where it ends.
    PlannedPath,
    /// V1 points that are walked through at the configured speed.
    Waypoints,
    /// Waypoints that are walked after all else, and never cause a snap.
    CutScene,
}

impl MessageKind {
    pub(super) fn is_stream(self) -> bool {
        matches!(self, Self::StreamedPath | Self::Snapshots)
    }
}

/// What gives a message its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeSource {
    /// Its `t`.
    Timestamp,
    /// Its place in the stream: its `seq`, or else the count of messages.
    Sequence,
    /// The time at which it arrived.
    Arrival,
}
