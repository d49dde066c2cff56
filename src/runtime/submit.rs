//! Handing a program's work to the GPU so that none of it is lost unseen.

use super::Device;
use super::pool::Lease;
use super::programs::Linked;
use crate::error::{Error, Result};
use crate::gl::{Current, Layer, Output, Work};
use crate::layout::Rect;

/// The least columns and rows worth a draw of their own.
const DRAW_GRAIN: [usize; 2] = [8, 4];

impl Device {
    /// Runs the program in use, in as many submissions as its operations for each texel call for.
    /// `prepare` is told of each piece before it runs.
    pub(super) fn submit(
        &self,
        gl: &Current,
        linked: &Linked,
        work: Work,
        per_texel: u64,
        mut prepare: impl FnMut(Rect),
    ) -> Result<()> {
        for region in self.pace.pieces(work.region, work.group.unwrap_or(DRAW_GRAIN), per_texel) {
            self.pace.spend(gl, per_texel.saturating_mul(region.texels() as u64));
            prepare(region);
            let piece = Work { region, ..work };
            let run = || self.recorder.record(gl, linked, || gl.run(piece));
            if linked.is_proven.get() { run()? } else { prove(gl, linked, piece, run)? }
        }
        Ok(())
    }

    /// Follows the last submission that writes `targets`.
    pub(super) fn end_pass<Kind>(&self, gl: &Current, targets: &[Lease<Kind>]) -> Result<()> {
        targets.iter().for_each(|target| target.mark_written(gl));
        self.count(|stats| stats.passes += 1);
        self.pace.after_pass(gl, self.stats().passes)
    }
}

/// Some drivers link a program that they cannot run, and then skip its draws with no error; so a
/// first run must be seen to overwrite a mark.
fn prove(gl: &Current, linked: &Linked, work: Work, run: impl Fn() -> Result<()>) -> Result<()> {
    let has_run = match work.output {
        Output::Buffers(buffers) => gl.sets_header(buffers[0], run)?,
        Output::Layers(targets) => overwrites_a_texel(gl, targets[0], work.region, run)?,
    };
    gl.check("running a new program")?;
    linked.is_proven.set(has_run);
    let dropped = "it dropped a pass without reporting an error; the kernel may be too large for the device";
    if has_run { Ok(()) } else { Err(Error::Driver(dropped.into())) }
}

fn overwrites_a_texel(
    gl: &Current,
    target: Layer,
    region: Rect,
    run: impl Fn() -> Result<()>,
) -> Result<bool> {
    let extent = target.texture.extent;
    let target = Layer { index: target.index + region.y / extent.height, ..target };
    let (texel, channels) = (
        Rect { y: region.y % extent.height, width: 1, height: 1, ..region },
        extent.format.texel_bytes() / 4,
    );
    // The right result may equal one mark, but not both.
    for mark in [[0x5a3c_96e1_u32; 4], [0x2b7d_41c8; 4]] {
        let mut found = [0u32; 4];
        gl.write_texels(target, texel, bytemuck::cast_slice(&mark[..channels]));
        run()?;
        gl.read_texels(target, texel, bytemuck::cast_slice_mut(&mut found[..channels]))?;
        if found[..channels] != mark[..channels] {
            return Ok(true);
        }
    }
    Ok(false)
}
