//! One client of a host: its handshake, and then sending to it.

use std::io;

use futures_util::{SinkExt, StreamExt};
use percent_encoding::percent_decode_str;
use subtle::ConstantTimeEq;
use sync_sockets::{Duplex, Origins};
use tokio::io::{AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::{StatusCode, header};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::subscribers::Subscription;
use crate::transport::{self, MAX_PASSWORD_BYTES, WRONG_PASSWORD};

/// A client has no reason to send more than this.
const MAX_INCOMING_BYTES: usize = 4096;
/// Browsers and libraries refuse very long messages.
const MESSAGE_BYTES: usize = 64 << 10;

pub(super) enum Client {
    Tacview(TcpStream),
    Web(Box<WebSocketStream<Box<dyn Duplex>>>),
    Quic(quinn::Connection, quinn::SendStream),
}

fn wrong_password() -> io::Error {
    io::Error::other("its password is wrong")
}

fn password_matches(given: &[u8], password: &str) -> bool {
    password.is_empty() || bool::from(given.ct_eq(password.as_bytes()))
}

impl Client {
    pub async fn tacview(mut stream: TcpStream, password: &str) -> io::Result<Self> {
        stream.write_all(transport::greeting(None).as_bytes()).await?;
        let hash =
            u64::from_str_radix(&transport::read_greeting(&mut BufReader::new(&mut stream)).await?, 16);
        let is_known = hash.is_ok_and(|hash| transport::password_hashes(password).contains(&hash));
        if is_known || password.is_empty() { Ok(Self::Tacview(stream)) } else { Err(wrong_password()) }
    }

    pub async fn web(stream: Box<dyn Duplex>, password: &str) -> io::Result<Self> {
        let limit = Some(MAX_INCOMING_BYTES);
        let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
        let socket =
            tokio_tungstenite::accept_hdr_async_with_config(stream, RequestCheck(password), Some(config))
                .await;
        Ok(Self::Web(Box::new(socket.map_err(io::Error::other)?)))
    }

    pub async fn quic(incoming: quinn::Incoming, password: &str) -> io::Result<Self> {
        let connection = incoming.await?;
        let (send, mut receive) = connection.accept_bi().await?;
        if !password_matches(
            &receive.read_to_end(MAX_PASSWORD_BYTES).await.map_err(io::Error::other)?,
            password,
        ) {
            connection.close(WRONG_PASSWORD.into(), b"wrong password");
            return Err(wrong_password());
        }
        Ok(Self::Quic(connection, send))
    }

    /// Returns when the client has gone, which it does once it has read the end.
    pub async fn serve(self, mut subscription: Subscription) -> io::Result<()> {
        match self {
            Self::Tacview(mut stream) => {
                let (mut incoming, outgoing) = stream.split();
                // A client may close its own half and go on reading, so only a write tells that it has gone.
                let mut ignored = tokio::io::sink();
                tokio::try_join!(
                    write_all(&mut subscription, outgoing),
                    tokio::io::copy(&mut incoming, &mut ignored)
                )?;
            }
            Self::Quic(connection, stream) => tokio::select! {
                Err(error) = write_all(&mut subscription, stream) => return Err(error),
                _ = connection.closed() => {}
            },
            Self::Web(socket) => {
                let (mut outgoing, mut incoming) = (*socket).split();
                let sending = async {
                    while let Some(text) = subscription.next().await {
                        for lines in messages(&text) {
                            outgoing.send(Message::text(lines)).await?;
                        }
                    }
                    outgoing.close().await
                };
                tokio::select! {
                    Err(error) = sending => return Err(io::Error::other(error)),
                    () = async { while let Some(Ok(_)) = incoming.next().await {} } => {}
                }
            }
        }
        Ok(())
    }
}

async fn write_all(subscription: &mut Subscription, mut stream: impl AsyncWrite + Unpin) -> io::Result<()> {
    while let Some(text) = subscription.next().await {
        stream.write_all(text.as_bytes()).await?;
    }
    stream.shutdown().await
}

/// Splits a text into WebSocket messages, each of which holds whole lines.
fn messages(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line_end = text.bytes().skip(MESSAGE_BYTES).position(|byte| byte == b'\n');
        let first;
        (first, text) = text.split_at(line_end.map_or(text.len(), |end| MESSAGE_BYTES + end + 1));
        (!first.is_empty()).then_some(first)
    })
}

/// Checks a WebSocket request against this password.
struct RequestCheck<'a>(&'a str);

impl Callback for RequestCheck<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let mut query = request.uri().query().unwrap_or_default().split('&');
        let given = header(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        let given = given.or_else(|| query.find_map(|pair| pair.strip_prefix("password=")));
        let status =
            if !password_matches(&Vec::from_iter(percent_decode_str(given.unwrap_or_default())), self.0) {
                StatusCode::UNAUTHORIZED
            } else if self.0.is_empty()
                && !Origins::default().allow(request.headers().get_all(header::ORIGIN))
            {
                // Otherwise any page that the user visits could read a host on loopback.
                StatusCode::FORBIDDEN
            } else {
                return Ok(response);
            };
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = status;
        Err(refusal)
    }
}
