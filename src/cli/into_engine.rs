use crate::engine::Engine;
use crate::error::Result;
use crate::stage::Stage;

/// What [`run`](super::run) takes: a [`Stage`] or an [`Engine`].
pub trait IntoEngine {
    /// The engine that plays it.
    ///
    /// # Errors
    ///
    /// As for [`Engine::new`].
    fn into_engine(self) -> Result<Engine>;
}

impl IntoEngine for Stage {
    fn into_engine(self) -> Result<Engine> {
        Engine::new(self)
    }
}

impl IntoEngine for Engine {
    fn into_engine(self) -> Result<Engine> {
        Ok(self)
    }
}
