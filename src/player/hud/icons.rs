//! The player's icons, drawn on a grid of 20 by 20 with y down.
//!
//! They are not SVG path data, whose reader would add 18 kB to each download for the web.

use glam::{Affine2, Vec2};

use crate::draw::{Path, PathBuilder, Stroke};
use crate::math::degrees;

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

/// A part of an icon. Points are given as x, y, x, y and so on.
#[derive(Clone, Copy)]
enum Part {
    Line(&'static [f32]),
    Polygon(&'static [f32]),
    /// Its centre and its radius.
    Circle([f32; 3]),
    /// Goes on from the part before: round a circle, from an angle through an angle, clockwise.
    Arc([f32; 3], f32, f32),
    /// Goes on by a cubic curve.
    Curve([f32; 6]),
    /// Goes on straight.
    To(f32, f32),
}

impl Part {
    fn add_to(self, path: PathBuilder) -> PathBuilder {
        match self {
            Self::Line(points) => {
                let points = points.as_chunks::<2>().0;
                points[1..].iter().fold(path.move_to(points[0]), |path, &to| path.line_to(to))
            }
            Self::Polygon(points) => Self::Line(points).add_to(path).close(),
            Self::Circle([x, y, radius]) => {
                Self::Arc([x, y, radius], 0.0, 360.0).add_to(path.move_to([x + radius, y])).close()
            }
            Self::Arc([x, y, radius], start, sweep) => {
                path.arc([x, y], radius, degrees(start), degrees(sweep))
            }
            Self::Curve([a, b, c, d, x, y]) => path.cubic_to([a, b], [c, d], [x, y]),
            Self::To(x, y) => path.line_to([x, y]),
        }
    }
}

impl Icon {
    /// What is stroked.
    fn lines(self) -> &'static [Part] {
        use Part::{Arc, Circle, Curve, Line, Polygon, To};
        const SPEAKER: Part =
            Polygon(&[2.75, 7.75, 5.75, 7.75, 9.75, 4.25, 9.75, 15.75, 5.75, 12.25, 2.75, 12.25]);
        match self {
            Self::Play => &[Polygon(&[7.0, 4.5, 16.0, 10.0, 7.0, 15.5])],
            Self::Pause => &[
                Polygon(&[5.8, 4.8, 7.3, 4.8, 7.3, 15.2, 5.8, 15.2]),
                Polygon(&[12.7, 4.8, 14.2, 4.8, 14.2, 15.2, 12.7, 15.2]),
            ],
            Self::Stop => &[Polygon(&[5.75, 5.75, 14.25, 5.75, 14.25, 14.25, 5.75, 14.25])],
            Self::FastForward | Self::Rewind => &[
                Polygon(&[3.75, 6.0, 9.5, 10.0, 3.75, 14.0]),
                Polygon(&[11.75, 6.0, 17.5, 10.0, 11.75, 14.0]),
            ],
            Self::StepForward | Self::StepBack => &[Line(&[8.0, 5.5, 12.5, 10.0, 8.0, 14.5])],
            Self::NextChapter | Self::PreviousChapter => {
                &[Polygon(&[5.75, 6.0, 12.0, 10.0, 5.75, 14.0]), Line(&[14.75, 5.5, 14.75, 14.5])]
            }
            Self::Loop => &[
                Line(&[3.75, 9.5]),
                Arc([6.75, 8.75, 3.0], 180.0, 90.0),
                To(16.0, 5.75),
                Line(&[13.5, 3.25, 16.0, 5.75, 13.5, 8.25]),
                Line(&[16.25, 10.5]),
                Arc([13.25, 11.25, 3.0], 0.0, 90.0),
                To(4.0, 14.25),
                Line(&[6.5, 11.75, 4.0, 14.25, 6.5, 16.75]),
            ],
            Self::Speaker => &[
                SPEAKER,
                Line(&[12.75, 7.5]),
                Arc([10.3, 10.0, 3.5], -45.6, 91.2),
                Line(&[15.0, 5.0]),
                Arc([10.1, 10.0, 7.0], -45.6, 91.2),
            ],
            Self::Muted => {
                &[SPEAKER, Line(&[13.0, 8.0, 17.0, 12.0]), Line(&[17.0, 8.0, 13.0, 12.0])]
            }
            Self::Clips => &[
                Line(&[3.75, 5.25, 16.25, 5.25]),
                Line(&[3.75, 10.25, 9.25, 10.25]),
                Line(&[3.75, 15.25, 9.25, 15.25]),
                Polygon(&[12.5, 10.0, 16.5, 12.75, 12.5, 15.5]),
            ],
            Self::Layers => &[
                Polygon(&[10.0, 3.5, 17.0, 7.25, 10.0, 11.0, 3.0, 7.25]),
                Line(&[3.0, 12.25, 10.0, 16.0, 17.0, 12.25]),
            ],
            Self::Skeleton => &[
                Polygon(&[3.5, 16.5, 5.5, 9.5, 14.5, 5.5, 10.5, 14.5]),
                Circle([15.75, 4.25, 1.75]),
            ],
            Self::Bounds => &[
                Polygon(&[
                    10.0, 2.75, 16.25, 6.25, 16.25, 13.75, 10.0, 17.25, 3.75, 13.75, 3.75, 6.25,
                ]),
                Line(&[3.75, 6.25, 10.0, 9.75, 16.25, 6.25]),
                Line(&[10.0, 9.75, 10.0, 17.25]),
            ],
            Self::Frustum => {
                &[Polygon(&[2.75, 10.0, 16.25, 3.75, 16.25, 16.25]), Line(&[9.25, 7.0, 9.25, 13.0])]
            }
            Self::Save => &[
                Line(&[10.0, 3.5, 10.0, 12.0]),
                Line(&[6.5, 8.75, 10.0, 12.25, 13.5, 8.75]),
                Line(&[3.75, 13.0]),
                Arc([5.25, 14.75, 1.5], 180.0, -90.0),
                Arc([14.75, 14.75, 1.5], 90.0, -90.0),
                To(16.25, 13.0),
            ],
            Self::Fullscreen => &[
                Line(&[3.75, 7.5, 3.75, 3.75, 7.5, 3.75]),
                Line(&[12.5, 3.75, 16.25, 3.75, 16.25, 7.5]),
                Line(&[16.25, 12.5, 16.25, 16.25, 12.5, 16.25]),
                Line(&[7.5, 16.25, 3.75, 16.25, 3.75, 12.5]),
            ],
            Self::Help => &[
                Line(&[6.75, 7.25]),
                Arc([10.0, 7.25, 3.25], 180.0, 242.6),
                Curve([10.5, 10.65, 10.0, 11.15, 10.0, 12.25]),
                Line(&[10.0, 15.75, 10.0, 15.95]),
            ],
            Self::Shown => &[
                Line(&[2.75, 10.0]),
                Curve([6.0, 3.75, 14.0, 3.75, 17.25, 10.0]),
                Curve([14.0, 16.25, 6.0, 16.25, 2.75, 10.0]),
            ],
            Self::Hidden => &[
                Line(&[2.75, 8.5]),
                Curve([6.0, 14.0, 14.0, 14.0, 17.25, 8.5]),
                Line(&[10.0, 12.75, 10.0, 15.0]),
                Line(&[5.5, 11.5, 4.25, 13.25]),
                Line(&[14.5, 11.5, 15.75, 13.25]),
            ],
            Self::Folder => &[Polygon(&[
                3.75, 5.25, 7.75, 5.25, 9.25, 7.25, 16.25, 7.25, 16.25, 14.75, 3.75, 14.75,
            ])],
            Self::Solo => &[Circle([10.0, 10.0, 5.5])],
        }
    }

    /// What is filled.
    fn areas(self) -> &'static [Part] {
        match self {
            Self::Play | Self::Pause | Self::Stop | Self::FastForward | Self::Rewind => {
                self.lines()
            }
            Self::NextChapter | Self::PreviousChapter => &self.lines()[..1],
            Self::Shown => &[Part::Circle([10.0, 10.0, 2.25])],
            Self::Solo => &[Part::Circle([10.0, 10.0, 2.0])],
            _ => &[],
        }
    }

    /// The areas to fill, around the origin and with y up.
    pub fn paths(self) -> [Path; 2] {
        let mirrored = matches!(self, Self::Rewind | Self::StepBack | Self::PreviousChapter);
        let flip = Affine2::from_scale(Vec2::new(if mirrored { -1.0 } else { 1.0 }, -1.0));
        let place = flip * Affine2::from_translation(Vec2::splat(-10.0));
        let [fill, line] = [self.areas(), self.lines()].map(|parts| {
            parts.iter().fold(Path::builder(), |path, part| part.add_to(path)).build()
        });
        [fill, line.stroked(&Stroke::new(1.5))].map(|path| path.transformed(place))
    }
}
