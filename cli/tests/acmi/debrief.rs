//! Shots, ranges, episodes and clips.

use serde_json::json;

use crate::Desk;

const FIGHT: &str = "#0\n1,T=0|0|3048,Type=Air,Pilot=Alpha,Color=Blue\n2,T=0.1|0|3048,Type=Air,Pilot=Bravo,Color=Red\n\
    #1\nf,T=0|0|3048,Type=Weapon+Missile,Name=AIM-120\u{1b}[2J\n#11\nf,T=0.1||\n1,T=0.011||\n-f\n-2\n#12\n";

#[test]
fn shots_are_listed_for_people_and_for_programs() {
    let desk = Desk::with(FIGHT);
    let table = desk.output("acmi shots in.acmi");
    assert!(
        table.ends_with("1.00     11.00  Alpha kills Bravo (AIM-120 [2J), 0 m away, inferred\n"),
        "{table}"
    );
    let shot = &desk.json("acmi shots in.acmi --json")[0];
    assert_eq!(shot["shooter"], json!({"id": "1", "life": 0, "name": "Alpha"}));
    assert_eq!([&shot["outcome"], &shot["inferred"]], [&json!("kill"), &json!(true)]);
    assert_eq!(desk.json("acmi events in.acmi")[1]["name"], "Bravo");
}

#[test]
fn range_takes_ids_or_names_and_other_units() {
    let desk = Desk::with(FIGHT);
    let line = &desk.json("acmi range in.acmi alpha 2 --at 0 --units aviation")[0];
    let tenths = ["range", "bearing", "closure"].map(|key| (line[key].as_f64().unwrap() * 10.0).round());
    assert_eq!(tenths, [60.0, 900.0, 2165.0]);
    assert_eq!(desk.json("acmi range in.acmi 1 Bravo --every 2").len(), 6);
    let (status, _, error) = desk.run("acmi range in.acmi 1 Charlie");
    assert!(status == 1 && error.contains("Charlie"), "{error}");
    assert!(desk.output("acmi export in.acmi --id 2 --units aviation").contains(",0.1,0,10000,"));
}

#[test]
fn episodes_are_listed_numbered_in_the_table_and_exported_alone() {
    let desk = Desk::with(&format!("a,Name=Jet\n{}", "#0\na,T=1|2|3\n#0.5\na,T=||4\n".repeat(3)));
    let listed = desk.run("acmi episodes in.acmi --json").1;
    assert_eq!(
        listed.lines().nth(2).unwrap(),
        r#"{"end":1.5,"episode":3,"objects":1,"source_start":0.0,"start":1.0}"#
    );
    assert_eq!(
        desk.run("acmi export in.acmi --episode 2").1,
        "time,id,life,lon,lat,alt,roll,pitch,yaw,u,v,heading,Name,episode,episode_time\n\
         0.5,a,1,1,2,3,,,,,,,Jet,2,0\n1,a,1,1,2,4,,,,,,,Jet,2,0.5\n"
    );
    assert!(desk.run("acmi export in.acmi --episode 4").2.contains("from 1 to 3"));
}

#[test]
fn a_clip_opens_and_samples_as_the_original_does() {
    let desk = Desk::with(FIGHT);
    let altitude_and_place = |file: &str| {
        let alpha = &desk.json(&format!("acmi sample {file} --at 5.5"))[0]["objects"][0];
        (alpha["props"].clone(), (alpha["lon"].as_f64().unwrap() * 1e9).round())
    };
    for clip in ["clip.acmi", "clip.zip.acmi"] {
        desk.output(&format!("acmi export in.acmi --from 2 --to 8 --type Air --out {clip}"));
        assert_eq!(altitude_and_place(clip), altitude_and_place("in.acmi"));
        let info = &desk.json(&format!("acmi info {clip} --json"))[0];
        assert_eq!(["start", "end", "objects"].map(|key| info[key].as_f64().unwrap()), [2.0, 8.0, 2.0]);
    }
    assert!(std::fs::read(desk.0.path().join("clip.zip.acmi")).unwrap().starts_with(b"PK"));
    for (flags, cause) in
        [("a.acmi --every 1", "for CSV"), ("a.7z.acmi", "7z"), ("a.acmi --from 99", "0 to 12 s")]
    {
        let (status, _, error) = desk.run(&format!("acmi export in.acmi --out {flags}"));
        assert!(status == 1 && error.contains(cause), "{error}");
    }
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 3);
}

#[test]
fn resampling_skips_the_time_in_which_no_chosen_object_is_there() {
    let desk =
        Desk::with("#0\na,T=1|2|3\nb,T=1|2|3\n#0.002\n-a\n#1e9\na,T=1|2|3\n#1000000000.0015\n-a\n#2e9\n");
    let table = desk.output("acmi export in.acmi --id a --every 0.001");
    let times = Vec::from_iter(table.lines().skip(1).map(|row| row.split(',').next().unwrap()));
    assert_eq!(times, ["0", "0.001", "1000000000", "1000000000.001"]);
}
