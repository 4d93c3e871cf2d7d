//! A predictor and its authority, in virtual time.

mod packets;
mod playing;
mod properties;
mod rig;
