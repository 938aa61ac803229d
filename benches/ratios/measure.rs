//! Times whole processes against each other.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use wait4::Wait4;

/// A command to time.
#[derive(Clone)]
pub struct Job {
    words: Vec<String>,
    folder: PathBuf,
    input: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub struct Cost {
    /// The median of the rounds.
    pub time: Duration,
    pub peak_megabytes: u64,
}

impl Job {
    pub fn new(program: &[String], args: &[&str], folder: &Path) -> Job {
        let words = program.iter().cloned().chain(args.iter().map(|&arg| arg.to_owned())).collect();
        Job { words, folder: folder.to_owned(), input: None }
    }

    pub fn reading(self, input: &Path) -> Job {
        Job { input: Some(input.to_owned()), ..self }
    }

    fn run(&self) -> io::Result<Cost> {
        let input = self.input.as_ref().map(File::open).transpose()?.map_or_else(Stdio::null, Stdio::from);
        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .current_dir(&self.folder)
            .stdin(input)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let start = Instant::now();
        let usage = command.spawn()?.wait4()?;
        let time = start.elapsed();
        // A run that could not do its work would look fast.
        if !matches!(usage.status.code(), Some(0 | 1)) {
            return Err(io::Error::other(format!("`{}` ended with {}", self.words.join(" "), usage.status)));
        }
        Ok(Cost { time, peak_megabytes: usage.rusage.maxrss / 1_000_000 })
    }
}

/// Runs the jobs in turn, after one round to warm the caches, so that a change in load falls on all alike.
pub fn compare<const N: usize>(jobs: [&Job; N], rounds: usize) -> io::Result<[Cost; N]> {
    let mut costs = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for (job, costs) in jobs.iter().zip(&mut costs) {
            costs.extend(Some(job.run()?).filter(|_| round > 0));
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by_key(|cost| cost.time);
        Cost {
            time: costs[costs.len() / 2].time,
            peak_megabytes: costs.iter().map(|cost| cost.peak_megabytes).max().unwrap_or(0),
        }
    }))
}
