//! `Limits`, one at a time.

use sync_core::Limits;

/// Any other name leaves them as they are.
pub fn with_limit(limits: Limits, name: &str, max: f64) -> Limits {
    let count = max as usize;
    match name {
        "maxMessageBytes" => limits.with_max_message_bytes(count),
        "maxPoints" => limits.with_max_points(count),
        "maxDurationMs" => limits.with_max_duration_ms(max),
        "maxNesting" => limits.with_max_nesting(count),
        "maxIdBytes" => limits.with_max_id_bytes(count),
        "maxCoordinate" => limits.with_max_coordinate(max),
        "maxAnchors" => limits.with_max_anchors(count),
        "maxCues" => limits.with_max_cues(count),
        "maxPlayers" => limits.with_max_players(count),
        _ => limits,
    }
}
