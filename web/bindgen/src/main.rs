//! `wasm-bindgen --target web`, without the minutes that installing that command takes.

use anyhow::bail;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> anyhow::Result<()> {
    let [_, module, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        bail!("usage: motionsync-bindgen MODULE.wasm FOLDER NAME");
    };
    Bindgen::new().input_path(module).out_name(name).web(true)?.typescript(true).generate(folder)
}
