//! Effects on shapes and text.
