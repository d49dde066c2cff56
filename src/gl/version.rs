//! Which GL a context is: ES or desktop, how new, and with which extensions.

use std::borrow::Cow;

use glow::HasContext;

#[derive(Clone, Copy)]
pub(super) struct Version<'a>(pub &'a glow::Context);

impl Version<'_> {
    pub const NEVER: (u32, u32) = (u32::MAX, 0);

    pub fn is_desktop(self) -> bool {
        !self.0.version().is_embedded
    }

    /// Whether it is at least the one of these versions that is of its own kind.
    pub fn reaches(self, es: (u32, u32), desktop: (u32, u32)) -> bool {
        let version = self.0.version();
        (version.major, version.minor) >= if version.is_embedded { es } else { desktop }
    }

    // Inlined at each of its many uses, it would add kilobytes to a program.
    #[inline(never)]
    pub fn has(self, extension: &str) -> bool {
        self.0.supported_extensions().contains(extension)
    }

    /// GLSL ES as this context can compile it. Lines keep their numbers.
    pub fn translate(self, source: &str, stage: u32) -> Cow<'_, str> {
        let (first, rest) = source.split_once('\n').unwrap_or((source, ""));
        let number = first.strip_prefix("#version").and_then(|text| text.split_whitespace().next());
        let reads = |extension: &str| !self.is_desktop() || self.has(extension);
        let header = match number {
            Some("310") if !reads("GL_ARB_ES3_1_compatibility") => "#version 430 core",
            Some("300") if !reads("GL_ARB_ES3_compatibility") => "#version 330 core",
            None if self.is_desktop() && !source.contains("#version") => {
                return self
                    .translate(&format!("#version 100\n#line 1\n{source}"), stage)
                    .into_owned()
                    .into();
            }
            Some("100") if !reads("GL_ARB_ES2_compatibility") => match stage {
                glow::VERTEX_SHADER => "#version 330 core\n#define attribute in\n#define varying out",
                _ => include_str!("../../shaders/es2/on_desktop.glsl"),
            },
            _ => return source.into(),
        };
        format!("{header}\n#line 2\n{rest}").into()
    }
}
