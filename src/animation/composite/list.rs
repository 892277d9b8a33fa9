use crate::animation::{Animation, AnimationObject};

/// What [`sequence`](super::sequence), [`parallel`](super::parallel) and
/// [`stagger`](super::stagger) take: anything that iterates over animations of one type, or a
/// tuple of up to twelve of any types. `Kind` only tells those two apart, and is inferred.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let dot = stage.add(Circle::new(1.0));
/// stage.play(sequence((dot.fade_in(), wait(1.0), dot.move_by(Vec3::X), dot.hide())));
/// ```
pub trait AnimationList<Kind> {
    /// The animations, in order.
    fn into_animations(self) -> Vec<Animation>;
}

impl<I: IntoIterator<Item: AnimationObject>> AnimationList<Vec<()>> for I {
    fn into_animations(self) -> Vec<Animation> {
        self.into_iter().map(Animation::new).collect()
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: AnimationObject, $($rest: AnimationObject),*> AnimationList<()> for ($first, $($rest,)*) {
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn into_animations(self) -> Vec<Animation> {
                let ($first, $($rest,)*) = self;
                vec![Animation::new($first), $(Animation::new($rest)),*]
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
