//! The usual frame, made from a few cache lines.
//!
//! Nearly always a player is simply somewhere between two anchors, or standing. Going through the
//! whole state machine for that costs little arithmetic but many cache misses, so the parts that
//! such a frame needs are copied to a `Cruise`, which lies in the players' dense array. It draws
//! exactly what the state machine would, and hands back as soon as anything else might happen.

use super::frame::MotionState;
use super::picture::{Moment, Picture};
use super::player::Player;
use super::route::{self, Ending};
use super::timeline::{LEAST_LEAP, Timeline, UNWATCHED, steer};
use crate::anchor::{Anchor, Span, Vec2};
use crate::config::Settings;
use crate::time::{DataTime, Drive, LocalTime, Millis, Playhead};

/// Enough to last from one five-point message to the next, if that comes late.
const LOOKAHEAD: usize = 8;

pub(super) struct Cruise {
    pub playhead: Playhead,
    /// From the anchor in force when it began. A route that is shorter ends in a long standstill.
    anchors: [Anchor<Vec2>; LOOKAHEAD],
    /// The target at local time 0.
    origin: Option<DataTime>,
    most_steering: Millis,
    /// Before shown time while the player moves.
    still_until: DataTime,
    until: DataTime,
    moving: MotionState,
}

impl Cruise {
    /// `None` unless frames up to `until` may be usual ones.
    pub fn begin(player: &Player, timeline: &Timeline, until: DataTime, settings: &Settings) -> Option<Self> {
        let (route, shown) = (&player.route, timeline.shown());
        let until = until.min(route.plain_until());
        if !timeline.is_playing() || shown >= until || player.picture.awaits_cut() || route.extras.is_some() {
            return None;
        }
        let (mut ahead, rest) =
            (route.positions.iter_from(shown), Anchor { at: DataTime::LATEST, ..route.newest()? });
        let anchors: [_; LOOKAHEAD] = std::array::from_fn(|_| ahead.next().copied().unwrap_or(rest));
        (anchors[0].at <= shown).then(|| Self {
            playhead: timeline.playhead,
            anchors,
            origin: timeline.origin(timeline.delay(player.sender.pace(), settings)),
            most_steering: player.most_steering(),
            still_until: route.still_until(shown).unwrap_or(DataTime::EARLIEST),
            until: until.min(anchors[LOOKAHEAD - 1].at),
            moving: player.moving_state(),
        })
    }

    /// Draws the frame at `now`. If it is not a usual one, changes nothing and says so.
    #[inline]
    pub fn advance(
        &mut self,
        picture: &mut Picture,
        now: LocalTime,
        elapsed: Millis,
        settings: &Settings,
    ) -> bool {
        let Some(shown) = self.next_shown(now).filter(|&shown| shown < self.until && elapsed > 0.0) else {
            return false;
        };
        self.playhead.commit(now, shown);
        if shown < self.still_until && picture.is_at_rest() {
            picture.shown = shown;
            return true;
        }
        // Counted and not searched for: how many anchors a frame passes is too uneven to predict.
        let next = self.anchors.iter().filter(|anchor| anchor.at <= shown).count().clamp(1, LOOKAHEAD - 1);
        let span = Span::Between(&self.anchors[next - 1], &self.anchors[next]);
        self.still_until = span.constant_until().unwrap_or(DataTime::EARLIEST);
        picture.follow(
            route::read(span, shown, Ending::Rest),
            Moment { shown, elapsed, moving: self.moving },
            settings,
        );
        true
    }

    #[inline]
    fn next_shown(&self, now: LocalTime) -> Option<DataTime> {
        let (shown, elapsed) = (self.playhead.shown(), self.playhead.elapsed(now));
        let unsteered = shown + elapsed;
        let toward = match self.origin.map(|origin| origin + now.as_millis()) {
            _ if elapsed > UNWATCHED => return None,
            None => None,
            Some(target) if target <= self.still_until => return Some(target.max(shown)),
            Some(target) if self.still_until > shown || target - unsteered > LEAST_LEAP => return None,
            Some(target) => Some(steer(unsteered, target, self.most_steering)),
        };
        Some(self.playhead.propose(now, &Drive { rate: 1.0, toward, ceiling: None }))
    }
}
