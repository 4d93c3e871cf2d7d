//! What the commands that run for long ask of the operating system.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;
use signal_hook::consts::{SIGINT, SIGTERM};

/// Notices Ctrl-C and SIGTERM. SIGHUP is left as it was inherited, so that `nohup` works.
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn listen() -> anyhow::Result<Self> {
        let has_come = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, has_come.clone()).context("cannot listen for signals")?;
        }
        Ok(Self(has_come))
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub(crate) fn address(text: &str) -> anyhow::Result<SocketAddr> {
    sync_sockets::ipv4_first(text.to_socket_addrs()?).pop_front().context("the name has no address")
}

/// Many systems allow 1,024 descriptors unless they are asked for more. One that refuses still works.
pub(crate) fn allow_many_sockets() {
    _ = rlimit::increase_nofile_limit(1 << 20);
}

/// Makes a write past the limit on a file's size fail, as it does on a full disk. By default SIGXFSZ would
/// kill the process.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default()));
}
