//! Reads a template, or its output, as indented lines, and matches the two.

use std::ops::Range;

use crate::project::template;

/// How far up and down the neighbours of two lines are compared.
const NEIGHBOURS: usize = 12;
/// How many lines of a document are enough to tell it from the others.
const FIRST_LINES: usize = 60;

/// A line that is not blank or a comment.
#[derive(Debug)]
pub struct Line {
    /// Without the white space around it.
    pub range: Range<usize>,
    pub indent: usize,
    /// The text before, between and after the actions, trimmed: one more than there are actions.
    pub literals: Vec<String>,
    pub actions: Vec<(Range<usize>, String)>,
}

impl Line {
    /// Orders lines from outer to inner. The items of a list may stand at the indent of its key.
    pub fn rank(&self) -> usize {
        2 * self.indent + usize::from(self.literals[0].starts_with('-') && self.literals[0] != "---")
    }

    pub fn is_only_actions(&self) -> bool {
        self.literals.iter().all(String::is_empty)
    }

    /// Whether this line of a template can give that line of output, at whatever indent.
    pub fn gives(&self, output: &Line) -> bool {
        let (Some((last, others)), text) = (self.literals.split_last(), &output.literals[0]) else { return false };
        let Some((first, middle)) = others.split_first() else { return last == text };
        let between = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        !self.is_only_actions()
            && between.and_then(|rest| middle.iter().try_fold(rest, |rest, it| Some(rest.split_once(it)?.1))).is_some()
    }

    fn gives_in_place(&self, output: &Line) -> bool {
        self.indent == output.indent && self.gives(output)
    }
}

/// The lines in a `range` of `text`. An action that spans several lines joins them.
pub fn lines(text: &str, range: Range<usize>, is_template: bool) -> Vec<Line> {
    let mut actions = if is_template { template::actions(text) } else { Vec::new() }.into_iter().peekable();
    let line_end = |from: usize| text[from..range.end].find('\n').map_or(range.end, |at| from + at);
    let (mut lines, mut start) = (Vec::new(), range.start);
    while start < range.end {
        let (mut end, mut done) = (line_end(start), start);
        let (mut literals, mut inside) = (Vec::new(), Vec::new());
        while let Some(action) = actions.next_if(|action| action.start < end) {
            literals.push(text[done..action.start].trim().to_owned());
            (done, end) = (action.end, line_end(action.end));
            inside.push((action.clone(), text[action].to_owned()));
        }
        literals.push(text[done..end].trim().to_owned());
        let (whole, trimmed) = (&text[start..end], text[start..end].trim());
        let indent = whole.len() - whole.trim_start().len();
        if !trimmed.is_empty() && !trimmed.starts_with('#') {
            lines.push(Line {
                range: start + indent..start + indent + trimmed.len(),
                indent,
                literals,
                actions: inside,
            });
        }
        start = end + 1;
    }
    lines
}

/// The positions of the lines that the one at `index` is nested in, innermost first.
pub fn ancestors(lines: &[Line], index: usize) -> impl Iterator<Item = usize> {
    let mut rank = lines[index].rank();
    (0..index).rev().filter(move |&above| {
        let is_outer = !lines[above].is_only_actions() && lines[above].rank() < rank;
        rank = if is_outer { lines[above].rank() } else { rank };
        is_outer
    })
}

/// The positions of the lines of that document of a template which gave one document of output.
pub fn source_document(template: &[Line], output: &[Line]) -> Range<usize> {
    let mut start = 0;
    let documents = template.split(|line| line.literals[0] == "---").map(|lines| {
        start += lines.len() + 1;
        start - 1 - lines.len()..start - 1
    });
    let likeness = |range: &Range<usize>| {
        let is_given = |line: &&Line| template[range.clone()].iter().any(|it| it.gives_in_place(line));
        let weight =
            |line: &Line| if line.literals[0].starts_with("kind:") && line.indent == 0 { FIRST_LINES } else { 1 };
        output.iter().take(FIRST_LINES).filter(is_given).map(weight).sum::<usize>()
    };
    documents.max_by_key(|range| (likeness(range), !range.is_empty())).unwrap_or_default()
}

/// The line of the template that gave the line at `index` of one document of output.
pub fn source_line(template: &[Line], output: &[Line], index: usize) -> Option<usize> {
    let outer: Vec<&Line> = ancestors(output, index).map(|at| &output[at]).collect();
    let score = |at: usize| {
        let (mut agreeing, mut differing) = (0, 0);
        for ancestor in ancestors(template, at).map(|at| &template[at]) {
            let agrees = outer.iter().any(|line| ancestor.gives_in_place(line));
            *(if agrees { &mut agreeing } else { &mut differing }) += 1;
        }
        let neighbours = run(template[..at].iter().rev(), output[..index].iter().rev())
            + run(template[at..].iter(), output[index..].iter());
        let parent = ancestors(template, at).next().map(|at| &template[at]);
        let has_parent = parent.zip(outer.first()).is_none_or(|(parent, line)| parent.gives_in_place(line));
        (has_parent || neighbours > 2 && differing <= 1).then_some((
            agreeing - 2 * differing,
            neighbours,
            template[at].actions.is_empty(),
        ))
    };
    let candidates = (0..template.len()).rev().filter(|&at| template[at].gives_in_place(&output[index]));
    candidates.filter_map(|at| Some((score(at)?, at))).max_by_key(|&(score, _)| score).map(|(_, at)| at)
}

/// For how many lines the two go on to match.
fn run<'l>(template: impl Iterator<Item = &'l Line>, output: impl Iterator<Item = &'l Line>) -> usize {
    let pairs = template.filter(|line| !line.is_only_actions()).zip(output);
    pairs.take(NEIGHBOURS).take_while(|(line, output)| line.gives_in_place(output)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_lines_are_told_apart_by_what_they_are_nested_in() {
        let template = "a:\n  port: {{ .x }}\n{{- range .y }}\nb:\n- name: {{ . }}\n  port: {{ .z }}\n{{- end }}\n";
        let output = "a:\n  port: 1\nb:\n- name: m\n  port: 1\n- name: n\n  port: 1\n  other: 2\n";
        let (template, output) = (lines(template, 0..template.len(), true), lines(output, 0..output.len(), false));
        let sources: Vec<_> = (0..output.len()).map(|index| source_line(&template, &output, index)).collect();
        assert_eq!(sources, [Some(0), Some(1), Some(3), Some(4), Some(5), Some(4), Some(5), None]);
    }
}
