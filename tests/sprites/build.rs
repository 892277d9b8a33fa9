//! Small files, written from the formats' specifications.
#![allow(dead_code, reason = "each test program uses a different part")]

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const CLEAR: [u8; 4] = [0; 4];

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn longs(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

fn sized(body: Vec<u8>) -> Vec<u8> {
    [longs(&[body.len() as u32 + 4]), body].concat()
}

fn chunk(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    sized([words(&[kind]), parts.concat()].concat())
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6)
}

/// An Aseprite file whose frames, of 100 ms each, hold these chunks.
pub fn aseprite(size: [u16; 2], bits: u16, flags: u32, frames: &[&[Vec<u8>]]) -> Vec<u8> {
    let mut file =
        [words(&[0xA5E0, frames.len() as u16, size[0], size[1], bits]), longs(&[flags])].concat();
    file.resize(124, 0);
    for chunks in frames {
        file.extend(sized(
            [words(&[0xF1FA, chunks.len() as u16, 100, 0, 0, 0]), chunks.concat()].concat(),
        ));
    }
    sized(file)
}

/// `kind` is 0 for pixels, 1 for a group and 2 for tiles; `flags` 1 for visible, 8 for background.
pub fn layer(flags: u16, kind: u16, level: u16, blend: u16, opacity: u8) -> Vec<u8> {
    chunk(
        0x2004,
        &[&words(&[flags, kind, level, 0, 0, blend]), &[opacity, 0, 0, 0], &text("L"), &[0; 4]],
    )
}

fn any_cel(layer: u16, x: i16, z_index: i16, kind: u16, body: &[u8]) -> Vec<u8> {
    let place = words(&[layer, x as u16, 0]);
    chunk(0x2005, &[&place, &[255], &words(&[kind, z_index as u16]), &[0; 5], body])
}

pub fn cel(layer: u16, x: i16, z_index: i16, size: [u16; 2], pixels: &[u8]) -> Vec<u8> {
    any_cel(layer, x, z_index, 2, &[words(&size), zlib(pixels)].concat())
}

pub fn linked_cel(layer: u16, frame: u16) -> Vec<u8> {
    any_cel(layer, 0, 0, 1, &words(&[frame]))
}

pub const FLIP_X: u32 = 1 << 31;
pub const FLIP_Y: u32 = 1 << 30;
pub const FLIP_DIAGONAL: u32 = 1 << 29;

/// One row of tiles.
pub fn tile_cel(layer: u16, tiles: &[u32]) -> Vec<u8> {
    let masks = longs(&[FLIP_DIAGONAL - 1, FLIP_X, FLIP_Y, FLIP_DIAGONAL]);
    let body = [words(&[tiles.len() as u16, 1, 32]), masks, vec![0; 10], zlib(&longs(tiles))];
    any_cel(layer, 0, 0, 3, &body.concat())
}

pub fn tileset(count: u32, side: u16, pixels: &[u8]) -> Vec<u8> {
    let data = zlib(pixels);
    let length = longs(&[data.len() as u32]);
    chunk(
        0x2023,
        &[&longs(&[0, 6, count]), &words(&[side, side]), &[0; 16], &text("T"), &length, &data],
    )
}

pub fn palette(colors: &[[u8; 4]]) -> Vec<u8> {
    let entries: Vec<u8> = colors.iter().flat_map(|color| [&[0, 0][..], color].concat()).collect();
    let count = colors.len() as u32;
    chunk(0x2019, &[&longs(&[count, 0, count - 1, 0, 0]), &entries])
}

pub fn tag(name: &str, from: u16, to: u16, direction: u8, repeat: u16) -> Vec<u8> {
    let span = words(&[from, to]);
    chunk(
        0x2018,
        &[&words(&[1]), &[0; 8], &span, &[direction], &words(&[repeat]), &[0; 10], &text(name)],
    )
}

/// Each key is a frame, x, y, width and height.
pub fn slice(name: &str, keys: &[[u32; 5]]) -> Vec<u8> {
    chunk(0x2022, &[&longs(&[keys.len() as u32, 0, 0]), &text(name), &longs(keys.as_flattened())])
}

/// An Aseprite file with some of everything.
pub fn full_aseprite() -> Vec<u8> {
    let first = [
        palette(&[CLEAR, RED, GREEN, BLUE]),
        tileset(2, 2, &[0, 0, 0, 0, 1, 2, 3, 0]),
        layer(9, 0, 0, 0, 255),
        layer(1, 1, 0, 1, 200),
        layer(1, 2, 1, 12, 255),
        tag("walk", 0, 1, 2, 3),
        slice("hit", &[[0, 1, 0, 2, 2]]),
        cel(0, 0, 0, [4, 2], &[1; 8]),
        tile_cel(2, &[1, 1 | FLIP_X]),
    ];
    aseprite([4, 2], 8, 3, &[&first, &[linked_cel(2, 0), cel(0, -1, 1, [2, 1], &[2, 3])]])
}

pub fn png(width: u32, height: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    bytes
}

/// A frame of an APNG that is two pixels wide: x, pixels, delay, disposal and blending.
pub type ApngFrame<'a> = (u32, &'a [[u8; 4]], (u16, u16), png::DisposeOp, png::BlendOp);

/// `poster` is the picture for readers of still PNGs, if that is not the first frame.
pub fn apng(poster: Option<[[u8; 4]; 2]>, frames: &[ApngFrame]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(frames.len() as u32, 0).unwrap();
    encoder.set_sep_def_img(poster.is_some()).unwrap();
    let mut writer = encoder.write_header().unwrap();
    if let Some(poster) = poster {
        writer.write_image_data(poster.as_flattened()).unwrap();
    }
    for &(x, pixels, delay, disposal, blend) in frames {
        writer.reset_frame_position().unwrap();
        writer.set_frame_dimension(pixels.len() as u32, 1).unwrap();
        writer.set_frame_position(x, 0).unwrap();
        writer.set_frame_delay(delay.0, delay.1).unwrap();
        writer.set_dispose_op(disposal).unwrap();
        writer.set_blend_op(blend).unwrap();
        writer.write_image_data(pixels.as_flattened()).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

/// A GIF three pixels wide, each of whose images is one pixel: x, a colour (0 for red, 1 for
/// green, 2 for blue) and a delay in hundredths.
pub fn gif(images: &[(u16, u8, u16)]) -> Vec<u8> {
    let mut encoder =
        gif::Encoder::new(Vec::new(), 3, 1, &[255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
    for &(left, color, delay) in images {
        let pixel = gif::Frame::from_indexed_pixels(1, 1, [color], None);
        encoder.write_frame(&gif::Frame { left, delay, ..pixel }).unwrap();
    }
    encoder.into_inner().unwrap()
}

/// The picture of [`SHEET`], three wide and two high.
pub fn sheet_picture() -> Vec<u8> {
    png(3, 2, &[RED, GREEN, BLUE, BLUE, CLEAR, RED])
}

/// A plain frame, a trimmed one and a rotated one, out of alphabetical order.
pub const SHEET: &str = r#"{
  "frames": {
    "z": {"frame": {"x": 0, "y": 0, "w": 2, "h": 1}, "duration": 40},
    "a": {"frame": {"x": 0, "y": 1, "w": 1, "h": 1}, "trimmed": true, "duration": 250,
          "spriteSourceSize": {"x": 1, "y": 1, "w": 1, "h": 1}, "sourceSize": {"w": 2, "h": 2}},
    "m": {"frame": {"x": 2, "y": 0, "w": 2, "h": 1}, "rotated": true}
  },
  "animations": {"é": ["m", "z", "m"]},
  "meta": {
    "image": "art/picture.png",
    "frameTags": [{"name": "bounce", "from": 0, "to": 2, "direction": "pingpong", "repeat": "2"}],
    "slices": [{"name": "hit", "keys": [{"frame": 1, "bounds": {"x": 1, "y": 0, "w": 1, "h": 2},
                                         "pivot": {"x": 1, "y": 1}}]}]
  }
}"#;
