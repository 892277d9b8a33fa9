//! Sound files to [`Sound`](crate::sound::Sound), and subtitle files to
//! [`Cues`](crate::sound::Cues).

mod cues;
mod edit_list;
mod input;
mod open;
mod stream;
mod track;
