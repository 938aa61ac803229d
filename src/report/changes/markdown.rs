//! The diff as a comment on a pull request.

use super::{Diff, ObjectDiff, tally};
use crate::report::{
    connections::table::code,
    text::{counted, printable},
};

/// A comment holds 65,536 characters. The rest is for the closing lines, and for what a workflow puts around it.
const MOST_BYTES: usize = 60_000;
const MOST_WARNINGS: usize = 20;
const LONGEST_LINE: usize = 200;
/// The lines to show of each object: the first of these with which all objects fit.
const DEPTHS: [usize; 4] = [200, 40, 10, 0];

pub fn comment(diff: &Diff<'_>) -> String {
    let mut text = format!("## What the clusters get\n\n{}\n", diff.sentence(&code(diff.since)));
    for warning in diff.warnings.iter().take(MOST_WARNINGS) {
        text += &format!("\nWarning: {}\n", code(&cut(warning)));
    }
    if diff.warnings.len() > MOST_WARNINGS {
        text += &format!("\nAnd {}.\n", counted(diff.warnings.len() - MOST_WARNINGS, "more warning"));
    }
    let room = MOST_BYTES.saturating_sub(text.len());
    let fits = |blocks: &Vec<String>| blocks.iter().map(String::len).sum::<usize>() <= room;
    let fitting = DEPTHS.into_iter().map(|depth| blocks(diff, depth)).find(fits);
    let mut is_cut = false;
    for block in fitting.unwrap_or_else(|| blocks(diff, 0)) {
        is_cut |= text.len() + block.len() > MOST_BYTES;
        text += if is_cut { "" } else { &block };
    }
    text + if is_cut { "\nThe rest does not fit here: `--format text` lists it all.\n" } else { "" }
}

/// The pieces that must not be cut in two.
fn blocks(diff: &Diff<'_>, depth: usize) -> Vec<String> {
    let mut blocks = Vec::new();
    for scope in &diff.scopes {
        blocks.push(format!("\n### {}\n\n{}.\n\n", code(&scope.name), tally(scope.objects.iter())));
        blocks.extend(scope.objects.iter().map(|it| object(it, depth)));
        blocks
            .extend(scope.sections.iter().filter(|it| !it.markdown.is_empty()).map(|it| format!("\n{}", it.markdown)));
    }
    blocks
}

fn object(object: &ObjectDiff, depth: usize) -> String {
    let (label, verb) = (printable(&object.label()).into_owned(), object.verb());
    if object.lines.is_empty() || depth == 0 {
        return format!("- {} {verb}\n", code(&label));
    }
    let shown: String = object.lines.iter().take(depth).map(|line| cut(&line.to_string()) + "\n").collect();
    let more = object.lines.len().checked_sub(depth).filter(|more| *more > 0);
    let more = more.map(|more| format!("# {}\n", counted(more, "more line"))).unwrap_or_default();
    // Longer than any run of backticks inside, so that no text ends the block.
    let fence = "`".repeat(shown.split(|it| it != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let escaped: String = label
        .chars()
        .map(|it| if it.is_alphanumeric() || "/-.".contains(it) { it.into() } else { format!("&#{};", u32::from(it)) })
        .collect();
    format!(
        "\n<details><summary><code>{escaped}</code> {verb}</summary>\n\n{fence}diff\n{shown}{more}{fence}\n\n</details>\n\n"
    )
}

fn cut(line: &str) -> String {
    line.char_indices().nth(LONGEST_LINE).map_or_else(|| line.into(), |(end, _)| format!("{}…", &line[..end]))
}
