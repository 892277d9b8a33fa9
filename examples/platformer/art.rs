//! The pixel art, drawn by code.

use kinora::Result;
use kinora::prelude::*;

/// The side of an art pixel. A tile of 16 is one unit.
pub const PIXEL: f32 = 1.0 / 16.0;

const PALETTE: [(u8, u32); 11] = [
    (b'k', 0x2b2540),
    (b'o', 0xff6f4f),
    (b'r', 0xc9442f),
    (b'w', 0xfff4e0),
    (b'c', 0x6fe3ff),
    (b'y', 0xffd25a),
    (b'p', 0xb05be0),
    (b'v', 0x7438a8),
    (b'g', 0x63c96b),
    (b'b', 0x8a5a44),
    (b'd', 0x6d4436),
];

fn paint(width: u32, height: u32, color: impl Fn(u32, u32) -> Option<u32>) -> Result<Image> {
    let pixel =
        |at| color(at % width, at / width).map_or([0; 4], |rgb| (rgb << 8 | 0xff).to_be_bytes());
    Image::new(width, height, (0..width * height).flat_map(pixel).collect())
}

fn ink(letter: u8) -> Option<u32> {
    PALETTE.iter().find(|entry| entry.0 == letter).map(|entry| entry.1)
}

/// Cels of 10 a second. Each is rows of the palette's letters, that stand on the canvas's bottom.
fn sprite(height: usize, cels: &[Vec<&str>]) -> Result<Sprite> {
    let images = cels.iter().map(|rows| {
        paint(rows[0].len() as u32, height as u32, |x, y| {
            ink(rows[(y as usize + rows.len()).checked_sub(height)?].as_bytes()[x as usize])
        })
    });
    let images = images.collect::<Result<Vec<_>>>()?;
    Ok(Sprite::sequence(images, FrameRate::new(10.0)?)?.pixel_size(PIXEL).filter(Filter::Nearest))
}

/// Bolt, a robot that faces right, with the tags `idle`, `run`, `jump` and `hurt`, and a `body`.
pub fn hero() -> Result<Sprite> {
    let head = |eyes| {
        let top = [
            "......y.......",
            "......k.......",
            "...kkkkkkkk...",
            "..kwwwwwwwwk..",
            "..kwwkkkkkkk..",
        ];
        [&top[..], &[eyes, eyes, "..kwwkkkkkkk..", "...kkkkkkkk..."]].concat()
    };
    let (awake, dazed) = (head("..kwwkkckkck.."), head("..kwwkkrkkrk.."));
    let trunk = ["...koooookkkkk", "...korroowwwyk", "...koooookkkkk", "....kkkkkk...."];
    let legs = [
        &["....kw..kw....", "....kw..kw....", "....koo.koo..."][..],
        &["....kw..kw....", "....koo.koo..."],
        &["...kw....kw...", "..kw......kw..", "..oo......koo."],
        &["..okwwkw......", "......koo....."],
        &["....kw..kww...", "...kw.....koo.", "...oo........."],
        &[".....kwkwo....", ".....koo......"],
        &["...kww..kww...", "..oo.....koo..", ".............."],
    ];
    let mut cels = legs.map(|legs| [&awake[..], &trunk, legs].concat()).to_vec();
    cels.push([&dazed[..], &trunk, legs[6]].concat());
    let tags = [
        ("idle", vec![0, 0, 0, 1, 1, 1]),
        ("run", vec![2, 3, 4, 5]),
        ("jump", vec![6]),
        ("hurt", vec![7; 4]),
    ];
    (sprite(16, &cels)?.with_tags(tags.map(|(name, cels)| Tag::new(name, cels)))?)
        .with_hit_box("body", [(0, Some(Rect::new([3.0, 2.0], [11.0, 16.0])))])
}

/// A slime that wobbles, with a `body`.
pub fn slime() -> Result<Sprite> {
    let face = [".kpwwpwwpppk", "kppkwpkwpppk", "kppppppppvvk", "kpppppppvvvk", ".kkkkkkkkkk."];
    let tall =
        [&["....kkkk....", "...kppppk...", "..kppppppk..", ".kppppppppk."][..], &face].concat();
    let low = [&["...kkkkkk...", "..kppppppkk."][..], &face].concat();
    let body = |top| Some(Rect::new([1.0, top], [11.0, 16.0]));
    sprite(16, &[tall.clone(), tall, low.clone(), low])?
        .with_hit_box("body", [(0, body(7.0)), (2, body(9.0))])
}

/// A bullet that flickers.
pub fn bullet() -> Result<Sprite> {
    sprite(2, &[vec!["oyyw", "oyyw"], vec![".oyw", ".oyw"]])
}

/// A strip of grass on earth, 64 units long and 2 high.
pub fn ground() -> Result<Sprite> {
    let image = paint(1024, 32, |x, y| {
        let is_speck = (x * 7 + y * 13) % 23 == 0;
        ink(if y < 3 + x * 5 % 16 / 6 {
            b'g'
        } else if is_speck {
            b'd'
        } else {
            b'b'
        })
    })?;
    Ok(Sprite::new(image).pixel_size(PIXEL).filter(Filter::Nearest))
}

/// A range of hills, 64 units long, whose tops lie about `height` pixels up.
pub fn hills(color: u32, height: f32, waves: f32) -> Result<Sprite> {
    let image = paint(1024, 160, |x, y| {
        let phase = x as f32 / 1024.0 * std::f32::consts::TAU * waves;
        let top = height * (1.0 + 0.22 * phase.sin() + 0.1 * (phase * 3.0 + 1.0).sin());
        ((160 - y) as f32 <= top).then_some(color)
    })?;
    Ok(Sprite::new(image).pixel_size(PIXEL).filter(Filter::Nearest))
}
