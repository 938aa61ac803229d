//! `kubevet fetch`: gets what the repository pins, and what that pins in turn.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use clap::ValueHint;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Exit, settings::SettingsArgs, terminal::Terminal};
use crate::{
    config::{Failure, Flags, Render, Settings},
    engine::{self, Request, Surroundings},
    fetch,
    project::{
        remote::{LOCK_NAME, Lock, Pin, cache_folder},
        root_of,
    },
    report::text::printable,
};

/// What is fetched may pin more, without end.
const MOST_ROUNDS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of the repository
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    path: PathBuf,
    /// Get branches and version ranges anew, and record what they stand for now
    #[arg(long)]
    update: bool,
    /// Only list what would be fetched first
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

struct Fetcher<'a> {
    args: &'a Args,
    terminal: Terminal,
    cache: &'static Path,
    lock_path: PathBuf,
    lock: Lock,
    fetched: usize,
    failed: usize,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Exit, Failure> {
    let flags = Flags { render: Some(Render::Auto), ..args.settings.flags() };
    let settings = Settings::load_for(std::slice::from_ref(&args.path), &flags)?;
    let folder = Some(settings.absolute(&args.path)).filter(|it| it.is_dir());
    let folder = folder.ok_or_else(|| Failure::new(format!("{} is not a folder", args.path.display())))?;
    let root = [root_of(&folder, true, &settings).unwrap_or(folder)];
    let cache =
        cache_folder().ok_or_else(|| Failure::new("there is no cache folder").with_help("set KUBEVET_CACHE"))?;
    let lock_path = root[0].join(LOCK_NAME);
    let unreadable = |error| Failure::new(format!("cannot read {}: {error}", settings.shown(&lock_path).display()));
    let lock = lock_path.exists().then(|| Lock::read(&lock_path)).transpose().map_err(unreadable)?.unwrap_or_default();
    let mut fetcher = Fetcher { args, terminal, cache, lock_path, lock, fetched: 0, failed: 0 };
    let (mut seen, mut wanted) = (BTreeSet::new(), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let analysis =
            engine::analyse(&Request { surroundings: Surroundings::Scopes, ..Request::new(&settings, &root) })?;
        wanted = analysis.files().store.wanted();
        let new = wanted.iter().filter(|pin| seen.insert(pin.to_string()));
        let pending: Vec<&Pin> = new.filter(|pin| fetcher.needs(pin)).collect();
        terminal.print(|out| pending.iter().try_for_each(|pin| writeln!(out, "{}", printable(&pin.to_string()))))?;
        if args.dry_run {
            terminal.remark(|out| {
                writeln!(out, "{} to fetch, {} in the cache.", pending.len(), wanted.len() - pending.len())
            });
            return Ok(Exit::Clean);
        } else if pending.is_empty() {
            return fetcher.finish(&wanted);
        }
        fetcher.fetch_all(&pending)?;
    }
    Err(Failure::new(format!(
        "stopped at {} sources, which pin each other more than {MOST_ROUNDS} levels deep",
        wanted.len()
    )))
}

impl Fetcher<'_> {
    fn needs(&self, pin: &Pin) -> bool {
        self.args.update || self.lock.sources.get(&pin.to_string()).is_none_or(|it| !fetch::is_cached(it, self.cache))
    }

    fn fetch_all(&mut self, pins: &[&Pin]) -> Result<(), Failure> {
        let style = ProgressStyle::with_template("{spinner} Fetching {bar:30} {pos}/{len} {wide_msg}");
        let bar =
            ProgressBar::new(pins.len() as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.enable_steady_tick(Duration::from_millis(100));
        for pin in pins {
            let name = pin.to_string();
            bar.set_message(printable(&name).into_owned());
            match fetch::fetch(pin, self.lock.sources.get(&name).filter(|_| !self.args.update), self.cache) {
                Ok(locked) => {
                    self.fetched += 1;
                    if self.lock.sources.insert(name, locked.clone()) != Some(locked) {
                        self.save()?;
                    }
                }
                Err(reason) => {
                    self.failed += 1;
                    bar.suspend(|| self.terminal.complain(&Failure::new(format!("cannot fetch {name}: {reason}"))));
                }
            }
            bar.inc(1);
        }
        bar.finish_and_clear();
        Ok(())
    }

    fn finish(mut self, wanted: &[Pin]) -> Result<Exit, Failure> {
        let (names, before) = (wanted.iter().map(Pin::to_string).collect::<BTreeSet<_>>(), self.lock.sources.len());
        // What could not be fetched may pin the rest.
        self.lock.sources.retain(|name, _| self.failed > 0 || names.contains(name));
        if self.lock.sources.len() < before {
            self.save()?;
        }
        let cached = names.len().saturating_sub(self.fetched + self.failed);
        let failed = if self.failed > 0 { format!(", {} failed", self.failed) } else { String::new() };
        self.terminal.remark(|out| writeln!(out, "{} fetched, {cached} in the cache already{failed}.", self.fetched));
        Ok(if self.failed > 0 { Exit::NoVerdict } else { Exit::Clean })
    }

    /// In one step, so that an interrupted run leaves the old file or the new.
    fn save(&self) -> Result<(), Failure> {
        let write = || {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let mut draft =
                builder.prefix(".kubevet-").tempfile_in(self.lock_path.parent().unwrap_or(&self.lock_path))?;
            draft.write_all(self.lock.to_text()?.as_bytes())?;
            draft.persist(&self.lock_path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| Failure::new(format!("cannot write {}: {error}", self.lock_path.display())))
    }
}
