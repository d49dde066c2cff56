//! The levels of OpenGL ES that the crate computes on.

use std::{fmt, str::FromStr};

use crate::error::Error;

/// A way to compute. A device runs its own tier and every lower one, with the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// OpenGL ES 2.0 with no extensions: fragment draws over RGBA8 textures.
    Es2,
    /// OpenGL ES 3.0: fragment draws, four values to a texel.
    Es3,
    /// OpenGL ES 3.1: compute dispatches, four values to a texel.
    Es31,
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Es2 => "es2",
            Self::Es3 => "es3",
            Self::Es31 => "es31",
        })
    }
}

impl FromStr for Tier {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        [Self::Es2, Self::Es3, Self::Es31]
            .into_iter()
            .find(|tier| tier.to_string().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| Error::argument(text, "is not a tier; use es2, es3 or es31"))
    }
}
