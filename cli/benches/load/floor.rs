//! The least that a relay on quinn could do: read each datagram, and send each client one a tick.

use std::net::UdpSocket;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::{ClientConfig, Connection, Endpoint, ServerConfig, TokioRuntime};
use sync_tls::{Identity, Trust};
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use crate::HZ;

pub const SERVER: &str = "bare-server";
pub const CLIENTS: &str = "bare-clients";

async fn drain(connection: Connection) {
    while connection.read_datagram().await.is_ok() {}
}

/// `phase` is a share of the interval.
async fn each_tick(phase: f64, mut tick: impl FnMut()) {
    let interval = Duration::from_secs_f64(1.0 / HZ);
    let mut ticks = interval_at(Instant::now() + interval.mul_f64(phase), interval);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        ticks.tick().await;
        tick();
    }
}

#[tokio::main(flavor = "current_thread")]
pub async fn serve(bytes: usize) {
    let identity = Identity::generate().unwrap();
    let config = ServerConfig::with_crypto(Arc::new(
        QuicServerConfig::try_from(identity.server_config().unwrap()).unwrap(),
    ));
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20).unwrap();
    let endpoint = Endpoint::new(Default::default(), Some(config), socket, Arc::new(TokioRuntime)).unwrap();
    println!("listening {}\nfingerprint {}", endpoint.local_addr().unwrap(), identity.fingerprint());

    let connections = Arc::new(Mutex::new(Vec::<Connection>::new()));
    let all = connections.clone();
    let send = move |connection: &Connection| connection.send_datagram(vec![0; bytes].into()).unwrap();
    tokio::spawn(each_tick(0.0, move || all.lock().unwrap().iter().for_each(send)));
    while let Some(incoming) = endpoint.accept().await {
        let connections = connections.clone();
        tokio::spawn(async move {
            let connection = incoming.await.unwrap();
            connections.lock().unwrap().push(connection.clone());
            drain(connection).await;
        });
    }
}

/// Each has a socket and a phase of its own, as the bots do.
#[tokio::main(flavor = "current_thread")]
pub async fn connect(address: &str, fingerprint: &str, count: u32, bytes: usize) {
    rlimit::increase_nofile_limit(1 << 20).unwrap();
    let tls = Trust::Pinned(fingerprint.parse().unwrap()).client_config().unwrap();
    let (config, mut connections) =
        (ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).unwrap())), Vec::new());
    for _ in 0..count {
        let endpoint = Endpoint::client("127.0.0.1:0".parse().unwrap()).unwrap();
        let connection = endpoint
            .connect_with(config.clone(), address.parse().unwrap(), "localhost")
            .unwrap()
            .await
            .unwrap();
        tokio::spawn(drain(connection.clone()));
        connections.push(connection);
    }
    for (number, connection) in (0..).zip(connections) {
        let send = move || connection.send_datagram(vec![0; bytes].into()).unwrap();
        tokio::spawn(each_tick(f64::from(number) / f64::from(count), send));
    }
    println!("connected");
    std::future::pending().await
}
