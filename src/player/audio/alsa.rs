//! ALSA, loaded at run time so that building needs no headers. PipeWire and PulseAudio serve as
//! its default device.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_ulong, c_void};

use super::device::{Device, Fault};
use crate::player::library::function;
use crate::sound::{Stereo, to_pcm16};

const LIBRARY: &CStr = c"libasound.so.2";
const RATE: u32 = 48_000;
/// How much the device holds, in microseconds. A pause or a seek is heard this much later.
const LATENCY: c_uint = 50_000;

const STREAM_PLAYBACK: c_int = 0;
const MODE_NONBLOCK: c_int = 1;
const FORMAT_S16: c_int = if cfg!(target_endian = "little") { 2 } else { 3 };
const ACCESS_RW_INTERLEAVED: c_int = 3;

type Pcm = *mut c_void;
/// The library passes further arguments, for a format string, which the handler does not read.
type ErrorHandler = extern "C" fn();

struct Alsa {
    pcm: Pcm,
    open: unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int,
    nonblock: unsafe extern "C" fn(Pcm, c_int) -> c_int,
    set_params: unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int,
    writei: unsafe extern "C" fn(Pcm, *const [i16; 2], c_ulong) -> c_long,
    recover: unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int,
    delay: unsafe extern "C" fn(Pcm, *mut c_long) -> c_int,
    drain: unsafe extern "C" fn(Pcm) -> c_int,
    close: unsafe extern "C" fn(Pcm) -> c_int,
    strerror: unsafe extern "C" fn(c_int) -> *const c_char,
}

pub(in super::super) fn open() -> Result<Box<dyn Device>, Fault> {
    let mut alsa = Alsa::load().ok_or("ALSA's library, libasound.so.2, is not installed")?;
    // Not blocking at first, so that a device that is busy is refused and not waited for.
    // SAFETY: the name ends in a null, and the first argument is a place for a pointer.
    let opened =
        unsafe { (alsa.open)(&mut alsa.pcm, c"default".as_ptr(), STREAM_PLAYBACK, MODE_NONBLOCK) };
    alsa.check("open its default device", opened)?;
    // SAFETY: the device is open.
    let set_up = unsafe {
        (alsa.nonblock)(alsa.pcm, 0);
        (alsa.set_params)(alsa.pcm, FORMAT_S16, ACCESS_RW_INTERLEAVED, 2, RATE, 1, LATENCY)
    };
    alsa.check("play 48 kHz stereo", set_up)?;
    Ok(Box::new(alsa))
}

impl Alsa {
    fn load() -> Option<Self> {
        extern "C" fn say_nothing() {}
        // SAFETY: each type is the one in alsa/pcm.h or alsa/error.h.
        unsafe {
            // Left to itself, the library prints a screenful when there is no card.
            let quieten: extern "C" fn(ErrorHandler) -> c_int =
                function(LIBRARY, c"snd_lib_error_set_handler")?;
            quieten(say_nothing);
            Some(Self {
                pcm: std::ptr::null_mut(),
                open: function(LIBRARY, c"snd_pcm_open")?,
                nonblock: function(LIBRARY, c"snd_pcm_nonblock")?,
                set_params: function(LIBRARY, c"snd_pcm_set_params")?,
                writei: function(LIBRARY, c"snd_pcm_writei")?,
                recover: function(LIBRARY, c"snd_pcm_recover")?,
                delay: function(LIBRARY, c"snd_pcm_delay")?,
                drain: function(LIBRARY, c"snd_pcm_drain")?,
                close: function(LIBRARY, c"snd_pcm_close")?,
                strerror: function(LIBRARY, c"snd_strerror")?,
            })
        }
    }

    fn check(&self, action: &str, status: c_int) -> Result<(), Fault> {
        if status >= 0 {
            return Ok(());
        }
        // SAFETY: it gives a string that ends in a null, for any number.
        let reason = unsafe { CStr::from_ptr((self.strerror)(status)) };
        Err(format!("ALSA cannot {action} ({})", reason.to_string_lossy()))
    }
}

impl Device for Alsa {
    fn rate(&self) -> u32 {
        RATE
    }

    fn write(&mut self, samples: &[Stereo]) -> Result<usize, Fault> {
        let samples: Vec<[i16; 2]> = samples.iter().map(|sample| sample.map(to_pcm16)).collect();
        let mut rest = &samples[..];
        while !rest.is_empty() {
            // SAFETY: the device is open, and `rest` holds that many frames of its format.
            match unsafe { (self.writei)(self.pcm, rest.as_ptr(), rest.len() as c_ulong) } {
                written @ 0.. => rest = &rest[written as usize..],
                // It ran dry, as it does during a pause, or the machine has slept.
                error => {
                    // SAFETY: the device is open.
                    let recovered = unsafe { (self.recover)(self.pcm, error as c_int, 1) };
                    self.check("play", recovered)?;
                }
            }
        }
        let mut queued = 0;
        // SAFETY: the device is open. If this fails, the count stays at zero.
        unsafe { (self.delay)(self.pcm, &mut queued) };
        Ok(queued.try_into().unwrap_or(0))
    }
}

impl Drop for Alsa {
    fn drop(&mut self) {
        if !self.pcm.is_null() {
            // SAFETY: the device is open, and is not used again.
            unsafe {
                (self.drain)(self.pcm);
                (self.close)(self.pcm);
            }
        }
    }
}
