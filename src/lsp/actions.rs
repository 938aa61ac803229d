//! Quick fixes, suppression comments and fix-all, as the protocol's edits.

use gen_lsp_types::{CodeAction, CodeActionKind, Diagnostic, Range, TextEdit, Uri, WorkspaceEdit};

use super::document::Document;
use crate::{
    diagnostic::{Edit, Finding, Rule, Safety},
    report::diff,
    source::{Source, Span},
    yaml::{self, Node},
};

pub const FIX_ALL: &str = "source.fixAll.kubevet";

/// For the findings on the lines of `range`: their fixes, then the comments that suppress them.
pub fn quick_fixes(uri: &Uri, document: &Document, range: Range) -> Vec<CodeAction> {
    let is_in_range = |it: &Diagnostic| it.range.start.line <= range.end.line && range.start.line <= it.range.end.line;
    let (mut fixes, mut suppressions) = (Vec::new(), Vec::new());
    for (finding, diagnostic) in document.findings.iter().filter(|(_, diagnostic)| is_in_range(diagnostic)) {
        let Some(finding) = finding else { continue };
        let quick_fix = |title, edits: &[Edit], is_preferred| CodeAction {
            diagnostics: Some(vec![diagnostic.clone()]),
            is_preferred: Some(is_preferred),
            ..action(title, CodeActionKind::QuickFix, uri, text_edits(document, edits))
        };
        fixes
            .extend(finding.fix.iter().map(|fix| quick_fix(fix.title.clone(), &fix.edits, fix.safety == Safety::Safe)));
        let title = format!("Suppress {} here", finding.id());
        suppressions.extend(suppression(&document.source, finding).map(|edit| quick_fix(title, &[edit], false)));
    }
    fixes.extend(suppressions);
    fixes
}

pub fn fix_all(uri: &Uri, edits: Vec<TextEdit>) -> CodeAction {
    action("Apply all safe kubevet fixes".into(), CodeActionKind::Custom(FIX_ALL.into()), uri, edits)
}

/// Replaces only the words that differ, so that the cursor and the marks stay, and no other value is repeated.
pub fn edits_towards(document: &Document, after: &Source) -> Vec<TextEdit> {
    let changes = diff::changed_words(&document.source, after).into_iter();
    let changes = changes.map(|(span, new)| Edit { span, text: after.slice(new).to_owned() });
    text_edits(document, &changes.collect::<Vec<_>>())
}

fn action(title: String, kind: CodeActionKind, uri: &Uri, edits: Vec<TextEdit>) -> CodeAction {
    let edit = WorkspaceEdit { changes: Some([(uri.clone(), edits)].into()), ..WorkspaceEdit::default() };
    CodeAction { title, kind: Some(kind), edit: Some(edit), ..CodeAction::default() }
}

fn text_edits(document: &Document, edits: &[Edit]) -> Vec<TextEdit> {
    edits.iter().map(|edit| TextEdit { range: document.range(edit.span), new_text: edit.text.clone() }).collect()
}

/// A comment above the finding's line, or one more id in the comment that is there. JSON has no comments.
fn suppression(source: &Source, finding: &Finding) -> Option<Edit> {
    const OPENING: &str = "# kubevet: ignore[";
    let at = finding.place.span.start;
    let part = yaml::split(&source.text).into_iter().find(|part| (part.span.start..=part.span.end).contains(&at))?;
    let mut line = source.position(at).line;
    if finding.rule == Rule::SyntaxError || crate::findings::is_sealed(&source.text) {
        return None;
    }
    // A template may not parse as it stands, and still takes a comment.
    if let Ok(document) = yaml::parse(&source.text, &part) {
        if document.is_json {
            return None;
        }
        // Inside a scalar of several lines, a comment would become part of the value.
        let start = source.line(line).start;
        let is_around = |node: &Node<'_>| !node.is_collection() && node.span().start < start && start < node.span().end;
        line =
            document.root().descendants().find(is_around).map_or(line, |node| source.position(node.span().start).line);
    }
    let (above, here) = (source.line(line.saturating_sub(1).max(1)), source.line(line));
    let (start, text) = if line > 1 && source.slice(above).trim_start().starts_with(OPENING) {
        (above.start as usize + source.slice(above).find(OPENING)? + OPENING.len(), format!("{}, ", finding.id()))
    } else {
        let indentation = " ".repeat(source.slice(here).bytes().take_while(|&byte| byte == b' ').count());
        (here.start as usize, format!("{indentation}{OPENING}{}]{}", finding.id(), yaml::edit::line_end(&source.text)))
    };
    Some(Edit { span: Span::new(start, start), text })
}
