//! The short effects for events and removals. Only playing starts one, so a seek sets off none.

use sync_core::acmi::{Change, Frame, Object};
use sync_core::{LocalTime, Vec2};

use super::geo::Projection;
use super::kind::Kind;
use super::log::Tone;

const EFFECT_MS: f64 = 1600.0;
/// At 64 times the speed, a battle would otherwise be all rings.
const MOST_AT_ONCE: usize = 16;

pub struct Effect {
    /// `None` for a removal.
    pub tone: Option<Tone>,
    pub life: u64,
    pub kind: Kind,
    pub colour: Option<String>,
    pub place: Vec2,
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
        let told = events.take(MOST_AT_ONCE).filter_map(|event| {
            let &id = event.objects.first()?;
            Some((Some(Tone::of(event)), removed().chain(frame.objects()).find(|object| object.id == id)?))
        });
        let effect = |(tone, object): (Option<Tone>, &Object)| {
            let kind = Kind::of_object(object);
            let (place, colour) = (projection.place(&object.transform?), object.properties.get("Color"));
            let colour = colour.map(str::to_owned);
            (tone.is_some() || !kind.is_clutter()).then_some(Effect {
                tone,
                life: object.life,
                kind,
                colour,
                place,
                began: now,
            })
        };
        let room = MOST_AT_ONCE - self.0.len();
        self.0.extend(told.chain(removed().map(|object| (None, object))).filter_map(effect).take(room));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Each with the share of its time that has passed.
    pub fn aged(&self, now: LocalTime) -> impl Iterator<Item = (f32, &Effect)> {
        self.0.iter().map(move |effect| (((now - effect.began) / EFFECT_MS).clamp(0.0, 1.0) as f32, effect))
    }
}
