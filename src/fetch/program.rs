//! Runs the user's own `git` or `helm`, which have their credentials.

use std::{
    io,
    process::{Command, Stdio},
};

pub fn missing(name: &str) -> io::Error {
    io::Error::other(format!("`{name}` is not installed"))
}

/// Refuses text from a repository that a program could take for anything but a plain argument.
pub fn plain<'t>(text: &'t str, what: &str) -> io::Result<&'t str> {
    if text.starts_with('-') || text.contains(char::is_control) {
        return Err(io::Error::other(format!("its {what} starts with `-`, or has a control character")));
    }
    Ok(text)
}

/// Gives its standard output, or the line of its standard error that says why it failed.
pub fn run(command: &mut Command) -> io::Result<String> {
    let output = command.stdin(Stdio::null()).output()?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().into());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let cause =
        said.lines().find(|line| line.starts_with("fatal:") || line.starts_with("Error:")).or(said.lines().last());
    Err(io::Error::other(cause.unwrap_or("the program failed without a word").to_owned()))
}
