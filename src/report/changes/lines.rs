//! The lines of an object that differ, under the keys that lead to them, with every credential hidden.

use std::{fmt, path::Path, sync::Arc, time::Duration};

use similar::{ChangeTag, TextDiff};

use super::print;
use crate::{
    disclosure::{Copies, Focus, Text},
    engine::ObjectChange,
    report::text::printable,
    source::Source,
};

/// Past this, the comparison of two long objects gives coarser blocks.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Kept,
    Added,
    Removed,
}

pub struct Line {
    pub sign: Sign,
    text: String,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.sign {
            Sign::Kept => ' ',
            Sign::Added => '+',
            Sign::Removed => '-',
        };
        write!(f, "{sign} {}", self.text)
    }
}

/// None for an object that is removed: its name says it all.
pub fn of(change: &ObjectChange, secrets: &Copies) -> Vec<Line> {
    let Some(after) = &change.after else { return Vec::new() };
    let printed = [change.before.as_ref().map(print::yaml).unwrap_or_default(), print::yaml(after)];
    let [before, after] = printed.map(|text| Arc::new(Source::new(text)));
    // The gate tells the output of a build by its name.
    let name = Path::new(if change.is_rendered { "object (rendered)" } else { "object.yaml" });
    let (old, new) = (Text::new(name, before.clone()), Text::new(name, after.clone()));
    let show = |sign, index: usize| {
        let text = if sign == Sign::Removed { &old } else { &new };
        let line = text.line(index + 1);
        // Of the lines around a change, only what is harmless anyway is needed.
        let shown = text.shown(line, &Focus::on(Some(line).filter(|_| sign != Sign::Kept)));
        Line { sign, text: printable(&secrets.remove_from(&shown).replace('\t', "    ")).into_owned() }
    };
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&before.text, &after.text);
    // The unchanged lines that the current one lies under and that are not shown yet, each with its indent.
    let (mut lines, mut above) = (Vec::new(), Vec::<(usize, usize)>::new());
    for line in diff.iter_all_changes() {
        let text = line.value().trim_end_matches('\n');
        let indent = if text.is_empty() { usize::MAX } else { text.len() - text.trim_start_matches(' ').len() };
        above.truncate(above.partition_point(|(outer, _)| *outer < indent));
        let (sign, index) = match line.tag() {
            ChangeTag::Equal => {
                above.extend(line.new_index().filter(|_| !text.is_empty()).map(|index| (indent, index)));
                continue;
            }
            ChangeTag::Delete => (Sign::Removed, line.old_index()),
            ChangeTag::Insert => (Sign::Added, line.new_index()),
        };
        lines.extend(above.drain(..).map(|(_, index)| show(Sign::Kept, index)));
        lines.extend(index.map(|index| show(sign, index)));
    }
    lines
}
