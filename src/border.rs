//! What a kernel reads outside an array.

use half::f16;

use crate::element::{Component, ElementType};
use crate::error::{Error, Result};

/// What a read outside an array gives, shown here for a row `a b c d`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Border {
    /// The nearest element: `a a | a b c d | d d`. SciPy's `nearest`.
    #[default]
    Clamp,
    /// The array repeats: `c d | a b c d | a b`. SciPy's `wrap`.
    Wrap,
    /// Reflected about the edge: `b a | a b c d | d c`. SciPy's `reflect`.
    Reflect,
    /// Reflected about the last element: `c b | a b c d | c b`. SciPy's `mirror`.
    Mirror,
    /// This value in every component, rounded and saturated to the element type.
    Constant(f64),
    /// These components, for `[f32; N]` and [`Rgba8`](crate::Rgba8) elements.
    Color([f32; 4]),
}

impl Border {
    /// The stored form of each component outside an array of `element`, for the borders that fill.
    pub(crate) fn fill(self, element: ElementType) -> Result<Option<[u32; 4]>> {
        let values = match self {
            Self::Constant(value) => [value; 4],
            Self::Color(color) if element.width > 1 => color.map(f64::from),
            Self::Color(_) => {
                let problem = format!("needs vector elements; use Border::Constant for {element}");
                return Err(Error::argument("Border::Color", problem));
            }
            _ => return Ok(None),
        };
        Ok(Some(values.map(|value| stored_form(value, element.component))))
    }

    /// The border of an array whose elements are `gain` times those of one that holds `element`.
    pub(crate) fn scaled(self, element: ElementType, gain: f64) -> Result<Self> {
        let value = |stored: u32| match element.component {
            Component::F32 => f32::from_bits(stored).into(),
            Component::F16 => f16::from_bits(stored as u16).to_f64(),
            Component::U32 => stored.into(),
            Component::Unorm8 => f64::from(stored) / 255.0,
            _ => f64::from(stored as i32),
        };
        Ok(match self.fill(element)? {
            Some(fill) if element.width > 1 => Self::Color(fill.map(|stored| (value(stored) * gain) as f32)),
            Some(fill) => Self::Constant(value(fill[0]) * gain),
            None => self,
        })
    }
}

fn stored_form(value: f64, component: Component) -> u32 {
    let (lo, hi) = component.narrow_range().unwrap_or((i32::MIN, i32::MAX));
    let saturate = |value: f64| (value.round_ties_even() as i32).clamp(lo, hi) as u32;
    match component {
        Component::F32 => (value as f32).to_bits(),
        Component::F16 => f16::from_f64(value).to_bits().into(),
        Component::U32 => value.round_ties_even() as u32,
        Component::Bool => (value != 0.0).into(),
        Component::Unorm8 => saturate(value * 255.0),
        _ => saturate(value),
    }
}
