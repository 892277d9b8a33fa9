//! The lighting model that both renderers follow.
