//! The yardstick's method, for situations that its fixed scenarios do not cover: other rates,
//! speeds, clocks and worlds. Everything is in virtual time.

pub mod scenario;
pub mod truth;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/using.md")]
#[doc = include_str!("../../docs/no-server.md")]
#[doc = include_str!("../../docs/prediction.md")]
#[doc = include_str!("../../docs/relay.md")]
#[doc = include_str!("../../docs/acmi.md")]
#[doc = include_str!("../../docs/acmi-live.md")]
#[doc = include_str!("../../docs/debrief.md")]
struct Manual;
