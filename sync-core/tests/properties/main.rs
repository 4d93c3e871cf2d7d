//! What holds for any input.

mod any;
mod emitter;
mod formats;
mod players;

use proptest::test_runner::{Config, RngSeed};

/// Seeded, so that a failure is the same on every run. `PROPTEST_CASES` asks for more.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
