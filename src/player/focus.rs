//! Gives the keyboard back to the window that had it before ours opened.
//!
//! Under `kinora watch` a window opens on each save, and must not take the keys from the editor.
//! This is done through the window manager, on X11 only.

#[cfg(not(target_os = "linux"))]
pub(super) struct Focus;

#[cfg(not(target_os = "linux"))]
impl Focus {
    pub fn find() -> Option<Self> {
        None
    }

    pub fn give_back(self) {}
}

#[cfg(target_os = "linux")]
pub(super) use x11::Focus;

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod x11 {
    use std::ffi::{CStr, c_char, c_int, c_long, c_ulong, c_void};
    use std::ptr::{null, null_mut};

    use crate::player::library::function;

    type Connection = *mut c_void;
    /// A window or an atom.
    type Id = c_ulong;
    type GetProperty = extern "C" fn(
        Connection,
        Id,
        Id,
        c_long,
        c_long,
        c_int,
        Id,
        *mut Id,
        *mut c_int,
        *mut c_ulong,
        *mut c_ulong,
        *mut *mut Id,
    ) -> c_int;

    const LIBRARY: &CStr = c"libX11.so.6";
    const TYPE_WINDOW: Id = 33;
    const CLIENT_MESSAGE: c_int = 33;
    const SUBSTRUCTURE_MASKS: c_long = 1 << 19 | 1 << 20;
    /// A request that says it is from a pager is always obeyed.
    const FROM_PAGER: c_long = 2;

    /// `XClientMessageEvent`, with room for any `XEvent`.
    #[repr(C)]
    struct Message {
        kind: c_int,
        serial: c_ulong,
        is_sent: c_int,
        connection: Connection,
        window: Id,
        name: Id,
        format: c_int,
        data: [c_long; 24],
    }

    /// The window that the window manager had made active.
    pub(in super::super) struct Focus {
        connection: Connection,
        close: extern "C" fn(Connection) -> c_int,
        send: extern "C" fn(Connection, Id, c_int, c_long, *mut Message) -> c_int,
        root: Id,
        /// The atom `_NET_ACTIVE_WINDOW`.
        active: Id,
        window: Id,
    }

    impl Focus {
        pub fn find() -> Option<Self> {
            // SAFETY: each type is the one in Xlib.h.
            let (open, root, atom, property, free, close, send) = unsafe {
                (
                    function::<extern "C" fn(*const c_char) -> Connection>(
                        LIBRARY,
                        c"XOpenDisplay",
                    )?,
                    function::<extern "C" fn(Connection) -> Id>(LIBRARY, c"XDefaultRootWindow")?,
                    function::<extern "C" fn(Connection, *const c_char, c_int) -> Id>(
                        LIBRARY,
                        c"XInternAtom",
                    )?,
                    function::<GetProperty>(LIBRARY, c"XGetWindowProperty")?,
                    function::<extern "C" fn(*mut Id) -> c_int>(LIBRARY, c"XFree")?,
                    function(LIBRARY, c"XCloseDisplay")?,
                    function(LIBRARY, c"XSendEvent")?,
                )
            };
            let connection = Some(open(null())).filter(|connection| !connection.is_null())?;
            let (root, active) =
                (root(connection), atom(connection, c"_NET_ACTIVE_WINDOW".as_ptr(), 0));
            let mut focus = Self { connection, close, send, root, active, window: 0 };
            let (mut format, mut count, mut data) = (0, 0, null_mut());
            property(
                connection,
                root,
                active,
                0,
                1,
                0,
                TYPE_WINDOW,
                &mut 0,
                &mut format,
                &mut count,
                &mut 0,
                &mut data,
            );
            if !data.is_null() {
                if (format, count) == (32, 1) {
                    // SAFETY: Xlib gives each item of format 32 as a long, and there is one.
                    focus.window = unsafe { *data };
                }
                free(data);
            }
            (focus.window != 0).then_some(focus)
        }

        pub fn give_back(self) {
            let mut message = Message {
                kind: CLIENT_MESSAGE,
                serial: 0,
                is_sent: 1,
                connection: self.connection,
                window: self.window,
                name: self.active,
                format: 32,
                data: [0; 24],
            };
            message.data[0] = FROM_PAGER;
            (self.send)(self.connection, self.root, 0, SUBSTRUCTURE_MASKS, &mut message);
        }
    }

    impl Drop for Focus {
        /// Closing the connection sends what it holds.
        fn drop(&mut self) {
            (self.close)(self.connection);
        }
    }
}
