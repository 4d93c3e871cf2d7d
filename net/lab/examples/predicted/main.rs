//! A server that embeds the relay and moves its players, and a client that predicts its own.
//!
//! `cargo run --example predicted -p sync-lab` runs both, with the mobile link between them. The player runs
//! into a fence, which knocks them back. With an address as its argument, it runs only the server.

mod client;
mod rules;
mod server;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::thread::sleep;
use std::time::Duration;

use sync_lab::{Lab, Link};

use client::Game;
use rules::Stick;
use server::Server;

const FRAME: Duration = Duration::from_millis(16);

fn main() -> Result<(), Box<dyn Error>> {
    match std::env::args().nth(1) {
        Some(address) => serve(Server::start(address.parse()?)?),
        None => play(Server::start("127.0.0.1:0".parse()?)?),
    }
}

fn serve(mut server: Server) -> Result<(), Box<dyn Error>> {
    let relay = &server.relay;
    println!("listening {}\nfingerprint {}", relay.address(), relay.fingerprint());
    relay.websocket_address().inspect(|address| println!("websocket {address}"));
    loop {
        server.tick()?;
        sleep(FRAME);
    }
}

fn play(mut server: Server) -> Result<(), Box<dyn Error>> {
    let lab = Lab::around(server.relay.address(), server.relay.fingerprint(), Link::MOBILE, 1)?;
    let mut game = Game::new(lab.connect("ada")?);
    println!("stick  drawn x  server's x  corrections");
    for frame in 0..300 {
        let stick = if (60..200).contains(&frame) { 1.0 } else { 0.0 };
        let drawn = game.frame(Stick { x: stick, y: 0.0 })?.position().x;
        server.tick()?;
        if let Some(player) = server.players.values().next().filter(|_| frame % 8 == 0) {
            println!("{stick:5} {drawn:8.1} {:11.1} {:12}", player.state().x, game.me.stats().corrections);
        }
        sleep(FRAME);
    }
    Ok(())
}
