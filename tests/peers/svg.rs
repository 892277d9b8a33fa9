//! SVG drawings against resvg's pictures of them.

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::render::CpuRenderer;
use resvg::{tiny_skia, usvg};

use crate::drawings::{FEATURES, document};
use crate::support;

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
    let (mut stage, mut list) = (Stage::new(), DrawList::new(width, height));
    stage.set_size(width, height);
    stage.add(svg.fit(9.0 * width.max(height) as f32 / height as f32));
    let premultiplied = |&[r, g, b, a]: &[u8; 4]| {
        let [r, g, b] = [r, g, b].map(|c| ((u32::from(c) * u32::from(a) + 127) / 255) as u8);
        [r, g, b, a]
    };
    Engine::new(stage).unwrap().draw(&mut list);
    assert_eq!(list.warnings(), []);
    CpuRenderer::new()
        .image(&list)
        .unwrap()
        .pixels()
        .as_chunks()
        .0
        .iter()
        .map(premultiplied)
        .collect()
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
