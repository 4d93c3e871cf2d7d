//! Clients and a relay together: in virtual time, and then over real QUIC on loopback.

mod faults;
mod network;
mod over_quic;
mod races;
mod rooms;
mod smoothness;
