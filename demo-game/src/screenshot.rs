//! Saves the window as a PNG.

use std::path::Path;

use anyhow::Context;
use image::{DynamicImage, ImageFormat, RgbaImage};
use macroquad::texture::get_screen_data;

/// macroquad's own `export_png` panics on a path that cannot be written.
pub fn save(path: &Path) -> anyhow::Result<()> {
    let screen = get_screen_data();
    let image = RgbaImage::from_raw(screen.width.into(), screen.height.into(), screen.bytes)
        .context("cannot read the window's pixels")?;
    // OpenGL's rows run upward, and its alpha is whatever blending left there.
    let image = DynamicImage::from(image).flipv().into_rgb8();
    image.save_with_format(path, ImageFormat::Png).with_context(|| format!("cannot write {}", path.display()))
}
