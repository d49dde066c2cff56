//! An EGL context with no window.

use std::cell::Cell;

use khronos_egl as egl;

use super::exit::Visit;
use super::library::Library;
use crate::error::{Error, Result};
use crate::gl::Platform;
use crate::tier::Tier;

/// `EGL_EXT_create_context_robustness`: report a GPU reset, rather than carry on with garbage.
const LOSE_CONTEXT_ON_RESET: [i32; 2] = [0x3138, 0x31BF];
/// The same in EGL 1.5.
const CORE_LOSE_CONTEXT_ON_RESET: [i32; 2] = [0x31BD, 0x31BF];
/// `EGL_ANGLE_create_context_backwards_compatible`: give the version asked for and no more.
const EXACT_VERSION: [i32; 2] = [0x3483, 0];

thread_local! {
    /// The context that this crate last made current here. Nobody expects to get it back.
    static OURS: Cell<Option<egl::Context>> = const { Cell::new(None) };
}

/// What was current before.
#[derive(Clone, Copy)]
struct Binding {
    api: u32,
    display: egl::Display,
    surfaces: [Option<egl::Surface>; 2],
    context: egl::Context,
}

pub(super) struct Headless {
    library: &'static Library,
    /// Never terminated: all users of a device share its display, and EGL does not count them.
    display: egl::Display,
    context: egl::Context,
    /// For drivers that need some surface. Nothing is drawn to it.
    surface: Option<egl::Surface>,
    displaced: Cell<Option<Binding>>,
    visit: Cell<Option<Visit>>,
    /// Whether `eglGetProcAddress` finds core functions too.
    pub has_all_addresses: bool,
}

impl Headless {
    pub fn new(library: &'static Library, display: egl::Display, tier: Option<Tier>) -> Result<Self> {
        let failed = |step: &'static str| {
            move |cause: egl::Error| Error::NoDevice(format!("{step} failed ({cause:?})"))
        };
        let (egl, _serial) = (&library.egl, Library::lock());
        let version = egl.initialize(display).map_err(failed("eglInitialize"))?;
        let extensions = library.extensions(Some(display));
        let has = |name: &str| extensions.split(' ').any(|extension| extension == name);

        let needs_surface = !has("EGL_KHR_surfaceless_context");
        let surface_type = if needs_surface { egl::PBUFFER_BIT } else { 0 };
        let wanted = [egl::SURFACE_TYPE, surface_type, egl::RENDERABLE_TYPE, egl::OPENGL_ES2_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &wanted).map_err(failed("eglChooseConfig"))?;
        let config = config.ok_or_else(|| Error::NoDevice("it has no OpenGL ES 2.0 configuration".into()))?;

        let mut versions = vec![vec![egl::CONTEXT_CLIENT_VERSION, 3], vec![egl::CONTEXT_CLIENT_VERSION, 2]];
        if let Some(tier) = tier.filter(|_| has("EGL_ANGLE_create_context_backwards_compatible")) {
            let (major, minor) = (if tier == Tier::Es2 { 2 } else { 3 }, i32::from(tier == Tier::Es31));
            let exact = [egl::CONTEXT_CLIENT_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor];
            versions.insert(0, [&exact[..], &EXACT_VERSION].concat());
        }
        let robustness = [
            (has("EGL_EXT_create_context_robustness"), &LOSE_CONTEXT_ON_RESET[..]),
            (version >= (1, 5), &CORE_LOSE_CONTEXT_ON_RESET),
            (true, &[]),
        ];
        let robustness: Vec<&[i32]> =
            robustness.into_iter().filter(|each| each.0).map(|each| each.1).collect();
        let api = egl.query_api();
        egl.bind_api(egl::OPENGL_ES_API).map_err(failed("eglBindAPI"))?;
        let context = (versions.iter())
            .flat_map(|version| {
                robustness.iter().map(move |robust| [version, *robust, &[egl::NONE]].concat())
            })
            .find_map(|attributes| egl.create_context(display, config, None, &attributes).ok());
        let _ = egl.bind_api(api);
        let context = context.ok_or_else(|| Error::NoDevice("it gives no OpenGL ES context".into()))?;

        let smallest = [egl::WIDTH, 1, egl::HEIGHT, 1, egl::NONE];
        let surface =
            needs_surface.then(|| egl.create_pbuffer_surface(display, config, &smallest)).transpose();
        let surface = surface.map_err(failed("eglCreatePbufferSurface")).inspect_err(|_| {
            let _ = egl.destroy_context(display, context);
        })?;
        let has_all_addresses = version >= (1, 5) || has("EGL_KHR_get_all_proc_addresses");
        let (displaced, visit) = Default::default();
        Ok(Self { library, display, context, surface, displaced, visit, has_all_addresses })
    }
}

impl Platform for Headless {
    fn enter(&self) -> Result<()> {
        let egl = &self.library.egl;
        self.visit.set(Some(Visit::start()?));
        let current = egl.get_current_context();
        if current == Some(self.context) && OURS.get() == current {
            return Ok(());
        }
        let displaced = current.filter(|_| OURS.get() != current).zip(egl.get_current_display());
        let displaced = displaced.map(|(context, display)| {
            let surfaces = [egl::DRAW, egl::READ].map(|which| egl.get_current_surface(which));
            Binding { api: egl.query_api(), display, surfaces, context }
        });
        self.displaced.set(displaced.filter(|binding| binding.context != self.context));
        let api = egl.query_api();
        let _ = egl.bind_api(egl::OPENGL_ES_API);
        let made = egl.make_current(self.display, self.surface, self.surface, Some(self.context));
        // An app that chose desktop GL earlier may yet create its context.
        if api == egl::OPENGL_API {
            let _ = egl.bind_api(api);
        }
        made.map_err(|cause| {
            self.leave();
            match cause {
                egl::Error::ContextLost => Error::ContextLost,
                _ => Error::Driver(format!(
                    "eglMakeCurrent failed ({cause:?}); is a GLX context current on this thread?"
                )),
            }
        })?;
        OURS.set(Some(self.context));
        Ok(())
    }

    fn leave(&self) {
        if let Some(Binding { api, display, surfaces: [draw, read], context }) = self.displaced.take() {
            let egl = &self.library.egl;
            let _ = egl.bind_api(api);
            let _ = egl.make_current(display, draw, read, Some(context));
            OURS.set(None);
        }
        self.visit.take();
    }

    fn is_at_hand(&self) -> bool {
        self.library.egl.get_current_context().is_some_and(|current| OURS.get() == Some(current))
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        let Ok(_visit) = Visit::start() else { return };
        let (egl, _serial) = (&self.library.egl, Library::lock());
        // A context that is still current would outlive its destruction.
        if egl.get_current_context() == Some(self.context) {
            let _ = egl.make_current(self.display, None, None, None);
        }
        if OURS.get() == Some(self.context) {
            OURS.set(None);
        }
        if let Some(surface) = self.surface {
            let _ = egl.destroy_surface(self.display, surface);
        }
        let _ = egl.destroy_context(self.display, self.context);
    }
}
