//! Turns a Go or Jinja template into YAML of the same length, so that every span still fits the user's text.

use std::ops::Range;

use super::placeholder;

pub struct Masked {
    pub text: String,
    /// Where lines that hold nothing but actions start. Around them, entries may be missing or exclude each other.
    block_lines: Vec<usize>,
    /// The conditions and loops that take whole lines.
    blocks: Vec<Range<usize>>,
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
        spans.sort_by_key(|span| span.start);

        let mut block_lines = Vec::new();
        let mut branches = Branches::default();
        for run in spans.chunk_by(|a, b| text[a.end..b.start].bytes().all(|byte| byte == b' ')) {
            let (start, end) = (run[0].start, run[run.len() - 1].end);
            let before = text[..start].trim_end_matches([' ', '\t']);
            let after = text[end..].trim_start_matches([' ', '\t']);
            let is_block = (before.is_empty() || before.ends_with('\n'))
                && (after.is_empty() || after.starts_with(['\r', '\n', '#']));
            for span in run {
                let word = keyword(&text[span.clone()]);
                fill(&mut bytes[span.clone()], if is_block || word.starts_with("/*") { b' ' } else { b'x' });
                if let Some(unwanted) = branches.step(word, span.clone(), is_block) {
                    fill(&mut bytes[unwanted], b' ');
                }
            }
            block_lines.extend(is_block.then_some(start));
        }
        // Whole characters were replaced, so nothing is lost here.
        Masked { text: String::from_utf8_lossy(&bytes).into_owned(), block_lines, blocks: branches.closed }
    }

    /// Whether masking changed the line at an offset of `original`, or the last line above it that is not blank.
    pub fn touches(&self, original: &str, offset: usize) -> bool {
        let (Some(above), Some(below)) = (original.get(..offset), original.get(offset..)) else { return true };
        let earlier_lines = above[..above.rfind('\n').unwrap_or(0)].trim_end();
        let lines = earlier_lines.rfind('\n').unwrap_or(0)..offset + below.find('\n').unwrap_or(below.len());
        self.text.as_bytes()[lines.clone()] != original.as_bytes()[lines]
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
