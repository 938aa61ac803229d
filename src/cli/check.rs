//! `kubevet check`.

use std::{
    io::{BufWriter, Read},
    path::PathBuf,
};

use clap::{
    ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};

use super::{
    Exit, fix, inputs::Inputs, progress, settings::SettingsArgs, since::SinceArgs, targets, terminal::Terminal,
};
use crate::{
    config::{Failure, Flags, Settings},
    diagnostic::{Safety, Severity},
    engine::{Outcome, Request},
    findings,
    report::{
        self, Format, Report, job_summary, summary,
        text::{counted, printable},
    },
    source::{MAX_FILE_BYTES, Source},
};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to check; `-` is standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read standard input as if it were this file
    #[arg(long, value_name = "FILE")]
    stdin_filename: Option<PathBuf>,
    /// The files are server-side-apply patches, which may leave fields out
    #[arg(long)]
    patch: bool,

    /// The rules to run: ids, policy/NAME, pack:NAME, `default` or `all`
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Rules")]
    select: Vec<String>,
    /// The rules to turn off
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Rules")]
    ignore: Vec<String>,
    /// The lowest severity that fails the run [default: error]
    #[arg(long, value_name = "LEVEL", value_parser = failing_levels(), help_heading = "Rules")]
    fail_on: Option<Severity>,
    /// Exit 0 despite findings, for tools that take any other code as a crash
    #[arg(long, help_heading = "Rules")]
    exit_zero: bool,
    /// Fail if an object's kind has no schema
    #[arg(long, help_heading = "Rules")]
    require_schemas: bool,
    /// Report only the findings that this baseline does not hold
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    baseline: Option<PathBuf>,
    /// Record the findings as a baseline instead of reporting them
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    write_baseline: Option<PathBuf>,

    /// Apply the safe fixes. Standard input is written, fixed, to standard output
    #[arg(long, conflicts_with = "write_baseline", help_heading = "Fixes")]
    fix: bool,
    /// Show the fixes as a diff and write nothing; exits 1 if there are any
    #[arg(long, conflicts_with_all = ["write_baseline", "format", "output"], help_heading = "Fixes")]
    diff: bool,
    /// With --fix or --diff, include the fixes that guess or change behaviour
    #[arg(long, help_heading = "Fixes")]
    unsafe_fixes: bool,

    /// The format of the report on standard output
    #[arg(long, default_value = "pretty", help_heading = "Output")]
    format: Format,
    /// Also write a report to a file, such as sarif=kubevet.sarif (repeatable)
    #[arg(long, value_name = "FORMAT=FILE", value_parser = parse_output, help_heading = "Output")]
    output: Vec<(Format, PathBuf)>,
    /// Name everything that was skipped, and why
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,

    #[command(flatten)]
    since: SinceArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

fn failing_levels() -> impl TypedValueParser<Value = Severity> {
    let level = |name: String| if name == "warning" { Severity::Warning } else { Severity::Error };
    PossibleValuesParser::new(["error", "warning"]).map(level)
}

fn parse_output(argument: &str) -> Result<(Format, PathBuf), String> {
    let parts = argument.split_once('=').filter(|(_, file)| !file.is_empty());
    parts.and_then(|(format, file)| Some((Format::from_str(format, false).ok()?, file.into()))).ok_or_else(|| {
        let names =
            Format::value_variants().iter().filter_map(|it| Some(it.to_possible_value()?.get_name().to_owned()));
        format!("write FORMAT=FILE, with one of these formats: {}", names.collect::<Vec<_>>().join(", "))
    })
}

pub(super) fn run(args: &Args, terminal: Terminal) -> Result<Exit, Failure> {
    check(args, terminal).map(|exit| if args.exit_zero && exit == Exit::Findings { Exit::Clean } else { exit })
}

fn check(args: &Args, terminal: Terminal) -> Result<Exit, Failure> {
    let flags = Flags {
        select: args.select.clone(),
        ignore: args.ignore.clone(),
        fail_on: args.fail_on,
        baseline: args.baseline.clone(),
        patch: args.patch,
        ..args.settings.flags()
    };
    let settings = Settings::load(&flags)?;
    let baseline = args.write_baseline.as_ref().map(|path| settings.absolute(path));
    targets::check(baseline.as_deref(), args.output.iter().map(|(_, path)| path.as_path()), &settings)?;
    let safety = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    if args.fix && !args.diff {
        return run_fixing(args, &settings, &flags, safety, terminal);
    }
    let inputs = Inputs::read(&args.paths, args.stdin_filename.as_deref(), &settings)?;
    let request =
        Request { stdin: inputs.stdin.as_ref(), wants_doubts: args.verbose, ..Request::new(&settings, &inputs.paths) };
    if args.diff {
        return fix::show(request, safety, terminal);
    }
    let paths = &inputs.widened(&settings, &flags);
    // A finding about an update is gone with the next commit, so a baseline has no use for it.
    let commit = args.since.commit(&inputs, &settings).filter(|_| args.write_baseline.is_none());
    let since = commit.as_ref();
    let outcome = std::thread::scope(|scope| {
        // If no thread is to be had, the commit is read when it is needed.
        let _ = since.map(|commit| std::thread::Builder::new().spawn_scoped(scope, || _ = commit.get()));
        progress::run(Request { paths, since, wants_every_finding: args.write_baseline.is_some(), ..request })
    })?;
    args.since.settle(since, terminal)?;
    let exit = match &args.write_baseline {
        Some(path) if !outcome.summary.is_incomplete() => {
            let recorded =
                counted(findings::write_baseline(&outcome.findings, &outcome.sources, &settings, path)?, "finding");
            terminal.remark(|out| writeln!(out, "Recorded {recorded} in {}.", printable(&path.to_string_lossy())));
            Exit::Clean
        }
        _ => conclude(args, &settings, &outcome, 0, terminal)?,
    };
    // The process ends here, and freeing a large run takes time.
    std::mem::forget(outcome);
    Ok(exit)
}

fn run_fixing(
    args: &Args,
    settings: &Settings,
    flags: &Flags,
    safety: Safety,
    terminal: Terminal,
) -> Result<Exit, Failure> {
    // An editor replaces its buffer with our output, so text that has no fix goes back byte for byte.
    let mut given = Vec::new();
    let inputs = Inputs::read_with(&args.paths, args.stdin_filename.as_deref(), |stdin| {
        stdin.take(MAX_FILE_BYTES + 1).read_to_end(&mut given)?;
        Source::read(&*given, given.len() as u64)
    })?;
    let request =
        Request { stdin: inputs.stdin.as_ref(), wants_doubts: args.verbose, ..Request::new(settings, &inputs.paths) };
    let commit = args.since.commit(&inputs, settings);
    let fixed =
        fix::apply(Request { since: commit.as_ref(), ..request }, &inputs.widened(settings, flags), safety, terminal)?;
    terminal.print(|out| out.write_all(fixed.stdin.as_ref().unwrap_or(&given)))?;
    args.since.settle(commit.as_ref(), terminal)?;
    let terminal = if inputs.stdin.is_some() { terminal.diverted() } else { terminal };
    let exit = conclude(args, settings, &fixed.outcome, fixed.count, terminal)?;
    fixed.failures.iter().for_each(|failure| terminal.complain(&Failure::new(failure)));
    Ok(if fixed.failures.is_empty() { exit } else { Exit::NoVerdict })
}

/// Writes every report, and gives the verdict.
fn conclude(
    args: &Args,
    settings: &Settings,
    outcome: &Outcome,
    fixed: usize,
    terminal: Terminal,
) -> Result<Exit, Failure> {
    let report = |colour| {
        let mut report = Report::new(outcome, colour);
        (report.fixed, report.is_verbose, report.fail_on) = (fixed, args.verbose, settings.fail_on);
        report
    };
    terminal.print(|out| report(terminal.has_colour()).write(args.format, out))?;
    let has_summary =
        args.format == Format::Pretty || args.format == Format::Json && !args.verbose && outcome.summary.files > 0;
    if !has_summary {
        terminal.remark(|out| summary::write(&report(terminal.errors_have_colour()), out));
    }
    if args.format == Format::Github
        && let Err(error) = job_summary::append(&report(false))
    {
        // The log has every finding, so the verdict stands.
        terminal.remark(|out| writeln!(out, "Cannot write the job's summary: {error}"));
    }

    let mut failures: Vec<String> = report::failures(&outcome.summary).collect();
    for (format, path) in &args.output {
        let written = targets::create(path).and_then(|file| report(false).write(*format, &mut BufWriter::new(file)));
        failures.extend(written.err().map(|error| format!("cannot write {}: {error}", path.display())));
    }
    failures.iter().for_each(|failure| terminal.complain(&Failure::new(failure)));
    let lacks_schemas = args.require_schemas && outcome.summary.objects_without_schema() > 0;
    if lacks_schemas {
        let objects = counted(outcome.summary.objects_without_schema(), "object");
        terminal.complain(&Failure::new(format!("--require-schemas is set, and there is no schema for {objects}")));
    }
    Ok(if outcome.summary.is_incomplete() || !failures.is_empty() {
        Exit::NoVerdict
    } else if lacks_schemas || outcome.is_failing {
        Exit::Findings
    } else {
        Exit::Clean
    })
}
