//! Clients and a relay over real sockets, on loopback. Each test waits for what it expects, up to a
//! generous deadline.

mod bare;
mod browsers;
mod game;
mod misbehaving;
mod playing;
mod roaming;
