//! Playing a recording with no clock: 60 frames a second, as fast as they can be computed.

use anyhow::bail;
use sync_core::acmi::{Frame, Playback, PlaybackState, Speed};
use sync_core::{DataTime, LocalTime};

const FRAME_MS: f64 = 1000.0 / 60.0;
/// After this many frames in which nothing happens, they grow longer: a gap may be years long.
const PATIENCE: u32 = 60;
/// They also grow with the objects beyond this many, or the cost would be the square of the file's size.
const CROWD: f64 = 256.0;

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
        visit(whole(frame)?)?;
        let crowding = (frame.objects().len() as f64 / CROWD).max(1.0);
        now = now + FRAME_MS * crowding * 2_f64.powi(idle_frames.saturating_sub(PATIENCE).min(30) as i32);
        if now.as_secs() > 1e9 {
            // Begins the clock again before it grows too coarse.
            playback.pause();
            playback.play_until(stop);
            now = LocalTime::default();
        }
    }
    Ok(())
}

/// A viewer plays on past pages that it cannot read back, but a command must not print half an answer.
pub(super) fn whole(frame: Frame<'_>) -> anyhow::Result<Frame<'_>> {
    match frame.warnings() {
        [] => Ok(frame),
        [first, ..] => bail!("{first}"),
    }
}
