//! Random recordings, and what they mean, worked out slowly.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::rig::HEADER;

#[derive(Clone, Debug)]
pub enum Line {
    /// A frame this many milliseconds after the last.
    Wait(u32),
    Move(u64, Vec<Option<i16>>),
    Set(u64, u8, u8),
    Remove(u64),
    Event(u8),
}

#[derive(Clone, Debug)]
pub struct Script(Vec<Line>);

pub fn script() -> impl Strategy<Value = Script> {
    let id = || prop_oneof![4 => 1..3_u64, 1 => 3..9_u64];
    let fields = prop::sample::select(&[3, 5, 6, 9][..])
        .prop_flat_map(|count| prop::collection::vec(prop::option::weighted(0.7, -80..80_i16), count));
    let line = prop_oneof![
        6 => prop_oneof![1 => Just(0), 8 => 1..300_u32, 1 => 1000..20_000_u32].prop_map(Line::Wait),
        12 => (id(), fields).prop_map(|(id, fields)| Line::Move(id, fields)),
        2 => (id(), 0..3_u8, any::<u8>()).prop_map(|(id, key, value)| Line::Set(id, key, value)),
        1 => id().prop_map(Line::Remove),
        1 => any::<u8>().prop_map(Line::Event),
    ];
    prop::collection::vec(line, 0..200).prop_map(Script)
}

#[derive(Default)]
struct Life {
    id: u64,
    span: (u32, Option<u32>),
    altitudes: BTreeMap<u32, f64>,
}

impl Script {
    fn timed(&self) -> impl Iterator<Item = (u32, &Line)> {
        self.0.iter().scan(0, |now, line| {
            *now += if let Line::Wait(wait) = line { *wait } else { 0 };
            Some((*now, line))
        })
    }

    pub fn text(&self) -> String {
        let spell = |field: &Option<i16>| field.map(|number| number.to_string()).unwrap_or_default();
        let lines = self.timed().map(|(now, line)| match line {
            Line::Wait(_) => format!("#{}\n", f64::from(now) / 1000.0),
            Line::Move(id, fields) => {
                format!("{id},T={}\n", fields.iter().map(spell).collect::<Vec<_>>().join("|"))
            }
            Line::Set(id, key, value) => format!("{id},Key{key}=é\\,{value}\\\n!\n"),
            Line::Remove(id) => format!("-{id}\n"),
            Line::Event(text) => format!("0,Event=Message|e{text}\n"),
        });
        format!("{HEADER}0,ReferenceLatitude=3\n#0\n{}", lines.collect::<String>())
    }

    /// The lives, and what playing meets, as `rig::met` spells it.
    fn work_out(&self) -> (Vec<Life>, Vec<String>) {
        let (mut lives, mut met) = (Vec::<Life>::new(), Vec::new());
        for (now, line) in self.timed() {
            let alive =
                |lives: &[Life], id| lives.iter().position(|life| life.id == id && life.span.1.is_none());
            if let Line::Move(id, _) | Line::Set(id, ..) = *line
                && alive(&lives, id).is_none()
            {
                lives.push(Life { id, span: (now, None), ..Life::default() });
                met.push(format!("+{id}"));
            }
            match *line {
                Line::Move(id, ref fields) => {
                    let index = alive(&lives, id).unwrap();
                    let last = lives[index].altitudes.values().next_back().copied().unwrap_or(0.0);
                    lives[index].altitudes.insert(now, fields[2].map_or(last, f64::from));
                }
                Line::Remove(id) => {
                    if let Some(index) = alive(&lives, id) {
                        lives[index].span.1 = Some(now);
                        met.push(format!("-{id}"));
                    }
                }
                Line::Event(text) => met.push(format!("e{text}")),
                Line::Wait(_) | Line::Set(..) => {}
            }
        }
        (lives, met)
    }

    pub fn met(&self) -> Vec<String> {
        self.work_out().1
    }

    /// The life and the altitude of each object at a time that is not that of a frame.
    pub fn altitudes(&self, millis: f64) -> Vec<(u64, Option<f64>)> {
        let now = millis as u32;
        let altitude = |life: &Life| {
            let (&from, &low) = life.altitudes.range(..=now).next_back()?;
            let Some((&to, &high)) = life.altitudes.range(now + 1..).next() else { return Some(low) };
            Some(low + (high - low) * (millis - f64::from(from)) / f64::from(to - from))
        };
        let is_alive = |life: &Life| life.span.0 <= now && life.span.1.is_none_or(|end| end > now);
        (0..)
            .zip(self.work_out().0)
            .filter(|(_, life)| is_alive(life))
            .map(|(nth, life)| (nth, altitude(&life)))
            .collect()
    }
}
