//! The built-in functions, which are themselves written in the kernel language.

use std::sync::{Arc, LazyLock};

use super::check::{self, Functions};
use super::{Function, Text, parser};

/// A name that starts with `_` is visible only to the crate's own kernels.
pub(super) static LIBRARY: LazyLock<Functions> = LazyLock::new(|| {
    let mut functions = Functions::default();
    let mut add = |source: &str, is_componentwise: bool| {
        let checked = parser::parse(source, 0)
            .and_then(|items| check::library(&items, is_componentwise, &mut functions));
        if let Err(diagnostic) = checked {
            panic!("the built-in library is faulty: {}", Text::new("library", source).error(diagnostic));
        }
    };
    add(include_str!("../../shaders/builtins/common.glsl"), true);
    add(include_str!("../../shaders/builtins/exponential.glsl"), true);
    add(include_str!("../../shaders/builtins/trigonometry.glsl"), true);
    add(include_str!("../../shaders/builtins/elements.glsl"), true);
    add(include_str!("../../shaders/builtins/borders.glsl"), true);
    add(include_str!("../../shaders/builtins/vectors.glsl"), false);
    for width in ["float", "vec2", "vec3", "vec4"] {
        add(&include_str!("../../shaders/builtins/geometry.glsl").replace("genType", width), false);
    }
    functions
});

/// The first function of this name in the library.
pub(crate) fn library_function(name: &str) -> Arc<Function> {
    LIBRARY[name][0].function.clone()
}
