//! The `motionsync` command, run as a user would.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const MESSAGE: &str =
    r#"{"at": 0, "message": {"momoId": "é", "moveList": [{"x": 0, "y": 0}, {"x": 400, "y": 0}]}}"#;
const FRAME: &str = r#"{"at": 1000, "frame": true}"#;

fn spawn(args: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_motionsync"));
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit status, standard output and standard error.
fn run(args: &[&str], input: impl Into<Vec<u8>>) -> (i32, String, String) {
    let (mut child, input) = (spawn(args), input.into());
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn drawn_x(args: &[&str], trace: &str) -> f64 {
    let (status, out, err) = run(args, trace);
    assert_eq!((status, err.as_str()), (0, ""));
    serde_json::from_str::<Value>(out.lines().last().unwrap()).unwrap()["players"][0]["x"].as_f64().unwrap()
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    let clean = format!("{MESSAGE}\n{FRAME}\n");
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(drawn_x(&["trace"], &clean), 200.0);
    for saved in [format!("\u{feff}\r\n  {MESSAGE} \r\n\r\n{FRAME}").into_bytes(), utf16] {
        assert_eq!(run(&["trace"], saved), run(&["trace"], clean.clone()));
    }
}

#[test]
fn a_bad_line_is_named_and_skipped_and_cannot_drive_the_terminal() {
    let long = "x".repeat(2 << 20);
    let bad: [&[u8]; 5] = [
        b"{",
        b"\xff",
        br#"{"at": "\u001b[2J"}"#,
        br#"{"at": 1, "message": {"momoId": "p"}}"#,
        long.as_bytes(),
    ];
    let (status, out, err) =
        run(&["trace"], [&[MESSAGE.as_bytes()][..], &bad, &[FRAME.as_bytes()]].concat().join(&b'\n'));
    assert_eq!((status, out.lines().count(), err.lines().count()), (0, 1, 5));
    assert!((2..).zip(err.lines()).all(|(number, line)| line.starts_with(&format!("line {number}: "))));
    assert!(
        err.contains("`moveList` is missing")
            && err.contains("longer than the limit")
            && !err.contains('\x1b')
    );
}

#[test]
fn a_trace_answers_each_line_as_it_comes_and_ends_quietly_on_a_closed_pipe() {
    let mut child = spawn(&["trace"]);
    let (mut stdin, mut answer) = (child.stdin.take().unwrap(), String::new());
    writeln!(stdin, "{FRAME}").unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut answer).unwrap();
    assert_eq!(answer, "{\"at\":1000.0,\"players\":[]}\n");
    writeln!(stdin, "{FRAME}").unwrap();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_frame_lists_its_joins_cues_and_leaves() {
    let trace = r#"{"at": 0, "leave": 7}
        {"at": 0, "join": "7"}
        {"at": 0, "message": {"momoId": 7, "moveList": [{"x": 1, "y": 2}]}}
        {"at": 0, "frame": true}
        {"at": 10, "frame": true}
        {"at": 10, "cue": {"id": 7, "data": {"shot": ["\u009b"]}}}
        {"at": 10, "join": 1, "leave": 1}
        {"at": 20, "leave": 7}
        {"at": 5000, "frame": true}
        {"at": 5010, "frame": true}"#;
    let (status, out, err) = run(&["trace"], trace);
    assert!(status == 0 && err.starts_with("line 7: it must have exactly one") && !out.contains('\u{9b}'));
    assert_eq!(
        Vec::from_iter(json_lines(&out).iter().map(|frame| frame.get("changes").cloned())),
        [
            Some(json!([{"type": "joined", "id": "7"}])),
            None,
            Some(json!([{"type": "cue", "id": "7", "data": {"shot": ["\u{9b}"]}}])),
            Some(json!([{"type": "left", "id": "7"}])),
        ]
    );
}

/// For three seconds, `a` runs east and stops. Player 7 stands, aims, and teleports after one second.
fn poses() -> String {
    String::from_iter((0..150).map(|step| {
        let (at, x) = (step * 20, if step < 50 { 0 } else { 900 });
        let aiming = json!({"x": x, "y": 5, "angle": 1.5, "values": [2], "state": 3.0});
        let runner = json!({"at": at, "id": "a", "pose": {"x": step.min(100) * 4, "y": 0}});
        format!("{runner}\n{}\n", json!({"at": at, "id": 7, "pose": aiming, "teleport": step == 50}))
    }))
}

#[test]
fn what_emit_prints_is_a_trace() {
    let (status, messages, err) = run(&["emit"], poses());
    assert_eq!((status, err.as_str()), (0, ""));
    assert!(messages.contains(r#""teleports":1"#));
    let frames = (150..300).map(|step| format!("{}\n", json!({"at": step * 20, "frame": true})));
    let (_, out, err) = run(&["trace"], messages + &String::from_iter(frames));
    let players = &json_lines(&out)[149]["players"];
    assert_eq!((&players[0]["x"], err.as_str()), (&json!(400.0), ""));
    let drawn = json!(["id", "x", "angle", "values", "state"].map(|key| &players[1][key]));
    assert_eq!(drawn, json!(["7", 900.0, 1.5, [2.0], 3]));
}

#[test]
fn the_flags_of_emit_choose_the_send_rate() {
    for (send_hz, interval) in [("5", 200.0), ("25", 40.0)] {
        let sent = json_lines(&run(&["emit", "--pacing", "steady", "--send-hz", send_hz], poses()).1);
        let runner = sent.iter().filter(|line| line["message"]["momoId"] == "a");
        let times = Vec::from_iter(runner.map(|line| line["at"].as_f64().unwrap()));
        assert_eq!(times[6] - times[5], interval);
    }
}

#[test]
fn emit_names_a_bad_line_and_skips_it() {
    let bad = [
        (json!({"at": 0, "pose": {"x": 0, "y": 0}}), "missing field `id`"),
        (json!({"at": 0, "id": 1.5, "pose": {"x": 0, "y": 0}}), "a string or an integer"),
        (json!({"at": 0, "id": "a".repeat(200), "pose": {"x": 0, "y": 0}}), "128 bytes"),
        (json!({"at": 0, "id": "a", "pose": {"x": 1e300, "y": 0}}), "`x`"),
        (json!({"at": 0, "id": "a", "pose": {"x": 0, "y": 0, "values": vec![0; 9]}}), "8"),
    ];
    let input = String::from_iter(bad.iter().map(|(line, _)| format!("{line}\n"))) + &poses();
    let (status, out, err) = run(&["emit"], input);
    assert_eq!((status, out, err.lines().count()), (0, run(&["emit"], poses()).1, bad.len()));
    for ((number, line), (_, cause)) in (1..).zip(err.lines()).zip(bad) {
        assert!(line.starts_with(&format!("line {number}: ")) && line.contains(cause), "{line}");
    }
}

#[test]
fn the_flags_choose_the_delay() {
    let line = |tick: u32| {
        let (at, x) = (tick * 100, tick * 20);
        format!(
            "{{\"at\": {at}, \"message\": {{\"momoId\": 1, \"moveList\": [{{\"x\": {x}, \"y\": 0}}]}}}}\n{{\"at\": {at}, \"frame\": true}}\n"
        )
    };
    let trace = String::from_iter((0..=200).map(line));
    let lag = |flags: &[&str]| (20_000.0 - drawn_x(&[&["trace"], flags].concat(), &trace) / 0.2).round();
    assert_eq!(
        [lag(&["--preset", "responsive"]), lag(&[]), lag(&["--preset", "Smooth"]), lag(&["--delay", "250"])],
        [103.0, 110.0, 160.0, 250.0]
    );
}

#[test]
fn a_config_file_is_toml_or_json_and_its_faults_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("motion.cfg");
    let args = ["trace", "--config", path.to_str().unwrap()];
    for text in [
        "\u{feff}# slow\r\nspeed_px_per_second = 50\r\n[limits]\r\nmax_points = 2",
        r#"{"speedPxPerSecond": 50, "wrap_x": null, "delay": {"Fixed": 0}}"#,
        "Speed-Px-Per-Second = 50\nPRESET = 'Smooth'\n[Limits]\nMax_Points = 2",
    ] {
        std::fs::write(&path, text).unwrap();
        assert_eq!(drawn_x(&args, &format!("{MESSAGE}\n{FRAME}")), 50.0);
    }
    for (text, named) in [
        ("\nsped = 1", "unknown key `sped`; the nearest known one is `speed_px_per_second`"),
        (r#"{"max_delay_ms": null}"#, "`max_delay_ms` is not a setting that may be null"),
        ("hard_snap_distance = -1", "`hard_snap_distance` is -1"),
    ] {
        std::fs::write(&path, text).unwrap();
        let (status, _, err) = run(&args, "");
        assert!(status == 1 && err.contains(named) && err.contains("motion.cfg"), "{err}");
    }
}

#[test]
fn bad_input_is_status_1_and_a_wrong_call_is_status_2() {
    for (args, wanted, named) in [
        (&["trace", "no-such-file"][..], 1, "cannot open no-such-file"),
        (&["trace", "--delay", "-5"], 2, "must be from 0"),
        (&["emit", "no-such-file"], 1, "cannot open no-such-file"),
        (&["emit", "--send-hz", "0"], 2, "must be from 1"),
        (&["emit", "--pacing", "fast"], 2, "forecast, steady"),
        (&["simulate", "--link", "dialup"], 2, "fibre, wifi, mobile, awful, reroute, tcp"),
        (&["simulate", "--seconds", "nan"], 2, "above 0"),
        (&["serve", "--tick-hz", "0"], 2, "tick_hz"),
        (&[], 2, "Usage"),
    ] {
        let (status, out, err) = run(args, "");
        assert!(status == wanted && out.is_empty() && err.contains(named), "{args:?}: {status} {err}");
    }
}

/// Checks what holds for any pacing on the mobile link, and gives the watcher's mean delay.
fn delay_on_the_mobile_link(pacing: &str) -> f64 {
    let args = ["simulate", "--link=mobile", "--players=8", "--seconds=10", "--json", "--pacing", pacing];
    let (status, out, err) = run(&args, "");
    assert_eq!(status, 0, "{err}");
    let report: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(
        ["players", "snaps", "jumps"].map(|key| report[key].as_u64()),
        [Some(8), Some(0), Some(0)],
        "{report}"
    );
    assert!(report["messages"].as_u64() > Some(300) && report["stale"].is_u64(), "{report}");
    assert!(report["lag_ms"].as_f64() > Some(60.0) && report["judder_pct"].as_f64() > Some(0.0), "{report}");
    report["delay_ms"].as_f64().unwrap()
}

#[test]
fn simulate_with_steady_pacing_waits_for_the_send_interval_and_never_jumps() {
    let delay = delay_on_the_mobile_link("steady");
    assert!(delay > 80.0, "{delay} ms");
}

#[test]
fn simulate_with_forecasts_waits_for_the_jitter_and_never_jumps() {
    let delay = delay_on_the_mobile_link("forecast");
    assert!(delay > 25.0, "{delay} ms");
}

#[test]
fn simulate_counts_the_uplink_in_the_lag() {
    let (status, out, err) =
        run(&["simulate", "--link", "perfect", "--uplink", "awful", "--players", "2", "--seconds", "8"], "");
    assert!(status == 0 && out.contains("uplink     awful"), "{out}{err}");
    let lag = out.lines().find_map(|line| line.strip_prefix("lag_ms")?.trim().parse::<f64>().ok());
    assert!(lag > Some(140.0), "{out}");
}

#[test]
fn simulate_shows_that_steady_pacing_needs_a_longer_delay() {
    let [steady, forecast] = ["steady", "forecast"].map(|pacing| {
        let args = ["simulate", "--link=perfect", "--players=1", "--seconds=3", "--json", "--pacing", pacing];
        serde_json::from_str::<Value>(&run(&args, "").1).unwrap()["delay_ms"].as_f64().unwrap()
    });
    assert!(steady >= 100.0 && forecast < steady, "{steady} {forecast}");
}
