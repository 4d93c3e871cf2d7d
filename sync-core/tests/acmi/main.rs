//! ACMI from the outside, in virtual time.

mod following;
mod history;
mod playing;
mod properties;
mod reading;
mod reconnecting;
mod rig;
mod script;
