//! What a fix would change, as a unified diff.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

use super::{
    secrets::{HIDDEN, Secrets},
    text::{Paint, portable, printable},
};
use crate::fix::Change;

pub fn write(change: &Change, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
    let name = printable(&portable(&change.path)).into_owned();
    writeln!(out, "{}\n{}", paint.bold(&format!("--- a/{name}")), paint.bold(&format!("+++ b/{name}")))?;
    let (before, after) = (Secrets::new(change.before.clone()), Secrets::new(change.after.clone()));
    let diff = TextDiff::from_lines(&change.before.text, &change.after.text);
    for hunk in diff.unified_diff().iter_hunks() {
        writeln!(out, "{}", paint.with(AnsiColor::Cyan.on_default(), &hunk.header().to_string()))?;
        for line in hunk.iter_changes() {
            let (sign, style, side, index) = match line.tag() {
                ChangeTag::Equal => (' ', Style::new(), &before, line.old_index()),
                ChangeTag::Delete => ('-', AnsiColor::Red.on_default(), &before, line.old_index()),
                ChangeTag::Insert => ('+', AnsiColor::Green.on_default(), &after, line.new_index()),
            };
            let text = paint.with(style, &format!("{sign}{}", shown(side, index.unwrap_or(0) + 1)));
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

fn shown(secrets: &Secrets, line: usize) -> String {
    let pieces = secrets.pieces(secrets.source.line(line)).into_iter();
    let text: String =
        pieces.map(|(span, is_secret)| if is_secret { HIDDEN } else { secrets.source.slice(span) }).collect();
    text.split('\t').map(printable).collect::<Vec<_>>().join("\t")
}
