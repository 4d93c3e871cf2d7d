//! Collects the records of one frame, and then tells the fight what happened in it.

use super::fight::{End, Fight, Launch, Target};
use super::log::Log;
use super::{LogEntry, LogKind, Participant};
use crate::DataTime;
use crate::acmi::geometry::Vector;
use crate::acmi::scene::{Effect, Scene, SceneObject};
use crate::acmi::text::parse_id;
use crate::acmi::{Event, Kind, Map, Object, Record, Timeline};

/// A change of any other property cannot matter to a debrief.
const WATCHED_KEYS: [&str; 11] = [
    "Type",
    "Shape",
    "Visible",
    "Health",
    "Parent",
    "Color",
    "Coalition",
    "CallSign",
    "Pilot",
    "Label",
    "Name",
];
/// An event may come after the removal of its object, so at least this many of those are remembered.
const MAX_DEPARTED: usize = 4096;

/// What has happened to an object in the current frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) enum Touch {
    #[default]
    Untouched,
    Moved,
    Changed,
}

#[derive(Debug, Default)]
pub(super) struct FrameReader {
    scene: Scene<Touch>,
    touched: Vec<u64>,
    removed: Vec<SceneObject<Touch>>,
    events: Vec<Event>,
    /// Removed objects by id. When the first map is full, it replaces the second.
    departed: [Map<u64, Participant>; 2],
    fight: Fight,
    pub log: Log,
}

/// What the objects did in a frame. It is judged once all of them have moved.
#[derive(Default)]
struct Happenings {
    appeared: Vec<Participant>,
    launched: Vec<(u64, Launch)>,
    flown: Vec<u64>,
    spent: Vec<u64>,
    ended: Vec<(u64, End)>,
}

impl FrameReader {
    /// Goes on from a keyframe. What came between is not known.
    pub fn enter(&mut self, scene: Scene<Touch>) {
        self.fight.restart(self.scene.now, &mut self.log);
        self.touched = scene.in_order().iter().map(|entry| entry.object.id).collect();
        (self.scene, self.removed, self.events) = (scene, Vec::new(), Vec::new());
        self.scene.objects.values_mut().for_each(|entry| entry.extra = Touch::Changed);
    }

    pub fn take(&mut self, record: &Record<'_>, timeline: &Timeline) {
        match *record {
            Record::Frame(_) | Record::Restart => self.end_frame(timeline),
            Record::Event(value) => self.events.push(Event::parse(self.scene.now, value)),
            _ => {}
        }
        self.scene.apply(record, |effect| {
            let (entry, touch) = match effect {
                Effect::Moved(entry, Some(_)) => (entry, Touch::Moved),
                Effect::Spawned(entry) | Effect::Moved(entry, None) => (entry, Touch::Changed),
                Effect::Set(entry, key, _) if WATCHED_KEYS.contains(&key) => (entry, Touch::Changed),
                Effect::Set(..) => return,
                Effect::Removed(entry) => {
                    let properties = std::mem::take(&mut entry.object.properties);
                    let object = Object { properties, ..entry.object.clone() };
                    return self.removed.push(SceneObject { object, ..*entry });
                }
            };
            if entry.extra == Touch::Untouched {
                self.touched.push(entry.object.id);
            }
            if entry.extra < touch {
                entry.extra = touch;
            }
        });
        if let Record::Restart = record {
            self.begin_episode(timeline);
        }
    }

    fn begin_episode(&mut self, timeline: &Timeline) {
        let text = format!("Episode {} begins", timeline.episode_at(self.scene.now).number);
        self.log.add(LogEntry::new(self.scene.now, LogKind::Episode, text, Vec::new()));
        (self.removed, self.departed) = Default::default();
        self.fight.restart(self.scene.now, &mut self.log);
    }

    /// Finds whoever has an id, or last had it.
    fn find(&self, id: u64) -> Option<Participant> {
        let departed = || self.departed.iter().find_map(|departed| departed.get(&id)).cloned();
        self.scene.object(id).map(Participant::of).or_else(departed)
    }

    fn referred_to(&self, object: &Object, key: &str) -> Option<Participant> {
        self.find(parse_id(object.properties.get(key)?)?)
    }

    pub fn end_frame(&mut self, timeline: &Timeline) {
        if self.touched.is_empty() && self.removed.is_empty() && self.events.is_empty() {
            return;
        }
        let (now, mut happenings) = (self.scene.now, Happenings::default());
        let removed = std::mem::take(&mut self.removed);
        if self.departed[0].len() >= MAX_DEPARTED {
            self.departed = [Map::default(), std::mem::take(&mut self.departed[0])];
        }
        self.departed[0]
            .extend(removed.iter().map(|entry| (entry.object.id, Participant::of(&entry.object))));
        for entry in removed {
            self.follow(&entry, timeline, &mut happenings);
            happenings.spent.push(entry.object.life);
            happenings.ended.push((entry.object.life, End::Disappeared));
        }
        for id in std::mem::take(&mut self.touched) {
            // It is taken out of the scene meanwhile, so that the other objects can be looked up.
            let Some(mut entry) = self.scene.objects.remove(&id) else { continue };
            self.follow(&entry, timeline, &mut happenings);
            entry.extra = Touch::Untouched;
            self.scene.objects.insert(id, entry);
        }
        self.judge(happenings, now, timeline);
        self.log.end_frame();
    }

    fn follow(&mut self, entry: &SceneObject<Touch>, timeline: &Timeline, happenings: &mut Happenings) {
        let (object, life) = (&entry.object, entry.object.life);
        let anchor = entry.anchor.as_ref().filter(|_| entry.extra != Touch::Untouched);
        let place =
            anchor.map(|anchor| (anchor.at, Vector::of(&anchor.value.transform(timeline.reference(life)))));
        if entry.extra == Touch::Changed {
            self.classify(object, place.map(|(_, position)| position), happenings);
        }
        if let Some((at, position)) = place {
            self.fight.place(life, at, position);
            happenings.flown.push(life);
        }
    }

    fn classify(&mut self, object: &Object, position: Option<Vector>, happenings: &mut Happenings) {
        let (kind, life) = (object.kind(), object.life);
        if !object.is_visible() {
            happenings.spent.push(life);
            return happenings.ended.push((life, End::Disappeared));
        }
        if kind.is_unit() || kind == Kind::Building {
            let who = Participant::of(object);
            let target = self.fight.targets.entry(life).or_insert_with(|| {
                happenings.appeared.extend(kind.is_unit().then(|| who.clone()));
                Target::new(who.clone(), kind)
            });
            (target.who, target.kind) = (who, kind);
            if object.number("Health").is_some_and(|health| health <= 0.0) {
                happenings.ended.push((life, End::Destroyed));
            }
            return;
        }
        self.fight.remove_target(life);
        let parent = self.referred_to(object, "Parent");
        match (self.fight.is_flying(life), position) {
            // Some recorders turn a missile into its explosion.
            (true, _) if !kind.is_weapon() => happenings.spent.push(life),
            (true, _) => {
                parent.into_iter().for_each(|parent| self.fight.set_parent(life, parent, &mut self.log))
            }
            (false, Some(position)) if kind.is_weapon() => {
                let (weapon, locked_target) =
                    (Participant::of(object), self.referred_to(object, "LockedTarget"));
                happenings.launched.push((life, Launch { weapon, kind, position, parent, locked_target }));
            }
            (false, _) => {}
        }
    }

    fn judge(&mut self, happenings: Happenings, now: DataTime, timeline: &Timeline) {
        let Happenings { appeared, launched, flown, spent, ended } = happenings;
        let mut in_events =
            Vec::from_iter(self.events.iter().flat_map(|event| event.objects.iter().copied()));
        in_events.sort_unstable();
        let lifecycle = |who: Participant, verb: &str| {
            let is_told = in_events.binary_search(&who.id).is_ok();
            (!is_told)
                .then(|| LogEntry::new(now, LogKind::Lifecycle, format!("{} {verb}", who.name), vec![who]))
        };
        if now > timeline.episode_at(now).start.max(timeline.start()) {
            appeared
                .into_iter()
                .filter_map(|who| lifecycle(who, "appears"))
                .for_each(|it| _ = self.log.add(it));
        }
        launched.into_iter().for_each(|(life, launch)| self.fight.launch(life, launch, now, &mut self.log));
        flown.into_iter().for_each(|life| self.fight.fly(life, now, &self.log));
        spent.into_iter().for_each(|life| self.fight.end_weapon(life, now, &mut self.log));
        // A `Timeout` comes first, because it states what would be inferred from the others.
        let events = std::mem::take(&mut self.events);
        let timeouts = Vec::from_iter(events.iter().map(|event| self.time_out(event)));
        events.into_iter().zip(timeouts).for_each(|(event, timeout)| self.tell(event, timeout));
        for (life, end) in ended {
            self.fight.credit_kill(life, end, now, &mut self.log);
            if end == End::Disappeared
                && let Some(target) = self.fight.remove_target(life)
                && target.kind.is_unit()
                && !target.is_end_told(now)
            {
                lifecycle(target.who, "is gone").into_iter().for_each(|entry| _ = self.log.add(entry));
            }
        }
    }

    fn participant(&self, id: u64) -> Participant {
        self.find(id).unwrap_or_else(|| Participant::unknown(id))
    }

    fn time_out(&mut self, event: &Event) -> Option<LogEntry> {
        event.is_timeout().then_some(())?;
        let [shooter, target] =
            ["SourceId", "TargetId"].map(|key| Some(self.participant(event.id_field(key)?)));
        self.fight.time_out(event, shooter, target, &mut self.log)
    }

    fn tell(&mut self, event: Event, timeout: Option<LogEntry>) {
        let (now, participants) =
            (event.at, Vec::from_iter(event.objects.iter().map(|&id| self.participant(id))));
        for life in participants.iter().filter_map(|who| who.life) {
            if event.kind == "Destroyed" {
                self.fight.end_weapon(life, now, &mut self.log);
                self.fight.credit_kill(life, End::Destroyed, now, &mut self.log);
            }
            if matches!(event.kind.as_str(), "Destroyed" | "LeftArea") {
                self.fight.tell_end(Some(life), now);
            }
        }
        let entry = LogEntry::of_event(event, participants);
        self.log.add(match timeout {
            Some(told) => entry.told_as(told),
            None => entry,
        });
    }
}
