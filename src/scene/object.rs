use std::any::Any;
use std::sync::Arc;

use glam::{Affine3A, Mat4};

use super::Canvas;
use crate::draw::{Paint, Path};
use crate::error::Result;
use crate::math::Aabb;

/// Something that a scene can hold and draw.
///
/// An object knows only its own shape. Its node holds its placement, opacity and visibility, so
/// every object can be moved, faded and parented. It must be `Clone` because checkpoints copy the
/// objects that change; keep large, constant data behind an `Arc`.
///
/// ```
/// use kinora::prelude::*;
///
/// #[derive(Clone)]
/// struct Card(Path);
///
/// impl GraphicObject for Card {
///     fn draw(&self, canvas: &mut Canvas) {
///         canvas.fill(&self.0, &CORAL.into(), FillRule::NonZero);
///     }
/// }
///
/// let mut scene = Scene::new();
/// let card = scene.add(Card(Path::rectangle(Rect::centered([2.0, 3.0]))));
/// scene.rotate(card, Vec3::Z, degrees(10.0));
/// ```
pub trait GraphicObject: Clone + Send + Sync + 'static {
    /// Records the object, in its own coordinates.
    fn draw(&self, canvas: &mut Canvas);

    /// A box around what it draws now, in its own coordinates. With `None` it is never culled.
    fn bounds(&self) -> Option<Aabb> {
        None
    }

    /// A box where it usually is, if [`bounds`](Self::bounds) are slow to find. While any of this
    /// is in view, the object is drawn without being asked for them.
    fn rough_bounds(&self) -> Option<Aabb> {
        None
    }

    /// The flat shape that layouts and arrows go by, in its own coordinates, where that is not
    /// the box of its bounds: the edge of a circle, or the lines of a text.
    fn outline(&self) -> Option<Path> {
        None
    }

    /// The paint of its inside, if it has one that the `fill` of a group around it may change.
    fn fill_paint(&self) -> Option<&Paint> {
        None
    }

    /// Sets what [`fill_paint`](Self::fill_paint) gives.
    fn set_fill_paint(&mut self, paint: Paint) {
        let _ = paint;
    }

    /// Called after it, or an ancestor, has moved, before anything reads or draws the frame.
    ///
    /// Several moves may lead to one call, so what it does must depend on `world` alone.
    fn refresh(&mut self, world: &Affine3A) {
        let _ = world;
    }

    /// Whether [`refresh`](Self::refresh) does anything. It is asked once, when the object is
    /// added. Without it, its world transform is worked out only when it is read or drawn.
    fn needs_refresh(&self) -> bool {
        true
    }

    /// Rejects values that make no sense. It is called when the object is added.
    ///
    /// # Errors
    ///
    /// Whatever is wrong with it. The scene records that, and hides the node.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// A moving place on the object, such as a joint, to which other nodes can be
    /// [attached](super::Scene::attach).
    fn socket(&self, index: usize) -> Option<Affine3A> {
        let _ = index;
        None
    }

    /// The bytes on the heap that a clone copies. The budget for history counts them.
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// A [`GraphicObject`] of any type.
pub(crate) trait AnyObject: Any + Send + Sync {
    fn draw(&self, canvas: &mut Canvas);
    /// Draws it at an opacity unless its bounds lie outside a view, and says whether it did.
    fn draw_if_seen(&self, canvas: &mut Canvas, opacity: f32, to_clip: Option<&Mat4>) -> bool;
    fn bounds(&self) -> Option<Aabb>;
    fn outline(&self) -> Option<Path>;
    fn fill_paint(&self) -> Option<&Paint>;
    fn set_fill_paint(&mut self, paint: Paint);
    fn type_name(&self) -> &'static str;
    fn refresh(&mut self, world: &Affine3A);
    fn socket(&self, index: usize) -> Option<Affine3A>;
    fn bytes(&self) -> usize;
    fn duplicate(&self) -> Arc<dyn AnyObject>;
    /// Becomes equal to `source` in place, if they are of one type.
    fn assign(&mut self, source: &dyn AnyObject) -> bool;
}

impl<T: GraphicObject> AnyObject for T {
    fn draw(&self, canvas: &mut Canvas) {
        GraphicObject::draw(self, canvas);
    }

    fn draw_if_seen(&self, canvas: &mut Canvas, opacity: f32, to_clip: Option<&Mat4>) -> bool {
        let is_outside = to_clip.is_some_and(|to_clip| {
            let is_outside = |own: Aabb| own.is_outside(&canvas.transform, to_clip);
            self.rough_bounds().is_none_or(is_outside)
                && GraphicObject::bounds(self).is_some_and(is_outside)
        });
        if !is_outside {
            canvas.faded(opacity, |canvas| GraphicObject::draw(self, canvas));
        }
        !is_outside
    }

    fn bounds(&self) -> Option<Aabb> {
        GraphicObject::bounds(self)
    }

    fn outline(&self) -> Option<Path> {
        GraphicObject::outline(self)
    }

    fn fill_paint(&self) -> Option<&Paint> {
        GraphicObject::fill_paint(self)
    }

    fn set_fill_paint(&mut self, paint: Paint) {
        GraphicObject::set_fill_paint(self, paint);
    }

    fn type_name(&self) -> &'static str {
        crate::error::short_type_name::<T>()
    }

    fn refresh(&mut self, world: &Affine3A) {
        GraphicObject::refresh(self, world);
    }

    fn socket(&self, index: usize) -> Option<Affine3A> {
        GraphicObject::socket(self, index)
    }

    fn bytes(&self) -> usize {
        size_of::<T>() + self.heap_bytes()
    }

    fn duplicate(&self) -> Arc<dyn AnyObject> {
        Arc::new(self.clone())
    }

    fn assign(&mut self, source: &dyn AnyObject) -> bool {
        (source as &dyn Any).downcast_ref().map(|source| self.clone_from(source)).is_some()
    }
}

/// An object that checkpoints share until it is written. Empty in a free slot.
#[derive(Clone, Default)]
pub(crate) struct SharedObject(Option<Arc<dyn AnyObject>>);

impl SharedObject {
    /// An object with no fields is not stored again if `last_empty` is of its type.
    pub fn new<T: GraphicObject>(object: T, last_empty: &mut Self) -> Self {
        if size_of::<T>() > 0 {
            return Self(Some(Arc::new(object)));
        }
        if !last_empty.get().is_some_and(|last| (last as &dyn Any).is::<T>()) {
            last_empty.0 = Some(Arc::new(object));
        }
        last_empty.clone()
    }

    #[inline]
    pub fn get(&self) -> Option<&dyn AnyObject> {
        self.0.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut (dyn AnyObject + 'static)> {
        let object = self.0.as_mut()?;
        if Arc::strong_count(object) > 1 {
            *object = object.duplicate();
        }
        Arc::get_mut(object)
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().zip(other.0.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
    }

    /// Becomes equal to `source`, keeping its own allocation if it has one.
    pub fn restore(&mut self, source: &Self) {
        let own = self.0.as_mut().and_then(Arc::get_mut);
        if !own.zip(source.get()).is_some_and(|(own, source)| own.assign(source))
            && !self.is(source)
        {
            self.clone_from(source);
        }
    }

    pub fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        match other.is_some_and(|other| self.is(other)) {
            true => 0,
            false => self.get().map_or(0, AnyObject::bytes),
        }
    }
}
