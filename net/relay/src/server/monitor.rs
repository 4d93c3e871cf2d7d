//! The operator's routes, over plain HTTP: `/metrics`, `/health`, `/fingerprints` and `/rooms`.

use std::sync::Arc;

use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use sync_sockets::Listener;
use tokio::net::TcpStream;

use super::handshakes::{Failure, Handshakes};
use super::shared::{Phase, Shared};
use super::{listing, metrics};

const MAX_REQUEST_BYTES: usize = 8 << 10;
const TEXT: &str = "text/plain; charset=utf-8";
const JSON: &str = "application/json";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A request counts as a handshake, so it has the same limits on time and number.
pub(super) async fn listen(listener: Listener, shared: Arc<Shared>) {
    let handshakes = Handshakes::default();
    loop {
        let ((stream, address), shared) = (listener.accept().await, shared.clone());
        handshakes.spawn(address, async move |handshake| {
            handshake.open(shared.handshake_timeout(), || serve(stream, &shared)).await;
        });
    }
}

async fn serve(stream: TcpStream, shared: &Shared) -> Result<(), Failure> {
    let mut http = http1::Builder::new();
    http.keep_alive(false).half_close(true).title_case_headers(true).max_buf_size(MAX_REQUEST_BYTES);
    let service = service_fn(|request| respond(request, shared));
    Ok(http.serve_connection(TokioIo::new(stream), service).await?)
}

async fn respond<Body>(request: Request<Body>, shared: &Shared) -> hyper::http::Result<Response<String>> {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let (status, kind, body) = match (is_read.then(|| request.uri().path()), shared.phase()) {
        (Some("/metrics"), _) => (StatusCode::OK, OPEN_METRICS, metrics::render(shared)),
        (Some("/health"), Phase::Serving) => (StatusCode::OK, TEXT, "ok\n".into()),
        (Some("/health"), Phase::Stopping) => (StatusCode::SERVICE_UNAVAILABLE, TEXT, "stopping\n".into()),
        (Some("/fingerprints"), _) => {
            let fingerprints = shared.identity.browser_fingerprints();
            (StatusCode::OK, TEXT, fingerprints.iter().map(|each| format!("{each}\n")).collect())
        }
        (Some("/rooms"), _) => match listing::list_rooms(shared).await {
            Ok(rooms) => (StatusCode::OK, JSON, listing::to_json(&rooms)),
            Err(error) => (StatusCode::SERVICE_UNAVAILABLE, TEXT, format!("{error}\n")),
        },
        _ => (
            StatusCode::NOT_FOUND,
            TEXT,
            "There are GET /metrics, /health, /fingerprints and /rooms.\n".into(),
        ),
    };
    Response::builder().status(status).header(CONTENT_TYPE, kind).body(body)
}
