//! Clips, blends and rigs for models.
