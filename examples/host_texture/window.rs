//! A window with a GL context: desktop GL 3.3, or else ES 3.0.

use std::ffi::{CString, c_void};

use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextApi, ContextAttributesBuilder, PossiblyCurrentContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};

use crate::Outcome;

/// Draws the frame with this number, at this width and height.
pub type Draw = Box<dyn FnMut(usize, [u32; 2]) -> Outcome>;
/// Is given the context's function loader.
pub type Start = fn(&dyn Fn(&str) -> *const c_void) -> Outcome<Draw>;

/// Fields drop in this order, so what draws goes before its context.
struct Open {
    draw: Draw,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    window: Window,
}

struct App {
    size: [u32; 2],
    frames: std::ops::Range<usize>,
    start: Start,
    open: Option<Open>,
    outcome: Outcome,
}

pub fn run(size: [u32; 2], frames: usize, start: Start) -> Outcome {
    let mut app = App { size, frames: 0..frames, start, open: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Outcome {
        let attributes =
            Window::default_attributes()
                .with_title("glarray")
                .with_inner_size(PhysicalSize::<u32>::from(self.size));
        let (window, config) = DisplayBuilder::new().with_window_attributes(Some(attributes)).build(
            events,
            ConfigTemplateBuilder::new(),
            |configs| configs.min_by_key(GlConfig::num_samples).expect("glutin offers at least one"),
        )?;
        let (window, display) = (window.ok_or("no window was made")?, config.display());
        let handle = window.window_handle()?.as_raw();
        let create = |api| {
            let attributes = ContextAttributesBuilder::new().with_context_api(api).build(Some(handle));
            // SAFETY: the window outlives the context.
            unsafe { display.create_context(&config, &attributes) }
        };
        let context = create(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .or_else(|_| create(ContextApi::Gles(Some(Version::new(3, 0)))))?;
        // SAFETY: the window outlives the surface.
        let surface = unsafe {
            display.create_window_surface(&config, &window.build_surface_attributes(Default::default())?)
        }?;
        let context = context.make_current(&surface)?;
        let loader =
            |name: &str| CString::new(name).map_or(std::ptr::null(), |name| display.get_proc_address(&name));
        self.open = Some(Open { draw: (self.start)(&loader)?, surface, context, window });
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Outcome {
        let Some(Open { draw, surface, context, window }) = &mut self.open else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => window.resize_surface(surface, context),
            WindowEvent::RedrawRequested => match self.frames.next() {
                Some(number) => {
                    draw(number, window.inner_size().into())?;
                    surface.swap_buffers(context)?;
                    window.request_redraw();
                }
                None => events.exit(),
            },
            _ => {}
        }
        Ok(())
    }

    fn stop_at_error(&mut self, events: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.stop_at_error(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.handle(events, event);
        self.stop_at_error(events, outcome);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
