//! Finds motion in a stream of frames, on a worker thread. While one frame is computed, the next
//! goes up and the one before comes down.
//!
//! The camera is simulated: a bright square that crosses a noisy background.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};
use std::time::Instant;

use glarray::{Border, Context, GpuArray, ReadBack, Result};

const SHAPE: [usize; 2] = [480, 640];
/// Cameras pad their rows.
const STRIDE: usize = 704;
const FRAMES: usize = 120;
/// Frames whose results have been asked for but not yet waited for.
const IN_FLIGHT: usize = 2;

fn capture(number: usize) -> Vec<u8> {
    let (rows, columns) = (200..280, 4 * number..4 * number + 80);
    let pixel = |k: usize| {
        let noise = ((k + 977 * number) as u32).wrapping_mul(0x9e37_79b9) >> 28;
        noise as u8 + if rows.contains(&(k / STRIDE)) && columns.contains(&(k % STRIDE)) { 200 } else { 40 }
    };
    (0..SHAPE[0] * STRIDE).map(pixel).collect()
}

/// For each frame after the first, sends the mean column of the pixels that changed.
fn detect(frames: Receiver<Vec<u8>>, positions: Sender<usize>) -> Result<()> {
    // A context stays on the thread that made it.
    let ctx = Context::new()?;
    let report = |job: ReadBack<bool>| -> Result<()> {
        let moved = job.view()?.iter().enumerate().filter(|(_, moved)| **moved);
        let (count, columns) = moved.fold((0, 0), |(count, sum), (k, _)| (count + 1, sum + k % SHAPE[1]));
        let _ = positions.send(columns / count.max(1));
        Ok(())
    };
    let (mut previous, mut jobs) = (None, VecDeque::new());
    for frame in frames {
        let smooth = ctx.gaussian_blur(&ctx.upload_strided(&frame, &SHAPE, STRIDE)?, 1.0, Border::Reflect)?;
        smooth.eval()?;
        if let Some(before) = previous.replace(smooth.clone()) {
            let moved: GpuArray<bool> =
                ctx.expr("abs(now - before) > 40").arg("now", smooth).arg("before", before).run()?;
            jobs.push_back(moved.start_read()?);
        }
        jobs.drain(..jobs.len().saturating_sub(IN_FLIGHT)).try_for_each(report)?;
    }
    jobs.into_iter().try_for_each(report)
}

fn main() -> Result<()> {
    let ((camera, frames), (positions, results)) = (sync_channel(IN_FLIGHT), channel());
    let (start, worker) = (Instant::now(), std::thread::spawn(|| detect(frames, positions)));
    // Sending fails only if the worker has, and then `join` gives its error.
    let _ = (0..FRAMES).try_for_each(|number| camera.send(capture(number)));
    drop(camera);
    worker.join().expect("the worker does not panic")?;
    for (number, column) in (1..).zip(results).step_by(20) {
        println!("frame {number:3}: motion around column {column}");
    }
    println!("{FRAMES} frames of {SHAPE:?} at {:.0} a second", FRAMES as f64 / start.elapsed().as_secs_f64());
    Ok(())
}
