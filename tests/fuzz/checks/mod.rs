//! What must hold for any bytes. The fuzz targets call these, and so does the test of kept inputs.

mod acmi;
mod motion;
mod prediction;
mod relay;
mod sockets;

pub use acmi::{acmi_text, archives};
pub use motion::{messages, settings};
pub use prediction::prediction;
pub use relay::{hub, session};
pub use sockets::handshakes;

/// An input as steps: a byte that says what to do, a byte of length, and so many bytes.
fn steps(mut input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[action, length], rest) = input.split_first_chunk()?;
        let bytes;
        (bytes, input) = rest.split_at(rest.len().min(length.into()));
        Some((action, bytes))
    })
}

/// The high half of an action is the time that passes before it: from none to 16 s.
fn wait_ms(action: u8) -> f64 {
    f64::from((1_u32 << (action >> 4)) / 2)
}
