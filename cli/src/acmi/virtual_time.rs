//! Plays a recording in virtual time: 60 frames a second, as fast as they can be computed.

use anyhow::bail;
use sync_core::acmi::{Frame, Playback, PlaybackState, Speed};
use sync_core::{DataTime, LocalTime};

const FRAME_MS: f64 = 1000.0 / 60.0;
/// After this many idle frames, each frame is twice as long as the last, because a gap may last for years.
const MAX_IDLE_FRAMES: u32 = 60;
/// Beyond this many objects, frames grow longer in proportion. Otherwise the cost would be quadratic in the
/// file's size.
const MAX_OBJECTS_AT_FULL_RATE: f64 = 256.0;

pub(super) fn play_until(
    playback: &mut Playback,
    stop: DataTime,
    speed: Speed,
    mut visit: impl FnMut(Frame<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    playback.set_speed(speed);
    playback.play_until(stop);
    let (mut now, mut idle_frames, mut index) = (LocalTime::default(), 0_u32, playback.frame().index());
    while playback.state() == PlaybackState::Playing {
        let frame = playback.advance(|| now);
        idle_frames = if std::mem::replace(&mut index, frame.index()) == index { idle_frames + 1 } else { 0 };
        visit(fail_on_warning(frame)?)?;
        let stretch = (frame.objects().len() as f64 / MAX_OBJECTS_AT_FULL_RATE).max(1.0);
        now =
            now + FRAME_MS * stretch * 2_f64.powi(idle_frames.saturating_sub(MAX_IDLE_FRAMES).min(30) as i32);
        if now.as_secs() > 1e9 {
            // Restart the clock before it loses precision.
            playback.pause();
            playback.play_until(stop);
            now = LocalTime::default();
        }
    }
    Ok(())
}

/// Turns a warning into an error. A viewer can skip pages that it cannot read, but a command must not print
/// a partial answer.
pub(super) fn fail_on_warning(frame: Frame<'_>) -> anyhow::Result<Frame<'_>> {
    match frame.warnings() {
        [] => Ok(frame),
        [first, ..] => bail!("{first}"),
    }
}
