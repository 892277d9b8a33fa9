use super::IntoValue;
use crate::animation::Motion;
use crate::error::Result;
use crate::scene::{Property, Scene, Target};
use crate::time::Time;

/// What [`Property::set`] makes: a change that takes no time.
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct Set<T> {
    property: Property<T>,
    value: T,
    before: Option<T>,
}

impl<T: Clone + Send + Sync + 'static> Property<T> {
    /// An animation that gives it `value`, in no time.
    pub fn set(self, value: impl IntoValue<T>) -> Set<T> {
        Set { property: self, value: value.into_value(), before: None }
    }
}

impl<T: Clone + Send + Sync + 'static> Motion for Set<T> {
    fn duration(&self) -> Time {
        Time::ZERO
    }

    fn apply(&self, _: Time, scene: &mut Scene) {
        self.property.write(scene, self.value.clone());
    }

    fn apply_before(&self, scene: &mut Scene) {
        if let Some(before) = &self.before {
            self.property.write(scene, before.clone());
        }
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.property.require(scene).map(drop)
    }

    fn begin(&mut self, scene: &Scene) {
        self.before = self.property.read(scene);
    }

    fn target(&self) -> Option<Target> {
        Some(self.property.target())
    }

    fn overwrites_target(&self) -> bool {
        self.property.is_whole_target()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn before_its_start_it_gives_back_the_value_that_it_found() {
        let mut scene = Scene::new();
        let word = scene.value("old");
        let mut set = word.set("new");
        Motion::begin(&mut set, &scene);
        set.apply(Time::ZERO, &mut scene);
        assert_eq!(word.get(&scene), "new");
        set.apply_before(&mut scene);
        assert_eq!(word.get(&scene), "old");
    }
}
