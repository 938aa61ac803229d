//! Turns a Go or Jinja template into YAML of the same length, so that every span still fits the user's text.

use std::ops::Range;

use super::placeholder;
use crate::yaml::{self, Part, SyntaxError};

pub struct Masked {
    pub text: String,
    /// Where lines that hold nothing but actions start. Around them, entries may be missing or exclude each other.
    block_lines: Vec<usize>,
    /// The conditions and loops that take whole lines.
    blocks: Vec<Range<usize>>,
    /// The actions that may write or remove structure, which a word in their place does not stand for.
    shapers: Vec<Range<usize>>,
}

impl Masked {
    pub fn new(text: &str) -> Masked {
        let mut bytes = text.as_bytes().to_vec();
        let mut spans = actions(text);
        let is_outside = |range: &Range<usize>| {
            let next = spans.partition_point(|action| action.end <= range.start);
            spans.get(next).is_none_or(|action| action.start >= range.end)
        };
        let variables: Vec<_> = placeholder::variables(text).map(|(range, _)| range).filter(is_outside).collect();
        spans.extend(variables);
        spans.retain(|span| !is_flow_map(&text[span.clone()]));
        spans.sort_by_key(|span| span.start);

        let (mut block_lines, mut shapers) = (Vec::new(), Vec::new());
        let mut branches = Branches::default();
        for run in spans.chunk_by(|a, b| text[a.end..b.start].bytes().all(|byte| byte == b' ')) {
            let (start, end) = (run[0].start, run[run.len() - 1].end);
            let before = text[..start].trim_end_matches([' ', '\t']);
            let after = text[end..].trim_start_matches([' ', '\t']);
            let starts_line = before.is_empty() || before.ends_with('\n');
            let is_block = starts_line && (after.is_empty() || after.starts_with(['\r', '\n', '#']));
            for span in run {
                let word = keyword(&text[span.clone()]);
                let position = if is_block {
                    Position::Alone
                } else if starts_line {
                    Position::First
                } else {
                    Position::Inside
                };
                shapers.extend(may_shape(&text[span.clone()], position).then(|| span.clone()));
                fill(&mut bytes[span.clone()], if is_block || word.starts_with("/*") { b' ' } else { b'x' });
                if let Some(unwanted) = branches.step(word, span.clone(), is_block) {
                    fill(&mut bytes[unwanted], b' ');
                }
            }
            block_lines.extend(is_block.then_some(start));
        }
        block_lines.iter().for_each(|&start| empty_if_first_in_a_block_scalar(&mut bytes, start));
        // Whole characters were replaced, so nothing is lost here.
        Masked { text: String::from_utf8_lossy(&bytes).into_owned(), block_lines, blocks: branches.closed, shapers }
    }

    /// Whether rendering may take away a syntax error in a document of the masked text. A placeholder that is just a
    /// value cannot.
    pub fn may_cause(&self, error: &SyntaxError, part: &Part) -> bool {
        let at = error.span.start as usize;
        let lines = self.lines_that_place(at, part.span.start as usize);
        let first = self.shapers.partition_point(|shaper| shaper.end <= lines.start);
        self.shapers.get(first).is_some_and(|shaper| shaper.start < lines.end) || !self.stays_without_branches(at, part)
    }

    /// The line at an offset, and those above it as far as the one that it is indented under.
    fn lines_that_place(&self, offset: usize, top: usize) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let offset = offset.clamp(top, bytes.len());
        let end = memchr::memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |at| offset + at);
        let indent = |line: &[u8]| line.iter().position(|byte| !byte.is_ascii_whitespace());
        let mut lines = bytes[top..end].rsplit(|&byte| byte == b'\n');
        let own = lines.next().unwrap_or_default();
        let (mut start, own_indent) = (end - own.len(), indent(own).unwrap_or(0));
        for line in lines {
            start -= line.len() + 1;
            if indent(line).is_some_and(|other| other < own_indent) {
                break;
            }
        }
        start..end
    }

    /// Whether the error is still there once all conditions around other lines are false, as they may exclude its own.
    fn stays_without_branches(&self, offset: usize, part: &Part) -> bool {
        let document = part.span.range();
        let mut bytes = self.text.as_bytes()[document.clone()].to_vec();
        let first = self.blocks.partition_point(|block| block.end <= document.start);
        let inside = self.blocks[first..].iter().take_while(|block| block.end <= document.end);
        for block in inside.filter(|block| block.start >= document.start && !block.contains(&offset)) {
            fill(&mut bytes[block.start - document.start..block.end - document.start], b' ');
        }
        yaml::documents(&String::from_utf8_lossy(&bytes)).any(|document| document.is_err())
    }

    /// Whether a condition or loop holds the first offset but not the second.
    pub fn is_conditional(&self, offset: u32, other: u32) -> bool {
        self.blocks.iter().any(|block| block.contains(&(offset as usize)) && !block.contains(&(other as usize)))
    }

    pub fn has_block_lines(&self, range: Range<usize>) -> bool {
        let first = self.block_lines.partition_point(|&start| start < range.start);
        self.block_lines.get(first).is_some_and(|&start| start < range.end)
    }
}

/// Where an action stands on its line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Alone,
    First,
    Inside,
}

fn may_shape(action: &str, position: Position) -> bool {
    const WRITERS: [&str; 9] =
        ["include", "template", "tpl", "indent", "toYaml", "to_yaml", "to_nice_yaml", "printf", "\\n"];
    let word = keyword(action);
    let steers = action.starts_with("{%")
        || matches!(word, "if" | "else" | "end" | "with" | "range" | "define")
        || word.starts_with("/*")
        || action.starts_with("{{") && action.contains(":=");
    let joins_lines = action.ends_with("-}}") || action.ends_with("-%}");
    match position {
        Position::Alone => !steers || word == "include" || word == "filter" || joins_lines,
        Position::First => true,
        Position::Inside => {
            let is_action = action.starts_with('{');
            is_action
                && (steers || joins_lines || action.contains('\n') || WRITERS.iter().any(|it| action.contains(it)))
        }
    }
}

/// Such as `{{name: web}}` or `${name: web}`: a flow map with a slip in front, which no template language would take.
fn is_flow_map(action: &str) -> bool {
    let is_key =
        |key: &str| !key.is_empty() && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"./-_".contains(&it));
    let unquoted = |key: &str| key.strip_prefix('"').and_then(|it| it.strip_suffix('"')).is_some_and(is_key);
    action[2..].trim_start().split_once(": ").is_some_and(|(key, _)| is_key(key) || unquoted(key))
}

/// Finds what cannot be read with the rest: the later branches of a condition, and definitions.
#[derive(Default)]
struct Branches {
    /// For each open block, where it starts and where its unwanted part does.
    open: Vec<(usize, Option<usize>)>,
    closed: Vec<Range<usize>>,
}

impl Branches {
    fn step(&mut self, keyword: &str, action: Range<usize>, is_block: bool) -> Option<Range<usize>> {
        match keyword {
            "if" | "with" | "range" | "for" | "block" => self.open.push((action.start, None)),
            "define" | "macro" => self.open.push((action.start, Some(action.end))),
            "else" | "elif" if is_block => _ = self.open.last_mut()?.1.get_or_insert(action.end),
            "end" | "endif" | "endfor" | "endblock" | "endmacro" | "endwith" => {
                let (start, unwanted) = self.open.pop()?;
                self.closed.extend(is_block.then_some(start..action.end));
                return Some(unwanted?..action.start);
            }
            _ => {}
        }
        None
    }
}

/// There YAML refuses a blank line that is longer than the indent of the text.
fn empty_if_first_in_a_block_scalar(bytes: &mut [u8], action: usize) {
    const NEAR: usize = 4096;
    let from = action.saturating_sub(NEAR);
    let above = bytes[from..action].trim_ascii_end();
    if let [.., b' ', b'|' | b'>'] | [.., b' ', b'|' | b'>', b'-' | b'+'] = above {
        let (start, rest) = (from + above.len(), &bytes[action..]);
        let text = action + rest.iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(rest.len());
        let end = bytes[..text].iter().rposition(|&byte| byte == b'\n').unwrap_or(start);
        bytes[start..end.max(start)].fill(b'\n');
    }
}

/// Keeps line ends and `---` lines, which cut the documents. Only the first line becomes a value.
fn fill(bytes: &mut [u8], mut filler: u8) {
    for line in bytes.split_mut(|&byte| byte == b'\n' || byte == b'\r') {
        if line.trim_ascii_end() != b"---" {
            line.fill(filler);
        }
        filler = b' ';
    }
}

/// Each `{{ … }}` and `{% … %}`, in order.
pub fn actions(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut is_unclosed = [false; 3];
    let mut from = 0;
    while let Some(start) = text[from..].find('{').map(|at| from + at) {
        from = start + 1;
        let rest = &text[from..];
        let (kind, closer) = match rest.as_bytes().first() {
            Some(b'{') if rest[1..].trim_start_matches(['-', ' ']).starts_with("/*") => (0, "*/"),
            Some(b'{') => (1, "}}"),
            Some(b'%') => (2, "%}"),
            _ => continue,
        };
        let closed = (!is_unclosed[kind]).then(|| rest[1..].find(closer)).flatten().map(|at| from + 1 + at + 2);
        let end = if kind == 0 { closed.and_then(|at| Some(at + text[at..].find("}}")? + 2)) } else { closed };
        match end {
            Some(end) => {
                found.push(start..end);
                from = end;
            }
            None => is_unclosed[kind] = true,
        }
    }
    found
}

/// The first word of an action.
pub fn keyword(action: &str) -> &str {
    let inner = action.strip_prefix("{{").or(action.strip_prefix("{%")).unwrap_or_default();
    let mut words = inner.trim_start_matches(['-', '+']).split(|c: char| c.is_whitespace() || "-}%(".contains(c));
    words.find(|word| !word.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn values_become_words_and_only_the_first_branch_stays() {
        let masked = Masked::new("{{- if .a }}\na: {{ \"é\" }}-b\n{{- else }}\nc: d\n{{- end }}\ne: [${F}]\n");
        let lines: Vec<_> = masked.text.lines().map(str::trim_end).collect();
        assert_eq!(lines, ["", "a: xxxxxxxxxx-b", "", "", "", "e: [xxxx]"]);
        assert!(masked.has_block_lines(0..5) && !masked.has_block_lines(13..20));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..Default::default() })]
        #[test]
        fn masking_keeps_every_offset(text in r"(\{\{|\}\}|\{%|%\}|\$\{|\}|/\*|\*/| else | end | if |é|\n|---| |a){0,30}") {
            let masked = Masked::new(&text).text;
            prop_assert_eq!(masked.len(), text.len());
            prop_assert!(masked.match_indices('\n').eq(text.match_indices('\n')));
        }
    }
}
