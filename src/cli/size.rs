use super::flags::{self, Flags};

/// The width and height that `--size` asks for, so that a program can build a stage that suits
/// them before it calls [`run`](super::run). Wrong usage is left for that to report.
///
/// ```no_run
/// let is_tall = kinora::cli::requested_size().is_some_and(|[width, height]| height > width);
/// ```
pub fn requested_size() -> Option<[u32; 2]> {
    Flags(flags::player().try_get_matches().ok()?).get("size")
}
