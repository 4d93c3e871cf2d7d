//! The commands that read a file.

use std::process::Stdio;

use serde_json::json;

use crate::Desk;

const BODY: &str = "0,ReferenceLongitude=40\n0,Title=Two\u{1b}[2J\u{9b}\n#-2\n\
    a1,T=1|2|100,Type=Air+FixedWing,Name==cmd|calc,Color=Red\nb,T=0.1|0|0,Type=Weapon+Missile,AOA=-1.5\n\
    #0\na1,T=||300\n0,Event=Destroyed|b|boom\n-b\n#2\na1,T=3||,Color=Blue\n";

#[test]
fn info_is_for_people_or_for_programs_and_text_stays_text() {
    let desk = Desk::with(BODY);
    let (text, line) = (desk.output("acmi info in.acmi"), desk.output("acmi info in.acmi --json"));
    assert!(text.contains("0:00:04, from -2 s to 2 s") && text.contains(r"Two\u{1b}[2J"), "{text}");
    assert!(!line.trim_end().contains(char::is_control));
    let info = &desk.json("acmi info in.acmi --json")[0];
    assert_eq!(
        ["start", "end", "objects", "events"].map(|key| info[key].as_f64().unwrap()),
        [-2.0, 2.0, 2.0, 1.0]
    );
    assert_eq!(info["props"]["Title"], "Two\u{1b}[2J\u{9b}");
}

#[test]
fn a_code_page_opens_with_a_warning_and_reads_correctly_with_the_encoding_flag() {
    let desk = Desk::with("");
    let text = [crate::HEADER.as_bytes(), b"0,Author=\xdf\xed\xe0\n#0\n"].concat();
    std::fs::write(desk.0.path().join("in.acmi"), text).unwrap();
    let (status, _, warning) = desk.run("acmi info in.acmi");
    assert!(status == 0 && warning.contains("line 3") && warning.contains("`encoding`"), "{warning}");
    assert_eq!(desk.json("acmi info in.acmi --json --encoding cp1251")[0]["props"]["Author"], "Яна");
    let (status, _, error) = desk.run("acmi info in.acmi --encoding cyrillic-ish");
    assert!(status == 2 && error.contains("windows-1251"), "{error}");
}

#[test]
fn playing_and_seeking_print_the_same_in_any_order_of_times() {
    let (desk, times) = (Desk::with(BODY), "--at 1 --at -1 --at 0 --at -2 --at 2");
    let sought = desk.json(&format!("acmi sample in.acmi {times}"));
    assert_eq!(desk.json(&format!("acmi sample in.acmi {times} --speed 0.5")), sought);
    let jet = &sought[1]["objects"][0];
    let wanted = [json!("a1"), json!(41.0), json!(200.0), json!(null), json!(-2.0), json!(0.0)];
    assert_eq!(
        ["id", "lon", "alt", "yaw", "previous_anchor", "next_anchor"].map(|key| jet[key].clone()),
        wanted
    );
    assert!(desk.run("acmi sample in.acmi --at 9").2.contains("not within -2 to 2 s"));
}

#[test]
fn events_come_in_order_even_across_a_gap_of_years() {
    let lines = Desk::with(&format!("{BODY}#9e11\n-a1\n")).json("acmi events in.acmi --speed 0.125");
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| &line["kind"])),
        ["spawn", "spawn", "event", "remove", "remove"]
    );
    assert_eq!(
        lines[2],
        json!({"at": 0.0, "kind": "event", "event": "Destroyed", "ids": ["b"], "text": "boom",
            "names": ["Missile"], "summary": "Missile is destroyed boom"})
    );
}

#[test]
fn export_is_safe_in_a_spreadsheet() {
    assert_eq!(
        Desk::with(BODY).output("acmi export in.acmi --to -1"),
        "time,id,life,lon,lat,alt,roll,pitch,yaw,u,v,heading,AOA,Color,Name,Type\n\
         -2,a1,0,41,2,100,,,,,,,,Red,'=cmd|calc,Air+FixedWing\n\
         -2,b,1,40.1,0,0,,,,,,,-1.5,,,Weapon+Missile\n"
    );
}

#[test]
fn export_filters_and_resamples() {
    let desk = Desk::with(BODY);
    let rows = |flags: &str| {
        let table = desk.output(&format!("acmi export in.acmi --columns color {flags}"));
        let cells =
            |row: &str| [0, 1, 5, 12].map(|column| row.split(',').nth(column).unwrap().to_owned()).join(" ");
        table.lines().skip(1).map(cells).collect::<Vec<_>>()
    };
    assert_eq!(rows("--id A1 --from 0"), ["0 a1 300 Red", "2 a1 300 Blue"]);
    assert_eq!(rows("--type missile"), ["-2 b 0 "]);
    assert_eq!(rows("--property color=BLUE --property Name"), ["2 a1 300 Blue"]);
    assert_eq!(
        rows("--type Air+FixedWing --every 0.7 --to 0"),
        ["-2 a1 100 Red", "-1.3 a1 170 Red", "-0.6 a1 240 Red"]
    );
    assert!(desk.run("acmi export in.acmi --type Sea").2.contains("no object matches"));
}

#[test]
fn each_fault_has_its_status_and_its_cause() {
    let desk = Desk::with(BODY);
    for (line, status, cause) in [
        ("acmi info missing.acmi", 1, "cannot open missing.acmi"),
        ("acmi info in.acmi --max-objects 1", 1, "limit of 1"),
        ("acmi export in.acmi --out in.acmi", 1, "already exists"),
        ("acmi sample in.acmi --at NaN", 2, "number of seconds"),
        ("acmi events in.acmi --speed 65", 2, "0.125 to 64"),
        ("acmi export in.acmi --every 0", 2, "from 0.001"),
        ("acmi record localhost:1 --out new.acmi", 1, "must begin with tcp://"),
        ("acmi record tcp://127.0.0.1:0 --out in.acmi", 1, "already exists"),
        ("serve --listen 127.0.0.1:0 --record in.acmi", 1, "cannot record to in.acmi"),
    ] {
        let (got, out, err) = desk.run(line);
        assert!(got == status && out.is_empty() && err.contains(cause), "{line}: {got} {err}");
    }
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let desk = Desk::with(&(1..20_000).map(|id| format!("#{id}\n{id},T=1|2|3\n")).collect::<String>());
    for line in ["acmi export in.acmi", "acmi events in.acmi", "acmi sample in.acmi --at 19000"] {
        let mut child = desk.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}");
    }
}
