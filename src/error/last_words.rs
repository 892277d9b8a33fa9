//! Why a program failed, for the web page that runs it.
//!
//! In a browser, standard error goes nowhere. An error that `main` returns is still formatted with
//! `Debug`, which keeps its message here, as the panic hook does.
#![allow(unsafe_code, reason = "functions that the page calls")]

use std::ffi::c_char;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

static WORDS: Mutex<String> = Mutex::new(String::new());

pub(super) fn keep(failure: &dyn Display) {
    let words = format!("{failure}\0");
    *WORDS.lock().unwrap_or_else(PoisonError::into_inner) = words;
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn kinora_keep_panics() {
    std::panic::set_hook(Box::new(|panic| keep(panic)));
}

/// The latest message, ending in a null; or a null pointer if there has been none.
#[unsafe(no_mangle)]
extern "C" fn kinora_last_words() -> *const c_char {
    let words = WORDS.lock().unwrap_or_else(PoisonError::into_inner);
    if words.is_empty() { std::ptr::null() } else { words.as_ptr().cast() }
}
