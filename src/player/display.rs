//! Finds out whether there is a display before miniquad would panic, and sleeps on it.

pub(super) use system::Display;

#[cfg(not(target_os = "linux"))]
mod system {
    use std::time::Duration;

    use crate::error::Result;

    pub(in super::super) struct Display;

    impl Display {
        pub fn find() -> Result<Self> {
            Ok(Self)
        }

        pub fn backend(&self) -> miniquad::conf::LinuxBackend {
            Default::default()
        }

        pub fn wait_for_input(&self, _: Duration) -> Option<bool> {
            None
        }
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod system {
    use std::env;
    use std::ffi::{CStr, c_char, c_int, c_long, c_void};
    use std::os::unix::net::UnixStream;
    use std::path::PathBuf;
    use std::time::Duration;

    use miniquad::conf::LinuxBackend;

    use crate::error::{Error, Result};
    use crate::player::library::function;

    type Connection = *mut c_void;

    /// The type of the events that report the mouse's movements anywhere on the screen.
    const GENERIC_EVENT: c_int = 35;

    struct X11 {
        /// Held open, since a server may reset when its last client leaves.
        probe: Connection,
        close: extern "C" fn(Connection) -> c_int,
        pending: extern "C" fn(Connection) -> c_int,
        descriptor: extern "C" fn(Connection) -> c_int,
        take: extern "C" fn(Connection, c_int, *mut [c_long; 24]) -> c_int,
        current: Option<extern "C" fn() -> Connection>,
    }

    impl X11 {
        fn open() -> Option<Self> {
            const LIBRARY: &CStr = c"libX11.so.6";
            // SAFETY: each type is the one in Xlib.h or glx.h.
            unsafe {
                function::<extern "C" fn() -> c_int>(LIBRARY, c"XInitThreads")?();
                let open: extern "C" fn(*const c_char) -> Connection =
                    function(LIBRARY, c"XOpenDisplay")?;
                Some(Self {
                    close: function(LIBRARY, c"XCloseDisplay")?,
                    pending: function(LIBRARY, c"XPending")?,
                    descriptor: function(LIBRARY, c"XConnectionNumber")?,
                    take: function(LIBRARY, c"XCheckTypedEvent")?,
                    current: function(c"libGL.so.1", c"glXGetCurrentDisplay"),
                    probe: Some(open(std::ptr::null())).filter(|probe| !probe.is_null())?,
                })
            }
        }
    }

    impl Drop for X11 {
        fn drop(&mut self) {
            (self.close)(self.probe);
        }
    }

    /// An X server that answers, or else a Wayland compositor that does.
    pub(in super::super) struct Display(Option<X11>);

    impl Display {
        pub fn find() -> Result<Self> {
            let set = |name| env::var_os(name).filter(|value| !value.is_empty());
            let mut reasons = Vec::new();
            if let Some(name) = set("DISPLAY") {
                match X11::open() {
                    Some(x11) => return Ok(Self(Some(x11))),
                    None => reasons.push(format!("libX11 cannot reach the display {name:?}")),
                }
            }
            if let Some(name) = set("WAYLAND_DISPLAY") {
                let folder = PathBuf::from(set("XDG_RUNTIME_DIR").unwrap_or_default());
                match UnixStream::connect(folder.join(&name)) {
                    Ok(_) => return Ok(Self(None)),
                    Err(_) => reasons.push(format!("the Wayland display {name:?} does not answer")),
                }
            }
            if reasons.is_empty() {
                reasons
                    .push("there is no display (DISPLAY and WAYLAND_DISPLAY are not set)".into());
            }
            Err(Error::NoDisplay(reasons.join(", and ")))
        }

        pub fn backend(&self) -> LinuxBackend {
            if self.0.is_some() { LinuxBackend::X11Only } else { LinuxBackend::WaylandOnly }
        }

        /// Sleeps until the window has an event or `most` has passed, and says whether it has one.
        /// `None` if that cannot be told. miniquad can wait for events, but not with a time limit.
        pub fn wait_for_input(&self, most: Duration) -> Option<bool> {
            let x11 = self.0.as_ref()?;
            let window = Some(x11.current?()).filter(|connection| !connection.is_null())?;
            let has_events = || {
                while (x11.take)(window, GENERIC_EVENT, &mut [0; 24]) != 0 {}
                (x11.pending)(window) > 0
            };
            if has_events() {
                return Some(true);
            }
            let mut socket =
                libc::pollfd { fd: (x11.descriptor)(window), events: libc::POLLIN, revents: 0 };
            // SAFETY: one descriptor is given, as the count says.
            unsafe { libc::poll(&mut socket, 1, most.as_millis() as c_int) };
            Some(has_events())
        }
    }
}
