//! What sources and hosts agree on. `docs/acmi.md` specifies it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use crc::{CRC_32_ISO_HDLC, CRC_64_WE, Crc};
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};
use tokio::net::TcpStream;

pub(crate) const ALPN: &[u8] = b"acmi/1";
/// The code with which a host closes a QUIC connection for its password.
pub(crate) const WRONG_PASSWORD: u32 = 1;
pub(crate) const MAX_PASSWORD_BYTES: usize = 1024;
pub(crate) const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
/// It is an ACMI comment. It is needed since TCP has no other way to tell a host that finished from one that crashed.
pub(crate) const END_LINE: &str = "// end of stream\n";

const GREETING: &str = "XtraLib.Stream.0\nTacview.RealTimeTelemetry.0\n";
const OUR_NAME: &str = "Motion Sync";
const MAX_GREETING_BYTES: u64 = 4096;
const QUIC_IDLE_TIMEOUT_MS: u32 = 6000;
const KEEP_ALIVE: Duration = Duration::from_secs(1);
const TCP_KEEP_ALIVE_AFTER: Duration = Duration::from_secs(5);

/// Different versions of Tacview use different hashes. The more common one comes first.
pub(crate) fn password_hashes(password: &str) -> [u64; 2] {
    let bytes: Vec<_> = password.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [Crc::<u64>::new(&CRC_64_WE).checksum(&bytes), Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(&bytes).into()]
}

/// A client gives its password's hash, and a host gives none.
pub(crate) fn greeting(hash: Option<u64>) -> String {
    format!("{GREETING}{OUR_NAME}\n{}\0", hash.map(|hash| format!("{hash:x}")).unwrap_or_default())
}

/// Returns what follows the other side's name.
pub(crate) async fn read_greeting(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.take(MAX_GREETING_BYTES).read_until(0, &mut bytes).await?;
    let text = String::from_utf8_lossy(&bytes);
    match text.strip_prefix(GREETING).and_then(|rest| rest.strip_suffix('\0')) {
        Some(rest) => Ok(rest.split_once('\n').unwrap_or_default().1.trim().to_owned()),
        None if bytes.is_empty() => Err(io::Error::other("it closed the connection without a greeting")),
        None => Err(io::Error::other("it does not speak Tacview's real-time telemetry")),
    }
}

/// The protocol has no keep-alive and allows long silences, so the system must notice a dead peer.
pub(crate) fn configure_tcp(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let probes = TcpKeepalive::new().with_time(TCP_KEEP_ALIVE_AFTER).with_interval(KEEP_ALIVE);
    SockRef::from(stream).set_tcp_keepalive(&probes)
}

/// `streams` is how many the other side may open.
pub(crate) fn quic_settings(streams: u8) -> Arc<quinn::TransportConfig> {
    let mut settings = sync_sockets::quic_transport(QUIC_IDLE_TIMEOUT_MS, KEEP_ALIVE);
    settings.datagram_receive_buffer_size(None).max_concurrent_bidi_streams(streams.into());
    Arc::new(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_passwords_as_tacview_does() {
        assert_eq!(password_hashes("abc"), [0xfc99_a9ae_7dfa_5bfc, 0xad95_7ab0]);
        assert_eq!(password_hashes("pässword"), [0x2969_5591_eb73_e505, 0xf4e5_99b1]);
        assert_eq!(password_hashes(""), [0, 0]);
        assert!(greeting(Some(password_hashes("pw21")[0])).ends_with("\n3ed01d087cbd8c9\0"));
    }
}
