//! Clocks that restart, as training runs write them, in files and live.

use sync_core::acmi::internal::Transcript;
use sync_core::acmi::{Debrief, Live, Options, Playback, Player, Timeline};

use crate::rig::*;

/// Object `a` is at the altitude `base`, plus the time.
fn episode(base: f64, times: &[f64]) -> String {
    times.iter().map(|time| format!("#{time}\na,T=1|2|{}\n", base + time)).collect()
}

fn as_file_and_live(body: &str) -> [Player; 2] {
    let mut watcher = Watcher::new(Live::new(&Options::default()));
    watcher.send(body);
    watcher.watch(2.0, |_| (String::new(), 1.0), |_| {});
    [Playback::new(open(body).timeline).into(), watcher.live.into()]
}

fn spans(timeline: &Timeline) -> Vec<[f64; 3]> {
    timeline.episodes().map(|it| [it.start, it.end, it.source_start].map(|at| at.as_secs())).collect()
}

#[test]
fn an_episode_of_any_length_is_kept() {
    let body =
        [episode(0.0, &[5.0, 5.2]), episode(100.0, &[5.0, 5.1]), episode(200.0, &[5.0, 6.0, 8.0])].concat();
    for mut player in as_file_and_live(&body) {
        assert_eq!(spans(player.timeline()), [[5.0, 5.2, 5.0], [5.2, 5.3, 5.0], [5.3, 8.3, 5.0]]);
        assert!((altitude(player.seek(secs(5.25)), 0xa) - 105.05).abs() < 1e-9);
        assert_eq!(player.timeline().episode_at(secs(6.3)).source_time(secs(6.3)), secs(6.0));
    }
}

#[test]
fn a_late_frame_near_the_start_is_no_episode_and_one_later_does_not_disturb_them() {
    assert_eq!(open(&episode(0.0, &[0.0, 0.2, 0.1, 0.3])).timeline.episodes().len(), 1);
    let body = episode(0.0, &[0.0, 4.0]) + &episode(0.0, &[0.0, 3.0, 2.0]);
    assert_eq!(spans(&open(&body).timeline), [[0.0, 4.0, 0.0], [4.0, 7.0, 0.0]]);
}

#[test]
fn what_is_declared_once_holds_in_every_episode() {
    let body = "a,Name=Hunter,Color=Red\nb,Name=Prey\nc,Name=Jet,Pilot=Cy\n\
        #0\na,T=1|2|3\nb,T=1|2|3\nc,T=1|2|3\n#2\na,T=1|2|3,Health=0,Pilot=Al\n-b\n\
        #0\na,T=1|2|3,Color=Blue\nc,T=1|2|3,Name=Missile\n#2\na,T=1|2|3\n\
        #0\na,T=1|2|3\n#1\nb,T=1|2|3\n#2\n";
    for mut player in as_file_and_live(body) {
        let mut properties_at = |at| {
            let objects = player.seek(secs(at)).objects().iter();
            Vec::from_iter(
                objects.map(|it| Vec::from_iter(it.properties.iter().map(|(_, value)| value)).join(" ")),
            )
        };
        assert_eq!(properties_at(2.0), ["Blue Hunter Al", "Missile"]);
        assert_eq!(properties_at(5.0), ["Blue Hunter Al", "Prey"]);
    }
}

#[test]
fn a_name_holds_for_an_object_that_came_and_went_within_an_episode() {
    let body = "#0\na,T=1|2|3\n#1\nb,T=1|2|3,Name=AIM-9\n#2\n-b\n#3\na,T=1|2|3\n\
        #0\na,T=1|2|3\n#1\nb,T=1|2|3\n#2\n";
    for mut player in as_file_and_live(body) {
        assert_eq!(player.seek(secs(4.0)).objects()[1].name(), "AIM-9");
    }
}

#[test]
fn a_new_text_inherits_nothing_and_has_its_own_reference_time() {
    let mission =
        |day, names| format!("0,ReferenceTime=2026-01-0{day}T00:00:00Z\n#0\na,T=1|2|3{names}\n#9\na,T=||4\n");
    for mut player in as_file_and_live(&[mission(1, ",Pilot=Al"), mission(2, "")].join(HEADER)) {
        assert_eq!(player.seek(secs(10.0)).objects()[0].properties.get("Pilot"), None);
        let times =
            Vec::from_iter(player.timeline().episodes().map(|episode| episode.reference_time.unwrap()));
        assert_eq!(times, ["2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"]);
    }
}

#[test]
fn stepping_visits_each_episode_and_stops_at_the_ends() {
    let mut player = Player::from(playback(&episode(0.0, &[0.0, 2.0]).repeat(3)));
    player.seek(secs(1.0));
    assert_eq!([(); 3].map(|()| player.next_episode().at().as_secs()), [2.0, 4.0, 4.0]);
    player.seek(secs(5.0));
    assert_eq!([(); 3].map(|()| player.previous_episode().at().as_secs()), [2.0, 0.0, 0.0]);
}

#[test]
fn a_recording_of_a_stream_and_a_clip_keep_the_episodes_with_increasing_times() {
    let body = [episode(0.0, &[0.0, 4.0]), episode(100.0, &[0.0, 3.0]), episode(200.0, &[0.5, 2.5])].concat();
    let (whole, mut transcript) = (open(&body).timeline, Transcript::new(&Options::default()));
    transcript.feed(format!("{HEADER}{body}").as_bytes()).unwrap();
    let clip = |from, to, last_life| {
        let mut text = Vec::new();
        whole.write_clip(secs(from)..=secs(to), |it| it.life <= last_life, &mut text).unwrap();
        String::from_utf8(text).unwrap().replacen(HEADER, "", 1)
    };
    for (text, wanted) in [
        (transcript.take(), spans(&whole)),
        (clip(5.0, 8.0, 2), vec![[5.0, 7.0, 1.0], [7.0, 8.0, 0.5]]),
        (clip(4.0, 7.0, 1), vec![[4.0, 7.0, 0.0]]),
    ] {
        assert!(text.lines().filter_map(|line| line.strip_prefix('#')?.parse::<f64>().ok()).is_sorted());
        for mut player in as_file_and_live(&text) {
            assert_eq!(spans(player.timeline()), wanted, "{text}");
            assert_eq!(altitude(player.seek(secs(6.0)), 0xa), 102.0);
            let log = Debrief::of(player.timeline()).unwrap();
            assert!(log.log().iter().all(|line| line.text.starts_with("Episode")), "{text}");
        }
    }
}
