//! Reads and writes the numbers and strings in records and pages. The layout is private to the process.

#[derive(Clone, Debug)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (head, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*head)
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    #[inline]
    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    #[inline]
    pub fn f64(&mut self) -> Option<f64> {
        self.array().map(f64::from_le_bytes)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        let length = match self.array()? {
            [u8::MAX] => usize::try_from(self.u64()?).ok()?,
            [short] => short.into(),
        };
        str::from_utf8(self.take(length)?).ok()
    }
}

pub(super) fn write_text(bytes: &mut Vec<u8>, text: &str) {
    let short = u8::try_from(text.len()).unwrap_or(u8::MAX);
    bytes.push(short);
    if short == u8::MAX {
        bytes.extend((text.len() as u64).to_le_bytes());
    }
    bytes.extend(text.as_bytes());
}
