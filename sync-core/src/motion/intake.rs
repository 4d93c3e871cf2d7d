//! How a player takes in a message without the picture moving.

use super::delay::Pace;
use super::outcome::{IngestError, IngestOptions, Outcome};
use super::player::Player;
use super::route::Seam;
use super::schedule::Stretch;
use super::sender::{Arrival, Treatment};
use super::snap::SnapReason;
use super::timeline::{Timeline, UNWATCHED};
use super::walk;
use crate::anchor::Vec2;
use crate::config::Settings;
use crate::protocol::{Limits, Movement, SeqOrder};
use crate::time::{DataTime, LocalTime, Millis};

/// Going back in time is worth it where the square of the offset, in milliseconds of travel, falls
/// by more than this for each millisecond of lag.
const REWIND_COST: Millis = 10.0;
/// It stops at this share of the stale threshold.
const FRESH: f64 = 0.8;
/// The moments that are tried for it.
const REWIND_STEPS: u8 = 16;
/// Joining a message to the route adds at most this many anchors to its points.
const JOINTS: usize = 3;

/// Whether anyone was watching when a message came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Attention {
    Watched,
    /// It may have waited for a hidden tab, so its lateness says nothing about the link.
    Unwatched,
}

/// The circumstances of one `ingest`.
pub(super) struct Intake<'a> {
    pub now: LocalTime,
    pub attention: Attention,
    pub options: IngestOptions,
    pub settings: &'a Settings,
    pub limits: &'a Limits,
}

impl Player {
    /// `movement` is within the limits, and has a point.
    pub fn ingest(
        &mut self,
        movement: &Movement,
        intake: &Intake,
        timeline: &mut Timeline,
    ) -> Result<Outcome, IngestError> {
        let Intake { now, settings, .. } = *intake;
        let mut gate = self.gate;
        let Some(order) = gate.admit(movement, now) else {
            self.gate = gate;
            self.stats.stale_messages += 1;
            return Ok(Outcome::Stale);
        };
        let movement = &*movement.spread_if_instant(self.sender.interval());
        let arrival = Arrival { movement, now, order, settings };
        self.check_room(&arrival, intake, timeline)?;
        self.gate = gate;

        let shown = timeline.shown();
        let (position, channels) = (self.route.spot(shown).position, self.route.channels(shown));
        let standing_since = self.route.standing_since(shown);
        let Some(changed_from) = self.schedule(&arrival, intake, timeline) else {
            self.stats.stale_messages += 1;
            return Ok(Outcome::Stale);
        };
        if settings.shared_timeline.is_none() && changed_from < shown {
            timeline.rewind(match standing_since {
                // A standing player whose new path came late starts it late, from its beginning.
                Some(since) => self.route.still_until(changed_from).unwrap_or(changed_from).max(since),
                None => {
                    let from = changed_from.max(self.oldest_fresh(intake, timeline)).min(shown);
                    self.nearest_moment(position, from, shown, settings)
                }
            });
        }
        self.prune(intake, timeline);
        self.hide_change(position, timeline.shown());
        if let Some(extras) = &mut self.route.extras
            && channels.is_some_and(|before| before != extras.at(timeline.shown()))
        {
            extras.start_fade();
        }

        self.heard_at = now;
        self.stats.messages += 1;
        if let SeqOrder::Follows(rise) = order {
            self.stats.lost_messages += u64::from(rise - 1);
        }
        Ok(Outcome::Accepted)
    }

    fn check_room(&self, arrival: &Arrival, intake: &Intake, timeline: &Timeline) -> Result<(), IngestError> {
        let (points, limit) = (&arrival.movement.points, intake.limits.max_anchors);
        if self.route.positions.len() + points.len() <= limit {
            return Ok(());
        }
        let waiting = self.route.positions.count_after(self.present(intake, timeline));
        let queues = match self.sender.foresee(arrival) {
            _ if !intake.options.allow_hard_snap => true,
            Treatment::Path | Treatment::Snapshots => self.sender.is_streaming(),
            Treatment::Plan => walk::starts_at_end(&self.route, &points[0], intake.settings),
            Treatment::Walk | Treatment::CutScene => false,
        };
        match points.len() + if queues { waiting } else { 0 } {
            got if got > limit => Err(IngestError::TooManyAnchors { got, limit }),
            _ => Ok(()),
        }
    }

    /// Puts the message on the route, and returns the time from which that changed.
    fn schedule(&mut self, arrival: &Arrival, intake: &Intake, timeline: &mut Timeline) -> Option<DataTime> {
        let Arrival { movement, now, order, settings } = *arrival;
        let points = &movement.points[..];
        let teleports = movement.seq.is_some()
            && self.teleports.replace(movement.teleports).is_some_and(|count| count != movement.teleports)
            && order != SeqOrder::Restarted;
        let treatment =
            if intake.options.allow_hard_snap { self.sender.classify(arrival) } else { Treatment::CutScene };
        if let Treatment::Walk | Treatment::CutScene = treatment {
            let walk = if treatment == Treatment::Walk { walk::walk_instead } else { walk::walk_afterwards };
            let start = walk(&mut self.route, points, timeline.shown_by(now), settings);
            self.sender.note_walk(arrival, treatment, start);
            return Some(start);
        }
        if !teleports && self.sender.is_routine_report(arrival) && self.order_explains(arrival, timeline) {
            return Some(DataTime::LATEST);
        }

        let overdue = now - self.heard_at - self.sender.interval();
        let placement = self.sender.place(arrival, treatment, &self.route, timeline)?;
        if self.sender.pace() != Pace::Free {
            match intake.attention {
                Attention::Watched => {
                    timeline.lateness.observe(self.sender.known(), now, settings.preset.caution().coverage)
                }
                Attention::Unwatched => _ = timeline.lateness.observe_floor(self.sender.known(), now),
            }
        }
        let stretch = Stretch { points, placement: &placement, teleports, settings };
        if !teleports && settings.demands_snap(overdue, || self.drift(&stretch, timeline)) {
            self.route.start_over(placement.time_of(&points[0]));
            self.picture.snap(SnapReason::StaleAndDrifting);
            if settings.shared_timeline.is_none() {
                timeline.restart();
            }
        }
        Some(stretch.join(&mut self.route))
    }

    /// Whether an order is under way that passes through this report's position about now.
    fn order_explains(&self, arrival: &Arrival, timeline: &Timeline) -> bool {
        let now = timeline.shown_by(arrival.now);
        !self.sender.is_streaming()
            && self.route.newest().is_some_and(|newest| newest.at > now)
            && walk::passing_time(&self.route, arrival.first(), now, arrival.settings).is_some()
    }

    /// How far the picture is from where the new data starts. Being on the way there is no drift.
    fn drift(&self, stretch: &Stretch, timeline: &Timeline) -> f64 {
        if stretch.leaves_out_its_start() || self.route.newest().is_none() {
            return 0.0;
        }
        let first = stretch.first(&self.route);
        let picture = self.route.position(timeline.shown()) + self.picture.correction.offset();
        picture.distance(first.value).min(self.route.position(first.at).distance(first.value))
    }

    /// Going back further than this would make a stream's picture stale, and get it cut.
    fn oldest_fresh(&self, intake: &Intake, timeline: &Timeline) -> DataTime {
        let target = self.target(intake, timeline).filter(|_| self.sender.is_streaming());
        target.map_or(DataTime::EARLIEST, |target| target - FRESH * intake.settings.stale_threshold_ms)
    }

    fn target(&self, intake: &Intake, timeline: &Timeline) -> Option<DataTime> {
        timeline.target(intake.now, timeline.delay(self.sender.pace(), intake.settings))
    }

    /// When the new route is nearest to where a wrong guess has put the player. Taking it up from
    /// there leaves the least offset across the path, and the rest is made up along it, as lag.
    fn nearest_moment(&self, guess: Vec2, from: DataTime, shown: DataTime, settings: &Settings) -> DataTime {
        let cost = |at| {
            (self.route.position(at).distance(guess) / settings.speed()).powi(2) + REWIND_COST * (shown - at)
        };
        let step = (shown - from) / f64::from(REWIND_STEPS);
        let moments = (0..=REWIND_STEPS).map(|back| (shown - step * f64::from(back)).max(from));
        moments.map(|at| (at, cost(at))).min_by(|a, b| a.1.total_cmp(&b.1)).map_or(shown, |(at, _)| at)
    }

    /// New data never moves the picture at once. `before` is where the route was at shown time.
    fn hide_change(&mut self, before: Vec2, shown: DataTime) {
        self.picture.correction.absorb(before, self.route.position(shown));
        // The offset now covers the seams that are already behind.
        while let Some(seam) = self.route.take_seam(shown) {
            if seam == Seam::Teleport {
                self.picture.snap(SnapReason::Teleport);
            }
        }
    }

    /// The moment that would be shown now, had there been frames all along.
    fn present(&self, intake: &Intake, timeline: &Timeline) -> DataTime {
        self.target(intake, timeline).map_or(timeline.shown_by(intake.now), |target| {
            target.min(self.sender.known()).max(timeline.shown())
        })
    }

    fn prune(&mut self, intake: &Intake, timeline: &Timeline) {
        let needed_from = match intake.attention {
            Attention::Watched => timeline.shown(),
            // The next frame will leap to the present, give or take a change of delay.
            Attention::Unwatched => timeline.shown().max(self.present(intake, timeline) - UNWATCHED),
        };
        let most = intake.limits.max_anchors.saturating_add(JOINTS);
        self.route.prune(needed_from - intake.settings.snapshot_retention_ms, most);
    }
}
