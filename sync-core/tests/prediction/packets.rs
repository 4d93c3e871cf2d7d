use serde::Serialize;
use serde_json::Value;
use sync_core::prediction::*;
use sync_core::*;

use crate::rig::*;

const START: LocalTime = LocalTime::from_millis(0.0);

fn inputs(first: u64, runs: &[(u8, &[u8])]) -> Vec<u8> {
    let runs = runs.iter().flat_map(|&(count, bytes)| [&[count, bytes.len() as u8], bytes].concat());
    [0xc1, 1].into_iter().chain(first.to_le_bytes().into_iter().take(6)).chain(runs).collect()
}

fn keys(run: f64) -> Vec<u8> {
    Keys { run, ..Keys::default() }.pack().unwrap()
}

#[test]
fn the_packets_of_the_first_release_are_read() {
    let mut player = Authority::new(Body::default(), config());
    player.receive(include_bytes!("../golden/prediction-inputs.bin")).unwrap();
    player.advance(&mut Rail::default(), START).unwrap();
    assert_eq!(player.state(), &Body { x: (2.0 - 0.5) * SPEED / 30.0, push: 0.0, steps: 3 });

    let mut me = Predictor::<Rail>::new(Body::default(), config());
    me.receive(include_bytes!("../golden/prediction-state.bin")).unwrap();
    assert_eq!(me.server_state(), Some(player.state()));
    assert_eq!(player.poll().unwrap(), include_bytes!("../golden/prediction-state.bin"));
}

#[test]
fn inputs_are_written_as_in_the_first_release() {
    let mut me = Predictor::new(Body::default(), config());
    for (step, run) in (0..).zip([1.0, 1.0, -0.5]) {
        let now = START + f64::from(step) * 1000.0 / 30.0;
        me.advance(&mut Rail::default(), now, || Keys { run, ..Keys::default() }).unwrap();
    }
    assert_eq!(me.poll().unwrap(), include_bytes!("../golden/prediction-inputs.bin"));
}

#[test]
fn so_is_a_state_with_every_field_of_its_header_in_use() {
    let golden = include_bytes!("../golden/prediction-state-stopped.bin");
    let mut player = Authority::<Rail>::new(Body::default(), config());
    player.receive(&inputs(0x0605_0403_0200, &[(1, &keys(1.0))])).unwrap();
    player.teleport(|body| body.x = 7.0);
    player.teleport(|body| body.x = 900.0);
    player.stop();
    player.advance(&mut Rail::default(), START).unwrap();
    assert_eq!(player.poll().unwrap(), golden);

    let mut me = Predictor::new(Body::default(), config());
    me.receive(golden).unwrap();
    let pose = me.advance(&mut Rail::default(), START, || Keys { run: 1.0, ..Keys::default() }).unwrap();
    assert_eq!(pose.position().x, 900.0);
    assert!(me.poll().unwrap().starts_with(&[0xc1, 1, 1, 2, 3, 4, 5, 6]));
}

#[test]
fn a_bad_packet_is_refused_whole_and_the_error_names_the_cause() {
    let (good, nested) = (keys(1.0), [[0x91; 200].as_slice(), &[0]].concat());
    let cases = [
        (vec![], "not a predictor's packet"),
        (br#"{"moveList": []}"#.to_vec(), "not a predictor's packet"),
        (inputs(0, &[(1, &good)])[..12].to_vec(), "ends too early"),
        (vec![0xc1; 5000], "5000 bytes, over the limit of 980"),
        (inputs(0, &[(255, &good), (255, &good)]), "more inputs than"),
        (inputs(u64::MAX, &[(1, &good)]), "too large"),
        (inputs(0, &[(1, &good), (1, &keys(f64::NAN))]), "not finite"),
        (inputs(0, &[(1, &good), (1, &[0x80])]), "missing field `run`"),
        (inputs(0, &[(1, &[good.as_slice(), &[0]].concat())]), "more bytes follow"),
        (inputs(0, &[(1, &nested)]), "depth limit"),
        (inputs(0, &[(1, &[0xdd, 0xff, 0xff, 0xff, 0xff])]), "input is not valid"),
        (inputs(0, &[(1, b"\xa4\x1b[2J")]), "\\u{1b}[2J"),
    ];
    for (packet, cause) in cases {
        let mut player = Authority::<Rail>::new(Body::default(), config());
        let error = player.receive(&packet).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(player.stats(), AuthorityStats::default());
    }
}

/// Its state and its input are any value.
struct Anything;

impl Step for Anything {
    type State = Value;
    type Input = Value;

    fn step(&mut self, _: &mut Value, _: &Value, _: &mut Tick) {}

    fn pose(_: &Value) -> Pose {
        Pose::new(0.0, 0.0)
    }
}

#[test]
fn each_limit_is_reached_and_one_more_is_refused() {
    let there_and_back = |state: Value, input: Value| {
        let (mut me, mut player) = (Predictor::new(Value::Null, config()), Authority::new(state, config()));
        me.advance(&mut Anything, START, || input.clone())?;
        player.receive(&me.poll().unwrap())?;
        player.advance(&mut Anything, START)?;
        me.receive(&player.poll().unwrap())
    };
    let receive = |packet: Vec<u8>| Authority::<Anything>::new(Value::Null, config()).receive(&packet);
    // MessagePack puts two bytes before a text of under 256 bytes, and three before a longer one.
    let text = |length: usize| Value::from("x".repeat(length));
    let nested = |depth: usize| (0..depth).fold(Value::Null, |inner, _| [inner].into());
    for more in [0, 1] {
        let (long, rest) = (text(253).pack().unwrap(), text(197 + more).pack().unwrap());
        let outcomes = [
            there_and_back(Value::Null, text(253 + more)),
            there_and_back(text(957 + more), Value::Null),
            there_and_back(Value::Null, nested(16 + more)),
            there_and_back(nested(16 + more), Value::Null),
            receive(inputs(0, &[(1, &long), (1, &long), (1, &long), (1, &rest)])),
            receive(inputs(0, &[(240, &[0]), (240 + more as u8, &[1])])),
        ];
        assert!(outcomes.iter().all(|outcome| outcome.is_ok() == (more == 0)), "{outcomes:?}");
    }
}

#[test]
fn a_flood_is_refused_and_leaves_a_bounded_backlog() {
    let mut player = Authority::new(Body::default(), config());
    let refused = (0..2520).filter_map(|n| player.receive(&inputs(n * 255, &[(255, &keys(1.0))])).err());
    assert_eq!(refused.filter(|error| matches!(error, PredictionError::Flooding { .. })).count(), 520);
    assert_eq!(player.stats().backlog, 60);
    player.advance(&mut Rail::default(), START).unwrap();
    assert_eq!((player.state().steps, player.stats().backlog), (1, 0));
}

#[test]
fn a_flood_of_inputs_in_few_packets_is_refused_too() {
    let mut player = Authority::<Rail>::new(Body::default(), config());
    let input = keys(1.0);
    let taken = (0..1000).take_while(|n| player.receive(&inputs(n * 20, &[(1, &input[..]); 20])).is_ok());
    assert_eq!(taken.count(), 100);
}

#[test]
fn a_different_step_rate_is_named() {
    let mut player = Authority::new(Body::default(), PredictionConfig::default());
    player.advance(&mut Rail::default(), START).unwrap();
    let error =
        Predictor::<Rail>::new(Body::default(), config()).receive(&player.poll().unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "the server runs 60 steps a second, but this client runs 30");
}

#[test]
fn an_input_that_cannot_be_sent_is_an_error_on_the_client() {
    let mut me = Predictor::new(Body::default(), config());
    let long = || Keys { padding: "x".repeat(300), ..Keys::default() };
    let error = me.advance(&mut Rail::default(), START, long).unwrap_err();
    assert!(matches!(error, PredictionError::TooManyBytes { what: "input", limit: 255, .. }));
    assert_eq!((me.poll(), me.state().steps), (None, 0));
}

#[test]
fn long_inputs_after_a_slow_frame_are_split_over_packets() {
    let mut rig = Rig::running();
    rig.keys.padding = "x".repeat(200);
    rig.hidden_until = rig.now + 500.0;
    assert_eq!(rig.corrections_in(2000.0), 0);
    assert!(rig.client.ran.starts_with(&rig.server.ran));
}

#[test]
fn a_state_that_another_language_writes_in_its_own_way_is_no_difference() {
    #[derive(Serialize)]
    struct Reordered {
        steps: u64,
        x: u8,
        push: u8,
    }
    let mut me = Predictor::new(Body::default(), config());
    for ack in [0, 1] {
        let header = [0xc1, 2, ack, 0, 0, 0, 0, 0, ack, 0, 0, 0, 0, 0, 0, 0, 0, 30, 0];
        let state = rmp_serde::to_vec_named(&Reordered { steps: ack.into(), x: 0, push: 0 }).unwrap();
        me.receive(&[&header[..], &state].concat()).unwrap();
        me.advance(&mut Rail::default(), START + 40.0 * f64::from(ack), Keys::default).unwrap();
        me.advance(&mut Rail::default(), START + 40.0 * f64::from(ack + 1), Keys::default).unwrap();
    }
    assert_eq!((me.stats().corrections, me.stats().replayed_steps), (0, 0));
}
