//! Handing a program's work to the GPU so that none of it is lost unseen.

use super::Device;
use super::pool::Pooled;
use super::programs::Linked;
use crate::error::{Error, Result};
use crate::gl::{Current, Work};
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
    pub(super) fn end_pass(&self, gl: &Current, targets: &[Pooled]) -> Result<()> {
        targets.iter().for_each(|target| target.mark_written(gl));
        self.count(|stats| stats.passes += 1);
        self.pace.after_pass(gl, self.stats().passes)
    }
}

/// Some drivers link a program that they cannot run, and then skip its draws with no error; so a
/// first run must be seen to overwrite a marked texel.
fn prove(gl: &Current, linked: &Linked, work: Work, run: impl Fn() -> Result<()>) -> Result<()> {
    let (target, texel) = (work.targets[0], Rect { width: 1, height: 1, ..work.region });
    let channels = target.texture.extent.format.texel_bytes() / 4;
    // The right result may equal one mark, but not both.
    for mark in [[0x5a3c_96e1_u32; 4], [0x2b7d_41c8; 4]] {
        let mut found = [0u32; 4];
        gl.write_texels(target, texel, bytemuck::cast_slice(&mark[..channels]));
        run()?;
        gl.read_texels(target, texel, bytemuck::cast_slice_mut(&mut found[..channels]))?;
        gl.check("running a new program")?;
        if found[..channels] != mark[..channels] {
            linked.is_proven.set(true);
            return Ok(());
        }
    }
    Err(Error::Driver(
        "it dropped a pass without reporting an error; the kernel may be too large for the device".into(),
    ))
}
