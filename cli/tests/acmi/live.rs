//! Serving, recording, and recording a game.

use std::time::{Duration, Instant};

use sync_core::{Emitter, EmitterConfig, LocalTime, Pose};
use sync_net::{Client, ClientConfig};

use crate::Desk;

fn climb(seconds: u32) -> Desk {
    Desk::with(
        &(0..=seconds * 10)
            .map(|tick| format!("#{}\na,T=1|2|{tick}\n", f64::from(tick) / 10.0))
            .collect::<String>(),
    )
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn serve_and_record_make_a_true_copy_and_both_end_by_themselves() {
    let desk = climb(20);
    let (mut serving, [url, fingerprint]) =
        desk.start("acmi serve in.acmi --quic 127.0.0.1:0 --speed 64 --password pw");
    let record = format!("acmi record {url} --fingerprint {fingerprint} --out copy.acmi --password");
    let (status, _, err) = desk.run(&format!("{record} guess"));
    assert!(status == 1 && err.contains("refused the password"), "{err}");
    assert_eq!(desk.run(&format!("{record} pw")).0, 0);
    assert!(serving.0.wait().unwrap().success());
    assert_eq!(desk.output("acmi export copy.acmi"), desk.output("acmi export in.acmi"));
}

#[test]
fn a_killed_recorder_leaves_a_file_with_all_that_it_had_written() {
    let desk = climb(6000);
    let (_serving, [url]) = desk.start("acmi serve in.acmi --tcp 127.0.0.1:0 --speed 8");
    let (recording, []) = desk.start(&format!("acmi record {url} --out copy.acmi"));
    wait_until(|| {
        std::fs::read_to_string(desk.0.path().join("copy.acmi")).is_ok_and(|text| text.contains("#2.1\n"))
    });
    drop(recording);
    assert_eq!(desk.json("acmi sample copy.acmi --at 2")[0]["objects"][0]["alt"], 20.0);
}

#[cfg(unix)]
#[test]
fn a_full_disk_stops_the_recorder_with_an_error_and_whole_lines() {
    let desk = climb(600);
    let (_serving, [url]) = desk.start("acmi serve in.acmi --ws 127.0.0.1:0 --speed 64");
    // A limit on the size of files fails a write as a full disk does.
    let script = format!("ulimit -f 4; exec \"$0\" acmi record {url} --out copy.acmi");
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_motionsync")]).current_dir(&desk.0).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot be written"));
    assert!(desk.json("acmi info copy.acmi --json")[0]["end"].as_f64().unwrap() > 10.0);
}

#[test]
fn a_relay_records_each_room_under_a_name_that_is_no_path() {
    let desk = Desk::with("");
    let (_relay, [address, fingerprint]) = desk.start("serve --listen 127.0.0.1:0 --record rooms");
    let config = ClientConfig::pinned(fingerprint.parse().unwrap()).with_room("../arena");
    let (mut client, mut emitter) =
        (Client::connect(address, config).unwrap(), Emitter::new(EmitterConfig::default()));
    let began = Instant::now();
    wait_until(|| client.poll(began.elapsed().into()).count() > 0 && client.id().is_some());
    // A corner: 100 to the right, then 100 down.
    for step in 0..160 {
        let (now, walked) = (LocalTime::from(began.elapsed()), f64::from(step.min(100)) * 2.0);
        emitter.record(Pose::new(walked.min(100.0), (walked - 100.0).max(0.0)), now).unwrap();
        emitter.poll(now).for_each(|movement| client.send(&movement).unwrap());
        client.poll(now).for_each(drop);
        std::thread::sleep(Duration::from_millis(10));
    }
    client.close();

    let file = std::fs::read_dir(desk.0.path().join("rooms")).unwrap().next().unwrap().unwrap();
    wait_until(|| std::fs::read_to_string(file.path()).unwrap().ends_with("\n-1\n"));
    let name = file.file_name().into_string().unwrap();
    assert!(name.ends_with("Z-___arena.txt.acmi"), "{name}");
    let table = desk.output(&format!("acmi export rooms/{name} --every 0.01"));
    let cell = |row: &str, column| row.split(',').nth(column).unwrap().parse::<f64>().unwrap();
    let path: Vec<_> = table.lines().skip(1).map(|row| (cell(row, 9), cell(row, 10))).collect();
    assert_eq!((path[0], path[path.len() - 1]), ((0.0, 0.0), (100.0, 100.0)));
    assert!(path.iter().all(|&(x, y)| y.min(100.0 - x) <= 1.0), "{path:?}");
}
