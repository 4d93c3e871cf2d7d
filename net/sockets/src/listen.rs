//! Listening sockets that can take a crowd. Open them inside a tokio runtime.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use quinn::{Endpoint, EndpointConfig, ServerConfig, TokioRuntime};
use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};

/// With the system's default, a few hundred clients that connect at once lose their handshakes.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;
/// With the standard library's 128, most of a crowd would wait for TCP to retransmit.
const BACKLOG: i32 = 4096;
/// When the process has no descriptor left, accepting fails at once. Without a pause the loop would spin.
const ACCEPT_RETRY: Duration = Duration::from_millis(200);

/// A TCP stream, with or without TLS.
pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

/// A TCP listener that outlasts errors.
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    /// Port 0 takes any free one.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = std::net::TcpListener::bind(address)?;
        _ = SockRef::from(&socket).listen(BACKLOG);
        socket.set_nonblocking(true)?;
        Ok(Self { address: socket.local_addr()?, socket: TcpListener::from_std(socket)? })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The next connection, and where it comes from.
    pub async fn accept(&self) -> (TcpStream, SocketAddr) {
        loop {
            match self.socket.accept().await {
                Ok(accepted) => return accepted,
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(ACCEPT_RETRY).await;
                }
            }
        }
    }
}

/// Opens a QUIC endpoint on a UDP socket that is already bound.
pub fn listen_quic(socket: UdpSocket, config: ServerConfig) -> io::Result<Endpoint> {
    // A system that allows less still works, for fewer clients.
    _ = SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
    let got = SockRef::from(&socket).recv_buffer_size()?;
    if got < RECEIVE_BUFFER_BYTES && !socket.local_addr()?.ip().is_loopback() {
        tracing::warn!(got, wanted = RECEIVE_BUFFER_BYTES, "the system limits the UDP receive buffer");
    }
    Endpoint::new(EndpointConfig::default(), Some(config), socket, Arc::new(TokioRuntime))
}
