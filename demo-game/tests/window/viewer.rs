//! The replay viewer.

use std::path::{Path, PathBuf};

use crate::driver::{Demo, Screen, command, display, xdotool};

/// Ten minutes: one aircraft flies east and climbs, and another is shot down at 5:00. One line is bad.
fn sortie(folder: &Path) -> PathBuf {
    let mut text = "FileType=text/acmi/tacview\nFileVersion=2.2\n0,Title=Sortie\n#0\n\
        a,T=10|50|1000|20|0|90,Type=Air+FixedWing,Name=F-16C,CallSign=Viper,Color=Blue,Squawk=4711\n\
        b,T=10.2|50.05|3000,Type=Air+FixedWing,Name=MiG-29,CallSign=Сокол,Color=Red\nzz,T=1|2|3\n"
        .to_owned();
    for second in 1..=600 {
        text += &format!("#{second}\na,T={}||{}\n", 10.0 + f64::from(second) / 1000.0, 1000 + second);
        if second == 300 {
            text += "0,Event=Destroyed|b|\n-b\n";
        }
    }
    let path = folder.join("sortie.txt.acmi");
    std::fs::write(&path, text).unwrap();
    path
}

/// The shown time in seconds, which stands before the length.
fn clock(screen: &Screen) -> f64 {
    let pair = screen.0.array_windows().find(|[_, (_, length)]| length.starts_with("of "));
    let parts = pair.into_iter().flat_map(|[(_, time), _]| time.split(':'));
    parts.fold(0.0, |seconds, part| 60.0 * seconds + part.parse::<f64>().unwrap())
}

/// Its label on the map, and not its line in a panel.
fn on_map(screen: &Screen, name: &str) -> Option<(i32, i32)> {
    screen
        .0
        .iter()
        .find(|((x, _), text)| text == name && (250..995).contains(x))
        .map(|&(position, _)| position)
}

fn scale(screen: &Screen) -> Option<String> {
    let is_scale = |&&((x, y), _): &&((i32, i32), String)| (250..400).contains(&x) && (600..630).contains(&y);
    screen.0.iter().find(is_scale).map(|(_, text)| text.clone())
}

#[test]
#[ignore = "needs a 1280x720 display of its own, and xdotool"]
fn a_file_is_played_searched_and_followed() {
    let (_display, folder) = (display(), tempfile::tempdir().unwrap());
    let demo = Demo::start(&["--replay", sortie(folder.path()).to_str().unwrap(), "--at", "100"]);
    demo.until(|screen| clock(screen) == 100.0 && screen.has("1,100 m") && screen.has("2 objects"));
    demo.sees("Line 7 is skipped");
    demo.click("Dismiss");
    demo.stops_seeing("Line 7 is skipped");

    demo.does(&["key Right period period comma"]);
    demo.until(|screen| clock(screen) == 106.0 && screen.has("1,106 m"));
    demo.click("Сокол is destroyed");
    demo.until(|screen| clock(screen) == 300.0 && screen.position("1 object").is_some());
    demo.drag((700, 667), (330, 667));
    demo.until(|screen| (clock(screen) - 150.0).abs() < 3.0 && screen.has("2 objects"));

    demo.does(&["key slash", "type f-16"]);
    demo.sees("1 of 2 objects");
    demo.does(&["key Return"]);
    demo.until(|screen| {
        screen.has("4711") && screen.has("Altitude in m, 0:00 to 10:00") && screen.has("090°")
    });

    let (before, (x, y)) = demo.settled(|screen| scale(screen).zip(on_map(screen, "Viper")));
    demo.drag((500, 500), (560, 540));
    demo.until(|screen| {
        on_map(screen, "Viper").is_some_and(|to| (to.0 - x - 60).abs() + (to.1 - y - 40).abs() < 30)
    });
    demo.does(&["click --repeat 8 --delay 20 4"]);
    demo.until(|screen| scale(screen).is_some_and(|now| now != before));
    demo.click("Follow");
    demo.click("64×");
    demo.does(&["key Right Right", "key space"]);
    demo.until(|screen| {
        clock(screen) == 600.0
            && on_map(screen, "Viper").is_some_and(|(x, y)| (x - 622).abs() + (y - 340).abs() < 80)
    });

    let cyrillic = b"FileType=text/acmi/tacview\nFileVersion=2.2\n0,Title=\xdf\xed\xe0\n#0\n#1\n";
    std::fs::write(demo.folder().join("old.acmi"), cyrillic).unwrap();
    demo.does(&["key o", "type old.acmi", "key Return"]);
    demo.sees("Line 3 is not valid UTF-8");
    demo.does(&["key o", "type old.acmi", "key Tab", "key End", "key --repeat 5 BackSpace", "type cp1251"]);
    demo.does(&["key Return"]);
    demo.sees("Яна");

    demo.does(&["key o", "type absent.acmi", "key Return"]);
    demo.sees("Cannot open absent.acmi");
    assert!(!demo.quit());
}

#[test]
#[ignore = "needs a 1280x720 display of its own, and xdotool"]
fn the_tab_shows_a_live_exercise_and_then_the_labs_own_session() {
    let _display = display();
    let demo = Demo::start(&["--link", "fibre"]);
    demo.sees("stick 2");
    demo.click("Lag spike");
    demo.click("Replay viewer");
    let lag = |screen: &Screen| {
        screen.0.iter().find_map(|(_, text)| text.strip_suffix(" s behind")?.parse::<f64>().ok())
    };
    let is_live = |screen: &Screen| lag(screen).is_some_and(|seconds| seconds < 1.0);
    demo.until(|screen| screen.has("Viper 1") && screen.has("Round 1 begins") && is_live(screen));
    xdotool("key space");
    demo.until(|screen| lag(screen) > Some(2.5));
    demo.click("LIVE");
    demo.until(|screen| is_live(screen) && clock(screen) > 4.0);
    demo.does(&["key question"]);
    demo.sees("Go live");

    demo.does(&["key Escape", "key 1"]);
    demo.click("Save and replay");
    demo.until(|screen| {
        screen.has("7 objects") && screen.has("lag spike") && on_map(screen, "you").is_some()
    });
    let saved = sync_recordings::open(demo.folder().join("lab.txt.acmi")).unwrap();
    assert!(saved.warnings.is_empty() && saved.timeline.end().as_secs() > 4.0);
    assert!(demo.quit());
}

#[test]
#[ignore = "needs a 1280x720 display of its own, and xdotool"]
fn a_training_run_is_debriefed_and_clipped() {
    let (_display, folder) = (display(), tempfile::tempdir().unwrap());
    let episode = |ending: &str| format!("#0\n1,T=0|0|3048\n2,T=0.1|0|3048\n#10\n1,T=0.01||\n{ending}#20\n");
    let text = [
        "FileType=text/acmi/tacview\nFileVersion=2.2\n0,ReferenceTime=2026-01-01T08:00:00Z\n\
         1,Pilot=Alpha,Shape=FixedWing.F-16.obj\n2,Pilot=Bravo,Type=Air\n",
        &episode("2,Visible=0\n"),
        &episode("0,Event=Timeout|SourceId:1|AmmoType:FOX3|TargetId:2|Outcome:Kill\n"),
    ];
    let file = folder.path().join("run.acmi");
    std::fs::write(&file, text.concat()).unwrap();
    let demo = Demo::start(&["--replay", file.to_str().unwrap(), "--at", "12"]);
    demo.until(|screen| screen.has("Episode 1/2") && screen.has("1 object") && screen.has("Bravo is gone"));
    demo.does(&["key Next"]);
    demo.until(|screen| screen.has("Episode 2/2") && clock(screen) == 0.0 && screen.has("08:00:00 UTC"));

    demo.does(&["key bracketleft"]);
    demo.click("Alpha kills Bravo (FOX3)");
    demo.until(|screen| clock(screen) == 10.0 && screen.has("10.02 km to Bravo"));
    demo.does(&["key u"]);
    demo.until(|screen| screen.has("5.41 nm to Bravo") && screen.has("10,000 ft"));

    demo.does(&["key bracketright", "key c"]);
    demo.sees("clip.txt.acmi");
    let clip = sync_recordings::open(demo.folder().join("clip.txt.acmi")).unwrap().timeline;
    assert_eq!((clip.start().as_secs(), clip.end().as_secs(), clip.event_count()), (20.0, 30.0, 1));
    assert!(demo.quit());
}

#[test]
#[ignore = "needs a 1280x720 display of its own"]
fn a_small_screenshot_shows_who_is_there_at_that_time() {
    let (_display, folder) = (display(), tempfile::tempdir().unwrap());
    let (file, picture) = (sortie(folder.path()), folder.path().join("shot.png"));
    let sides = ["299", "301"].map(|at| {
        let mut command = command(&["--size", "800x500", "--at", at, "--replay"]);
        assert!(command.arg(&file).arg("--screenshot").arg(&picture).status().unwrap().success());
        let image = image::open(&picture).unwrap().into_rgb8();
        assert_eq!(image.dimensions(), (800, 500));
        let on_map = || image.enumerate_pixels().filter(|&(x, y, _)| x > 275 && y < 420);
        [[0x62, 0xa8, 0xff], [0xff, 0x71, 0x68]]
            .map(|side| on_map().filter(|(.., pixel)| pixel.0 == side).count() > 15)
    });
    assert_eq!(sides, [[true, true], [true, false]]);
}
