//! What the commands that run for long ask of the operating system.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;

/// Ctrl-C, SIGTERM or SIGHUP.
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn listen() -> anyhow::Result<Self> {
        let has_come = Arc::<AtomicBool>::default();
        let for_handler = has_come.clone();
        ctrlc::set_handler(move || for_handler.store(true, Ordering::Relaxed))
            .context("cannot listen for signals")?;
        Ok(Self(has_come))
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub(crate) fn address(text: &str) -> anyhow::Result<SocketAddr> {
    text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).context("the name has no address")
}

/// Many systems allow 1,024 descriptors unless they are asked for more. One that refuses still works.
pub(crate) fn allow_many_sockets() {
    _ = rlimit::increase_nofile_limit(1 << 20);
}
