//! An app's own GL context.

use std::sync::LazyLock;

use khronos_egl as egl;

static EGL: LazyLock<egl::DynamicInstance<egl::EGL1_4>> = LazyLock::new(|| {
    let path = std::env::var_os("GLARRAY_EGL_LIBRARY").unwrap_or("libEGL.so.1".into());
    // SAFETY: the library is libEGL.
    unsafe { egl::DynamicInstance::<egl::EGL1_4>::load_required_from_filename(path) }.unwrap()
});

/// Current from when it is made.
pub struct Host {
    display: egl::Display,
    context: egl::Context,
}

impl Host {
    pub fn es() -> Self {
        // The crate has found a display that works, and leaves it initialised.
        let ctx = glarray::Context::new().unwrap();
        let display = EGL.get_current_display().unwrap();
        drop(ctx);
        let wanted = [egl::SURFACE_TYPE, 0, egl::RENDERABLE_TYPE, egl::OPENGL_ES2_BIT, egl::NONE];
        let config = EGL.choose_first_config(display, &wanted).unwrap().unwrap();
        EGL.bind_api(egl::OPENGL_ES_API).unwrap();
        let context =
            EGL.create_context(display, config, None, &[egl::CONTEXT_CLIENT_VERSION, 2, egl::NONE]).unwrap();
        EGL.make_current(display, None, None, Some(context)).unwrap();
        Self { display, context }
    }

    pub fn is_current(&self) -> bool {
        EGL.get_current_context() == Some(self.context)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if self.is_current() {
            EGL.make_current(self.display, None, None, None).unwrap();
        }
        EGL.destroy_context(self.display, self.context).unwrap();
    }
}
