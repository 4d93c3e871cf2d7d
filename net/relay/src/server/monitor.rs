//! The operator's routes, over plain HTTP: `/metrics`, `/health` and `/fingerprints`.

use std::future::ready;
use std::sync::Arc;

use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use sync_sockets::Listener;
use tokio::net::TcpStream;

use super::handshakes::{Failure, accept_tcp};
use super::shared::{Phase, Shared};
use crate::RelayStats;

const MAX_REQUEST_BYTES: usize = 8 << 10;
const TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A request counts as a handshake, so it has the same limits on time and number.
pub(super) async fn listen(listener: Listener, shared: Arc<Shared>) {
    accept_tcp(listener, |stream, _, handshake| {
        let shared = shared.clone();
        async move { _ = handshake.finish(shared.handshake_timeout, || serve(stream, &shared)).await }
    })
    .await;
}

async fn serve(stream: TcpStream, shared: &Shared) -> Result<(), Failure> {
    let mut http = http1::Builder::new();
    http.keep_alive(false).half_close(true).title_case_headers(true).max_buf_size(MAX_REQUEST_BYTES);
    let service = service_fn(|request| ready(respond(&request, shared)));
    Ok(http.serve_connection(TokioIo::new(stream), service).await?)
}

fn respond<Body>(request: &Request<Body>, shared: &Shared) -> hyper::http::Result<Response<String>> {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let (status, kind, body) = match (is_read.then(|| request.uri().path()), shared.phase()) {
        (Some("/metrics"), _) => (StatusCode::OK, OPEN_METRICS, metrics(&shared.stats())),
        (Some("/health"), Phase::Serving) => (StatusCode::OK, TEXT, "ok\n".into()),
        (Some("/health"), Phase::Stopping) => (StatusCode::SERVICE_UNAVAILABLE, TEXT, "stopping\n".into()),
        (Some("/fingerprints"), _) => {
            let fingerprints = shared.identity.browser_fingerprints();
            (StatusCode::OK, TEXT, fingerprints.iter().map(|each| format!("{each}\n")).collect())
        }
        _ => (StatusCode::NOT_FOUND, TEXT, "There are GET /metrics, /health and /fingerprints.\n".into()),
    };
    Response::builder().status(status).header(CONTENT_TYPE, kind).body(body)
}

fn metrics(stats: &RelayStats) -> String {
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
        ("joins", "Clients that joined a room", stats.joins),
        ("refusals", "Clients that the relay disconnected", stats.refusals),
        ("moves", "Movements forwarded to a room", stats.moves),
        ("refused_moves", "Movements that the hook refused", stats.refused_moves),
        ("game_messages", "Game messages from clients", stats.game_messages),
        ("received_bytes", "Payload received, on both channels", stats.bytes_received),
        ("sent_bytes", "Payload sent, on both channels", stats.bytes_sent),
        ("dropped_events", "Events dropped because too many were waiting", stats.dropped_events),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    let mut text = String::new();
    // Writing to a string cannot fail.
    _ = encode(&mut text, &registry);
    text
}
