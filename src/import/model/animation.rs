//! Animations to clips.

use std::sync::Arc;

use super::document::{Document, extension, member, name_of};
use super::pointer::Aim;
use crate::error::{Escaped, Result};
use crate::graphics::Clip;
use crate::graphics::rig::{Curve, Interpolation, Owner, Target};
use crate::import::source::{Json, Limit};
use crate::time::Time;

/// About 32 years, which leaves room to add and repeat times without overflow.
const LATEST: f32 = 1e9;

impl Document<'_> {
    pub fn read_animations(&mut self) -> Result<()> {
        for json in self.root.get("animations").items()? {
            let samplers: Vec<_> = json.get("samplers").items()?.collect();
            let mut clip = Clip::new(name_of(&json));
            for channel in json.get("channels").items()? {
                let read = self.channel(&channel, &samplers);
                let read = self.source.without(read, "the channel is left out")?;
                let Some((end, curve)) = read else { continue };
                // A channel that is passed over still counts towards the clip's length.
                clip.duration = clip.duration.max(end);
                clip = curve.into_iter().fold(clip, Clip::curve);
            }
            self.builder.clip(clip);
        }
        Ok(())
    }

    /// When a channel ends, and its curve if it has one.
    fn channel(&mut self, json: &Json<'_>, samplers: &[Json<'_>]) -> Result<(Time, Option<Curve>)> {
        let sampler = &samplers[json.get("sampler").index(samplers.len())?];
        let aim = self.aim(&json.get("target"))?;
        let times = self.times(&sampler.get("input"))?;
        let end = times.last().copied().unwrap_or_default();
        let aim = aim.filter(|&(_, width)| width > 0 && !times.is_empty());
        Ok((end, aim.map(|(target, width)| self.curve(sampler, target, width, times)).transpose()?))
    }

    fn aim(&mut self, target: &Json<'_>) -> Result<Aim> {
        let mut name = target.get("path").text()?;
        let aim = if name == "pointer" {
            let pointer = extension(target, "KHR_animation_pointer").get("pointer");
            name = pointer.text()?;
            self.pointed(&pointer)?
        } else if let Some(node) = target.get("node").optional(|at| at.index(self.nodes.len()))? {
            self.node_property(node, name)
        } else {
            return Ok(None);
        };
        if aim.is_none() {
            self.source.warn(format!("animating {name} is not supported, so it stays still"));
        }
        Ok(aim)
    }

    fn times(&mut self, reference: &Json<'_>) -> Result<Arc<[Time]>> {
        let layout = self.layout(reference, &[1])?;
        self.count(Limit::Keys, "the number of keys", layout.count)?;
        let index = reference.index(self.accessors.len())?;
        if let Some(times) = self.key_times.get(&index) {
            return Ok(Arc::clone(times));
        }
        let mut seconds = self.numbers(reference, &[1])?.bridged(1).values.to_vec();
        if let Some(key) = seconds.windows(2).position(|pair| pair[1] < pair[0]) {
            let (earlier, later) = (seconds[key + 1], seconds[key]);
            let problem = format!("has key times out of order: {earlier} s follows {later} s");
            self.source.warn(format!("{}, so it waits for that", layout.json.damaged(problem)));
            (1..seconds.len()).for_each(|key| seconds[key] = seconds[key].max(seconds[key - 1]));
        }
        if let Some(time) = seconds.iter().find(|time| time.abs() > LATEST) {
            return Err(layout
                .json
                .damaged(format!("has a key at {time:e} s, which is out of range")));
        }
        self.source.spend(layout.json.place(), seconds.len(), size_of::<Time>())?;
        let times: Arc<[Time]> = snap(&seconds).into();
        self.key_times.insert(index, Arc::clone(&times));
        Ok(times)
    }

    fn curve(
        &mut self,
        sampler: &Json<'_>,
        target: Target,
        width: usize,
        times: Arc<[Time]>,
    ) -> Result<Curve> {
        let (interpolation, each) = match member(sampler, "interpolation", Json::text, "LINEAR")? {
            "LINEAR" => (Interpolation::Linear, 1),
            "STEP" => (Interpolation::Step, 1),
            "CUBICSPLINE" => (Interpolation::Cubic, 3),
            other => {
                let problem = format!("is \"{}\", which is unknown", Escaped(other));
                let flaw = sampler.get("interpolation").damaged(problem);
                self.source.warn(format!("{flaw}, so it is linear"));
                (Interpolation::Linear, 1)
            }
        };
        let output = sampler.get("output");
        let is_morph = matches!(target, Target::Values(Owner::Morph(_), _));
        let (element, per_key) = if is_morph { (1, each * width) } else { (width, each) };
        let numbers = self.numbers(&output, &[element])?.bridged(per_key).values;
        let needed = times.len().saturating_mul(each * width);
        // Weights in surplus would shift every later key, but whole values can be left over.
        if numbers.len() < needed || is_morph && numbers.len() != needed {
            let (found, keys) = (numbers.len(), times.len());
            return Err(
                output.damaged(format!("has {found} numbers, where {keys} keys need {needed}"))
            );
        }
        let values = if numbers.len() == needed { numbers } else { numbers[..needed].into() };
        Ok(Curve::new(target, interpolation, times, values, width))
    }
}

/// Key times as [`Time::seconds`] snaps them, except for keys that snapping would merge.
fn snap(seconds: &[f32]) -> Vec<Time> {
    let mut times = Vec::with_capacity(seconds.len());
    for run in seconds.chunk_by(|&a, &b| Time::from(a) == Time::from(b)) {
        let merges = run.first() != run.last();
        times.extend(
            run.iter().map(|&key| if merges { Time::unsnapped(key.into()) } else { key.into() }),
        );
    }
    times
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_snap_to_frames_unless_they_would_merge() {
        let times = snap(&[1.0 / 24.0, 0.499_996, 0.5, 0.5, 23.0 / 24.0]);
        let ticks: Vec<_> = times.into_iter().map(Time::ticks).collect();
        assert_eq!(ticks, [29_400_000, 352_797_182, 352_800_000, 352_800_000, 676_200_000]);
    }
}
