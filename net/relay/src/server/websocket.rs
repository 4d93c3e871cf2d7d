//! WebSocket, for browsers and networks that have no WebTransport. Its binary messages are the stream.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use socket2::SockRef;
use sync_core::wire::Refusal;
use sync_core::wire::internal::IDLE_TIMEOUT_MS;
use sync_sockets::{Duplex, Listener};
use sync_tls::{Identity, TlsError};
use tokio::net::TcpStream;
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::{StatusCode, header};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{WebSocketStream, accept_hdr_async_with_config};

use super::acknowledgements::Acknowledgements;
use super::client::{Arrival, Client, End, LEFT, Reading, Source};
use super::connection::{ConnectionHandle, KEEP_ALIVE, Outgoing};
use super::handshakes::{Failure, Handshake};
use super::shared::Shared;
use crate::context::Rejection;
use crate::lock;

/// A client that answers no ping for this long is dead.
const IDLE_TIMEOUT: Duration = Duration::from_millis(IDLE_TIMEOUT_MS as u64);
/// The first byte of TLS, with which no HTTP request begins.
const TLS_HANDSHAKE: u8 = 0x16;
/// This holds two of the longest frames.
const MAX_MESSAGE_BYTES: usize = 256 << 10;
/// The library's default of 128 KiB would be most of what a client costs.
const READ_BUFFER_BYTES: usize = 2 << 10;
/// The system's default could hold minutes of old positions, which `max_unread_bytes` would not count.
const SEND_BUFFER_BYTES: usize = 64 << 10;

/// Who may connect without TLS.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PlainWebSocket {
    FromLoopback,
    FromAnywhere,
}

impl PlainWebSocket {
    fn allows(self, address: SocketAddr) -> bool {
        self == Self::FromAnywhere || address.ip().to_canonical().is_loopback()
    }
}

type Socket = WebSocketStream<Box<dyn Duplex>>;

#[derive(Clone)]
pub(super) struct WebSockets {
    tls: TlsAcceptor,
    plain: PlainWebSocket,
}

impl WebSockets {
    pub fn new(identity: &Identity, plain: PlainWebSocket) -> Result<Self, TlsError> {
        let mut tls = identity.server_config()?;
        tls.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Self { tls: Arc::new(tls).into(), plain })
    }

    pub async fn listen(self, listener: Listener, shared: Arc<Shared>) {
        loop {
            let (stream, from) = listener.accept().await;
            shared
                .tcp_handshakes
                .spawn(from, |handshake| self.clone().serve(stream, from, handshake, shared.clone()));
        }
    }

    async fn serve(self, stream: TcpStream, address: SocketAddr, handshake: Handshake, shared: Arc<Shared>) {
        let opened = handshake.open(shared.handshake_timeout(), || self.open(stream, address, &shared)).await;
        let Some((sink, mut messages)) = opened.map(Socket::split) else { return };
        let (handle, outgoing, close_signal) = ConnectionHandle::new(None);
        let (mut client, acks) =
            (Client::new(shared, address), Mutex::new(Acknowledgements::new(Instant::now())));
        let reading = client.serve(Reader { messages: &mut messages, acks: &acks }, handle, &handshake);
        tokio::select! {
            _ = close_signal.after(reading) => {}
            _ = write(sink, outgoing, &acks, &client) => {}
        }
        client.disconnect();
        // Closing with bytes unread would reset the connection, and a client on a slow link would lose what is
        // still on its way, with the close frame in it.
        _ = timeout(IDLE_TIMEOUT, async { while let Some(Ok(_)) = messages.next().await {} }).await;
    }

    async fn open(&self, stream: TcpStream, address: SocketAddr, shared: &Shared) -> Result<Socket, Failure> {
        stream.set_nodelay(true)?;
        _ = SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER_BYTES);
        let mut first = [0];
        stream.peek(&mut first).await?;
        let is_secure = first == [TLS_HANDSHAKE];
        let stream: Box<dyn Duplex> =
            if is_secure { Box::new(self.tls.accept(stream).await?) } else { Box::new(stream) };
        #[allow(clippy::result_large_err, reason = "the library fixes the signature")]
        let check = |request: &Request, response: Response| {
            if !is_secure && !self.plain.allows(address) {
                tracing::warn!(%address, "refused ws:// from beyond loopback");
                return Err(forbidden("Use wss://.\n"));
            }
            if shared.origins.allow(request.headers().get_all(header::ORIGIN)) {
                Ok(response)
            } else {
                Err(forbidden("This origin is not allowed.\n"))
            }
        };
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        Ok(accept_hdr_async_with_config(stream, check, Some(config)).await?)
    }
}

fn forbidden(text: &str) -> ErrorResponse {
    let mut response = ErrorResponse::new(Some(text.into()));
    *response.status_mut() = StatusCode::FORBIDDEN;
    response
}

async fn write(
    mut sink: SplitSink<Socket, Message>,
    mut outgoing: Outgoing,
    acks: &Mutex<Acknowledgements>,
    client: &Client,
) -> Result<(), Error> {
    let mut keep_alive = interval(KEEP_ALIVE);
    keep_alive.set_missed_tick_behavior(MissedTickBehavior::Delay);
    keep_alive.reset();
    let ping = || Message::Ping(lock(acks).ping(Instant::now()).into());
    loop {
        let bytes = tokio::select! {
            bytes = outgoing.recv() => bytes,
            _ = keep_alive.tick() => {
                sink.send(ping()).await?;
                Some(Vec::new())
            }
        };
        let Some(bytes) = bytes else { return sink.close().await };
        let length = bytes.len();
        if length > 0 {
            sink.send(Message::binary(bytes)).await?;
        }
        let (wants_ping, limit) = lock(acks).on_written(length);
        if wants_ping {
            sink.send(ping()).await?;
        }
        if let Some(limit) = limit {
            client.limit_stream(limit).await;
        }
    }
}

struct Reader<'a> {
    messages: &'a mut SplitStream<Socket>,
    acks: &'a Mutex<Acknowledgements>,
}

impl Source for Reader<'_> {
    async fn next(&mut self, reading: Reading) -> Result<Arrival, End> {
        lock(self.acks).reading = reading;
        if reading == Reading::DatagramsOnly {
            return std::future::pending().await;
        }
        let malformed = |detail: &str| Err(Rejection(Refusal::Malformed, detail.into()).into());
        let message =
            timeout(IDLE_TIMEOUT, self.messages.next()).await.map_err(|_| End::Closed("timed out".into()))?;
        // Pings and pongs count against the client's rate limit too.
        let empty = || Arrival::Stream(Default::default());
        match message {
            Some(Ok(Message::Binary(bytes))) => Ok(Arrival::Stream(bytes)),
            Some(Ok(Message::Ping(_))) => Ok(empty()),
            Some(Ok(Message::Pong(payload))) => {
                Ok(lock(self.acks).on_pong(&payload, Instant::now()).map_or_else(empty, Arrival::StreamLimit))
            }
            Some(Ok(Message::Text(_))) => malformed("WebSocket messages must be binary"),
            Some(Err(Error::Capacity(error))) => malformed(&error.to_string()),
            Some(Err(error)) => Err(End::Closed(error.to_string())),
            Some(Ok(Message::Close(_) | Message::Frame(_))) | None => Err(End::Closed(LEFT.into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_is_for_loopback_unless_it_is_allowed() {
        let from = ["127.0.0.1:9", "[::1]:9", "[::ffff:127.0.0.1]:9", "192.0.2.1:9"]
            .map(|text| text.parse().unwrap());
        assert_eq!(
            from.map(|address| PlainWebSocket::FromLoopback.allows(address)),
            [true, true, true, false]
        );
        assert!(PlainWebSocket::FromAnywhere.allows(from[3]));
    }
}
