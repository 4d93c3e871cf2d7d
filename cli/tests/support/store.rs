//! A Redis or Valkey server on loopback, for the tests and the benchmarks of a cluster.
#![allow(dead_code, reason = "each of them uses a part")]

use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::served::{Process, Served};

pub struct Store {
    pub process: Process,
    pub port: u16,
}

impl Store {
    pub fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Self::start_on(port)
    }

    /// It starts empty, and saves nothing.
    pub fn start_on(port: u16) -> Self {
        let args = ["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""];
        let spawn = |program| Command::new(program).args(args).stdout(Stdio::null()).spawn();
        let child = spawn("valkey-server").or_else(|_| spawn("redis-server"));
        let process = Process(child.expect("valkey-server or redis-server must be installed"));
        let (store, started) = (Self { process, port }, Instant::now());
        while store.call::<()>("PING").is_err() {
            assert!(started.elapsed() < Duration::from_secs(40), "the store did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        store
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// The words of `command` are separated by spaces.
    pub fn call<T: redis::FromRedisValue>(&self, command: &str) -> redis::RedisResult<T> {
        let mut connection = redis::Client::open(self.url())?.get_connection()?;
        redis::Cmd::new().arg(Vec::from_iter(command.split(' '))).query(&mut connection)
    }

    /// A relay that keeps its rooms here.
    pub fn relay(&self, args: &[&str]) -> Served {
        Served::start(&[&["--directory", &self.url(), "--log-level", "off"], args].concat())
    }
}
