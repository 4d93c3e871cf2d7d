//! The relay under `motionsync bots`, on one thread and on two, beside a bare quinn loop that moves the same
//! datagrams. Linux only.
//!
//! `cargo bench -p motionsync --bench load [-- CLIENTS]`

mod floor;
#[path = "../../tests/support/served.rs"]
mod served;

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use served::{Process, Served};

const HZ: f64 = 10.0;
/// What one of these bots costs a watcher with steady pacing. Forecasts may cost 1.6 times as much.
const STEADY_BYTES_PER_S: f64 = 211.0;
/// From when all have connected, so that no handshake is counted.
const WARMING: Duration = Duration::from_secs(3);
const MEASURED: Duration = Duration::from_secs(15);

struct Cost {
    cores: f64,
    kib: f64,
    /// What each client sends and is sent in one tick.
    bytes: [usize; 2],
}

fn main() {
    let args = Vec::from_iter(std::env::args().skip(1).filter(|arg| arg != "--bench"));
    let clients = match &Vec::from_iter(args.iter().map(String::as_str))[..] {
        [floor::SERVER, bytes] => return floor::serve(bytes.parse().unwrap()),
        [floor::CLIENTS, address, fingerprint, count, bytes] => {
            return floor::connect(address, fingerprint, count.parse().unwrap(), bytes.parse().unwrap());
        }
        [clients] => clients.parse().expect("the number of clients"),
        _ => 1000,
    };
    // The world is as crowded with any number: about 20 are in view of each, as in a room of 20.
    let (world, everyone) = ((160.0 * f64::from(clients).sqrt()).round().to_string(), clients.to_string());
    let one_room = ["--view-radius", "400", "--max-players-per-room", &everyone];
    for (title, relay_args, bot_args) in [
        ("rooms of 20", &[][..], &["--room-size", "20"][..]),
        ("one room, with a view radius of 400", &one_room, &["--room-size", &everyone, "--world", &world]),
    ] {
        println!("{clients} clients, {title}");
        let [relay, two] = ["1", "2"]
            .map(|threads| relay(clients, &[&["--threads", threads], relay_args].concat(), bot_args));
        let bare = bare(clients, relay.bytes);
        for (name, Cost { cores, kib, bytes: [up, down] }) in
            [("one thread", &relay), ("two threads", &two), ("bare", &bare)]
        {
            println!(
                "  {name:11} {cores:.3} cores, {kib:.1} KiB a client at its peak, {up} B up and {down} B down a tick"
            );
        }
        println!(
            "  one thread / bare: CPU {:.2}, memory {:.2}",
            relay.cores / bare.cores,
            relay.kib / bare.kib
        );
        println!("  load average {}", std::fs::read_to_string("/proc/loadavg").unwrap().trim());
    }
}

/// Cores and KiB a client, with the whole process counted.
fn measure(process: &Process, clients: u32) -> (f64, f64) {
    let (started, before) = (Instant::now(), process.cpu_seconds());
    sleep(MEASURED);
    (
        (process.cpu_seconds() - before) / started.elapsed().as_secs_f64(),
        process.kib("VmHWM") / f64::from(clients),
    )
}

fn relay(clients: u32, relay_args: &[&str], bot_args: &[&str]) -> Cost {
    let served = Served::start(&[&["--tick-hz", &HZ.to_string(), "--log-level", "off"], relay_args].concat());
    let seconds = (WARMING + MEASURED + WARMING).as_secs();
    let mut bots = served.bots(&["--count", &clients.to_string(), "--seconds", &seconds.to_string()]);
    let mut bots = bots.args(bot_args).stdout(Stdio::piped()).spawn().unwrap();
    while served.metric("players") < f64::from(clients) {
        assert!(bots.try_wait().unwrap().is_none(), "not all could connect");
        sleep(Duration::from_millis(200));
    }
    sleep(WARMING);
    let payload = || ["received_bytes_total", "sent_bytes_total"].map(|name| served.metric(name));
    let (before, (cores, kib), after) = (payload(), measure(&served.process, clients), payload());
    let report = String::from_utf8(bots.wait_with_output().unwrap().stdout).unwrap();
    print!("  bots  {report}");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let [bytes, updates] = ["bytes_per_update", "updates"].map(|key| report[key].as_f64().unwrap());
    let rate = bytes * updates / f64::from(clients) / seconds as f64;
    println!(
        "  a player costs a watcher {rate:.0} B/s, {:.2} times steady pacing",
        rate / STEADY_BYTES_PER_S
    );
    let ticks = MEASURED.as_secs_f64() * HZ * f64::from(clients);
    Cost { cores, kib, bytes: [0, 1].map(|way| ((after[way] - before[way]) / ticks).round() as usize) }
}

fn bare(clients: u32, bytes: [usize; 2]) -> Cost {
    let (this, [up, down]) =
        (|| Command::new(std::env::current_exe().unwrap()), bytes.map(|bytes| bytes.to_string()));
    let (server, found) = Process::start(this().args([floor::SERVER, &down]), ["listening", "fingerprint"]);
    let _clients =
        Process::start(this().arg(floor::CLIENTS).args(found).args([clients.to_string(), up]), ["connected"]);
    sleep(WARMING);
    let (cores, kib) = measure(&server, clients);
    Cost { cores, kib, bytes }
}
