//! A thread that runs async tasks until it is dropped.

use std::io;
use std::pin::Pin;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

type Task = Pin<Box<dyn Future<Output = ()> + Send>>;

/// A tokio runtime on a thread of its own. Dropping it cancels its tasks, and waits until their sockets are
/// closed.
#[derive(Debug)]
pub struct IoThread {
    runtime: Handle,
    running: Option<(UnboundedSender<Task>, JoinHandle<()>)>,
}

impl IoThread {
    /// `name` is the name of the thread.
    pub fn start(name: &str) -> io::Result<Self> {
        Self::run(name, Builder::new_current_thread().enable_all().build()?, Duration::ZERO)
    }

    /// The same with several threads, which take tasks from each other.
    #[cfg(feature = "server")]
    pub fn start_pool(name: &str, threads: std::num::NonZeroUsize) -> io::Result<Self> {
        if threads.get() == 1 {
            return Self::start(name);
        }
        let mut pool = Builder::new_multi_thread();
        Self::run(
            name,
            pool.worker_threads(threads.get()).thread_name(name).enable_all().build()?,
            Duration::from_secs(1),
        )
    }

    /// `patience` is how long other threads may take to drop their tasks at the end.
    fn run(name: &str, runtime: Runtime, patience: Duration) -> io::Result<Self> {
        let (handle, (sender, mut receiver)) = (runtime.handle().clone(), unbounded_channel::<Task>());
        let thread = thread::Builder::new().name(name.into()).spawn(move || {
            let mut last_tasks = Vec::new();
            while let Some(task) = runtime.block_on(receiver.recv()) {
                last_tasks.push(task);
            }
            last_tasks.into_iter().for_each(|task| runtime.block_on(task));
            // A name lookup cannot be cancelled, and may take many seconds.
            runtime.shutdown_timeout(patience);
        })?;
        Ok(Self { runtime: handle, running: Some((sender, thread)) })
    }

    /// For spawning tasks and opening sockets.
    pub fn runtime(&self) -> &Handle {
        &self.runtime
    }

    /// Runs `task` to its end when this is dropped, before the other tasks are cancelled.
    pub fn on_drop(&self, task: impl Future<Output = ()> + Send + 'static) {
        if let Some((sender, _)) = &self.running {
            _ = sender.send(Box::pin(task));
        }
    }
}

impl Drop for IoThread {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            // A panic on that thread has been printed already.
            _ = thread.join();
        }
    }
}
