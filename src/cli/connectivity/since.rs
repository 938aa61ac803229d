//! `kubevet connections --since`.

use std::{env, fs, path::Path};

use super::{ConnectionsArgs, checkout::Checkout, project::Project, warn};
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
    let new = Project::load(settings, inputs)?;
    let old = load_old(&checkout, args.settings.flags(), settings, inputs)
        .map_err(|failure| Failure { help: failure.help.clone(), ..Failure::new(format!("at {}: {failure}", Quoted(reference))) })?;

    let [old_part, new_part] = Project::pair(old.as_ref(), &new, args.input.scope.as_deref())?;
    let name = new_part.or(old_part).map_or("", |part| part.name());
    let indexes = [old_part, new_part].map(|part| part.map_or_else(Index::default, |part| part.index()));
    let [before, after] = [(old_part, &indexes[0]), (new_part, &indexes[1])]
        .map(|(part, index)| Network::new(part.map_or(Scope { name, index, gaps: &[] }, |part| part.scope(index))));
    let [mut old_focus, mut new_focus] = [&before, &after].map(|network| vec![patterns.is_empty(); network.peers.len()]);
    for pattern in patterns {
        // A workload may have come or gone.
        let old_mark = before.mark(pattern, &mut old_focus);
        after.mark(pattern, &mut new_focus).or_else(|problem| old_mark.map_err(|_| problem))?;
    }
    let old_warnings = before.warnings().into_iter().chain(checkout.gaps).map(|it| format!("at {}: {it}", Quoted(reference)));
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

/// Runs the same command in the copy. `None` if none of the paths was there yet.
fn load_old(checkout: &Checkout, flags: Flags, settings: &Settings, inputs: &Inputs) -> Result<Option<Project>, Failure> {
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
    // Schemas and admission policies do not bear on connections, and their files may be new.
    let flags = Flags { config: config.map(|(_, path)| path), crds: Vec::new(), schemas: Vec::new(), policies: Vec::new(), ..flags };
    let project = Settings::load(&flags).and_then(|old| {
        let old = Settings { crds: Vec::new(), schemas: Vec::new(), policies: Vec::new(), baseline: None, ..old };
        Project::load(&old, &Inputs { paths, stdin: None })
    });
    env::set_current_dir(&settings.working_dir).map_err(failure)?;
    project.map(Some)
}
