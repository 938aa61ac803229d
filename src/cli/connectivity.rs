//! `kubevet connections` and `kubevet reach`.

use super::{Exit, settings::SettingsArgs, terminal::Terminal};
use crate::config::Failure;

#[derive(clap::Args)]
pub struct ConnectionsArgs {
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(clap::Args)]
pub struct ReachArgs {
    #[command(flatten)]
    settings: SettingsArgs,
}

pub(super) fn connections(_args: &ConnectionsArgs, _terminal: Terminal) -> Result<Exit, Failure> {
    Err(Failure::new("connections cannot be listed yet"))
}

pub(super) fn reach(_args: &ReachArgs, _terminal: Terminal) -> Result<Exit, Failure> {
    Err(Failure::new("connections cannot be judged yet"))
}
