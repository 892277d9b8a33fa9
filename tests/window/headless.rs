//! An OpenGL context with no window, through Mesa's surfaceless EGL.
#![allow(unsafe_code)]

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use khronos_egl as egl;
use kinora::draw::{DrawList, Image};
use kinora::miniquad::{GlContext, gl};
use kinora::render::GpuRenderer;

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

type Egl = egl::DynamicInstance<egl::EGL1_5>;

#[derive(Clone, Copy, Debug)]
pub enum Api {
    Core33,
    Es3,
}

/// A current context and a renderer on it. Tests take turns, as llvmpipe uses every core.
pub struct Headless {
    pub context: GlContext,
    pub renderer: GpuRenderer,
    handles: (egl::Display, egl::Context),
    _turn: MutexGuard<'static, ()>,
}

fn library() -> &'static Egl {
    static LIBRARY: OnceLock<Egl> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        // SAFETY: the system's libEGL is what it says it is.
        let library = unsafe { Egl::load_required() }.expect("libEGL is not installed");
        gl::load_gl_funcs(|name| {
            // SAFETY: miniquad casts each pointer back to the function's own type.
            library.get_proc_address(name).map(|pointer| unsafe {
                std::mem::transmute::<extern "system" fn(), unsafe extern "C" fn()>(pointer)
            })
        });
        library
    })
}

impl Headless {
    pub fn new(api: Api) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let egl = library();
        // SAFETY: this platform takes the default display and no native one.
        let display = unsafe {
            egl.get_platform_display(
                PLATFORM_SURFACELESS,
                egl::DEFAULT_DISPLAY,
                &[egl::ATTRIB_NONE],
            )
        }
        .expect("EGL has no surfaceless platform");
        egl.initialize(display).unwrap();
        let (kind, bit, attributes): (_, _, &[i32]) = match api {
            Api::Core33 => (
                egl::OPENGL_API,
                egl::OPENGL_BIT,
                &[
                    egl::CONTEXT_MAJOR_VERSION,
                    3,
                    egl::CONTEXT_MINOR_VERSION,
                    3,
                    egl::CONTEXT_OPENGL_PROFILE_MASK,
                    egl::CONTEXT_OPENGL_CORE_PROFILE_BIT,
                    egl::NONE,
                ],
            ),
            Api::Es3 => (
                egl::OPENGL_ES_API,
                egl::OPENGL_ES3_BIT,
                &[egl::CONTEXT_MAJOR_VERSION, 3, egl::NONE],
            ),
        };
        egl.bind_api(kind).unwrap();
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, bit, egl::NONE];
        let config = egl.choose_first_config(display, &wanted).unwrap().expect("no EGL config");
        let handle = egl.create_context(display, config, None, attributes).unwrap();
        egl.make_current(display, None, None, Some(handle)).unwrap();
        let mut context = GlContext::new();
        let renderer = GpuRenderer::new(&mut context).unwrap();
        Self { context, renderer, handles: (display, handle), _turn: turn }
    }

    /// How many textures and buffers the driver itself says that there are.
    pub fn driver_objects(&self) -> usize {
        let count = |function| {
            let address = library().get_proc_address(function).unwrap();
            // SAFETY: both functions take a name and return a boolean.
            let exists: extern "system" fn(u32) -> u8 = unsafe { std::mem::transmute(address) };
            (1..1000).filter(|&name| exists(name) != 0).count()
        };
        count("glIsTexture") + count("glIsBuffer")
    }

    /// Confines drawing, as a host does by applying a pipeline and then a scissor rectangle.
    pub fn scissor(&mut self, [x, y, width, height]: [i32; 4]) {
        // SAFETY: the context is current, and neither call takes a pointer.
        unsafe {
            gl::glEnable(gl::GL_SCISSOR_TEST);
            gl::glScissor(x, y, width, height);
        }
    }

    pub fn image(&mut self, list: &DrawList) -> Image {
        self.renderer.image(&mut self.context, list).unwrap()
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        let (display, context) = self.handles;
        let _ = library().make_current(display, None, None, None);
        let _ = library().destroy_context(display, context);
    }
}
