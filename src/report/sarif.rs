//! SARIF 2.1.0.

use std::{
    fmt::Write as _,
    io::{self, Write},
};

use serde_json::{Value, json};

use super::{
    Entry, Location, Report,
    text::{counted, portable},
    write_json,
};
use crate::{
    diagnostic::{Edit, Rule, Safety},
    disclosure::{self, DisclosedFix},
    findings::Summary,
    source::Place,
};

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut rules: Vec<Value> = Vec::new();
    let mut results = Vec::new();
    for (entry, fingerprint) in report.fingerprinted() {
        let index = rules.iter().position(|rule| rule["id"] == *entry.finding.id).unwrap_or_else(|| {
            rules.push(rule(&entry.finding.id, entry.finding.rule));
            rules.len() - 1
        });
        results.push(result(report, &entry, index, &fingerprint));
    }
    let (is_complete, notifications) = (!report.summary.is_incomplete(), notifications(report.summary));
    let run = json!({
        "tool": {"driver": {"name": "kubevet", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [{"executionSuccessful": is_complete, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    let schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
    write_json(&json!({"$schema": schema, "version": "2.1.0", "runs": [run]}), out)
}

/// What was left out.
fn notifications(summary: &Summary) -> Vec<Value> {
    let gaps = summary.gaps.iter().map(|gap| {
        let file = portable(&gap.path);
        let mut location = json!({"artifactLocation": {"uri": uri(&file)}});
        if let Some(line) = gap.line {
            location["region"] = json!({"startLine": line});
        }
        json!({
            "descriptor": {"id": gap.kind.name()},
            "level": if gap.is_fatal { "error" } else { "warning" },
            "message": message(&format!("{file}: {}", disclosure::remark(&gap.reason))),
            "locations": [{"physicalLocation": location}],
        })
    });
    let kinds = summary.without_schema.iter().map(|(kind, &count)| {
        let text = format!("no schema for {} ({})", disclosure::api_and_kind(kind), counted(count, "object"));
        json!({"descriptor": {"id": "no-schema"}, "level": "note", "message": message(&text)})
    });
    gaps.chain(kinds).collect()
}

fn rule(id: &str, rule: Rule) -> Value {
    json!({
        "id": id,
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.summary()},
        "help": {"text": rule.page(), "markdown": rule.page()},
        "defaultConfiguration": {"level": rule.severity().name()},
    })
}

fn result(report: &Report<'_>, entry: &Entry<'_>, rule_index: usize, fingerprint: &str) -> Value {
    let finding = &entry.finding;
    let text = finding.help.iter().fold(finding.message.to_string(), |text, help| format!("{text}\nhelp: {help}"));
    let related = entry.related.iter().zip(&finding.related).zip(1..).map(|((at, (place, text)), id)| {
        if at.file == entry.at.file || report.snippets.gate.path(place.file).exists() {
            json!({"id": id, "physicalLocation": physical(at), "message": message(text)})
        } else {
            // Rendered text has no file to link to, and GitHub refuses a whole report for a location that has none.
            let text = format!("{text}\n{}", report.snippets.draw_place(finding, *place));
            json!({"id": id, "physicalLocation": physical(&entry.at), "message": message(&text)})
        }
    });
    let objects = entry.finding.object.iter().map(|name| json!({"fullyQualifiedName": name, "kind": "resource"}));
    json!({
        "ruleId": entry.finding.id,
        "ruleIndex": rule_index,
        "level": entry.finding.severity.name(),
        "message": message(&text),
        "locations": [{"physicalLocation": physical(&entry.at), "logicalLocations": objects.collect::<Value>()}],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": {"kubevet/v1": fingerprint},
        "fixes": finding.fix.iter().map(|offered| fix(report, entry, offered)).collect::<Value>(),
    })
}

fn fix(report: &Report<'_>, entry: &Entry<'_>, fix: &DisclosedFix<'_>) -> Value {
    let replacement = |edit: &Edit| {
        let at = report.locate(Place { span: edit.span, ..entry.finding.place });
        json!({"deletedRegion": region(&at), "insertedContent": {"text": edit.text}})
    };
    json!({
        "description": message(&fix.title),
        "artifactChanges": [{
            "artifactLocation": {"uri": uri(&entry.at.file)},
            "replacements": fix.edits.iter().map(replacement).collect::<Value>(),
        }],
        "properties": {"safe": fix.safety == Safety::Safe},
    })
}

/// In a SARIF message, `[text](target)` is a link.
fn message(text: &str) -> Value {
    let text = if text.contains("](") {
        text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    } else {
        text.to_owned()
    };
    json!({"text": text})
}

fn physical(at: &Location) -> Value {
    json!({"artifactLocation": {"uri": uri(&at.file)}, "region": region(at)})
}

fn region(at: &Location) -> Value {
    json!({"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column})
}

fn uri(file: &str) -> String {
    if let Ok(absolute) = url::Url::from_file_path(file) {
        return absolute.into();
    }
    file.bytes().fold(String::new(), |mut uri, byte| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
        uri
    })
}
