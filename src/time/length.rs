use super::Time;

/// How long an animation lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// It ends at this time.
    Finite(Time),
    /// It never ends.
    Endless,
    /// It ends when it says so.
    Unknown,
}

impl Length {
    /// The time at which it ends, if that is known.
    pub fn finite(self) -> Option<Time> {
        match self {
            Self::Finite(time) => Some(time),
            Self::Endless | Self::Unknown => None,
        }
    }

    /// The length of this and then `next`.
    pub(crate) fn then(self, next: Self) -> Self {
        self.combine(next, |a, b| a + b)
    }

    /// The length of this and `other` side by side.
    pub(crate) fn with(self, other: Self) -> Self {
        self.combine(other, Time::max)
    }

    fn combine(self, other: Self, join: fn(Time, Time) -> Time) -> Self {
        match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => join(a, b).into(),
            (Self::Endless, _) | (_, Self::Endless) => Self::Endless,
            _ => Self::Unknown,
        }
    }
}

impl From<Time> for Length {
    /// [`Time::MAX`] is endless; any other time is finite.
    fn from(time: Time) -> Self {
        if time == Time::MAX { Self::Endless } else { Self::Finite(time) }
    }
}
