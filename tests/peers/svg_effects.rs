//! SVG's filters, soft masks and blend modes against resvg's pictures of them.

use kinora::prelude::*;

use crate::drawings::document;
use crate::svg::difference;

const SHAPES: &str = r##"<g filter="url(#f)" transform="rotate(10 50 50)"><rect x="25" y="25" width="35" height="40" fill="#e42"/>
    <circle cx="62" cy="60" r="14" fill="#2bd"/></g>"##;

const FILTERS: [(&str, &str); 10] = [
    ("blur", r#"<feGaussianBlur stdDeviation="2"/>"#),
    (
        "blur in sRGB, cut off",
        r#"<feGaussianBlur stdDeviation="9" color-interpolation-filters="sRGB"/>"#,
    ),
    (
        "drop shadow",
        r##"<feDropShadow dx="3" dy="4" stdDeviation="2" flood-color="#205" flood-opacity=".7"/>"##,
    ),
    ("saturation", r#"<feColorMatrix type="saturate" values=".3"/>"#),
    (
        "shadow by merging",
        r#"<feGaussianBlur in="SourceAlpha" stdDeviation="2"/><feOffset dx="3" dy="3"/>
        <feComponentTransfer><feFuncA type="linear" slope=".6"/></feComponentTransfer>
        <feMerge><feMergeNode/><feMergeNode in="SourceGraphic"/></feMerge>"#,
    ),
    (
        "shadow by flooding",
        r#"<feFlood flood-color="navy" flood-opacity=".6" result="ink"/><feComposite in="ink" in2="SourceGraphic" operator="in"/>
        <feGaussianBlur stdDeviation="1.5"/><feOffset dx="-3" dy="4" result="shadow"/><feComposite in="SourceGraphic" in2="shadow"/>"#,
    ),
    (
        "shadow by matrices",
        r#"<feFlood flood-opacity="0" result="none"/>
        <feColorMatrix in="SourceAlpha" values="0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 127 0" result="hard"/>
        <feOffset dy="4"/><feGaussianBlur stdDeviation="2"/><feComposite in2="hard" operator="out"/>
        <feColorMatrix values="0 0 0 0 .1 0 0 0 0 0 0 0 0 0 .4 0 0 0 .5 0"/>
        <feBlend in2="none" result="shadow"/><feBlend in="SourceGraphic" in2="shadow"/>"#,
    ),
    (
        "shadow alone",
        r#"<feOffset in="SourceAlpha" dx="2" dy="3"/><feGaussianBlur stdDeviation="2"/>
        <feColorMatrix values="0 0 0 0 .5 0 0 0 0 0 0 0 0 0 0 0 0 0 .8 0"/>"#,
    ),
    (
        "glow",
        r#"<feGaussianBlur stdDeviation="3"/><feMerge><feMergeNode/><feMergeNode in="SourceGraphic"/></feMerge>"#,
    ),
    (
        "shadow, then blur",
        r#"<feDropShadow dx="4" dy="4" stdDeviation="0"/><feGaussianBlur stdDeviation="1"/>"#,
    ),
];

const OTHERS: [(&str, &str); 5] = [
    (
        "blur along one axis",
        r#"<filter id="f" x="-1" width="3"><feGaussianBlur stdDeviation="5 0"/></filter>
        <circle cx="50" cy="50" r="20" fill="teal" filter="url(#f)"/>"#,
    ),
    (
        "CSS functions",
        r#"<circle cx="50" cy="50" r="25" fill="gold" style="filter: blur(1px) drop-shadow(4px 4px 2px purple)"/>"#,
    ),
    (
        "luminance masks",
        r#"<linearGradient id="g"><stop stop-color="lime"/><stop offset="1" stop-color="white" stop-opacity=".2"/></linearGradient>
        <mask id="a"><circle cx="50" cy="50" r="38" fill="gray"/></mask>
        <mask id="b" mask="url(#a)"><rect width="100" height="70" fill="url(#g)"/><circle cx="50" cy="40" r="9"/></mask>
        <rect x="10" y="10" width="80" height="80" fill="crimson" mask="url(#b)" transform="skewX(6)"/>"#,
    ),
    (
        "a blurred mask of alpha",
        r#"<filter id="f" x="-.5" y="-.5" width="2" height="2"><feGaussianBlur stdDeviation="4"/></filter>
        <mask id="a" mask-type="alpha"><circle cx="50" cy="50" r="25" filter="url(#f)"/></mask>
        <rect x="10" y="30" width="80" height="60" fill="navy" mask="url(#a)"/>"#,
    ),
    (
        "isolation",
        r#"<rect width="100" height="50" fill="gold"/><g opacity=".8"><circle cx="40" cy="50" r="25" fill="cyan"/>
        <circle cx="60" cy="50" r="25" fill="magenta" opacity=".9" style="mix-blend-mode: multiply"/></g>"#,
    ),
];

const MODES: &str = "multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light \
    difference exclusion hue saturation color luminosity";

fn filtered(primitives: &str) -> String {
    format!(
        r#"<filter id="f" x="-.25" y="-.25" width="1.5" height="1.5">{primitives}</filter>{SHAPES}"#
    )
}

/// resvg keeps each step in bytes, and resamples what is turned.
fn is_like_resvg(name: &str, body: &str, reference: &str) -> bool {
    let found = difference(&document(body), &document(reference));
    println!("{name}: {found:?}");
    found.mean < 0.5 && found.far < 0.002
}

#[test]
fn filters_masks_and_blend_modes_match_resvg() {
    // No channel falls below zero here: resvg would cut it off, where CSS keeps the luminosity.
    let blended = |mode: &'static str| {
        let under = r##"<rect x="5" y="5" width="60" height="45" fill="#c63"/><rect x="5" y="50" width="60" height="45" fill="#579"/>"##;
        (
            mode,
            format!(
                r##"{under}<circle cx="55" cy="50" r="38" fill="#49e" style="mix-blend-mode: {mode}"/>"##
            ),
        )
    };
    let cases = (FILTERS.iter().map(|&(name, primitives)| (name, filtered(primitives))))
        .chain(OTHERS.map(|(name, body)| (name, body.to_owned())))
        .chain(MODES.split_whitespace().map(blended));
    let misses: Vec<_> =
        cases.filter(|(name, body)| !is_like_resvg(name, body, body)).map(|case| case.0).collect();
    assert_eq!(misses, [""; 0]);
}

#[test]
fn the_tolerance_catches_a_blur_of_the_wrong_size() {
    let right = filtered(FILTERS[0].1);
    assert!(!is_like_resvg("too wide", &right.replace(r#""2""#, r#""2.5""#), &right));
}

#[test]
fn a_filter_that_is_no_blur_or_shadow_warns() {
    for primitives in [
        r#"<feTurbulence baseFrequency=".1"/>"#,
        r#"<feMorphology radius="2"/><feGaussianBlur stdDeviation="2"/>"#,
    ] {
        let svg = Svg::from_bytes(document(&filtered(primitives)).as_bytes()).unwrap();
        assert!(svg.warnings()[0].to_string().contains("filter \"f\""), "{:?}", svg.warnings());
    }
}
