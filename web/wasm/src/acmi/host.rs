//! What the worker lends to the module: the input, a store for pages, and a clock.

use std::io::{self, Read, Seek, SeekFrom, Write};

use sync_core::acmi::PageStore;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../acmi/host.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = readInput)]
    fn read_input(position: f64, into: &mut [u8]) -> Result<usize, Thrown>;
    #[wasm_bindgen(js_name = writeOutput)]
    fn write_output(bytes: &[u8]);
    #[wasm_bindgen(catch, js_name = putPage)]
    fn put_page(key: f64, page: &[u8]) -> Result<(), Thrown>;
    #[wasm_bindgen(catch, js_name = getPage)]
    fn get_page(key: f64) -> Result<Vec<u8>, Thrown>;
    #[wasm_bindgen(js_name = discardPage)]
    fn discard_page(key: f64);
    pub fn milliseconds() -> f64;

    type Thrown;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Thrown) -> Option<String>;
}

impl From<Thrown> for io::Error {
    fn from(thrown: Thrown) -> Self {
        Self::other(thrown.message().unwrap_or_default())
    }
}

pub struct Input {
    pub position: u64,
    pub size: u64,
}

impl Read for Input {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = read_input(self.position as f64, into)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Input {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

pub struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write_output(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Store;

impl PageStore for Store {
    fn put(&mut self, key: u64, page: &[u8]) -> io::Result<()> {
        Ok(put_page(key as f64, page)?)
    }

    fn get(&mut self, key: u64) -> io::Result<Vec<u8>> {
        Ok(get_page(key as f64)?)
    }

    fn discard(&mut self, key: u64) {
        discard_page(key as f64);
    }
}
