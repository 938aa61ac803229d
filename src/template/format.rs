//! Values as Go's `fmt` prints them.

use std::fmt::Write;

use super::{
    budget::Budget,
    fault::Outcome,
    machine::UNKNOWN,
    value::{Data, Value},
};

#[derive(Clone, Copy, Default)]
struct Verb {
    letter: char,
    is_left: bool,
    is_zero_padded: bool,
    has_sign: bool,
    is_alternate: bool,
    width: usize,
    precision: Option<usize>,
}

/// As `%v`.
pub fn show(value: &Value, budget: &mut Budget) -> Outcome<String> {
    let mut out = String::new();
    write(value, Verb { letter: 'v', ..Verb::default() }, &mut out, budget, 0)?;
    Ok(out)
}

/// The shortest digits that read back, with an exponent from a million on.
pub fn spell_float(number: f64) -> String {
    general(number, None)
}

fn scientific(number: f64, decimals: Option<usize>) -> (String, i32) {
    let written = decimals.map_or_else(|| format!("{number:e}"), |decimals| format!("{number:.decimals$e}"));
    let (digits, power) = written.split_once('e').unwrap_or((&written, "0"));
    (digits.into(), power.parse().unwrap_or(0))
}

fn general(number: f64, precision: Option<usize>) -> String {
    if !number.is_finite() {
        return (if number.is_nan() {
            "NaN"
        } else if number > 0.0 {
            "+Inf"
        } else {
            "-Inf"
        })
        .into();
    }
    let (digits, power) = scientific(number, precision.map(|count| count.saturating_sub(1)));
    let short = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    if power < -4 || power >= precision.map_or(6, |count| count.clamp(1, 400) as i32) {
        return format!("{short}e{power:+03}");
    }
    format!("{short}e{power}").parse().unwrap_or(number).to_string()
}

/// As `%q`.
pub fn quote(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        let _ = match character {
            '"' | '\\' => write!(out, "\\{character}"),
            ' '..='~' => out.write_char(character),
            '\x07'..='\r' => write!(out, "\\{}", char::from(b"abtnvfr"[character as usize - 7])),
            ..='\x7f' => write!(out, "\\x{:02x}", u32::from(character)),
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}' => write!(out, "\\u{:04x}", u32::from(character)),
            _ if character.is_control() || character.is_whitespace() => write!(out, "\\u{:04x}", u32::from(character)),
            _ => out.write_char(character),
        };
    }
    out.push('"');
}

fn write(value: &Value, verb: Verb, out: &mut String, budget: &mut Budget, depth: usize) -> Outcome<()> {
    budget.descend(depth)?;
    Budget::admit(out.len())?;
    let mut each = |open: &str, items: &mut dyn Iterator<Item = (Option<&str>, &Value)>| {
        out.push_str(open);
        for (count, (key, item)) in items.enumerate() {
            out.push_str(if count > 0 { " " } else { "" });
            if let Some(key) = key {
                write(&key.into(), verb, out, budget, depth + 1)?;
                out.push(':');
            }
            write(item, verb, out, budget, depth + 1)?;
        }
        out.push(']');
        Ok(())
    };
    let text = match (&value.data, verb.letter) {
        (_, 'T') => Some(value.go_names().0.into()),
        (Data::List(items), _) => return each("[", &mut items.0.iter().map(|item| (None, item))),
        (Data::Map(map), _) => return each("map[", &mut map.view().iter().map(|(key, item)| (Some(&**key), item))),
        (Data::Object(object), _) => return write(&object.plain(), verb, out, budget, depth + 1),
        (Data::Unknown(_), _) => Some(UNKNOWN.into()),
        (Data::Nil | Data::Absent, letter) if letter == 'v' || depth > 0 => Some("<nil>".into()),
        (Data::Nil | Data::Absent, letter) => Some(format!("%!{letter}(<nil>)")),
        (Data::Bool(truth), 'v' | 't') => Some(truth.to_string()),
        (Data::Bool(_), _) => None,
        (Data::Int(number) | Data::Int64(number), _) => integer(*number, verb),
        (Data::Float(number), _) => float(*number, verb),
        (Data::Str(_) | Data::Traced(_), 'v' | 's')
            if verb.width == 0 && verb.precision.is_none() && !verb.is_alternate =>
        {
            out.push_str(value.str());
            return budget.spend_bytes(value.str().len());
        }
        (Data::Str(_) | Data::Traced(_), _) => string(value.str(), verb),
    };
    let Some(text) = text else {
        let _ = write!(out, "%!{}({}={})", verb.letter, value.go_names().0, show(value, budget)?);
        return Ok(());
    };
    budget.spend_bytes(text.len() + verb.width)?;
    let room = verb.width.saturating_sub(text.chars().count());
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    match verb {
        Verb { is_left: true, .. } => out.extend([&text, &" ".repeat(room)].map(String::as_str)),
        Verb { is_zero_padded: true, .. } => out.extend([sign, &"0".repeat(room), digits]),
        _ => out.extend([&" ".repeat(room), &text].map(String::as_str)),
    }
    Ok(())
}

fn signed(is_negative: bool, digits: &str, verb: Verb) -> String {
    [
        if is_negative {
            "-"
        } else if verb.has_sign && verb.letter != 'v' {
            "+"
        } else {
            ""
        },
        digits,
    ]
    .concat()
}

fn integer(number: i64, verb: Verb) -> Option<String> {
    let size = number.unsigned_abs();
    let (prefix, digits) = match verb.letter {
        'v' | 'd' => ("", size.to_string()),
        'x' => ("0x", format!("{size:x}")),
        'X' => ("0X", format!("{size:X}")),
        'o' => ("0", format!("{size:o}")),
        'b' => ("0b", format!("{size:b}")),
        'c' => return Some(char::from_u32(u32::try_from(number).ok()?)?.into()),
        _ => return None,
    };
    let (prefix, least) = (if verb.is_alternate { prefix } else { "" }, verb.precision.unwrap_or(0));
    Some(signed(number < 0, &format!("{prefix}{digits:0>least$}"), verb))
}

fn float(number: f64, verb: Verb) -> Option<String> {
    let (size, decimals) = (number.abs(), verb.precision.unwrap_or(6));
    let digits = match verb.letter {
        'v' | 'g' | 'G' | 'f' | 'F' | 'e' if !number.is_finite() => return Some(general(number, None)),
        'v' | 'g' | 'G' => general(size, verb.precision),
        'f' | 'F' => format!("{size:.decimals$}"),
        'e' => Some(scientific(size, Some(decimals))).map(|(digits, power)| format!("{digits}e{power:+03}"))?,
        _ => return None,
    };
    Some(signed(number < 0.0, &digits, verb))
}

fn string(text: &str, verb: Verb) -> Option<String> {
    let (text, mut out) = (text.chars().take(verb.precision.unwrap_or(usize::MAX)).collect::<String>(), String::new());
    match verb.letter {
        'q' => quote(&text, &mut out),
        'v' if verb.is_alternate => quote(&text, &mut out),
        'v' | 's' => return Some(text),
        'x' => text.bytes().for_each(|byte| _ = write!(out, "{byte:02x}")),
        'X' => text.bytes().for_each(|byte| _ = write!(out, "{byte:02X}")),
        _ => return None,
    }
    Some(out)
}

pub fn printf(format: &str, args: &[Value], budget: &mut Budget) -> Outcome<String> {
    let (mut out, mut rest) = (String::with_capacity(format.len() + 32), format);
    let (mut next, mut is_reordered) = (0, false);
    while let Some((plain, after)) = rest.split_once('%') {
        out.push_str(plain);
        rest = after.trim_start_matches(['+', '-', '#', ' ', '0']);
        let flags = &after[..after.len() - rest.len()];
        let mut count = |rest: &mut &str| {
            if let Some((index, after)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
                (next, is_reordered, *rest) = (index.parse::<usize>().unwrap_or(0).wrapping_sub(1), true, after);
            }
            let after = rest.strip_prefix('*').unwrap_or(rest.trim_start_matches(|it: char| it.is_ascii_digit()));
            let written = std::mem::replace(rest, after);
            let number = match &written[..written.len() - after.len()] {
                "*" => args.get(next).and_then(|it| usize::try_from(it.as_int()?).ok()).inspect(|_| next += 1),
                digits => digits.parse().ok(),
            };
            number.map(|number: usize| number.min(10_000))
        };
        let width = count(&mut rest).unwrap_or(0);
        let precision = rest.strip_prefix('.').map(|after| {
            rest = after;
            count(&mut rest).unwrap_or(0)
        });
        count(&mut rest);
        let Some(letter) = rest.chars().next() else { return Ok(out + "%!(NOVERB)") };
        rest = &rest[letter.len_utf8()..];
        let [is_left, is_zero_padded, has_sign, is_alternate] = ['-', '0', '+', '#'].map(|flag| flags.contains(flag));
        let verb = Verb { letter, is_left, is_zero_padded, has_sign, is_alternate, width, precision };
        match args.get(next) {
            _ if letter == '%' => out.push('%'),
            Some(arg) => write(arg, verb, &mut out, budget, 0).map(|()| next += 1)?,
            None => _ = write!(out, "%!{letter}(MISSING)"),
        }
    }
    out.push_str(rest);
    if let Some(extra @ [_, ..]) = args.get(next..).filter(|_| !is_reordered) {
        let typed = |arg: &Value| match arg.is_nil() {
            true => Ok("<nil>".to_owned()),
            false => Ok(format!("{}={}", arg.go_names().0, show(arg, budget)?)),
        };
        let _ = write!(out, "%!(EXTRA {})", extra.iter().map(typed).collect::<Outcome<Vec<_>>>()?.join(", "));
    }
    Ok(out)
}
