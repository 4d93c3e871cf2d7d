//! `Event=` lines.

use super::text::{GUARD, parse_id};
use crate::DataTime;

/// The kinds that always name an object. Some writers leave out the `|` after its id.
const KINDS_WITH_AN_OBJECT: [&str; 4] = ["Destroyed", "LeftArea", "TakenOff", "Landed"];

/// Something that happened, such as a message, a bookmark or a kill.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The time of the event.
    pub at: DataTime,
    /// Such as `Message`, `Bookmark` or `Destroyed`. Any other word may occur.
    pub kind: String,
    /// The ids of the objects that it is about. For a `Timeout`, these are its `SourceId` and `TargetId`.
    pub objects: Vec<u64>,
    /// The text after the ids, which may be empty.
    pub text: String,
}

impl Event {
    pub(super) fn parse(at: DataTime, value: &str) -> Self {
        let (kind, mut rest) = value.split_once('|').unwrap_or((value, ""));
        let (kind, mut objects) = (kind.trim(), Vec::new());
        while let Some((field, after)) = rest.split_once('|')
            && let Some(id) = parse_id(field)
        {
            objects.push(id);
            rest = after;
        }
        if objects.is_empty()
            && KINDS_WITH_AN_OBJECT.contains(&kind)
            && let Some(id) = parse_id(rest)
        {
            (objects, rest) = (vec![id], "");
        }
        let text = rest.strip_prefix(GUARD).unwrap_or(rest).to_owned();
        let mut event = Self { at, kind: kind.to_owned(), objects, text };
        if event.is_timeout() && event.objects.is_empty() {
            event.objects =
                ["SourceId", "TargetId"].into_iter().filter_map(|key| event.id_field(key)).collect();
        }
        event
    }

    pub(super) fn is_timeout(&self) -> bool {
        self.kind.eq_ignore_ascii_case("Timeout")
    }

    /// Returns one of the `Key:Value` fields that a `Timeout` has in place of a text.
    pub(super) fn field(&self, key: &str) -> Option<&str> {
        let mut fields = self.text.split('|').filter_map(|field| field.split_once(':'));
        let (_, value) = fields.find(|(own, _)| own.trim().eq_ignore_ascii_case(key))?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    pub(super) fn id_field(&self, key: &str) -> Option<u64> {
        parse_id(self.field(key)?).filter(|&id| id != 0)
    }

    /// Formats a value that `parse` reads back unchanged.
    pub(super) fn format(kind: &str, objects: &[u64], text: &str) -> String {
        let ids: String = objects.iter().map(|id| format!("{id:x}|")).collect();
        let plain = format!("{kind}|{ids}{text}");
        let round_trips = Self::parse(DataTime::default(), &plain).text == text;
        if round_trips { plain } else { format!("{kind}|{ids}{GUARD}{text}") }
    }
}
