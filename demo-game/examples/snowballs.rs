//! A whole multiplayer game on macroquad: run with the arrow keys, and click to throw a snowball.
//!
//! `cargo run --example snowballs` plays among bots on a simulated mobile link. To play with others,
//! start `motionsync serve`, and add `-- ADDRESS FINGERPRINT` as it prints them.

use std::error::Error;
use std::time::Instant;

use macroquad::prelude::*;
use sync_core::{Change, Config, Emitter, LocalTime, Pose, RemotePlayers};
use sync_lab::{BotStyle, Lab, Link};
use sync_net::{Client, ClientConfig, Event, GameMessage};

const FIELD: Vec2 = vec2(900.0, 620.0);
const RADIUS: f32 = 16.0;
/// In px/s. If your players run at another speed, set `speed_px_per_second` in the `Config`.
const RUN_SPEED: f32 = 200.0;
const BALL_SPEED: f32 = 450.0;

struct Ball {
    position: Vec2,
    direction: Vec2,
    is_ours: bool,
}

impl Ball {
    fn thrown(from: Vec2, angle: f32, is_ours: bool) -> Self {
        let direction = Vec2::from_angle(angle);
        Self { position: from + direction * 1.5 * RADIUS, direction, is_ours }
    }
}

struct Game {
    client: Client,
    emitter: Emitter,
    /// Each cue is the angle of a throw.
    players: RemotePlayers<f32>,
    position: Vec2,
    aim: f32,
    balls: Vec<Ball>,
    hits: u32,
}

impl Game {
    /// Moves our own player at once, and tells the others.
    fn steer(&mut self, now: LocalTime) -> Result<(), Box<dyn Error>> {
        let axis = |more, less| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
        let stick = vec2(axis(KeyCode::Right, KeyCode::Left), axis(KeyCode::Down, KeyCode::Up));
        self.position += stick.normalize_or_zero() * RUN_SPEED * get_frame_time();
        self.position = self.position.clamp(Vec2::ZERO, FIELD);
        self.aim = (Vec2::from(mouse_position()) - self.position).to_angle();

        let pose = Pose::new(self.position.x.into(), self.position.y.into()).with_angle(self.aim.into());
        self.emitter.record(pose, now)?;
        for movement in self.emitter.poll(now) {
            self.client.send(&movement)?;
        }
        if is_mouse_button_pressed(MouseButton::Left) {
            self.balls.push(Ball::thrown(self.position, self.aim, true));
            // With a timestamp, others see the ball leave our hand, and not a spot ahead of us.
            let throw = GameMessage::new(self.aim.to_le_bytes()).with_t(self.emitter.time_of(now));
            self.client.send_message(&throw)?;
        }
        Ok(())
    }

    /// Receives the other players, and draws them.
    fn show_others(&mut self, now: LocalTime) -> Result<(), Box<dyn Error>> {
        for event in self.client.poll(now) {
            event
                .apply_with_cues(&mut self.players, |data| Some(f32::from_le_bytes(data.try_into().ok()?)))?;
            if let Event::Disconnected { reason, .. } = event {
                return Err(reason.into());
            }
        }
        let frame = self.players.advance(now);
        for player in &frame {
            let position = Vec2::from_array(player.position.into());
            // The relay makes an id by adding a dash and digits to a name.
            let name = player.id.rsplit_once('-').map_or(player.id, |(name, _)| name);
            draw_player(position, player.angle.map(|angle| angle as f32), name, ORANGE);
            let hit = |ball: &mut Ball| ball.is_ours && ball.position.distance(position) < RADIUS;
            self.hits += self.balls.extract_if(.., hit).count() as u32;
        }
        for change in frame.changes() {
            if let Change::Cue { id, cue: &angle } = change
                && let Some(thrower) = frame.samples().find(|player| player.id == id)
            {
                self.balls.push(Ball::thrown(Vec2::from_array(thrower.position.into()), angle, false));
            }
        }
        Ok(())
    }

    fn show_ours(&mut self) {
        draw_player(self.position, Some(self.aim), "you", BLUE);
        self.balls.retain(|ball| Rect::new(0.0, 0.0, FIELD.x, FIELD.y).contains(ball.position));
        for ball in &mut self.balls {
            ball.position += ball.direction * BALL_SPEED * get_frame_time();
            draw_circle(ball.position.x, ball.position.y, 6.0, WHITE);
        }
        draw_text(format!("Hits: {}", self.hits), 16.0, 30.0, 32.0, DARKBLUE);
    }
}

fn draw_player(position: Vec2, aim: Option<f32>, name: &str, colour: Color) {
    draw_circle(position.x, position.y, RADIUS, colour);
    if let Some(hand) = aim.map(|aim| position + Vec2::from_angle(aim) * 1.5 * RADIUS) {
        draw_circle(hand.x, hand.y, 5.0, colour);
    }
    draw_text(name, position.x - RADIUS, position.y - 2.0 * RADIUS, 16.0, DARKBLUE);
}

async fn play() -> Result<(), Box<dyn Error>> {
    let (lab, _bots);
    let client = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [address, fingerprint] => {
            Client::connect(address, ClientConfig::pinned(fingerprint.parse()?).with_room("snowballs"))?
        }
        [] => {
            lab = Lab::start(Link::MOBILE, 1)?;
            _bots = lab.add_bots([BotStyle::Keyboard, BotStyle::Steering, BotStyle::Clicking], None)?;
            lab.connect("you")?
        }
        _ => return Err("give a relay's address and fingerprint, or nothing".into()),
    };
    let (emitter, players) = (Emitter::default(), RemotePlayers::with_cues(Config::default()));
    let mut game = Game { client, emitter, players, position: FIELD / 2.0, aim: 0.0, balls: vec![], hits: 0 };
    let start = Instant::now();
    // Leaving the loop drops the client, which tells the others at once.
    prevent_quit();
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        let now = start.elapsed().into();
        clear_background(Color::from_hex(0xb9d3e6));
        game.steer(now)?;
        game.show_others(now)?;
        game.show_ours();
        next_frame().await;
    }
    Ok(())
}

fn window() -> Conf {
    let (window_width, window_height) = (FIELD.x as i32, FIELD.y as i32);
    Conf { window_title: "Snowballs".into(), window_width, window_height, ..Conf::default() }
}

#[macroquad::main(window)]
async fn main() {
    if let Err(error) = play().await {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}
