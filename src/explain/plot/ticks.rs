//! Chooses the ticks of an axis, and writes their labels.

use super::AxisRange;
use crate::math::portable::PortableFloat;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tick {
    pub value: f32,
    /// A minor tick has none.
    pub label: Option<String>,
}

const MOST_TICKS: f64 = 1000.0;

/// The ticks of a sound axis that is `length` ems long, in rising order. Labels that lie
/// `side_by_side` need more room the longer they are.
pub(super) fn choose(axis: &AxisRange, length: f32, side_by_side: bool) -> Vec<Tick> {
    let [least, most] = axis.interval.sorted().map(f64::from);
    let relabel = |mut ticks: Vec<Tick>| {
        for tick in ticks.iter_mut().filter(|tick| tick.label.is_some()) {
            axis.format.as_ref().inspect(|format| tick.label = Some(format(tick.value)));
        }
        ticks
    };
    let fits = |ticks: &Vec<Tick>| {
        let labelled: Vec<_> =
            ticks.iter().filter_map(|tick| Some((tick.value, tick.label.as_ref()?))).collect();
        labelled.windows(2).all(|pair| {
            let letters = pair
                .iter()
                .map(|(_, label)| if label.starts_with('$') { 3 } else { label.chars().count() });
            let room = if side_by_side { letters.sum::<usize>() as f32 * 0.3 + 1.5 } else { 0.0 };
            let apart = axis.interval.fraction(pair[1].0) - axis.interval.fraction(pair[0].0);
            apart.abs() * length >= room.max(2.6)
        })
    };
    if let Some(step) = axis.step.map(f64::from).filter(|step| (most - least) / step <= MOST_TICKS)
    {
        return relabel(multiples(least, most, step));
    }
    if axis.interval.is_log && most / least >= 9.99 {
        let per_decade = f64::from(length) / (most / least).portable_log10();
        let sparser = [1, 2, 3, 5, 10, 20, 50].map(|stride| (stride, &[1][..]));
        let choices = [(1, &[1, 2, 5][..])].into_iter().chain(sparser);
        let mut choices = choices.map(|(stride, digits)| {
            relabel(decades(least, most, stride, digits, per_decade > 4.0))
        });
        return choices.find(fits).unwrap_or_default();
    }
    // No step is finer than the numbers themselves.
    let finest = ((most - least) / f64::from(length.clamp(1.0, 100.0)))
        .max(least.abs().max(most.abs()) * 5e-7);
    let first = finest.portable_log10().floor() as i32;
    let steps = (first..first + 9)
        .flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10.0_f64.portable_powi(power)));
    let mut choices =
        steps.filter(|&step| step >= finest).map(|step| relabel(multiples(least, most, step)));
    choices.find(fits).unwrap_or_default()
}

fn multiples(least: f64, most: f64, step: f64) -> Vec<Tick> {
    // An end that is a multiple but for rounding has its tick.
    let slack = (least.abs().max(most.abs()) * 1e-7 / step).clamp(1e-4, 0.25);
    let (first, last) =
        ((least / step - slack).ceil() as i64, (most / step + slack).floor() as i64);
    let is_exact = |decimals: &usize| {
        let scaled = step * 10.0_f64.portable_powi(*decimals as i32);
        (scaled - scaled.round()).abs() < scaled * 1e-5
    };
    let decimals =
        (0..6).find(is_exact).unwrap_or((2.0 - step.portable_log10().floor()).max(0.0) as usize);
    let tick = |index: i64| {
        let value = index as f64 * step;
        let label = match step {
            _ if index == 0 => "0".into(),
            0.9e-4..1e6 => format!("{value:.decimals$}").replace('-', "−"),
            _ => scientific(value),
        };
        Tick { value: value as f32, label: Some(label) }
    };
    (first..=last).map(tick).collect()
}

/// Every `stride`th power of ten times each of `digits`, and perhaps the other digits unlabelled.
fn decades(least: f64, most: f64, stride: i32, digits: &[i32], has_minor: bool) -> Vec<Tick> {
    let powers = least.portable_log10().floor() as i32..=most.portable_log10().ceil() as i32;
    let is_plain = least >= 0.99e-3 && most <= 1.01e4;
    let tick = |(power, digit): (i32, i32)| {
        let value = f64::from(digit) * 10.0_f64.portable_powi(power);
        let decimals = (-power).max(0) as usize;
        let write = || if is_plain { format!("{value:.decimals$}") } else { scientific(value) };
        let label = (power % stride == 0 && digits.contains(&digit)).then(write);
        let is_within = (least * 0.9999..=most * 1.0001).contains(&value);
        (is_within && (label.is_some() || digit == 1 || has_minor))
            .then_some(Tick { value: value as f32, label })
    };
    powers.flat_map(|power| (1..10).map(move |digit| (power, digit))).filter_map(tick).collect()
}

/// Such as 2.5×10⁶.
fn scientific(value: f64) -> String {
    let written = format!("{value:.6e}");
    let (digits, power) = written.split_once('e').unwrap_or_default();
    let raised =
        |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10).unwrap_or(10) as usize).unwrap_or('⁻');
    let power: String = power.chars().map(raised).collect();
    match digits.trim_end_matches('0').trim_end_matches('.') {
        "1" => format!("10{power}"),
        digits => format!("{}×10{power}", digits.replace('-', "−")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: impl Into<AxisRange>, length: f32) -> String {
        let ticks = choose(&axis.into(), length, true);
        ticks.into_iter().filter_map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn steps_are_round_and_leave_room_for_their_labels() {
        assert_eq!(labels(0.0..10.0, 20.0), "0 2 4 6 8 10");
        assert_eq!(labels(0.0..10.0, 30.0), "0 1 2 3 4 5 6 7 8 9 10");
        assert_eq!(labels(0.3..-0.1, 20.0), "−0.1 0 0.1 0.2 0.3");
        assert_eq!(labels(1999.0..2021.0, 20.0), "2000 2005 2010 2015 2020");
        assert_eq!(labels(0.0..3e7, 20.0), "0 10⁷ 2×10⁷ 3×10⁷");
        assert_eq!(labels(0.0..1e-5, 15.0), "0 5×10⁻⁶ 10⁻⁵");
        assert_eq!(labels(AxisRange::linear(0.0..1.0).step(0.25), 5.0), "0 0.25 0.50 0.75 1.00");
        assert_eq!(labels(AxisRange::names(["a", "b"]), 20.0), "a b");
    }

    #[test]
    fn logarithmic_ticks_thin_out_as_the_range_grows() {
        assert_eq!(labels(AxisRange::log(1.0..100.0), 24.0), "1 2 5 10 20 50 100");
        assert_eq!(labels(AxisRange::log(0.01..1000.0), 24.0), "0.01 0.1 1 10 100 1000");
        assert_eq!(labels(AxisRange::log(1e-6..1e12), 24.0), "10⁻⁶ 10⁻³ 10⁰ 10³ 10⁶ 10⁹ 10¹²");
        assert_eq!(labels(AxisRange::log(2.0..5.0), 14.0), "2 3 4 5");
    }

    #[test]
    fn any_sound_range_has_a_few_distinct_labels() {
        let mut random = crate::math::Random::new(3);
        for _ in 0..500 {
            let mut number =
                || random.between(-1.0..1.0) * 10.0_f32.powf(random.between(-30.0..30.0));
            let (start, end) = (number(), number());
            let found = labels(start..end, 40.0);
            let mut found: Vec<_> = found.split(' ').collect();
            let count = found.len();
            found.dedup();
            assert!(found.len() == count && (2..=16).contains(&count), "{start}..{end}: {found:?}");
        }
    }
}
