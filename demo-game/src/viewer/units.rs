//! Formats times, lengths and speeds.

use sync_core::DataTime;
use sync_core::acmi::{Episode, Timeline, Units};

use crate::ui::text::grouped;

/// Shown times count from 0 where an episode begins near it, and else from its first frame.
const NEAR_ZERO_MS: std::ops::Range<f64> = 0.0..3_600_000.0;

pub fn altitude_symbol(units: Units) -> &'static str {
    if units == Units::Aviation { "ft" } else { "m" }
}

pub fn altitude(units: Units, metres: f64) -> String {
    format!("{} {}", grouped(units.altitude(metres)), altitude_symbol(units))
}

pub fn distance(units: Units, metres: f64) -> String {
    match units {
        Units::Aviation => format!("{:.2} nm", units.distance(metres)),
        _ if metres < 1000.0 => format!("{metres:.0} m"),
        _ => format!("{:.2} km", metres / 1000.0),
    }
}

pub fn speed(units: Units, metres_a_second: f64) -> String {
    match units {
        Units::Aviation => format!("{} kt", grouped(units.speed(metres_a_second))),
        _ => format!("{} km/h", grouped(3.6 * metres_a_second)),
    }
}

pub fn direction(degrees: f64) -> String {
    format!("{:03.0}°", degrees.round().rem_euclid(360.0).abs())
}

/// Formats a count and its noun, in the plural unless the count is 1.
pub fn count(count: usize, thing: &str) -> String {
    format!("{} {thing}{}", grouped(count as f64), if count == 1 { "" } else { "s" })
}

/// Formats as `1:02:03` or `2:03`.
pub fn duration(seconds: f64) -> String {
    let whole = seconds.max(0.0) as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

pub fn with_tenths(seconds: f64) -> String {
    let tenths = (seconds.max(0.0) * 10.0).round();
    format!("{}.{}", duration(tenths / 10.0), tenths % 10.0)
}

/// The time on the timeline that is shown as 0:00. Each episode has a clock of its own.
pub fn origin(episode: &Episode) -> DataTime {
    let start = episode.source_start.as_millis();
    episode.start - if NEAR_ZERO_MS.contains(&start) { start } else { 0.0 }
}

/// The seconds that the clock shows at this time.
pub fn clock(timeline: &Timeline, at: DataTime) -> f64 {
    (at - origin(&timeline.episode_at(at))) / 1000.0
}

pub fn stamp(timeline: &Timeline, at: DataTime) -> String {
    duration(clock(timeline, at))
}

/// Formats the time of day at `at`, given a `ReferenceTime` such as `2020-03-01T08:00:00Z`.
pub fn time_of_day(reference: &str, at: DataTime) -> Option<String> {
    let mut parts = reference.split_once('T')?.1.strip_suffix('Z')?.splitn(3, ':').map(str::parse::<f64>);
    let mut next = || parts.next()?.ok().filter(|part| part.is_finite());
    let seconds = (3600.0 * next()? + 60.0 * next()? + next()? + at.as_secs()).rem_euclid(86_400.0) as u32;
    Some(format!("{:02}:{:02}:{:02} UTC", seconds / 3600, seconds / 60 % 60, seconds % 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_carry_and_wrap() {
        assert_eq!([59.96, 3723.44, -1.0].map(with_tenths), ["1:00.0", "1:02:03.4", "0:00.0"]);
        let at = DataTime::from_secs(90.0);
        assert_eq!(time_of_day("1944-06-05T23:59:00.5Z", at).unwrap(), "00:00:30 UTC");
        assert_eq!(
            ["", "2020-03-01", "T1:2Z", "TNaN:0:0Z"].map(|text| time_of_day(text, at)),
            [const { None }; 4]
        );
    }
}
