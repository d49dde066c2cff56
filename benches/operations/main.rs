//! Times every operation through the public API, on each tier, beside its floor and a CPU peer.
//!
//! `cargo bench -- WORD..` runs the rows whose names hold all the words; `es2`, `es3` and `es31`
//! choose tiers. Rows appear as they are measured, and then again with the worst gaps first.

mod case;
mod flat;
mod shaped;
mod special;
mod table;
#[path = "../support/timing.rs"]
mod timing;

use glarray::Result;

use crate::case::{Case, Sample};
use crate::table::Table;

/// 10^3, 10^5 and 10^7 elements.
const SIZES: [&[usize]; 3] = [&[25, 40], &[250, 400], &[2500, 4000]];
/// Primes, thin matrices, a colour picture, and short rows of odd length.
const AWKWARD: [&[usize]; 5] =
    [&[3163, 3167], &[1_000_000, 3], &[3, 1_000_000], &[1080, 1920, 3], &[149_251, 67]];

fn rows<T: Sample>(table: &Table) {
    for shape in SIZES.into_iter().chain(AWKWARD) {
        let case = Case::<T>::new(table, shape);
        shaped::rows(&case);
        if SIZES.contains(&shape) {
            flat::rows(&case);
        }
    }
}

fn main() -> Result<()> {
    let table = Table::new()?;
    rows::<f32>(&table);
    rows::<u8>(&table);
    rows::<i32>(&table);
    special::rows(&table);
    table.print_worst_first();
    Ok(())
}
