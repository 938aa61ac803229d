//! The end of a warning about a chart's branch, which names the values that switch it on.
//!
//! Their keys and stand-ins hold nothing of the user's values, and the warning is of no use without them.

use std::borrow::Cow;

use super::message::{named_value, remark};
use crate::diagnostic::branch::{CONDITION, FLAG, INSTRUCTION};

/// All the words of the values that kubevet makes up.
const MADE_UP: [&str; 9] = ["true", "false", "null", "0", "1", "one", "two", "ntwo", "example"];

/// Applies `clean` to all but the condition.
pub(super) fn message<'t>(text: &'t str, clean: impl Fn(&'t str) -> Cow<'t, str>) -> Cow<'t, str> {
    match text.rfind(CONDITION) {
        Some(at) => (clean(&text[..at]).into_owned() + &remark(&text[at..])).into(),
        None => clean(text),
    }
}

/// Applies `clean` to the advice, and to each value that a template has given to a flag.
pub(super) fn help<'t>(text: &'t str, clean: impl Fn(&'t str) -> Cow<'t, str>) -> Cow<'t, str> {
    let Some(at) = text.rfind(INSTRUCTION) else { return clean(text) };
    let shown = |flag: &'t str| {
        let Some((key, rest)) = flag.split_once('=') else { return remark(flag).into_owned() };
        let (value, end) = rest.split_at(rest.rfind('\'').unwrap_or(rest.len()));
        let mut words = value.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_made_up = words.all(|word| MADE_UP.contains(&word) || word == "n");
        let value = if is_made_up { value.into() } else { clean(named_value(key, value)) };
        format!("{}={value}{end}", remark(key))
    };
    let flags: Vec<String> = text[at..].split(FLAG).map(shown).collect();
    (clean(&text[..at]).into_owned() + &flags.join(FLAG)).into()
}
