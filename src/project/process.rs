//! Runs a renderer for a limited time, and leaves none of its processes behind.

use std::{
    env,
    io::{self, Read},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use crate::{diagnostic::Finding, source::Source};

/// What came of running a renderer.
pub enum Rendering {
    Done(Source),
    /// The renderer refused the files.
    Failed(Box<Finding>),
    /// Why it could not be run, which is no fault of the files.
    Unavailable(String),
    /// Names the renderer, and how long it had.
    Hung(String),
}

pub struct Output {
    pub succeeded: bool,
    pub stdout: Source,
    pub stderr: String,
}

/// Looks a program up in `PATH`, leaving out relative entries: they would find the repository's own programs.
pub fn find(name: &str) -> Option<PathBuf> {
    let file_name = format!("{name}{}", env::consts::EXE_SUFFIX);
    let folders = env::split_paths(&env::var_os("PATH")?).collect::<Vec<_>>();
    folders.iter().filter(|folder| folder.is_absolute()).map(|folder| folder.join(&file_name)).find(|it| it.is_file())
}

/// An error is a program that gave no verdict on the files. `name` is what users know it as.
pub fn run(name: &str, command: &mut Command, timeout: Duration) -> Result<Output, Box<Rendering>> {
    let unavailable = |reason: String| Box::new(Rendering::Unavailable(format!("`{name}` could not be run: {reason}")));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = group::spawn(command).map_err(|error| unavailable(error.to_string()))?;
    let ended = finish(&mut child, Instant::now() + timeout);
    group::end(&mut child);
    let Some((status, stdout, stderr)) = ended else {
        let seconds = timeout.as_secs_f64();
        return Err(Rendering::Hung(format!("`{name}` was ended after {seconds} s (see `render-timeout`)")).into());
    };
    let (stdout, stderr) = stdout.and_then(|it| Ok((it, stderr?.text))).map_err(|it| unavailable(it.to_string()))?;
    let is_too_old = stderr.contains("unknown flag") || stderr.contains("unknown command");
    if !status.success() && (is_too_old || matches!(status.code(), None | Some(126 | 127))) {
        return Err(unavailable(stderr.lines().next().map_or(status.to_string(), str::to_owned)));
    }
    Ok(Output { succeeded: status.success(), stdout, stderr })
}

fn finish(child: &mut Child, deadline: Instant) -> Option<(ExitStatus, io::Result<Source>, io::Result<Source>)> {
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let (stdout, stderr) = (drain(child.stdout.take()?), drain(child.stderr.take()?));
    let (stdout, stderr) = (stdout.recv_timeout(time_left()).ok()?, stderr.recv_timeout(time_left()).ok()?);
    loop {
        match child.try_wait().ok()? {
            Some(status) => return Some((status, stdout, stderr)),
            None if time_left().is_zero() => return None,
            None => thread::sleep(Duration::from_micros(300)),
        }
    }
}

fn drain(pipe: impl Read + Send + 'static) -> Receiver<io::Result<Source>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(Source::read(pipe, 0)));
    receiver
}

/// Each renderer leads a process group, so that a wrapper script ends together with what it started.
#[cfg(unix)]
mod group {
    use std::{
        io,
        os::unix::process::CommandExt,
        process::{Child, Command},
        sync::{Mutex, MutexGuard, Once, PoisonError},
        thread,
    };

    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::{
        consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM},
        iterator::Signals,
        low_level::emulate_default_handler,
    };

    fn running() -> MutexGuard<'static, Vec<Pid>> {
        static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
        RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        static WATCH: Once = Once::new();
        WATCH.call_once(end_all_on_a_signal);
        // Holding the list keeps a signal from slipping in before the child is on it.
        let mut running = running();
        let child = command.process_group(0).spawn()?;
        running.push(Pid::from_child(&child));
        Ok(child)
    }

    pub fn end(child: &mut Child) {
        let leader = Pid::from_child(child);
        let _ = kill_process_group(leader, Signal::KILL);
        running().retain(|&pid| pid != leader);
        let _ = child.wait();
    }

    fn end_all_on_a_signal() {
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT]) else { return };
        thread::spawn(move || {
            for signal in &mut signals {
                let running = running();
                for &leader in running.iter() {
                    let _ = kill_process_group(leader, Signal::KILL);
                }
                let _ = emulate_default_handler(signal);
            }
        });
    }
}

/// Here the console passes Ctrl-C on to the children itself.
#[cfg(not(unix))]
mod group {
    use std::{
        io,
        process::{Child, Command},
    };

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    pub fn end(child: &mut Child) {
        let _ = child.kill();
        let _ = child.wait();
    }
}
