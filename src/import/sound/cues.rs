//! SRT and WebVTT. One parser reads both: a cue is a line of timing and the text under it.

use std::path::Path;

use crate::error::{Error, Escaped, Result};
use crate::import::ImportOptions;
use crate::import::source::Source;
use crate::sound::{Cue, Cues};
use crate::time::Time;

impl Cues {
    /// Reads an SRT or WebVTT file. Its styling and positions are left out.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// Like [`open`](Self::open), within limits of your own.
    ///
    /// # Errors
    ///
    /// As for [`Cues::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        let mut cues = Source::new(options).open(path.as_ref(), read)?;
        cues.file = Some(path.as_ref().into());
        Ok(cues)
    }

    /// Reads the bytes of an SRT or WebVTT file.
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// Like [`from_bytes`](Self::from_bytes), within limits of your own.
    ///
    /// # Errors
    ///
    /// As for [`Cues::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        Source::new(options).load(bytes, read)
    }
}

fn read(bytes: &[u8], source: &mut Source) -> Result<Cues> {
    source.spend("the text", bytes.len(), 3)?;
    let (text, has_errors) = crate::import::decode_text(bytes);
    if has_errors || text.contains('\0') {
        return Err(Error::unsupported("the text's encoding", "save it as UTF-8"));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_vtt = text.trim_start().starts_with("WEBVTT");
    let mut lines = text.lines().map(str::trim).zip(1_u64..).peekable();
    let mut cues = Vec::new();
    // The lines since the last blank one that belong to no cue yet.
    let mut loose: Vec<(&str, u64)> = Vec::new();
    while let Some((line, number)) = lines.next() {
        if line.is_empty() {
            refuse_loose(&loose, is_vtt)?;
            loose.clear();
        } else if line.contains("-->") {
            let [start, end] = timing(line).ok_or_else(|| bad_timing(line, number))?;
            if end < start {
                return Err(Error::damaged(format!("line {number}"), "ends before it starts"));
            }
            let mut body = Vec::new();
            while let Some((line, _)) = lines.next_if(|(line, _)| is_text(line)) {
                body.push(line);
            }
            // With no blank line between two cues, the next one's number has been taken for text.
            let runs_on = lines.peek().is_some_and(|(line, _)| !line.is_empty());
            body.pop_if(|last| runs_on && last.parse::<u64>().is_ok());
            source.spend("the cues", 1, size_of::<Cue>())?;
            cues.push(cue(start, end, &body.join("\n"), is_vtt));
            loose.clear();
        } else if loose.len() < 2 {
            loose.push((line, number));
        }
    }
    refuse_loose(&loose, is_vtt)?;
    if cues.is_empty() {
        return Err(Error::damaged("the file", "has no cues"));
    }
    Cues::new(cues.into_iter().filter(|cue| !cue.text().is_empty()))
}

fn is_text(line: &str) -> bool {
    !line.is_empty() && timing(line).is_none()
}

/// Fails if a block of lines with no timing is not one of those that WebVTT allows.
fn refuse_loose(block: &[(&str, u64)], is_vtt: bool) -> Result<()> {
    let is_remark = |line: &str| {
        is_vtt && ["WEBVTT", "NOTE", "STYLE", "REGION"].iter().any(|word| line.starts_with(word))
    };
    match block {
        [] => Ok(()),
        [(first, _), ..] if is_remark(first) => Ok(()),
        [(first, _), (line, number)] if first.parse::<u64>().is_ok() => {
            Err(bad_timing(line, *number))
        }
        [(line, number), ..] => Err(bad_timing(line, *number)),
    }
}

fn bad_timing(line: &str, number: u64) -> Error {
    let line: String = line.chars().take(60).collect();
    let example = "00:00:01,000 --> 00:00:02,500";
    let problem = format!("is \"{}\", where a timing such as {example} belongs", Escaped(&line));
    Error::damaged(format!("line {number}"), problem)
}

/// The start and end on a line of timing. Settings may follow them.
fn timing(line: &str) -> Option<[Time; 2]> {
    let (start, rest) = line.split_once("-->")?;
    Some([timestamp(start.trim())?, timestamp(rest.split_whitespace().next()?)?])
}

/// `hh:mm:ss,ttt` or `mm:ss.ttt`. Tools differ in the point and in how many digits they write.
fn timestamp(text: &str) -> Option<Time> {
    let number = |digits: &str| {
        let is_plain = digits.len() <= 9 && digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse::<i64>().ok().filter(|_| is_plain)
    };
    let (whole, fraction) = text.split_once([',', '.']).unwrap_or((text, "0"));
    let (hours, minutes, seconds) = match whole.splitn(4, ':').collect::<Vec<_>>()[..] {
        [minutes, seconds] => (0, number(minutes)?, number(seconds)?),
        [hours, minutes, seconds] => (number(hours)?, number(minutes)?, number(seconds)?),
        _ => return None,
    };
    let millis = number(fraction)? * 1000 / 10_i64.pow(fraction.len() as u32);
    (seconds < 60 && hours < 100_000 && minutes < 100_000)
        .then(|| Time::millis(((hours * 60 + minutes) * 60 + seconds) * 1000 + millis))
}

/// Takes the markup out of a cue's text, and keeps the times that are stamped in it.
fn cue(start: Time, end: Time, body: &str, is_vtt: bool) -> Cue {
    let (mut text, mut stamps, mut rest) = (String::new(), Vec::new(), body);
    while let Some(first) = rest.chars().next() {
        let (inside, after) = match first {
            '<' => enclosed(rest, '>').filter(|(tag, _)| is_vtt || is_srt_tag(tag)),
            '{' => enclosed(rest, '}').filter(|(code, _)| !is_vtt && code.starts_with('\\')),
            '&' => enclosed(rest, ';').filter(|(name, _)| character(name).is_some()),
            _ => None,
        }
        .map_or((None, &rest[first.len_utf8()..]), |(inside, after)| (Some(inside), after));
        match inside {
            Some(name) if first == '&' => text.extend(character(name)),
            Some(tag) => stamps.extend(timestamp(tag).map(|time| (text.len(), time))),
            None => text.push(first),
        }
        rest = after;
    }
    let indent = text.len() - text.trim_start().len();
    let stamps = stamps.into_iter().map(|(offset, time)| (offset.saturating_sub(indent), time));
    Cue::new(start, end, text.trim()).stamped(stamps)
}

/// What lies between the first character of `text` and a `close` that is near, and what follows.
fn enclosed(text: &str, close: char) -> Option<(&str, &str)> {
    let (end, _) = text.char_indices().take(200).find(|&(_, c)| c == close)?;
    Some((&text[1..end], &text[end + 1..]))
}

/// SRT cannot escape a `<`, so only its own few tags are markup.
fn is_srt_tag(tag: &str) -> bool {
    let name = tag.trim_start_matches('/').split(' ').next().unwrap_or_default();
    ["b", "i", "u", "s", "font"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// The character that `&name;` stands for.
fn character(name: &str) -> Option<char> {
    Some(match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => '\u{a0}',
        "lrm" => '\u{200e}',
        "rlm" => '\u{200f}',
        _ => {
            let code = match name.strip_prefix("#x") {
                Some(hex) => u32::from_str_radix(hex, 16),
                None => name.strip_prefix('#')?.parse(),
            };
            char::from_u32(code.ok()?).filter(|letter| !letter.is_control())?
        }
    })
}
