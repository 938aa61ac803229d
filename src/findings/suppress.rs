//! `# kubevet: ignore[rule-a, rule-b] reason`, on a line or above it, covers that node and all below it.
//!
//! What is below is told by indentation, so that it works in templates too, which have no tree.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use crate::{
    config::{Selector, Settings},
    diagnostic::{Finding, Quoted, Rule},
    project::kustomize,
    source::{FileId, Place, Source, Sources, Span},
    yaml::{self, Kind},
};

static MARKER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("kubevet:"));

pub fn may_have_comments(text: &str) -> bool {
    MARKER.find(text.as_bytes()).is_some()
}

/// The comments of the files that a run comes to.
pub struct Comments<'s> {
    sources: &'s Sources,
    by_file: FxHashMap<FileId, Suppressions>,
    /// What the commit of `--since` has of the files with a warning of lost data.
    earlier: FxHashMap<FileId, Arc<Source>>,
}

impl<'s> Comments<'s> {
    pub fn new(sources: &'s Sources, earlier: FxHashMap<FileId, Arc<Source>>) -> Comments<'s> {
        Comments { sources, by_file: FxHashMap::default(), earlier }
    }

    fn of(&mut self, file: FileId) -> &mut Suppressions {
        self.by_file.entry(file).or_insert_with(|| Suppressions::read(file, self.sources))
    }

    /// Returns how many it takes out. `pack_of` gives the pack that a finding's policy is from.
    pub fn remove_suppressed(
        &mut self,
        findings: &mut Vec<Finding>,
        pack_of: impl Fn(&Finding) -> Option<&'static str>,
    ) -> usize {
        let before = findings.len();
        findings.retain(|finding| {
            let earlier = self.earlier.get(&finding.place.file).filter(|_| finding.rule == Rule::DataLoss).cloned();
            !self.of(finding.place.file).suppresses(finding, earlier.as_deref(), || pack_of(finding))
        });
        before - findings.len()
    }

    /// What is wrong with a file's comments. `is_judged`: every rule that is on has seen all that they could be about.
    pub fn faults(&mut self, file: FileId, is_judged: bool, settings: &Settings) -> Vec<Finding> {
        self.of(file).faults(is_judged, settings)
    }
}

/// One id of one comment.
struct Suppression {
    id: Span,
    covers: Range<u32>,
    is_used: bool,
}

/// The comments of one file.
struct Suppressions {
    file: FileId,
    source: Arc<Source>,
    /// In the order of the text.
    all: Vec<Suppression>,
    /// The comments that lack the list of rules.
    malformed: Vec<Span>,
}

impl Suppressions {
    fn read(file: FileId, sources: &Sources) -> Suppressions {
        let source = sources.get(file);
        let (mut all, mut malformed) = (Vec::new(), Vec::new());
        if !may_have_comments(&source.text) {
            return Suppressions { file, source, all, malformed };
        }
        // The strings of a kustomization hold patches, with comments of their own.
        let has_comments_in_strings = kustomize::is_kustomization(&sources.path(file));
        let strings = if has_comments_in_strings { Vec::new() } else { strings_with_marker(&source.text) };
        let text = &*source.text;
        let mut done = 0;
        for at in MARKER.find_iter(text.as_bytes()) {
            let Some(code) = text[..at].trim_end_matches([' ', '\t']).strip_suffix('#').filter(|_| at >= done) else {
                continue;
            };
            let in_string = strings[..strings.partition_point(|it| it.start as usize <= at)]
                .last()
                .is_some_and(|it| at < it.end as usize);
            let number = source.position(at as u32).line;
            let line = source.line(number);
            let rest = text[at + MARKER.needle().len()..line.end as usize].trim_start();
            let Some(rest) = rest.strip_prefix("ignore").filter(|_| !in_string) else { continue };
            done = line.end as usize;
            let Some((list, after)) = rest
                .trim_start()
                .strip_prefix('[')
                .and_then(|rest| rest.split_once(']'))
                .filter(|it| !it.0.trim().is_empty())
            else {
                malformed.push(Span::new(code.len(), done));
                continue;
            };
            let covers = covered(&source, number, is_filler(source.slice(line)));
            let mut start = done - after.len() - 1 - list.len();
            for id in list.split(',') {
                let first = start + id.len() - id.trim_start().len();
                all.extend((!id.trim().is_empty()).then(|| Suppression {
                    id: Span::new(first, first + id.trim().len()),
                    covers: covers.clone(),
                    is_used: false,
                }));
                start += id.len() + 1;
            }
        }
        Suppressions { file, source, all, malformed }
    }

    /// A comment that is in the `earlier` text already was written for another change, and does not count.
    fn suppresses(
        &mut self,
        finding: &Finding,
        earlier: Option<&Source>,
        pack: impl Fn() -> Option<&'static str>,
    ) -> bool {
        let mut is_suppressed = false;
        for suppression in self.all.iter_mut().filter(|it| it.covers.contains(&finding.place.span.start)) {
            let id = self.source.slice(suppression.id);
            let line = || self.source.slice(self.source.line(self.source.line_of(suppression.id.start))).trim();
            if earlier.is_some_and(|text| text.text.lines().any(|it| it.trim() == line())) {
                continue;
            }
            if id == finding.id()
                || id == finding.rule.id()
                || pack().is_some_and(|it| id.strip_prefix("pack:") == Some(it))
            {
                (suppression.is_used, is_suppressed) = (true, true);
            }
        }
        is_suppressed
    }

    fn faults(&self, is_judged: bool, settings: &Settings) -> Vec<Finding> {
        let finding =
            |span, message: String| Finding::new(Rule::UnusedSuppression, Place { file: self.file, span }, message);
        let malformed = self.malformed.iter().map(|&span| {
            finding(span, "this comment names no rule, so it suppresses nothing".into())
                .with_help("write `# kubevet: ignore[rule-id] reason`")
        });
        let unused = self.all.iter().filter(|it| !it.is_used).filter_map(|suppression| {
            let id = self.source.slice(suppression.id);
            match Selector::parse(id) {
                Err(failure) => Some(Finding { help: failure.help, ..finding(suppression.id, failure.message) }),
                // It is meant for one change, and has nothing left to suppress from the next commit on.
                Ok(Selector::Rule(rule)) if rule.is_about_updates() => None,
                Ok(Selector::Rule(rule))
                    if is_judged && rule != Rule::UnusedSuppression && settings.rules.is_on_everywhere(rule) =>
                {
                    let message = format!("there is no {} finding here to suppress", Quoted(id));
                    Some(finding(suppression.id, message).with_help("remove it, or move it to the line of the finding"))
                }
                // Whether a policy applies may differ from run to run.
                Ok(_) => None,
            }
        });
        malformed.chain(unused).collect()
    }
}

/// The spans of the strings that have the marker as part of their value, in order.
fn strings_with_marker(text: &str) -> Vec<Span> {
    let parts = yaml::split(text).into_iter().filter(|part| may_have_comments(&text[part.span.range()]));
    let mut spans = Vec::new();
    for document in parts.flat_map(|part| yaml::parse(text, &part)) {
        let strings =
            document.root().descendants().filter(|node| node.kind() == Kind::Str && may_have_comments(node.text()));
        spans.extend(strings.map(|node| node.span()));
    }
    spans.sort();
    spans
}

/// Blank, a comment, or a template's action: such a line neither starts nor ends a node.
fn is_filler(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#') || line.starts_with("{{") || line.starts_with("{%")
}

/// The text that a comment in line `number` covers.
fn covered(source: &Source, number: usize, stands_alone: bool) -> Range<u32> {
    let text = |number| source.slice(source.line(number));
    let is_separator = |number: &usize| text(*number).starts_with("---");
    let is_code = |number: &usize| !is_filler(text(*number));
    let lines_from = |first: usize| first..=source.line_count();
    let is_action = |number: usize| text(number).trim_start().starts_with('{');
    let starts_node = |at: &usize| (is_code(at) || is_action(*at)) && !is_separator(at);
    let Some(first) = lines_from(number).find(starts_node) else { return 0..0 };
    let starts_document = |number| (1..number).rev().find(is_code).is_none_or(|above| is_separator(&above));
    // A comment that is left at the end of a document has nothing to do with the next.
    if (number + 1..first).any(|at| is_separator(&at)) && !is_separator(&number) && !starts_document(number) {
        return 0..0;
    }
    let is_first_of_document = starts_document(first);
    // The items of a list may stand at the indent of its key.
    let rank = |number| {
        let line: &str = text(number);
        let content = line.trim_start();
        2 * (line.len() - content.len()) + usize::from(content == "-" || content.starts_with("- "))
    };
    let covers_document = is_first_of_document && (stands_alone || first != number) && rank(first) % 2 == 0;
    let ends_node = |at: &usize| is_separator(at) || !covers_document && is_code(at) && rank(*at) <= rank(first);
    let last = if is_code(&first) || covers_document { lines_from(first + 1).find(ends_node) } else { Some(first + 1) };
    source.line(number).start..last.map_or(u32::MAX, |after| source.line(after).start)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Suppressions {
        let sources = Sources::default();
        Suppressions::read(sources.add_text("a.yaml".into(), Source::new(text.into()).into()), &sources)
    }

    /// The lines that the first comment covers, of those that hold more than a comment.
    fn covered_lines(text: &str) -> Vec<usize> {
        let comments = read(&text.replace('!', "# kubevet: ignore[a]"));
        let source = &comments.source;
        let is_covered = |line| comments.all.first().is_some_and(|it| it.covers.contains(&source.line(line).start));
        (1..=source.line_count())
            .filter(|&line| is_covered(line) && !is_filler(source.slice(source.line(line))))
            .collect()
    }

    #[test]
    fn a_comment_covers_a_node_and_all_below_it() {
        assert_eq!(covered_lines("a: 1\nb: !\n- c: 1\n\n  d: 2\n- e\nf: 3\n"), [2, 3, 5, 6]);
        assert_eq!(covered_lines("b:\n  !\n  # more\n  - c: 1\n    d: 2\n  - e\n"), [4, 5]);
        assert_eq!(covered_lines("a: 1 !\nb: 2\n"), [1]);
        assert_eq!(covered_lines("a: 1\n---\n!\nb: 2\nc: 3\n---\nd: 4\n"), [4, 5]);
        assert_eq!(covered_lines("a: !\r\n{{- if .x }}\r\n  b: 1\r\n{{- end }}\r\nc: 2\r\n"), [1, 3]);
    }

    #[test]
    fn a_comment_stays_in_its_document() {
        assert_eq!(covered_lines("a: 1\n!\n# b: 2\n---\nc: 3\n"), [0; 0]);
        assert_eq!(covered_lines("!\n---\na: 1\nb: 2\n---\nc: 3\n"), [2, 3, 4]);
        assert_eq!(covered_lines("a: 1\n--- !\nb: 2\n"), [2, 3]);
    }

    #[test]
    fn text_in_a_string_is_no_comment() {
        assert_eq!(covered_lines("a: 'x !'\nb: |\n  !\n  c\n"), [0; 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..Default::default() })]
        #[test]
        fn every_id_is_a_word_of_its_list(text in r"(# kubevet: ignore\[|#kubevet:|ignore|\[|\]|,| |é|a|\n|\r|---|- |: |'){0,24}") {
            let comments = read(&text);
            for id in comments.all.iter().map(|it| comments.source.slice(it.id)) {
                prop_assert!(!id.is_empty() && id.trim() == id && !id.contains([',', ']', '\n']), "{id:?}");
            }
        }
    }
}
