//! An OpenGL context that takes every upload and draws nothing, so that what is timed is the
//! processor's share of a frame even where the driver is Mesa's software one.

use khronos_egl as egl;
use kinora::miniquad::{GlContext, gl};

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;
/// The functions whose work a GPU does.
const SKIPPED: [&str; 4] = ["glDrawArrays", "glDrawElements", "glClear", "glBlitFramebuffer"];

/// In the C convention the caller removes the arguments, so this can stand for any procedure.
extern "C" fn skip() {}

pub fn without_drawing([width, height]: [u32; 2]) -> GlContext {
    // SAFETY: the system's libEGL is what it says it is.
    let library = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() };
    let egl = Box::leak(Box::new(library.expect("libEGL is not installed")));
    gl::load_gl_funcs(|name| {
        if SKIPPED.iter().any(|start| name.starts_with(start)) {
            return Some(skip);
        }
        // SAFETY: miniquad casts each pointer back to the function's own type.
        egl.get_proc_address(name).map(|pointer| unsafe {
            std::mem::transmute::<extern "system" fn(), unsafe extern "C" fn()>(pointer)
        })
    });
    // SAFETY: that platform takes the default display.
    let display = unsafe {
        egl.get_platform_display(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE])
    };
    let display = display.unwrap();
    egl.initialize(display).unwrap();
    egl.bind_api(egl::OPENGL_ES_API).unwrap();
    let wanted =
        [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_ES3_BIT, egl::NONE];
    let config = egl.choose_first_config(display, &wanted).unwrap().expect("no EGL config");
    let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::NONE];
    let context = egl.create_context(display, config, None, &version).unwrap();
    let size = [egl::WIDTH, width as i32, egl::HEIGHT, height as i32, egl::NONE];
    let surface = egl.create_pbuffer_surface(display, config, &size).ok();
    egl.make_current(display, surface, surface, Some(context)).unwrap();
    GlContext::new()
}
