//! A sprite sheet: a grid of whole frames in a PNG, and JSON in Aseprite's layout.
//!
//! Phaser finds a tag's frames by their numbers, so those are their names. PixiJS reads no tags, so
//! each is repeated under `animations`.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

use serde_json::{Value, json};

use super::Export;
use super::encoder::{Context, Encoder, Frame, rounded};
use super::staging::Staged;
use super::stills::{png_encoder, png_failure};
use crate::error::{Error, Escaped, Result};

pub(super) struct Sheet {
    writer: png::StreamWriter<'static, File>,
    picture: Staged,
    /// A second handle on the picture's file.
    picture_file: File,
    description: (Staged, File),
    columns: usize,
    /// One row of the grid, which is written when it is full.
    row: Vec<u8>,
    /// In milliseconds.
    durations: Vec<i64>,
    tags: Vec<Tag>,
    pivot: Option<[f32; 2]>,
    meta: Value,
}

type Tag = (String, Range<u64>);

/// Columns and rows for views of these `lengths`: a row each if they are equally long and that
/// fits, and otherwise nearly a square.
pub(super) fn grid(size: [u32; 2], lengths: &[u64], max_side: u32) -> Result<[u64; 2]> {
    let ([width, height], max_side) = (size.map(u64::from), u64::from(max_side));
    let frames: u64 = lengths.iter().sum();
    let side = |columns: u64| (columns * width).max(frames.div_ceil(columns) * height);
    let columns = match *lengths {
        [each, _, ..] if lengths.iter().all(|&other| other == each) && side(each) <= max_side => {
            each
        }
        _ => (1..=frames)
            .min_by_key(|&columns| (side(columns), columns * frames.div_ceil(columns)))
            .unwrap_or(1),
    };
    if side(columns) > max_side {
        let what = format!("the side of a sheet of {frames} frames of {width}x{height}");
        return Err(Error::Limit {
            what,
            found: side(columns),
            limit: max_side,
            flag: "--max-image-side",
        });
    }
    Ok([columns, frames.div_ceil(columns)])
}

/// A tag for each named view, then those that were given.
fn tags(views: &[(Option<&str>, u64)], given: &[Tag]) -> Result<Vec<Tag>> {
    let (mut tags, mut total) = (Vec::new(), 0);
    for &(name, length) in views {
        tags.extend(name.map(|name| (name.to_owned(), total..total + length)));
        total += length;
    }
    if let Some((name, cels)) = given.iter().find(|(_, cels)| cels.is_empty() || cels.end > total) {
        let problem = format!("covers cels {cels:?}, and the sheet has 0..{total}");
        return Err(Error::invalid(format!("the tag \"{}\"", Escaped(name)), problem));
    }
    tags.extend_from_slice(given);
    // An engine makes animations only of tags.
    if tags.is_empty() {
        tags.push(("all".into(), 0..total));
    }
    Ok(tags)
}

/// With no more digits than single precision has.
fn short(number: f32) -> Value {
    number.to_string().parse::<f64>().ok().into()
}

impl Sheet {
    /// Each view comes with its name, if any, and its number of frames.
    pub fn open(
        context: &Context<'_>,
        export: &Export<'_>,
        views: &[(Option<&str>, u64)],
    ) -> Result<Self> {
        let ([width, height], tags) = (context.size, tags(views, &export.tags)?);
        let lengths: Vec<_> = views.iter().map(|&(_, length)| length).collect();
        let [columns, rows] = grid(context.size, &lengths, export.max_side)?;
        let size = [columns as u32 * width, rows as u32 * height];
        let path = context.path.with_extension("png");
        let description = Staged::create(context.path, &context.inputs)?;
        let (picture, file) = Staged::create(&path, &context.inputs)?;
        let picture_file = file.try_clone().map_err(|error| picture.failed(error))?;
        let writer = png_encoder(file, size, true).write_header();
        let writer = writer.and_then(|writer| writer.into_stream_writer_with_size(1 << 16));
        let writer = writer.map_err(|error| picture.failed(png_failure(error)))?;
        let tag = |(name, frames): &Tag| json!({"name": name, "from": frames.start, "to": frames.end - 1, "direction": "forward"});
        let mut meta = json!({
            "app": "kinora",
            "version": env!("CARGO_PKG_VERSION"),
            "image": path.file_name().unwrap_or_default().to_string_lossy(),
            "format": "RGBA8888",
            "size": {"w": size[0], "h": size[1]},
            "scale": "1",
            "frameTags": tags.iter().map(tag).collect::<Value>(),
        });
        if let Some(scale) = export.pixels_per_unit {
            meta["pixelsPerUnit"] = short(scale);
        }
        let (columns, row) = (columns as usize, vec![0; size[0] as usize * height as usize * 4]);
        Ok(Self {
            writer,
            picture,
            picture_file,
            description,
            columns,
            row,
            durations: Vec::new(),
            tags,
            pivot: export.pivot,
            meta,
        })
    }
}

impl Encoder for Sheet {
    type Prepared = ();

    fn add(&mut self, frame: Frame<'_, ()>, context: &mut Context<'_>) -> Result<()> {
        let (column, line) = (self.durations.len() % self.columns, context.size[0] as usize * 4);
        for (lines, pixels) in
            self.row.chunks_mut(line * self.columns).zip(frame.pixels.chunks(line))
        {
            lines[column * line..][..line].copy_from_slice(pixels);
        }
        self.durations.push((rounded(frame.end, 1000) - rounded(frame.start, 1000)).max(1));
        if column + 1 == self.columns || self.durations.len() as u64 == context.frames {
            self.writer.write_all(&self.row).map_err(|error| self.picture.failed(error))?;
            self.row.fill(0);
        }
        Ok(())
    }

    fn finish(mut self, context: &mut Context<'_>) -> Result<Vec<Staged>> {
        let finished = self.writer.finish().map_err(png_failure);
        finished
            .and_then(|()| check_end(&mut self.picture_file))
            .map_err(|e| self.picture.failed(e))?;
        let [w, h] = context.size.map(|side| side as usize);
        let cel = |(index, duration): (usize, &i64)| {
            let mut cel = json!({
                "filename": index.to_string(),
                "frame": {"x": index % self.columns * w, "y": index / self.columns * h, "w": w, "h": h},
                "rotated": false,
                "trimmed": false,
                "spriteSourceSize": {"x": 0, "y": 0, "w": w, "h": h},
                "sourceSize": {"w": w, "h": h},
                "duration": duration,
            });
            if let Some([x, y]) = self.pivot {
                // TexturePacker's name for it, and the one that PixiJS reads.
                for key in ["pivot", "anchor"] {
                    cel[key] = json!({"x": short(x), "y": short(y)});
                }
            }
            cel
        };
        let frames: Value = self.durations.iter().enumerate().map(cel).collect();
        let mut animations = serde_json::Map::new();
        for (name, cels) in self.tags {
            animations.entry(name).or_insert_with(|| cels.map(|cel| cel.to_string()).collect());
        }
        let (description, mut file) = self.description;
        let sheet = json!({"frames": frames, "animations": animations, "meta": self.meta});
        let text = format!("{sheet:#}\n");
        file.write_all(text.as_bytes()).map_err(|error| description.failed(error))?;
        Ok(vec![self.picture, description])
    }
}

/// The stream writer adds the last chunks as it is dropped, and says nothing if it cannot.
fn check_end(file: &mut File) -> io::Result<()> {
    use io::{Read, Seek, SeekFrom};
    let mut last = [0; 12];
    file.seek(SeekFrom::End(-12))?;
    file.read_exact(&mut last)?;
    if last[..8] == *b"\0\0\0\0IEND" { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_is_square_unless_each_view_can_have_a_row() {
        assert_eq!(grid([10, 10], &[9], 1000).unwrap(), [3, 3]);
        assert_eq!(grid([10, 40], &[16], 1000).unwrap(), [8, 2]);
        assert_eq!(grid([10, 10], &[25; 4], 1000).unwrap(), [25, 4]);
        assert_eq!(grid([10, 10], &[25; 4], 200).unwrap(), [10, 10]);
        assert_eq!(grid([10, 10], &[25, 75], 1000).unwrap(), [10, 10]);
        assert!(matches!(grid([10, 10], &[25; 4], 99), Err(Error::Limit { found: 100, .. })));
    }
}
