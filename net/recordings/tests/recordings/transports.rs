//! Sources and hosts, over real sockets on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use sync_core::acmi::{Live, Options, Recording, Speed};
use sync_recordings::*;

use crate::{samples, sortie};

const ALL: [Transport; 4] = [Transport::Tcp, Transport::Ws, Transport::Wss, Transport::Quic];
const GREETING: &str = "XtraLib.Stream.0\nTacview.RealTimeTelemetry.0\n";
const HEADER: &str = "FileType=text/acmi/tacview\nFileVersion=2.2\n";
const PASSWORD: &str = "pässword";

fn any_port() -> SocketAddr {
    "127.0.0.1:0".parse().unwrap()
}

fn host(transport: Transport) -> Host {
    Host::builder().listen(transport, any_port()).password(PASSWORD).start().unwrap()
}

fn source_of(host: &Host) -> SourceBuilder {
    let (transport, address) = host.addresses()[0];
    let source = Source::builder(format!("{transport}://{address}")).password(PASSWORD);
    if matches!(transport, Transport::Wss | Transport::Quic) {
        source.fingerprint(host.fingerprint())
    } else {
        source
    }
}

fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "{what} never came");
        thread::sleep(Duration::from_millis(2));
    }
}

struct Viewer(Source, Live, Instant);

impl Viewer {
    fn of(source: SourceBuilder) -> Self {
        Self(source.connect().unwrap(), Live::new(&Options::default()), Instant::now())
    }

    fn draw(&mut self) -> Vec<u64> {
        self.0.feed(&mut self.1, self.2.elapsed().into());
        self.1.advance(|| self.2.elapsed().into()).objects().iter().map(|object| object.id).collect()
    }

    fn next_event(&mut self) -> SourceEvent {
        until("an event", || {
            self.draw();
            self.0.poll_event()
        })
    }

    fn wait_for(&mut self, ids: &[u64]) {
        until("the objects", || (self.draw() == ids).then_some(()));
    }
}

fn tacview_client(host: &Host, hash: &str) -> BufReader<TcpStream> {
    let mut stream = BufReader::new(TcpStream::connect(host.addresses()[0].1).unwrap());
    write!(stream.get_mut(), "{GREETING}Someone\n{hash}\0").unwrap();
    let mut greeting = Vec::new();
    stream.read_until(0, &mut greeting).unwrap();
    assert_eq!(greeting, format!("{GREETING}Motion Sync\n\0").as_bytes());
    stream
}

#[test]
fn a_recording_served_and_recorded_again_samples_the_same() {
    let original = || Recording::from_text(sortie(20).as_bytes()).unwrap().timeline;
    for transport in ALL {
        let (host, folder) = (host(transport), tempfile::tempdir().unwrap());
        let (source, path) = (source_of(&host).connect().unwrap(), folder.path().join("copy.acmi"));
        let mut recorder = Recorder::new(source, OutputFile::create(&path).unwrap(), &Options::default());
        let serving = thread::spawn(move || {
            until("a client", || (host.client_count() == 1).then_some(()));
            host.replay(&original(), Speed::FASTEST, || true).unwrap();
            host.finish();
        });
        let events = [(); 2].map(|()| recorder.run_for(Duration::from_secs(60)).unwrap().unwrap());
        assert_eq!(
            events,
            [SourceEvent::Connected, SourceEvent::Disconnected(Disconnect::Ended)],
            "{transport}"
        );
        serving.join().unwrap();
        let copy = open(&path).unwrap();
        assert_eq!((copy.warnings, samples(copy.timeline)), (vec![], samples(original())), "{transport}");
    }
}

#[test]
fn a_wrong_password_and_a_wrong_fingerprint_are_named() {
    for transport in ALL {
        let host = host(transport);
        let refusal = |source| Viewer::of(source).next_event();
        assert_eq!(
            refusal(source_of(&host).password("guess")),
            SourceEvent::Disconnected(Disconnect::WrongPassword)
        );
        if matches!(transport, Transport::Wss | Transport::Quic) {
            let wrong = source_of(&host).fingerprint(Fingerprint::from_bytes([7; 32]));
            assert_eq!(refusal(wrong), SourceEvent::Disconnected(Disconnect::Untrusted));
        }
        assert_eq!(host.client_count(), 0);
    }
}

#[test]
fn a_source_finds_its_host_again_and_keeps_no_ghost() {
    for transport in [Transport::Tcp, Transport::Ws] {
        let first = host(transport);
        first.publish(&format!("{HEADER}#1\na,T=1|1|1\nb,T=2|2|2\n")).unwrap();
        let (mut viewer, address) = (Viewer::of(source_of(&first)), first.addresses()[0].1);
        viewer.wait_for(&[0xa, 0xb]);
        drop(first);
        let second = Host::builder().listen(transport, address).start().unwrap();
        second.publish(&format!("{HEADER}#1.5\nb,T=2|2|2\nc,T=3|3|3\n")).unwrap();
        viewer.wait_for(&[0xb, 0xc]);
        assert_eq!(viewer.1.timeline().object_count(), 3);
    }
}

#[test]
fn a_late_joiner_gets_the_whole_state_with_either_hash() {
    let host = host(Transport::Tcp);
    host.publish(&format!(
        "{HEADER}0,Title=t\n#1\na,T=1|2|3,Name=x\nb,T=1|1|1\n#2\na,T=||9\n-b\n0,Event=Bookmark|old\n"
    ))
    .unwrap();
    let clients = ["29695591eb73e505", "F4E599B1"].map(|hash| tacview_client(&host, hash));
    until("both", || (host.client_count() == 2).then_some(()));
    host.publish("#3\n").unwrap();
    let finishing = thread::spawn(|| host.finish());
    for mut client in clients {
        let mut text = String::new();
        client.read_to_string(&mut text).unwrap();
        assert_eq!(text, format!("{HEADER}0,Title=t\n#2\na,T=1|2|9,Name=x\n#3\n// end of stream\n"));
    }
    finishing.join().unwrap();
}

#[test]
fn a_source_tries_the_other_hash_on_a_host_that_wants_it() {
    let listener = TcpListener::bind(any_port()).unwrap();
    let source = Source::builder(format!("tcp://{}", listener.local_addr().unwrap())).password(PASSWORD);
    let mut viewer = Viewer::of(source);
    let _open = ["29695591eb73e505", "f4e599b1"].map(|hash| {
        let (mut stream, mut greeting) = (listener.accept().unwrap().0, Vec::new());
        write!(stream, "{GREETING}Some host\n0\0").unwrap();
        BufReader::new(&stream).read_until(0, &mut greeting).unwrap();
        assert_eq!(greeting, format!("{GREETING}Motion Sync\n{hash}\0").as_bytes());
        (hash.len() == 8).then(|| write!(stream, "\u{feff}{HEADER}#5\na,T=1|2|3\n").map(|()| stream))
    });
    assert_eq!(viewer.next_event(), SourceEvent::Connected);
    viewer.wait_for(&[0xa]);
}

#[test]
fn a_slow_client_is_dropped_and_holds_up_nobody() {
    let host = Host::builder().listen(Transport::Tcp, any_port()).max_queued_bytes(1 << 20).start().unwrap();
    host.publish(&format!("{HEADER}#0\n")).unwrap();
    let (slow, mut quick) = (tacview_client(&host, "0"), tacview_client(&host, ""));
    until("both", || (host.client_count() == 2).then_some(()));
    quick.read_exact(&mut vec![0; HEADER.len() + 3]).unwrap();
    let line = format!("a,Label={}\n", "x".repeat(100_000));
    let mut echo = vec![0; line.len()];
    let dropped = until("the drop", || {
        host.publish(&line).unwrap();
        quick.read_exact(&mut echo).unwrap();
        std::iter::from_fn(|| host.poll_event()).find(|event| matches!(event, HostEvent::TooSlow(_)))
    });
    assert_eq!(dropped, HostEvent::TooSlow(slow.get_ref().local_addr().unwrap()));
    assert_eq!((host.client_count(), echo), (1, line.into_bytes()));
}

#[test]
fn garbage_and_a_foreign_page_are_refused_and_the_host_goes_on() {
    let upgrade = |origin: &str| {
        format!(
            "GET / HTTP/1.1\r\nHost: localhost\r\nOrigin: {origin}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n\r\n"
        )
    };
    for (transport, request) in [
        (Transport::Tcp, "\x1b[2J\0".to_owned()),
        (Transport::Tcp, "x".repeat(5000)),
        (Transport::Ws, "\x1b[2J\r\n\r\n".to_owned()),
        (Transport::Ws, upgrade("https://localhost.example")),
        (Transport::Wss, upgrade("http://localhost")),
    ] {
        let host = Host::builder().listen(transport, any_port()).start().unwrap();
        let mut stream = TcpStream::connect(host.addresses()[0].1).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        assert!(matches!(until("the refusal", || host.poll_event()), HostEvent::Refused(..)));
        assert_eq!(Viewer::of(source_of(&host)).next_event(), SourceEvent::Connected);
    }
    // A page that the relay takes for a local one is local here too.
    let host = Host::builder().listen(Transport::Ws, any_port()).start().unwrap();
    let mut stream = TcpStream::connect(host.addresses()[0].1).unwrap();
    stream.write_all(upgrade("http://game.localhost:5173").as_bytes()).unwrap();
    assert!(matches!(until("the join", || host.poll_event()), HostEvent::Joined(_)));
}

#[test]
fn a_host_names_a_port_that_is_taken_and_keeps_to_its_limit_of_clients() {
    let host = Host::builder().listen(Transport::Tcp, any_port()).max_clients(1).start().unwrap();
    let address = host.addresses()[0].1;
    let taken = Host::builder().listen(Transport::Ws, address).start().unwrap_err();
    assert!(taken.to_string().starts_with(&format!("cannot listen on {address}")));
    let _first = tacview_client(&host, "0");
    assert!(matches!(
        Viewer::of(source_of(&host)).next_event(),
        SourceEvent::Disconnected(Disconnect::Transport(_))
    ));
}
