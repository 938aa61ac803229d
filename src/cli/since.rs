//! The flags of `check` that compare with a commit.

use super::{inputs::Inputs, terminal::Terminal};
use crate::{
    config::{Failure, Settings},
    engine::STDIN_NAME,
    project::history::{Pending, Unavailable},
    report::text::printable,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Updates")]
pub struct SinceArgs {
    /// Also judge each object as an update of what this commit holds
    #[arg(long, value_name = "REV", overrides_with_all = ["since", "no_since"])]
    since: Option<String>,
    /// If that commit cannot be read, say so and check without it
    #[arg(long)]
    since_optional: bool,
    /// Compare with no commit, whatever an earlier --since says
    #[arg(long, overrides_with_all = ["since", "no_since"])]
    no_since: bool,
}

impl SinceArgs {
    /// The commit, which is read when it is first needed.
    pub fn commit(&self, inputs: &Inputs, settings: &Settings) -> Option<Pending> {
        let piped = inputs.stdin.as_ref().map(|stdin| stdin.name.as_deref().unwrap_or(STDIN_NAME.as_ref()));
        let paths = inputs.paths.iter().map(|path| &**path).chain(piped).map(|path| settings.absolute(path));
        match piped {
            Some(name) if name.as_os_str() == STDIN_NAME && self.since.is_some() => {
                let failure = Failure::new("--since compares files, and standard input has no history");
                Some(Pending::failed(failure.with_help("say which file it stands for with --stdin-filename")))
            }
            _ => Some(Pending::new(self.since.clone()?, paths.collect())),
        }
    }

    /// Call it after the run, and before its report. With no commit yet, every object is new, and the verdict is whole.
    pub fn settle(&self, commit: Option<&Pending>, terminal: Terminal) -> Result<(), Failure> {
        match commit.map(Pending::get) {
            Some(Err(Unavailable::Failed(failure))) if !self.since_optional => return Err(failure.clone()),
            Some(Err(unavailable)) => {
                let cause = Failure::from(unavailable.clone()).message;
                terminal.remark(|out| writeln!(out, "Updates were not checked: {}.", printable(&cause)));
            }
            _ => {}
        }
        Ok(())
    }
}
