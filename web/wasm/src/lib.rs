//! sync-core for JavaScript. Only `../src` calls this, so none of it is a stable API.
//!
//! It holds no logic of its own. Messages cross as MessagePack, and a frame as one array of numbers.

#[cfg(feature = "acmi")]
mod acmi;
#[cfg(feature = "motion")]
mod emitter;
#[cfg(feature = "motion")]
mod entities;
mod error;
#[cfg(feature = "relay")]
mod events;
#[cfg(feature = "motion")]
mod history;
#[cfg(any(feature = "motion", feature = "relay"))]
mod limits;
#[cfg(feature = "motion")]
mod players;
#[cfg(any(feature = "motion", feature = "prediction"))]
mod pose;
#[cfg(feature = "prediction")]
mod prediction;
#[cfg(feature = "relay")]
mod properties;
#[cfg(feature = "relay")]
mod session;
#[cfg(feature = "motion")]
mod settings;
#[cfg(feature = "motion")]
mod table;

/// This allocator is smaller and faster than the default one.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
