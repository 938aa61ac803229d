//! The findings that GitHub leaves without an annotation, as Markdown for the job's summary.

use std::{
    env,
    fs::OpenOptions,
    io::{self, Write},
};

use super::{
    Entry, Report,
    text::{counted, printable},
};

/// GitHub shows this many annotations of each level for a step.
const ANNOTATED: usize = 10;
/// It drops a step's summary whole if that is larger.
const MOST_BYTES: usize = 1 << 20;
/// Kept free for the closing line.
const RESERVE: usize = 256;

const HEAD: &str = "
### kubevet

GitHub annotates only ten findings of each level. These are the others.

| Place | Level | Rule | Finding |
|---|---|---|---|
";

/// Does nothing outside GitHub Actions.
pub fn append(report: &Report<'_>) -> io::Result<()> {
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return Ok(()) };
    let mut seen = [0; 3];
    let is_left = |entry: &Entry<'_>| {
        seen[entry.finding.severity as usize] += 1;
        seen[entry.finding.severity as usize] > ANNOTATED
    };
    let mut left: Vec<_> = report.entries().filter(is_left).collect();
    if left.is_empty() {
        return Ok(());
    }
    // If not all fit, the errors do first.
    left.sort_by_key(|entry| std::cmp::Reverse(entry.finding.severity));

    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    // Earlier commands of the step may have written to it.
    let used = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    let room = (MOST_BYTES - RESERVE).saturating_sub(used);
    if room < HEAD.len() {
        return Err(io::Error::other("it has reached GitHub's limit of 1 MiB"));
    }
    let mut text = String::from(HEAD);
    for (index, row) in left.iter().map(row).enumerate() {
        if text.len() + row.len() > room {
            text += &format!("\nThe step's log has {}.\n", counted(left.len() - index, "more finding"));
            break;
        }
        text += &row;
    }
    file.write_all((text + "\n").as_bytes())
}

fn row(Entry { finding, at, .. }: &Entry<'_>) -> String {
    let place = escaped(&format!("{}:{}:{}", at.file, at.line, at.column));
    let help = finding.help.as_deref().map(|help| format!("<br>help: {}", escaped(help))).unwrap_or_default();
    format!(
        "| {place} | {} | {} | {}{help} |\n",
        finding.severity.name(),
        escaped(&finding.id),
        escaped(&finding.message)
    )
}

/// Text in which nothing is markup, or ends the cell.
fn escaped(text: &str) -> String {
    printable(text).chars().fold(String::new(), |mut escaped, character| {
        escaped.extend(character.is_ascii_punctuation().then_some('\\'));
        escaped.push(character);
        escaped
    })
}
