//! The functions that only an ApplicationSet's templates have.

use super::{Function, makes};
use crate::template::{
    trace::Traits,
    value::{Data, Value},
};

pub static ALL: &[Function] = &[
    makes("normalize", "s", |_, args| Ok(normalized_name(args[0].str()).into())),
    makes("slugify", "a*", |_, args| Ok(slug(args))),
];

/// Fit for the name of an object.
pub fn normalized_name(name: &str) -> String {
    let fit = |it: char| if matches!(it, 'a'..='z' | '0'..='9' | '.') { it } else { '-' };
    name.to_lowercase().chars().map(fit).take(253).collect::<String>().trim_matches(['-', '.']).into()
}

/// The text comes last, after the longest length and whether to cut only between words.
fn slug(args: &[Value]) -> Value {
    let (text, options) = args.split_last().map_or(("", args), |(last, rest)| (last.str(), rest));
    // These are spelled out in letters, by tables that we lack.
    if !text.is_ascii() || text.contains(['&', '@']) {
        return Value::unknown(true).with(Traits::UNKNOWN);
    }
    let longest = options.first().and_then(Value::as_int).map_or(50, |length| length.max(0) as usize);
    let lowered = text.to_lowercase().replace(['\'', '"'], "");
    let words: Vec<&str> =
        lowered.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()).collect();
    let whole = words.join("-");
    let (cut, rest) = whole.split_at(if longest == 0 { whole.len() } else { longest.min(whole.len()) });
    let keeps_words = !options.get(1).is_some_and(|it| matches!(it.data, Data::Bool(false)));
    let is_in_a_word = keeps_words && !rest.is_empty() && !rest.starts_with('-');
    normalized_name(cut.rsplit_once('-').filter(|_| is_in_a_word).map_or(cut, |(start, _)| start)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_is_cut_between_words() {
        let (length, text) = (Value::from(Data::Int(14)), Value::from("Feature/New_UI  for all"));
        assert_eq!(slug(std::slice::from_ref(&text)).str(), "feature-new-ui-for-all");
        assert_eq!(slug(&[Data::Int(12).into(), text.clone()]).str(), "feature");
        assert_eq!(slug(&[length, false.into(), text]).str(), "feature-new-ui");
    }
}
