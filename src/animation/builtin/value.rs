//! The verbs of a [`Value`], which are those of its property.

use super::{IntoValue, Keyframes, Set, Tween};
use crate::math::{Interpolate, Offset};
use crate::scene::Value;

impl<T: Interpolate> Value<T> {
    /// See [`Property::to`](crate::scene::Property::to).
    pub fn to(self, value: impl IntoValue<T>) -> Tween<T> {
        self.property().to(value)
    }

    /// See [`Property::from`](crate::scene::Property::from).
    pub fn from(self, value: impl IntoValue<T>) -> Tween<T> {
        self.property().from(value)
    }

    /// See [`Property::between`](crate::scene::Property::between).
    pub fn between(self, from: impl IntoValue<T>, to: impl IntoValue<T>) -> Tween<T> {
        self.property().between(from, to)
    }

    /// See [`Property::by`](crate::scene::Property::by).
    pub fn by(self, amount: impl IntoValue<T>) -> Tween<T>
    where
        T: Offset,
    {
        self.property().by(amount)
    }

    /// See [`Property::keys`](crate::scene::Property::keys).
    pub fn keys(self) -> Keyframes<T> {
        self.property().keys()
    }
}

impl<T: Clone + Send + Sync + 'static> Value<T> {
    /// See [`Property::set`](crate::scene::Property::set).
    pub fn set(self, value: impl IntoValue<T>) -> Set<T> {
        self.property().set(value)
    }
}
