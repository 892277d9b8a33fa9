//! Bare frames, to standard output or a file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::encoder::{Context, Encoder, Frame};
use super::staging::Staged;
use crate::error::{Error, Result};

pub(super) enum Raw {
    Output(io::Stdout),
    File(Staged, File),
}

impl Raw {
    pub fn open(context: &Context<'_>) -> Result<Self> {
        if context.path == Path::new("-") {
            #[cfg(target_os = "linux")]
            widen_pipe(io::stdout());
            return Ok(Self::Output(io::stdout()));
        }
        Staged::create(context.path, &context.inputs).map(|(staged, file)| Self::File(staged, file))
    }
}

impl Encoder for Raw {
    type Prepared = ();

    fn add(&mut self, frame: Frame<'_, ()>, _: &mut Context<'_>) -> Result<()> {
        match self {
            Self::Output(output) => write_unbuffered(output, frame.pixels)
                .map_err(|error| Error::io("write to", "standard output", error)),
            Self::File(staged, file) => file.write_all(frame.pixels).map_err(|e| staged.failed(e)),
        }
    }

    fn finish(self, _: &mut Context<'_>) -> Result<Vec<Staged>> {
        Ok(match self {
            Self::Output(_) => Vec::new(),
            Self::File(staged, _) => vec![staged],
        })
    }
}

/// Lets a frame through a pipe in a few turns and not in dozens. What is not a pipe stays as it is.
#[cfg(target_os = "linux")]
pub(super) fn widen_pipe(pipe: impl std::os::fd::AsFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

/// Goes round the standard library's buffer where it can, which would search each frame for lines.
fn write_unbuffered(output: &io::Stdout, bytes: &[u8]) -> io::Result<()> {
    let mut output = output.lock();
    #[cfg(unix)]
    {
        output.flush()?;
        File::from(std::os::fd::AsFd::as_fd(&output).try_clone_to_owned()?).write_all(bytes)
    }
    #[cfg(not(unix))]
    output.write_all(bytes).and_then(|()| output.flush())
}
