//! A small authoritative server. It moves a wolf of its own, lets no player run faster than they may, and
//! judges shots at the wolf as their shooter saw it.
//!
//! `cargo run -p sync-relay --example authoritative [ADDRESS]`, and then join it with the demo or with
//! `motionsync bots`.
//!
//! A shot is a game message of the text `shot X Y T`: where it was aimed, and the `data_time` of the wolf's
//! sample in that frame. A hit is told to the room as `hit PLAYER`.

use std::collections::HashMap;
use std::error::Error;
use std::thread::sleep;
use std::time::Duration;

use sync_core::{DataTime, Emitter, LocalTime, MessageError, Movement, Vec2};
use sync_relay::{Admission, GameMessage, Hooks, HubEvent, PublishError, Relay};

const ROOM: &str = "lobby";
const WOLF: &str = "wolf";
const WOLF_RADIUS: f64 = 24.0;
/// In px/s. It is a little over what clients run at, so that an honest player catches up after a stall.
const TOP_SPEED: f64 = 240.0;
const FRAME: Duration = Duration::from_millis(16);

/// The server's own idea of a player, which is all that the room is shown.
struct Body {
    position: Vec2,
    /// The position that the client last reported. A real game might send its keys as game messages instead.
    report: Option<(Movement, DataTime)>,
    emitter: Emitter,
}

impl Body {
    /// Moves toward where the client says that it is.
    fn step(&mut self, seconds: f64, now: LocalTime) -> Result<Vec<Movement>, MessageError> {
        if let Some((movement, t)) = &self.report {
            let elapsed = now.as_millis() - t.as_millis();
            let next = movement.points().iter().find(|point| point.offset_ms() >= elapsed);
            let way = next
                .or(movement.points().last())
                .map_or(Vec2::ZERO, |point| point.pose().position() - self.position);
            self.position = self.position + way * (TOP_SPEED * seconds / way.length()).min(1.0);
        }
        self.emitter.record(self.position, now)?;
        Ok(self.emitter.poll(now).collect())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:4433".into()).parse()?;
    let hooks = Hooks::default().on_join(|_| Ok(Admission::default().with_room(ROOM).moved_by_server()));
    let relay = Relay::builder(address).websocket(address).hooks(hooks).start()?;
    println!("listening {}\nfingerprint {}", relay.address(), relay.fingerprint());

    relay.spawn(ROOM, WOLF)?;
    let (mut wolf, mut bodies, mut last_frame) = (Emitter::default(), HashMap::new(), relay.now());
    loop {
        while let Some(event) = relay.poll_event() {
            match event {
                HubEvent::Joined { id, .. } => {
                    bodies.insert(
                        id,
                        Body { position: Vec2::new(450.0, 310.0), report: None, emitter: Emitter::default() },
                    );
                }
                HubEvent::Left { id, .. } => _ = bodies.remove(&id),
                HubEvent::Reported { id, movement, t, .. } => {
                    bodies.entry(id).and_modify(|body| body.report = Some((movement, t)));
                }
                HubEvent::Message { id, data, .. } if is_hit(&relay, &data) == Some(true) => {
                    relay.send_message(ROOM, &GameMessage::new(format!("hit {id}")))?;
                }
                _ => {}
            }
        }

        let now = relay.now();
        let seconds = (now - std::mem::replace(&mut last_frame, now)) / 1000.0;
        let (sin, cos) = (now.as_millis() / 1000.0).sin_cos();
        wolf.record((450.0 + 180.0 * cos, 310.0 + 180.0 * sin), now)?;
        wolf.poll(now).try_for_each(|movement| relay.publish(ROOM, WOLF, movement))?;
        for (id, body) in &mut bodies {
            for movement in body.step(seconds, now)? {
                match relay.publish(ROOM, id, movement) {
                    // They have just left, and the next frame will hear of it.
                    Ok(()) | Err(PublishError::Unknown { .. }) => {}
                    Err(error) => return Err(error.into()),
                }
            }
        }
        sleep(FRAME);
    }
}

/// The shooter saw the wolf where it was some hundreds of milliseconds ago, so that is where to look.
fn is_hit(relay: &Relay, message: &[u8]) -> Option<bool> {
    let mut numbers =
        str::from_utf8(message).ok()?.strip_prefix("shot ")?.split(' ').map(|word| word.parse().ok());
    let (aim, seen_at) =
        (Vec2::new(numbers.next()??, numbers.next()??), DataTime::from_millis(numbers.next()??));
    Some(relay.pose_at(ROOM, WOLF, seen_at)?.position().distance(aim) <= WOLF_RADIUS)
}
