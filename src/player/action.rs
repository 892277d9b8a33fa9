//! What the player can be asked to do, and the keys that ask for it.

use miniquad::KeyCode;

/// A request from a key or a button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Remote(Button),
    NextClip,
    PreviousClip,
    Clip(usize),
    /// Hides or shows a row of the tree of layers.
    Hide(usize),
    Solo(usize),
    Toggle(Switch),
    ResetView,
    SaveFrame,
    Quit,
}

/// A button of the remote control: it concerns the engine and nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Button {
    PlayPause,
    Pause,
    Stop,
    FastForward,
    Rewind,
    Slower,
    Faster,
    NormalSpeed,
    StepForward,
    StepBack,
    SkipForward,
    SkipBack,
    NextChapter,
    PreviousChapter,
    Start,
    End,
    Repeat,
    Loop,
    /// Goes on past a wait for a key.
    Continue,
    /// Goes back to the wait before.
    PreviousStep,
}

/// Something that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Switch {
    Clips,
    Layers,
    Skeleton,
    Bounds,
    Frustum,
    Fullscreen,
    /// Keeps the controls away, even while paused.
    Bare,
    Help,
    Mute,
}

impl Switch {
    pub const ALL: [Self; 9] = {
        use Switch::*;
        [Clips, Layers, Skeleton, Bounds, Frustum, Fullscreen, Bare, Help, Mute]
    };
}

/// How a piece stands with its waits for a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slides {
    /// It has met none.
    No,
    /// It has gone on from one.
    Moving,
    Waiting,
}

impl Action {
    /// Whether holding its key down does it again.
    pub fn repeats(self) -> bool {
        use Button::*;
        matches!(self, Self::Remote(StepForward | StepBack | SkipForward | SkipBack))
    }
}

/// What a key does. While the piece waits for a key, the keys with which people advance slides let
/// it go on, and so does any letter or digit that has no other job.
pub(super) fn action_of(key: KeyCode, slides: Slides) -> Option<Action> {
    use KeyCode::*;
    let waiting = slides == Slides::Waiting;
    let remote = match key {
        Left | PageUp if slides != Slides::No => Button::PreviousStep,
        Space | Right | PageDown if waiting => Button::Continue,
        Enter | KpEnter => Button::Continue,
        Space => Button::PlayPause,
        K => Button::Pause,
        S => Button::Stop,
        L => Button::FastForward,
        J => Button::Rewind,
        LeftBracket | Minus | KpSubtract => Button::Slower,
        RightBracket | Equal | KpAdd => Button::Faster,
        Backspace => Button::NormalSpeed,
        Period => Button::StepForward,
        Comma => Button::StepBack,
        Right => Button::SkipForward,
        Left => Button::SkipBack,
        PageDown => Button::NextChapter,
        PageUp => Button::PreviousChapter,
        Home => Button::Start,
        End => Button::End,
        A => Button::Repeat,
        R => Button::Loop,
        N | Down => return Some(Action::NextClip),
        P | Up => return Some(Action::PreviousClip),
        C => return Some(Action::Toggle(Switch::Clips)),
        T => return Some(Action::Toggle(Switch::Layers)),
        Key1 => return Some(Action::Toggle(Switch::Skeleton)),
        Key2 => return Some(Action::Toggle(Switch::Bounds)),
        Key3 => return Some(Action::Toggle(Switch::Frustum)),
        F | F11 => return Some(Action::Toggle(Switch::Fullscreen)),
        H => return Some(Action::Toggle(Switch::Bare)),
        M => return Some(Action::Toggle(Switch::Mute)),
        F1 => return Some(Action::Toggle(Switch::Help)),
        Key0 => return Some(Action::ResetView),
        E => return Some(Action::SaveFrame),
        Q | Escape => return Some(Action::Quit),
        _ if waiting && char::from_u32(key as u32).is_some_and(|c| c.is_ascii_alphanumeric()) => {
            Button::Continue
        }
        _ => return None,
    };
    Some(Action::Remote(remote))
}

/// A key's name as it is printed on the key.
pub(super) fn key_name(key: KeyCode) -> String {
    let arrows =
        [(KeyCode::Left, "←"), (KeyCode::Right, "→"), (KeyCode::Up, "↑"), (KeyCode::Down, "↓")];
    if let Some((_, arrow)) = arrows.iter().find(|(arrow, _)| *arrow == key) {
        return (*arrow).into();
    }
    let name = format!("{key:?}");
    match name.trim_start_matches("Left").trim_start_matches("Right") {
        "Shift" | "Control" | "Alt" => name.replace("Left", "").replace("Right", "Right "),
        _ => name.trim_start_matches("Key").into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_borrows_the_keys_that_advance_slides_and_no_others() {
        let go_on = Some(Action::Remote(Button::Continue));
        for key in [KeyCode::Space, KeyCode::Right, KeyCode::PageDown, KeyCode::X, KeyCode::Key7] {
            assert_eq!(action_of(key, Slides::Waiting), go_on);
            assert_ne!(action_of(key, Slides::No), go_on);
        }
        assert_eq!(action_of(KeyCode::Q, Slides::Waiting), Some(Action::Quit));
        assert_eq!(action_of(KeyCode::LeftShift, Slides::Waiting), None);
        assert_eq!(action_of(KeyCode::Slash, Slides::Waiting), None);
    }

    #[test]
    fn keys_are_named_as_they_are_printed() {
        let keys = [KeyCode::W, KeyCode::Key4, KeyCode::Left, KeyCode::LeftShift, KeyCode::Space];
        assert_eq!(keys.map(key_name), ["W", "4", "←", "Shift", "Space"]);
    }
}
