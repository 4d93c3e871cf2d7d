//! `serve`, `bots` and `token`, as an operator runs them.

#[path = "support/served.rs"]
mod served;

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use served::{Served, motionsync, wait_until};
use sync_core::{Movement, RemotePlayers};
use sync_net::{Client, ConnectionState, Event, PropertyChanges};
use sync_relay::JoinTokens;
use tempfile::TempDir;

const GOLDEN: &str = include_str!("golden/relay.toml");

/// The files that the golden settings name.
fn deployment(settings: impl AsRef<[u8]>) -> (TempDir, String) {
    let (folder, made) =
        (tempfile::tempdir().unwrap(), rcgen::generate_simple_self_signed(["localhost".into()]).unwrap());
    fs::write(folder.path().join("fullchain.pem"), made.cert.pem()).unwrap();
    fs::write(folder.path().join("privkey.pem"), made.signing_key.serialize_pem()).unwrap();
    fs::write(folder.path().join("token-secret"), "a secret for tests, and nothing else\r\n").unwrap();
    fs::write(folder.path().join("relay.toml"), settings).unwrap();
    let path = beside(folder.path(), "relay.toml");
    (folder, path)
}

fn beside(folder: &Path, name: &str) -> String {
    folder.join(name).to_str().unwrap().into()
}

/// Standard output, or else the exit status and standard error.
fn run(command: &mut Command) -> Result<String, (i32, String)> {
    let output = command.stdin(Stdio::null()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err((output.status.code().unwrap(), err)) }
}

fn report(command: &mut Command) -> Value {
    serde_json::from_str(&run(command).unwrap()).unwrap()
}

#[test]
fn bots_report_what_reached_them_and_the_routes_answer() {
    let served = Served::start(&[]);
    let report = report(&mut served.bots(&["--count", "10", "--room-size", "4", "--seconds", "2"]));
    let figure = |name| report[name].as_f64().unwrap();
    assert!(figure("connected") == 10.0 && (0.95..=1.0).contains(&figure("delivered")), "{report}");
    // With steady pacing, each of these bots costs a watcher 230 bytes a second, in 10 updates. The updates of
    // so short a run are not counted, because after a pause the emitters spend their saved tokens.
    assert!((15.0..=1.6 * 230.0 / 10.0).contains(&figure("bytes_per_update")), "{report}");
    assert!(figure("p99_ms") > 0.0, "{report}");

    assert!(served.get("/health").starts_with("HTTP/1.1 200") && served.get("/").starts_with("HTTP/1.1 404"));
    assert!(served.request("HEAD /health?probe=1").ends_with("\r\n\r\n"));
    assert!(served.request("POST /health").starts_with("HTTP/1.1 404"));
    assert!(served.request("this is not").starts_with("HTTP/1.1 400"));
    assert!(served.get("/fingerprints").contains(&served.fingerprint));
    assert!(served.metric("joins_total") == 10.0 && served.metric("moves_total") >= figure("updates") * 0.95);
    wait_until(|| served.metric("rooms") == 0.0);
}

#[test]
fn with_no_store_it_lists_its_own_rooms_and_counts_refusals_by_reason() {
    let served = Served::start(&["--max-players-per-room", "1"]);
    let join = || Client::connect(&served.address, served.pinned().with_room("the \"pit\"")).unwrap();
    let mut first = join();
    first.set_room_properties(&PropertyChanges::default().set("round", 3).set("open", true)).unwrap();
    let room = r#"{"name":"the \"pit\"","players":1,"properties":{"open":true,"round":3},"relay":null}"#;
    wait_until(|| served.get("/rooms").ends_with(&format!("{{\"rooms\":[{room}]}}\n")));
    let _second = join();
    wait_until(|| served.metric("refusals_by_reason_total{reason=\"Full\"}") == 1.0);
    assert!(served.metric("handshakes_total") >= 2.0);
    wait_until(|| served.metric("tick_seconds_count") > 0.0);
    assert_eq!([served.metric("queued_bytes"), served.metric("recording_failures_total")], [0.0; 2]);
}

#[test]
fn the_golden_settings_are_read_however_they_were_saved_and_flags_go_over_them() {
    let shouted = format!(
        "\u{feff}{}",
        GOLDEN.replace("max_players_per_room", "MAX-Players-per-room").replace("json", "JSON")
    );
    let utf16 = Vec::from_iter(shouted.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes));
    for settings in [GOLDEN.as_bytes(), &utf16] {
        let (folder, path) = deployment(settings);
        let served = Served::start(&["--config", &path, "--websocket", "off"]);
        let secret = beside(folder.path(), "token-secret");
        let report =
            report(&mut served.bots(&["--count", "4", "--seconds", "0.1", "--token-secret-file", &secret]));
        assert_eq!(report["connected"], 3);
        let (status, err) = run(&mut served.bots(&[])).unwrap_err();
        assert!(status == 1 && err.contains("a join token is needed"), "{err}");
    }
}

#[test]
fn a_relay_takes_the_audience_and_the_clock_skew_that_it_is_given() {
    let (folder, path) = deployment(include_str!("golden/relay-tokens.toml"));
    let (served, secret) = (Served::start(&["--config", &path]), beside(folder.path(), "token-secret"));
    let bots = || served.bots(&["--count", "1", "--seconds", "0.1", "--token-secret-file", &secret]);
    assert_eq!(report(bots().args(["--token-audience", "relay.example"]))["connected"], 1);
    assert!(run(&mut bots()).unwrap_err().1.contains("`aud`"));

    let tokens = JoinTokens::new(fs::read_to_string(&secret).unwrap().trim().as_bytes()).unwrap();
    let expired = SystemTime::now() - Duration::from_mins(2);
    let token = tokens.with_audience("relay.example").issue("ada", "arena", expired).unwrap();
    let mut client = Client::connect(&served.address, served.pinned().with_token(token)).unwrap();
    wait_until(|| client.poll(Default::default()).count() > 0);
    assert_eq!(client.state(), ConnectionState::Connected);
}

#[test]
fn bad_settings_are_named() {
    for (settings, named) in [
        ("tick_rate = 10", "unknown key `tick_rate`; the nearest known one is `tick_hz`"),
        ("[limits]\nmax_pionts = 1", "`max_points`"),
        ("tick_hz = \"fast\"", "tick_hz"),
        ("tick_hz = 0", "`tick_hz` is 0, but must be from 1 to 1000"),
        ("\n\nlisten = 127.0.0.1:0", "line 3"),
        ("metrics = \"9433\"", "`metrics` is not an address"),
        ("origins = [\"game.example\"]", "\"game.example\" is not an origin"),
        ("cert = \"missing.pem\"", "missing.pem"),
        ("cert = \"fullchain.pem\"", "key"),
        ("key = \"privkey.pem\"", "without `cert`"),
        ("token_secret_file='relay.toml'", "at least 32"),
        ("token_audience = 'relay'", "without a token secret"),
        ("token_clock_skew_seconds = -1", "token_clock_skew_seconds"),
        ("threads = 0", "`threads` is 0, but must be from 1 to 1024"),
        ("advertise = 'relay.example:4433'", "without `directory`"),
        ("directory = '127.0.0.1:6379'", "not a URL such as redis://"),
        ("directory = 'redis://127.0.0.1:1'\nadvertise = 'relay.example'", "a host and a port"),
        // All of this file is right, but nothing listens at its directory.
        (include_str!("golden/relay-cluster.toml"), "directory does not answer"),
    ] {
        let (_folder, path) = deployment(settings);
        let (status, err) =
            run(motionsync().args(["serve", "--listen", "127.0.0.1:0", "--config", &path])).unwrap_err();
        assert!(status == 1 && err.contains(named) && err.lines().count() == 1, "{settings}: {err}");
    }
    let served = Served::start(&[]);
    let (status, err) = run(motionsync().args(["serve", "--listen", &served.address])).unwrap_err();
    assert!(status == 1 && err.contains("cannot listen on"), "{err}");
}

#[test]
fn with_no_fingerprint_the_certificate_must_lead_to_a_root_and_name_the_host() {
    let [(ours, path), (other, _)] =
        [(); 2].map(|()| deployment("cert = 'fullchain.pem'\nkey = 'privkey.pem'"));
    let served = Served::start(&["--config", &path]);
    for (host, roots, is_trusted) in
        [("localhost", &ours, true), ("127.0.0.1", &ours, false), ("localhost", &other, false)]
    {
        let mut bots = motionsync();
        bots.args([
            "bots",
            "--count",
            "1",
            "--seconds",
            "0.1",
            "--connect",
            &served.address.replace("127.0.0.1", host),
        ]);
        let result =
            run(bots.env("SSL_CERT_FILE", roots.path().join("fullchain.pem")).env_remove("SSL_CERT_DIR"));
        assert!(
            result
                .as_ref()
                .map_or_else(|(_, err)| !is_trusted && err.contains("not trusted"), |_| is_trusted),
            "{result:?}"
        );
    }
}

#[test]
fn when_the_relay_is_killed_and_restarted_clients_come_back_as_they_were() {
    let (_folder, path) = deployment("cert = 'fullchain.pem'\nkey = 'privkey.pem'\nwebsocket = 'off'");
    let served = Served::start(&["--config", &path]);
    let [mut stands, mut watcher] =
        [(); 2].map(|()| Client::connect(&served.address, served.pinned()).unwrap());
    stands.send(&Movement::v1([(30, 40)])).unwrap();
    let (mut players, started) = (RemotePlayers::default(), Instant::now());
    let mut sees_after = |reconnects| {
        let mut seen = Vec::new();
        wait_until(|| {
            let now = started.elapsed().into();
            watcher.poll(now).for_each(|event| event.apply_to(&mut players).unwrap());
            seen = players
                .advance(now)
                .samples()
                .map(|sample| (sample.id.to_owned(), sample.position))
                .collect();
            watcher.stats().reconnects == reconnects
                && stands.stats().reconnects == reconnects
                && !seen.is_empty()
        });
        seen
    };
    let (before, address) = (sees_after(0), served.address.clone());
    drop(served);
    let _served = Served::start(&["--config", &path, "--listen", &address]);
    assert_eq!(sees_after(1), before);
}

#[cfg(unix)]
#[test]
fn a_token_lets_a_client_in_and_sigterm_tells_it_and_ends_the_log() {
    let (folder, path) = deployment(GOLDEN);
    let mut served = Served::start(&["--config", &path, "--websocket", "off"]);
    let secret = fs::read_to_string(folder.path().join("token-secret")).unwrap();
    let token = run(motionsync()
        .args(["token", "--player", "\"ada\"", "--room", "arena"])
        .env("MOTIONSYNC_TOKEN_SECRET", secret));
    let mut client = Client::connect(&served.address, served.pinned().with_token(token.unwrap())).unwrap();
    wait_until(|| client.poll(Default::default()).count() > 0);
    assert_eq!((client.state(), client.id()), (ConnectionState::Connected, Some("\"ada\"")));

    served.process.signal("TERM");
    let is_told = |event| matches!(event, Event::Reconnecting { reason, .. } if reason.to_string().contains("stopping"));
    wait_until(|| client.poll(Default::default()).any(is_told));
    let mut log = String::new();
    served.process.0.stderr.take().unwrap().read_to_string(&mut log).unwrap();
    assert!(served.process.0.wait().unwrap().success());
    let lines = Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let said = Vec::from_iter(lines.iter().filter_map(|line| line["message"].as_str()));
    let places =
        ["joined", "stopping", "left"].map(|word| said.iter().position(|said| *said == word).expect(word));
    assert!(places.is_sorted(), "{log}");
    assert_eq!(lines[0]["id"], "\"ada\"");
    assert!(lines[0]["address"].as_str().unwrap().starts_with("127.0.0.1:"), "{log}");
    assert!(log.contains("\"reason\":\"the relay closed the connection: it is stopping"), "{log}");
}
