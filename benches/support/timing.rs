//! The timing method that every benchmark shares.

use std::time::{Duration, Instant};

/// Short work is repeated until one sample takes this long.
const SAMPLE: Duration = Duration::from_millis(10);

/// Milliseconds for one `work`: after warming up, the median of 7 samples; of 3 from 40 ms, and a
/// single one from 300 ms. Each sample ends with `wait`,
/// which must block until the work is complete.
pub fn milliseconds(mut work: impl FnMut(), mut wait: impl FnMut()) -> f64 {
    let mut sample = |repeats: u32| {
        let start = Instant::now();
        (0..repeats).for_each(|_| work());
        wait();
        start.elapsed() / repeats
    };
    sample(1);
    let once = sample(1);
    let repeats = (SAMPLE.as_nanos() / once.as_nanos().max(1)).clamp(1, 500) as u32;
    let mut samples: Vec<Duration> = match once.as_millis() {
        ..40 => (0..7).map(|_| sample(repeats)).collect(),
        40..300 => vec![once, sample(1), sample(1)],
        _ => vec![once],
    };
    samples.sort();
    samples[samples.len() / 2].as_secs_f64() * 1e3
}

/// Whether a row's name holds every word on the command line that is not a flag or a tier.
/// A word can offer choices, as in `sort|scan`.
pub fn is_selected(name: &str) -> bool {
    let mut words = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-') && word.parse::<glarray::Tier>().is_err());
    words.all(|word| word.split('|').any(|choice| name.contains(choice)))
}

/// Values from 0 to 1 that no branch predictor or compiler can guess.
pub fn values(len: usize) -> Vec<f32> {
    let scramble = |k: u32| (0..3).fold(k, |bits, _| (bits ^ bits >> 15).wrapping_mul(0x9e37_79b9));
    (0..len as u32).map(|k| (scramble(k) >> 8) as f32 / (1 << 24) as f32).collect()
}
