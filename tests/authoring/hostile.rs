//! Damaged and hostile SVG files and fonts give errors or warnings, never a crash.

use kinora::Error;
use kinora::import::{ImportOptions, Limit};
use kinora::prelude::*;

use crate::drawings::document;

fn read(body: &str) -> kinora::Result<Svg> {
    Svg::from_bytes(document(body).as_bytes())
}

fn repeated(count: usize, item: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| item(index, index + 1)).collect()
}

const SQUARE: &str = r#"<rect width="9" height="9"/>"#;

#[test]
fn nesting_is_read_up_to_the_limit_and_is_an_error_beyond() {
    let nested =
        |depth| format!("{}{SQUARE}{}", r#"<g opacity=".99">"#.repeat(depth), "</g>".repeat(depth));
    let mut scene = Scene::new();
    scene.add(read(&nested(4000)).unwrap());
    assert!(scene.nodes().count() > 4000);
    assert!(matches!(read(&nested(200_000)), Err(Error::Limit { flag: "--max-depth", .. })));
}

#[test]
fn chains_of_references_count_as_depth() {
    for (element, attribute) in [("clipPath", "clip-path"), ("mask", "mask"), ("pattern", "fill")] {
        let chain = |length| {
            let link = |id, next| {
                let inner = format!(r#"<rect width="9" height="9" {attribute}="url(#n{next})"/>"#);
                format!(r#"<{element} id="n{id}" width="1" height="1">{inner}</{element}>"#)
            };
            let user = format!(r#"<rect width="9" height="9" {attribute}="url(#n0)"/>"#);
            read(&(repeated(length, link) + &user))
        };
        assert!(matches!(chain(20_000), Err(Error::Limit { .. })), "{element}");
        assert!(chain(100).is_ok(), "{element}");
    }
    let rules = repeated(5000, |id, next| format!("#c{id} {{ clip-path: url(#c{next}) }}"));
    let clips = repeated(5000, |id, _| format!(r#"<clipPath id="c{id}">{SQUARE}</clipPath>"#));
    assert!(matches!(read(&format!("<style>{rules}</style>{clips}")), Err(Error::Limit { .. })));
}

#[test]
fn bombs_are_refused_before_they_expand() {
    let doubling =
        |id, next| format!(r##"<g id="n{id}"><use href="#n{next}"/><use href="#n{next}"/></g>"##);
    assert!(matches!(read(&repeated(80, doubling)), Err(Error::Limit { .. })));

    let marker = |id, next| {
        let path = format!(r#"<path d="M0 0{}" marker-mid="url(#n{next})"/>"#, "l1 1".repeat(50));
        format!(r#"<marker id="n{id}">{path}</marker>"#)
    };
    assert!(matches!(read(&repeated(9, marker)), Err(Error::Limit { .. })));

    let with_entities = |entities: String, body: String| {
        let text =
            format!("<!DOCTYPE svg [{entities}]>{}", document(&format!("<desc>{body}</desc>")));
        Svg::from_bytes(text.as_bytes())
    };
    let laugh = |id, next| format!(r#"<!ENTITY e{id} "{}">"#, format!("&e{next};").repeat(10));
    assert!(with_entities(repeated(9, laugh) + r#"<!ENTITY e9 "ha">"#, "&e0;".into()).is_err());
    let wide = format!(r#"<!ENTITY e "{}">"#, "a".repeat(100_000));
    assert!(with_entities(wide.clone(), "&e;".repeat(100_000)).is_err());
    assert!(with_entities(wide, "&e;".into()).is_ok());

    let huge = [r#"<path d="M0 9a3 1e80 1 0 1 4 4z"/>"#, r#"<circle r="3e38"/>"#];
    for element in huge {
        assert!(read(element).unwrap_err().to_string().ends_with("is absurdly large"));
    }

    let dashes = r#"<path d="M0 0H100" stroke="red" stroke-dasharray="1e-6"/>"#;
    assert!(read(dashes).unwrap_err().to_string().contains("dashes"));
}

#[test]
fn circles_of_references_end() {
    let circle = read(r##"<g id="a"><use href="#b"/></g><g id="b"><use href="#a"/></g>"##);
    assert!(circle.unwrap().warnings()[0].to_string().contains("refers to itself"));
    // These close the circle through inheritance and a style sheet.
    let pattern = |id| format!(r#"<pattern id="{id}" width="1" height="1">{SQUARE}</pattern>"#);
    assert!(read(&format!(r#"<g fill="url(#p)">{}{SQUARE}</g>"#, pattern("p"))).is_ok());
    let rules = "#a rect {fill:url(#b)} #b rect {fill:url(#c)} rect {fill:url(#a)}";
    let patterns = ["a", "b", "c"].map(pattern).concat();
    assert!(read(&format!("<style>{rules}</style>{patterns}{SQUARE}")).is_ok());
}

#[test]
fn images_come_only_from_relative_paths() {
    let folder = tempfile::tempdir().unwrap();
    let open = |href: &str, options: &ImportOptions| {
        let file = folder.path().join("drawing.svg");
        let image = format!(r#"<image href="{href}" width="9" height="9"/>"#);
        std::fs::write(&file, document(&image)).unwrap();
        Svg::open_with(file, options)
    };
    let (options, inner) = (ImportOptions::new(), folder.path().join("inner.svg"));
    std::fs::write(&inner, document(SQUARE)).unwrap();
    assert_eq!(open("inner.svg", &options).unwrap().warnings(), []);
    assert_eq!(open("drawing.svg", &options).unwrap().warnings().len(), 1);
    assert!(open("gone.png", &options).unwrap().warnings()[0].to_string().contains("gone.png"));
    for href in [inner.display().to_string(), format!("file://{}", inner.display())] {
        let (svg, mut scene) = (open(&href, &options).unwrap(), Scene::new());
        assert!(svg.warnings()[0].to_string().contains("absolute reference"));
        scene.add(svg);
        assert!(
            scene.nodes().all(|node| scene.downcast::<Shape>(node).is_none()),
            "it was followed"
        );
    }
    let few = options.limit(Limit::Nodes, 1);
    assert!(matches!(open("inner.svg", &few).unwrap_err().cause(), Error::Limit { .. }));
}

#[test]
fn what_is_not_drawn_is_named() {
    let cases = [
        (r#"<filter id="f"><feTurbulence/></filter>"#, r#"filter="url(#f)""#, "filter \"f\""),
        (
            r#"<pattern id="p" width="1" height="1"><circle r="2"/></pattern>"#,
            r#"fill="url(#p)""#,
            "patterns",
        ),
        ("<animate/>", "", "animations"),
        (r#"<text y="50">語</text>"#, "", "語"),
        (r#"<text y="50" font-family="Futura">a</text>"#, "", "DejaVu"),
    ];
    for (element, attribute, word) in cases {
        let svg = read(&format!(r#"{element}<rect width="9" height="9" {attribute}/>"#)).unwrap();
        assert!(matches!(svg.warnings(), [only] if only.to_string().contains(word)), "{word}");
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let message = |bytes: &[u8]| Svg::from_bytes(bytes).unwrap_err().to_string();
    assert_eq!(message(b"<html/>"), "the document is <html>, not <svg>");
    assert!(message(b"<svg><g></svg>").starts_with("the SVG is not XML"));
    assert!(message(b"\x1f\x8b").contains("compressed"));
    assert!(Font::from_bytes(b"wOF2....").unwrap_err().to_string().contains("WOFF"));
}
