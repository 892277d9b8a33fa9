//! Typed arrays: strided, normalised and sparse.

use std::sync::Arc;

use super::buffer::Bytes;
use super::document::{Document, member};
use crate::error::{Error, Escaped, Result};
use crate::import::source::{Json, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn read(json: &Json<'_>) -> Result<Self> {
        Ok(match json.integer::<i64>()? {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            other => return Err(json.damaged(format!("is {other}, which is no component type"))),
        })
    }

    fn for_indices(json: &Json<'_>) -> Result<Self> {
        match Self::read(json)? {
            unsigned @ (Self::U8 | Self::U16 | Self::U32) => Ok(unsigned),
            _ => Err(json.damaged("is not an unsigned integer type, which indices need")),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The number in `bytes`, of which there are `self.size()`.
    #[inline]
    fn decode(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

/// What an accessor says about its elements.
pub(super) struct Layout<'a> {
    pub json: Json<'a>,
    pub count: usize,
    /// How many numbers make an element.
    pub width: usize,
    component: Component,
    /// The integer that stands for 1, if they are normalised.
    unit: Option<f32>,
}

impl<'a> Layout<'a> {
    /// Reads an accessor that must have one of `widths` to serve at `reference`.
    fn read(json: Json<'a>, reference: &Json<'_>, widths: &[usize]) -> Result<Self> {
        const TYPES: [(&str, usize); 5] =
            [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let allowed = || TYPES.iter().filter(|(_, width)| widths.contains(width));
        let kind = json.get("type").text()?;
        let Some(&(_, width)) = allowed().find(|(name, _)| *name == kind) else {
            let needed = allowed().map(|(name, _)| *name).collect::<Vec<_>>().join(" or ");
            let problem = format!("is {}, but {} needs {needed}", Escaped(kind), reference.place());
            return Err(json.get("type").damaged(problem));
        };
        let component = Component::read(&json.get("componentType"))?;
        let mut layout =
            Self { count: json.get("count").integer()?, width, component, unit: None, json };
        if member(&layout.json, "normalized", Json::flag, false)? {
            layout.unit = layout.full_scale();
        }
        Ok(layout)
    }

    /// The greatest value of its component type, if that is an integer.
    pub fn full_scale(&self) -> Option<f32> {
        match self.component {
            Component::I8 => Some(127.0),
            Component::U8 => Some(255.0),
            Component::I16 => Some(32767.0),
            Component::U16 => Some(65535.0),
            Component::U32 => Some(u32::MAX as f32),
            Component::F32 => None,
        }
    }

    /// The same elements, stored as floats whatever the accessor says.
    #[cfg(feature = "draco")]
    pub fn into_floats(self) -> Self {
        Self { component: Component::F32, unit: None, ..self }
    }

    /// Normalises raw values. Those that are not finite become zero, with a warning.
    pub fn finish(&self, mut values: Vec<f32>, source: &mut Source) -> Numbers {
        let mut flawed = Vec::new();
        for (at, value) in values.iter_mut().enumerate().filter(|(_, value)| !value.is_finite()) {
            let element = at / self.width;
            if flawed.is_empty() {
                let place = self.json.place();
                source.warn(format!("{place} has a number that is not finite ({value}) in element {element}, and is mended"));
            }
            flawed.extend((flawed.last() != Some(&element)).then_some(element));
            *value = 0.0;
        }
        if let Some(unit) = self.unit {
            values.iter_mut().for_each(|value| *value = (*value / unit).max(-1.0));
        }
        let full_scale = self.full_scale().filter(|_| self.unit.is_none()).unwrap_or(1.0);
        Numbers { values: values.into(), width: self.width, full_scale, flawed: flawed.into() }
    }
}

/// An accessor's elements, one after another.
#[derive(Clone)]
pub(super) struct Numbers {
    pub values: Arc<[f32]>,
    pub width: usize,
    /// What would stand for 1 if the accessor were normalised, where it does not say that it is.
    pub full_scale: f32,
    /// In rising order, the elements that had a number which is not finite.
    pub flawed: Arc<[usize]>,
}

impl Numbers {
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn get(&self, element: usize) -> &[f32] {
        &self.values[element * self.width..][..self.width]
    }

    pub fn is_flawed(&self, element: usize) -> bool {
        self.flawed.binary_search(&element).is_ok()
    }

    /// With each flawed element replaced by the last sound one, or else by the first. Neighbours
    /// are `step` elements apart.
    pub fn bridged(mut self, step: usize) -> Self {
        let (width, count) = (self.width, self.len());
        let first_sound = |lane: usize| (lane..count).step_by(step).find(|&at| !self.is_flawed(at));
        let firsts: Vec<_> = (0..step.min(count)).map(first_sound).collect();
        for &element in self.flawed.iter() {
            if let Some(from) = element.checked_sub(step).or(firsts[element % step]) {
                let values = Arc::make_mut(&mut self.values);
                values.copy_within(from * width..(from + 1) * width, element * width);
            }
        }
        self
    }
}

/// Elements in a view, all of which lie within it.
struct Run<'a> {
    bytes: Bytes<'a>,
    start: usize,
    stride: usize,
    count: usize,
    component: Component,
    width: usize,
}

impl Run<'_> {
    fn numbers(&self) -> impl Iterator<Item = f64> {
        let (bytes, size) = (&*self.bytes, self.component.size());
        (0..self.count)
            .flat_map(move |at| {
                bytes[self.start + at * self.stride..][..size * self.width].chunks(size)
            })
            .map(|bytes| self.component.decode(bytes))
    }
}

impl<'a> Document<'a> {
    pub fn layout(&self, reference: &Json<'_>, widths: &[usize]) -> Result<Layout<'a>> {
        Layout::read(self.accessors.at(reference)?.1, reference, widths)
    }

    /// The accessor at `reference`, which must have one of `widths`.
    pub fn numbers(&mut self, reference: &Json<'_>, widths: &[usize]) -> Result<Numbers> {
        let (index, layout) =
            (reference.index(self.accessors.len())?, self.layout(reference, widths)?);
        if let Some(Some(numbers)) = self.accessors.made.get(&index) {
            return Ok(numbers.clone());
        }
        let numbers = layout.finish(self.elements(&layout, |number| number as f32)?, self.source);
        let shared = self.accessors.made.contains_key(&index);
        self.accessors.made.insert(index, shared.then(|| numbers.clone()));
        Ok(numbers)
    }

    pub fn indices(&mut self, reference: &Json<'_>) -> Result<Vec<u32>> {
        let layout = self.layout(reference, &[1])?;
        Component::for_indices(&layout.json.get("componentType"))?;
        self.elements(&layout, |number| number as u32)
    }

    fn run(
        &mut self,
        json: &Json<'_>,
        component: Component,
        width: usize,
        count: usize,
    ) -> Result<Run<'a>> {
        let (bytes, stride) = self.view(&json.get("bufferView"))?;
        let start: usize = member(json, "byteOffset", Json::integer, 0)?;
        let size = component.size() * width;
        if (1..size).contains(&stride) {
            let problem =
                format!("has elements of {size} bytes in a view whose stride is {stride}");
            return Err(json.damaged(problem));
        }
        let stride = stride.max(size);
        let last =
            count.checked_sub(1).map(|last| last.saturating_mul(stride).saturating_add(start));
        match last.map(|last| last.saturating_add(size)) {
            Some(end) if end > bytes.len() => Err(json.damaged(format!(
                "ends at byte {end}, which is out of range: its buffer view has {}",
                bytes.len()
            ))),
            _ => Ok(Run { bytes, start, stride, count, component, width }),
        }
    }

    fn elements<T: Copy + Default>(
        &mut self,
        layout: &Layout<'_>,
        convert: fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let &Layout { ref json, count, width, component, .. } = layout;
        let viewed = json.get("bufferView").exists();
        let run = viewed.then(|| self.run(json, component, width, count)).transpose()?;
        self.source.spend(json.place(), count, width * size_of::<T>())?;
        let mut values = Vec::new();
        values
            .try_reserve_exact(count.saturating_mul(width))
            .map_err(|_| json.damaged("is too large for this machine's memory"))?;
        match run {
            Some(run) => run.numbers().for_each(|number| values.push(convert(number))),
            None => values.resize(count * width, T::default()),
        }

        let sparse = json.get("sparse");
        if sparse.exists() {
            let changed = sparse.get("count").index(count + 1)?;
            let list = sparse.get("indices");
            let places =
                self.run(&list, Component::for_indices(&list.get("componentType"))?, 1, changed)?;
            let replacements = self.run(&sparse.get("values"), component, width, changed)?;
            let mut replacements = replacements.numbers().map(convert);
            for place in places.numbers().map(|place| place as usize) {
                if place >= count {
                    let what = format!("an index in {}", list.place());
                    return Err(Error::out_of_range(what, place as u64, count as u64));
                }
                let element = &mut values[place * width..][..width];
                element.iter_mut().zip(&mut replacements).for_each(|(old, new)| *old = new);
            }
        }
        Ok(values)
    }
}
