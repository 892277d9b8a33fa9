//! Reading state that is not a whole number. Outside a browser, miniquad loads no `glGetFloatv`.

use std::sync::OnceLock;

use super::Gl;

type GetFloats = unsafe extern "system" fn(u32, *mut f32);

impl Gl {
    /// A piece of state that has one value. Where `glGetFloatv` cannot be found, it is rounded.
    pub(super) fn float(self, name: u32) -> f32 {
        static GET: OnceLock<Option<GetFloats>> = OnceLock::new();
        let mut value = f32::NAN;
        if let Some(get) = GET.get_or_init(find) {
            // SAFETY: the state has one value.
            unsafe { get(name, &mut value) };
        }
        // The function of a library that does not hold the current context writes nothing.
        if value.is_nan() { self.integer(name) as f32 } else { value }
    }
}

#[cfg(any(windows, target_arch = "wasm32"))]
fn find() -> Option<GetFloats> {
    #[cfg_attr(windows, link(name = "opengl32"))]
    #[cfg_attr(target_arch = "wasm32", link(wasm_import_module = "env"))]
    unsafe extern "system" {
        fn glGetFloatv(name: u32, values: *mut f32);
    }
    Some(glGetFloatv)
}

/// Looks in the libraries that the host has loaded already.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn find() -> Option<GetFloats> {
    use std::ffi::{CStr, c_char, c_int, c_void};

    unsafe extern "C" {
        fn dlopen(library: *const c_char, flags: c_int) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    const LAZY_IF_LOADED: c_int = 1 | if cfg!(target_os = "macos") { 0x10 } else { 4 };
    // SAFETY: both names end in a null, and no library is loaded that was not before.
    let symbol = |library: &CStr, name: &CStr| unsafe {
        let library = dlopen(library.as_ptr(), LAZY_IF_LOADED);
        (!library.is_null()).then(|| dlsym(library, name.as_ptr())).filter(|at| !at.is_null())
    };
    type Lookup = unsafe extern "C" fn(*const c_char) -> Option<GetFloats>;
    let name = c"glGetFloatv";
    let libraries = [c"libGL.so.1", c"/System/Library/Frameworks/OpenGL.framework/OpenGL"];
    // SAFETY: each type is the one in gl.h or egl.h.
    unsafe {
        if let Some(address) = libraries.into_iter().find_map(|library| symbol(library, name)) {
            return Some(std::mem::transmute::<*mut c_void, GetFloats>(address));
        }
        let lookup = symbol(c"libEGL.so.1", c"eglGetProcAddress")?;
        std::mem::transmute::<*mut c_void, Lookup>(lookup)(name.as_ptr())
    }
}

#[cfg(not(any(windows, target_arch = "wasm32", target_os = "linux", target_os = "macos")))]
fn find() -> Option<GetFloats> {
    None
}
