//! Real charts, and the loop of `helm template` and a peer that would check their defaults.

use std::io;

use crate::{Bench, measure::Job};

impl Bench {
    pub(crate) fn charts(&self) -> io::Result<()> {
        // One pipe runs on each core. The peer may find faults, so only a Helm that cannot run stops the case.
        let cores = std::thread::available_parallelism()?;
        let script = format!(
            "helm version || exit 2; printf '%s\\n' */ | xargs -P {cores} -I DIR sh -c 'helm template DIR | \"$@\" -; :' sh \"$@\""
        );
        let shell = ["sh", "-c", &script, "sh"].map(str::to_owned);
        let theirs = Job::new(&[&shell, &self.peer[..]].concat(), &[], &self.charts);
        self.against_peer("charts, after helm template", &self.kubevet(&["check", "."], &self.charts), &theirs)
    }
}
