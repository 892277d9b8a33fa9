//! Checking that any frame of a piece is the same frame, whether played, rewound or sought.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Engine;
use crate::draw::DrawList;
use crate::error::{Error, Result, Warning};

/// How a frame was reached, other than by playing.
#[derive(Clone, Copy)]
enum Route {
    Rewound,
    Sought,
}

impl Engine {
    /// Plays, rewinds and seeks a copy of the piece as it was built, up to frame `most_frames`, and
    /// compares every node on every frame. Waits for a key are passed over.
    ///
    /// The error names the first frame that differs, the node, what differs and, where it can, the
    /// animation and the remedy. The warnings are of motions that never show because others hide
    /// them. `--check` does this for any program that ends in `kinora::run`.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let [dot, shadow] = ["dot", "shadow"].map(|name| stage.add(Circle::new(0.2).named(name)));
    /// // A mistake: this motion reads something that is animated.
    /// stage.play(motion(1.0, move |_, scene| shadow.x().write(scene, dot.x().get(scene))));
    /// stage.play(dot.x().to(5.0));
    /// let error = Engine::new(stage)?.check(1000).unwrap_err().to_string();
    /// assert!(error.contains("\"shadow\"") && error.contains("derive"), "{error}");
    /// # Ok::<(), kinora::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a frame differs with the way in which it was reached, or an animation fails.
    pub fn check(&self, most_frames: u64) -> Result<Vec<Warning>> {
        let (mut engine, mut list) = (self.fresh_copy()?, DrawList::default());
        let (mut played, mut hidden) = (Vec::new(), BTreeMap::new());
        loop {
            played.push(engine.digest(&mut list));
            engine.stage.playback.find_hidden(&engine.stage, |motion, why| match why {
                None => _ = hidden.insert(motion, None),
                Some(why) => _ = hidden.entry(motion).or_insert_with(|| Some(why())),
            });
            if engine.is_finished() || engine.frame >= most_frames {
                break;
            }
            engine.step_forward()?;
        }
        let (last, is_whole) = (engine.frame, engine.is_finished());

        // Only an earlier difference than the one already found matters.
        let mut first: Option<(u64, Error)> = None;
        let mut compare = |engine: &mut Self, frame: u64, route| {
            if first.as_ref().is_none_or(|first| frame < first.0)
                && engine.digest(&mut list) != played[frame as usize]
            {
                first = Some((frame, self.explain(engine, frame, route)?));
            }
            Ok::<_, Error>(first.is_some())
        };
        for frame in 0..=last {
            engine.stop()?;
            engine.seek_frame(frame)?;
            if compare(&mut engine, frame, Route::Sought)? {
                break;
            }
        }
        engine.seek_frame(last)?;
        for frame in (0..last).rev() {
            engine.step_back()?;
            compare(&mut engine, frame, Route::Rewound)?;
        }
        first.map_or(Ok(()), |first| Err(first.1))?;

        let mut warnings: Vec<_> = hidden.into_values().flatten().map(Warning::new).collect();
        if !is_whole {
            warnings.push(Warning::new(format!(
                "the piece goes on after frame {last}, and was checked up to there"
            )));
        }
        if self.is_edited() {
            warnings.push(Warning::new("edits that were made through the engine were not checked"));
        }
        Ok(warnings)
    }

    fn fresh_copy(&self) -> Result<Self> {
        let mut stage = self.blueprint.clone();
        stage.skip_waits(true);
        Self::new(stage)
    }

    fn digest(&self, list: &mut DrawList) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.scene()
            .nodes()
            .for_each(|node| (node, self.scene().fingerprint(node, list)).hash(&mut hasher));
        hasher.finish()
    }

    /// Says how `other`, which has come to `frame` by another route, differs from plain play.
    fn explain(&self, other: &Self, frame: u64, route: Route) -> Result<Error> {
        let (mut played, mut list) = (self.fresh_copy()?, DrawList::default());
        (0..frame).try_for_each(|_| played.step_forward())?;
        let route = match route {
            Route::Rewound => "rewound",
            Route::Sought => "sought",
        };
        let difference = played.scene().nodes().chain(other.scene().nodes()).find_map(|node| {
            let [own, other] =
                [&played, other].map(|engine| engine.scene().fingerprint(node, &mut list));
            Some((
                node,
                own.zip(other)
                    .map_or(Some(("existence", None)), |(own, other)| own.difference(&other))?,
            ))
        });
        let Some((node, (what, values))) = difference else {
            let problem = "differs from one play to the next: something depends on a clock, a shared cell or unseeded randomness";
            return Ok(Error::invalid(format!("frame {frame}"), problem));
        };
        let holder = if played.scene().contains(node) { played.scene() } else { other.scene() };
        let mut problem = format!(
            "differs when it is {route}, in the {what} of {}",
            holder.describe_object(node)
        );
        if let Some([own, other]) = values {
            problem += &format!(", which is {own} when played and {other} when {route}");
        }
        if let Some(blame) = played.stage.playback.blame(node, &mut played.stage.scene) {
            problem += &format!(". {blame}");
        }
        Ok(Error::invalid(format!("frame {frame}"), problem))
    }
}
