//! Writes CSV rows, and escapes text that a spreadsheet would run as a formula.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use sync_core::DataTime;
use sync_core::acmi::{Object, Timeline, Transform, Units};

use crate::text;

const FIXED_COLUMNS: [&str; 12] =
    ["time", "id", "life", "lon", "lat", "alt", "roll", "pitch", "yaw", "u", "v", "heading"];
/// These come last, and only if the clock restarts, so that no other column moves.
const EPISODE_COLUMNS: [&str; 2] = ["episode", "episode_time"];

/// What the columns hold.
pub(super) struct Layout {
    pub properties: Vec<String>,
    pub episodes: usize,
    pub units: Units,
}

#[derive(Clone, Copy)]
pub(super) enum Destination {
    Program,
    Terminal,
}

pub(super) struct Table {
    csv: csv::Writer<Box<dyn Write>>,
    layout: Layout,
    destination: Destination,
    cell: String,
    rows: u64,
}

impl Table {
    pub fn new(out: Box<dyn Write>, layout: Layout, destination: Destination) -> io::Result<Self> {
        let mut csv = csv::WriterBuilder::new().buffer_capacity(64 << 10).from_writer(out);
        let names = FIXED_COLUMNS.into_iter().chain(layout.properties.iter().map(String::as_str));
        let names = names.chain(EPISODE_COLUMNS.into_iter().filter(|_| layout.episodes > 1));
        csv.write_record(names.map(|name| escape_cell(name, destination).into_owned())).map_err(as_io)?;
        Ok(Self { csv, layout, destination, cell: String::new(), rows: 0 })
    }

    pub fn add(&mut self, at: DataTime, object: &Object, timeline: &Timeline) -> io::Result<()> {
        let Some(Transform { lon, lat, alt, roll, pitch, yaw, u, v, heading, .. }) = object.transform else {
            return Ok(());
        };
        self.write(at.as_secs())?;
        self.write(format_args!("{:x}", object.id))?;
        self.write(object.life)?;
        let alt = self.layout.units.altitude(alt);
        for number in [Some(lon), Some(lat), Some(alt), roll, pitch, yaw, u, v, heading] {
            match number {
                // Adding the reference point leaves noise in the last digits. This keeps a hundredth of a millimetre.
                Some(number) if number.abs() < 1e5 => self.write((number * 1e10).round() / 1e10 + 0.0)?,
                Some(number) => self.write(number)?,
                None => self.write("")?,
            }
        }
        self.rows += 1;
        for key in &self.layout.properties {
            let value = escape_cell(object.properties.get(key).unwrap_or_default(), self.destination);
            self.csv.write_field(&*value).map_err(as_io)?;
        }
        if self.layout.episodes > 1 {
            let episode = timeline.episode_of(object.life);
            self.write(episode.number)?;
            self.write(episode.source_time(at).as_secs())?;
        }
        self.csv.write_record(None::<&str>).map_err(as_io)
    }

    /// Returns the number of rows.
    pub fn finish(mut self) -> io::Result<u64> {
        self.csv.flush().map(|()| self.rows)
    }

    fn write(&mut self, value: impl Display) -> io::Result<()> {
        self.cell.clear();
        _ = write!(self.cell, "{value}");
        self.csv.write_field(&self.cell).map_err(as_io)
    }
}

/// Escapes a formula, but leaves a negative number as it is.
fn escape_cell(cell: &str, destination: Destination) -> Cow<'_, str> {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && !cell.parse().is_ok_and(f64::is_finite);
    let cell = if is_formula || cell.starts_with(['\t', '\r']) {
        format!("'{cell}").into()
    } else {
        Cow::from(cell)
    };
    match destination {
        Destination::Program => cell,
        Destination::Terminal => text::printable(cell).into(),
    }
}

/// Keeps the error's kind, so that a closed pipe is still recognized.
fn as_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
