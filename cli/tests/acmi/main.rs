//! `motionsync acmi` and `motionsync serve --record`, run as a user would.

mod debrief;
mod files;
mod live;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const HEADER: &str = "FileType=text/acmi/tacview\nFileVersion=2.2\n";

/// A folder to run commands in.
struct Desk(TempDir);

/// Is ended when a test ends, however that does.
struct Running(Child);

impl Desk {
    fn with(body: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::fs::write(desk.0.path().join("in.acmi"), format!("{HEADER}{body}")).unwrap();
        desk
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_motionsync"));
        command.args(line.split(' ')).current_dir(&self.0).env_remove("MOTIONSYNC_PASSWORD");
        command
    }

    /// The exit status, standard output and standard error.
    fn run(&self, line: &str) -> (i32, String, String) {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), out, err)
    }

    fn output(&self, line: &str) -> String {
        let (status, out, err) = self.run(line);
        assert_eq!((status, err.as_str()), (0, ""), "{line}");
        out
    }

    fn json(&self, line: &str) -> Vec<Value> {
        self.output(line).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Also returns the second word of each of its first lines.
    fn start<const N: usize>(&self, line: &str) -> (Running, [String; N]) {
        let mut running =
            Running(self.command(line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut lines = BufReader::new(running.0.stdout.as_mut().unwrap()).lines();
        let words = [(); N].map(|()| lines.next().unwrap().unwrap().split(' ').nth(1).unwrap().to_owned());
        (running, words)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
