//! The bar along the bottom: buttons and read-outs over the track.

use glam::{Vec2, Vec3, vec2};

use super::icons::Icon;
use super::sheet::{Sheet, rect};
use super::theme::*;
use super::{Readout, Status, Target};
use crate::graphics::{Circle, Rectangle, Shape, Styled};
use crate::math::{Rect, degrees};
use crate::player::action::{Action, Button, Switch};
use crate::scene::Place;
use crate::time::FrameRate;

/// The space at each end of the track.
const MARGIN: f32 = 20.0;
/// The height of the strip at the very bottom in which the mouse finds the track.
const STRIP: f32 = 32.0;
const BUTTON: f32 = 32.0;
/// The width and height of what a finger can press.
const FINGER: f32 = 44.0;

/// How far along the track `x` is, in 0..=1, in a window this wide.
pub(in super::super) fn fraction_at(x: f32, width: f32) -> f64 {
    f64::from(((x - MARGIN) / (width - 2.0 * MARGIN).max(1.0)).clamp(0.0, 1.0))
}

/// Minutes, seconds and frames, after hours if there are any.
fn time_code(frame: u64, rate: FrameRate) -> String {
    let (frames, seconds) = rate.as_ratio();
    let second = u128::from(frame) * u128::from(seconds) / u128::from(frames);
    let within = u128::from(frame) - (second * u128::from(frames)).div_ceil(seconds.into());
    let code = format!("{:02}:{:02}:{within:02}", second / 60 % 60, second % 60);
    if second < 3600 { code } else { format!("{}:{code}", second / 3600) }
}

pub(in super::super) fn speed_name(speed: f64) -> String {
    let (sign, size) = (if speed < 0.0 { "−" } else { "" }, speed.abs());
    match size.recip() {
        parts if parts > 1.0 && parts.fract() == 0.0 => format!("{sign}1/{parts}×"),
        _ => format!("{sign}{}×", (size * 100.0).round() / 100.0),
    }
}

#[derive(Clone)]
enum Face {
    Icon(Icon),
    Word(String),
}

#[derive(Clone)]
struct Control {
    face: Face,
    action: Action,
    /// What it does, and its key.
    hint: [&'static str; 2],
    on: bool,
    /// The least width of window that has room for it.
    needs: f32,
}

impl Control {
    fn size(&self, is_touched: bool) -> Vec2 {
        let width = match self.face {
            Face::Icon(Icon::Play | Icon::Pause) => 44.0,
            Face::Icon(_) => BUTTON,
            Face::Word(_) => 48.0,
        };
        vec2(width, BUTTON).max(Vec2::splat(if is_touched { FINGER } else { 0.0 }))
    }

    /// What `needs` becomes with larger buttons, and no keys to stand in for those left out.
    fn needs_for_fingers(&self, status: &Status) -> f32 {
        let has_chapters = status.readout.chapters.len() > 1;
        match self.action {
            _ if self.needs == 0.0 || self.needs.is_infinite() => self.needs,
            Action::Toggle(Switch::Help) => f32::INFINITY,
            Action::Toggle(Switch::Fullscreen | Switch::Mute | Switch::Clips) => 260.0,
            Action::Remote(Button::NextChapter | Button::PreviousChapter) if has_chapters => 340.0,
            Action::Remote(Button::NextChapter | Button::PreviousChapter) => f32::INFINITY,
            Action::Remote(Button::Rewind | Button::FastForward) if !has_chapters => 340.0,
            _ => self.needs.max(460.0) * 1.25,
        }
    }
}

/// The controls at the left end, and those at the right end in groups.
fn controls(status: &Status) -> (Vec<Control>, Vec<Vec<Control>>) {
    let &Readout { playing, speed, looping, repeat, .. } = status.readout;
    let remote = |face, button, hint, on, needs| Control {
        face,
        action: Action::Remote(button),
        hint,
        on,
        needs,
    };
    let press = |icon, button, hint, on, needs| remote(Face::Icon(icon), button, hint, on, needs);
    let switch = |icon, switch, hint, needs| {
        let (action, on) = (Action::Toggle(switch), status.is_on(switch));
        Control { face: Face::Icon(icon), action, hint, on, needs }
    };
    let (play, verb) = if playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    let left = vec![
        press(
            Icon::PreviousChapter,
            Button::PreviousChapter,
            ["Previous chapter", "PgUp"],
            false,
            480.0,
        ),
        press(Icon::Rewind, Button::Rewind, ["Rewind", "J"], playing && speed < 0.0, 400.0),
        press(Icon::StepBack, Button::StepBack, ["Previous frame", ","], false, 700.0),
        press(play, Button::PlayPause, [verb, "Space"], false, 0.0),
        press(Icon::StepForward, Button::StepForward, ["Next frame", "."], false, 700.0),
        press(
            Icon::FastForward,
            Button::FastForward,
            ["Fast-forward", "L"],
            playing && speed > 1.0,
            400.0,
        ),
        press(Icon::NextChapter, Button::NextChapter, ["Next chapter", "PgDn"], false, 480.0),
        press(Icon::Stop, Button::Stop, ["Stop", "S"], false, 520.0),
    ];
    let pace = Face::Word(speed_name(speed));
    let (range, verb) = match repeat {
        None => ("A–B", "Repeat from here"),
        Some((_, None)) => ("A–…", "Repeat up to here"),
        Some(_) => ("A–B", "Stop repeating"),
    };
    let (speaker, silence) = match status.is_on(Switch::Mute) {
        true => (Icon::Muted, "Sound on"),
        false => (Icon::Speaker, "Mute"),
    };
    let mute_needs = if status.readout.has_sound { 600.0 } else { f32::INFINITY };
    let pacing = vec![
        match speed == 1.0 {
            true => remote(pace, Button::Slower, ["Slow motion", "["], false, 300.0),
            false => remote(pace, Button::NormalSpeed, ["Normal speed", "Backspace"], true, 300.0),
        },
        remote(Face::Word(range.into()), Button::Repeat, [verb, "A"], repeat.is_some(), 760.0),
        press(Icon::Loop, Button::Loop, ["Loop", "R"], looping, 560.0),
        switch(speaker, Switch::Mute, [silence, "M"], mute_needs),
    ];
    let overlays = vec![
        switch(Icon::Skeleton, Switch::Skeleton, ["Skeleton", "1"], 940.0),
        switch(Icon::Bounds, Switch::Bounds, ["Bounds", "2"], 940.0),
        switch(Icon::Frustum, Switch::Frustum, ["Frustum", "3"], 940.0),
    ];
    let clips_need = if status.clips.is_empty() { f32::INFINITY } else { 640.0 };
    let save = Face::Icon(Icon::Save);
    let window = vec![
        switch(Icon::Clips, Switch::Clips, ["Clips", "C"], clips_need),
        switch(Icon::Layers, Switch::Layers, ["Layers", "T"], 640.0),
        Control {
            face: save,
            action: Action::SaveFrame,
            hint: ["Save this frame", "E"],
            on: false,
            needs: 820.0,
        },
        switch(Icon::Fullscreen, Switch::Fullscreen, ["Fullscreen", "F"], 820.0),
        switch(Icon::Help, Switch::Help, ["Help", "?"], 200.0),
    ];
    (left, vec![pacing, overlays, window])
}

/// All that is left of the bar while it is away: a line as long as the part that has been played.
pub(super) fn hairline(sheet: &mut Sheet, status: &Status) {
    let (size, readout) = (sheet.size, status.readout);
    if status.opacity < 1.0 && readout.last.is_some() {
        let played = (readout.position / readout.span.max(1) as f64).min(1.0) as f32;
        let color = ACCENT.with_alpha(0.8 * (1.0 - status.opacity));
        sheet.block(rect(0.0, size.y - 2.0, size.x * played, 2.0), 0.0, color);
    }
    sheet.target(rect(0.0, size.y - STRIP, size.x, STRIP), Target::Track);
}

pub(super) fn draw(sheet: &mut Sheet, status: &Status) {
    let (size, top) = (sheet.size, sheet.size.y - BAR);
    sheet.block(rect(0.0, top, size.x, BAR), 0.0, PANEL);
    sheet.block(rect(0.0, top, size.x, 1.0), 0.0, EDGE);
    sheet.target(rect(0.0, top, size.x, BAR - STRIP), Target::Panel);
    let middle = top + 29.0;
    let (left, groups) = controls(status);
    let fits = |control: &&Control| {
        size.x >= if status.is_touched { control.needs_for_fingers(status) } else { control.needs }
    };
    let width = |control: &Control| control.size(status.is_touched).x;

    let mut hint = None;
    let mut place = |sheet: &mut Sheet, control: &Control, x: f32| {
        let size = control.size(status.is_touched);
        let area = rect(x, middle - size.y / 2.0, size.x, size.y);
        button(sheet, control, area, status.hovers(area));
        hint = hint.or(status.hovers(area).then_some((area.center().x, control.hint)));
    };
    let mut start = MARGIN - 8.0;
    for control in left.iter().filter(fits) {
        place(sheet, control, start);
        start += width(control);
    }
    let mut end = size.x - MARGIN + 8.0;
    for (index, group) in
        groups.iter().rev().filter(|group| group.iter().any(|c| fits(&c))).enumerate()
    {
        if index > 0 {
            sheet.block(rect(end - 7.0, middle - 8.0, 1.0, 16.0), 0.0, RAISED);
            end -= 13.0;
        }
        for control in group.iter().rev().filter(fits) {
            end -= width(control);
            place(sheet, control, end);
        }
    }
    clock(sheet, status.readout, vec2(start + 14.0, middle), end - 8.0);
    track(sheet, status);
    if let Some((x, [text, key])) = hint {
        tooltip(sheet, x, text, Some(key));
    }
}

fn button(sheet: &mut Sheet, control: &Control, area: Rect, hovered: bool) {
    sheet.target(area, Target::Button(control.action));
    if let Face::Icon(icon @ (Icon::Play | Icon::Pause)) = control.face {
        sheet.put(Circle::new(17.0).fill(if hovered { ACCENT } else { INK }), area.center());
        return sheet.icon(icon, area.center(), PANEL.with_alpha(1.0));
    }
    if hovered {
        sheet.block(area, 7.0, HOVER);
    }
    let color = match (control.on, hovered) {
        (true, _) if control.action == Action::Remote(Button::Repeat) => COOL,
        (true, _) => ACCENT,
        (false, true) => INK,
        (false, false) => SOFT,
    };
    match &control.face {
        Face::Icon(icon) => sheet.icon(*icon, area.center(), color),
        Face::Word(word) => sheet.centered(word, BODY.colored(color), area.center()),
    }
}

/// The time code, the frame's number and the length: as many of them as fit before `end`.
fn clock(sheet: &mut Sheet, readout: &Readout, start: Vec2, end: f32) {
    let now = time_code(readout.frame, readout.rate);
    let length = readout.last.map(|last| format!("/ {}", time_code(last, readout.rate)));
    let frame = format!("frame {}", readout.frame);
    // Room is kept for the widest number, so that nothing comes and goes during play.
    let widest = sheet.width(&format!("frame {}", readout.span.max(readout.frame)), BODY) + 14.0;
    let mut x = start.x;
    if x + sheet.width(&now, BODY) <= end {
        x = sheet.text(&now, BODY, start);
    }
    if let Some(length) =
        length.filter(|length| x + 5.0 + sheet.width(length, BODY) + widest <= end)
    {
        x = sheet.text(&length, BODY.colored(DIM), start.with_x(x + 5.0));
    }
    if x + widest <= end {
        sheet.text(&frame, BODY.colored(DIM), start.with_x(x + 14.0));
    }
}

fn track(sheet: &mut Sheet, status: &Status) {
    let (size, readout) = (sheet.size, status.readout);
    let active = status.scrubbing || status.hovers(rect(0.0, size.y - STRIP, size.x, STRIP));
    let (y, thickness) = (size.y - 15.0, if active { 6.0 } else { 4.0 });
    let (span, length) = (readout.span.max(1) as f64, (size.x - 2.0 * MARGIN).max(1.0));
    let x_of = |frame: f64| MARGIN + (frame / span).clamp(0.0, 1.0) as f32 * length;
    let head = x_of(readout.position);

    if let Some(outline) = &readout.waveform {
        let waveform = Shape::new(outline.clone()).fill(WAVEFORM).scaled([length, 12.0, 1.0]);
        sheet.put(waveform, vec2(MARGIN, y));
    }
    if let Some((a, b)) = readout.repeat {
        let [from, to] = [a, b.unwrap_or(a)].map(|frame| x_of(frame as f64));
        sheet.block(rect(from, y - 8.0, to - from, 16.0), 0.0, COOL.with_alpha(0.2));
        [from, to]
            .into_iter()
            .for_each(|x| sheet.block(rect(x - 1.0, y - 8.0, 2.0, 16.0), 1.0, COOL));
    }
    // Each chapter is a piece of the track, with a gap before the next.
    let mut cuts = vec![MARGIN];
    for x in readout.chapters.iter().map(|chapter| x_of(chapter.0 as f64)) {
        if x > cuts[cuts.len() - 1] + 6.0 && x < MARGIN + length - 6.0 {
            cuts.push(x);
        }
    }
    cuts.push(MARGIN + length + 3.0);
    for pair in cuts.windows(2) {
        let piece = |end: f32| rect(pair[0], y - thickness / 2.0, end - pair[0], thickness);
        sheet.block(piece(pair[1] - 3.0), 3.0, GROOVE);
        sheet.block(piece(head.min(pair[1] - 3.0)), 3.0, ACCENT);
    }
    let mut taken = f32::MIN;
    for x in readout.marks.iter().map(|mark| x_of(mark.0 as f64).round()) {
        if x >= taken + 4.0 {
            let diamond = Rectangle::new(4.5, 4.5).fill(COOL).turned(Vec3::Z, degrees(45.0));
            sheet.put(diamond, vec2(x, y - 10.0));
            taken = x;
        }
    }
    sheet.put(Circle::new(if active { 7.5 } else { 6.0 }).fill(INK), vec2(head, y));

    if let Some(mouse) = status.mouse.filter(|_| active) {
        let frame = (fraction_at(mouse.x, size.x) * span).round() as u64;
        let mark = readout.marks.iter().find(|mark| (x_of(mark.0 as f64) - mouse.x).abs() <= 4.0);
        let place = mark.or(readout.chapters.iter().rfind(|chapter| chapter.0 <= frame));
        let mut text = time_code(frame, readout.rate);
        if let Some((_, name)) = place.filter(|place| !place.1.is_empty()) {
            text = format!("{text}   {}", sheet.fitted(name, BODY, 260.0));
        }
        tooltip(sheet, x_of(frame as f64), &text, None);
    }
}

/// A label above the bar, as near to `x` as the window allows.
fn tooltip(sheet: &mut Sheet, x: f32, text: &str, key: Option<&str>) {
    let cap = key.map_or(0.0, |key| sheet.key_cap_width(key) + 4.0);
    let width = sheet.width(text, BODY) + cap + 22.0;
    let left = (x - width / 2.0).min(sheet.size.x - width - 8.0).max(8.0);
    let area = rect(left, sheet.size.y - BAR - 40.0, width, 32.0);
    sheet.panel(area, 8.0);
    let end = sheet.text(text, BODY, vec2(left + 11.0, area.center().y));
    if let Some(key) = key {
        sheet.key_cap(key, vec2(end + 9.0, area.center().y));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_codes_count_frames_within_the_second() {
        let [thirty, ntsc] = [30.0, 29.97].map(|fps| FrameRate::new(fps).unwrap());
        assert_eq!(time_code(1842, thirty), "01:01:12");
        assert_eq!(time_code(108_000, thirty), "1:00:00:00");
        // Frame 29 is at 0.968 s and frame 30 at 1.001 s.
        assert_eq!([29, 30].map(|frame| time_code(frame, ntsc)), ["00:00:29", "00:01:00"]);
    }

    #[test]
    fn slow_speeds_are_fractions() {
        assert_eq!([0.25, 1.0, -8.0, 0.3].map(speed_name), ["1/4×", "1×", "−8×", "0.3×"]);
    }
}
