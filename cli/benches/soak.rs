//! Bots join and leave a cluster of three relays for 20 minutes, each over the `awful` link and each watching
//! the others, while one relay is drained or killed every two minutes. It fails if a relay's memory grows, or
//! anyone draws a ghost or a stuck player. Linux only, with Redis or Valkey installed.
//!
//! `cargo bench -p motionsync --bench soak [-- MINUTES]`

#[path = "../tests/support/served.rs"]
mod served;
#[path = "../tests/support/store.rs"]
mod store;

use std::collections::{HashMap, VecDeque};
use std::net::UdpSocket;
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use served::Served;
use store::Store;
use sync_core::{LocalTime, RemotePlayers, Vec2};
use sync_lab::{Bot, BotStyle, Link, Proxy};
use sync_net::{Client, ConnectionState, Event};

const BOTS: usize = 40;
const STYLES: [BotStyle; 4] = [BotStyle::Keyboard, BotStyle::Steering, BotStyle::Clicking, BotStyle::V1];
/// Half of all rooms are emptied and never used again.
const ROOM_LIFE_MS: f64 = 120_000.0;
const FRAME: Duration = Duration::from_millis(30);
/// The relay takes up to 7 s to find a connection dead, and this link may need several tries to say so.
const GRACE_MS: f64 = 15_000.0;
/// A player who is drawn this far from their whole recent path is off course. That happens while a cancelled
/// planned path is still followed, since the next one is being retransmitted.
const OFF_COURSE_DISTANCE: f64 = 10.0;
const RECENT_PATH_MS: f64 = 5000.0;
/// A player who stays off course for this many seconds is stuck.
const STUCK_SECONDS: u64 = 10;
/// The second half may hold this much more than the second quarter.
const MAX_GROWTH: f64 = 1.1;

const RESTART_SECONDS: usize = 120;

/// It advertises a proxy, so that a bot that is redirected to it still has a bad link.
struct Node {
    served: Served,
    front: Proxy,
}

impl Node {
    fn start(store: &Store, seed: u64) -> Self {
        let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let front = Proxy::start(address, Link::AWFUL, seed).unwrap();
        Self { served: Self::serve(store, &address.to_string(), &front), front }
    }

    fn serve(store: &Store, address: &str, front: &Proxy) -> Served {
        store.relay(&["--listen", address, "--websocket", "off", "--advertise", &front.address().to_string()])
    }

    fn restart(&mut self, store: &Store, signal: &str) {
        self.served.process.signal(signal);
        self.served.process.0.wait().unwrap();
        self.served = Self::serve(store, &self.served.address, &self.front);
    }
}

struct Player {
    number: u64,
    bot: Bot,
    client: Client,
    link: Proxy,
    room: String,
    sees: RemotePlayers,
    trail: VecDeque<(LocalTime, Vec2)>,
    connected_at: Option<LocalTime>,
    leaves_at: LocalTime,
}

#[derive(Debug, Default)]
struct Counts {
    joined: u64,
    reconnections: u64,
    gave_up: u64,
    sightings: u64,
    ghosts: u64,
    longest_off_course: u64,
    stuck: u64,
    missing: u64,
}

struct Soak {
    nodes: [Node; 3],
    random: Pcg64Mcg,
    players: Vec<Player>,
    gone_at: HashMap<String, LocalTime>,
    /// By watcher and watched.
    off_course_seconds: HashMap<[u64; 2], u64>,
    counts: Counts,
}

impl Soak {
    fn join(&mut self, now: LocalTime) {
        self.counts.joined += 1;
        let seed = self.counts.joined;
        let style = STYLES[seed as usize % STYLES.len()];
        let room = match self.random.random_range(0..4) {
            lasting @ 0..2 => format!("lasting-{lasting}"),
            brief => format!("brief-{brief}-{}", (now.as_millis() / ROOM_LIFE_MS).floor()),
        };
        let served = &self.nodes[self.random.random_range(0..self.nodes.len())].served;
        let link = Proxy::start(served.address.parse().unwrap(), Link::AWFUL, seed).unwrap();
        let config = served.pinned().with_room(&room);
        self.players.push(Player {
            number: seed,
            bot: Bot::new(style, seed),
            client: Client::connect(link.address(), config).unwrap(),
            link,
            room,
            sees: RemotePlayers::default(),
            trail: VecDeque::new(),
            connected_at: None,
            leaves_at: now + self.random.random_range(1000.0..120_000.0),
        });
    }

    /// A bot that is still on the relay that it dialled loses its link first, and so vanishes without leaving.
    fn leave(&mut self, now: LocalTime) {
        let is_done =
            |player: &mut Player| now >= player.leaves_at || player.client.state() == ConnectionState::Closed;
        for Player { client, link, .. } in self.players.extract_if(.., is_done) {
            self.gone_at.extend(client.id().map(|id| (id.to_owned(), now)));
            spawn(move || drop((link, client)));
        }
    }

    fn play(&mut self, now: LocalTime) {
        for Player { bot, client, sees, trail, connected_at, .. } in &mut self.players {
            let id = client.id().map(str::to_owned);
            for event in client.poll(now) {
                event.apply_to(sees).unwrap();
                match event {
                    Event::Connected { .. } => *connected_at = Some(now),
                    Event::Reconnecting { .. } => {
                        self.counts.reconnections += u64::from(connected_at.take().is_some())
                    }
                    Event::Disconnected { reason, .. } => {
                        println!("{id:?} gave up: {reason}");
                        self.gone_at.extend(id.clone().map(|id| (id, now)));
                        self.counts.gave_up += 1;
                    }
                    _ => {}
                }
            }
            bot.step(now).unwrap().for_each(|movement| client.send(&movement).unwrap());
            sees.advance(now);
            trail.push_back((now, bot.position()));
            while trail.pop_front_if(|(at, _)| now - *at > RECENT_PATH_MS).is_some() {}
        }
    }

    fn judge(&mut self, now: LocalTime) {
        let was_off_course = std::mem::take(&mut self.off_course_seconds);
        let is_settled = |player: &Player| player.connected_at.is_some_and(|at| now - at > GRACE_MS);
        let drawn = Vec::from_iter(self.players.iter_mut().map(|watcher| {
            HashMap::<_, _>::from_iter(
                watcher.sees.advance(now).samples().map(|seen| (seen.id.to_owned(), seen.position)),
            )
        }));
        for (watcher, drawn) in self.players.iter().zip(drawn) {
            let is_ghost = |id: &&String| self.gone_at.get(*id).is_some_and(|&at| now - at > GRACE_MS);
            self.counts.ghosts += drawn.keys().filter(is_ghost).count() as u64;
            let is_mate = |other: &&Player| other.room == watcher.room && !std::ptr::eq(*other, watcher);
            for other in
                self.players.iter().filter(is_mate).filter(|other| is_settled(watcher) && is_settled(other))
            {
                let Some(place) = other.client.id().and_then(|id| drawn.get(id)) else {
                    self.counts.missing += 1;
                    continue;
                };
                self.counts.sightings += 1;
                if other.trail.iter().all(|(_, was)| was.distance(*place) > OFF_COURSE_DISTANCE) {
                    let pair = [watcher.number, other.number];
                    let seconds = was_off_course.get(&pair).map_or(1, |seconds| seconds + 1);
                    self.off_course_seconds.insert(pair, seconds);
                    self.counts.longest_off_course = self.counts.longest_off_course.max(seconds);
                    self.counts.stuck += u64::from(seconds == STUCK_SECONDS);
                }
            }
        }
    }
}

fn main() {
    let minutes: f64 = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(20.0);
    // A proxy keeps a socket for every connection that it has carried.
    rlimit::increase_nofile_limit(1 << 16).unwrap();
    let store = Store::start();
    let mut soak = Soak {
        nodes: [1, 2, 3].map(|seed| Node::start(&store, seed)),
        random: Pcg64Mcg::seed_from_u64(1),
        players: Vec::new(),
        gone_at: HashMap::new(),
        off_course_seconds: HashMap::new(),
        counts: Counts::default(),
    };
    let (started, mut kib) = (Instant::now(), Vec::new());
    while (kib.len() as f64) < minutes * 60.0 {
        sleep(FRAME);
        let now = started.elapsed().into();
        soak.leave(now);
        if soak.players.len() < BOTS {
            soak.join(now);
        }
        soak.play(now);
        if started.elapsed().as_secs() > kib.len() as u64 {
            soak.judge(now);
            // The first relay is never restarted, so that a leak would show in it.
            kib.push(soak.nodes[0].served.process.kib("RssAnon"));
            if kib.len() % RESTART_SECONDS == RESTART_SECONDS / 2 {
                let turn = kib.len() / RESTART_SECONDS;
                soak.nodes[1 + turn / 2 % 2].restart(&store, ["TERM", "KILL"][turn % 2]);
            }
            if kib.len() % 60 == 0 {
                println!("minute {:2}: {} KiB, {:?}", kib.len() / 60, kib[kib.len() - 1], soak.counts);
            }
        }
    }
    soak.players.iter_mut().for_each(|player| player.client.close());
    sleep(Duration::from_secs_f64(GRACE_MS / 1000.0));

    let left_over = ["connections", "players", "rooms", "entities"]
        .map(|name| soak.nodes.iter().map(|node| node.served.metric(name)).sum::<f64>());
    let most = |part: &[f64]| part.iter().copied().fold(0.0, f64::max);
    let (early, late) = (most(&kib[kib.len() / 4..kib.len() / 2]), most(&kib[kib.len() / 2..]));
    println!("at most {early} KiB in the second quarter, and {late} KiB in the second half");
    println!("connections, players, rooms and entities left over: {left_over:?}");
    let Counts { sightings, ghosts, stuck, missing, .. } = soak.counts;
    assert!(
        sightings > 0
            && [ghosts, stuck, missing] == [0; 3]
            && left_over == [0.0; 4]
            && late <= early * MAX_GROWTH
    );
}
