//! Values as Go writes them in JSON.

use std::fmt::Write;

use super::{
    budget::Budget,
    fault::Outcome,
    machine::UNKNOWN,
    value::{Data, Value},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Compact,
    /// Compact, and with `<`, `>` and `&` as they are.
    Raw,
    Pretty,
}

pub fn spell_number(number: f64) -> String {
    let written = format!("{number:e}");
    match number.abs() {
        1e21.. => written.replace('e', "e+"),
        size if size > 0.0 && size < 1e-6 => written,
        _ => number.to_string(),
    }
}

pub fn write(value: &Value, manner: Manner, out: &mut String, budget: &mut Budget, depth: usize) -> Outcome<()> {
    budget.descend(depth)?;
    budget.spend_bytes(value.str().len())?;
    Budget::admit(out.len())?;
    let new_line = |out: &mut String, depth: usize| {
        if manner == Manner::Pretty {
            out.extend(["\n", &"  ".repeat(depth)]);
        }
    };
    let mut each = |[open, close]: [char; 2], items: &mut dyn Iterator<Item = (Option<&str>, &Value)>| {
        out.push(open);
        let mut count = 0;
        for (key, item) in items {
            out.push_str(if count > 0 { "," } else { "" });
            new_line(out, depth + 1);
            if let Some(key) = key {
                string(key, manner, out);
                out.push_str(if manner == Manner::Pretty { ": " } else { ":" });
            }
            write(item, manner, out, budget, depth + 1)?;
            count += 1;
        }
        if count > 0 {
            new_line(out, depth);
        }
        out.push(close);
        Ok(())
    };
    match &value.data {
        Data::List(items) => return each(['[', ']'], &mut items.0.iter().map(|item| (None, item))),
        Data::Map(map) => return each(['{', '}'], &mut map.view().iter().map(|(key, item)| (Some(&**key), item))),
        Data::Object(object) => return write(&object.plain(), manner, out, budget, depth + 1),
        Data::Nil | Data::Absent => out.push_str("null"),
        Data::Bool(truth) => _ = write!(out, "{truth}"),
        Data::Int(number) | Data::Int64(number) => _ = write!(out, "{number}"),
        Data::Float(number) => out.push_str(&spell_number(*number)),
        Data::Str(_) | Data::Traced(_) => string(value.str(), manner, out),
        Data::Unknown(_) => string(UNKNOWN, manner, out),
    }
    Ok(())
}

fn string(text: &str, manner: Manner, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        let _ = match character {
            '"' | '\\' => write!(out, "\\{character}"),
            '\x08'..='\n' | '\x0c' | '\r' => write!(out, "\\{}", char::from(b"btn fr"[character as usize - 8])),
            '<' | '>' | '&' if manner != Manner::Raw => write!(out, "\\u{:04x}", u32::from(character)),
            ..' ' | '\u{2028}' | '\u{2029}' => write!(out, "\\u{:04x}", u32::from(character)),
            _ => out.write_char(character),
        };
    }
    out.push('"');
}

/// `None` if it is past the limits, or holds a number that JSON has none for.
pub fn to_json_tree(value: &Value) -> Option<serde_json::Value> {
    let mut text = String::new();
    write(value, Manner::Raw, &mut text, &mut Budget::new(None), 0).ok()?;
    serde_json::from_str(&text).ok()
}
