//! The game without its window: the connection, our player and the others.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use sync_core::{Change, Config, EmitterConfig, LocalTime, RemotePlayers, Sample, Vec2};
use sync_lab::{BotStyle, Crowd, Lab, Link, Walker};
use sync_net::{Client, Disconnect, Event};

use crate::args::Args;
use crate::input::Input;

const BOTS: [BotStyle; 6] = [
    BotStyle::Keyboard,
    BotStyle::Steering,
    BotStyle::Clicking,
    BotStyle::V1,
    BotStyle::Keyboard,
    BotStyle::Steering,
];
const TRAIL_MS: f64 = 900.0;

pub enum Status {
    Connecting,
    Connected,
    Lost(Disconnect),
}

/// What the demo remembers of another player, beside the SDK's sample.
#[derive(Default)]
pub struct Other {
    /// Where they were drawn lately, oldest first.
    pub trail: VecDeque<(LocalTime, Vec2)>,
    /// Where a game without smoothing would draw them.
    pub newest_packet: Option<Vec2>,
}

pub struct Session {
    pub status: Status,
    pub me: Walker,
    pub players: RemotePlayers,
    others: BTreeMap<String, Other>,
    link: Link,
    started: Instant,
    // In this order, so that each can say goodbye through the next.
    client: Client,
    _bots: Option<Crowd>,
    lab: Lab,
}

impl Session {
    pub fn start(args: &Args) -> anyhow::Result<Self> {
        let remote = args.connect.zip(args.fingerprint);
        let link = args.link.unwrap_or(if remote.is_some() { Link::FIBRE } else { Link::MOBILE });
        let lab = match remote {
            Some((address, fingerprint)) => Lab::around(address, fingerprint, link, 1)?,
            None => Lab::start(link, 1)?,
        };
        let lab = lab.with_room(&args.room);
        let client = lab.connect(&args.name)?;
        let bots = remote.is_none().then(|| lab.add_bots(BOTS, None)).transpose()?;
        if remote.is_none() {
            let (address, fingerprint) = (lab.relay_address(), lab.fingerprint());
            eprintln!("To join from a second window, add: --connect {address} --fingerprint {fingerprint}");
        }
        Ok(Self {
            status: Status::Connecting,
            me: Walker::new(Walker::ARENA / 2.0, EmitterConfig::default()),
            players: RemotePlayers::new(Config::builder().facings(sync_core::Facings::Eight).build()?),
            others: BTreeMap::new(),
            link,
            started: Instant::now(),
            client,
            _bots: bots,
            lab,
        })
    }

    pub fn now(&self) -> LocalTime {
        self.started.elapsed().into()
    }

    pub fn my_id(&self) -> Option<&str> {
        self.client.id()
    }

    pub fn link(&self) -> Link {
        self.link
    }

    pub fn set_link(&mut self, link: Link) {
        self.link = link;
        self.lab.set_link(link);
    }

    pub fn others(&self) -> impl Iterator<Item = (Sample<'_>, &Other)> {
        self.others.iter().filter_map(|(id, other)| Some((self.players.get(id)?, other)))
    }

    pub fn update(&mut self, input: &Input) -> anyhow::Result<()> {
        let now = self.now();
        self.move_me(input, now)?;
        for event in self.client.poll(now) {
            event.apply_to(&mut self.players)?;
            match event {
                Event::Connected { .. } => self.status = Status::Connected,
                Event::Disconnected { reason, .. } => self.status = Status::Lost(reason),
                Event::Moved { message, .. } => {
                    let last = message.movement().points().last().map(|point| point.pose().position());
                    self.others.entry(message.id().to_owned()).or_default().newest_packet = last;
                }
                // One who was never drawn leaves without a change in any frame.
                Event::Left { id, .. } if self.players.get(&id).is_none() => _ = self.others.remove(&id),
                _ => {}
            }
        }
        self.move_others(now);
        Ok(())
    }

    fn move_me(&mut self, input: &Input, now: LocalTime) -> anyhow::Result<()> {
        self.me.steer(input.stick);
        input.walk_to.map_or(Ok(()), |to| self.me.order(to))?;
        input.teleport_to.map_or(Ok(()), |to| self.me.teleport(to))?;
        Ok(self.me.step(now)?.try_for_each(|movement| self.client.send(&movement))?)
    }

    fn move_others(&mut self, now: LocalTime) {
        let frame = self.players.advance(now);
        for change in frame.changes() {
            if let Change::Left { id } = change {
                self.others.remove(id);
            }
        }
        for player in frame {
            let Some(Other { trail, .. }) = self.others.get_mut(player.id) else { continue };
            trail.retain(|&(at, _)| now - at < TRAIL_MS && player.snapped.is_none());
            trail.push_back((now, player.position));
        }
    }
}
