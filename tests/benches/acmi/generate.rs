//! Recordings of any length.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub const HEADER: &str = "FileType=text/acmi/tacview\nFileVersion=2.2\n0,ReferenceTime=2026-01-01T00:00:00Z\n\
    0,ReferenceLongitude=36\n0,ReferenceLatitude=37\n";

/// The middle, the spread and the decimals of each of the nine fields.
const FIELDS: [(f64, f64, i32); 9] = [
    (4.9, 0.1, 7),
    (4.9, 0.1, 7),
    (3000.0, 2000.0, 2),
    (0.0, 120.0, 1),
    (0.0, 20.0, 1),
    (180.0, 180.0, 1),
    (90_000.0, 9000.0, 2),
    (-56_000.0, 9000.0, 2),
    (180.0, 180.0, 1),
];

/// Shaped like a DCS dogfight: five lines a frame and 43 bytes a line. A third each have 9, 5 and 3
/// fields, of which one in seven is empty, and a shell or a flare comes and goes every 120 lines.
pub fn sortie(path: &Path, bytes: usize) {
    let (mut out, mut random) = (BufWriter::new(File::create(path).unwrap()), Pcg64Mcg::seed_from_u64(7));
    let (mut text, mut written, mut newest) = (HEADER.as_bytes().to_vec(), 0, 40_u64);
    for frame in 0.. {
        writeln!(text, "#{}", f64::from(frame * 6) / 100.0).unwrap();
        for _ in 0..random.random_range(1..=9) {
            let (mut id, places) = match random.random_range(0..100) {
                0..31 => (0x101 + 0x100 * random.random_range(0..8), &[0, 1, 2, 3, 4, 5, 6, 7, 8][..]),
                31..68 => (0x1001 + 0x100 * random.random_range(0..20), &[0, 1, 2, 6, 7][..]),
                _ => (0x300_0001 + 0x100 * (newest - random.random_range(0..40)), &[0, 1, 2][..]),
            };
            let is_new = places.len() == 3 && random.random_ratio(1, 39);
            if is_new {
                newest += 1;
                id = 0x300_0001 + 0x100 * newest;
                writeln!(text, "-{:x}", id - 0x100 * 40).unwrap();
            }
            write!(text, "{id:x},T=").unwrap();
            for (middle, spread, decimals) in places.iter().map(|&place| FIELDS[place]) {
                if is_new || !random.random_ratio(1, 7) {
                    let (number, scale) =
                        (middle + random.random_range(-spread..spread), 10_f64.powi(decimals));
                    write!(text, "{}", (number * scale).round() / scale).unwrap();
                }
                text.push(b'|');
            }
            text.pop();
            if is_new {
                text.extend(b",Type=Projectile+Shell,Name=M61_20_HE,Color=Blue,Coalition=Enemies,Country=us");
            }
            text.push(b'\n');
        }
        out.write_all(&text).unwrap();
        written += text.drain(..).len();
        if written >= bytes {
            return out.flush().unwrap();
        }
    }
}

/// One frame of so many aircraft, which all turn and all update at 10 Hz.
pub fn flight(count: u32, tick: u32) -> String {
    let time = f64::from(tick) / 10.0;
    let lines = (1..=count).map(|id| {
        let turn = time / 20.0 + f64::from(id);
        let (lon, lat, yaw) = (5.0 + turn.cos() / 10.0, 5.0 + turn.sin() / 10.0, turn.to_degrees() % 360.0);
        format!("{id:x},T={lon:.7}|{lat:.7}|{:.2}|{:.1}|2|{yaw:.1}\n", 3000.0 + time, turn.sin() * 60.0)
    });
    format!("#{time}\n{}", lines.collect::<String>())
}
