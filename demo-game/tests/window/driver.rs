//! Runs the demo, reads the text on its screen, and drives it with real keys and clicks.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const TIMEOUT: Duration = Duration::from_secs(40);

/// Two windows would share the pointer.
pub fn display() -> MutexGuard<'static, ()> {
    static DISPLAY: Mutex<()> = Mutex::new(());
    DISPLAY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_demo-game"));
    command.args(args);
    command
}

pub fn xdotool(line: &str) {
    assert!(Command::new("xdotool").args(line.split(' ')).status().unwrap().success(), "xdotool {line}");
}

/// Each string in one frame, with its centre, in drawing order.
#[derive(Debug)]
pub struct Screen(pub Vec<((i32, i32), String)>);

impl Screen {
    fn parse(line: &str) -> Self {
        let piece = |piece: &str| {
            let mut parts = piece.splitn(3, ' ');
            Some(((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?), parts.next()?.to_owned()))
        };
        Self(line.split('\t').filter_map(piece).collect())
    }

    pub fn position(&self, text: &str) -> Option<(i32, i32)> {
        self.0.iter().rfind(|(_, piece)| piece == text).map(|&(position, _)| position)
    }

    pub fn has(&self, part: &str) -> bool {
        self.0.iter().any(|(_, piece)| piece.contains(part))
    }

    /// The number that is drawn just before each piece that starts with `unit`.
    pub fn figures(&self, unit: &str) -> Vec<f64> {
        let pairs = self.0.array_windows().filter(|[_, (_, piece)]| piece.starts_with(unit));
        pairs.filter_map(|[(_, figure), _]| figure.replace(',', "").parse().ok()).collect()
    }
}

pub struct Demo {
    child: Child,
    frames: Receiver<String>,
    folder: TempDir,
}

impl Demo {
    pub fn start(args: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = command(args);
        let mut child =
            command.arg("--print-text").current_dir(&folder).stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, frames)) =
            (BufReader::new(child.stdout.take().unwrap()).lines(), mpsc::channel());
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let demo = Self { child, frames, folder };
        demo.sees("Motion Sync");
        // With no window manager, keys go to the window under the pointer.
        xdotool("mousemove 600 18");
        demo
    }

    /// Where it saves its files.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Looks only at frames that are drawn from now on.
    #[track_caller]
    pub fn find<T>(&self, mut found: impl FnMut(&Screen) -> Option<T>) -> T {
        let deadline = Instant::now() + TIMEOUT;
        self.frames.try_iter().for_each(drop);
        loop {
            let screen = Screen::parse(&self.frames.recv_timeout(TIMEOUT).expect("the window has stopped"));
            match found(&screen) {
                Some(found) => return found,
                None => assert!(Instant::now() < deadline, "gave up at {screen:?}"),
            }
        }
    }

    /// Waits until the result has not changed for a second and for five frames, because the camera eases.
    #[track_caller]
    pub fn settled<T: PartialEq + Clone>(&self, found: impl Fn(&Screen) -> Option<T>) -> T {
        let (mut last, mut since, mut frames) = (None, Instant::now(), 0);
        self.find(|screen| {
            let now = found(screen);
            if now != last {
                (last, since, frames) = (now, Instant::now(), 0);
            }
            frames += 1;
            last.clone().filter(|_| frames > 5 && since.elapsed() > Duration::from_secs(1))
        })
    }

    #[track_caller]
    pub fn until(&self, is_so: impl Fn(&Screen) -> bool) {
        self.find(|screen| is_so(screen).then_some(()));
    }

    #[track_caller]
    pub fn sees(&self, part: &str) {
        self.until(|screen| screen.has(part));
    }

    #[track_caller]
    pub fn stops_seeing(&self, part: &str) {
        self.until(|screen| !screen.has(part));
    }

    /// Each step is given frames of its own, however slow the machine is.
    pub fn does(&self, steps: &[&str]) {
        for step in steps {
            xdotool(step);
            (0..3).for_each(|_| self.until(|_| true));
        }
    }

    pub fn click_at(&self, (x, y): (i32, i32)) {
        self.does(&[&format!("mousemove {x} {y}"), "click 1"]);
    }

    pub fn drag(&self, from: (i32, i32), to: (i32, i32)) {
        let [from, to] = [from, to].map(|(x, y)| format!("mousemove {x} {y}"));
        self.does(&[&from, "mousedown 1", &to, "mouseup 1"]);
    }

    #[track_caller]
    pub fn click(&self, text: &str) {
        self.click_at(self.find(|screen| screen.position(text)));
    }

    /// Quits, and returns whether the exit status was 0.
    pub fn quit(mut self) -> bool {
        self.does(&["key Escape"]);
        self.sees("Quit Motion Sync?");
        xdotool("key Return");
        let deadline = Instant::now() + TIMEOUT;
        while self.frames.recv_timeout(TIMEOUT).is_ok() {
            assert!(Instant::now() < deadline, "it is still running");
        }
        self.child.wait().unwrap().success()
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
