//! Small SVG drawings.

pub fn document(body: &str) -> String {
    let namespaces =
        r#"xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
    format!(r#"<svg {namespaces} viewBox="0 0 100 100">{body}</svg>"#)
}

/// One drawing for each group of features, with its name.
pub const FEATURES: [(&str, &str); 11] = [
    (
        "strokes",
        r##"<g fill="none" stroke="#c30" stroke-width="6"><path d="M10 30l15-20 15 20"/>
        <path d="M50 30l15-20 15 20z" stroke-linejoin="bevel"/>
        <path d="M10 50h80" stroke-dasharray="9 4 2" stroke-dashoffset="-5"/>
        <path d="M10 70q20 30 40 0t40 0M90 20z" stroke-linecap="round" stroke-opacity=".5"/></g>"##,
    ),
    (
        "stretched strokes",
        r##"<circle r="10" transform="translate(50 50) rotate(20) scale(3 1.2) skewX(20)"
        fill="gold" stroke="navy" stroke-width="5" paint-order="stroke"/>
        <path d="M10 5h20v10" fill="none" stroke="red" transform="matrix(-2 0 0 2 90 0)"/>"##,
    ),
    (
        "linear gradients",
        r##"<linearGradient id="a" x2=".3" spreadMethod="reflect" gradientTransform="rotate(30)">
        <stop stop-color="red"/><stop offset="1" stop-color="blue" stop-opacity=".4"/></linearGradient>
        <rect x="10" y="10" width="80" height="50" rx="9" fill="url(#a)" transform="skewY(9)"/>
        <path d="M10 80L90 90" stroke="url(#a)" stroke-width="8"/>"##,
    ),
    (
        "radial gradients",
        r##"<radialGradient id="a" fx=".3" fy=".35"><stop stop-color="white"/>
        <stop offset=".6" stop-color="teal"/><stop offset="1"/></radialGradient>
        <radialGradient id="b" href="#a" fx=".5" fy=".5" fr=".25"/>
        <ellipse cx="50" cy="30" rx="45" ry="25" fill="url(#a)"/>
        <circle cx="50" cy="78" r="20" fill="url(#b)"/>"##,
    ),
    (
        "group opacity",
        r##"<g opacity=".5"><circle cx="40" cy="50" r="30" fill="red"/>
        <circle cx="60" cy="50" r="30" fill="blue" stroke="lime" stroke-width="8" opacity=".7"/></g>"##,
    ),
    (
        "fill rules",
        r##"<path d="M30 5l15 45L7 22h46L15 50z" fill-rule="evenodd"/>
        <path d="M70 45l15 45-38-28h46L55 90z"/>"##,
    ),
    (
        "clips",
        r##"<clipPath id="a"><rect y="20" width="100" height="45"/></clipPath>
        <clipPath id="b" clip-path="url(#a)" transform="translate(5 0)"><circle cx="35" cy="50" r="25"/>
        <path d="M40 10v70h40z" transform="rotate(5)"/></clipPath>
        <g clip-path="url(#b)" transform="rotate(9)"><rect width="100" height="100" fill="teal"/></g>"##,
    ),
    (
        "stencil masks",
        r##"<mask id="a"><circle cx="40" cy="40" r="30" fill="white"/></mask>
        <rect x="30" y="30" width="60" height="60" fill="purple" mask="url(#a)"/>"##,
    ),
    (
        "use, symbols, markers and CSS",
        r##"<style>.a { fill: coral }</style>
        <symbol id="s" viewBox="0 0 9 9"><circle class="a" cx="6" cy="6" r="5"/></symbol>
        <marker id="m" orient="auto" refY="1.5"><path d="M0 0l3 1.5-3 1.5z"/></marker>
        <use href="#s" x="5" y="5" width="40" height="40"/>
        <path d="M10 90L70 60" stroke="gray" stroke-width="5" marker-end="url(#m)"/>"##,
    ),
    (
        "text",
        r##"<text x="50" y="60" font-size="30" text-anchor="middle">Wa<tspan fill="red">ve</tspan></text>"##,
    ),
    (
        "nested drawings",
        r##"<image x="10" y="20" width="70" height="70" transform="rotate(8)" href="data:image/svg+xml,
        %3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'%3E%3Ccircle cx='3' cy='4' r='3'/%3E%3C/svg%3E"/>"##,
    ),
];
