//! What a room costs a cluster's store. Linux only, with Redis or Valkey installed.
//!
//! `cargo bench -p motionsync --bench directory`

#[path = "../tests/support/served.rs"]
mod served;
#[path = "../tests/support/store.rs"]
mod store;

use std::thread::sleep;
use std::time::{Duration, Instant};

use served::{Served, wait_until};
use store::Store;
use sync_net::{Client, PropertyChanges};

const ROOMS: u32 = 500;
/// Every room is stored again at this interval, so each measurement has one such refresh.
const SECONDS: u32 = 20;

fn main() {
    let store = Store::start();
    let relay = store.relay(&[]);
    let join =
        |number| Client::connect(&relay.address, relay.pinned().with_room(format!("room {number}"))).unwrap();

    let (before, mut players) = (Usage::now(&store, &relay), Vec::from_iter((0..ROOMS).map(join)));
    wait_until(|| relay.metric("players") == f64::from(ROOMS));
    sleep(Duration::from_secs(1));
    Usage::now(&store, &relay).print_since(&before, "to open a room", 1.0);

    for (title, changing) in [
        ("a second, for a room that does not change", 0),
        ("a second, for one that changes every second", players.len()),
    ] {
        let (before, started) = (Usage::now(&store, &relay), Instant::now());
        for second in 0..SECONDS {
            for player in &mut players[..changing] {
                player.set_room_properties(&PropertyChanges::default().set("clock", second)).unwrap();
                player.poll(Default::default()).for_each(drop);
                sleep(Duration::from_millis(800) / ROOMS);
            }
            sleep(Duration::from_secs((second + 1).into()).saturating_sub(started.elapsed()));
        }
        Usage::now(&store, &relay).print_since(&before, title, started.elapsed().as_secs_f64());
    }
    players.iter_mut().for_each(Client::close);
}

struct Usage {
    requests: f64,
    /// Those that the script runs count too.
    commands: f64,
    cpu_seconds: f64,
}

impl Usage {
    fn now(store: &Store, relay: &Served) -> Self {
        let info: redis::InfoDict = store.call("INFO").unwrap();
        let figure = |name| info.get::<f64>(name).unwrap();
        Self {
            requests: relay.metric("directory_calls_total"),
            commands: figure("total_commands_processed"),
            cpu_seconds: figure("used_cpu_sys") + figure("used_cpu_user"),
        }
    }

    fn print_since(&self, before: &Self, title: &str, seconds: f64) {
        let [requests, commands, cpu_seconds] = [
            self.requests - before.requests,
            self.commands - before.commands,
            self.cpu_seconds - before.cpu_seconds,
        ]
        .map(|total| total / seconds / f64::from(ROOMS));
        println!(
            "{requests:.4} requests, {commands:.3} commands and {:.1} µs of CPU {title}",
            cpu_seconds * 1e6
        );
    }
}
