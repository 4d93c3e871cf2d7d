//! Each transport with no client of ours around it, so that a test chooses every byte.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use quinn::crypto::rustls::QuicClientConfig;
use sync_core::wire::internal::ALPN;
use sync_core::wire::{Event, Incoming, Session, SessionConfig, Transmit};
use sync_relay::Relay;
use sync_tls::Trust;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::http::header::ORIGIN;
use web_transport_quinn::proto::ConnectRequest;
use web_transport_quinn::{RecvStream, SendStream};

use crate::game::DEADLINE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Quic,
    QuicWithSmallDatagrams,
    WebTransport,
    WebSocket,
    SecureWebSocket,
}

pub const KINDS: [Kind; 4] = [Kind::Quic, Kind::WebTransport, Kind::WebSocket, Kind::SecureWebSocket];

pub trait Duplex: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Duplex for T {}

pub enum Transport {
    Udp(Box<web_transport_quinn::Session>, SendStream, RecvStream),
    Tcp(Box<WebSocketStream<Box<dyn Duplex>>>),
}

impl Transport {
    pub async fn open(relay: &Relay, kind: Kind, origin: Option<&str>) -> Result<Self, Box<dyn Error>> {
        let mut tls = Trust::Pinned(relay.fingerprint()).client_config()?;
        if let Kind::WebSocket | Kind::SecureWebSocket = kind {
            let address = relay.websocket_address().unwrap();
            let mut request = format!("ws://{address}/any/path").into_client_request()?;
            request.headers_mut().extend(origin.map(|origin| (ORIGIN, origin.parse().unwrap())));
            let mut stream: Box<dyn Duplex> = Box::new(TcpStream::connect(address).await?);
            if kind == Kind::SecureWebSocket {
                let connector = tokio_rustls::TlsConnector::from(Arc::new(tls));
                stream = Box::new(connector.connect(sync_tls::server_name("localhost")?, stream).await?);
            }
            return Ok(Self::Tcp(tokio_tungstenite::client_async(request, stream).await?.0.into()));
        }
        tls.alpn_protocols =
            vec![if kind == Kind::WebTransport { web_transport_quinn::ALPN.into() } else { ALPN.into() }];
        let mut config = quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
        if kind == Kind::QuicWithSmallDatagrams {
            let mut transport = quinn::TransportConfig::default();
            transport.datagram_receive_buffer_size(Some(300));
            config.transport_config(Arc::new(transport));
        }
        let endpoint = quinn::Endpoint::client("127.0.0.1:0".parse()?)?;
        let connection = endpoint.connect_with(config, relay.address(), "localhost")?.await?;
        let session = if kind != Kind::WebTransport {
            web_transport_quinn::Session::raw(connection)
        } else {
            let mut request = ConnectRequest::new(url::Url::parse(&format!("https://{}/", relay.address()))?);
            request.headers.extend(origin.map(|origin| (ORIGIN, origin.parse().unwrap())));
            web_transport_quinn::Session::connect(connection, request).await?
        };
        let (send, receive) = session.open_bi().await?;
        Ok(Self::Udp(session.into(), send, receive))
    }

    /// A failure shows when the transport is read.
    pub async fn send(&mut self, transmit: Transmit) {
        match (self, transmit) {
            (Self::Udp(_, send, _), Transmit::Stream(bytes)) => _ = send.write_all(&bytes).await,
            (Self::Udp(session, ..), Transmit::Datagram(bytes)) => _ = session.send_datagram(bytes.into()),
            (Self::Tcp(socket), Transmit::Stream(bytes)) => _ = socket.send(Message::binary(bytes)).await,
            _ => {}
        }
    }

    async fn receive(&mut self) -> Option<Transmit> {
        Some(match self {
            Self::Udp(session, _, receive) => tokio::select! {
                chunk = receive.read_chunk(usize::MAX, true) => Transmit::Stream(chunk.ok()??.bytes.into()),
                Ok(datagram) = session.read_datagram() => Transmit::Datagram(datagram.into()),
            },
            Self::Tcp(socket) => match socket.next().await?.ok()? {
                Message::Binary(bytes) => Transmit::Stream(bytes.into()),
                _ => Transmit::Stream(Vec::new()),
            },
        })
    }
}

/// A session on a transport, driven only while a test waits on it.
pub struct Bare {
    pub session: Session,
    pub transport: Transport,
    pub started: Instant,
}

impl Bare {
    pub async fn join(relay: &Relay, kind: Kind) -> Self {
        let transport = Transport::open(relay, kind, None).await.unwrap();
        let mut session =
            Session::new(SessionConfig::default().with_reconnect_for_ms(0.0), Default::default()).unwrap();
        session.poll_transmit(Default::default());
        session.transport_opened(matches!(transport, Transport::Udp(..)));
        let mut bare = Self { session, transport, started: Instant::now() };
        bare.until(|event| matches!(event, Event::Connected { .. })).await;
        bare
    }

    pub async fn flush(&mut self) {
        while let Some(transmit) = self.session.poll_transmit(self.started.elapsed().into()) {
            self.transport.send(transmit).await;
        }
    }

    pub async fn until(&mut self, is_wanted: impl Fn(&Event) -> bool) -> Event {
        loop {
            self.flush().await;
            if let Some(event) = std::iter::from_fn(|| self.session.poll_event()).find(&is_wanted) {
                return event;
            }
            assert!(self.started.elapsed() < DEADLINE, "gave up");
            let received = tokio::time::timeout(Duration::from_millis(50), self.transport.receive()).await;
            let now = self.started.elapsed().into();
            match received {
                Ok(Some(Transmit::Stream(bytes))) => self.session.receive(Incoming::Stream(&bytes), now),
                Ok(Some(Transmit::Datagram(bytes))) => self.session.receive(Incoming::Datagram(&bytes), now),
                Ok(_) => panic!("the transport ended with no reason given"),
                Err(_) => {}
            }
        }
    }
}
