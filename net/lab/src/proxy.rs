//! A bad link under real sockets, so that QUIC's handshakes, streams and datagrams all suffer.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use sync_sockets::{IoThread, local_address_for};
use tokio::net::UdpSocket;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::{Carrier, Fault, Link};

/// Beyond this many packets on their direction, more are lost, as in a router whose queue is full.
const MAX_IN_FLIGHT: usize = 65_536;
const MAX_PACKET_BYTES: usize = 65_535;

enum Command {
    SetLink(Link),
    Inject(Fault),
}

/// A UDP proxy on loopback that carries each client's packets, both ways, over a link of its own.
#[derive(Debug)]
pub struct Proxy {
    address: SocketAddr,
    commands: mpsc::UnboundedSender<Command>,
    thread: Option<IoThread>,
}

impl Proxy {
    /// Begins to forward to `server`. Dropping it cuts every connection through it.
    pub fn start(server: SocketAddr, link: Link, seed: u64) -> io::Result<Self> {
        let thread = IoThread::start("sync-lab proxy")?;
        let client_socket = {
            let _inside = thread.runtime().enter();
            bind((Ipv4Addr::LOCALHOST, 0).into())?
        };
        let address = client_socket.local_addr()?;
        let (commands, receiver) = mpsc::unbounded_channel();
        let forwarder = Forwarder {
            server,
            seed,
            link,
            client_socket,
            routes: HashMap::new(),
            in_flight: BinaryHeap::new(),
            started: Instant::now(),
        };
        thread.runtime().spawn(forwarder.run(receiver));
        Ok(Self { address, commands, thread: Some(thread) })
    }

    /// What clients connect to.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Carries the packets from now on as `link` would.
    pub fn set_link(&self, link: Link) {
        _ = self.commands.send(Command::SetLink(link));
    }

    /// Makes `fault` begin now, both ways, for every client that has sent something.
    pub fn inject(&self, fault: Fault) {
        _ = self.commands.send(Command::Inject(fault));
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.thread = None;
    }
}

fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = std::net::UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    UdpSocket::from_std(socket)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Direction {
    Up,
    Down,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Packet {
    arrives: Instant,
    client: SocketAddr,
    direction: Direction,
    bytes: Vec<u8>,
}

struct Route {
    /// Each client has its own, so that the server can tell them apart.
    server_socket: Arc<UdpSocket>,
    up: Carrier,
    down: Carrier,
}

struct Forwarder {
    server: SocketAddr,
    seed: u64,
    link: Link,
    client_socket: UdpSocket,
    routes: HashMap<SocketAddr, Route>,
    in_flight: BinaryHeap<Reverse<Packet>>,
    started: Instant,
}

impl Forwarder {
    async fn run(mut self, mut commands: mpsc::UnboundedReceiver<Command>) {
        let (answer, mut answers) = mpsc::channel(1024);
        let mut listeners = JoinSet::new();
        let mut buffer = vec![0; MAX_PACKET_BYTES];
        loop {
            let next = self.in_flight.peek().map(|packet| packet.0.arrives);
            tokio::select! {
                // An error here is one client's closed port, on the systems that report it.
                received = self.client_socket.recv_from(&mut buffer) => if let Ok((length, client)) = received {
                    if !self.routes.contains_key(&client) && let Ok(server_socket) = self.open_route(client) {
                        listeners.spawn(listen(server_socket, self.server, client, answer.clone()));
                    }
                    self.enqueue(client, Direction::Up, buffer[..length].to_vec());
                },
                Some((client, bytes)) = answers.recv() => self.enqueue(client, Direction::Down, bytes),
                () = sleep_until(next.unwrap_or(self.started)), if next.is_some() => self.deliver().await,
                command = commands.recv() => match command {
                    Some(Command::SetLink(link)) => self.link = link,
                    Some(Command::Inject(fault)) => self.inject(fault),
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
        let server_socket = Arc::new(bind(local_address_for(self.server))?);
        let seed = self.seed.rotate_left(32) ^ (2 * self.routes.len() as u64);
        let (up, down) = (Carrier::new(self.link, seed), Carrier::new(self.link, seed ^ 1));
        self.routes.insert(client, Route { server_socket: server_socket.clone(), up, down });
        Ok(server_socket)
    }

    fn enqueue(&mut self, client: SocketAddr, direction: Direction, bytes: Vec<u8>) {
        let Some(route) = self.routes.get_mut(&client).filter(|_| self.in_flight.len() < MAX_IN_FLIGHT)
        else {
            return;
        };
        let carrier = if direction == Direction::Up { &mut route.up } else { &mut route.down };
        carrier.set_link(self.link);
        if let Some(millis) = carrier.carry(self.started.elapsed().as_secs_f64() * 1000.0) {
            let arrives = self.started + Duration::from_secs_f64(millis / 1000.0);
            self.in_flight.push(Reverse(Packet { arrives, client, direction, bytes }));
        }
    }

    async fn deliver(&mut self) {
        let Some(Reverse(Packet { client, direction, bytes, .. })) = self.in_flight.pop() else { return };
        // A packet that cannot be sent is lost, like any other.
        _ = match direction {
            Direction::Up => self.routes[&client].server_socket.send_to(&bytes, self.server).await,
            Direction::Down => self.client_socket.send_to(&bytes, client).await,
        };
    }
}

async fn listen(
    server_socket: Arc<UdpSocket>,
    server: SocketAddr,
    client: SocketAddr,
    answer: mpsc::Sender<(SocketAddr, Vec<u8>)>,
) {
    let mut buffer = vec![0; MAX_PACKET_BYTES];
    loop {
        if let Ok((length, from)) = server_socket.recv_from(&mut buffer).await
            && from == server
            && answer.send((client, buffer[..length].to_vec())).await.is_err()
        {
            return;
        }
    }
}
