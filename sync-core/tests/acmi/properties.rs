//! What holds for every recording.

use std::cell::Cell;
use std::ops::ControlFlow;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sync_core::acmi::internal::Transcript;
use sync_core::acmi::{
    Frame, Live, Object, Options, Playback, PlaybackState, Speed, Timeline, Transform, Writer,
};
use sync_core::{DataTime, LocalTime};

use crate::rig::*;
use crate::script::script;

fn playback_of(text: &str, options: &Options) -> Playback {
    Playback::new(load(text.as_bytes(), options).unwrap().timeline)
}

fn moment(timeline: &Timeline, share: f64) -> DataTime {
    timeline.start() + (timeline.end() - timeline.start()) * share
}

fn picture(frame: Frame<'_>) -> (DataTime, u64, Vec<Object>) {
    (frame.at(), frame.index(), frame.objects().to_vec())
}

fn pieces<'a>(bytes: &'a [u8], cuts: &[Index]) -> Vec<&'a [u8]> {
    let mut ends: Vec<_> =
        cuts.iter().map(|cut| cut.index(bytes.len() + 1)).chain([0, bytes.len()]).collect();
    ends.sort_unstable();
    ends.windows(2).map(|pair| &bytes[pair[0]..pair[1]]).collect()
}

fn cuts() -> impl Strategy<Value = Vec<Index>> {
    prop::collection::vec(any::<Index>(), 0..60)
}

fn shares() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(prop_oneof![8 => 0.0..1.0, 1 => Just(0.0), 1 => Just(1.0)], 1..8)
}

fn hostile_text() -> impl Strategy<Value = String> {
    r"[,\\\n\r\t =|#/aT1é\x00\x1a\u{feff}\u{2060}-]{0,8}"
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn seeking_gives_what_the_lines_say(script in script(), page_bytes in 1..2000_usize, share in 0.0..1.0) {
        let mut playback = playback_of(&script.text(), &tiny_pages(page_bytes));
        let frame = playback.seek(moment(playback.timeline(), share));
        let wanted = script.altitudes(frame.at().as_millis());
        prop_assert_eq!(frame.objects().len(), wanted.len());
        for (object, (life, altitude)) in frame.objects().iter().zip(wanted) {
            prop_assert_eq!((object.life, object.transform.is_some()), (life, altitude.is_some()));
            prop_assert!((object.transform.unwrap_or_default().alt - altitude.unwrap_or_default()).abs() < 1e-6);
        }
    }

    #[test]
    fn playing_equals_seeking_and_meets_everything_once(
        script in script(),
        page_bytes in 1..2000_usize,
        speed in 0.125..=64.0,
        fps in 1.0..240.0,
        work_ms in prop_oneof![Just(0.0), 0.0..9.0],
    ) {
        let mut played = playback_of(&script.text(), &tiny_pages(page_bytes));
        let mut sought = playback_of(&script.text(), &Options::default());
        played.set_speed(Speed::new(speed).unwrap());
        played.play();
        let (clock, mut all_met, mut frames) = (Cell::new(0.0), Vec::new(), 0_u32);
        while played.state() == PlaybackState::Playing {
            let frame = played.advance(|| LocalTime::from_millis(clock.replace(clock.get() + work_ms)));
            all_met.extend(met(frame));
            frames += 1;
            if (!frame.changes().is_empty() || frames.is_multiple_of(97)) && !all_met.is_empty() {
                prop_assert_eq!(picture(frame), picture(sought.seek(frame.at())));
            }
            // The slowest speeds would take millions of frames.
            clock.set(clock.get() + 1000.0 / fps * f64::from(1 + frames / 200));
        }
        prop_assert_eq!(picture(played.frame()), picture(sought.seek(secs(f64::MAX))));
        prop_assert_eq!(all_met, script.met());
    }

    #[test]
    fn any_page_size_gives_the_same_answers(script in script(), page_bytes in 1..3000_usize, shares in shares()) {
        let [mut paged, mut whole] = [tiny_pages(page_bytes), Options::default()].map(|it| playback_of(&script.text(), &it));
        for share in shares {
            let at = moment(whole.timeline(), share);
            prop_assert_eq!(paged.seek(at).changes(), whole.seek(at).changes());
            prop_assert_eq!(picture(paged.step_back()), picture(whole.step_back()));
            prop_assert_eq!(picture(paged.step_forward()), picture(whole.step_forward()));
            let from = whole.frame().at();
            let answers = |timeline: &Timeline| {
                let mut updates = Vec::new();
                timeline.for_each_update(from.., |at, object| {
                    updates.push((at, object.clone()));
                    ControlFlow::Continue(())
                }).unwrap();
                (timeline.events(from..), timeline.trails(from..), timeline.trail(3, ..=from), updates)
            };
            prop_assert_eq!(answers(paged.timeline()), answers(whole.timeline()));
        }
    }

    #[test]
    fn frames_in_any_order_give_the_sorted_recording(
        ticks in Just((20..120).collect::<Vec<u32>>()).prop_shuffle(),
        page_bytes in 1..1000_usize,
    ) {
        let text = |ticks: &[u32]| format!("{HEADER}#0\n") + &ticks.iter().copied().map(climbing).collect::<String>();
        let shuffled = playback_of(&text(&ticks), &tiny_pages(page_bytes));
        let sorted = playback_of(&text(&Vec::from_iter(20..120)), &Options::default());
        prop_assert_eq!(shuffled.timeline().trails(..), sorted.timeline().trails(..));
        prop_assert_eq!(shuffled.timeline().events(..), sorted.timeline().events(..));
    }

    #[test]
    fn any_split_of_any_bytes_parses_the_same(
        script in script(),
        damage in prop::collection::vec((any::<Index>(), prop::sample::select(&b"\0\r\n\\,|#-=e.\xc3\xff "[..])), 0..12),
        saved_as in 0..4,
        cuts in cuts(),
    ) {
        let mut bytes = match saved_as {
            0 => script.text().into_bytes(),
            1 => script.text().replace('\n', "\r\n").into_bytes(),
            2 => script.text().replace('\n', "\r").into_bytes(),
            _ => format!("\u{feff}{}", script.text()).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        };
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        let options = Options::default();
        prop_assert_eq!(parse(pieces(&bytes, &cuts), &options), parse([&bytes[..]], &options));
        prop_assert_eq!(parse(bytes.chunks(1), &options), parse([&bytes[..]], &options));
    }

    #[test]
    fn writing_then_parsing_is_the_identity(script in script()) {
        let (records, mut writer) = (parse([script.text().as_bytes()], &Options::default()).unwrap(), Writer::new());
        records.iter().for_each(|record| writer.record(&record).unwrap());
        prop_assert_eq!(parse([writer.take().as_bytes()], &Options::default()).unwrap(), records);
    }

    #[test]
    fn no_text_becomes_a_property_or_a_line(
        key in hostile_text(),
        value in hostile_text(),
        text in hostile_text(),
        about in prop::collection::vec(1..300_u64, 0..3),
        numbers in [-1e12..1e12, -90.0..90.0, -1e-9..1e-9],
    ) {
        let (mut writer, [at, lat, alt]) = (Writer::new(), numbers);
        writer.frame(secs(at)).unwrap();
        writer.place(1, &Transform::new(0.0, lat, alt)).unwrap();
        prop_assume!(writer.set(1, &key, &value).is_ok());
        writer.set(1, "Z", &value).unwrap();
        writer.event("Destroyed", &about, &text).unwrap();
        let recording = load(writer.take().as_bytes(), &Options::default()).unwrap();
        prop_assert_eq!(recording.warnings, []);
        let events = recording.timeline.events(..).unwrap();
        prop_assert_eq!(events.iter().map(|event| (&event.objects, &event.text)).collect::<Vec<_>>(), [(&about, &text)]);
        let mut playback = Playback::new(recording.timeline);
        let [object] = playback.seek(secs(at)).objects() else { panic!("not one object") };
        let mut wanted = [(key.as_str(), value.as_str()), ("Z", value.as_str())];
        wanted.sort_unstable();
        prop_assert_eq!(object.properties.iter().collect::<Vec<_>>(), wanted);
        prop_assert_eq!(object.transform, Some(Transform::new(0.0, lat, alt)));
    }

    #[test]
    fn a_stream_fed_live_in_any_pieces_equals_the_file(
        script in script(),
        page_bytes in 1..2000_usize,
        cuts in cuts(),
        shares in shares(),
    ) {
        let (text, mut now) = (script.text(), LocalTime::default());
        let mut live = Live::with_store(&tiny_pages(page_bytes), Disk::default());
        let mut all_met = Vec::new();
        for piece in pieces(text.as_bytes(), &cuts).into_iter().chain([&[][..]; 30]) {
            live.ingest(piece, now);
            all_met.extend(met(live.advance(|| now)));
            now = now + if piece.is_empty() { 60_000.0 } else { 150.0 };
        }
        prop_assert_eq!(all_met, script.met());
        let mut file = playback_of(&text, &Options::default());
        for share in shares {
            let at = moment(file.timeline(), share);
            prop_assert_eq!(picture(live.seek(at)), picture(file.seek(at)));
        }
    }

    #[test]
    fn a_late_joiner_ends_with_the_state_of_one_who_saw_it_all(script in script(), cut in any::<Index>()) {
        let (text, mut transcript) = (script.text(), Transcript::new(&Options::default()));
        let (early, late) = text.as_bytes().split_at(cut.index(text.len()));
        transcript.feed(early).unwrap();
        transcript.take();
        let snapshot = transcript.snapshot();
        transcript.feed(late).unwrap();
        let last_state = |text: &str| {
            let mut playback = playback_of(text, &Options::default());
            let objects = playback.seek(secs(f64::MAX)).objects().iter();
            objects.map(|it| (it.id, it.transform, it.properties.clone())).collect::<Vec<_>>()
        };
        prop_assert_eq!(last_state(&(snapshot + &transcript.take())), last_state(&text));
    }
}
