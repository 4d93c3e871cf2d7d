//! The one thread that drives every client of a program. It lasts as long as any of them.

use std::io;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, JoinHandle};

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

#[derive(Debug)]
pub(crate) struct Network {
    pub runtime: Handle,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Network {
    pub fn get() -> io::Result<Arc<Self>> {
        static CURRENT: Mutex<Weak<Network>> = Mutex::new(Weak::new());
        let mut current = CURRENT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(network) = current.upgrade() {
            return Ok(network);
        }
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let (handle, (stop, stopped)) = (runtime.handle().clone(), oneshot::channel());
        let thread = thread::Builder::new().name("sync-net".into()).spawn(move || {
            _ = runtime.block_on(stopped);
            // A name lookup cannot be called off, and may take many seconds.
            runtime.shutdown_background();
        })?;
        let network = Arc::new(Self { runtime: handle, running: Some((stop, thread)) });
        *current = Arc::downgrade(&network);
        Ok(network)
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic on that thread has been printed already.
            _ = thread.join();
        }
    }
}
