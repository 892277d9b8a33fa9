use glam::Vec2;

use super::label::{add_label, is_drawn};
use crate::draw::{Paint, Path, Stroke};
use crate::error::ensure_finite;
use crate::explain::Region;
use crate::explain::attached::AnySpawn;
use crate::explain::region::around;
use crate::graphics::{Arrow, Styled};
use crate::math::Angle;
use crate::scene::{GraphicObject, Handle, NodeId, Property, Scene, Spawn};

/// An arrow or a line between two things, which follows them and stops at their edges. In a scene
/// it is an [`Arrow`]. While the two touch, or one is not there, it is not drawn.
///
/// ```
/// use kinora::explain::Connector;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let [a, b] = [-3.0, 3.0].map(|x| stage.add(Circle::new(1.0).at(x, 0.0, 0.0)));
/// let arrow = stage.add(Connector::arrow(a, b).gap(0.0).label(Text::new("calls").size(0.4)));
/// stage.play(b.x().to(5.0));
///
/// let mut engine = Engine::new(stage)?;
/// engine.seek(1.0)?;
/// assert!(engine.scene().require(arrow)?.end().abs_diff_eq(vec2(4.0, 0.0), 1e-4));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Connector {
    arrow: Arrow,
    ends: [Region; 2],
    gap: f32,
    label: Option<AnySpawn>,
}

impl Connector {
    /// A white arrow from one thing to another.
    pub fn arrow(from: impl Into<Region>, to: impl Into<Region>) -> Self {
        let arrow = Arrow::new(Vec2::ZERO, Vec2::ZERO);
        Self { arrow, ends: [from.into(), to.into()], gap: 0.1, label: None }
    }

    /// A white line between two things.
    pub fn line(from: impl Into<Region>, to: impl Into<Region>) -> Self {
        let connector = Self::arrow(from, to);
        // With no head at all, a line of no length would show its caps as a dot.
        Self { arrow: connector.arrow.head(1e-3), ..connector }
    }

    /// Curves it: see [`Arrow::bend`].
    pub fn bent(self, bend: Angle) -> Self {
        Self { arrow: self.arrow.bent(bend), ..self }
    }

    /// Sets how far short of each edge it stops. By default, 0.1.
    pub fn gap(self, gap: f32) -> Self {
        Self { gap, ..self }
    }

    /// See [`Styled::stroke`].
    pub fn stroke(self, paint: impl Into<Paint>, stroke: impl Into<Stroke>) -> Self {
        Self { arrow: self.arrow.stroke(paint, stroke), ..self }
    }

    /// Keeps a label upright beside its middle: on its left as it runs, or outside its bend.
    pub fn label(self, label: impl Spawn + Clone + Send + Sync + 'static) -> Self {
        Self { label: Some(AnySpawn::new(label)), ..self }
    }
}

/// Where a connector between these outlines starts and ends.
fn span(outlines: [Vec<Path>; 2], bend: Angle, gap: f32) -> Option<[Vec2; 2]> {
    let centers = [around(&outlines[0])?.center(), around(&outlines[1])?.center()];
    let (way, turn) = ((centers[1] - centers[0]).try_normalize()?, bend.as_radians());
    let directions = [Vec2::from_angle(turn).rotate(way), Vec2::from_angle(-turn).rotate(-way)];
    let [start, end] = [0, 1].map(|side| {
        let (center, direction) = (centers[side], directions[side]);
        let crossings =
            outlines[side].iter().filter_map(|path| path.last_crossing(center, direction));
        center + direction * (crossings.fold(0.0, f32::max) + gap)
    });
    ((end - start).dot(way) > 0.0).then_some([start, end])
}

impl Spawn for Connector {
    type Object = Arrow;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Arrow> {
        let Self { arrow, ends, gap, label } = self;
        ensure_finite("a connector's gap", &[gap]).unwrap_or_else(|error| scene.fail(error));
        let arrow = arrow.spawn(scene, parent);
        ends.iter().for_each(|end| end.watch(scene, arrow.id(), is_drawn(arrow)));
        let set = |own: &mut Arrow, [start, end]: [Vec2; 2]| {
            own.set_start(start);
            own.set_end(end);
        };
        scene.derive(
            Property::of(arrow, "ends", |own| [own.start(), own.end()], set),
            move |scene| {
                let outlines = ends.each_ref().map(|end| end.outlines(scene, scene.parent(arrow)));
                scene.get(arrow).and_then(|own| span(outlines, own.bend(), gap)).unwrap_or_default()
            },
        );
        if let Some(label) = label {
            add_label(scene, arrow, &label, move |scene| {
                let own = scene.get(arrow)?;
                let left = (own.end() - own.start()).try_normalize()?.perp();
                let away = if own.bend().as_radians() < 0.0 { -left } else { left };
                Some([own.outline()?.point_at(0.5), away])
            });
        }
        arrow
    }
}
