//! `--fix` and `--diff`.

use std::{path::PathBuf, sync::Arc};

use super::{Exit, progress, terminal::Terminal};
use crate::{
    config::Failure,
    diagnostic::Safety,
    engine::{Outcome, Request, Stdin},
    fix::{self, Plan},
    report::{
        diff,
        text::{Paint, counted, portable, printable},
    },
};

/// A run after its fixes were written.
pub struct Fixed {
    pub outcome: Outcome,
    pub count: usize,
    /// The fixed text of standard input, if it changed.
    pub stdin: Option<Vec<u8>>,
    /// The files that could not be written.
    pub failures: Vec<String>,
}

/// Fixes the files of `request`, then checks `paths`, which may cover more.
pub fn apply(request: Request<'_>, paths: &[PathBuf], safety: Safety, terminal: Terminal) -> Result<Fixed, Failure> {
    // A commit is compared with the files as they are after the fixes.
    let (outcome, plan) = plan(Request { since: None, ..request }, safety, terminal)?;
    if outcome.findings.is_empty() && paths == request.paths && request.since.is_none() {
        return Ok(Fixed { outcome, count: 0, stdin: None, failures: Vec::new() });
    }
    let (mut count, mut failures, mut fixed_stdin) = (0, Vec::new(), None);
    for change in &plan.changes {
        if change.is_stdin {
            let name = request.stdin.and_then(|stdin| stdin.name.clone());
            fixed_stdin = Some(Stdin { name, source: Arc::clone(&change.after) });
        } else if let Err(error) = fix::replace(&request.settings.absolute(&change.path), &change.before, &change.after)
        {
            failures.push(format!("{}: not fixed: {error}", portable(&change.path)));
            continue;
        }
        count += change.fixed;
    }
    let mut outcome = progress::run(Request { paths, stdin: fixed_stdin.as_ref().or(request.stdin), ..request })?;
    if paths == request.paths {
        // What is still on offer was tried, and another `--fix` would not apply it either.
        outcome.findings.iter_mut().for_each(|finding| _ = finding.fix.take_if(|fix| fix.safety <= safety));
    }
    Ok(Fixed { outcome, count, stdin: fixed_stdin.map(|stdin| fix::encode(&stdin.source)), failures })
}

pub(super) fn show(request: Request<'_>, safety: Safety, terminal: Terminal) -> Result<Exit, Failure> {
    let (outcome, plan) = plan(request, safety, terminal)?;
    let paint = Paint(terminal.has_colour());
    terminal.print(|out| plan.changes.iter().try_for_each(|change| diff::write(change, paint, out)))?;
    let count = plan.changes.iter().map(|change| change.fixed).sum();
    let withheld = outcome.findings.iter().filter_map(|it| it.fix.as_ref()).filter(|fix| fix.safety > safety).count();
    terminal.remark(|out| {
        write!(out, "Would fix {} in {}", counted(count, "finding"), counted(plan.changes.len(), "file"))?;
        if withheld > 0 { writeln!(out, ", and {withheld} more with --unsafe-fixes.") } else { writeln!(out, ".") }
    });
    crate::report::failures(&outcome.summary).for_each(|failure| terminal.complain(&Failure::new(failure)));
    Ok(if outcome.summary.is_incomplete() {
        Exit::NoVerdict
    } else if plan.changes.is_empty() {
        Exit::Clean
    } else {
        Exit::Findings
    })
}

fn plan(request: Request<'_>, safety: Safety, terminal: Terminal) -> Result<(Outcome, Plan), Failure> {
    let outcome = progress::run(Request { wants_every_finding: true, ..request })?;
    let plan = fix::plan(&request, &outcome, safety)?;
    for refusal in &plan.refused {
        terminal.remark(|out| writeln!(out, "{}: not fixed: {}", printable(&portable(&refusal.path)), refusal.reason));
    }
    if plan.dropped > 0 {
        let findings = counted(plan.dropped, "finding");
        terminal.remark(|out| {
            writeln!(out, "Left {findings} unfixed, where the fix would add an error or change another value.")
        });
    }
    Ok((outcome, plan))
}
