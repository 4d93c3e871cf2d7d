//! One set of controls for a file and for a live source.

use super::{Frame, Live, LiveState, Playback, PlaybackState, Speed, Timeline};
use crate::{DataTime, LocalTime};

/// A [`Playback`] or a [`Live`], for a viewer that offers the same controls for both.
///
/// ```
/// use sync_core::acmi::{Live, Options, Playback, Player, Recording};
///
/// let file = Recording::from_text(b"FileType=text/acmi/tacview\n#0\n#10\n")?;
/// let players: [Player; 2] = [Playback::new(file.timeline).into(), Live::new(&Options::default()).into()];
/// for mut player in players {
///     player.pause();
///     assert!(player.is_paused());
///     player.play();
///     assert!(!player.is_paused());
/// }
/// # Ok::<(), sync_core::acmi::Error>(())
/// ```
#[derive(Debug)]
pub struct Player(Source);

#[derive(Debug)]
enum Source {
    File(Box<Playback>),
    Live(Box<Live>),
}

/// Calls a method that `Playback` and `Live` both have.
macro_rules! delegate {
    ($source:expr, $($call:tt)+) => {
        match $source {
            Source::File(playback) => playback.$($call)+,
            Source::Live(live) => live.$($call)+,
        }
    };
}

impl From<Playback> for Player {
    fn from(playback: Playback) -> Self {
        Self(Source::File(playback.into()))
    }
}

impl From<Live> for Player {
    fn from(live: Live) -> Self {
        Self(Source::Live(live.into()))
    }
}

impl Player {
    /// Call it once a frame, like [`Playback::advance`].
    pub fn advance(&mut self, clock: impl FnMut() -> LocalTime) -> Frame<'_> {
        delegate!(&mut self.0, advance(clock))
    }

    /// What the last `advance`, seek or step returned.
    pub fn frame(&self) -> Frame<'_> {
        delegate!(&self.0, frame())
    }

    /// Plays a file, or resumes a live source.
    pub fn play(&mut self) {
        match &mut self.0 {
            Source::File(playback) => playback.play(),
            Source::Live(live) => live.resume(),
        }
    }

    /// Stops the shown time.
    pub fn pause(&mut self) {
        delegate!(&mut self.0, pause());
    }

    /// Whether it is paused. A file pauses by itself at its end.
    pub fn is_paused(&self) -> bool {
        match &self.0 {
            Source::File(playback) => playback.state() == PlaybackState::Paused,
            Source::Live(live) => live.state() == LiveState::Paused,
        }
    }

    /// Goes to the nearest time that the timeline has. It fires no event.
    pub fn seek(&mut self, to: DataTime) -> Frame<'_> {
        delegate!(&mut self.0, seek(to))
    }

    /// Plays to the next recorded frame, and pauses.
    pub fn step_forward(&mut self) -> Frame<'_> {
        delegate!(&mut self.0, step_forward())
    }

    /// Seeks to the previous recorded frame, and pauses.
    pub fn step_back(&mut self) -> Frame<'_> {
        delegate!(&mut self.0, step_back())
    }

    /// Seeks to the start of the next [`Episode`](super::Episode). In the last one it stays where it is.
    pub fn next_episode(&mut self) -> Frame<'_> {
        let (timeline, at) = (self.timeline(), self.frame().at());
        let current = timeline.episode_at(at);
        self.seek(if current.number < timeline.episodes().len() as u64 { current.end } else { at })
    }

    /// Seeks to the start of the previous episode, or of the first one.
    pub fn previous_episode(&mut self) -> Frame<'_> {
        let start = self.timeline().episode_at(self.frame().at()).start;
        self.seek(self.timeline().episode_at(DataTime::from_millis(start.as_millis().next_down())).start)
    }

    /// How fast a file, or the history of a live source, is played.
    pub fn speed(&self) -> Speed {
        delegate!(&self.0, speed())
    }

    /// The new speed takes effect at the next `advance`.
    pub fn set_speed(&mut self, speed: Speed) {
        delegate!(&mut self.0, set_speed(speed));
    }

    /// The whole file, or the history so far.
    pub fn timeline(&self) -> &Timeline {
        delegate!(&self.0, timeline())
    }

    /// The live source, or `None` for a file.
    pub fn live(&self) -> Option<&Live> {
        if let Source::Live(live) = &self.0 { Some(live) } else { None }
    }

    /// The live source, to give it data or to [go live](Live::go_live).
    pub fn live_mut(&mut self) -> Option<&mut Live> {
        if let Source::Live(live) = &mut self.0 { Some(live) } else { None }
    }
}
