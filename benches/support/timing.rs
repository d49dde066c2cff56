//! The timing method that every benchmark shares.

use std::time::{Duration, Instant};

/// Short work is repeated until one sample takes this long.
const SAMPLE: Duration = Duration::from_millis(10);

/// Milliseconds for one `work`: the median of 7 samples after 2 warm-ups. Each sample ends with
/// `wait`, which must block until the work is complete.
pub fn milliseconds(mut work: impl FnMut(), mut wait: impl FnMut()) -> f64 {
    let mut sample = |repeats: u32| {
        let start = Instant::now();
        (0..repeats).for_each(|_| work());
        wait();
        start.elapsed() / repeats
    };
    sample(1);
    let repeats = (SAMPLE.as_nanos() / sample(1).as_nanos().max(1)).clamp(1, 500) as u32;
    let mut samples: Vec<Duration> = (0..7).map(|_| sample(repeats)).collect();
    samples.sort();
    samples[3].as_secs_f64() * 1e3
}

/// Whether a row's name holds one of the words on the command line, or there are none.
pub fn is_selected(name: &str) -> bool {
    let words: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    words.is_empty() || words.iter().any(|word| name.contains(word))
}

/// Values from 0 to 1 that no branch predictor or compiler can guess.
pub fn values(len: usize) -> Vec<f32> {
    (0..len as u32).map(|k| (k.wrapping_mul(0x9e37_79b9) >> 8) as f32 / (1 << 24) as f32).collect()
}
