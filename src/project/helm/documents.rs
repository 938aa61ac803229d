//! Cuts a template's output into documents, as Helm does before any YAML is read.

use std::ops::Range;

use crate::{
    source::Span,
    template::{Mark, Text},
    yaml::{self, SyntaxError},
};

/// The parts between the lines that start with `---`, without the white space around those.
fn ranges(text: &str) -> Vec<Range<usize>> {
    let skip = |from: usize| text.len() - text[from..].trim_start().len();
    let (first, mut all) = (skip(0), Vec::new());
    let mut start = if text[first..].starts_with("---") { skip(first + 3) } else { first };
    for at in memchr::memmem::find_iter(text.as_bytes(), "\n---") {
        if at >= start {
            all.push(start..start + text[start..at].trim_end().len());
            start = skip(at + 4);
        }
    }
    all.push(start..text.len());
    all
}

/// As [`split`]. Most templates give one document, whose marks then need no copy.
pub fn take_apart(output: Text) -> Vec<Text> {
    match &ranges(&output.text)[..] {
        [only] if only.end == output.text.len() && !only.is_empty() => {
            let mut text = output.without_start(only.start);
            text.text.push('\n');
            vec![text]
        }
        _ => split(&output),
    }
}

/// Each document that is not blank, with a line end behind it.
pub fn split(output: &Text) -> Vec<Text> {
    let all = ranges(&output.text);
    let ends: Vec<usize> = all.iter().skip(1).map(|next| next.start).chain([output.text.len()]).collect();
    let document = |(range, end): (Range<usize>, usize)| {
        let (mut text, length) = (Text::default(), range.len());
        text.append(output, range.clone(), None);
        // What was left out at its very end belongs to it too.
        let gap = output.text[range.end..end].find("---").map_or(end, |at| range.end + at);
        let trailing = output.marks_in(Span::new(range.end, gap));
        let trailing = trailing.filter(|mark| mark.span.is_empty() && mark.span.start as usize > range.end);
        text.marks.extend(trailing.map(|it| Mark { span: Span::new(length, length), ..it.clone() }));
        text.text.push('\n');
        text
    };
    all.into_iter().zip(ends).filter(|(range, _)| !range.is_empty()).map(document).collect()
}

pub fn syntax_error(document: &Text) -> Option<SyntaxError> {
    yaml::documents(&document.text).find_map(Result::err)
}

/// Adds a document to a stream of them.
pub fn add(stream: &mut Text, template: &str, document: &Text) {
    stream.text.extend(["---\n# Source: ", &template.replace(['\n', '\r'], " "), "\n"]);
    stream.append(document, 0..document.text.len(), None);
}
