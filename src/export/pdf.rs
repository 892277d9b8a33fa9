//! A PDF with a picture on each page, and a bookmark for each chapter.

use std::fs::File;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::Predictor;
use pdf_writer::{Content, Filter, Finish, Name, Rect, Ref, TextStr};

use super::encoder::{Context, Encoder, Frame, Prepare};
use super::staging::Staged;
use crate::error::{Error, Result};

/// A page's longer side in points: that of a 16:9 slide in the usual programs.
const LONGER_SIDE: f32 = 960.0;

pub(super) struct Pdf {
    staged: Staged,
    file: File,
    /// For each page, the name of the chapter that starts on it, if one does.
    chapters: Vec<Option<String>>,
    pictures: Vec<Picture>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Picture {
    /// RGB, with each row as its difference from the one above, and then deflated.
    data: Vec<u8>,
    is_blank: bool,
}

impl Pdf {
    pub fn open(context: &Context<'_>, chapters: Vec<Option<String>>) -> Result<Self> {
        let (staged, file) = Staged::create(context.path, &context.inputs)?;
        Ok(Self { staged, file, chapters, pictures: Vec::new() })
    }

    fn document(&self, title: &str, [width, height]: [u32; 2]) -> Vec<u8> {
        let (mut pdf, mut next) = (pdf_writer::Pdf::new(), Ref::new(1));
        let [catalog, tree, outline, about, content] = [(); 5].map(|()| next.bump());
        let pages: Vec<_> = self.pictures.iter().map(|_| next.bump()).collect();
        pdf.catalog(catalog).pages(tree).outlines(outline);
        pdf.document_info(about).title(TextStr(title)).producer(TextStr("Kinora"));
        pdf.pages(tree).kids(pages.iter().copied()).count(pages.len() as i32);

        let [across, down] =
            [width, height].map(|side| side as f32 * LONGER_SIDE / width.max(height) as f32);
        let (mut drawing, name) = (Content::new(), Name(b"Slide"));
        drawing.transform([across, 0.0, 0.0, down, 0.0, 0.0]).x_object(name);
        pdf.stream(content, &drawing.finish());
        for (&id, picture) in pages.iter().zip(&self.pictures) {
            let (image_id, mut page) = (next.bump(), pdf.page(id));
            page.parent(tree).media_box(Rect::new(0.0, 0.0, across, down)).contents(content);
            page.resources().x_objects().pair(name, image_id);
            page.finish();
            let mut image = pdf.image_xobject(image_id, &picture.data);
            image.width(width as i32).height(height as i32).bits_per_component(8).interpolate(true);
            image.color_space().device_rgb();
            image.filter(Filter::FlateDecode);
            image.decode_parms().predictor(Predictor::PngUp).colors(3).columns(width as i32);
        }

        let marked =
            self.chapters.iter().zip(pages).filter_map(|(name, page)| Some((name.as_ref()?, page)));
        let marks: Vec<_> = marked.map(|(name, page)| (next.bump(), name, page)).collect();
        let mut list = pdf.outline(outline);
        if let Some((first, last)) = marks.first().zip(marks.last()) {
            list.first(first.0).last(last.0).count(marks.len() as i32);
        }
        list.finish();
        for (index, &(id, name, page)) in marks.iter().enumerate() {
            let mut item = pdf.outline_item(id);
            item.title(TextStr(name)).parent(outline).dest().page(page).fit();
            index.checked_sub(1).map(|before| item.prev(marks[before].0));
            marks.get(index + 1).map(|after| item.next(after.0));
        }
        pdf.finish()
    }
}

impl Picture {
    fn new(pixels: &[u8], [width, _]: [u32; 2]) -> Result<Self> {
        /// PNG's number for the filter that subtracts the row above.
        const UP: u8 = 2;
        let (pixels, width) = (pixels.as_chunks::<4>().0, width as usize);
        let (mut deflater, black) =
            (ZlibEncoder::new(Vec::new(), Compression::default()), vec![[0; 4]; width]);
        let mut rows =
            [&black[..]].into_iter().chain(pixels.chunks(width)).zip(pixels.chunks(width));
        let written = rows.try_for_each(|(above, row)| {
            let changes = row
                .iter()
                .zip(above)
                .flat_map(|(new, old)| [0, 1, 2].map(|at| new[at].wrapping_sub(old[at])));
            deflater.write_all(&[UP].into_iter().chain(changes).collect::<Vec<_>>())
        });
        let data = written.and_then(|()| deflater.finish());
        let data =
            data.map_err(|error| Error::Encoder(format!("cannot encode a page: {error}")))?;
        Ok(Self { data, is_blank: pixels.iter().all(|pixel| *pixel == pixels[0]) })
    }
}

impl Encoder for Pdf {
    type Prepared = Picture;

    fn preparer(&self) -> Prepare<Picture> {
        Box::new(|image, picture| {
            *picture = Picture::new(&image.pixels, image.size())?;
            Ok(())
        })
    }

    fn add(&mut self, frame: Frame<'_, Picture>, _: &mut Context<'_>) -> Result<()> {
        self.pictures.push(frame.prepared.clone());
        Ok(())
    }

    fn finish(mut self, context: &mut Context<'_>) -> Result<Vec<Staged>> {
        // A piece often ends on its last wait, or by fading out.
        if matches!(&self.pictures[..], [.., before, last] if last == before || last.is_blank) {
            self.pictures.pop();
        }
        let title = context.path.file_stem().unwrap_or_default().to_string_lossy();
        let bytes = self.document(&title, context.size);
        self.file.write_all(&bytes).map_err(|error| self.staged.failed(error))?;
        Ok(vec![self.staged])
    }
}
