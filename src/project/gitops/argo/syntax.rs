//! An ApplicationSet's template that is written in the other language, or reads a parameter that it does not get.

use super::templates::{Language, actions, look_up, parameter_in, parse};
use crate::{
    diagnostic::{Finding, Quoted, Rule, Severity, nearest},
    project::{
        Files,
        gitops::reading::{Fields, locate},
        kustomize::tree::{Shape, Value},
    },
};

/// What generators call their parameters.
const USUAL: &str = "path name nameNormalized server project metadata values cluster url repository organization branch \
    branch_slug branchNormalized number sha short_sha head_sha head_short_sha";
/// Below any other key, such as `values`, an action may be meant for a later template.
const FINAL: &str = "name namespace labels project repoURL path chart targetRevision server releaseName valueFiles";

struct Template<'v> {
    string: &'v Value,
    /// Nothing renders it again.
    is_final: bool,
    is_the_name: bool,
}

fn templates(template: &Value) -> Vec<Template<'_>> {
    fn add<'v>(value: &'v Value, is_final: bool, all: &mut Vec<Template<'v>>) {
        if value.text().contains("{{") {
            all.push(Template { string: value, is_final, is_the_name: false });
        }
        for (key, child) in
            value.children().filter(|(key, _)| !matches!(*key, "values" | "valuesObject" | "parameters"))
        {
            add(child, is_final || FINAL.split(' ').any(|it| it == key), all);
        }
        for (_, child) in value.children().filter(|(key, _)| matches!(*key, "values" | "valuesObject" | "parameters")) {
            let earlier = all.len();
            add(child, false, all);
            all[earlier..].iter_mut().for_each(|it| it.is_final = false);
        }
    }
    let mut all = Vec::new();
    add(template, false, &mut all);
    let name = template.at("metadata.name");
    all.iter_mut().for_each(|it| it.is_the_name = name.is_some_and(|name| std::ptr::eq(name, it.string)));
    all
}

fn has_key(holder: &Value, wanted: &str) -> bool {
    holder.children().any(|(key, child)| key == wanted || has_key(child, wanted))
}

/// At most one finding, since one missing or needless `goTemplate` is behind them all.
pub fn check_language(spec: &Value, language: Language, files: &Files) -> Vec<Finding> {
    let Some(template) = spec.at("template") else { return Vec::new() };
    let is_parameter = |path: &str| {
        let first = path.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
        USUAL.split(' ').any(|it| it == first) || spec.items_at("generators").iter().any(|it| has_key(it, first))
    };
    let mut all = templates(template);
    all.sort_by_key(|it| it.string.place);
    let patch = spec.at("templatePatch").filter(|_| language == Language::Go);
    all.extend(patch.map(|string| Template { string, is_final: false, is_the_name: false }));
    let of_go = |it: &Template<'_>| {
        let fault = parse(it.string.text()).err()?;
        let bare =
            actions(it.string.text()).find(|(_, it)| parameter_in(it, Language::Plain).is_some_and(is_parameter));
        let place = bare.as_ref().map_or(it.string.place, |(range, _)| locate(it.string, range, files));
        let finding = Finding::new(
            Rule::TemplateMismatch,
            place,
            format!("Argo CD cannot read this as a Go template: {}", fault.message),
        );
        let help = bare.map(|(_, name)| {
            format!("with `goTemplate`, write `{{{{.{}}}}}`", if name == "path" { "path.path" } else { name })
        });
        Some(Finding { severity: Severity::Error, help: help.or(fault.help), ..finding })
    };
    let of_plain = |it: &Template<'_>| {
        // A capital marks the action of another tool, such as `.Values`.
        let reads = |action: &str| {
            let path = action.split([' ', '(']).find_map(|word| word.strip_prefix('.')).unwrap_or_default();
            path.starts_with(char::is_lowercase)
                && (it.is_final || is_parameter(path) && parameter_in(action, Language::Go).is_some())
        };
        let (range, _) = actions(it.string.text()).find(|(_, action)| reads(action))?;
        let message =
            format!("without `goTemplate`, Argo CD leaves {} as it is", Quoted(&it.string.text()[range.clone()]));
        let finding = Finding::new(Rule::TemplateMismatch, locate(it.string, &range, files), message);
        let severity = if it.is_the_name { Severity::Error } else { finding.severity };
        Some(Finding {
            severity,
            ..finding.with_help("set `goTemplate: true`, or write the parameter without its first dot")
        })
    };
    all.iter().find_map(|it| if language == Language::Go { of_go(it) } else { of_plain(it) }).into_iter().collect()
}

/// For the parameters that some of the `sets` lack.
pub fn check_parameters(
    spec: &Value,
    template: &Value,
    sets: &[Value],
    language: Language,
    files: &Files,
) -> Vec<Finding> {
    let is_strict =
        language == Language::Go && spec.items_at("goTemplateOptions").iter().any(|it| it.text() == "missingkey=error");
    let mut findings = Vec::new();
    for Template { string, is_final, is_the_name } in templates(template) {
        // Inside a block the dot may be another value, and the action may not be reached.
        let has_blocks = actions(string.text()).any(|(_, action)| action == "end");
        for (range, action) in actions(string.text()).filter(|_| !has_blocks) {
            let Some(path) = parameter_in(action, language) else { continue };
            let is_text =
                |set: &&Value| look_up(set, path, language).is_some_and(|it| !is_final || it.shape() == Shape::Scalar);
            let Some(set) = sets.iter().find(|set| !is_text(set)) else { continue };
            let (above, last) = path.rsplit_once('.').filter(|_| language == Language::Go).unwrap_or(("", path));
            let holder = if above.is_empty() { Some(set) } else { look_up(set, above, language) };
            let near = holder.into_iter().flat_map(Value::entries).filter(|it| it.key != last);
            let near = nearest(last, near.clone().map(|it| &*it.key))
                .and_then(|key| near.into_iter().find(|it| it.key == key));
            let (is_map, is_elsewhere) = (look_up(set, path, language).is_some(), sets.iter().any(|set| is_text(&set)));
            if !(is_strict || near.is_some() || is_final && (is_map || is_elsewhere || language == Language::Go)) {
                continue;
            }
            let (used, lack) =
                (locate(string, &range, files), if is_map { "is no single value" } else { "is not set" });
            let mut finding =
                Finding::new(Rule::TemplateMismatch, used, format!("the parameter {} {lack}", Quoted(path)));
            finding.severity = if is_strict && !is_map || is_the_name { Severity::Error } else { finding.severity };
            finding.help =
                near.map(|it| format!("did you mean {}?", Quoted(if is_elsewhere { last } else { &it.key })));
            findings.push(match is_elsewhere {
                true => Finding { place: near.map_or(set.place, |it| it.key_place), ..finding }
                    .with_related(used, "it is read here"),
                false => finding,
            });
        }
    }
    findings.dedup_by(|a, b| a.message == b.message);
    findings
}
