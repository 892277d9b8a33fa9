//! SVG drawings against resvg's pictures of them.

use kinora::prelude::*;
use resvg::{tiny_skia, usvg};

use crate::hostile::document;
use crate::{picture, support};

/// How two pictures differ, over premultiplied channels of 0..=255.
#[derive(Debug)]
pub struct Difference {
    pub mean: f64,
    /// The share of pixels in which any channel is off by more than 64.
    pub far: f64,
}

impl Difference {
    /// resvg samples edges four times a pixel where Kinora finds their exact coverage.
    fn is_tolerable(&self) -> bool {
        self.mean < 0.25 && self.far < 0.001
    }
}

fn ours(text: &str, [width, height]: [u32; 2]) -> Vec<[u8; 4]> {
    let svg = Svg::from_bytes(text.as_bytes()).unwrap();
    assert_eq!(svg.warnings(), []);
    let mut stage = crate::bare_stage(width, height);
    stage.add(svg.fit(9.0 * width.max(height) as f32 / height as f32));
    let premultiplied = |&[r, g, b, a]: &[u8; 4]| {
        let [r, g, b] = [r, g, b].map(|c| ((u32::from(c) * u32::from(a) + 127) / 255) as u8);
        [r, g, b, a]
    };
    picture(stage, 0.0).pixels().as_chunks().0.iter().map(premultiplied).collect()
}

struct Fonts;

impl usvg::FontResolver for Fonts {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(
        &self,
        _: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(dejavu::sans::regular(), 0))
    }
}

/// resvg's picture of `reference` against ours of `text`, 480 pixels high.
pub fn difference(text: &str, reference: &str) -> Difference {
    let resolvers = usvg::Resolvers { font: &Fonts, ..Default::default() };
    let tree = usvg::Tree::from_str(reference, &Default::default(), &resolvers).unwrap();
    let scale = 480.0 / tree.size().height();
    let width = (tree.size().width() * scale).round() as u32;
    let mut theirs = tiny_skia::Pixmap::new(width, 480).unwrap();
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut theirs.as_mut());

    let (ours, theirs) = (ours(text, [width, 480]), theirs.data().as_chunks::<4>().0);
    assert!(theirs.iter().filter(|pixel| pixel[3] > 0).count() > 1000, "the reference is blank");
    let gaps = ours.iter().zip(theirs).map(|(a, b)| [0, 1, 2, 3].map(|i| a[i].abs_diff(b[i])));
    let count = ours.len() as f64;
    Difference {
        mean: gaps.clone().flatten().map(f64::from).sum::<f64>() / count / 4.0,
        far: gaps.filter(|gap| gap.iter().any(|&channel| channel > 64)).count() as f64 / count,
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_matches_resvg() {
    let files = std::fs::read_dir(support::corpus("svg")).unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files.filter(|file| file.extension() == Some("svg".as_ref())).collect();
    assert!(files.len() >= 9);
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        let difference = difference(&text, &text);
        println!("{}: {difference:?}", file.display());
        assert!(difference.is_tolerable());
    }
}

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

#[test]
fn each_feature_matches_resvg() {
    let differences =
        FEATURES.map(|(name, body)| (name, difference(&document(body), &document(body))));
    assert!(differences.iter().all(|(_, found)| found.is_tolerable()), "{differences:#?}");
}

#[test]
fn a_drawing_within_a_drawing_is_cut_off_at_its_edge() {
    let image = FEATURES[10].1.replace("r='3'", "r='5'");
    let inline = r#"<g transform="rotate(8)"><svg x="10" y="20" width="70" height="70"
        viewBox="0 0 9 9"><circle cx="3" cy="4" r="5"/></svg></g>"#;
    assert!(difference(&document(&image), &document(inline)).is_tolerable());
}

#[test]
fn the_tolerance_catches_a_wrong_corner_and_a_wrong_shade() {
    let right = document(FEATURES[0].1);
    assert!(!difference(&right.replace("bevel", "miter"), &right).is_tolerable());
    assert!(!difference(&right.replace("#c30", "#a30"), &right).is_tolerable());
}

#[test]
fn an_embedded_image_is_placed_upright() {
    // Two by two pixels: red and lime over blue and white.
    let png = "iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAFklEQVQI12P4z8DA8J+BkYHh////DAAe9gT9SMYJHwAAAABJRU5ErkJggg==";
    let body = format!(
        r#"<image x="50" width="50" height="50" image-rendering="optimizeSpeed" href="data:image/png;base64,{png}"/>"#
    );
    let pixels = ours(&document(&body), [8, 8]);
    let seen = [(4, 0), (7, 0), (4, 3), (3, 0), (4, 4)].map(|(x, y)| pixels[y * 8 + x]);
    assert_eq!(seen, [RED, LIME, BLUE, TRANSPARENT, TRANSPARENT].map(Color::to_rgba8));
}

#[test]
fn a_part_is_found_by_id_and_turns_about_its_own_middle() {
    let body =
        r#"<g id="hand" transform="translate(60 10)"><rect id="bar" width="30" height="10"/></g>"#;
    let mut scene = Scene::new();
    let drawing = scene.add(Svg::from_bytes(document(body).as_bytes()).unwrap().fit(10.0));
    let hand = scene.find(drawing, "hand").unwrap();
    scene.rotate(hand, Vec3::Z, degrees(90.0));
    let bounds = scene.bounds(hand).unwrap();
    assert!(bounds.center().abs_diff_eq(vec3(2.5, 3.5, 0.0), 1e-4));
    assert!(bounds.size().abs_diff_eq(vec3(1.0, 3.0, 0.0), 1e-4));
    assert!(scene.downcast::<Shape>(scene.find(drawing, "bar").unwrap()).is_some());
    assert!(scene.find(drawing, "foot").unwrap_err().to_string().contains("hand"));
}
