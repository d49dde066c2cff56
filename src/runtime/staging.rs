//! Large transfers through buffers that stay mapped. Threads fill or empty one while the GPU copies
//! the other.
//!
//! That is many times quicker than some drivers' own path, and slower than others'. So the first
//! transfers of each size take turns, and the quicker way is kept.

use std::cell::RefCell;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::Device;
use super::pool::Pooled;
use crate::error::{Error, Result};
use crate::gl::{Buffer, Current, Usage};
use crate::layout::{Layout, Strip};

/// Each class of size: the least bytes of a transfer, and the bytes of each buffer.
const CLASSES: [(usize, usize); 2] = [(4 << 20, 2 << 20), (32 << 20, 16 << 20)];
/// Whether each trial is staged. A program that makes one or two transfers allocates nothing.
const TRIALS: [bool; 4] = [false, false, true, true];
/// Less is not worth starting a thread for, and more threads than this only share the memory bus.
const BYTES_PER_THREAD: usize = 1 << 20;
const MAX_THREADS: usize = 8;

pub(super) type Ring = [Buffer; 2];

/// What is known about one direction and class.
#[derive(Default)]
struct Route {
    trials_run: usize,
    /// The best bytes a second, direct and staged.
    rates: [f64; 2],
    /// After the trials, present only if staging won.
    ring: Option<Ring>,
}

/// For read-backs and for uploads.
#[derive(Default)]
pub(super) struct Staging(RefCell<[[Route; CLASSES.len()]; 2]>);

impl Staging {
    /// Tells whether there were any buffers. A route that loses its own goes direct.
    pub fn free(&self, gl: &Current) -> bool {
        let routes = &mut *self.0.borrow_mut();
        let rings = routes.iter_mut().flatten().flat_map(|route| route.ring.take());
        rings.flatten().map(|buffer| gl.delete_buffer(buffer)).count() > 0
    }
}

impl Device {
    /// Calls `transfer`, with buffers if it is to be staged.
    pub(super) fn by_best_route(
        &self,
        gl: &Current,
        is_upload: bool,
        bytes: usize,
        transfer: impl FnOnce(Option<&mut Ring>) -> Result<()>,
    ) -> Result<()> {
        // A software driver's own path is one copy, and a memory limit has no room for the buffers.
        let may_stage = self.gl.caps.has_persistent_mappings
            && !self.info.is_software
            && self.pool.borrow().limit.is_none();
        let Some(class) = CLASSES.iter().rposition(|class| may_stage && bytes >= class.0) else {
            return transfer(None);
        };
        let route = &mut self.staging.0.borrow_mut()[usize::from(is_upload)][class];
        let Some(&is_staged) = TRIALS.get(route.trials_run) else { return transfer(route.ring.as_mut()) };
        gl.finish()?;
        if is_staged && route.ring.is_none() {
            route.ring = ring(gl, CLASSES[class].1, is_upload)?;
        }
        let (start, is_staged) = (Instant::now(), route.ring.is_some());
        transfer(route.ring.as_mut())?;
        gl.finish()?;
        let rate = &mut route.rates[usize::from(is_staged)];
        *rate = rate.max(bytes as f64 / start.elapsed().as_secs_f64());
        route.trials_run += 1;
        if route.trials_run == TRIALS.len() {
            let [direct, staged] = route.rates.map(|rate| (rate / 1e6) as u64);
            route
                .ring
                .take_if(|_| staged <= direct)
                .into_iter()
                .flatten()
                .for_each(|buffer| gl.delete_buffer(buffer));
            let what = if is_upload { "uploads" } else { "read-backs" };
            log::debug!("{what} of {bytes} bytes: {direct} MB/s direct, {staged} MB/s staged");
        }
        Ok(())
    }
}

/// `None` if there is no room for it.
fn ring(gl: &Current, bytes: usize, is_upload: bool) -> Result<Option<Ring>> {
    match [(); 2].map(|()| gl.create_buffer(bytes, Usage::Staging { is_upload })) {
        [Ok(first), Ok(second)] if first.mapped().and(second.mapped()).is_some() => Ok(Some([first, second])),
        made => {
            let is_lost = made.iter().any(|buffer| matches!(buffer, Err(Error::ContextLost)));
            made.into_iter().flatten().for_each(|buffer| gl.delete_buffer(buffer));
            if is_lost { Err(Error::ContextLost) } else { Ok(None) }
        }
    }
}

pub(super) fn upload(
    gl: &Current,
    ring: &mut Ring,
    textures: &Pooled,
    layout: Layout,
    bytes: &[u8],
) -> Result<()> {
    for (turn, strip) in layout.strips(ring[0].bytes).enumerate() {
        let buffer = &mut ring[turn % 2];
        gl.wait_for(buffer)?;
        let texels = buffer.writable().expect("a ring is mapped");
        copy_rows(
            texels,
            &bytes[strip.bytes.clone()],
            [strip.texel_row(), strip.row()],
            strip.page.rect.height,
        );
        gl.write_from_buffer(textures.layer(&strip.page), strip.page.rect, buffer, 0);
        gl.fence(buffer)?;
    }
    Ok(())
}

pub(super) fn read(
    gl: &Current,
    ring: &Ring,
    textures: &Pooled,
    layout: Layout,
    bytes: &mut [u8],
) -> Result<()> {
    let mut take = |(strip, buffer): (Strip, &Buffer)| {
        gl.wait_for(buffer)?;
        let texels = buffer.mapped().expect("a ring is mapped");
        copy_rows(
            &mut bytes[strip.bytes.clone()],
            texels,
            [strip.row(), strip.texel_row()],
            strip.page.rect.height,
        );
        Ok(())
    };
    let mut on_its_way = None;
    for (strip, buffer) in layout.strips(ring[0].bytes).zip(ring.iter().cycle()) {
        gl.start_reading(textures.layer(&strip.page), strip.page.rect, buffer, 0)?;
        gl.fence(buffer)?;
        on_its_way.replace((strip, buffer)).map(&mut take).transpose()?;
    }
    on_its_way.map_or(Ok(()), take)
}

/// Copies `rows` rows that start these many bytes apart in `to` and `from`, without their padding.
fn copy_rows(to: &mut [u8], from: &[u8], [to_row, from_row]: [usize; 2], rows: usize) {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let row = to_row.min(from_row);
    let threads = (rows * row / BYTES_PER_THREAD).clamp(1, MAX_THREADS.min(*CORES));
    let share = rows.div_ceil(threads);
    let shares =
        Mutex::new(to[..rows * to_row].chunks_mut(share * to_row).zip(from.chunks(share * from_row)));
    let next = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((to, from)) = next() {
            let run = if to_row == from_row { [to.len(); 3] } else { [to_row, from_row, row] };
            to.chunks_mut(run[0])
                .zip(from.chunks(run[1]))
                .for_each(|(to, from)| to[..run[2]].copy_from_slice(&from[..run[2]]));
        }
    };
    std::thread::scope(|scope| {
        // If a thread cannot be started, the others take its share.
        (1..threads).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
}
