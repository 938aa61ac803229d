//! Finds the line of a template that gave a rendered line, and the value that went into it.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

use rustc_hash::FxHashMap;

use super::{
    Chart,
    chart::{SOURCE, source_file, with_root},
    lines::{Line, ancestors, lines, source_document, source_line},
};
use crate::{
    diagnostic::Related,
    project::{Files, template},
    source::{Place, Span},
    yaml::Node,
};

pub struct Traced {
    pub place: Place,
    /// The value in a values file, and the rendered line if it differs from the template's.
    pub related: Vec<Related>,
    /// The line is built from a value that is absent or empty.
    pub lacks_a_value: bool,
    /// The template asks the cluster what it serves, which `helm template` can only guess.
    pub asks_the_cluster: bool,
}

pub struct Tracer<'a> {
    chart: &'a Chart,
    values: &'a [PathBuf],
    files: &'a Files,
    templates: FxHashMap<PathBuf, Rc<Vec<Line>>>,
}

impl<'a> Tracer<'a> {
    pub fn new(chart: &'a Chart, values: &'a [PathBuf], files: &'a Files) -> Tracer<'a> {
        Tracer { chart, values, files, templates: FxHashMap::default() }
    }

    pub fn trace(&mut self, rendered: Place) -> Traced {
        let related = vec![Related { place: rendered, message: "it renders to this".into() }];
        let mut traced = Traced { place: self.chart.place, related, lacks_a_value: false, asks_the_cluster: false };
        let source = self.files.sources.get(rendered.file);
        let Some((name, document)) = document_around(&source.text, rendered.span.start as usize) else { return traced };
        let Some(path) = source_file(self.chart, name, self.files) else { return traced };
        let (output, template) = (lines(&source.text, document, false), self.lines_of(&path));
        let mentions = |line: &Line, word: &str| line.actions.iter().any(|(_, action)| action.contains(word));
        traced.asks_the_cluster = template.iter().any(|line| mentions(line, "APIVersions"));
        let (file, template) = (self.files.id(&path), &template[source_document(&template, &output)]);
        let whole = |line: &Line| Span::new(line.range.start, line.range.end);
        traced.place =
            Place { file, span: template.iter().find(|it| !it.is_only_actions()).map(whole).unwrap_or_default() };
        let Some(index) = output.iter().rposition(|line| line.range.start <= rendered.span.start as usize) else {
            return traced;
        };
        let target = &output[index];

        let at = match source_line(template, &output, index) {
            Some(at) => {
                traced.place.span = span_in(&template[at], target, rendered.span);
                traced.asks_the_cluster |= !template[at].actions.is_empty();
                if template[at].actions.is_empty() {
                    traced.related.clear();
                }
                at
            }
            None => {
                let Some(at) = producer(template, &output, index) else { return traced };
                traced.place.span = whole(&template[at]);
                let is_call = mentions(&template[at], "include ") || mentions(&template[at], "template ");
                if let Some(place) = is_call.then(|| self.helper_line(&path, target, rendered.span)).flatten() {
                    traced.place = place;
                }
                at
            }
        };
        for keys in values_used(template, at) {
            match self.value(&path, &keys, target) {
                Some(place) => traced.related.insert(0, Related { place, message: "the value is set here".into() }),
                None => traced.lacks_a_value |= !mentions(&template[at], "default "),
            }
        }
        traced.lacks_a_value |= target.literals[0].contains("%!s(<nil>)");
        traced
    }

    fn lines_of(&mut self, path: &Path) -> Rc<Vec<Line>> {
        let read = || self.files.read(path).map(|it| lines(&it.text, 0..it.text.len(), true)).unwrap_or_default();
        self.templates.entry(path.into()).or_insert_with(|| Rc::new(read())).clone()
    }

    /// The one line among the chart's helpers that can give `target`.
    fn helper_line(&mut self, template: &Path, target: &Line, span: Span) -> Option<Place> {
        let folder = template.ancestors().find(|folder| folder.ends_with("templates"))?;
        let helpers =
            folder.read_dir().ok()?.flatten().filter(|it| it.file_name().as_encoded_bytes().starts_with(b"_"));
        let mut found = Vec::new();
        for path in helpers.map(|entry| entry.path()).filter(|path| path.is_file()) {
            let (file, lines) = (self.files.id(&path), self.lines_of(&path));
            let giving = lines.iter().filter(|line| line.literals[0].contains(':') && line.gives(target));
            found.extend(giving.map(|line| Place { file, span: span_in(line, target, span) }));
        }
        (found.len() == 1).then(|| found[0])
    }

    /// Where `.Values.KEYS` is set to something that is not empty; inside it, the entry that is `target`.
    fn value(&self, template: &Path, keys: &[&str], target: &Line) -> Option<Place> {
        let own_chart = template.ancestors().find(|folder| folder.ends_with("templates"))?.parent()?;
        let prefix = own_chart.file_name().and_then(|it| it.to_str()).filter(|_| own_chart != self.chart.folder);
        let outer = self.values.iter().rev().cloned().chain([self.chart.folder.join("values.yaml")]);
        let text = target.literals[0].trim_start_matches(['-', ' ']);
        let (key, value) = text.split_once(':').map_or(("", text), |(key, value)| (key, value.trim()));
        let is_target = |node: &Node<'_>| {
            node.key() == key && node.text() == value.trim_matches(['"', '\'']) || key.is_empty() && node.text() == text
        };
        outer.map(|path| (path, prefix)).chain([(own_chart.join("values.yaml"), None)]).find_map(|(path, prefix)| {
            with_root(&path, self.files, |file, root| {
                let node = prefix.iter().chain(keys).try_fold(root, |node, key| node.get(key))?;
                let is_set = node.is_collection() || !node.is_null() && !node.text().is_empty();
                is_set.then(|| Place { file, span: node.descendants().find(is_target).unwrap_or(node).highlight() })
            })
        })
    }
}

/// The name of the template that gave the document at an offset, and the document's range.
fn document_around(text: &str, offset: usize) -> Option<(&str, Range<usize>)> {
    let above = text.get(..offset)?;
    let comment = above.rfind(&format!("---\n{SOURCE}")).map(|at| at + 4).or_else(|| above.rfind(SOURCE))?;
    let start = above.rfind("\n---").map_or(comment, |at| comment.max(at + 4));
    let end = text[offset..].find("\n---").map_or(text.len(), |at| offset + at);
    Some((text[comment + SOURCE.len()..].lines().next()?.trim_end(), start..end))
}

/// The part of a template's line that gave `span` of the line `output`.
fn span_in(line: &Line, output: &Line, span: Span) -> Span {
    let literal_end = line.actions.first().map_or(line.range.end, |(action, _)| action.start);
    let shifted = |offset: u32| line.range.start + (offset as usize).saturating_sub(output.range.start);
    let end = if shifted(span.end) <= literal_end { shifted(span.end) } else { line.range.end };
    Span::new(shifted(span.start).min(literal_end), end)
}

/// The line with the action, such as `toYaml` or `include`, whose output holds the line at `index`.
fn producer(template: &[Line], output: &[Line], index: usize) -> Option<usize> {
    let (mut inner, mut outer) = (index, None);
    for ancestor in ancestors(output, index) {
        outer = source_line(template, output, ancestor);
        if outer.is_some() {
            break;
        }
        inner = ancestor;
    }
    let is_inside = |at: &usize| {
        outer.is_none_or(|it| template[*at].is_only_actions() || template[*at].rank() > template[it].rank())
    };
    let inside = (outer.map_or(0, |at| at + 1)..template.len()).take_while(is_inside);
    let writing: Vec<usize> = inside.filter(|&at| template[at].is_only_actions() && writes(&template[at])).collect();
    let has_indent = |at: &usize| {
        let stated = template[*at].actions.iter().find_map(|(_, action)| action.rsplit_once("indent ").map(|it| it.1));
        stated.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
            == Some(output[inner].indent)
    };
    // Of several, the one that is nearest below the last line above that the template spells out.
    let anchor = (0..inner).rev().take(64).find_map(|above| source_line(template, output, above));
    let fitting = || writing.iter().copied().filter(has_indent);
    let on_the_key = outer.filter(|&at| writes(&template[at]) && template[at].literals[0].ends_with(':'));
    let below_anchor = fitting().find(|&at| anchor.is_none_or(|anchor| at > anchor));
    below_anchor.or(fitting().next()).or(on_the_key).or(writing.first().copied()).or(outer)
}

fn writes(line: &Line) -> bool {
    line.actions.iter().any(|(_, action)| {
        let word = template::keyword(action);
        !(matches!(word, "if" | "else" | "end" | "with" | "range" | "define")
            || word.starts_with("/*")
            || action.contains(":="))
    })
}

/// The keys after each `.Values` that the line at `at` writes, be it through the `.` of a `with` around it.
fn values_used(template: &[Line], at: usize) -> Vec<Vec<&str>> {
    fn keys_after<'t>(action: &'t str, start: &'static str) -> impl Iterator<Item = Vec<&'t str>> {
        action.split(start).skip(1).map(|rest| {
            let path = rest.split(|c: char| !(c.is_alphanumeric() || "._".contains(c))).next().unwrap_or_default();
            path.split('.').filter(|key| !key.is_empty()).collect()
        })
    }
    let mut depth = 0;
    let mut above = template[..at].iter().rev().flat_map(|line| line.actions.iter().rev()).map(|(_, action)| action);
    let scope = above.find(|action| {
        let word = template::keyword(action);
        depth += i32::from(word == "end") - i32::from(matches!(word, "if" | "with" | "range" | "define"));
        let is_around = depth < 0;
        depth = depth.max(0);
        is_around && word != "if"
    });
    let dot = scope.filter(|it| template::keyword(it) == "with").and_then(|it| keys_after(it, ".Values.").next());
    let mut used = Vec::new();
    for (_, action) in template[at].actions.iter().filter(|(_, it)| !matches!(template::keyword(it), "if" | "else")) {
        match &dot {
            _ if action.contains(".Values.") => used.extend(keys_after(action, ".Values.")),
            Some(dot) => used.extend(keys_after(action, " .").map(|keys| [dot.clone(), keys].concat())),
            None => {}
        }
    }
    used
}
