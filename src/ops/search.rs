//! Binary search, within a kernel.

use crate::lang::Source;
use crate::runtime::Argument;

const SEARCH: &str = "
    int found = 0;
    for (int step = steps - 1; step >= 0; step--) {
        int at = found + (1 << step) - 1;
        if (at < LENGTH && IS_BEFORE) found = at + 1;
    }";

/// A kernel in which `SEARCH` leaves in `found` how many of the first `length` elements of a sorted
/// list satisfy `is_before`, a condition on the index `at`. It needs the argument from [`search_steps`].
#[track_caller]
pub(super) fn searching(body: &'static str, length: &'static str, is_before: &'static str) -> Source {
    Source::internal(body, &[("SEARCH", SEARCH), ("LENGTH", length), ("IS_BEFORE", is_before)])
}

pub(super) fn search_steps(length: usize) -> (&'static str, Argument) {
    ("steps", Argument::Count(length.max(1).ilog2() as usize + 1))
}
