//! The sockets that a relay listens on.

use std::io;
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::time::Duration;

use socket2::SockRef;
use tokio::net::TcpStream;

use super::StartError;

/// With the system's default, a few hundred clients that connect at once lose their handshakes.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;
/// The standard library's 128 would make most of a crowd wait for TCP to try again.
const BACKLOG: i32 = 4096;
/// A UDP port that the system picks may be taken for TCP.
const PORT_ATTEMPTS: usize = 16;
/// With no descriptor left, accepting fails at once and would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);

pub(super) fn bind_game(
    address: SocketAddr,
    websocket: Option<SocketAddr>,
) -> Result<(UdpSocket, Option<TcpListener>), StartError> {
    let bind = || {
        let (udp, bound) = bind_udp(address).map_err(|source| StartError::Listen { address, source })?;
        let tcp = websocket.map(|wanted| bind_tcp(if wanted == address { bound } else { wanted }));
        Ok((udp, tcp.transpose()?))
    };
    let attempts = if address.port() == 0 { PORT_ATTEMPTS } else { 1 };
    (1..attempts).fold(bind(), |bound, _| bound.or_else(|_| bind()))
}

fn bind_udp(address: SocketAddr) -> io::Result<(UdpSocket, SocketAddr)> {
    let socket = UdpSocket::bind(address)?;
    // A system that allows less still works, for fewer clients.
    _ = SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
    let got = SockRef::from(&socket).recv_buffer_size()?;
    if got < RECEIVE_BUFFER_BYTES && !address.ip().is_loopback() {
        tracing::warn!(got, wanted = RECEIVE_BUFFER_BYTES, "the system limits the UDP receive buffer");
    }
    let bound = socket.local_addr()?;
    Ok((socket, bound))
}

pub(super) fn bind_tcp(address: SocketAddr) -> Result<TcpListener, StartError> {
    let bind = || {
        let listener = TcpListener::bind(address)?;
        _ = SockRef::from(&listener).listen(BACKLOG);
        listener.set_nonblocking(true).map(|()| listener)
    };
    bind().map_err(|source| StartError::Listen { address, source })
}

pub(super) async fn accept(listener: &tokio::net::TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}
