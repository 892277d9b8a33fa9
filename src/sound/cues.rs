//! What is spoken in a sound, and when.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::error::{Error, Escaped, Result};
use crate::math::IndirectSort;
use crate::time::Time;

/// One subtitle: plain text, of one or more lines, and when it shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cue {
    start: Time,
    end: Time,
    text: Arc<str>,
    /// The times of places within the text, by their offsets in bytes, in order.
    stamps: Vec<(usize, Time)>,
}

impl Cue {
    /// A cue that shows from `start` up to `end`.
    pub fn new(start: impl Into<Time>, end: impl Into<Time>, text: impl AsRef<str>) -> Self {
        let (start, end) = (start.into(), end.into());
        Self { start, end, text: text.as_ref().into(), stamps: Vec::new() }
    }

    /// Says when the text at each of these offsets is spoken. Stamps out of order are passed over.
    pub(crate) fn stamped(mut self, stamps: impl IntoIterator<Item = (usize, Time)>) -> Self {
        for (offset, time) in stamps {
            let earliest = self.stamps.last().map_or(self.start, |stamp| stamp.1);
            if (earliest..=self.end).contains(&time) {
                self.stamps.push((offset.min(self.text.len()), time));
            }
        }
        self
    }

    /// When it appears.
    pub fn start(&self) -> Time {
        self.start
    }

    /// When it goes.
    pub fn end(&self) -> Time {
        self.end
    }

    /// What it says.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// When the text at a byte's offset is spoken, taking an even pace between stamps.
    fn time_at(&self, offset: usize) -> Time {
        let next = self.stamps.partition_point(|stamp| stamp.0 <= offset);
        let (from, start) = next.checked_sub(1).map_or((0, self.start), |last| self.stamps[last]);
        let (to, end) = self.stamps.get(next).copied().unwrap_or((self.text.len(), self.end));
        start + (end - start).scaled((offset - from) as f64 / (to - from).max(1) as f64)
    }
}

/// The lines of a narration with their times, as an SRT or WebVTT file holds them.
///
/// ```
/// use kinora::prelude::*;
///
/// let cues = Cues::new([Cue::new(0.5, 2.0, "Take a circle."), Cue::new(2.5, 4.0, "Unroll it.")])?;
/// assert_eq!(cues.time_of("unroll")?, Time::seconds(2.5));
/// assert!(cues.to_srt().starts_with("1\n00:00:00,500 --> 00:00:02,000\nTake a circle.\n"));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cues {
    cues: Arc<[Cue]>,
    pub(crate) file: Option<Arc<Path>>,
}

impl Cues {
    /// Puts cues in order of their starts. They may overlap.
    ///
    /// # Errors
    ///
    /// If a time is negative or not finite, or a cue ends before it starts.
    pub fn new(cues: impl IntoIterator<Item = Cue>) -> Result<Self> {
        let mut cues: Vec<Cue> = cues.into_iter().collect();
        for Cue { start, end, text, .. } in &cues {
            start.checked("a cue's start")?;
            if end.checked("a cue's end")? < *start {
                let what = format!("the cue \"{}\"", Escaped(text));
                return Err(Error::invalid(what, "ends before it starts"));
            }
        }
        cues.indirect_sort_by_key(Cue::start);
        Ok(Self { cues: cues.into(), file: None })
    }

    /// Every cue, in order of their starts.
    pub fn all(&self) -> &[Cue] {
        &self.cues
    }

    /// When the last one ends.
    pub fn duration(&self) -> Time {
        self.cues.iter().map(Cue::end).max().unwrap_or_default()
    }

    /// The cues that show at `time`.
    pub fn at(&self, time: impl Into<Time>) -> impl Iterator<Item = &Cue> {
        let time = time.into();
        self.cues.iter().take_while(move |cue| cue.start <= time).filter(move |cue| time < cue.end)
    }

    /// When `words` are first spoken. Case and punctuation do not count, and the words may run
    /// from one cue into the next.
    ///
    /// Within a cue, the time is exact if a WebVTT file stamps its words. Otherwise it is
    /// estimated from how far into the text they come.
    ///
    /// # Errors
    ///
    /// If the words are never spoken.
    pub fn time_of(&self, words: &str) -> Result<Time> {
        Ok(self.find(words)?[0].start)
    }

    /// Each stretch in which `words` are spoken. There is at least one.
    pub(super) fn find(&self, words: &str) -> Result<Vec<Range<Time>>> {
        let wanted: Vec<String> = words_of(words).map(|(word, _)| word).collect();
        let spoken: Vec<(String, Range<Time>)> = (self.cues.iter())
            .flat_map(|cue| {
                words_of(&cue.text).enumerate().map(|(index, (word, bytes))| {
                    // A dash or a quotation mark before the first word takes no time.
                    let start = if index == 0 { 0 } else { bytes.start };
                    (word, cue.time_at(start)..cue.time_at(bytes.end))
                })
            })
            .collect();
        let runs = spoken.windows(wanted.len().max(1));
        let matching = runs.filter(|run| run.iter().map(|(word, _)| word).eq(&wanted));
        let found: Vec<_> = matching.map(|run| run[0].1.start..run[run.len() - 1].1.end).collect();
        if found.is_empty() {
            let what = format!("the phrase \"{}\"", Escaped(words));
            return Err(Error::invalid(what, "is not in the cues"));
        }
        Ok(found)
    }

    /// The text of an SRT file.
    pub fn to_srt(&self) -> String {
        // SRT has no escapes. An arrow is changed so that it is not taken for a timing.
        self.write(String::new(), ',', |line| line.replace("-->", "→"))
    }

    /// The text of a WebVTT file.
    pub fn to_vtt(&self) -> String {
        self.write("WEBVTT\n\n".into(), '.', |line| {
            line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        })
    }

    fn write(&self, mut file: String, point: char, escape: fn(&str) -> String) -> String {
        let stamp = |time: Time| {
            let millis = (time.as_seconds_f64() * 1000.0).round() as u64;
            let (hours, minutes, seconds) = (millis / 3_600_000, millis / 60_000, millis / 1000);
            format!("{hours:02}:{:02}:{:02}{point}{:03}", minutes % 60, seconds % 60, millis % 1000)
        };
        for (index, cue) in self.cues.iter().enumerate() {
            _ = writeln!(file, "{}\n{} --> {}", index + 1, stamp(cue.start), stamp(cue.end));
            // A blank line would end the cue.
            for line in cue.text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
                _ = writeln!(file, "{}", escape(line));
            }
            file.push('\n');
        }
        file
    }
}

/// The words of a text in lower case, each with its bytes. In scripts that put no spaces between
/// words, each character is one.
fn words_of(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    let stands_alone =
        |c: char| matches!(c, '\u{e00}'..='\u{109f}' | '\u{2e80}'..='\u{9fff}' | '\u{20000}'..);
    let mut letters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = letters.find(|(_, c)| c.is_alphanumeric())?;
        let mut end = start + first.len_utf8();
        let joins = |c: char| c.is_alphanumeric() && !stands_alone(c) && !stands_alone(first);
        while let Some((at, letter)) = letters.next_if(|&(_, c)| joins(c)) {
            end = at + letter.len_utf8();
        }
        Some((text[start..end].to_lowercase(), start..end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_whole_in_any_case_and_across_cues() {
        let lines = [(0.0, 1.0, "Other: the"), (2.0, 3.0, "– End, it’s"), (4.0, 5.0, "你好世界")];
        let cues = Cues::new(lines.map(|(start, end, text)| Cue::new(start, end, text))).unwrap();
        let seconds = |words| cues.time_of(words).map(Time::as_seconds).ok();
        assert_eq!(
            ["the", "THE END", "end it's", "世界"].map(seconds),
            [0.7, 0.7, 2.0, 4.5].map(Some)
        );
        assert_eq!(["her", "", "?"].map(seconds), [None; 3]);
    }

    #[test]
    fn a_stamp_gives_a_word_its_exact_time() {
        let cue = Cue::new(1.0, 9.0, "one two six").stamped([(4, 2.0.into()), (8, 1.5.into())]);
        assert_eq!(Cues::new([cue]).unwrap().time_of("two").unwrap(), Time::seconds(2.0));
    }

    #[test]
    fn written_text_stays_text() {
        let cues = Cues::new([Cue::new(3661.5, 3662.0, "a <b> & c\n\n1 --> 2")]).unwrap();
        let timing = "01:01:01.500 --> 01:01:02.000";
        let text = "a &lt;b&gt; &amp; c\n1 --&gt; 2";
        assert_eq!(cues.to_vtt(), format!("WEBVTT\n\n1\n{timing}\n{text}\n\n"));
        assert!(cues.to_srt().ends_with("000\na <b> & c\n1 → 2\n\n"));
    }
}
