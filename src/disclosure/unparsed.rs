//! Text that does not parse. Any part of it may be a piece of a credential, so little but its keys is shown.

use super::{
    Verdict,
    judge::{is_harmless_field, is_simple},
    names::{Naming, is_familiar, is_made_of_words, is_near, means_secret, naming},
    outline::{FileRole, Outline},
    shapes::holds_credential,
};
use crate::source::Span;

pub(super) fn add_lines(outline: &mut Outline, text: &str, span: Span) {
    let written = &text[span.range()];
    let may_be_secret = may_be_secret(written);
    let is_manifest = !may_be_secret && outline.role != FileRole::Values && kinds(written).next().is_some();
    let mut start = span.start as usize;
    // The column of the last key whose value may be secret, and may go on in the lines below.
    let mut guarded: Option<usize> = None;
    for line in written.split_inclusive(['\n', '\r']) {
        let content = without_dashes(line);
        let column = line.len() - content.len();
        let (at, content) = (start + column, content.trim_end());
        start += line.len();
        if content.is_empty() || content.starts_with('#') || content == "---" {
            continue;
        }
        guarded.take_if(|guarded| column <= *guarded);
        let is_shown = |&(key, rest): &(&str, &str)| {
            let key = key.trim_matches(['"', '\'']);
            let is_well_formed = rest.is_empty() || rest.starts_with(char::is_whitespace);
            is_familiar(key) || !may_be_secret && guarded.is_none() && is_well_formed && is_made_of_words(key)
        };
        let Some((key, rest)) = content.split_once(':').filter(is_shown) else {
            let verdict =
                if content.contains(|it| !"{}[], ".contains(it)) { Verdict::Secret } else { Verdict::Harmless };
            outline.add_unparsed(Span::default(), Span::new(at, at + content.len()), verdict);
            continue;
        };
        let (name, value) = (key.trim_matches(['"', '\'']), rest.trim_start());
        let bare = value.trim_matches(['"', '\'', ',']);
        let is_header = column == 0 && matches!(name, "apiVersion" | "kind");
        let is_harmless = (is_header || is_manifest && guarded.is_none() && is_harmless_field(name))
            && is_simple(bare)
            && !holds_credential(bare);
        if naming(name) == Naming::Credential || is_near(name, "value") || value.starts_with(['|', '>']) {
            guarded.get_or_insert(column);
        }
        let end = at + content.len();
        let verdict = if is_harmless || matches!(value, "{" | "[") { Verdict::Harmless } else { Verdict::Secret };
        outline.add_unparsed(Span::new(at, at + key.len()), Span::new(end - value.len(), end), verdict);
    }
}

fn without_dashes(line: &str) -> &str {
    let mut rest = line.trim_start();
    while let Some(after) = rest.strip_prefix('-').filter(|after| after.starts_with(char::is_whitespace)) {
        rest = after.trim_start();
    }
    rest
}

fn kinds(text: &str) -> impl Iterator<Item = &str> {
    let after = text.match_indices("kind").map(|(at, word)| &text[at + word.len()..]);
    after.map(|rest| rest.trim_start_matches(['"', '\'', ':', ' ', '\t', '\r', '\n']))
}

fn may_be_secret(text: &str) -> bool {
    let has_data = text.lines().any(|line| line.trim_start_matches([' ', '\t', '"']).starts_with("data"));
    // A stray `---`, as in a certificate that lost its indentation, cuts a document off from its kind.
    text.starts_with("---")
        || kinds(text).any(means_secret)
        || has_data && !kinds(text).any(|kind| kind.starts_with("ConfigMap"))
        || ["stringData", "literals", "SecretList", "v1:Secret", "/data/"].iter().any(|word| text.contains(word))
}
