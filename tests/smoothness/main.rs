//! Nothing assumes 10 Hz, 60 fps, 200 px/s or an honest clock.
//!
//! Each situation is judged against the usual one on the same seeds, which the yardstick holds to
//! its limits, or against what the link allows.

mod clocks;
mod company;
mod presets;
mod rates;
mod worlds;

use sync_lab::Score;

/// No jump, and within a tenth of `usual` on the other three.
#[track_caller]
fn assert_no_worse(got: Score, usual: Score) {
    let is_close = |part: fn(&Score) -> f64| part(&got) <= 1.1 * part(&usual) + 0.1;
    let is_no_worse = is_close(|score| score.lag_ms)
        && is_close(|score| score.judder_pct)
        && is_close(|score| score.error_px);
    assert!(is_no_worse && got.jumps == 0, "{got:?} against {usual:?}");
}

/// No jump, and at most this lag and judder.
#[track_caller]
fn assert_smooth(got: Score, lag_ms: f64, judder_pct: f64) {
    let is_smooth = got.lag_ms <= lag_ms && got.judder_pct <= judder_pct && got.jumps == 0;
    assert!(is_smooth, "{got:?} against {lag_ms} ms and {judder_pct}%");
}
