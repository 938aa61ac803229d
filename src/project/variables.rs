//! Fills in the config's `variables` as text, as Flux does: `port: ${PORT}` becomes a number.

use std::{collections::BTreeMap, ops::Range};

use super::{
    envsubst::{self, Setting},
    template,
};
use crate::{config::Variable, source::Span, yaml};

/// The label or annotation that exempts an object, with the value `disabled`.
pub const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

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
    let mut uses = expressions(text, variables);
    uses.extend(template::actions(text).into_iter().filter_map(|range| {
        let name = text[range.start + 2..range.end - 2].trim();
        let variable = variables.get(name.strip_prefix('.').unwrap_or(name))?;
        Some((range, variable.value.clone(), variable.span))
    }));
    uses.sort_by_key(|(range, ..)| range.start);

    let (mut filled, mut substitutions, mut done) = (String::new(), Vec::new(), 0);
    for (range, value, variable) in uses {
        let Some(between) = text.get(done..range.start) else { continue };
        filled.push_str(between);
        let span = Span::new(filled.len(), filled.len() + value.len());
        substitutions.push(Substitution { written: Span::new(range.start, range.end), filled: span, variable });
        filled.push_str(&value);
        done = range.end;
    }
    (!substitutions.is_empty()).then(|| (filled + &text[done..], substitutions))
}

/// Each `${…}` that reads only these variables, with its value and the span of the first variable.
fn expressions(text: &str, variables: &BTreeMap<String, Variable>) -> Vec<(Range<usize>, String, Span)> {
    let values: BTreeMap<&str, String> =
        variables.iter().map(|(name, it)| (&**name, it.value.replace('\n', ""))).collect();
    let setting = |name: &str| values.get(name).map_or(Setting::Unknown, |value| Setting::Set(value));
    let mut all = Vec::new();
    for part in yaml::split(text).iter().filter(|part| !is_exempt(text, part)) {
        // A comment may hold an expression that is never closed, which must not swallow the lines below it.
        let mut start = part.span.start as usize;
        for line in text[part.span.range()].split_inclusive('\n') {
            let filling = envsubst::fill(line, &setting);
            for (range, value) in filling.replacements {
                let first = filling.uses.binary_search_by_key(&range.start, |it| it.range.start).ok();
                let variable = first.and_then(|at| variables.get(filling.uses[at].name));
                all.extend(variable.map(|it| (start + range.start..start + range.end, value, it.span)));
            }
            start += line.len();
        }
    }
    all
}

fn is_exempt(text: &str, part: &yaml::Part) -> bool {
    let is_switched_off = |document: yaml::Document<'_>| {
        let mark = |map| document.root().get("metadata")?.get(map)?.get_str(SWITCH);
        ["labels", "annotations"].into_iter().any(|map| mark(map) == Some("disabled"))
    };
    text[part.span.range()].contains(SWITCH) && yaml::parse(text, part).is_ok_and(is_switched_off)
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
        assert_eq!(filled, "a: 1\nb: x-0123456789abc\nc: 2 ${B}");
        for (part, written) in [("1", "${A:=2}"), ("x-0123456789abc", "x-{{ .LONG }}"), ("c:", "c:"), ("a", "a")] {
            let start = filled.find(part).unwrap();
            assert_eq!(&text[written_span(Span::new(start, start + part.len()), &substitutions).range()], written);
        }
    }
}
