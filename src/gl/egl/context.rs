//! An EGL context with no window.

use std::cell::Cell;

use khronos_egl as egl;

use super::exit::Visit;
use super::library::Library;
use crate::error::{Error, Result};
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
enum Displaced {
    Egl {
        api: u32,
        display: egl::Display,
        surfaces: [Option<egl::Surface>; 2],
        context: egl::Context,
    },
    #[cfg(target_os = "linux")]
    Glx(super::glx::Displaced),
}

pub(in crate::gl) struct Headless {
    library: &'static Library,
    /// Never terminated: all users of a device share its display, and EGL does not count them.
    display: egl::Display,
    context: egl::Context,
    /// OpenGL ES, or desktop OpenGL where the driver has no ES.
    api: u32,
    /// For drivers that need some surface. Nothing is drawn to it.
    surface: Option<egl::Surface>,
    displaced: Cell<Option<Displaced>>,
    visit: Cell<Option<Visit>>,
    /// Whether `eglGetProcAddress` finds core functions too.
    pub has_all_addresses: bool,
}

impl Headless {
    pub(super) fn new(library: &'static Library, display: egl::Display, tier: Option<Tier>) -> Result<Self> {
        let failed = |step: &'static str| {
            move |cause: egl::Error| Error::NoDevice(format!("{step} failed ({cause:?})"))
        };
        let (egl, _serial) = (&library.egl, Library::lock());
        let version = egl.initialize(display).map_err(failed("eglInitialize"))?;
        let extensions = library.extensions(Some(display));
        let has = |name: &str| extensions.split(' ').any(|extension| extension == name);

        let needs_surface = !has("EGL_KHR_surfaceless_context");
        let surface_type = if needs_surface { egl::PBUFFER_BIT } else { 0 };
        let mut es_versions =
            vec![vec![egl::CONTEXT_CLIENT_VERSION, 3], vec![egl::CONTEXT_CLIENT_VERSION, 2]];
        if let Some(tier) = tier.filter(|_| has("EGL_ANGLE_create_context_backwards_compatible")) {
            let (major, minor) = (if tier == Tier::Es2 { 2 } else { 3 }, i32::from(tier == Tier::Es31));
            let exact = [egl::CONTEXT_CLIENT_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor];
            es_versions.insert(0, [&exact[..], &EXACT_VERSION].concat());
        }
        let robustness = [
            (has("EGL_EXT_create_context_robustness"), &LOSE_CONTEXT_ON_RESET[..]),
            (version >= (1, 5), &CORE_LOSE_CONTEXT_ON_RESET),
            (true, &[]),
        ];
        let robustness: Vec<&[i32]> =
            robustness.into_iter().filter(|each| each.0).map(|each| each.1).collect();
        let core_versions = [[4, 3], [3, 3]].map(|[major, minor]| {
            let profile = [egl::CONTEXT_OPENGL_PROFILE_MASK, egl::CONTEXT_OPENGL_CORE_PROFILE_BIT];
            [[egl::CONTEXT_MAJOR_VERSION, major], [egl::CONTEXT_MINOR_VERSION, minor], profile].concat()
        });
        let create = |(api, bit, versions): (u32, i32, &[Vec<i32>])| {
            egl.bind_api(api).ok()?;
            let wanted = [egl::SURFACE_TYPE, surface_type, egl::RENDERABLE_TYPE, bit, egl::NONE];
            let config = egl.choose_first_config(display, &wanted).ok()??;
            let with_each = |version: &Vec<i32>| {
                robustness.iter().map(|robust| [version, *robust, &[egl::NONE]].concat()).collect::<Vec<_>>()
            };
            let mut attempts = versions.iter().flat_map(with_each);
            Some((
                api,
                config,
                attempts
                    .find_map(|attributes| egl.create_context(display, config, None, &attributes).ok())?,
            ))
        };
        let apis = [
            (egl::OPENGL_ES_API, egl::OPENGL_ES2_BIT, &es_versions[..]),
            (egl::OPENGL_API, egl::OPENGL_BIT, &core_versions),
        ];
        let chosen_api = egl.query_api();
        let created = apis.into_iter().find_map(create);
        let _ = egl.bind_api(chosen_api);
        let (api, config, context) = created.ok_or_else(|| {
            Error::NoDevice("it gives neither an OpenGL ES 2.0 nor an OpenGL 3.3 context".into())
        })?;
        let smallest = [egl::WIDTH, 1, egl::HEIGHT, 1, egl::NONE];
        let surface =
            needs_surface.then(|| egl.create_pbuffer_surface(display, config, &smallest)).transpose();
        let surface = surface.map_err(failed("eglCreatePbufferSurface")).inspect_err(|_| {
            let _ = egl.destroy_context(display, context);
        })?;
        let has_all_addresses = version >= (1, 5) || has("EGL_KHR_get_all_proc_addresses");
        let (displaced, visit) = Default::default();
        Ok(Self { library, display, context, api, surface, displaced, visit, has_all_addresses })
    }

    /// Makes the context current. It stays so after `leave`, unless it displaced another.
    pub fn enter(&self) -> Result<()> {
        let egl = &self.library.egl;
        self.visit.set(Some(Visit::start()?));
        let current = egl.get_current_context();
        if current == Some(self.context) && OURS.get() == current {
            return Ok(());
        }
        let (api, foreign) =
            (egl.query_api(), current.filter(|&context| OURS.get() != current && context != self.context));
        self.displaced.set(foreign.zip(egl.get_current_display()).map(|(context, display)| {
            let surfaces = [egl::DRAW, egl::READ].map(|which| egl.get_current_surface(which));
            Displaced::Egl { api, display, surfaces, context }
        }));
        let _ = egl.bind_api(self.api);
        let make_current = || egl.make_current(self.display, self.surface, self.surface, Some(self.context));
        let made = make_current();
        #[cfg(target_os = "linux")]
        let made = made.or_else(|cause| {
            self.displaced.set(Some(Displaced::Glx(super::glx::Displaced::take().ok_or(cause)?)));
            make_current()
        });
        // An app that chose its API earlier may yet create its context.
        let _ = egl.bind_api(api);
        made.map_err(|cause| {
            self.leave();
            match cause {
                egl::Error::ContextLost => Error::ContextLost,
                _ => Error::Driver(format!("eglMakeCurrent failed ({cause:?})")),
            }
        })?;
        OURS.set(Some(self.context));
        Ok(())
    }

    /// Gives the thread back whatever `enter` took from someone else.
    pub fn leave(&self) {
        let egl = &self.library.egl;
        if let Some(displaced) = self.displaced.take() {
            match displaced {
                Displaced::Egl { api, display, surfaces: [draw, read], context } => {
                    let _ = egl.bind_api(api);
                    let _ = egl.make_current(display, draw, read, Some(context));
                }
                #[cfg(target_os = "linux")]
                Displaced::Glx(glx) => {
                    let _ = egl.make_current(self.display, None, None, None);
                    glx.restore();
                }
            }
            OURS.set(None);
        }
        self.visit.take();
    }

    /// Leaves no context current, if one of the crate's own is.
    pub fn release(&self) {
        if self.is_at_hand()
            && let Ok(_visit) = Visit::start()
        {
            let _ = self.library.egl.make_current(self.display, None, None, None);
            OURS.set(None);
        }
    }

    /// Whether one of the crate's own contexts is current.
    pub fn is_at_hand(&self) -> bool {
        self.library.egl.get_current_context().is_some_and(|current| OURS.get() == Some(current))
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        self.leave();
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
