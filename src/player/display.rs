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

        pub fn x11_gl(&self) -> miniquad::conf::LinuxX11Gl {
            Default::default()
        }

        /// What the window reports for one notch of the mouse's wheel.
        pub fn wheel_notch(&self) -> f32 {
            if cfg!(windows) { 120.0 } else { 10.0 }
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

    use miniquad::conf::{LinuxBackend, LinuxX11Gl};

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

        /// Whether GLX offers OpenGL 3.1. Only Mesa can be asked, and other drivers all do.
        fn has_desktop_gl(&self) -> bool {
            const LIBRARY: &CStr = c"libGL.so.1";
            const COMPATIBILITY_VERSION: c_int = 0x818B;
            type Query = extern "C" fn(Connection, c_int, c_int, c_int, *mut [c_int; 3]) -> c_int;
            // SAFETY: each type is the one in Xlib.h, glx.h or glxext.h.
            let functions = || unsafe {
                Some((
                    function::<extern "C" fn(Connection, *mut c_int, *mut c_int) -> c_int>(
                        LIBRARY,
                        c"glXQueryExtension",
                    )?,
                    function::<extern "C" fn(Connection, c_int) -> *const c_char>(
                        LIBRARY,
                        c"glXQueryExtensionsString",
                    )?,
                    function::<extern "C" fn(*const c_char) -> Option<Query>>(
                        LIBRARY,
                        c"glXGetProcAddressARB",
                    )?,
                    function::<extern "C" fn(Connection) -> c_int>(
                        c"libX11.so.6",
                        c"XDefaultScreen",
                    )?,
                ))
            };
            let Some((has_glx, extensions, address, screen)) = functions() else { return false };
            if has_glx(self.probe, &mut 0, &mut 0) == 0 {
                return false;
            }
            let screen = screen(self.probe);
            let listed = Some(extensions(self.probe, screen)).filter(|list| !list.is_null());
            // SAFETY: the list ends in a null, and lasts as long as the connection.
            let listed = listed.map(|list| unsafe { CStr::from_ptr(list) }.to_string_lossy());
            let is_mesa = listed.is_some_and(|list| list.contains("GLX_MESA_query_renderer"));
            let mut version = [0; 3];
            let query = address(c"glXQueryRendererIntegerMESA".as_ptr()).filter(|_| is_mesa);
            query.is_none_or(|query| {
                query(self.probe, screen, 0, COMPATIBILITY_VERSION, &mut version) == 0
            }) || version >= [3, 1, 0]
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

        /// miniquad gets desktop OpenGL through GLX, and OpenGL ES through EGL.
        pub fn x11_gl(&self) -> LinuxX11Gl {
            match self.0.as_ref().is_none_or(X11::has_desktop_gl) {
                true => LinuxX11Gl::GLXWithEGLFallback,
                false => LinuxX11Gl::EGLWithGLXFallback,
            }
        }

        /// What the window reports for one notch of the mouse's wheel. Wayland gives a distance.
        pub fn wheel_notch(&self) -> f32 {
            if self.0.is_some() { 1.0 } else { 10.0 }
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
