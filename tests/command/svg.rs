//! In an SVG, whatever changes the picture is drawn or warned about.

use kinora::prelude::Svg;

use crate::desk::Desk;

fn document(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">{body}</svg>"#)
}

/// The picture of a drawing that must give no warning.
fn picture(body: &str, side: usize) -> Vec<[u8; 4]> {
    let desk = Desk::new();
    desk.write("a.svg", document(body));
    desk.frames("a.svg --strict", [side; 2]).remove(0).pixels
}

fn filtered(steps: &str, transform: &str) -> String {
    let square = r#"<rect x="2" y="2" width="4" height="4" filter="url(#f)"/>"#;
    format!(r#"<filter id="f">{steps}</filter><g transform="{transform} scale(1)">{square}</g>"#)
}

fn marked(shape: &str) -> String {
    let marker = r#"<marker id="m" orient="auto"><path d="M0 0 2 1 0 2z"/></marker>"#;
    format!(r#"{marker}<g marker-mid="url(#m)">{shape}</g>"#)
}

#[test]
fn what_usvg_passes_over_is_named() {
    let styled = |style: &str| format!(r#"<rect width="8" height="8" style="{style}"/>"#);
    let sheet = |sheet: &str| format!("<style>{sheet}</style>");
    let cases = [
        (styled("fill:oklch(70% 0.1 200)"), "fill: oklch"),
        (styled("fill:var(--unset)"), "--unset"),
        (styled("filter:url(#gone)"), "#gone"),
        (styled("FILL:red"), "FILL"),
        (styled("a:b(c(d));fill:red"), "fill: red"),
        (styled("vector-effect:non-scaling-stroke"), "vector-effect"),
        (styled("transform-box:fill-box"), "transform-box"),
        (styled("rotate:45deg"), "rotate"),
        (styled("width:4px"), "width"),
        (styled("clip-path:circle(40%)"), "clip-path"),
        (styled("stroke-width:calc(1px + 1px)"), "stroke-width"),
        (styled("fill:url(other.svg#paint)"), "other.svg"),
        (styled("stroke-linejoin:miter-clip"), "miter-clip"),
        (sheet("rect:nth-child(2){fill:red}"), "nth-child"),
        (sheet("@media (min-width:1px){rect{fill:red}}"), "@media"),
        (sheet("@import 'a.css';"), "@import"),
        (sheet("@keyframes a{to{opacity:0}}"), "animations"),
        (sheet("a{--c:red} g{--c:blue}"), "several values"),
        (r#"<use href="other.svg#a"/>"#.into(), "another file"),
        (r#"<path d="M0 0h8" pathLength="1" stroke-dasharray=".5"/>"#.into(), "pathLength"),
        (r#"<text direction="rtl">a</text>"#.into(), "direction"),
        ("<switch><foreignObject/><g/></switch>".into(), "foreignObject"),
        (r#"<circle r="3" shape-rendering="crispEdges"/>"#.into(), "crisp"),
        ("<script/>".into(), "scripts"),
        (r##"<filter id="a"/><filter href="#a"/>"##.into(), "href"),
        (r#"<text font="bold 4px serif">a</text>"#.into(), "font: bold"),
        (filtered(r#"<feGaussianBlur stdDeviation="1 0"/>"#, "rotate(30)"), "slant"),
        (filtered(r#"<feDropShadow dx="0" dy="0" stdDeviation="1"/>"#, "skewX(40)"), "slant"),
        (filtered(r#"<feOffset dx="2"/><feGaussianBlur stdDeviation=".2"/>"#, ""), "region"),
        (filtered(r#"<feGaussianBlur stdDeviation="2"/><feOffset dx="2"/>"#, ""), "region"),
        (marked(r#"<path d="M1 1 5 3 3 2"/>"#), "marker"),
        (marked(r#"<path d="M1 1Q3 1 3 4Q3 2 6 2"/>"#), "marker"),
        (marked(r#"<path d="M1 1H5V5ZZ"/>"#), "marker"),
        (marked(r#"<polygon points="1 1 5 3"/>"#), "marker"),
        (
            r#"<radialGradient id="g" fx="2"><stop/><stop offset="1"/></radialGradient>"#
                .to_owned()
                + &styled("fill:url(#g)"),
            "focus",
        ),
    ];
    for (body, word) in cases {
        let warnings =
            format!("{:?}", Svg::from_bytes(document(&body).as_bytes()).unwrap().warnings());
        assert!(warnings.contains(word), "{body}: {warnings}");
    }
}

#[test]
fn the_defaults_that_editors_write_give_no_warning() {
    let style = "font-variant-ligatures:normal;text-decoration-color:#000000;direction:ltr;\
        white-space:normal;vector-effect:none;fill:#f00;stroke-dasharray:none;marker:none;\
        enable-background:accumulate;-inkscape-font-specification:'Sans, Bold';stop-color:#000";
    assert_eq!(
        picture(&format!(r#"<text/><rect width="8" height="8" style="{style}"/>"#), 1),
        [[255, 0, 0, 255]]
    );
}

#[test]
fn css_variables_are_drawn() {
    let bodies = [
        r#"<style>:root{--a:#0f0;--b:var(--a)} g>rect{--c:1;fill:var(--b)}</style><g><rect width="8" height="8"/></g>"#,
        r#"<style><![CDATA[/* -- */rect{fill:var(--no, var(--none, rgb(0,255,0)))}]]></style><rect width="8" height="8"/>"#,
        r#"<g style='--a:lime;--w:"&lt;"'><rect width="8" height="8" fill="var(--a)"/></g>"#,
    ];
    for body in bodies {
        assert_eq!(picture(body, 1), [[0, 255, 0, 255]], "{body}");
    }
}

#[test]
fn a_clip_is_the_union_of_its_children_each_by_its_own_rule_and_clip() {
    let body = r#"<clipPath id="left"><rect width="7" height="8"/></clipPath>
        <clipPath id="c"><path d="M0 0h2v8h-2zM2 0v8h1v-8z"/><rect x="2" width="1" height="8"/>
        <path d="M3 0h3v8h-3zM4 0h1v8h-1z" clip-rule="evenodd"/>
        <rect x="6" width="2" height="8" clip-path="url(#left)"/></clipPath>
        <rect width="8" height="8" clip-path="url(#c)"/>"#;
    let row: Vec<_> = picture(body, 8)[24..32].iter().map(|pixel| pixel[3]).collect();
    assert_eq!(row, [255, 255, 255, 255, 0, 255, 255, 0]);
}

#[test]
fn a_compressed_drawing_is_the_same_and_cannot_unpack_past_the_limit() {
    let desk = Desk::new();
    let pack = |text: &str| {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        std::io::Write::write_all(&mut packed, text.as_bytes()).unwrap();
        desk.write("a.svgz", packed.finish().unwrap());
    };
    pack(&document(r#"<rect width="8" height="8" fill="blue"/>"#));
    assert_eq!(desk.frames("a.svgz", [1, 1])[0].pixels, [[0, 0, 255, 255]]);
    pack(&document(&" ".repeat(2_000_000)));
    desk.fails("info a.svgz --max-decoded-bytes 1M", 1, "--max-decoded-bytes");
}

#[test]
fn dashes_count_against_the_limit_before_they_are_made() {
    let desk = Desk::new();
    desk.write("a.svg", document(r#"<path d="M0 0L8 8" stroke="red" stroke-dasharray=".001"/>"#));
    desk.fails("render a.svg --max-decoded-bytes 1M -o a.png", 1, "strokes");
    desk.ok("render a.svg -o a.png");
}

#[test]
fn crisp_boxes_and_lines_leave_no_seams_and_mix_no_colours() {
    let colour = |x: u32, y: u32| ["red", "blue"][((x + y) % 2) as usize];
    let boxes = |at: u32| {
        format!(
            r#"<rect x="{}" y="{}" width="1" height="1" fill="{}"/>"#,
            at % 8,
            at / 8,
            colour(at % 8, at / 8)
        )
    };
    let lines = |at: u32| {
        format!(r#"<path d="M{} {}.5h1" stroke="{}"/>"#, at % 8, at / 8, colour(at % 8, at / 8))
    };
    for cells in [(0..64).map(boxes).collect::<String>(), (0..64).map(lines).collect()] {
        for side in [12, 30, 37] {
            let pixels = picture(&format!(r#"<g shape-rendering="crispEdges">{cells}</g>"#), side);
            assert!(
                pixels.iter().all(|pixel| [[255, 0, 0, 255], [0, 0, 255, 255]].contains(pixel)),
                "{side}"
            );
        }
    }
}

#[test]
fn ordinary_filters_and_markers_give_no_warning() {
    let bodies = [
        filtered(r#"<feGaussianBlur stdDeviation="3"/>"#, "rotate(30)"),
        filtered(r#"<feGaussianBlur stdDeviation="1 0"/>"#, "rotate(90) scale(2 1)"),
        filtered(r#"<feOffset dx=".3"/><feGaussianBlur stdDeviation="2"/>"#, ""),
        marked(r#"<path d="M1 1H5V5L1 1ZM5 5H1"/>"#) + r#"<path d="M1 1H5H2"/>"#,
    ];
    for body in bodies {
        assert_eq!(Svg::from_bytes(document(&body).as_bytes()).unwrap().warnings(), [], "{body}");
    }
}

#[test]
fn a_filters_region_cuts_off_its_result_and_not_its_element() {
    let body = r#"<filter id="f" filterUnits="userSpaceOnUse" x="4" y="-20" width="40" height="48">
        <feGaussianBlur stdDeviation="1"/></filter>
        <rect x="-20" y="-20" width="48" height="48" filter="url(#f)"/>"#;
    let row: Vec<_> = picture(body, 8)[32..40].iter().map(|pixel| pixel[3]).collect();
    assert_eq!(row, [0, 0, 0, 0, 255, 255, 255, 255]);
}

#[test]
fn an_em_is_16_pixels_as_in_a_browser() {
    let row = &picture(r#"<rect width=".25em" height="8"/>"#, 8)[..8];
    assert_eq!(row.iter().filter(|pixel| pixel[3] == 255).count(), 4);
}

#[test]
fn a_drawing_with_no_size_says_so() {
    let sizes = [
        ("", 1),
        (r#"width="8""#, 1),
        (r#"width="100%" height="100%""#, 1),
        (r#"width="8" height="2mm""#, 0),
    ];
    for (size, count) in sizes {
        let text =
            format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size}><circle r="4"/></svg>"#);
        let warnings = format!("{:?}", Svg::from_bytes(text.as_bytes()).unwrap().warnings());
        assert_eq!(warnings.matches("viewBox").count(), count, "{size}");
    }
}

#[test]
fn a_circle_of_references_is_opened_with_a_warning_and_the_rest_is_drawn() {
    let square = |more: &str| format!(r#"<rect width="8" height="8" {more}/>"#);
    let lime = square(r#"fill="lime""#);
    let bodies = [
        format!(r##"<g id="a">{lime}<use href="#a"/></g>"##),
        format!(r##"<use id="a" href="#b"/><use id="b" href="#a"/>{lime}"##),
        format!(
            r#"<clipPath id="a" clip-path="url(#a)">{lime}</clipPath><g clip-path="url(#a)">{lime}</g>"#
        ),
        format!(
            r#"<mask id="a">{}</mask><g mask="url(#a)">{lime}</g>"#,
            square(r#"fill="white" style="mask:url(#a)""#)
        ),
        format!(
            r##"<linearGradient id="a" href="#b"/><linearGradient id="b" href="#a"><stop stop-color="lime"/></linearGradient>{}"##,
            square(r#"fill="url(#a)""#)
        ),
    ];
    for body in bodies {
        let desk = Desk::new();
        desk.write("a.svg", document(&body));
        desk.fails("render a.svg --strict -o a.png", 1, "refers to itself");
        assert_eq!(desk.frames("a.svg", [1, 1])[0].pixels, [[0, 255, 0, 255]], "{body}");
    }
}
