//! Clients and a relay together, in virtual time.

mod access;
mod budget;
mod entities;
mod faults;
mod forecasts;
mod golden;
mod network;
mod newcomers;
mod races;
mod reconnecting;
mod rooms;
mod servers;
mod smoothness;
mod views;
