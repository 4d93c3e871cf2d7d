//! The latency lab's state, with no drawing: the connections, the players and the measurements.

pub mod actor;
pub mod avatar;
pub mod buffer;
pub mod comparison;
pub mod crowd;
pub mod packets;
mod recorder;
mod response;
mod rules;
pub mod series;
mod server;
mod server_moved;
pub mod settings;
pub mod shot;
mod watcher;

use std::rc::Rc;
use std::time::{Duration, Instant};

use sync_core::{LocalTime, Pose, RemotePlayers, Vec2};
use sync_lab::{BotStyle, Fault, Lab, Link, Walker};
use sync_net::{Client, Event};
use sync_relay::Relay;

use crate::args::Args;
use actor::Actor;
use avatar::Avatar;
use comparison::{Comparison, Method};
use crowd::Crowd;
use packets::Route;
use recorder::SessionRecorder;
use response::ResponseTimer;
use series::Series;
use settings::{Mover, Settings};
use shot::Shot;
use watcher::Watcher;
pub use watcher::{RemotePlayer, Status, chosen_name};

const BOTS: [(BotStyle, &str); 6] = [
    (BotStyle::Keyboard, "keys"),
    (BotStyle::Steering, "stick"),
    (BotStyle::Clicking, "clicks"),
    (BotStyle::V1, "old client"),
    (BotStyle::Keyboard, "keys 2"),
    (BotStyle::Steering, "stick 2"),
];
/// The user's index among the actors.
pub const USER: usize = 0;
pub const USER_NAME: &str = "you";

/// What the user does in one frame.
#[derive(Default)]
pub struct Input {
    pub stick: Vec2,
    pub aim_at: Option<Vec2>,
    pub walk_to: Option<Vec2>,
    pub teleport_to: Option<Vec2>,
    pub fires: bool,
}

pub struct Session {
    /// The user, and then the bots.
    pub actors: Vec<Actor>,
    pub crowd: Option<Crowd>,
    pub faults: Series<Fault, 12_000>,
    pub now: LocalTime,
    pub response: ResponseTimer,
    name: String,
    settings: Settings,
    /// What the user's connection shows of everybody else.
    others: Watcher,
    /// What a second connection, behind the same link, shows of the user.
    echo: Watcher,
    mirror: Client,
    /// A connection with no simulated link. It sends nothing, and only measures the time through the relay.
    probe: Client,
    recorder: SessionRecorder,
    started: Instant,
    /// The user's last connection. Dropping it would hold up a frame until it has closed.
    closing: Option<Client>,
    /// These two are dropped last, so that the clients can still disconnect cleanly.
    lab: Lab,
    /// `None` on another program's relay.
    relay: Option<Rc<Relay>>,
}

/// Returns the fault's name and its duration.
pub fn describe(fault: Fault) -> (&'static str, Duration) {
    match fault {
        Fault::Stall(length) => ("Lag spike", length),
        Fault::Outage(length) => ("Outage", length),
        _ => ("Fault", Duration::ZERO),
    }
}

impl Session {
    pub fn start(args: &Args) -> anyhow::Result<Self> {
        let remote = args.connect.zip(args.fingerprint);
        let link = args.link.unwrap_or(if remote.is_some() { Link::FIBRE } else { Link::MOBILE });
        let (relay, (address, fingerprint)) = match remote {
            Some(remote) => (None, remote),
            None => {
                let relay = Rc::new(server::start_relay()?);
                (Some(relay.clone()), (relay.address(), relay.fingerprint()))
            }
        };
        let lab = Lab::around(address, fingerprint, link, 1)?;
        let lab = args.token.iter().fold(lab.with_room(&args.room), Lab::with_token);
        let mut actors = vec![Actor::user(lab.connect(&args.name)?, Pose::from(Walker::ARENA / 2.0), None)];
        if remote.is_none() {
            for (seed, (style, name)) in (1..).zip(BOTS) {
                actors.push(Actor::bot(style, seed, lab.connect_directly(name)?));
            }
            eprintln!("To join from a second window, add: --connect {address} --fingerprint {fingerprint}");
        }
        let settings = Settings::new(link);
        for actor in &mut actors {
            actor.comparison.restart(buffer::delay_ms(settings.send_hz), LocalTime::default());
        }
        Ok(Self {
            actors,
            crowd: None,
            faults: Series::default(),
            now: LocalTime::default(),
            response: ResponseTimer::default(),
            name: args.name.clone(),
            settings,
            others: Watcher::default(),
            echo: Watcher::default(),
            mirror: lab.connect("mirror")?,
            probe: lab.connect_directly("probe")?,
            recorder: SessionRecorder::new(LocalTime::default()),
            started: Instant::now(),
            closing: None,
            lab,
            relay,
        })
    }

    pub fn status(&self) -> &Status {
        &self.others.status
    }

    /// Everybody but the user, as the SDK shows them.
    pub fn others(&self) -> impl Iterator<Item = (&str, &RemotePlayer)> {
        self.others.remote.iter().map(|(id, remote)| (id.as_str(), remote))
    }

    /// Returns the `RemotePlayers` in which this actor is shown.
    pub fn players_seeing(&self, actor: usize) -> &RemotePlayers<Shot> {
        if actor == USER { &self.echo.players } else { &self.others.players }
    }

    pub fn players(&self) -> &RemotePlayers<Shot> {
        &self.others.players
    }

    /// The user's player, as their own screen shows it.
    pub fn user(&self) -> &Avatar {
        let user = &self.actors[USER];
        if self.settings.mover == Mover::Server {
            &user.comparison.rendering(Method::Sdk).avatar
        } else {
            &user.truth
        }
    }

    /// Whether there is a server that can move the user.
    pub fn has_server(&self) -> bool {
        self.relay.is_some()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn apply(&mut self, settings: Settings) -> anyhow::Result<()> {
        if self.settings == settings {
            return Ok(());
        }
        let before = std::mem::replace(&mut self.settings, settings).mover;
        if before != self.settings.mover {
            self.response = ResponseTimer::default();
        }
        if (before == Mover::Client) != (self.settings.mover == Mover::Client) {
            self.reconnect_user()?;
        }
        let settings = &self.settings;
        self.lab.set_link(settings.link);
        self.echo.players.set_config(settings.sdk.clone());
        self.others.players.set_config(settings.sdk.clone());
        for actor in &mut self.actors {
            let config = settings.emitter(actor.version(settings.version))?;
            actor.set_config(config);
            actor.comparison.restart(buffer::delay_ms(settings.send_hz), self.now);
        }
        self.crowd.as_mut().map_or(Ok(()), |crowd| crowd.apply(settings))
    }

    /// A relay decides who moves a player when they join, so a change takes a new connection.
    fn reconnect_user(&mut self) -> anyhow::Result<()> {
        let relay = self.relay.clone().filter(|_| self.settings.mover != Mover::Client);
        let client =
            self.lab.connect(if relay.is_some() { server::SERVER_MOVED_NAME } else { &self.name })?;
        let user = Actor::user(client, self.actors[USER].pose(), relay);
        self.closing.insert(std::mem::replace(&mut self.actors[USER], user).client).close();
        self.others = Watcher::default();
        // Otherwise the panes would score the gap between the two connections as a jump.
        self.actors.iter_mut().for_each(|actor| actor.comparison = Comparison::default());
        Ok(())
    }

    pub fn inject(&mut self, fault: Fault) {
        self.lab.inject(fault);
        self.faults.push(self.now, fault);
        let (name, length) = describe(fault);
        self.recorder.note(
            USER_NAME,
            &format!("start a {} s {}", length.as_secs_f64(), name.to_lowercase()),
            self.now,
        );
        if let Some(crowd) = &mut self.crowd {
            crowd.inject(fault, self.now);
        }
    }

    pub fn teleport(&mut self, actor: usize) -> anyhow::Result<()> {
        let to = self.actors[actor].somewhere_else();
        Ok(self.actors[actor].teleport(to)?)
    }

    pub fn toggle_crowd(&mut self) -> anyhow::Result<()> {
        if self.crowd.take().is_none() {
            self.crowd = Some(Crowd::start(&self.settings)?);
        }
        Ok(())
    }

    pub fn update(&mut self, input: &Input) -> anyhow::Result<()> {
        let now = self.started.elapsed().into();
        let seconds = (now - std::mem::replace(&mut self.now, now)) / 1000.0;
        self.actors[USER].steer(input)?;
        let positions = Vec::from_iter(self.actors.iter().map(Actor::position));
        for actor in &mut self.actors {
            let fires =
                if actor.style().is_some() { actor.take_aim(&positions, seconds) } else { input.fires };
            actor.step(now, fires)?;
        }

        for event in self.probe.poll(now) {
            if let Event::Moved { message, at, .. } = event
                && let Some(actor) = watcher::find(&mut self.actors, message.id())
            {
                actor.comparison.packets.received(message.movement(), Route::Direct, at);
            }
        }
        let (user, bots) = self.actors.split_at_mut(USER + 1);
        bots.iter_mut().for_each(|bot| bot.client.poll(now).for_each(drop));
        self.others.watch(user[USER].poll(now)?.into_iter(), bots, now)?;
        self.echo.watch(self.mirror.poll(now), user, now)?;
        if let Some(drawn) = self.user().appearance() {
            self.response.record(input.stick, drawn.position, now);
        }
        let avatars = self.others.remote.values().map(|remote| (remote.name.as_str(), &remote.avatar));
        let avatars = [(USER_NAME, &self.actors[USER].truth)].into_iter().chain(avatars);
        self.recorder.record(avatars.filter_map(|(name, avatar)| Some((name, avatar.appearance()?))), now);
        self.crowd.as_mut().map_or(Ok(()), |crowd| crowd.update(now))
    }

    /// The session so far, as ACMI.
    pub fn recording(&mut self) -> &str {
        self.recorder.text(self.now)
    }
}

impl Drop for Session {
    /// Dropping a client waits until it has closed, so start closing all of them first.
    fn drop(&mut self) {
        self.actors.iter_mut().for_each(|actor| actor.client.close());
        self.mirror.close();
        self.probe.close();
    }
}
