//! Raw QUIC and WebTransport, which share a UDP port and differ only in their handshakes.

use std::sync::Arc;

use quinn::crypto::rustls::HandshakeData;
use quinn::{Connection, Endpoint};
use sync_core::wire::Incoming;
use sync_core::wire::internal::ALPN;
use web_transport_quinn::http::{StatusCode, header};
use web_transport_quinn::{RecvStream, Request, SendStream, Session};

use super::connection::{CLOSE_TIMEOUT, ConnectionHandle, Outgoing};
use super::handshakes::{Failure, Handshake, Handshakes};
use super::shared::{HubHandle, Shared};

/// With more handshakes than this under way, a client must first prove its address with a QUIC retry.
const RETRY_THRESHOLD: usize = 256;

pub(super) async fn listen(endpoint: Endpoint, shared: Arc<Shared>) {
    let handshakes = Handshakes::new();
    while let Some(incoming) = endpoint.accept().await {
        if handshakes.count() >= RETRY_THRESHOLD && !incoming.remote_address_validated() {
            _ = incoming.retry();
        } else if let Some(handshake) = handshakes.begin() {
            tokio::spawn(serve(Box::new(incoming), handshake, shared.clone()));
        } else {
            incoming.refuse();
        }
    }
}

async fn serve(incoming: Box<quinn::Incoming>, handshake: Handshake, shared: Arc<Shared>) {
    let address = incoming.remote_address();
    let opened = handshake.finish(shared.handshake_timeout, || open(*incoming, &shared)).await;
    // Dropping `receive` sends STOP_SENDING. Firefox then discards what it has not read, with the close
    // frame in it, so `receive` must live until the connection is closed.
    let Some((session, send, mut receive)) = opened else { return };
    let (handle, outgoing, close_signal) = ConnectionHandle::new(Some(session.clone()));
    let hub = shared.attach(handle, address);
    let reading = async {
        read(&session, &mut receive, &hub).await;
        hub.disconnect();
    };
    let reason = tokio::select! {
        reason = close_signal.after(reading) => reason,
        _ = write(&session, send, outgoing) => None,
    };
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

/// Runs until the hub has closed the connection and the client has closed too, or the connection dies.
async fn write(session: &Session, mut send: SendStream, mut outgoing: Outgoing) -> Option<()> {
    while let Some(bytes) = outgoing.next().await {
        send.write_chunk(bytes.into()).await.ok()?;
    }
    send.finish().ok()?;
    session.closed().await;
    Some(())
}

/// Runs until the client ends its stream, which is how it leaves, or the connection dies.
async fn read(session: &Session, receive: &mut RecvStream, hub: &HubHandle<'_>) -> Option<()> {
    loop {
        // Datagrams go first. After a stall, a movement resent on the stream would make them stale.
        tokio::select! {
            biased;
            Ok(datagram) = session.read_datagram() => hub.receive(Incoming::Datagram(&datagram)),
            chunk = receive.read_chunk(usize::MAX, true) => hub.receive(Incoming::Stream(&chunk.ok()??.bytes)),
        }
        tokio::task::coop::consume_budget().await;
    }
}
