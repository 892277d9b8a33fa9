//! Describing a state machine, and checking the description.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use super::fade::{AnyFade, PropertyFade};
use super::run::{Graph, Plays, Run, State};
use super::state::Content;
use super::transition::{Rules, Transition};
use super::{Interruption, MachineControl, MachineState, StateChange};
use crate::error::{Error, Result};
use crate::event::Signal;
use crate::graphics::NameOrIndex;
use crate::math::{IndirectSort, Interpolate};
use crate::scene::{Handle, Property, Scene};
use crate::time::Time;

/// States that each hold an animation, and transitions between them. It is an endless
/// [`AnimationObject`](crate::animation::AnimationObject), so it rewinds like any other.
///
/// It starts in its first state. On each frame it takes at most one transition: of those whose
/// rules are all met, the one of highest priority, and of those the first. It sends the signals
/// `"leave NAME"` and `"enter NAME"`, with a [`StateChange`]. Mistakes, such as a wrong name or a
/// state that cannot be reached, are errors when an engine takes it.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let door = stage.add(Rectangle::new(1.0, 2.0));
/// let (control, locked) = (stage.add(MachineControl::default()), stage.value(false));
/// stage.play(
///     StateMachine::new(control)
///         .state("shut", door.y().to(0.0).over(0.5))
///         .state("open", door.y().to(2.0).over(0.5).then(wait(3.0)))
///         .transition("shut", "open").on("knock").when(locked, |locked| !locked)
///         .transition("open", "shut").at_end(),
/// );
///
/// let mut engine = Engine::new(stage)?;
/// engine.edit(move |stage| control.trigger(stage, "knock"))?;
/// engine.advance(1.0)?;
/// assert_eq!(engine.scene().require(control)?.state(), "open");
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use = "a machine does nothing until it is played"]
pub struct StateMachine {
    pub(super) control: Option<Handle<MachineControl>>,
    /// Shared, so that a checkpoint does not copy it.
    plan: Arc<Plan>,
    pub(super) fades: Vec<Box<dyn AnyFade>>,
    /// Set by `bind`.
    pub(super) run: Option<Run>,
}

#[derive(Clone, Default)]
struct Plan {
    states: Vec<(String, MachineState)>,
    transitions: Vec<Transition<String>>,
    entrances: Vec<String>,
    masks: Vec<NameOrIndex>,
    /// A rule that was given before any transition.
    stray_rule: Option<&'static str>,
}

impl StateMachine {
    /// A machine with no states yet, which takes its orders through `control`.
    ///
    /// One that is nested in another, or that goes by conditions alone, needs no control:
    /// [`default`](Self::default) makes it.
    pub fn new(control: Handle<MachineControl>) -> Self {
        Self { control: Some(control), ..Self::default() }
    }

    fn planned(mut self, change: impl FnOnce(&mut Plan)) -> Self {
        change(Arc::make_mut(&mut self.plan));
        self
    }

    /// Adds a state. See [`MachineState`] for what it can hold.
    pub fn state(self, name: &str, plays: impl Into<MachineState>) -> Self {
        self.planned(|plan| plan.states.push((name.to_owned(), plays.into())))
    }

    /// Says that the game [sends it](Handle::go_to) to this state, so no transition need lead there.
    pub fn entered_directly(self, state: &str) -> Self {
        self.planned(|plan| plan.entrances.push(state.to_owned()))
    }

    /// Plays its clips as overlays on `joint` and its descendants, so that it can run over another
    /// machine. Each further call adds another joint. In an empty state, the body shows through.
    pub fn masked(self, joint: impl Into<NameOrIndex>) -> Self {
        self.planned(|plan| plan.masks.push(joint.into()))
    }

    /// Cross-fades `property` in each transition, from its last value to what the new state gives
    /// it. Clips fade without this, and a tween `to` a value starts from where it is anyway.
    pub fn fading<T: Interpolate>(mut self, property: impl Into<Property<T>>) -> Self {
        self.fades.push(Box::new(PropertyFade::new(property.into())));
        self
    }

    /// Adds a transition. The calls that follow give its rules, of which it needs at least one of
    /// [`on`](Self::on), [`when`](Self::when), [`at_end`](Self::at_end) and [`after`](Self::after).
    pub fn transition(self, from: &str, to: &str) -> Self {
        let (from, to, rules) = (Some(from.to_owned()), to.to_owned(), Rules::default());
        self.planned(|plan| plan.transitions.push(Transition { from, to, rules }))
    }

    /// Adds a transition from every state. It leads from `to` itself only if it has a trigger.
    pub fn transition_from_any(self, to: &str) -> Self {
        let (to, rules) = (to.to_owned(), Rules::default());
        self.planned(|plan| plan.transitions.push(Transition { from: None, to, rules }))
    }

    fn ruled(self, rule: &'static str, change: impl FnOnce(&mut Rules)) -> Self {
        self.planned(|plan| match plan.transitions.last_mut() {
            Some(transition) => change(&mut transition.rules),
            None => plan.stray_rule = Some(rule),
        })
    }

    /// The last transition waits for this [trigger](Handle::trigger).
    pub fn on(self, trigger: &str) -> Self {
        self.ruled("on", |rules| rules.trigger = Some(trigger.to_owned()))
    }

    /// The last transition waits until `parameter`, which is any value or property, passes `test`.
    /// Each further call adds another condition.
    pub fn when<T: 'static>(
        self,
        parameter: impl Into<Property<T>>,
        test: impl Fn(T) -> bool + Send + Sync + 'static,
    ) -> Self {
        let parameter = parameter.into();
        let condition = Arc::new(move |scene: &Scene| parameter.require(scene).map(&test));
        self.ruled("when", |rules| rules.conditions.push(condition))
    }

    /// The last transition waits for the end of its state, or of the first pass of a looping clip.
    /// A nested machine ends with a state from which no transition of its own leads.
    pub fn at_end(self) -> Self {
        self.ruled("at_end", |rules| rules.after = Some(1.0))
    }

    /// The last transition waits until its state is this far through: 0.8 leaves room for a fade.
    pub fn after(self, progress: f32) -> Self {
        self.ruled("after", |rules| rules.after = Some(progress))
    }

    /// The last transition cross-fades for this long.
    pub fn fade(self, duration: impl Into<Time>) -> Self {
        self.ruled("fade", |rules| rules.fade = duration.into())
    }

    /// The last transition wins over those of a lower priority. The default is 0.
    pub fn priority(self, priority: i32) -> Self {
        self.ruled("priority", |rules| rules.priority = priority)
    }

    /// Which transitions may cut the last one's fade short. By default, any may.
    pub fn interrupted(self, interruption: Interruption) -> Self {
        self.ruled("interrupted", |rules| rules.interruption = interruption)
    }

    /// Checks it, and gives it ready to run. `prefix` and `masks` are those of the machines around
    /// it, and `fades` gathers its own and those of the machines within it.
    pub(super) fn compile(
        &self,
        scene: &Scene,
        prefix: &str,
        masks: &[NameOrIndex],
        fades: &mut Vec<Box<dyn AnyFade>>,
    ) -> Result<Arc<Graph>> {
        let plan = &*self.plan;
        if let Some(rule) = plan.stray_rule {
            let what = format!("the state machine's `{rule}`");
            return Err(Error::invalid(what, "comes before any transition"));
        }
        if plan.states.is_empty() {
            return Err(Error::invalid("a state machine", "has no states"));
        }
        let masks = [masks, &plan.masks].concat();
        let states = (0..plan.states.len()).map(|at| plan.state(at, scene, prefix, &masks, fades));
        let states = states.collect::<Result<Vec<_>>>()?;
        let transitions = plan.transitions.iter().map(|one| plan.transition(one, scene, &states));
        let mut transitions = transitions.collect::<Result<Vec<_>>>()?;
        transitions.indirect_sort_by_key(|transition| Reverse(transition.rules.priority));
        plan.check_reach(&transitions, &states)?;
        Ok(Arc::new(Graph { states, transitions }))
    }
}

impl Plan {
    fn find(&self, name: &str) -> Result<usize> {
        let names = || self.states.iter().map(|(name, _)| name);
        names()
            .position(|own| own == name)
            .ok_or_else(|| Error::unknown_name("state", name, names()))
    }

    fn state(
        &self,
        index: usize,
        scene: &Scene,
        prefix: &str,
        masks: &[NameOrIndex],
        fades: &mut Vec<Box<dyn AnyFade>>,
    ) -> Result<State> {
        let (name, MachineState(content)) = &self.states[index];
        let path = format!("{prefix}{name}");
        let invalid = |problem| Err(Error::invalid(format!("the state {path:?}"), problem));
        if name.is_empty() || name.contains('/') {
            return invalid("needs a name with no `/` in it");
        }
        if self.find(name)? != index {
            return invalid("is given twice");
        }
        let plays = match content.clone() {
            Content::Behavior(mut behavior) => {
                behavior.bind(scene, masks)?;
                Plays::Behavior(behavior)
            }
            Content::Machine(inner) if inner.control.is_some() => {
                return invalid("holds a machine with its own control; use StateMachine::default");
            }
            Content::Machine(inner) => {
                fades.extend(inner.fades.iter().cloned());
                Plays::Machine(inner.compile(scene, &format!("{path}/"), masks, fades)?)
            }
        };
        let signal = |verb, change| Signal::from(format!("{verb} {path}")).carrying(change);
        let entered = signal("enter", StateChange::Entered(path.clone()));
        let left = signal("leave", StateChange::Left(path.clone()));
        Ok(State { path: path.into(), plays, entered, left })
    }

    fn transition(
        &self,
        Transition { from, to, rules }: &Transition<String>,
        scene: &Scene,
        states: &[State],
    ) -> Result<Transition<usize>> {
        let source = from.as_ref().map_or_else(|| "any state".into(), |from| format!("{from:?}"));
        let what = format!("the transition from {source} to {to:?}");
        let (from, to) = (from.as_deref().map(|from| self.find(from)).transpose()?, self.find(to)?);
        rules.fade.checked(&format!("the fade of {what}"))?;
        rules.conditions.iter().try_for_each(|condition| condition(scene).map(drop))?;
        let problem = match rules.after {
            None if rules.trigger.is_none() && rules.conditions.is_empty() => {
                "has no rule; give it `on`, `when`, `at_end` or `after`"
            }
            Some(after) if !(after >= 0.0 && after.is_finite()) => {
                "waits for an impossible progress"
            }
            Some(_) if from.is_some_and(|from| !states[from].can_end()) => {
                "waits for the end of a state that has none"
            }
            _ => return Ok(Transition { from, to, rules: rules.clone() }),
        };
        Err(Error::invalid(what, problem))
    }

    fn check_reach(&self, transitions: &[Transition<usize>], states: &[State]) -> Result<()> {
        let mut reached = vec![false; states.len()];
        let mut open =
            self.entrances.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        open.push(0);
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut reached[state], true) {
                open.extend(transitions.iter().filter(|one| one.leaves(state)).map(|one| one.to));
            }
        }
        let Some(lost) = reached.iter().position(|reached| !reached) else { return Ok(()) };
        let choices = self.states.iter().zip(reached).filter(|(_, reached)| *reached);
        let choices: Vec<_> = choices.map(|((name, _), _)| format!("{name:?}")).collect();
        let problem = format!(
            "cannot be reached; add a transition to it from one of {}, or say that it is \
             `entered_directly`",
            choices.join(", ")
        );
        Err(Error::invalid(format!("the state {:?}", states[lost].path), problem))
    }
}

impl fmt::Debug for StateMachine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("StateMachine")?;
        f.debug_list().entries(self.plan.states.iter().map(|(name, _)| name)).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::{AnimationObject, Compose, wait};

    fn message(build: impl FnOnce(StateMachine) -> StateMachine) -> String {
        let mut scene = Scene::new();
        let machine = StateMachine::new(scene.add(MachineControl::default()));
        let mut machine = build(machine.state("idle", wait(1.0).forever()).state("hop", ()));
        machine.bind(&scene).err().map_or_else(String::new, |error| error.to_string())
    }

    #[test]
    fn a_wrong_name_lists_the_states() {
        let expected = "there is no state \"jump\"; choose from idle, hop";
        assert_eq!(message(|machine| machine.transition("idle", "jump").on("a")), expected);
        assert_eq!(message(|machine| machine.transition("jump", "idle").on("a")), expected);
        assert_eq!(message(|machine| machine.entered_directly("jump")), expected);
    }

    #[test]
    fn a_state_that_cannot_be_reached_lists_those_that_can() {
        assert_eq!(
            message(|machine| machine.transition("hop", "idle").at_end()),
            "the state \"hop\" cannot be reached; add a transition to it from one of \"idle\", or \
             say that it is `entered_directly`"
        );
        assert_eq!(message(|machine| machine.entered_directly("hop")), "");
        let inner = StateMachine::default().state("up", ()).state("down", ());
        assert!(message(|machine| machine.state("air", inner)).contains("\"air/down\" cannot be"));
    }

    #[test]
    fn rules_that_make_no_sense_are_errors() {
        let hop = |machine: StateMachine| machine.transition("idle", "hop");
        assert!(message(|machine| machine.on("a")).ends_with("`on` comes before any transition"));
        assert!(message(hop).starts_with("the transition from \"idle\" to \"hop\" has no rule"));
        assert!(message(|machine| hop(machine).at_end()).ends_with("a state that has none"));
        assert!(message(|machine| hop(machine).after(f32::NAN)).contains("impossible"));
        assert!(message(|machine| hop(machine).on("a").fade(-1.0)).contains("negative"));
        assert!(message(|machine| machine.state("hop", ())).ends_with("is given twice"));
        assert!(message(|machine| machine.state("a/b", ())).contains("no `/`"));
        assert!(message(|_| StateMachine::default()).ends_with("has no states"));
        let deaf = StateMachine::default().state("a", ()).transition("a", "a").on("go");
        assert!(message(|_| deaf).contains("no control"));
    }
}
