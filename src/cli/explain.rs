//! `kubevet explain`.

use std::io::{self, Write};

use super::{Exit, terminal::Terminal};
use crate::{
    config::Failure,
    diagnostic::{Quoted, Rule, nearest},
    report::text::Paint,
};

#[derive(clap::Args)]
#[group(id = "explain")]
pub struct Args {
    /// A rule's id, as findings show it
    rule: Option<String>,
}

pub(super) fn run(args: &Args, terminal: Terminal) -> Result<Exit, Failure> {
    let paint = Paint(terminal.has_colour());
    match args.rule.as_deref() {
        None => terminal.print(|out| list(paint, out)),
        Some(id) => {
            let rule = Rule::from_id(id).ok_or_else(|| unknown(id))?;
            terminal.print(|out| out.write_all(rule.page().as_bytes()))
        }
    }?;
    Ok(Exit::Clean)
}

fn list(paint: Paint, out: &mut dyn Write) -> io::Result<()> {
    let width = Rule::ALL.iter().map(|rule| rule.id().len()).max().unwrap_or(0);
    for rule in Rule::ALL {
        let level = if rule.is_on_by_default() { rule.severity().name() } else { "off" };
        let level = paint.severity(rule.severity(), &format!("{level:7}"));
        writeln!(out, "{}  {level}  {}", paint.bold(&format!("{:width$}", rule.id())), rule.summary())?;
    }
    Ok(())
}

fn unknown(id: &str) -> Failure {
    let help = match nearest(id, Rule::ALL.iter().map(|rule| rule.id())) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "`kubevet explain` lists the rules".to_owned(),
    };
    Failure::new(format!("{} is not a rule", Quoted(id))).with_help(help)
}
