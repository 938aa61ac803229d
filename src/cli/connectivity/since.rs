//! `kubevet connections --since`.

use std::{env, fs, path::Path};

use super::{ConnectionsArgs, checkout::Checkout, scopes::{self, Scopes}, warn};
use crate::{
    cli::{Exit, settings::Inputs, terminal::Terminal},
    config::{Failure, Flags, Settings},
    diagnostic::Quoted,
    index::Index,
    reach::{Network, Pattern, Scope, changes},
    report::{
        connections::{Format, changes::Changes},
        text::Paint,
    },
};

pub(super) fn run(
    args: &ConnectionsArgs,
    reference: &str,
    patterns: &[Pattern],
    settings: &Settings,
    inputs: &Inputs,
    terminal: Terminal,
) -> Result<Exit, Failure> {
    if !matches!(args.format, Format::Text | Format::Json | Format::Markdown) {
        return Err(Failure::new("--since has no picture").with_help("use --format text, json or markdown"));
    }
    if inputs.stdin.is_some() {
        return Err(Failure::new("--since compares files, and standard input has no history"));
    }
    let checkout = Checkout::of(reference, settings.absolute(&inputs.paths[0]).as_path())?;
    scopes::survey(settings, inputs, |new| {
        let show = |old: Scopes<'_, '_>| show(args, reference, patterns, (old, &new.scopes), &checkout.gaps, terminal);
        let at_reference = |failure: Failure| {
            Failure { help: failure.help.clone(), ..Failure::new(format!("at {}: {failure}", Quoted(reference))) }
        };
        let shown = match enter(&checkout, args.settings.flags(), settings, inputs) {
            Ok(Some((old, inputs))) => scopes::survey(&old, &inputs, |old| Ok(show(&old.scopes))),
            Ok(None) => Ok(show(&[])),
            Err(failure) => Err(failure),
        };
        // Some systems cannot remove the working directory.
        let _ = env::set_current_dir(&settings.working_dir);
        shown.map_err(at_reference)?
    })
}

fn show(
    args: &ConnectionsArgs,
    reference: &str,
    patterns: &[Pattern],
    (old, new): (Scopes<'_, '_>, Scopes<'_, '_>),
    gaps: &[String],
    terminal: Terminal,
) -> Result<Exit, Failure> {
    let (old, new) = scopes::pair(old, new, args.input.scope.as_deref())?;
    let name = new.map(|scope| scope.name).or(old.map(|scope| scope.name)).unwrap_or(".");
    let (no_old, no_new) = (Index::default(), Index::default());
    let before = Network::new(old.unwrap_or(Scope { name, index: &no_old, gaps: &[] }));
    let after = Network::new(new.unwrap_or(Scope { name, index: &no_new, gaps: &[] }));
    let [mut old_focus, mut new_focus] = [before.peers.len(), after.peers.len()].map(|count| vec![patterns.is_empty(); count]);
    for pattern in patterns {
        // A workload may have come or gone.
        let old_mark = before.mark(pattern, &mut old_focus);
        after.mark(pattern, &mut new_focus).or_else(|problem| old_mark.map_err(|_| problem))?;
    }
    let old_warnings = before.warnings().into_iter().chain(gaps.to_vec()).map(|it| format!("at {}: {it}", Quoted(reference)));
    let warnings: Vec<String> = old_warnings.chain(after.warnings()).chain(after.unread_policies()).collect();
    let changes = changes((&before, &old_focus), (&after, &new_focus));
    let changes = Changes { since: reference, scope: name, changes: &changes, warnings: &warnings };
    terminal.print(|out| match args.format {
        Format::Json => changes.write_json(out),
        Format::Markdown => changes.write_markdown(out),
        _ => changes.write_text(Paint(terminal.has_colour()), out),
    })?;
    warn(&warnings, terminal);
    Ok(Exit::Clean)
}

/// Moves into the copy, and gives the same settings and paths there. `None` if none of the paths was there yet.
fn enter(checkout: &Checkout, flags: Flags, settings: &Settings, inputs: &Inputs) -> Result<Option<(Settings, Inputs)>, Failure> {
    let copy = |path: &Path| checkout.copy_of(&settings.absolute(path));
    let outside = |path: &Path| Failure::new(format!("{} is outside the repository", path.display()));
    let mut paths = inputs.paths.iter().map(|path| copy(path).ok_or_else(|| outside(path))).collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| path.exists());
    if paths.is_empty() {
        return Ok(None);
    }
    let failure = |error| Failure::new(format!("cannot use a temporary folder: {error}"));
    // A config that is new serves both states, so that they have the same scopes.
    let config = settings.file.as_ref().map(|file| (file, copy(&file.path).unwrap_or_else(|| checkout.root().join(".kubevet.yaml"))));
    if let Some((file, path)) = config.as_ref().filter(|(_, path)| path.symlink_metadata().is_err()) {
        checkout.make_folder(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, &file.source.text)).map_err(failure)?;
    }
    let here = copy(&settings.working_dir).unwrap_or_else(|| checkout.root().into());
    checkout.make_folder(&here).and_then(|()| env::set_current_dir(&here)).map_err(failure)?;
    let old = Settings::load(&Flags { config: config.map(|(_, path)| path), ..flags })?;
    // These do not bear on connections, and their files may be new.
    let old = Settings { crds: Vec::new(), schemas: Vec::new(), policies: Vec::new(), baseline: None, ..old };
    Ok(Some((old, Inputs { paths, stdin: None })))
}
