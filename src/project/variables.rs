//! Fills in the config's `variables` as text, as `envsubst` and Flux do: `port: ${PORT}` becomes a number.

use std::collections::BTreeMap;

use super::{placeholder, template};
use crate::{config::Variable, source::Span};

/// One placeholder that was filled in.
#[derive(Clone, Debug)]
pub struct Substitution {
    pub written: Span,
    pub filled: Span,
    /// The value in the config.
    pub variable: Span,
}

/// `None` if the text names none of the variables.
pub fn fill(text: &str, variables: &BTreeMap<String, Variable>) -> Option<(String, Vec<Substitution>)> {
    if variables.is_empty() {
        return None;
    }
    // Other forms, such as `${NAME/a/b}`, change the value and so stay opaque.
    let is_plain = |rest: &str| rest == "}" || [":=", ":-", "=", "-", ":?"].iter().any(|it| rest.starts_with(it));
    let shell = placeholder::variables(text).filter(|(range, name)| is_plain(&text[range.clone()][2 + name.len()..]));
    let actions = template::actions(text).into_iter().map(|range| {
        let name = text[range.start + 2..range.end - 2].trim();
        (range, name.strip_prefix('.').unwrap_or(name))
    });
    let mut uses: Vec<_> =
        shell.chain(actions).filter_map(|(range, name)| Some((range, variables.get(name)?))).collect();
    uses.sort_by_key(|(range, _)| range.start);

    let (mut filled, mut substitutions, mut done) = (String::new(), Vec::new(), 0);
    for (range, variable) in uses {
        let Some(between) = text.get(done..range.start) else { continue };
        filled.push_str(between);
        let span = Span::new(filled.len(), filled.len() + variable.value.len());
        substitutions.push(Substitution {
            written: Span::new(range.start, range.end),
            filled: span,
            variable: variable.span,
        });
        filled.push_str(&variable.value);
        done = range.end;
    }
    (!substitutions.is_empty()).then(|| (filled + &text[done..], substitutions))
}

/// The span in the user's text for one in the filled text.
pub fn written_span(span: Span, substitutions: &[Substitution]) -> Span {
    let start = match substitutions[..substitutions.partition_point(|it| it.filled.start <= span.start)].last() {
        Some(last) if span.start < last.filled.end || span.start == last.filled.start => last.written.start,
        Some(last) => span.start - last.filled.end + last.written.end,
        None => span.start,
    };
    let end = match substitutions[..substitutions.partition_point(|it| it.filled.start < span.end)].last() {
        Some(last) => span.end.saturating_sub(last.filled.end) + last.written.end,
        None => span.end,
    };
    Span { start, end: end.max(start) }
}

/// The substitutions that a span in the filled text overlaps.
pub fn within(span: Span, substitutions: &[Substitution]) -> &[Substitution] {
    let rest = &substitutions[substitutions.partition_point(|it| it.filled.end < span.start)..];
    &rest[..rest.partition_point(|it| it.filled.start <= span.end)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_map_back_to_the_placeholders() {
        let variable = |value: &str| Variable { value: value.into(), span: Span::default() };
        let variables = BTreeMap::from([("A".into(), variable("1")), ("LONG".into(), variable("0123456789abc"))]);
        let text = "a: ${A:=2}\nb: x-{{ .LONG }}\nc: ${A/1/2} ${B}";
        let (filled, substitutions) = fill(text, &variables).unwrap();
        assert_eq!(filled, "a: 1\nb: x-0123456789abc\nc: ${A/1/2} ${B}");
        for (part, written) in [("1", "${A:=2}"), ("x-0123456789abc", "x-{{ .LONG }}"), ("c:", "c:"), ("a", "a")] {
            let start = filled.find(part).unwrap();
            assert_eq!(&text[written_span(Span::new(start, start + part.len()), &substitutions).range()], written);
        }
    }
}
