//! What the strings of a rendered document say about the values that they were made from.

use super::source_map::Tracer;
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    source::Span,
    template::{Sort, Traits, spell_float},
    yaml::{self, Kind, Node},
};

/// Tells the gate of all text that went into a Secret, wherever it is written.
pub fn seal_secrets(tracer: Tracer<'_>) {
    let Tracer { output: document, origins, files, .. } = tracer;
    let is_in_a_word =
        |at: Option<usize>| at.and_then(|at| document.text.as_bytes().get(at)).is_some_and(u8::is_ascii_alphabetic);
    let mut mentions = memchr::memmem::find_iter(document.text.as_bytes(), "Secret");
    if mentions.all(|at| is_in_a_word(at.checked_sub(1))) {
        return;
    }
    let mut spans = Vec::new();
    for parsed in yaml::documents(&document.text) {
        let Ok(parsed) = parsed else {
            spans.extend(document.text.contains("kind: Secret").then(|| document.whole()));
            continue;
        };
        let objects =
            [parsed.root()].into_iter().chain(parsed.root().get("items").into_iter().flat_map(Node::children));
        let secrets = objects.filter(|it| it.get_str("kind") == Some("Secret"));
        let data = secrets
            .flat_map(Node::children)
            .filter(|it| !matches!(it.key(), "apiVersion" | "kind" | "metadata" | "type"));
        spans.extend(data.flat_map(Node::descendants).filter(|it| !it.is_collection()).map(Node::span));
    }
    let marks = || spans.iter().flat_map(|span| document.marks_in(*span).map(move |mark| (*span, mark)));
    let values = origins.entries(marks().map(|(_, mark)| mark.trace.origin));
    let literals = marks().filter(|(_, mark)| matches!(mark.sort, Sort::Literal) && mark.call.is_some());
    let literals = literals.filter_map(|(span, mark)| {
        tracer.written_at(Span { start: span.start.max(mark.span.start), end: span.end.min(mark.span.end) })
    });
    values.iter().filter_map(|(_, entry)| entry.place).chain(literals).for_each(|place| files.sources.seal(place));
}

/// The numbers in files of values that went into a string with other digits than they are written with.
pub fn respelt_numbers(tracer: Tracer<'_>) -> Vec<Finding> {
    let Tracer { output: document, origins, files, .. } = tracer;
    let mut findings = Vec::new();
    if !document.traits_in(document.whole()).has_any(Traits::RESPELT) {
        return findings;
    }
    for parsed in yaml::documents(&document.text).flatten() {
        for node in parsed.root().descendants().filter(|it| it.kind() == Kind::Str && !it.text().contains('\n')) {
            let marks = document.marks_in(node.span()).filter(|mark| mark.trace.traits.has_any(Traits::RESPELT));
            for (_, entry) in origins.entries(marks.map(|mark| mark.trace.origin)) {
                let Some((place, key)) = entry.place.zip(entry.key_place) else {
                    continue;
                };
                let source = files.sources.get(place.file);
                let (written, key) =
                    (source.slice(place.span), source.slice(key.span).trim_matches(['"', '\'']).to_ascii_lowercase());
                let number =
                    yaml::scalar::integer(written).map(|it| it as f64).or_else(|| yaml::scalar::float(written));
                let Some(printed) = number.map(spell_float).filter(|it| it != written && node.text().contains(it))
                else {
                    continue;
                };
                let is_quantity = node.parent().is_some_and(|it| matches!(it.key(), "requests" | "limits" | "hard"));
                if key.ends_with("tag")
                    || key.ends_with("version")
                    || printed.contains("e+") && !written.contains('e') && !is_quantity
                {
                    let message =
                        format!("Helm reads {} as a number, and prints it as {}", Quoted(written), Quoted(&printed));
                    let finding = Finding::new(Rule::RespeltNumber, place, message).with_help("put it in quotes");
                    findings.push(finding.with_related(tracer.place(node.span()), "it is printed here"));
                }
            }
        }
    }
    findings
}
