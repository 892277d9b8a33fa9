//! What an explainer is made of: formulas, code, plots, layout and ways to point at things.
