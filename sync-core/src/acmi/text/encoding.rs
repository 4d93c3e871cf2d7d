//! Text as people save it: UTF-16, lines that end in CR alone, and Windows code pages.

use std::borrow::Cow;

use chardetng::EncodingDetector;
use encoding_rs::{Decoder, Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The first line and its end fit in this, even in UTF-16.
const HEAD_BYTES: usize = 64;
/// A guess is settled long before it has seen this much, and each new one is slow.
const MOST_EVIDENCE: usize = 16 << 10;

/// Turns a stream into UTF-8, or what claims to be, with lines that end in LF.
pub(super) enum Transcoder {
    Sniffing(Vec<u8>),
    Known { utf16: Option<Decoder>, line_end: u8 },
}

impl Transcoder {
    pub fn convert<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        match self {
            Self::Sniffing(head) => {
                head.extend_from_slice(bytes);
                let is_enough = head.len() >= HEAD_BYTES || head.len() >= 2 && head.contains(&b'\n');
                if is_enough { self.flush() } else { Vec::new() }.into()
            }
            Self::Known { utf16, line_end } => {
                let mut text = Cow::Borrowed(bytes);
                if let Some(decoder) = utf16 {
                    let mut utf8 = String::with_capacity(bytes.len() * 2 + 8);
                    _ = decoder.decode_to_string(bytes, &mut utf8, false);
                    text = utf8.into_bytes().into();
                }
                if *line_end == b'\r' {
                    text.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
                }
                text
            }
        }
    }

    /// Decides on what has come so far, and gives up what was held back for that.
    pub fn flush(&mut self) -> Vec<u8> {
        let Self::Sniffing(held) = self else { return Vec::new() };
        let held = std::mem::take(held);
        let head = &held[..held.len().min(HEAD_BYTES)];
        let utf16 = match head {
            [0xff, 0xfe, ..] | [1..=255, 0, ..] => Some(UTF_16LE),
            [0xfe, 0xff, ..] | [0, 1..=255, ..] => Some(UTF_16BE),
            _ => None,
        };
        let after_cr = head.split(|&byte| byte == b'\r').nth(1).unwrap_or_default();
        let is_cr_alone = !head.contains(&b'\n') && after_cr.iter().any(u8::is_ascii_alphabetic);
        let line_end = if is_cr_alone { b'\r' } else { b'\n' };
        *self = Self::Known { utf16: utf16.map(Encoding::new_decoder_with_bom_removal), line_end };
        self.convert(&held).into_owned()
    }
}

/// Reads lines that are not UTF-8, by a guess that learns from each of them.
pub(super) struct CodePage {
    detector: EncodingDetector,
    evidence: usize,
    guess: &'static Encoding,
}

impl CodePage {
    pub fn new() -> Self {
        Self { detector: EncodingDetector::new(), evidence: 0, guess: WINDOWS_1252 }
    }

    /// The line, and the name of the encoding that it was read in.
    pub fn decode<'a>(&mut self, line: &'a [u8]) -> (Cow<'a, str>, &'static str) {
        let (sound, broken) = line.utf8_chunks().fold((0, 0), |(sound, broken), chunk| {
            let beyond_ascii = chunk.valid().bytes().filter(|byte| !byte.is_ascii()).count();
            (sound + beyond_ascii, broken + chunk.invalid().len())
        });
        if sound > 2 * broken {
            return (String::from_utf8_lossy(line), "UTF-8 with gaps");
        }
        // An accent here and there is too little to go by, and most often Western.
        let is_other_script = line.windows(3).any(|three| three.iter().all(|byte| !byte.is_ascii()));
        if is_other_script && self.evidence < MOST_EVIDENCE {
            let sample = &line[..line.len().min(MOST_EVIDENCE)];
            self.detector.feed(sample, false);
            self.detector.feed(b"\n", false);
            self.evidence += sample.len();
            self.guess = self.detector.guess(None, false);
        }
        (self.guess.decode_without_bom_handling(line).0, self.guess.name())
    }
}
