//! Bad links, bots, an embedded relay and smoothness scores, for trying Motion Sync on one machine.
//!
//! ```
//! use sync_lab::{BotStyle, Lab, Link};
//!
//! let lab = Lab::start(Link::MOBILE, 1)?;
//! let _bots = lab.add_bots([BotStyle::Keyboard, BotStyle::Clicking], None)?;
//! let _client = lab.connect("me")?; // sees them as over a mobile network
//! # Ok::<(), sync_lab::LabError>(())
//! ```

mod bot;
mod carrier;
mod crowd;
mod lab;
mod link;
mod proxy;
mod score;
mod trajectory;
mod walker;

pub use bot::{Bot, BotStyle};
pub use carrier::{Carrier, Fault};
pub use crowd::Crowd;
pub use lab::{Lab, LabError};
pub use link::{Link, UnknownLink};
pub use proxy::Proxy;
pub use score::Score;
pub use trajectory::Trajectory;
pub use walker::Walker;
