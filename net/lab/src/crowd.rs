//! Bots that play on a relay in real time.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use sync_net::Client;

use crate::{Bot, Proxy};

const FRAME: Duration = Duration::from_micros(16_667);

/// Bots, each with its own connection, played on one thread. Dropping it makes them leave.
#[derive(Debug)]
#[must_use = "the bots leave when this is dropped"]
pub struct Crowd {
    running: Option<(Sender<()>, JoinHandle<()>)>,
    _uplink: Option<Proxy>,
}

impl Crowd {
    pub(crate) fn start(bots: Vec<(Bot, Client)>, uplink: Option<Proxy>) -> io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let thread =
            thread::Builder::new().name("sync-lab bots".into()).spawn(move || play(bots, &stopped))?;
        Ok(Self { running: Some((stop, thread)), _uplink: uplink })
    }
}

impl Drop for Crowd {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic on that thread has been printed already.
            _ = thread.join();
        }
    }
}

fn play(mut bots: Vec<(Bot, Client)>, stopped: &Receiver<()>) {
    let started = Instant::now();
    let mut next_frame = started;
    while stopped.recv_timeout(next_frame.saturating_duration_since(Instant::now()))
        == Err(RecvTimeoutError::Timeout)
    {
        next_frame = (next_frame + FRAME).max(Instant::now());
        for (bot, client) in &mut bots {
            let now = started.elapsed().into();
            client.poll(now).for_each(drop);
            let sent = bot
                .step(now)
                .and_then(|mut movements| movements.try_for_each(|movement| client.send(&movement)));
            sent.expect("a bot stays in the arena, which is within the limits");
        }
    }
    // All begin to leave before any is waited for.
    bots.iter_mut().for_each(|(_, client)| client.close());
}
