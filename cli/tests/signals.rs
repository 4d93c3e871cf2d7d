//! What signals do to the commands that run for long.
#![cfg(unix)]

#[path = "support/served.rs"]
mod served;

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use served::Process;

const RELAY: &str = "serve --listen 127.0.0.1:0";
const HOST: &str = "acmi serve in.acmi --tcp 127.0.0.1:0 --loop";

/// The command, started by a shell that first runs `setup`.
fn after(setup: &str, folder: &Path, args: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" {args}"), env!("CARGO_BIN_EXE_motionsync")]);
    shell.current_dir(folder).env_remove("MOTIONSYNC_TOKEN_SECRET").stderr(Stdio::piped());
    shell
}

fn send(signal: &str, process: &Process) {
    let kill = format!("kill -{signal} {}", process.0.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

fn wait_for_log(process: &mut Process, text: &str) {
    let mut lines = BufReader::new(process.0.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(text)), "it ended without saying {text:?}");
}

#[test]
fn under_nohup_every_command_outlives_a_hangup_and_ends_cleanly_on_sigterm() {
    let folder = tempfile::tempdir().unwrap();
    let text = "FileType=text/acmi/tacview\nFileVersion=2.2\n#0\na,T=1|2|3\n#600\na,T=1|2|4\n";
    std::fs::write(folder.path().join("in.acmi"), text).unwrap();
    // This is all that `nohup` does to signals.
    let nohup = |args: &str| after("trap '' HUP", folder.path(), args);

    let (mut relay, [address, pin]) = Process::start(&mut nohup(RELAY), ["listening", "fingerprint"]);
    let bots = format!("bots --connect {address} --fingerprint {pin} --count 1 --seconds 600");
    let (bots, []) = Process::start(&mut nohup(&bots), []);
    wait_for_log(&mut relay, "joined");
    let (host, [url]) = Process::start(&mut nohup(HOST), ["listening"]);
    let (recorder, []) = Process::start(&mut nohup(&format!("acmi record {url} --out copy.acmi")), []);
    let deadline = Instant::now() + Duration::from_secs(40);
    while !folder.path().join("copy.acmi").metadata().is_ok_and(|file| file.len() > 0) {
        assert!(Instant::now() < deadline, "nothing was recorded");
        sleep(Duration::from_millis(20));
    }

    let mut all = [("bots", bots), ("acmi record", recorder), ("acmi serve", host), ("serve", relay)];
    all.iter().for_each(|(_, process)| send("HUP", process));
    sleep(Duration::from_secs(2));
    for (name, process) in &mut all {
        assert_eq!(process.0.try_wait().unwrap(), None, "{name}");
        send("TERM", process);
        assert_eq!(process.0.wait().unwrap().code(), Some(0), "{name}");
    }
}

#[test]
fn a_recording_relay_carries_on_without_space_and_leaves_only_readable_files() {
    for (setup, flag, kept) in
        [("ulimit -f 1", "", 1), ("ulimit -f 0", "", 0), (":", "--config quota.toml", 1)]
    {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("quota.toml"), include_str!("golden/relay-quota.toml")).unwrap();
        let mut command = after(setup, folder.path(), &format!("{RELAY} --record rooms {flag}"));
        let (mut relay, [address, pin]) = Process::start(&mut command, ["listening", "fingerprint"]);
        let bots = format!("bots --connect {address} --fingerprint {pin} --count 4 --seconds 600");
        let _bots = Process::start(&mut after(":", folder.path(), &bots), []);
        wait_for_log(&mut relay, "the room is not being recorded");
        send("INT", &relay);
        let status = relay.0.wait().unwrap();
        assert_eq!((status.code(), status.signal()), (Some(0), None));
        let files = std::fs::read_dir(folder.path().join("rooms")).unwrap();
        let opened = files.map(|file| sync_recordings::open(file.unwrap().path()).unwrap());
        assert_eq!(opened.count(), kept, "{setup} {flag}");
    }
}
