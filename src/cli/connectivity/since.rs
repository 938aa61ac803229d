//! `kubevet connections --since`.

use std::path::Path;

use super::{ConnectionsArgs, checkout::Checkout};
use crate::{
    cli::{Exit, inputs::Inputs, scopes, terminal::Terminal},
    config::{Failure, Flags, Settings},
    diagnostic::Quoted,
    engine::Surroundings,
    reach::{Network, Pattern, changes},
    report::{
        connections::{Format, changes::Changes},
        text::Paint,
    },
    scope::{Indexed, Scope},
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
    let (new, surroundings) = scopes::analyse(settings, inputs, terminal)?;
    let at_reference = |failure: Failure| Failure {
        help: failure.help.clone(),
        ..Failure::new(format!("at {}: {failure}", Quoted(reference)))
    };
    let (old_settings, mut old_inputs) =
        at(&checkout, &args.settings.flags(), settings, inputs).map_err(at_reference)?;
    let is_new = old_inputs.paths.iter().any(|path| !path.exists());
    for path in &mut old_inputs.paths {
        *path = path.ancestors().find(|it| surroundings == Surroundings::Scopes && it.exists()).unwrap_or(path).into();
    }
    old_inputs.paths.retain(|path| path.exists());
    let old = scopes::read(&old_settings, &old_inputs, surroundings).map_err(at_reference)?;
    let empty = Scope::default();
    let (mut before, after) = (old.deployed(), new.deployed());
    // A new folder may belong to an old scope, but a new overlay must not be compared with its neighbour.
    before.retain(|old| !is_new || after.iter().any(|new| new.name == old.name));
    show(args, reference, patterns, (&before, &after, &empty.indexed()), &checkout.gaps, terminal)
}

fn show<'s>(
    args: &ConnectionsArgs,
    reference: &str,
    patterns: &[Pattern],
    (old, new, empty): (&[Indexed<'s>], &[Indexed<'s>], &Indexed<'s>),
    gaps: &[String],
    terminal: Terminal,
) -> Result<Exit, Failure> {
    let (old, new) = scopes::pair(old, new, args.input.scope.as_deref())?;
    let name = new.map(|scope| &*scope.name).or(old.map(|scope| &*scope.name)).unwrap_or(".");
    let (before, after) = (Network::new(old.unwrap_or(empty)), Network::new(new.unwrap_or(empty)));
    let [mut old_focus, mut new_focus] =
        [before.peers.len(), after.peers.len()].map(|count| vec![patterns.is_empty(); count]);
    for pattern in patterns {
        // A workload may have come or gone.
        let old_mark = before.mark(pattern, &mut old_focus);
        after.mark(pattern, &mut new_focus).or_else(|problem| old_mark.map_err(|_| problem))?;
    }
    let old_warnings =
        before.warnings().into_iter().chain(gaps.to_vec()).map(|it| format!("at {}: {it}", Quoted(reference)));
    let warnings: Vec<String> = old_warnings.chain(after.warnings()).chain(after.unread_policies()).collect();
    let changes = changes((&before, &old_focus), (&after, &new_focus));
    let changes = Changes { since: reference, scope: name, changes: &changes, warnings: &warnings };
    terminal.print(|out| match args.format {
        Format::Json => changes.write_json(out),
        Format::Markdown => changes.write_markdown(out),
        _ => changes.write_text(Paint(terminal.has_colour()), out),
    })?;
    terminal.warn(&warnings);
    Ok(Exit::Clean)
}

/// The same settings and paths in the copy.
fn at(checkout: &Checkout, flags: &Flags, settings: &Settings, inputs: &Inputs) -> Result<(Settings, Inputs), Failure> {
    let copy = |path: &Path| checkout.copy_of(&settings.absolute(path));
    let outside = |path: &Path| Failure::new(format!("{} is outside the repository", path.display()));
    let paths = inputs.paths.iter().map(|path| copy(path).ok_or_else(|| outside(path))).collect::<Result<_, _>>()?;
    let config =
        settings.file.as_ref().map(|it| copy(&it.path).unwrap_or_else(|| checkout.root().join(".kubevet.yaml")));
    let here = copy(&settings.working_dir).unwrap_or_else(|| checkout.root().into());
    let prepare = || {
        // A config that is new serves both states, so that they have the same scopes.
        config.iter().zip(&settings.file).try_for_each(|(path, file)| checkout.supply(path, &file.source.text))?;
        // The paths of a config must exist, even those that are new or that git does not track.
        let values = settings.helm_values.iter().flat_map(|(chart, sets)| sets.iter().flatten().chain([chart]));
        let named = settings.scopes.iter().flat_map(|scope| &scope.paths).chain(values);
        for path in named.chain(&settings.crds).chain(&settings.schemas).chain(&settings.policies) {
            match copy(path) {
                Some(stand_in) if path.is_dir() => checkout.make_folder(&stand_in)?,
                Some(stand_in) => checkout.supply(&stand_in, "")?,
                None => {}
            }
        }
        checkout.make_folder(&here)
    };
    prepare().map_err(|error| Failure::new(format!("cannot use a temporary folder: {error}")))?;
    let mut old = Settings::with_config(here, config, flags)?;
    // These do not bear on connections.
    (old.crds, old.schemas, old.policies, old.baseline) = Default::default();
    Ok((old, Inputs { paths, stdin: None }))
}
