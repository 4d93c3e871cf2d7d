//! The delay in a quiet room, alone and beside a room that keeps a whole thread busy. Linux only.
//!
//! `cargo bench -p motionsync --bench neighbours`

#[path = "../tests/support/served.rs"]
mod served;

use std::net::TcpStream;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use served::{Served, wait_until};
use sync_core::wire::{ConnectionState, Incoming, Session, SessionConfig, Transmit};
use sync_core::{LocalTime, Movement};
use sync_net::{Client, Event};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

/// Each of the crowd sends 600 movements a second, which is within the limits, to all the others.
const CROWD: usize = 200;
const MOVES_PER_BURST: usize = 30;
const BURST_INTERVAL: Duration = Duration::from_millis(50);
const WARMING: Duration = Duration::from_secs(2);
const SAMPLES: usize = 150;
/// This is within the send budget, so the relay forwards each movement at once.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(67);

fn main() {
    for (threads, crowd) in [("2", 0), ("1", CROWD), ("2", CROWD)] {
        let served = Served::start(&["--threads", threads, "--log-level", "off"]);
        let mut crowd = Vec::from_iter((0..crowd).map(|_| join_crowd(&served)));
        let (started, before) = (Instant::now(), served.process.cpu_seconds());
        let mut delays = scope(|scope| {
            let quiet = scope.spawn(|| quiet_delays(&served));
            while !quiet.is_finished() {
                crowd.iter_mut().for_each(burst);
                sleep(BURST_INTERVAL);
            }
            quiet.join().unwrap()
        });
        let cores = (served.process.cpu_seconds() - before) / started.elapsed().as_secs_f64();
        delays.sort_by(f64::total_cmp);
        let [median, p99] = [50, 99].map(|percent| delays[delays.len() * percent / 100]);
        println!(
            "{threads} threads, a crowd of {}: {cores:.2} cores, {} players left, median {median:.1} ms, p99 {p99:.1} ms",
            crowd.len(),
            served.metric("players"),
        );
    }
}

/// A player who decodes nothing after the welcome, so that the crowd costs far less than the relay does.
/// Returns the bytes of its burst too.
fn join_crowd(served: &Served) -> (WebSocket<TcpStream>, Vec<u8>) {
    let (stream, now) = (TcpStream::connect(&served.address).unwrap(), LocalTime::default());
    let mut socket = tungstenite::client(format!("ws://{}/", served.address), stream).unwrap().0;
    let mut session = Session::new(SessionConfig::default().with_room("crowd"), now).unwrap();
    let written = |session: &mut Session| {
        let transmits = std::iter::from_fn(|| session.poll_transmit(now));
        Vec::from_iter(
            transmits.flat_map(|it| if let Transmit::Stream(bytes) = it { bytes } else { Vec::new() }),
        )
    };
    written(&mut session);
    session.transport_opened(false);
    socket.send(Message::binary(written(&mut session))).unwrap();
    while session.state() != ConnectionState::Connected {
        if let Message::Binary(bytes) = socket.read().unwrap() {
            session.receive(Incoming::Stream(&bytes), now);
        }
    }
    socket.get_ref().set_nonblocking(true).unwrap();
    (0..MOVES_PER_BURST).for_each(|x| session.send(&Movement::v1([(x as f64, 0.0)]), now).unwrap());
    (socket, written(&mut session))
}

fn burst((socket, bytes): &mut (WebSocket<TcpStream>, Vec<u8>)) {
    // A saturated relay reads more slowly than the crowd sends, so a write may fail.
    _ = socket.send(Message::binary(bytes.clone()));
    while socket.read().is_ok() {}
}

/// From one player's `send` to its arrival at another, in milliseconds.
fn quiet_delays(served: &Served) -> Vec<f64> {
    let [mut sender, mut watcher] =
        [(); 2].map(|()| Client::connect(&served.address, served.pinned()).unwrap());
    wait_until(|| watcher.roster().players().len() == 2);
    sleep(WARMING);
    let (started, mut delays) = (Instant::now(), Vec::new());
    while delays.len() < SAMPLES {
        let now = LocalTime::from(started.elapsed());
        // The position is the time of sending.
        sender.send(&Movement::v1([(now.as_millis(), 0.0)])).unwrap();
        sleep(SAMPLE_INTERVAL);
        for event in watcher.poll(started.elapsed().into()) {
            if let Event::Moved { message, at, .. } = event {
                delays.push(at.as_millis() - message.movement().points()[0].pose().position().x);
            }
        }
    }
    delays
}
