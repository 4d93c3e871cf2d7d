//! Opening texts, and feeding them to a `Live` on a virtual clock.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use sync_core::acmi::{
    Change, Error, Frame, Live, Loader, Object, Options, PageStore, Parser, Playback, Recording, Records,
    Warning,
};
use sync_core::{DataTime, LocalTime};

pub const HEADER: &str = "FileType=text/acmi/tacview\nFileVersion=2.2\n";

pub fn secs(secs: f64) -> DataTime {
    DataTime::from_secs(secs)
}

pub fn parse<'a>(pieces: impl IntoIterator<Item = &'a [u8]>, options: &Options) -> Result<Records, Error> {
    let (mut parser, mut records) = (Parser::new(options), Records::default());
    pieces.into_iter().try_for_each(|piece| parser.feed(piece, &mut records))?;
    parser.finish(&mut records).map(|()| records)
}

pub fn load(text: &[u8], options: &Options) -> Result<Recording, Error> {
    let mut loader = Loader::new(options);
    loader.push(&parse([text], options)?)?;
    loader.finish()
}

pub fn open(body: &str) -> Recording {
    Recording::from_text(format!("{HEADER}{body}").as_bytes()).unwrap()
}

pub fn playback(body: &str) -> Playback {
    Playback::new(open(body).timeline)
}

pub fn tiny_pages(page_bytes: usize) -> Options {
    Options::default().page_bytes(page_bytes).memory_bytes(4 * page_bytes)
}

pub fn altitude(frame: Frame<'_>, id: u64) -> f64 {
    frame.objects().iter().find(|object| object.id == id).unwrap().transform.unwrap().alt
}

pub fn ids(objects: &[Object]) -> Vec<u64> {
    objects.iter().map(|object| object.id).collect()
}

/// What playing met, in short: `+a`, `-a` or an event's text.
pub fn met(frame: Frame<'_>) -> impl Iterator<Item = String> {
    frame.changes().iter().filter_map(|change| match change {
        Change::Spawned { id, .. } => Some(format!("+{id:x}")),
        Change::Removed { object, .. } => Some(format!("-{:x}", object.id)),
        Change::Event(event) => Some(event.text.clone()),
        _ => None,
    })
}

/// A store that can be filled up or broken from outside.
#[derive(Clone, Default)]
pub struct Disk(pub Arc<Mutex<Platter>>);

#[derive(Default)]
pub struct Platter {
    pub pages: HashMap<u64, Vec<u8>>,
    pub most_pages: Option<usize>,
    pub reads: usize,
}

impl PageStore for Disk {
    fn put(&mut self, key: u64, page: &[u8]) -> io::Result<()> {
        let mut platter = self.0.lock().unwrap();
        if platter.most_pages.is_some_and(|most| platter.pages.len() >= most) {
            return Err(io::Error::other("no space left"));
        }
        platter.pages.insert(key, page.to_vec());
        Ok(())
    }

    fn get(&mut self, key: u64) -> io::Result<Vec<u8>> {
        let mut platter = self.0.lock().unwrap();
        platter.reads += 1;
        platter.pages.get(&key).cloned().ok_or(io::Error::other("bad sector"))
    }

    fn discard(&mut self, key: u64) {
        self.0.lock().unwrap().pages.remove(&key);
    }
}

/// A window that follows a source, which sends a frame for each tick.
pub struct Watcher {
    pub live: Live,
    pub now: f64,
    pub fps: f64,
    pub tick: u32,
    /// When the next tick arrives.
    pub due: f64,
    pub met: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// Object `a` climbs a metre a second, and each second has an event that counts it.
pub fn climbing(tick: u32) -> String {
    let time = f64::from(tick) / 10.0;
    let event =
        if tick.is_multiple_of(10) { format!("0,Event=Bookmark|s{}\n", tick / 10) } else { String::new() };
    format!("#{time}\na,T=1|2|{time}\n{event}")
}

impl Watcher {
    pub fn new(mut live: Live) -> Self {
        live.ingest(HEADER.as_bytes(), LocalTime::default());
        Self { live, now: 0.0, fps: 60.0, tick: 0, due: 0.0, met: Vec::new(), warnings: Vec::new() }
    }

    pub fn with(options: Options) -> Self {
        Self::new(Live::new(&options))
    }

    pub fn send(&mut self, text: &str) {
        self.live.ingest(text.as_bytes(), LocalTime::from_secs(self.now));
    }

    pub fn draw(&mut self) -> Frame<'_> {
        let now = LocalTime::from_secs(self.now);
        let frame = self.live.advance(|| now);
        self.met.extend(met(frame));
        self.warnings.extend_from_slice(frame.warnings());
        frame
    }

    /// `source` gives a tick's text, and the time until the next arrives.
    pub fn watch(
        &mut self,
        seconds: f64,
        mut source: impl FnMut(u32) -> (String, f64),
        mut see: impl FnMut(Frame<'_>),
    ) {
        for _ in 0..(seconds * self.fps).round() as u64 {
            self.now += 1.0 / self.fps;
            while self.due <= self.now {
                let (text, gap) = source(self.tick);
                self.send(&text);
                (self.tick, self.due) = (self.tick + 1, self.due + gap);
            }
            see(self.draw());
        }
    }

    pub fn run(&mut self, seconds: f64) {
        self.watch(seconds, |tick| (climbing(tick), 0.1), |_| {});
    }

    /// The source's clock stands meanwhile.
    pub fn idle(&mut self, seconds: f64) {
        self.due += seconds;
        self.run(seconds);
    }

    pub fn lag(&self) -> f64 {
        self.live.lag().as_secs_f64()
    }

    pub fn shown(&self) -> f64 {
        self.live.frame().at().as_secs()
    }

    pub fn assert_each_second_met_once(&self, at_least: usize) {
        let events: Vec<_> = self.met.iter().filter(|text| text.starts_with('s')).cloned().collect();
        assert!(events.len() >= at_least, "{}", events.len());
        assert_eq!(events, (0..events.len()).map(|second| format!("s{second}")).collect::<Vec<_>>());
    }
}
