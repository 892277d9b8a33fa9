//! The player's icons, drawn on a grid of 20 by 20 with y down.

use glam::{Affine2, Vec2};

use crate::draw::{Path, Stroke};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in super::super) enum Icon {
    Play,
    Pause,
    Stop,
    FastForward,
    Rewind,
    StepForward,
    StepBack,
    NextChapter,
    PreviousChapter,
    Loop,
    Speaker,
    Muted,
    Clips,
    Layers,
    Skeleton,
    Bounds,
    Frustum,
    Save,
    Fullscreen,
    Help,
    Shown,
    Hidden,
    Folder,
    Solo,
}

impl Icon {
    /// What is filled, and what is stroked.
    fn data(self) -> [&'static str; 2] {
        match self {
            Self::Play => ["M7 4.5L16 10L7 15.5Z"; 2],
            Self::Pause => ["M5.8 4.8h1.5v10.4h-1.5ZM12.7 4.8h1.5v10.4h-1.5Z"; 2],
            Self::Stop => ["M5.75 5.75h8.5v8.5h-8.5Z"; 2],
            Self::FastForward | Self::Rewind => {
                ["M3.75 6L9.5 10L3.75 14ZM11.75 6L17.5 10L11.75 14Z"; 2]
            }
            Self::StepForward | Self::StepBack => ["", "M8 5.5L12.5 10L8 14.5"],
            Self::NextChapter | Self::PreviousChapter => {
                ["M5.75 6L12 10L5.75 14Z", "M5.75 6L12 10L5.75 14ZM14.75 5.5v9"]
            }
            Self::Loop => [
                "",
                "M3.75 9.5v-.75a3 3 0 0 1 3-3H16M13.5 3.25L16 5.75L13.5 8.25M16.25 10.5v.75a3 3 0 0 1-3 3H4M6.5 11.75L4 14.25L6.5 16.75",
            ],
            Self::Speaker => [
                "",
                "M2.75 7.75h3L9.75 4.25v11.5L5.75 12.25h-3ZM12.75 7.5a3.5 3.5 0 0 1 0 5M15 5a7 7 0 0 1 0 10",
            ],
            Self::Muted => ["", "M2.75 7.75h3L9.75 4.25v11.5L5.75 12.25h-3ZM13 8l4 4M17 8l-4 4"],
            Self::Clips => {
                ["", "M3.75 5.25h12.5M3.75 10.25h5.5M3.75 15.25h5.5M12.5 10l4 2.75l-4 2.75Z"]
            }
            Self::Layers => ["", "M10 3.5L17 7.25L10 11L3 7.25ZM3 12.25L10 16L17 12.25"],
            Self::Skeleton => [
                "",
                "M3.5 16.5L5.5 9.5L14.5 5.5L10.5 14.5ZM15.75 2.5a1.75 1.75 0 1 1 0 3.5a1.75 1.75 0 1 1 0-3.5",
            ],
            Self::Bounds => [
                "",
                "M10 2.75L16.25 6.25v7.5L10 17.25L3.75 13.75v-7.5ZM3.75 6.25L10 9.75L16.25 6.25M10 9.75v7.5",
            ],
            Self::Frustum => ["", "M2.75 10L16.25 3.75v12.5ZM9.25 7v6"],
            Self::Save => [
                "",
                "M10 3.5v8.5M6.5 8.75L10 12.25L13.5 8.75M3.75 13v1.75a1.5 1.5 0 0 0 1.5 1.5h9.5a1.5 1.5 0 0 0 1.5-1.5V13",
            ],
            Self::Fullscreen => [
                "",
                "M3.75 7.5v-3.75H7.5M12.5 3.75h3.75V7.5M16.25 12.5v3.75H12.5M7.5 16.25H3.75V12.5",
            ],
            Self::Help => {
                ["", "M6.75 7.25a3.25 3.25 0 1 1 4.75 2.9c-1 .5-1.5 1-1.5 2.1M10 15.75v.2"]
            }
            Self::Shown => [
                "M10 7.75a2.25 2.25 0 1 1 0 4.5a2.25 2.25 0 1 1 0-4.5",
                "M2.75 10C6 3.75 14 3.75 17.25 10C14 16.25 6 16.25 2.75 10Z",
            ],
            Self::Hidden => [
                "",
                "M2.75 8.5C6 14 14 14 17.25 8.5M10 12.75v2.25M5.5 11.5l-1.25 1.75M14.5 11.5l1.25 1.75",
            ],
            Self::Folder => ["", "M3.75 5.25h4l1.5 2h7v7.5h-12.5Z"],
            Self::Solo => [
                "M10 8a2 2 0 1 1 0 4a2 2 0 1 1 0-4",
                "M10 4.5a5.5 5.5 0 1 1 0 11a5.5 5.5 0 1 1 0-11",
            ],
        }
    }

    /// The areas to fill, around the origin and with y up.
    pub fn paths(self) -> [Path; 2] {
        let mirrored = matches!(self, Self::Rewind | Self::StepBack | Self::PreviousChapter);
        let flip = Affine2::from_scale(Vec2::new(if mirrored { -1.0 } else { 1.0 }, 1.0));
        let place = flip * Affine2::from_translation(Vec2::new(-10.0, 10.0));
        let [fill, line] = self.data().map(|data| Path::from_svg_data(data).unwrap_or_default());
        [fill, line.stroked(&Stroke::new(1.5))].map(|path| path.transformed(place))
    }
}
