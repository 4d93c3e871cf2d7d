//! A bad link under real sockets, so that QUIC's handshakes, streams and datagrams all suffer.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::net::UdpSocket;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::{Carrier, Fault, Link};

/// Beyond this many packets on their way, more are lost, as in a router whose queue is full.
const MOST_IN_FLIGHT: usize = 65_536;
const MOST_PACKET_BYTES: usize = 65_535;

enum Order {
    Use(Link),
    Inject(Fault),
}

/// A UDP proxy on loopback that carries each client's packets, both ways, over a link of its own.
#[derive(Debug)]
pub struct Proxy {
    address: SocketAddr,
    running: Option<(mpsc::UnboundedSender<Order>, JoinHandle<()>)>,
}

impl Proxy {
    /// Begins to forward to `server`. Dropping it cuts every connection through it.
    pub fn start(server: SocketAddr, link: Link, seed: u64) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let front = {
            let _inside = runtime.enter();
            bind(Ipv4Addr::LOCALHOST.into())?
        };
        let address = front.local_addr()?;
        let (choose, chosen) = mpsc::unbounded_channel();
        let forwarder = Forwarder {
            server,
            seed,
            link,
            front,
            routes: HashMap::new(),
            in_flight: BinaryHeap::new(),
            started: Instant::now(),
        };
        let thread = thread::Builder::new()
            .name("sync-lab proxy".into())
            .spawn(move || runtime.block_on(forwarder.run(chosen)))?;
        Ok(Self { address, running: Some((choose, thread)) })
    }

    /// What clients connect to.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Carries the packets from now on as `link` would.
    pub fn set_link(&self, link: Link) {
        self.order(Order::Use(link));
    }

    /// Makes `fault` begin now, both ways, for every client that has sent something.
    pub fn inject(&self, fault: Fault) {
        self.order(Order::Inject(fault));
    }

    fn order(&self, order: Order) {
        if let Some((choose, _)) = &self.running {
            // It fails only if the thread has panicked, which has been printed.
            _ = choose.send(order);
        }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        if let Some((choose, thread)) = self.running.take() {
            drop(choose);
            // A panic on that thread has been printed already.
            _ = thread.join();
        }
    }
}

fn bind(ip: IpAddr) -> io::Result<UdpSocket> {
    let socket = std::net::UdpSocket::bind((ip, 0))?;
    socket.set_nonblocking(true)?;
    UdpSocket::from_std(socket)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Up,
    Down,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Packet {
    arrives: Instant,
    client: SocketAddr,
    way: Way,
    bytes: Vec<u8>,
}

struct Route {
    /// One for each client, so that the server can tell them apart.
    back: Arc<UdpSocket>,
    up: Carrier,
    down: Carrier,
}

struct Forwarder {
    server: SocketAddr,
    seed: u64,
    link: Link,
    front: UdpSocket,
    routes: HashMap<SocketAddr, Route>,
    in_flight: BinaryHeap<Reverse<Packet>>,
    started: Instant,
}

impl Forwarder {
    async fn run(mut self, mut chosen: mpsc::UnboundedReceiver<Order>) {
        let (answer, mut answers) = mpsc::channel(1024);
        let mut listeners = JoinSet::new();
        let mut buffer = vec![0; MOST_PACKET_BYTES];
        loop {
            let next = self.in_flight.peek().map(|packet| packet.0.arrives);
            tokio::select! {
                // An error here is one client's closed port, on the systems that report it.
                received = self.front.recv_from(&mut buffer) => if let Ok((length, client)) = received {
                    if !self.routes.contains_key(&client) && let Ok(back) = self.open_route(client) {
                        listeners.spawn(listen(back, self.server, client, answer.clone()));
                    }
                    self.launch(client, Way::Up, buffer[..length].to_vec());
                },
                Some((client, bytes)) = answers.recv() => self.launch(client, Way::Down, bytes),
                () = sleep_until(next.unwrap_or(self.started)), if next.is_some() => self.deliver().await,
                order = chosen.recv() => match order {
                    Some(Order::Use(link)) => self.link = link,
                    Some(Order::Inject(fault)) => self.inject(fault),
                    None => return,
                },
            }
        }
    }

    fn inject(&mut self, fault: Fault) {
        let now = self.started.elapsed().as_secs_f64() * 1000.0;
        for route in self.routes.values_mut() {
            route.up.inject(fault, now);
            route.down.inject(fault, now);
        }
    }

    fn open_route(&mut self, client: SocketAddr) -> io::Result<Arc<UdpSocket>> {
        let back = Arc::new(bind(match self.server.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        })?);
        let seed = self.seed.rotate_left(32) ^ (2 * self.routes.len() as u64);
        let (up, down) = (Carrier::new(self.link, seed), Carrier::new(self.link, seed ^ 1));
        self.routes.insert(client, Route { back: back.clone(), up, down });
        Ok(back)
    }

    fn launch(&mut self, client: SocketAddr, way: Way, bytes: Vec<u8>) {
        let Some(route) = self.routes.get_mut(&client).filter(|_| self.in_flight.len() < MOST_IN_FLIGHT)
        else {
            return;
        };
        let carrier = if way == Way::Up { &mut route.up } else { &mut route.down };
        carrier.set_link(self.link);
        if let Some(millis) = carrier.carry(self.started.elapsed().as_secs_f64() * 1000.0) {
            let arrives = self.started + Duration::from_secs_f64(millis / 1000.0);
            self.in_flight.push(Reverse(Packet { arrives, client, way, bytes }));
        }
    }

    async fn deliver(&mut self) {
        let Some(Reverse(Packet { client, way, bytes, .. })) = self.in_flight.pop() else { return };
        // A packet that cannot be sent is lost, like any other.
        _ = match way {
            Way::Up => self.routes[&client].back.send_to(&bytes, self.server).await,
            Way::Down => self.front.send_to(&bytes, client).await,
        };
    }
}

async fn listen(
    back: Arc<UdpSocket>,
    server: SocketAddr,
    client: SocketAddr,
    answer: mpsc::Sender<(SocketAddr, Vec<u8>)>,
) {
    let mut buffer = vec![0; MOST_PACKET_BYTES];
    loop {
        if let Ok((length, from)) = back.recv_from(&mut buffer).await
            && from == server
            && answer.send((client, buffer[..length].to_vec())).await.is_err()
        {
            return;
        }
    }
}
