//! The GLSL ES 1.00 functions that stand in for what that language lacks.

use std::sync::LazyLock;

/// Each function's name and text. A blank line ends a function, and each follows those it calls.
static FUNCTIONS: LazyLock<Vec<(&'static str, String)>> = LazyLock::new(|| {
    let files =
        [include_str!("../../shaders/es2/integers.glsl"), include_str!("../../shaders/es2/floats.glsl")];
    let lines: Vec<&str> = files.iter().flat_map(|file| file.lines().chain([""])).collect();
    (lines.split(|line| line.is_empty()))
        .filter_map(|paragraph| {
            let code: Vec<&str> =
                paragraph.iter().copied().filter(|line| !line.trim().starts_with("//")).collect();
            let name = code.first()?.split([' ', '(']).nth(1)?;
            Some((name, code.join("\n") + "\n"))
        })
        .collect()
});

/// The functions that `main` calls, directly or not. Leaving the rest out keeps compiling quick.
pub(super) fn needed_by(main: &str) -> String {
    let mut needed = String::new();
    for (name, text) in FUNCTIONS.iter().rev() {
        let call = format!("{name}(");
        if main.contains(&call) || needed.contains(&call) {
            needed.insert_str(0, text);
        }
    }
    needed
}
