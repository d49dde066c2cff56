//! What the examples share.

use glarray::{GpuArray, Rgba8};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Writes an array of shape `[height, width]` as a PNG.
pub fn save(picture: &GpuArray<Rgba8>, path: &str) -> Outcome {
    let (height, width) = (picture.shape()[0] as u32, picture.shape()[1] as u32);
    image::save_buffer(
        path,
        bytemuck::cast_slice(&picture.to_vec()?),
        width,
        height,
        image::ColorType::Rgba8,
    )?;
    println!("wrote {path}");
    Ok(())
}
