//! Runs round a circle until it is told to "stop", and prints what it sees, a line of JSON a frame.

use std::io::{self, Write};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::bail;
use serde_json::json;
use sync_core::{Change, Config, Emitter, Pose, RemotePlayers};
use sync_net::{Client, ClientConfig, Event};

const CENTRE: (f64, f64) = (300.0, 300.0);
const RADIUS: f64 = 150.0;
const SPEED: f64 = 200.0;
const FRAME: Duration = Duration::from_millis(16);

fn main() -> anyhow::Result<()> {
    let [_, address, fingerprint] = &Vec::from_iter(std::env::args())[..] else {
        bail!("usage: native-player ADDRESS FINGERPRINT");
    };
    let config = ClientConfig::pinned(fingerprint.parse()?).with_name("native");
    let mut client = Client::connect(address, config)?;
    let (mut emitter, mut players) = (Emitter::default(), RemotePlayers::with_cues(Config::default()));
    let (start, mut stopped_after) = (Instant::now(), None);
    loop {
        let elapsed = start.elapsed();
        let now = elapsed.into();
        for event in client.poll(now) {
            event.apply_with_cues(&mut players, |data| String::from_utf8(data.into()).ok())?;
            match event {
                Event::Message { data, .. } if data == b"stop" => stopped_after = Some(elapsed),
                Event::Disconnected { reason, .. } => return Err(reason.into()),
                _ => {}
            }
        }
        let (sin, cos) = (stopped_after.unwrap_or(elapsed).as_secs_f64() * SPEED / RADIUS).sin_cos();
        let (x, y) = (CENTRE.0 + RADIUS * cos, CENTRE.1 + RADIUS * sin);
        emitter.record(Pose::new(x, y), now)?;
        for movement in emitter.poll(now) {
            client.send(&movement)?;
        }

        let frame = players.advance(now);
        let seen = frame.samples().map(|it| json!({ "id": it.id, "x": it.position.x, "y": it.position.y }));
        let cues = frame.changes().filter_map(|change| match change {
            Change::Cue { cue, .. } => Some(cue),
            _ => None,
        });
        let (seen, cues, stands) = (Vec::from_iter(seen), Vec::from_iter(cues), stopped_after.is_some());
        let line = json!({ "id": client.id(), "x": x, "y": y, "stands": stands, "seen": seen, "cues": cues });
        writeln!(io::stdout(), "{line}")?;
        sleep(FRAME);
    }
}
