//! System libraries that are loaded at run time, so that building needs none of them.
#![allow(unsafe_code)]

use std::ffi::CStr;

/// A function of a system library, which stays loaded.
///
/// # Safety
/// `F` must be the type of a pointer to that function.
pub(super) unsafe fn function<F: Copy>(library: &CStr, name: &CStr) -> Option<F> {
    // SAFETY: both names end in a null, and the caller vouches for the type.
    unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY);
        let address = (!library.is_null()).then(|| libc::dlsym(library, name.as_ptr()))?;
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}
