//! Raw QUIC and WebTransport, which share a UDP port and differ only in their handshakes.

use std::sync::Arc;

use quinn::crypto::rustls::HandshakeData;
use quinn::{Connection, Endpoint};
use sync_core::wire::internal::ALPN;
use tokio::time::Instant;
use web_transport_quinn::http::{StatusCode, header};
use web_transport_quinn::{RecvStream, Request, SendStream, Session};

use super::client::{Arrival, Client, End, LEFT, Reading, Source};
use super::connection::{CLOSE_TIMEOUT, ConnectionHandle, Outgoing};
use super::handshakes::{Failure, Handshake};
use super::send_window::{SendWindow, WriteCursor};
use super::shared::Shared;

/// With more handshakes than this under way, a client must first prove its address with a QUIC retry.
const RETRY_THRESHOLD: usize = 256;

pub(super) async fn listen(endpoint: Endpoint, shared: Arc<Shared>) {
    let handshakes = &shared.quic_handshakes;
    while let Some(incoming) = endpoint.accept().await {
        if handshakes.counts().under_way >= RETRY_THRESHOLD && !incoming.remote_address_validated() {
            _ = incoming.retry();
        } else {
            handshakes.spawn(incoming.remote_address(), |handshake| {
                serve(Box::new(incoming), handshake, shared.clone())
            });
        }
    }
}

async fn serve(incoming: Box<quinn::Incoming>, handshake: Handshake, shared: Arc<Shared>) {
    let address = incoming.remote_address();
    let opened = handshake.open(shared.handshake_timeout(), || open(*incoming, &shared)).await;
    // Dropping `receive` sends STOP_SENDING. Firefox then discards what it has not read, with the close
    // frame in it, so `receive` must live until the connection is closed.
    let Some((session, send, mut receive)) = opened else { return };
    let (handle, outgoing, close_signal) = ConnectionHandle::new(Some(session.clone()));
    let mut client = Client::new(shared, address);
    let reading = client.serve(Reader { session: &session, receive: &mut receive }, handle, &handshake);
    let reason = tokio::select! {
        reason = close_signal.after(reading) => reason,
        _ = write(&session, send, outgoing, &client) => None,
    };
    client.disconnect();
    // A client that does not read the stream learns the reason from the close code.
    let (code, detail) = reason.map_or((0, String::new()), |(refusal, detail)| (refusal as u32, detail));
    session.close(code, detail.as_bytes());
    // Dropping the session now would end HTTP/3's control streams, and a browser would never get the code.
    Connection::closed(&session).await;
}

async fn open(
    incoming: quinn::Incoming,
    shared: &Shared,
) -> Result<(Session, SendStream, RecvStream), Failure> {
    let connection = incoming.await?;
    let session = if is_raw(&connection) {
        Session::raw(connection)
    } else {
        open_web_transport(connection, shared).await?
    };
    let (send, receive) = session.accept_bi().await?;
    Ok((session, send, receive))
}

fn is_raw(connection: &Connection) -> bool {
    let handshake = connection.handshake_data().and_then(|data| data.downcast::<HandshakeData>().ok());
    handshake.is_some_and(|handshake| handshake.protocol.as_deref() == Some(ALPN))
}

async fn open_web_transport(connection: Connection, shared: &Shared) -> Result<Session, Failure> {
    let request = Request::accept(connection.clone()).await?;
    if shared.origins.allow(request.headers.get_all(header::ORIGIN)) {
        return Ok(request.ok().await?);
    }
    request.reject(StatusCode::FORBIDDEN).await?;
    _ = tokio::time::timeout(CLOSE_TIMEOUT, connection.closed()).await;
    Err("its origin is not allowed".into())
}

/// Runs until the room has closed the connection and the client has closed too, or the connection dies.
///
/// QUIC does not tell what has been acknowledged. But a write waits while the send window is full, so once it
/// returns, all but a window has been delivered.
async fn write(
    session: &Session,
    mut send: SendStream,
    mut outgoing: Outgoing,
    client: &Client,
) -> Option<()> {
    let (mut window, mut cursor) = (SendWindow::new(Instant::now()), WriteCursor::default());
    Connection::set_send_window(session, window.bytes());
    while let Some(bytes) = outgoing.recv().await {
        let step = cursor.advance(bytes.len());
        send.write_chunk(bytes.into()).await.ok()?;
        if let Some(limit) = step {
            let delivered = cursor.offset().saturating_sub(window.bytes());
            window.on_delivered(delivered, Connection::rtt(session), Instant::now());
            Connection::set_send_window(session, window.bytes());
            client.limit_stream(limit).await;
        }
    }
    send.finish().ok()?;
    session.closed().await;
    Some(())
}

struct Reader<'a> {
    session: &'a Session,
    receive: &'a mut RecvStream,
}

impl Source for Reader<'_> {
    async fn next(&mut self, reading: Reading) -> Result<Arrival, End> {
        // Datagrams go first. After a stall, a movement resent on the stream would make them stale.
        let error = tokio::select! {
            biased;
            Ok(datagram) = self.session.read_datagram() => return Ok(Arrival::Datagram(datagram)),
            chunk = self.receive.read_chunk(usize::MAX, true), if reading == Reading::Everything => match chunk {
                Ok(Some(chunk)) => return Ok(Arrival::Stream(chunk.bytes)),
                // Ending its stream is how a client leaves.
                Ok(None) => LEFT.into(),
                Err(error) => Connection::close_reason(self.session).map_or(error.to_string(), |why| why.to_string()),
            },
            error = Connection::closed(self.session), if reading == Reading::DatagramsOnly => error.to_string(),
        };
        Err(End::Closed(error))
    }
}
