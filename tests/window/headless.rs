//! An OpenGL context with no window, through Mesa's surfaceless EGL, or on the EGL device whose
//! number is in `KINORA_EGL_DEVICE`.
#![allow(unsafe_code)]

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use khronos_egl as egl;
use kinora::draw::{DrawList, Image};
use kinora::miniquad::{GlContext, gl};
use kinora::render::GpuRenderer;

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;
const PLATFORM_DEVICE: egl::Enum = 0x313F;

type Egl = egl::DynamicInstance<egl::EGL1_5>;

#[derive(Clone, Copy, Debug)]
pub enum Api {
    /// Mesa gives a later version unless `MESA_GL_VERSION_OVERRIDE` holds it to this.
    Gl31,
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

fn device(number: usize) -> egl::NativeDisplayType {
    type Query = extern "system" fn(i32, *mut egl::NativeDisplayType, *mut i32) -> u32;
    let address = library().get_proc_address("eglQueryDevicesEXT").expect("EGL lists no devices");
    // SAFETY: that is the function's type in eglext.h.
    let query: Query = unsafe { std::mem::transmute(address) };
    let (mut devices, mut count) = ([egl::DEFAULT_DISPLAY; 32], 0);
    query(devices.len() as i32, devices.as_mut_ptr(), &mut count);
    *devices[..count as usize].get(number).unwrap_or_else(|| panic!("EGL has {count} devices"))
}

impl Headless {
    pub fn new(api: Api) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let egl = library();
        let (platform, native) = match std::env::var("KINORA_EGL_DEVICE") {
            Ok(number) => (PLATFORM_DEVICE, device(number.parse().expect("a device's number"))),
            Err(_) => (PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY),
        };
        // SAFETY: each platform is given the kind of display that it takes.
        let display = unsafe { egl.get_platform_display(platform, native, &[egl::ATTRIB_NONE]) }
            .expect("EGL lacks that platform");
        egl.initialize(display).unwrap();
        let (kind, bit, attributes): (_, _, &[i32]) = match api {
            Api::Gl31 => (
                egl::OPENGL_API,
                egl::OPENGL_BIT,
                &[egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 1, egl::NONE],
            ),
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

    /// The polygon offset after `draw`, which finds it set to `offset`.
    pub fn polygon_offset_after(
        &mut self,
        offset: [f32; 2],
        draw: impl FnOnce(&mut Self),
    ) -> [f32; 2] {
        // SAFETY: the context is current, and the call takes no pointer.
        unsafe { gl::glPolygonOffset(offset[0], offset[1]) };
        draw(self);
        let address = library().get_proc_address("glGetFloatv").unwrap();
        // SAFETY: that is the function's type, and each of these names has one value.
        let get: extern "system" fn(u32, *mut f32) = unsafe { std::mem::transmute(address) };
        let mut found = [f32::NAN; 2];
        [0x8038, 0x2A00].into_iter().zip(&mut found).for_each(|(name, value)| get(name, value));
        found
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
