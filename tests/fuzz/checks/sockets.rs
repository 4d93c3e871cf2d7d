//! What a stranger may say first over TCP, to a host and a relay of this process on loopback.

use std::io::{self, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use sync_recordings::{Host, Transport};
use sync_relay::Relay;

struct Servers {
    addresses: Vec<SocketAddr>,
    relay: Relay,
    _host: Host,
}

static SERVERS: LazyLock<Mutex<Servers>> = LazyLock::new(|| {
    let any_port = "127.0.0.1:0".parse().unwrap();
    let host = Host::builder().listen(Transport::Tcp, any_port).listen(Transport::Ws, any_port);
    // With a password that is never given, every connection ends with its handshake.
    let host = host.password("never").start().unwrap();
    let relay = Relay::builder(any_port).websocket(any_port).metrics(any_port).start().unwrap();
    let mut addresses = Vec::from_iter(host.addresses().iter().map(|&(_, address)| address));
    addresses.extend([relay.websocket_address().unwrap(), relay.metrics_address().unwrap()]);
    Mutex::new(Servers { addresses, relay, _host: host })
});

/// Tacview's greeting, both WebSocket upgrades, TLS and the metrics route. Each must hang up in the end.
pub fn handshakes(input: &[u8]) {
    let Some((&which, bytes)) = input.split_first() else { return };
    let servers = SERVERS.lock().unwrap();
    let mut stream =
        TcpStream::connect(servers.addresses[usize::from(which) % servers.addresses.len()]).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    _ = stream.write_all(bytes).and_then(|()| stream.shutdown(Shutdown::Write));
    if let Err(error) = io::copy(&mut stream, &mut io::sink()) {
        assert_eq!(error.kind(), io::ErrorKind::ConnectionReset);
    }
    while servers.relay.poll_event().is_some() {}
}
