//! `motionsync serve` in a process of its own, for the tests and the benchmarks.
#![allow(dead_code, reason = "each of them uses a part")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use sync_net::ClientConfig;

pub fn motionsync() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_motionsync"));
    command.env_remove("MOTIONSYNC_TOKEN_SECRET").env_remove("MOTIONSYNC_DIRECTORY");
    command
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(40), "gave up");
        std::thread::sleep(Duration::from_millis(16));
    }
}

/// A child that is killed when this is dropped.
pub struct Process(pub Child);

impl Process {
    /// The first lines of its output, each without its label.
    pub fn start<const N: usize>(command: &mut Command, labels: [&str; N]) -> (Self, [String; N]) {
        let mut process = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let values = labels
            .map(|label| lines.find_map(|line| Some(line.strip_prefix(label)?.trim().into())).expect(label));
        (process, values)
    }

    /// Unix only. `name` is such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Linux only.
    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.0.id())).unwrap()
    }

    /// In user code and in the kernel, on all its threads.
    pub fn cpu_seconds(&self) -> f64 {
        let stat = self.read("stat");
        let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
        ticks.map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
    }

    /// `RssAnon` is what it holds apart from its code, and `VmHWM` the most that it has held in all.
    pub fn kib(&self, field: &str) -> f64 {
        let status = self.read("status");
        status.split_whitespace().skip_while(|word| !word.starts_with(field)).nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Served {
    pub process: Process,
    pub address: String,
    pub fingerprint: String,
    metrics: String,
}

impl Served {
    pub fn start(args: &[&str]) -> Self {
        let mut command = motionsync();
        command.args(["serve", "--metrics", "127.0.0.1:0"]).args(args).stderr(Stdio::piped());
        if !args.contains(&"--listen") {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        let (process, [address, fingerprint, metrics]) =
            Process::start(&mut command, ["listening", "fingerprint", "metrics"]);
        Self { process, address, fingerprint, metrics }
    }

    pub fn pinned(&self) -> ClientConfig {
        ClientConfig::pinned(self.fingerprint.parse().unwrap())
    }

    pub fn bots(&self, args: &[&str]) -> Command {
        let mut command = motionsync();
        command
            .args(["bots", "--connect", &self.address, "--fingerprint", &self.fingerprint, "--json"])
            .args(args);
        command
    }

    pub fn get(&self, path: &str) -> String {
        self.request(&format!("GET {path}"))
    }

    /// The whole response.
    pub fn request(&self, method_and_path: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.metrics).unwrap(), String::new());
        stream
            .write_all(format!("{method_and_path} HTTP/1.1\r\nHost: localhost\r\n\r\n").as_bytes())
            .unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    pub fn metric(&self, name: &str) -> f64 {
        let prefix = format!("motionsync_{name} ");
        self.get("/metrics").lines().find_map(|line| line.strip_prefix(&prefix)).expect(name).parse().unwrap()
    }
}
