//! What a number line, a pair of axes and three axes have in common.

/// Makes a styled graphic object of a type that has the fields `ranges`, `look` and `drawing`, and
/// the methods `lay_out`, which makes its `$drawing`, and `room`, which is its outline.
macro_rules! coordinate_system {
    ($type:ty, $drawing:ty) => {
        const _: () = {
            use $crate::explain::{AxisRange, Interval};
            use $crate::graphics::{Font, Style, Styled};
            use $crate::scene::{Canvas, GraphicObject, Handle, Property};

            impl $type {
                /// Sets the size of its labels' em, in units. By default it is 0.32.
                #[must_use]
                pub fn label_size(mut self, size: f32) -> Self {
                    self.changed().look.em = size;
                    self
                }

                /// Sets the font of its labels. By default it is Inter.
                #[must_use]
                pub fn font(mut self, font: &Font) -> Self {
                    self.changed().look.font = font.clone();
                    self
                }

                fn titled(mut self, titles: &[&str]) -> Self {
                    for (axis, &title) in self.changed().ranges.iter_mut().zip(titles) {
                        axis.title = (!title.is_empty()).then(|| title.into());
                    }
                    self
                }

                fn changed(&mut self) -> &mut Self {
                    self.drawing.take();
                    self
                }

                fn drawing(&self) -> $crate::Result<&$drawing> {
                    let lay_out = || {
                        self.ranges.iter().try_for_each(AxisRange::check)?;
                        self.look.check()?;
                        self.lay_out().map(std::sync::Arc::new)
                    };
                    self.drawing.get_or_init(lay_out).as_deref().map_err(Clone::clone)
                }
            }

            impl Handle<$type> {
                fn axis_range(self, name: &'static str, index: usize) -> Property<Interval> {
                    let set = move |own: &mut $type, to: Interval| {
                        own.changed().ranges[index].interval.ends = to.ends;
                    };
                    Property::of(self, name, move |own| own.ranges[index].interval, set)
                }
            }

            impl GraphicObject for $type {
                fn draw(&self, canvas: &mut Canvas) {
                    match self.drawing() {
                        Ok(drawing) => drawing.draw(canvas, &self.look.style),
                        Err(error) => canvas.warn($crate::Warning::new(error.to_string())),
                    }
                }

                fn bounds(&self) -> Option<$crate::math::Aabb> {
                    Some(self.drawing().ok()?.bounds())
                }

                fn outline(&self) -> Option<$crate::draw::Path> {
                    self.room().map($crate::draw::Path::rectangle)
                }

                fn needs_refresh(&self) -> bool {
                    false
                }

                fn check(&self) -> $crate::Result<()> {
                    self.drawing()?.check()
                }
            }

            /// The stroke is that of its lines. Its labels take the fill, or else the stroke's paint.
            impl Styled for $type {
                fn style(&self) -> &Style {
                    &self.look.style
                }

                fn style_mut(&mut self) -> &mut Style {
                    &mut self.changed().look.style
                }
            }
        };
    };
}

pub(super) use coordinate_system;
