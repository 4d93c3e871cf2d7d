//! Opens one connection over any transport, and reads from it.

use std::sync::Arc;

use futures_util::StreamExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ConnectionError, ReadError};
use sync_sockets::{Duplex, ipv4_first, local_address_for};
use sync_tls::Trust;
use sync_tls::rustls::ClientConfig;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message};

use super::address::{Address, Scheme};
use super::{Disconnect, SourceError};
use crate::transport::{self, ALPN, WRONG_PASSWORD};

const READ_BYTES: usize = 64 << 10;

pub(super) struct Dialer {
    address: Address,
    password: String,
    security: Security,
    /// Which of the two hashes to try next.
    hash: usize,
}

enum Security {
    None,
    Tls(Arc<ClientConfig>),
    Quic(quinn::ClientConfig),
}

pub(super) enum Connection {
    Tcp(BufReader<TcpStream>),
    Web(Box<WebSocketStream<Box<dyn Duplex>>>),
    Quic(quinn::RecvStream),
}

impl Dialer {
    pub fn new(address: Address, password: String, trust: Trust) -> Result<Self, SourceError> {
        let fault = |cause: &dyn ToString| SourceError::Tls(cause.to_string());
        let security = match address.scheme {
            Scheme::Tcp | Scheme::Ws => Security::None,
            Scheme::Wss => Security::Tls(trust.client_config().map_err(|error| fault(&error))?.into()),
            Scheme::Quic => {
                let mut tls = trust.client_config().map_err(|error| fault(&error))?;
                tls.alpn_protocols = vec![ALPN.to_vec()];
                let tls = QuicClientConfig::try_from(tls).map_err(|error| fault(&error))?;
                let mut config = quinn::ClientConfig::new(Arc::new(tls));
                config.transport_config(transport::quic_settings(0));
                Security::Quic(config)
            }
        };
        Ok(Self { address, password, security, hash: 0 })
    }

    /// Changes to the other of Tacview's hashes. Returns whether the transport uses a hash.
    pub fn swap_hash(&mut self) -> bool {
        self.hash ^= 1;
        self.address.scheme == Scheme::Tcp
    }

    pub async fn dial(&self) -> Result<Connection, Disconnect> {
        let Address { host, port, scheme, .. } = &self.address;
        if let Security::Quic(config) = &self.security {
            return self.dial_quic(config.clone()).await;
        }
        let stream = TcpStream::connect((host.as_str(), *port)).await.map_err(Disconnect::transport)?;
        transport::configure_tcp(&stream).map_err(Disconnect::transport)?;
        match &self.security {
            Security::Tls(config) => {
                let name = sync_tls::server_name(host).map_err(Disconnect::transport)?;
                match TlsConnector::from(config.clone()).connect(name, stream).await {
                    Ok(stream) => self.upgrade(Box::new(stream)).await,
                    Err(error) if sync_tls::is_untrusted(&error) => Err(Disconnect::Untrusted),
                    Err(error) => Err(Disconnect::transport(error)),
                }
            }
            _ if *scheme == Scheme::Ws => self.upgrade(Box::new(stream)).await,
            _ => {
                let mut stream = BufReader::new(stream);
                transport::read_greeting(&mut stream).await.map_err(Disconnect::transport)?;
                let greeting =
                    transport::greeting(Some(transport::password_hashes(&self.password)[self.hash]));
                stream.write_all(greeting.as_bytes()).await.map_err(Disconnect::transport)?;
                Ok(Connection::Tcp(stream))
            }
        }
    }

    async fn upgrade(&self, stream: Box<dyn Duplex>) -> Result<Connection, Disconnect> {
        let mut request = ClientRequestBuilder::new(self.address.uri.clone());
        if !self.password.is_empty() {
            let password = utf8_percent_encode(&self.password, NON_ALPHANUMERIC);
            request = request.with_header("Authorization", format!("Bearer {password}"));
        }
        match tokio_tungstenite::client_async(request, stream).await {
            Ok((socket, _)) => Ok(Connection::Web(Box::new(socket))),
            Err(tungstenite::Error::Http(answer)) if answer.status() == StatusCode::UNAUTHORIZED => {
                Err(Disconnect::WrongPassword)
            }
            Err(error) => Err(Disconnect::transport(error)),
        }
    }

    async fn dial_quic(&self, config: quinn::ClientConfig) -> Result<Connection, Disconnect> {
        let Address { host, port, .. } = &self.address;
        let found = tokio::net::lookup_host((host.as_str(), *port)).await.map_err(Disconnect::transport)?;
        let remote = ipv4_first(found).pop_front().ok_or(Disconnect::transport("the name has no address"))?;
        let endpoint = quinn::Endpoint::client(local_address_for(remote)).map_err(Disconnect::transport)?;
        let connecting = endpoint.connect_with(config, remote, host).map_err(Disconnect::transport)?;
        let (mut send, receive) = connecting.await.map_err(explain)?.open_bi().await.map_err(explain)?;
        send.write_all(self.password.as_bytes()).await.map_err(Disconnect::transport)?;
        send.finish().map_err(Disconnect::transport)?;
        Ok(Connection::Quic(receive))
    }
}

impl Connection {
    /// Some bytes, or `None` at the end.
    pub async fn read(&mut self) -> Result<Option<Vec<u8>>, Disconnect> {
        match self {
            Self::Tcp(stream) => {
                let mut bytes = Vec::with_capacity(READ_BYTES);
                stream.read_buf(&mut bytes).await.map_err(Disconnect::transport)?;
                bytes.shrink_to_fit();
                Ok(Some(bytes).filter(|bytes| !bytes.is_empty()))
            }
            Self::Web(socket) => loop {
                match socket.next().await.transpose().map_err(Disconnect::transport)? {
                    None | Some(Message::Close(_)) => return Ok(None),
                    Some(data @ (Message::Text(_) | Message::Binary(_))) => {
                        return Ok(Some(data.into_data().into()));
                    }
                    Some(_) => {}
                }
            },
            Self::Quic(stream) => match stream.read_chunk(READ_BYTES, true).await {
                Ok(chunk) => Ok(chunk.map(|chunk| chunk.bytes.to_vec())),
                Err(ReadError::ConnectionLost(error)) => Err(explain(error)),
                Err(error) => Err(Disconnect::transport(error)),
            },
        }
    }
}

fn explain(error: ConnectionError) -> Disconnect {
    match error {
        ConnectionError::ApplicationClosed(close) if close.error_code == WRONG_PASSWORD.into() => {
            Disconnect::WrongPassword
        }
        ConnectionError::TransportError(error) if sync_tls::is_untrusted_alert(error.code.into()) => {
            Disconnect::Untrusted
        }
        other => Disconnect::transport(other),
    }
}
