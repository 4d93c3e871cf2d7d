//! A hub and its clients' sessions, joined by simulated links, in virtual time.

use sync_core::wire::internal::Frame;
use sync_core::wire::{Disconnect, Event, Incoming, Refusal, Session, SessionConfig, Transmit};
use sync_core::{Change, Config, Emitter, LocalTime, Movement, RemotePlayers, Vec2};
use sync_lab::{Carrier, Link};
use sync_relay::{ClientId, Hooks, Hub, HubEvent, RelayConfig};

const STEP_MS: f64 = 2.0;
const FRAME_MS: f64 = 16.0;
/// The transit of a link that is not simulated.
const STEADY_MS: f64 = 20.0;
/// About how much later a stream's lost packet comes.
const RESEND_MS: f64 = 200.0;
/// What may be on its way over a link of limited speed. It is the relay's own smallest window.
const WINDOW_BYTES: u64 = 8 << 10;

/// What a test does to one channel.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Gate {
    #[default]
    Open,
    Hold,
    Lose,
}

/// One direction of one connection.
#[derive(Default)]
pub struct Direction {
    pub stream: Gate,
    pub datagrams: Gate,
    /// Of all but pings and pongs.
    pub bytes: usize,
    pub datagram_sizes: Vec<usize>,
    /// The stream's speed, if it is limited.
    pub bytes_per_second: Option<f64>,
    stream_delivered: u64,
    carrier: Option<Carrier>,
    in_flight: Vec<(f64, Transmit)>,
    stream_arrives: f64,
}

impl Direction {
    fn send(&mut self, transmit: Transmit, now: f64) {
        let arrives = self.carrier.as_mut().map_or(Some(now + STEADY_MS), |carrier| carrier.carry(now));
        match &transmit {
            Transmit::Stream(bytes)
                if matches!(Frame::decode(&bytes[1..]), Ok(Frame::Ping { .. } | Frame::Pong { .. })) => {}
            Transmit::Datagram(bytes) | Transmit::Stream(bytes) => self.bytes += bytes.len(),
            _ => {}
        }
        if let Transmit::Datagram(bytes) = &transmit {
            self.datagram_sizes.push(bytes.len());
            self.in_flight.extend(arrives.filter(|_| self.datagrams != Gate::Lose).map(|at| (at, transmit)));
        } else {
            self.stream_arrives = self.stream_arrives.max(arrives.unwrap_or(now + RESEND_MS));
            if let (Transmit::Stream(bytes), Some(speed)) = (&transmit, self.bytes_per_second) {
                self.stream_arrives += 1000.0 * bytes.len() as f64 / speed;
            }
            self.in_flight.push((self.stream_arrives, transmit));
        }
        self.in_flight.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    fn arrivals(&mut self, now: f64) -> Vec<Transmit> {
        let (stream, datagrams) = (self.stream, self.datagrams);
        let gate =
            |transmit: &Transmit| if let Transmit::Datagram(_) = transmit { datagrams } else { stream };
        self.in_flight
            .extract_if(.., |(at, transmit)| *at <= now && gate(transmit) == Gate::Open)
            .map(|flight| flight.1)
            .inspect(|transmit| {
                if let Transmit::Stream(bytes) = transmit {
                    self.stream_delivered += bytes.len() as u64;
                }
            })
            .collect()
    }
}

fn incoming(transmit: &Transmit) -> Option<Incoming<'_>> {
    match transmit {
        Transmit::Stream(bytes) => Some(Incoming::Stream(bytes)),
        Transmit::Datagram(bytes) => Some(Incoming::Datagram(bytes)),
        _ => None,
    }
}

pub struct Peer {
    pub client: ClientId,
    pub has_datagrams: bool,
    pub session: Session,
    pub emitter: Emitter,
    pub players: RemotePlayers<Vec<u8>>,
    /// Each cue as it came out, and where its entity was drawn then.
    pub cues: Vec<(Vec<u8>, Vec2)>,
    /// All but the changes to the roster and the host, which come with every join and leave.
    pub events: Vec<Event>,
    pub hosts: Vec<String>,
    pub up: Direction,
    pub down: Direction,
    /// No two clocks agree.
    clock_offset: f64,
}

impl Peer {
    pub fn clock(&self, now: f64) -> LocalTime {
        LocalTime::from_millis(now + self.clock_offset)
    }

    fn draw(&mut self, now: f64) {
        let frame = self.players.advance(self.clock(now));
        for change in frame.changes() {
            if let Change::Cue { id, cue, .. } = change {
                let sample = frame.samples().find(|sample| sample.id == id).unwrap();
                self.cues.push((cue.clone(), sample.position));
            }
        }
    }

    /// Each as `sender:text`.
    pub fn messages(&self) -> Vec<String> {
        Vec::from_iter(self.events.iter().filter_map(|event| match event {
            Event::Message { from, data, .. } => {
                Some(format!("{}:{}", from.as_deref().unwrap_or(""), String::from_utf8_lossy(data)))
            }
            _ => None,
        }))
    }

    pub fn refusal(&self) -> (Refusal, &str) {
        match self.disconnect() {
            Some(Disconnect::Refused { refusal, detail }) => (*refusal, detail),
            other => panic!("{other:?}"),
        }
    }

    pub fn sees(&self, id: &str) -> Option<Vec2> {
        self.players.get(id).map(|sample| sample.position)
    }

    pub fn heard(&self, id: &str) -> Vec<&Movement> {
        let moves = self
            .events
            .iter()
            .filter_map(|event| if let Event::Moved { message, .. } = event { Some(message) } else { None });
        moves.filter(|message| message.id() == id).map(|message| message.movement()).collect()
    }

    pub fn disconnect(&self) -> Option<&Disconnect> {
        if let Some(Event::Disconnected { reason, .. }) = self.events.last() { Some(reason) } else { None }
    }
}

pub struct Network {
    pub hub: Hub,
    pub hub_events: Vec<HubEvent>,
    pub peers: Vec<Peer>,
    pub now: f64,
}

impl Network {
    /// A hub with clients of these names in one room, all greeted. Their ids are `name-1` and on.
    pub fn of(names: &[&str]) -> Self {
        Self::with(RelayConfig::default(), Hooks::default(), names)
    }

    pub fn with(config: RelayConfig, hooks: Hooks, names: &[&str]) -> Self {
        let mut network =
            Self { hub: Hub::with_hooks(config, hooks), hub_events: Vec::new(), peers: Vec::new(), now: 0.0 };
        for name in names {
            network.join(named(name), None);
        }
        network.wait(100.0);
        network
    }

    pub fn join(&mut self, config: SessionConfig, link: Option<Link>) -> usize {
        let index = self.peers.len();
        let clock_offset = 1e6 * index as f64 + 0.3;
        let way =
            |seed| Direction { carrier: link.map(|link| Carrier::new(link, seed)), ..Direction::default() };
        let now = LocalTime::from_millis(self.now + clock_offset);
        let mut session = Session::new(config, now).unwrap();
        assert_eq!(session.poll_transmit(now), Some(Transmit::Connect));
        self.peers.push(Peer {
            client: self.hub.connect(None, LocalTime::from_millis(self.now)),
            has_datagrams: true,
            session,
            emitter: Emitter::default(),
            players: RemotePlayers::with_cues(Config::default()),
            cues: Vec::new(),
            events: Vec::new(),
            hosts: Vec::new(),
            up: way(2 * index as u64),
            down: way(2 * index as u64 + 1),
            clock_offset,
        });
        index
    }

    pub fn clock(&self) -> LocalTime {
        LocalTime::from_millis(self.now)
    }

    /// Calls a client's session, at the time on its own clock.
    pub fn act<T>(&mut self, index: usize, call: impl FnOnce(&mut Session, LocalTime) -> T) -> T {
        let now = self.peers[index].clock(self.now);
        call(&mut self.peers[index].session, now)
    }

    pub fn send(&mut self, index: usize, movement: &Movement) {
        self.act(index, |session, now| session.send(movement, now)).unwrap();
    }

    pub fn close(&mut self, index: usize) {
        self.act(index, Session::close);
    }

    pub fn wait(&mut self, millis: f64) {
        self.run(millis, |_| {});
    }

    /// Lets one client be at `place(time)`, through its emitter.
    pub fn walk(&mut self, index: usize, millis: f64, place: impl Fn(f64) -> (f64, f64)) {
        self.run(millis, |network| {
            let peer = &mut network.peers[index];
            let now = peer.clock(network.now);
            peer.emitter.record(place(network.now), now).unwrap();
            peer.emitter.poll(now).for_each(|movement| peer.session.send(&movement, now).unwrap());
        });
    }

    /// Calls `frame` after every client has drawn.
    pub fn run(&mut self, millis: f64, mut frame: impl FnMut(&mut Self)) {
        for _ in 0..(millis / STEP_MS) as u32 {
            self.now += STEP_MS;
            self.exchange();
            if self.now % FRAME_MS == 0.0 {
                self.peers.iter_mut().for_each(|peer| peer.draw(self.now));
                frame(self);
            }
        }
    }

    fn exchange(&mut self) {
        let at_hub = LocalTime::from_millis(self.now);
        for peer in &mut self.peers {
            let now = peer.clock(self.now);
            for transmit in peer.down.arrivals(self.now) {
                match incoming(&transmit) {
                    Some(bytes) => peer.session.receive(bytes, now),
                    None => peer.session.transport_lost(Disconnect::Transport("closed".into()), now),
                }
            }
            if peer.down.bytes_per_second.is_some() {
                self.hub.limit_stream(peer.client, peer.down.stream_delivered + WINDOW_BYTES, at_hub);
            }
            peer.session.transport_opened(peer.has_datagrams);
            while let Some(transmit) = peer.session.poll_transmit(now) {
                if transmit == Transmit::Connect {
                    // The hub hears nothing more of the old connection, not even its end.
                    peer.client = self.hub.connect(None, at_hub);
                    [&mut peer.up, &mut peer.down].into_iter().for_each(|way| way.in_flight.clear());
                    peer.down.stream_delivered = 0;
                } else {
                    peer.up.send(transmit, self.now);
                }
            }
            while let Some(event) = peer.session.poll_event() {
                event.apply_with_cues(&mut peer.players, |data| Some(data.to_vec())).unwrap();
                match event {
                    Event::RosterChanged { .. } => {}
                    Event::HostChanged { id, .. } => peer.hosts.push(id),
                    event => peer.events.push(event),
                }
            }
            // A driver that sleeps until the timeout must miss nothing.
            assert!(peer.session.poll_timeout().is_none_or(|timeout| timeout > now));
            for transmit in peer.up.arrivals(self.now) {
                match incoming(&transmit) {
                    Some(bytes) => self.hub.receive(peer.client, bytes, at_hub),
                    None => self.hub.disconnect(peer.client, at_hub),
                }
            }
        }
        while let Some((client, transmit)) = self.hub.poll_transmit(at_hub) {
            if let Some(peer) = self.peers.iter_mut().find(|peer| peer.client == client) {
                peer.down.send(transmit, self.now);
            }
        }
        self.hub_events.extend(std::iter::from_fn(|| self.hub.poll_event()));
        assert!(self.hub.poll_timeout().is_none_or(|timeout| timeout > at_hub));
    }
}

/// A client of version 0.1.0, which asks for no capability.
pub fn first_release_hello(name: &str) -> Vec<u8> {
    let frame = [b"\x01MSYN\x01\x00\x05lobby", &[name.len() as u8][..], name.as_bytes(), b"\0\0"].concat();
    [&[frame.len() as u8][..], &frame].concat()
}

/// It has no secret, so the hub numbers it, and it makes one attempt.
pub fn named(name: &str) -> SessionConfig {
    SessionConfig::default().with_name(name).with_reconnect_for_ms(0.0).with_connect_for_ms(0.0)
}

/// East at 200 px/s from time 0 until `stop`.
pub fn east_until(stop: f64) -> impl Fn(f64) -> (f64, f64) {
    move |time| (time.min(stop) * 0.2, 0.0)
}
