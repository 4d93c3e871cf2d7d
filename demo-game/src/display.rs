//! Checks that a window can open, because macroquad panics if it cannot.

use anyhow::ensure;

pub const WITHOUT_A_WINDOW: &str = "To try Motion Sync without one, run:\n\n    \
    cargo run --release -p motionsync -- simulate --link mobile --players 8 --seconds 10";

/// Outside Windows and macOS, macroquad draws through X11, on a Wayland desktop too.
pub fn check() -> anyhow::Result<()> {
    let has_display = cfg!(any(windows, target_os = "macos"))
        || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
    ensure!(has_display, "there is no display to open a window on (DISPLAY is not set).\n{WITHOUT_A_WINDOW}");
    Ok(())
}
