//! What `kubevet allow` says beside the policies, or in their place.

use std::io::{self, Write};

use super::answer::Answer;
use crate::{
    engine::Analysis,
    reach::{Network, Opening},
    report::text::{Paint, printable},
};

const MOST_CHANGES: usize = 10;

pub fn explain<'a>(
    opening: &Opening<'a>,
    network: &Network<'a, '_>,
    analysis: &Analysis,
    paint: Paint,
    out: &mut dyn Write,
) -> io::Result<()> {
    let lead = if network.scope.gaps.is_empty() { "" } else { "Not all manifests could be read. By the rest:\n" };
    match opening {
        Opening::Needless => writeln!(out, "{lead}The connection is allowed already, so no policy is needed."),
        Opening::Policies(_) => {
            writeln!(out, "{lead}Checked: this opens the connection, and opens or closes no other.")
        }
        Opening::Overruled(case) => {
            let title = match case.connects {
                None => "It cannot be told whether a NetworkPolicy would open this connection.",
                _ => "No NetworkPolicy can open this connection: what denies it has to change.",
            };
            writeln!(out, "{}\n", paint.bold(title))?;
            Answer::of_case(network, case, analysis).write_text(paint, out)
        }
        Opening::TooWide(changes) => {
            writeln!(out, "{}", paint.bold("No NetworkPolicy opens just this connection. The smallest would also:"))?;
            for change in changes.iter().take(MOST_CHANGES) {
                let sorts = [("open", &change.opened), ("close", &change.closed), ("perhaps change", &change.unknown)];
                for (verb, ports) in sorts.into_iter().filter(|(_, ports)| !ports.is_empty()) {
                    writeln!(out, "  {verb} {} -> {}  {ports}", printable(&change.from), printable(&change.to))?;
                }
            }
            if changes.len() > MOST_CHANGES {
                writeln!(out, "  and change {} more", changes.len() - MOST_CHANGES)?;
            }
            let help = match changes.iter().any(|change| !change.closed.is_empty()) {
                true => {
                    "a NetworkPolicy would isolate a pod that none does now: change the rule that `kubevet reach` shows"
                }
                false => {
                    "labels do not tell these peers apart: give the workload a label of its own, or name pods by theirs"
                }
            };
            writeln!(out, "{} {help}", paint.bold("help:"))
        }
    }
}
