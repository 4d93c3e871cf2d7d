//! Who shot whom, and how far apart they were.

use sync_core::acmi::{Debrief, Evidence, Live, Options, Outcome, Units};

use crate::rig::*;

/// Alpha stands at longitude 5 with a wingman behind it. Bravo stands 8.5 km to the east.
const JETS: &str = "#0\n1,T=5|40|3000,Type=Air+FixedWing,Pilot=Alpha,Color=Blue\n\
    2,T=5.1|40|3000,Type=Air+FixedWing,Pilot=Bravo,Color=Red\n\
    3,T=4.998|40|3000,Type=Air+FixedWing,Pilot=Wing,Color=Blue\n";

/// A missile that appears beside Alpha at 1 s, and is at Bravo's longitude and this latitude at 11 s.
fn missile(properties: &str, latitude: f64) -> String {
    let step = |second| {
        let share = f64::from(second - 1) / 10.0;
        format!("#{second}\nf,T={}|{}|\n", 5.0 + share / 10.0, 40.0 + share * (latitude - 40.0))
    };
    let flight = String::from_iter((2..=11).map(step));
    format!("#1\nf,T=5.0001|40|3000,Type=Weapon+Missile,Name=AIM-120,Color=Blue{properties}\n{flight}")
}

fn lines(debrief: &Debrief) -> Vec<String> {
    let mark = |evidence| if evidence == Evidence::Inferred { "?" } else { "" };
    debrief.log().iter().map(|it| format!("{} {}{}", it.at.as_secs(), it.text, mark(it.evidence))).collect()
}

/// It also checks that a live source, sent a frame at a time, gives the same as the file.
fn debrief(body: &str) -> Debrief {
    let file =
        Debrief::of(&load(format!("{HEADER}{body}").as_bytes(), &tiny_pages(200)).unwrap().timeline).unwrap();
    let (mut watcher, mut live) = (Watcher::new(Live::new(&Options::default())), Debrief::new());
    for frame in body.split('#').skip(1).map(|frame| format!("#{frame}")) {
        watcher.send(&frame);
        for _ in 0..2 {
            watcher.draw();
            assert!(live.update(watcher.live.timeline(), || true).unwrap());
        }
    }
    assert_eq!((lines(&live), live.shots()), (lines(&file), file.shots()));
    file
}

#[test]
fn a_kill_is_inferred_however_the_target_ends() {
    for (ending, rest) in [
        ("-f\n-2\n", vec!["11 Alpha kills Bravo (AIM-120)?"]),
        ("-2\n#12\n-f\n", vec!["11 Alpha kills Bravo (AIM-120)?"]),
        ("f,Visible=0\n#13\n2,Visible=0\n", vec!["13 Alpha kills Bravo (AIM-120)?"]),
        ("-f\n#12\n2,Health=0\n#40\n-2\n", vec!["12 Alpha kills Bravo (AIM-120)?"]),
        (
            "-f\n#50\n0,Event=Destroyed|2|\n-2\n",
            vec!["50 Alpha kills Bravo (AIM-120)?", "50 Bravo is destroyed"],
        ),
        ("-f\n#50\n-2\n", vec!["11 Alpha hits Bravo (AIM-120)?", "50 Bravo is gone"]),
        (
            "-f\n#12\n0,Event=LeftArea|2|\n-2\n",
            vec!["11 Alpha hits Bravo (AIM-120)?", "12 Bravo leaves the area"],
        ),
    ] {
        let lines = lines(&debrief(&format!("{JETS}{}{ending}", missile("", 40.0002))));
        assert_eq!(lines, [vec!["1 Alpha fires AIM-120?"], rest].concat(), "{ending}");
    }
}

#[test]
fn a_missile_that_passes_far_off_misses_and_is_not_blamed_for_a_later_loss() {
    let debrief = debrief(&format!("{JETS}{}-f\n#12\n-2\n", missile("", 40.009)));
    assert_eq!(lines(&debrief)[1..], ["11 Alpha misses Bravo (AIM-120)?", "12 Bravo is gone"]);
    assert!((debrief.shots()[0].miss_distance.unwrap() - 993.0).abs() < 10.0);
}

#[test]
fn a_weapon_that_is_removed_between_two_positions_is_followed_to_there() {
    let body = format!("{JETS}{}", missile("", 40.0)).replace("#11\nf,T=5.1|40|\n", "#11\n-f\n-2\n");
    assert_eq!(debrief(&body).shots()[0].outcome, Outcome::Kill);
}

#[test]
fn what_the_file_states_overrides_what_would_be_inferred() {
    let timeout = "0,Event=Timeout|SourceId:3|AmmoType:FOX3|TargetId:2|Outcome";
    for (ending, told) in [
        (format!("{timeout}:Kill\n-f\n-2\n"), "11 Wing kills Bravo (AIM-120)"),
        (format!("-f\n-2\n#12\n{timeout}:Kill\n"), "12 Wing kills Bravo (AIM-120)"),
        (format!("{timeout}:Miss\n#12\n-f\n"), "11 Wing misses Bravo (AIM-120)"),
    ] {
        let debrief = debrief(&format!("{JETS}{}{ending}", missile(",Parent=3", 40.0)));
        assert_eq!(lines(&debrief), ["1 Wing fires AIM-120", told]);
        assert_eq!(Vec::from_iter(debrief.shots().iter().map(|shot| shot.evidence())), [Evidence::Recorded]);
    }
}

#[test]
fn a_timeout_needs_no_weapon_and_no_outcome() {
    let events = "#1\n0,Event=Timeout|SourceId:1|AmmoType:FOX2|AmmoCount:2|TargetId:2|Outcome:Kill\n\
        #2\n0,Event=Timeout|TargetId:1|SourceId:9\n#3\n0,Event=Timeout|Bullseye:1/2/3\n";
    let debrief = debrief(&format!("{JETS}{events}"));
    let wanted = ["1 Alpha kills Bravo (FOX2)", "2 Object 9 shoots at Alpha", "3 Timeout Bullseye:1/2/3"];
    assert_eq!(lines(&debrief), wanted);
    assert_eq!((debrief.shots()[0].rounds, debrief.shots()[0].fired), (2, None));
    assert_eq!(debrief.log()[1].event.as_ref().unwrap().objects, [9, 1]);
}

#[test]
fn the_rounds_of_a_gun_are_one_shot() {
    let round = |id: u32, at: f64| {
        format!("#{at}\n{id},T=5|40|3000,Type=Projectile+Shell,Name=weapons.shells.M61,Color=Blue\n")
    };
    let rounds = [round(10, 1.0), round(11, 1.2), round(12, 1.4), round(13, 5.0)].concat();
    let debrief = debrief(&format!("{JETS}{rounds}#6\n11,T=5.1|40|3000\n-10\n-11\n-12\n-13\n#7\n-2\n"));
    let shots = Vec::from_iter(debrief.shots().iter().map(|shot| (shot.rounds, shot.outcome)));
    assert_eq!(shots, [(3, Outcome::Kill), (1, Outcome::Miss)]);
    assert_eq!(lines(&debrief), ["1 Alpha fires M61?", "5 Alpha fires M61?", "7 Alpha kills Bravo (M61)?"]);
}

#[test]
fn the_end_of_an_episode_kills_nobody() {
    let debrief = debrief(&format!("{JETS}{}1,T=5||\n{JETS}#5\n", missile("", 40.0)));
    assert_eq!(lines(&debrief)[1..], ["11 Episode 2 begins"]);
    assert_eq!(debrief.shots()[0].outcome, Outcome::Unknown);
}

#[test]
fn each_line_names_whoever_had_the_id_then_and_nothing_is_told_twice() {
    let body = "#0\na,T=1|2|3,Type=Air,Name=F-16C,CallSign=Viper 1\n\
        #1\nb,T=9|2|3\nb,Type=Weapon+Missile,Name=R-73\nc,T=1|2|3,Type=Misc+Decoy\n\
        #2\n-a\n-c\n0,Event=Destroyed|a|\n#3\na,T=1|2|3,Name=歼-20\n0,Event=Bookmark|Two\\\nlines\n\
        #4\n0,Event=Refuelled|a|f|\n#5\na,Visible=0\n#6\na,Visible=1\n";
    let wanted = [
        "1 R-73 is fired",
        "2 Viper 1 is destroyed",
        "3 歼-20 appears",
        "3 Two lines",
        "4 歼-20, Object f Refuelled",
        "5 歼-20 is gone",
        "6 歼-20 appears",
    ];
    assert_eq!(lines(&debrief(body)), wanted);
}

#[test]
fn a_live_log_keeps_only_its_newest_lines_and_only_those_that_can_be_shown() {
    let mut watcher = Watcher::with(tiny_pages(2000));
    let mut debriefs = [Debrief::new(), Debrief::new().max_entries(3)];
    for _ in 0..3 {
        watcher.run(100.05);
        for debrief in debriefs.iter_mut().chain(&mut [Debrief::new()]) {
            while !debrief.update(watcher.live.timeline(), || false).unwrap() {}
        }
    }
    let (start, [all, newest]) = (watcher.live.timeline().start(), debriefs);
    assert!(start > secs(100.0) && (0.0..=1000.0).contains(&(all.log()[0].at - start)));
    assert_eq!(lines(&newest), ["298 s298", "299 s299", "300 s300"]);
}

#[test]
fn range_bearing_and_closure_follow_the_ellipsoid() {
    // A degree of longitude is 111,319.5 m on the equator, and a degree of latitude is 110,574.3 m.
    let mut playback =
        playback("#0\na,T=179.95|0|0\nb,T=-179.95|0|0\nc,T=179.95|-0.1|500\n#100\na,T=180|0|0\n");
    let mut measure = |at, from, to| {
        playback.seek(secs(at));
        let [from, to] = [from, to].map(|life| playback.frame().object(life).unwrap());
        let it = playback.timeline().separation(from, to, secs(at)).unwrap().unwrap();
        [it.range, it.bearing, it.altitude_difference, it.closure * 10.0].map(f64::round)
    };
    assert_eq!(measure(0.0, 0, 1), [11_132.0, 90.0, 0.0, 557.0]);
    assert_eq!(measure(50.0, 1, 0), [8349.0, 270.0, 0.0, 557.0]);
    assert_eq!(measure(0.0, 0, 2), [11_069.0, 180.0, 500.0, 0.0]);
    let units = Units::Aviation;
    assert_eq!(
        [units.altitude(304.8), units.distance(3704.0), units.speed(1852.0)].map(f64::round),
        [1000.0, 2.0, 3600.0]
    );
}
