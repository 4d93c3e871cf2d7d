//! ACMI from the outside, in virtual time.

mod clips;
mod debriefing;
mod episodes;
mod following;
mod history;
mod playing;
mod properties;
mod reading;
mod reconnecting;
mod rig;
mod script;
