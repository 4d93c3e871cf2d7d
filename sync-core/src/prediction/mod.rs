//! Client-side prediction and reconciliation, for a game whose server moves the players.
//!
//! The client runs each input at once in a [`Predictor`], and sends it. The server runs the same input
//! through the same [`Step`] in an [`Authority`], and sends back the result. The packets may travel over
//! any transport, and may be lost, repeated or reordered.
//!
//! ```
//! use sync_core::prediction::{Authority, PredictionConfig, Predictor, Step, Tick};
//! use sync_core::{LocalTime, Pose};
//!
//! struct Rail;
//!
//! impl Step for Rail {
//!     type State = f64; // usually a struct that derives `Serialize` and `Deserialize`
//!     type Input = i8;
//!
//!     fn step(&mut self, x: &mut f64, input: &i8, tick: &mut Tick) {
//!         *x += f64::from(input.signum()) * 200.0 * tick.dt_secs();
//!     }
//!
//!     fn pose(x: &f64) -> Pose {
//!         Pose::new(*x, 0.0)
//!     }
//! }
//!
//! let mut me = Predictor::new(0.0, PredictionConfig::default()); // on the client
//! let mut player = Authority::new(0.0, PredictionConfig::default()); // on the server
//!
//! for frame in 0..120 {
//!     let now = LocalTime::from_secs(f64::from(frame) / 60.0);
//!
//!     let pose = me.advance(&mut Rail, now, || i8::from(frame < 60))?;
//!     println!("draw the player at {:?}", pose.position());
//!     while let Some(packet) = me.poll() {
//!         player.receive(&packet)?;
//!     }
//!
//!     player.advance(&mut Rail, now)?;
//!     if let Some(packet) = player.poll() {
//!         me.receive(&packet)?;
//!     }
//! }
//! assert_eq!(me.state(), player.state());
//! assert_eq!(me.stats().corrections, 0);
//! # Ok::<(), sync_core::prediction::PredictionError>(())
//! ```

mod authority;
mod broadcast;
mod config;
mod credit;
mod error;
mod packet;
mod predictor;
mod smoother;
mod step;
mod value;

pub use authority::{Authority, AuthorityStats};
pub use config::{PredictionConfig, PredictionConfigBuilder};
pub use error::{Divergence, PredictionError};
pub use predictor::{Predictor, PredictorStats};
pub use step::{Payload, Step, Tick};
