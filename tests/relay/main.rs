//! Clients and a relay together, in virtual time.

mod access;
mod bandwidth;
mod budget;
mod entities;
mod faults;
mod forecasts;
mod golden;
mod lag;
mod network;
mod newcomers;
mod races;
mod reconnecting;
mod rooms;
mod servers;
mod smoothness;
mod tokens;
mod views;
