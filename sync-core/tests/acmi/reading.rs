//! Texts as people have them, and the limits.

use sync_core::acmi::{
    Color, Encoding, Error, Kind, LineFault, Loader, Options, Playback, Recording, Warning, WriteError,
    Writer,
};

use crate::rig::*;

const CLEAN: &str = "0,ReferenceLongitude=40\n0,Title=Über\\, unter\n#0\na1,T=1|2|100,Name=Jäger\n\
    #1.5\na1,T=||200,Label=two\\\nlines\n0,Event=Message|a1|hi\n#3\n-a1\n";

fn picture(text: &[u8]) -> String {
    let mut playback = Playback::new(Recording::from_text(text).unwrap().timeline);
    let objects = format!("{:?}", playback.seek(secs(2.0)).objects());
    let timeline = playback.timeline();
    format!("{objects} {:?} {:?} {:?}", timeline.properties(), timeline.events(..), timeline.end())
}

#[test]
fn reads_all_four_forms_and_keeps_what_a_line_leaves_out() {
    let mut playback =
        playback("#0\na,T=1|2|3|4|5|6|7|8|9\n#1\na,T=10||\n#2\na,T=|||70|80\n#3\na,T=|||40||60\nb,T=||5\n");
    let frame = playback.seek(secs(3.0));
    let [a, b] = [0, 1].map(|life| frame.object(life).unwrap().transform.unwrap());
    assert_eq!([a.lon, a.lat, a.alt], [10.0, 2.0, 3.0]);
    assert_eq!([a.roll, a.pitch, a.yaw, a.u, a.v, a.heading], [40.0, 5.0, 60.0, 70.0, 80.0, 9.0].map(Some));
    assert_eq!((b.lon, b.alt, b.yaw, b.u), (0.0, 5.0, None, None));
}

#[test]
fn every_way_of_saving_reads_like_the_clean_text() {
    let clean = format!("{HEADER}{CLEAN}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let saved: [(&str, Vec<u8>); 11] = [
        ("BOM", format!("\u{feff}{clean}").into()),
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("CR", clean.replace('\n', "\r").into()),
        ("UTF-16LE", utf16(&format!("\u{feff}{}", clean.replace('\n', "\r\n")), u16::to_le_bytes)),
        ("UTF-16BE with CR", utf16(&format!("\u{feff}{}", clean.replace('\n', "\r")), u16::to_be_bytes)),
        ("CR CR LF", clean.replace("\n#", "\r\r\n#").replacen('\n', "\r\r\n", 1).into()),
        ("blank lines", format!("\n{}", clean.replace("\n#", "\n\n  \n// note\n#")).into()),
        ("spaces", clean.replace("a1,T=", " a1 , T= ").replace("#3\n", "# 3, \n").into()),
        ("upper case", clean.replace("a1", "A1").replace("text/acmi", "TEXT/ACMI").into()),
        ("exponents", clean.replace("100", "1E+2").replace("#1.5", "#15e-1").into()),
        ("no last line end", clean.trim_end().into()),
    ];
    assert!(picture(clean.as_bytes()).contains(r#""Label": "two\nlines", "Name": "Jäger""#));
    for (way, text) in saved {
        assert_eq!(picture(&text), picture(clean.as_bytes()), "{way}");
    }
}

#[test]
fn other_bytes_than_utf_8_give_one_warning_that_names_the_line_and_the_option() {
    let text = [HEADER.as_bytes(), b"#0\n0,Author=J\xe4ger,Title=A\n0,Comments=caf\xe9"].concat();
    let recording = Recording::from_text(&text).unwrap();
    let properties = Vec::from_iter(recording.timeline.properties().iter());
    assert_eq!(properties, [("Author", "J\u{fffd}ger"), ("Comments", "caf\u{fffd}"), ("Title", "A")]);
    assert!(matches!(recording.warnings[..], [Warning::CodePage { line: 4, encoding: "UTF-8", .. }]));
    assert!(recording.warnings[0].to_string().contains("`encoding` option"));
}

#[test]
fn the_encoding_option_applies_unless_there_is_a_byte_order_mark() {
    let with_author = |name: &[u8]| [HEADER.as_bytes(), b"#0\n0,Author=", name, b"\n"].concat();
    let utf16 = format!("{HEADER}#0\n0,Author=Яна\n").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for (encoding, text, author) in [
        ("windows-1251", with_author(b"\xdf\xed\xe0"), "Яна"),
        // The second byte of this character is a backslash, which must not continue the line.
        ("Shift_JIS", with_author(b"\x95\x5c"), "表"),
        ("utf-16be", utf16, "Яна"),
        ("windows-1251", [b"\xef\xbb\xbf", &with_author("Яна".as_bytes())[..]].concat(), "Яна"),
    ] {
        let recording = load(&text, &Options::default().encoding(encoding.parse().unwrap())).unwrap();
        assert_eq!(recording.timeline.properties().get("Author"), Some(author), "{encoding}");
        assert_eq!(recording.warnings, []);
    }
    assert!("klingon".parse::<Encoding>().is_err());
}

#[test]
fn a_cut_in_the_middle_of_a_character_drops_the_line() {
    let text = format!("{HEADER}#0\n0,Author=Я");
    let recording = Recording::from_text(&text.as_bytes()[..text.len() - 1]).unwrap();
    assert!(matches!(recording.warnings[..], [Warning::Cut { line: 4, .. }]));
    assert_eq!(recording.timeline.properties().get("Author"), None);
}

#[test]
fn a_bad_line_is_skipped_whole_with_its_number_and_cause() {
    use LineFault::*;
    for (line, cause) in [
        ("#soon", Time),
        ("zz,T=1|2|3", Id),
        ("a,Name=x,T=1,5|2,5|3", FieldCount),
        ("a,T=NaN|2|3", Number),
        ("0,T=1|2|3", Global),
        ("-0", Global),
        ("0,ReferenceLatitude=north", Reference),
    ] {
        let recording = open(&format!("#0\n{line}\nb,T=1|2|3\n"));
        assert!(
            matches!(recording.warnings[..], [Warning::Skipped { line: 4, fault, .. }] if fault == cause),
            "{line}"
        );
        assert_eq!(recording.timeline.object_count(), 1, "{line}");
    }
}

#[test]
fn an_angle_that_is_not_a_number_costs_only_that_angle() {
    for bad in ["NaN", "-nan(ind)", "-1.#IND", "Infinity", "1e999"] {
        let recording = open(&format!("#0\na,T=5|40|900|1|{bad}|90,Name=Jet\n#1\na,T=|||{bad}|3|\n"));
        let is_named =
            |warning: &Warning| matches!(warning, Warning::Partial { fault: LineFault::Angle, .. });
        assert!(recording.warnings.len() == 2 && recording.warnings.iter().all(is_named), "{bad}");
        let mut playback = Playback::new(recording.timeline);
        let [first, second] = [0.0, 1.0].map(|at| playback.seek(secs(at)).objects()[0].transform.unwrap());
        assert_eq!((first.alt, first.pitch, first.yaw), (900.0, None, Some(90.0)));
        assert_eq!((second.roll, second.pitch), (Some(1.0), Some(3.0)));
        assert_eq!(playback.frame().objects()[0].name(), "Jet");
    }
}

#[test]
fn a_bare_comma_stays_in_an_event_and_gives_a_warning_elsewhere() {
    let recording =
        open("#0\n0,Event=Message|1|Fox 2, splash one, range=3,\n0,Event=Bookmark|a,b=2,Title=T\n");
    let texts = Vec::from_iter(recording.timeline.events(..).unwrap().into_iter().map(|event| event.text));
    assert_eq!(texts, ["Fox 2, splash one, range=3", "a,b=2"]);
    assert_eq!((recording.timeline.properties().get("Title"), recording.warnings), (Some("T"), vec![]));

    for line in ["a,Pilot=Smith, John,Color=Red", "0,Briefing=Fly north, then set QNH=1013"] {
        let warnings = open(&format!("#0\na,Name=Jet, Color=Blue,\n{line}")).warnings;
        assert!(matches!(warnings[..], [Warning::Partial { line: 5, fault: LineFault::Comma, .. }]));
    }
}

#[test]
fn an_object_is_classified_by_what_it_has() {
    for (properties, kind, color, name) in [
        (
            "Type=Medium+Air+FixedWing,Color=Red,Coalition=Allies",
            Kind::Aircraft,
            Some(Color::Red),
            "Aircraft",
        ),
        ("Type=Ground+Light+Human+Air+Parachutist,Name=N,Pilot=P", Kind::Parachute, None, "P"),
        (
            "Type=Type=Ground+Light+Human+Infantry,Coalition=Red Force",
            Kind::Person,
            Some(Color::Red),
            "Person",
        ),
        (
            "Type=Weapon+Projectile+Shell,Name=M61,Pilot=P,Coalition=blue",
            Kind::Shell,
            Some(Color::Blue),
            "M61",
        ),
        ("Shape=Watercraft.Generic.obj,CallSign= ,Label=L", Kind::Ship, None, "L"),
        ("Type=Sea,Shape=Missile.Generic.obj", Kind::Ship, None, "Ship"),
        ("Squawk=7700", Kind::Unknown, None, "Object"),
    ] {
        let mut playback = playback(&format!("#0\na,{properties}\n"));
        let object = &playback.seek(secs(0.0)).objects()[0];
        assert_eq!((object.kind(), object.color(), object.name()), (kind, color, name));
    }
}

#[test]
fn thousands_of_bad_lines_are_summed_up() {
    let warnings = open(&format!("#0\n{}", "zz,T=1|2|3\n".repeat(5000))).warnings;
    assert_eq!(warnings.len(), 6);
    assert!(warnings[5].to_string().starts_with("5000 lines in all are skipped, up to line 5003"));
}

#[test]
fn a_cut_costs_only_the_line_that_it_is_in() {
    for tail in ["a,T=1|", "#1", "a", "a,T=1|2|3\0\0\0\0"] {
        let recording = open(&format!("#10\na,T=1|2|100\n#12\na,T=||120\n{tail}"));
        assert!(matches!(recording.warnings[..], [Warning::Cut { line: 7, .. }]), "{tail}");
        assert_eq!(altitude(Playback::new(recording.timeline).seek(secs(99.0)), 0xa), 120.0);
    }
}

#[test]
fn frames_out_of_order_are_sorted_before_empty_fields_are_filled() {
    let mut playback = playback("#10\na,T=1|2|100\n#30\na,T=3||\n#20\na,T=||200\n#5\nb,T=0|0|0\n");
    assert_eq!(altitude(playback.seek(secs(30.0)), 0xa), 200.0);
    assert_eq!(ids(playback.seek(secs(0.0)).objects()), [0xb]);
}

#[test]
fn a_file_written_backwards_is_one_run() {
    let recording = open(&(0..50).rev().map(climbing).collect::<String>());
    assert_eq!((recording.warnings, recording.timeline.object_count()), (vec![], 1));
}

#[test]
fn runs_whose_clock_restarts_are_laid_end_to_end() {
    let run = |base: u32| format!("#0\na,T=0|0|{base}\n#10\na,T=||{}\n", base + 10);
    let recording = open(&[run(0), run(100), HEADER.to_owned(), run(200)].concat());
    assert_eq!(recording.warnings.len(), 2);
    let mut playback = Playback::new(recording.timeline);
    for (at, life, height) in [(5.0, 0, 5.0), (15.0, 1, 105.0), (25.0, 2, 205.0)] {
        let frame = playback.seek(secs(at));
        assert_eq!((frame.objects().len(), frame.objects()[0].life, altitude(frame, 0xa)), (1, life, height));
    }
}

#[test]
fn says_which_kind_of_file_it_cannot_read() {
    let error = |text: &str| Recording::from_text(text.as_bytes()).unwrap_err();
    assert_eq!(["", "\u{feff} \r\n"].map(error), [Error::Empty, Error::Empty]);
    assert_eq!(["time,x\n1,2\n", &"x".repeat(10_000)].map(error), [Error::NotAcmi, Error::NotAcmi]);
    assert_eq!(error("FileType=text/acmi/tacview\nFileVersion=1.1\n"), Error::Version("1.1".to_owned()));
}

#[test]
fn each_limit_holds_from_both_sides() {
    let with_line = |length: usize| format!("{HEADER}#0\na,Name={}\n", "x".repeat(length - 7));
    assert!(Recording::from_text(with_line(1 << 20).as_bytes()).is_ok());
    let too_long = Recording::from_text(with_line((1 << 20) + 1).as_bytes());
    assert!(matches!(too_long, Err(Error::LineTooLong { line: 4, .. })));

    let two = Options::default().max_objects(2);
    assert!(load(format!("{HEADER}#0\n1,\n2,\n-1\n3,\n").as_bytes(), &two).is_ok());
    let three = load(format!("{HEADER}#0\n1,\n2,\n3,\n").as_bytes(), &two);
    assert!(matches!(three, Err(Error::TooManyObjects { limit: 2, .. })));
}

#[test]
fn a_file_that_its_store_cannot_hold_is_an_error_and_not_half_a_recording() {
    let (disk, text) = (Disk::default(), HEADER.to_owned() + &(0..500).map(climbing).collect::<String>());
    disk.0.lock().unwrap().most_pages = Some(3);
    let mut loader = Loader::with_store(&tiny_pages(256), disk);
    let error = loader.push(&parse([text.as_bytes()], &Options::default()).unwrap()).unwrap_err();
    assert!(error.to_string().contains("no space left"));
}

#[test]
fn the_writer_refuses_what_would_read_back_as_something_else() {
    let mut writer = Writer::new();
    assert_eq!(writer.set(1, "T", "1|2|3"), Err(WriteError::Key));
    assert_eq!(writer.set(1, "a=b", "c"), Err(WriteError::Key));
    assert_eq!(writer.set(1, "Name", &"x".repeat(1 << 20)), Err(WriteError::TooLong));
    assert_eq!(writer.event("a|b", &[], ""), Err(WriteError::Kind));
    assert_eq!(writer.frame(secs(f64::NAN)), Err(WriteError::Number));
    assert_eq!(writer.remove(0), Err(WriteError::Global));
    assert_eq!(writer.take(), HEADER);
}
