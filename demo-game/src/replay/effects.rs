//! Short visual effects for events and removals. Only playback starts one; a seek does not.

use sync_core::acmi::{Change, Color, Frame, Kind, LogKind, Object};
use sync_core::{LocalTime, Vec2};

use super::geo::Projection;
use super::kind::Prominence;

const EFFECT_MS: f64 = 1600.0;
/// Without this limit, a battle at 64 times the speed would be covered in rings.
const MAX_EFFECTS: usize = 16;

pub struct Effect {
    /// `None` for a removal.
    pub category: Option<LogKind>,
    pub life: u64,
    pub kind: Kind,
    pub side: Option<Color>,
    pub position: Vec2,
    began: LocalTime,
}

#[derive(Default)]
pub struct Effects(Vec<Effect>);

impl Effects {
    pub fn update(&mut self, frame: Frame<'_>, projection: Projection, now: LocalTime) {
        self.0.retain(|effect| now - effect.began < EFFECT_MS);
        let removed = || {
            frame.changes().iter().filter_map(|change| match change {
                Change::Removed { object, .. } => Some(&**object),
                _ => None,
            })
        };
        let events = frame.changes().iter().filter_map(|change| match change {
            Change::Event(event) => Some(event),
            _ => None,
        });
        let of_events = events.take(MAX_EFFECTS).filter_map(|event| {
            let category = match event.kind.as_str() {
                "Destroyed" => LogKind::Kill,
                "Bookmark" => LogKind::Bookmark,
                _ => LogKind::Note,
            };
            // A `Timeout` names the shooter first, and then the target, where it happens.
            let &id = if event.kind == "Timeout" { event.objects.last() } else { event.objects.first() }?;
            Some((Some(category), removed().chain(frame.objects()).find(|object| object.id == id)?))
        });
        let effect = |(category, object): (Option<LogKind>, &Object)| {
            let (kind, position) = (object.kind(), projection.project(&object.transform?));
            let is_shown = category.is_some() || (object.is_visible() && !kind.is_clutter());
            is_shown.then(|| Effect {
                category,
                life: object.life,
                kind,
                side: object.color(),
                position,
                began: now,
            })
        };
        let free = MAX_EFFECTS - self.0.len();
        self.0.extend(of_events.chain(removed().map(|object| (None, object))).filter_map(effect).take(free));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Yields each effect with its progress, from 0 to 1.
    pub fn aged(&self, now: LocalTime) -> impl Iterator<Item = (f32, &Effect)> {
        self.0.iter().map(move |effect| (((now - effect.began) / EFFECT_MS).clamp(0.0, 1.0) as f32, effect))
    }
}
