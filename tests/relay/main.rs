//! Clients and a relay together, in virtual time.

mod access;
mod bandwidth;
mod budget;
mod entities;
mod faults;
mod flow_control;
mod forecasts;
mod golden;
mod inputs;
mod lag;
mod network;
mod newcomers;
mod properties;
mod races;
mod reconnecting;
mod redirects;
mod rooms;
mod servers;
mod smoothness;
mod tokens;
mod views;
