//! What a fix would change, as a unified diff.

use std::{
    io::{self, Write},
    ops::Range,
};

use anstyle::{AnsiColor, Style};
use similar::{Algorithm, ChangeTag, DiffTag, TextDiff};

use super::text::{Paint, portable, printable};
use crate::{
    disclosure::{Focus, Text},
    fix::Change,
    source::{Source, Span},
};

pub fn write(change: &Change, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
    let name = printable(&portable(&change.path)).into_owned();
    writeln!(out, "{}\n{}", paint.bold(&format!("--- a/{name}")), paint.bold(&format!("+++ b/{name}")))?;
    let (before, after) =
        (Text::new(&change.path, change.before.clone()), Text::new(&change.path, change.after.clone()));
    let (removed, added): (Vec<Span>, Vec<Span>) = changed_words(&change.before, &change.after).into_iter().unzip();
    let diff = TextDiff::from_lines(&change.before.text, &change.after.text);
    for hunk in diff.unified_diff().iter_hunks() {
        writeln!(out, "{}", paint.with(AnsiColor::Cyan.on_default(), &hunk.header().to_string()))?;
        for line in hunk.iter_changes() {
            let (sign, style, side, changed, index) = match line.tag() {
                ChangeTag::Equal => (' ', Style::new(), &before, &[][..], line.old_index()),
                ChangeTag::Delete => ('-', AnsiColor::Red.on_default(), &before, &*removed, line.old_index()),
                ChangeTag::Insert => ('+', AnsiColor::Green.on_default(), &after, &*added, line.new_index()),
            };
            let text = paint.with(style, &format!("{sign}{}", shown(side, changed, index.unwrap_or(0) + 1)));
            let end = match line.value() {
                _ if line.missing_newline() => "\n\\ No newline at end of file\n",
                written if written.ends_with("\r\n") => "\r\n",
                _ => "\n",
            };
            write!(out, "{text}{end}")?;
        }
    }
    Ok(())
}

/// Of the values in a line, only those that change are needed.
fn shown(text: &Text, changed: &[Span], number: usize) -> String {
    let line = text.line(number);
    let later = &changed[changed.partition_point(|span| span.end < line.start)..];
    // A value whose quotes alone change lies beside the change.
    let widened = |span: &Span| Span { start: span.start.saturating_sub(1).max(line.start), end: span.end + 1 };
    let focus = Focus::on(later.iter().take_while(|span| span.start <= line.end).map(widened));
    text.shown(line, &focus).split('\t').map(printable).collect::<Vec<_>>().join("\t")
}

/// What differs between two texts, word by word and in order: a span of each.
pub fn changed_words(before: &Source, after: &Source) -> Vec<(Span, Span)> {
    let lines = |source: &Source, lines: Range<usize>| Span {
        start: source.line(lines.start + 1).start,
        end: source.line(lines.end + 1).start,
    };
    let mut changes = Vec::new();
    for block in TextDiff::from_lines(&before.text, &after.text).ops().iter().filter(|it| it.tag() != DiffTag::Equal) {
        let (old, new) = (block.old_range(), block.new_range());
        // Line by line where that can be, since the time of a diff grows with the square of its changes.
        let pairs: Vec<_> = if old.len() == new.len() {
            old.zip(new).map(|(old, new)| (old..old + 1, new..new + 1)).collect()
        } else {
            vec![(old, new)]
        };
        for (old, new) in pairs {
            let ((old, old_starts), (new, new_starts)) =
                (words(before, lines(before, old)), words(after, lines(after, new)));
            let span =
                |starts: &[u32], words: Range<usize>| Span { start: starts[words.start], end: starts[words.end] };
            // Counted here, as an operation's index into the side that it leaves alone can be out of order.
            let (mut old_at, mut new_at) = (0, 0);
            for it in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
                let (old, new) = (old_at..old_at + it.old_range().len(), new_at..new_at + it.new_range().len());
                (old_at, new_at) = (old.end, new.end);
                changes.extend((it.tag() != DiffTag::Equal).then(|| (span(&old_starts, old), span(&new_starts, new))));
            }
        }
    }
    changes
}

/// The words, line ends and other characters of a span; and where each starts, and the last ends.
fn words(source: &Source, span: Span) -> (Vec<&str>, Vec<u32>) {
    let (mut words, mut starts, mut rest) = (Vec::new(), vec![span.start], source.slice(span));
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|character: char| !character.is_alphanumeric()).unwrap_or(rest.len());
        let length = if rest.starts_with("\r\n") { 2 } else { word.max(first.len_utf8()) };
        words.push(&rest[..length]);
        rest = &rest[length..];
        starts.push(span.end - rest.len() as u32);
    }
    (words, starts)
}
