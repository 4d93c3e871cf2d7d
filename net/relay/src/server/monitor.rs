//! The operator's routes, over plain HTTP: `/metrics`, `/health` and `/fingerprints`.

use std::sync::Arc;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::handshakes::{Failure, Handshakes};
use super::shared::{Phase, Shared};
use super::sockets;
use crate::RelayStats;

const MOST_REQUEST_BYTES: usize = 8 << 10;
const MOST_HEADERS: usize = 64;
const TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn listen(listener: TcpListener, shared: Arc<Shared>) {
    let requests = Handshakes::default();
    loop {
        let (stream, _) = sockets::accept(&listener).await;
        if let Some(request) = requests.begin() {
            let shared = shared.clone();
            tokio::spawn(async move {
                request.finish(shared.handshake_timeout, || answer(stream, &shared)).await
            });
        }
    }
}

async fn answer(mut stream: TcpStream, shared: &Shared) -> Result<(), Failure> {
    let (method, path) = read_request(&mut stream).await?.unwrap_or_default();
    let (status, kind, body) = match (method.as_str(), path.split('?').next().unwrap_or_default()) {
        ("", _) => ("400 Bad Request", TEXT, "This is not an HTTP request of up to 8 KiB.\n".into()),
        ("GET" | "HEAD", "/metrics") => ("200 OK", OPEN_METRICS, metrics(&shared.stats())?),
        ("GET" | "HEAD", "/health") => match shared.phase() {
            Phase::Serving => ("200 OK", TEXT, "ok\n".into()),
            Phase::Stopping => ("503 Service Unavailable", TEXT, "stopping\n".into()),
        },
        ("GET" | "HEAD", "/fingerprints") => (
            "200 OK",
            TEXT,
            shared.identity.browser_fingerprints().iter().map(|each| format!("{each}\n")).collect(),
        ),
        _ => ("404 Not Found", TEXT, "There are GET /metrics, /health and /fingerprints.\n".into()),
    };
    let (length, body) = (body.len(), if method == "HEAD" { "" } else { &body });
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close");
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await?;
    Ok(stream.shutdown().await?)
}

/// The method and the path, if it is HTTP.
async fn read_request(stream: &mut TcpStream) -> Result<Option<(String, String)>, Failure> {
    let mut bytes = Vec::with_capacity(MOST_REQUEST_BYTES);
    while bytes.len() < MOST_REQUEST_BYTES && stream.read_buf(&mut bytes).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes) {
            Ok(httparse::Status::Partial) => {}
            Ok(_) => {
                return Ok(request
                    .method
                    .zip(request.path)
                    .map(|(method, path)| (method.into(), path.into())));
            }
            Err(_) => break,
        }
    }
    Ok(None)
}

fn metrics(stats: &RelayStats) -> Result<String, Failure> {
    let mut registry = Registry::with_prefix("motionsync");
    for (name, help, value) in [
        ("connections", "Connections, with those that have yet to say hello", stats.connections),
        ("players", "Clients that are in a room", stats.players),
        ("rooms", "Rooms", stats.rooms),
        ("entities", "Players and all other entities", stats.entities),
    ] {
        registry.register(name, help, ConstGauge::new(value.cast_signed()));
    }
    for (name, help, value) in [
        ("joins", "Clients let in", stats.joins),
        ("refusals", "Clients sent away", stats.refusals),
        ("moves", "Movements that a room was shown", stats.moves),
        ("refused_moves", "Movements that the hook refused", stats.refused_moves),
        ("game_messages", "Game messages from clients", stats.game_messages),
        ("received_bytes", "Payload received, on both channels", stats.bytes_received),
        ("sent_bytes", "Payload sent, on both channels", stats.bytes_sent),
        ("dropped_events", "Events dropped because too many were waiting", stats.dropped_events),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    let mut text = String::new();
    encode(&mut text, &registry)?;
    Ok(text)
}
