//! Parts of a recording: clips, and playing only some objects.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sync_core::DataTime;
use sync_core::acmi::{Object, Options, Playback, Recording, Timeline};

use crate::rig::*;
use crate::script::script;

fn clip(timeline: &Timeline, from: DataTime, to: DataTime, choose: impl FnMut(&Object) -> bool) -> Playback {
    let mut text = Vec::new();
    timeline.write_clip(from..=to, choose, &mut text).unwrap();
    let recording = Recording::from_text(&text).unwrap();
    assert_eq!(recording.warnings, []);
    Playback::new(recording.timeline)
}

#[test]
fn a_clip_has_the_attitudes_and_the_events_of_its_objects() {
    let mut whole = playback(
        "0,Title=T\n#0\na,T=179|2|0|-40|10|350\nb,T=0|0|0\n#3\n0,Event=Message|b|left out\n0,Event=Bookmark|kept\n\
         0,Event=Timeout|SourceId:b|TargetId:a\n#10\na,T=-179|3|100||60|70\n0,Event=Bookmark|late\n",
    );
    let mut part = clip(whole.timeline(), secs(3.0), secs(8.0), |object| object.id == 0xa);
    let events = part.timeline().events(..).unwrap();
    assert_eq!(events, whole.timeline().events(..=secs(3.0)).unwrap()[1..]);
    assert_eq!(part.timeline().properties().get("Title"), Some("T"));
    for at in [3.0, 4.5, 7.9, 8.0] {
        let [a, b] = [&mut whole, &mut part].map(|it| it.seek(secs(at)).objects()[0].transform.unwrap());
        let gaps = [(a.roll, b.roll), (a.pitch, b.pitch), (a.yaw, b.yaw), (Some(a.lon), Some(b.lon))];
        assert!(gaps.iter().all(|(a, b)| (a.unwrap() - b.unwrap()).abs() < 1e-6), "{at}: {a:?} {b:?}");
    }
}

#[test]
fn a_clip_across_missions_keeps_each_where_it_was() {
    let mission = |lon| format!("0,ReferenceLongitude={lon}\n#0\na,T=|2|3\n#4\na,T=1||\n");
    let whole = playback(&[mission(10), mission(50)].join(HEADER));
    let mut part = clip(whole.timeline(), secs(1.0), secs(7.0), |_| true);
    assert_eq!([2.0, 6.0].map(|at| part.seek(secs(at)).objects()[0].transform.unwrap().lon), [10.5, 50.5]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_clip_and_a_choice_of_objects_sample_as_the_whole_does(
        script in script(),
        page_bytes in 1..2000_usize,
        ends in [0.0..1.0_f64, 0.0..1.0],
        share in prop_oneof![4 => 0.0..1.0_f64, 1 => Just(0.0), 1 => Just(1.0)],
        left_out in 0..4_u64,
    ) {
        let timeline = || load(script.text().as_bytes(), &tiny_pages(page_bytes)).unwrap().timeline;
        let mut whole = Playback::new(timeline());
        let [from, to] = [f64::min(ends[0], ends[1]), f64::max(ends[0], ends[1])]
            .map(|share| DataTime::from_millis((whole.timeline().end().as_millis() * share).round()));
        let mut part = clip(whole.timeline(), from, to, |object| object.id != left_out);
        prop_assert_eq!((part.timeline().start().as_secs(), part.timeline().end().as_secs()), (from.as_secs(), to.as_secs()));

        let at = DataTime::from_secs((from + ((to - from) * share).round()).as_secs());
        let wanted = Vec::from_iter(whole.seek(at).objects().iter().filter(|it| it.id != left_out).cloned());
        prop_assert_eq!(ids(part.seek(at).objects()), ids(&wanted));
        for (got, wanted) in part.frame().objects().iter().zip(&wanted) {
            prop_assert_eq!((&got.properties, got.transform.is_some()), (&wanted.properties, wanted.transform.is_some()));
            let [got, wanted] = [got, wanted].map(|object| {
                let it = object.transform.unwrap_or_default();
                [it.lon, it.lat, it.alt, it.u.unwrap_or(1e3), it.v.unwrap_or(1e3)]
            });
            prop_assert!(got.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-6), "{got:?} {wanted:?}");
        }

        let mut chosen = Playback::with_objects(timeline(), wanted.iter().map(|object| object.life));
        chosen.seek(from);
        chosen.play_until(at);
        [0.0, 1e6].into_iter().for_each(|now| _ = chosen.advance(|| sync_core::LocalTime::from_secs(now)));
        prop_assert_eq!(chosen.frame().objects(), wanted);
    }
}

#[test]
fn a_span_that_ends_before_it_begins_is_refused() {
    let timeline = load(format!("{HEADER}#0\n#9\n").as_bytes(), &Options::default()).unwrap().timeline;
    let error = timeline.write_clip(secs(2.0)..=secs(1.0), |_| true, Vec::new()).unwrap_err();
    assert!(error.to_string().contains("ends before it begins"));
}
