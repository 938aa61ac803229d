//! `kubevet explain`.

use std::io::{self, Write};

use super::{Exit, terminal::Terminal};
use crate::{
    admission::packs::{self, Pack},
    check::policies::find_pack,
    config::Failure,
    diagnostic::{Quoted, Rule, nearest},
    report::text::Paint,
};

#[derive(clap::Args)]
#[group(id = "explain")]
pub struct Args {
    /// A rule's id, as findings show it, or pack:NAME
    rule: Option<String>,
    /// Print a pack as policies and bindings that `kubectl apply` takes
    #[arg(long, requires = "rule")]
    export: bool,
}

pub(super) fn run(args: &Args, terminal: Terminal) -> Result<Exit, Failure> {
    let paint = Paint(terminal.has_colour());
    let Some(id) = args.rule.as_deref() else { return terminal.print(|out| list(paint, out)).map(|()| Exit::Clean) };
    let text = match (id.strip_prefix("pack:"), id.strip_prefix("policy/")) {
        (Some(name), _) if args.export => find_pack(name)?.export(),
        _ if args.export => {
            let failure = Failure::new(format!("only a pack can be exported, and {} is none", Quoted(id)));
            return Err(failure.with_help("write `kubevet explain pack:NAME --export`"));
        }
        (Some(name), _) => pack_page(find_pack(name)?),
        (_, Some(name)) => {
            let pack = packs::ALL.iter().find(|pack| pack.policies().any(|(policy, _)| policy == name));
            pack.map_or_else(|| Rule::Policy.page().into(), pack_page)
        }
        _ => Rule::from_id(id).ok_or_else(|| unknown(id))?.page().into(),
    };
    terminal.print(|out| out.write_all(text.as_bytes()))?;
    Ok(Exit::Clean)
}

fn pack_page(pack: &'static Pack) -> String {
    let id = format!("pack:{}", pack.name);
    let mut page = format!("# {id}\n\nSeverity: error, off by default\n\n{}\n\n", pack.summary());
    for (name, about) in pack.policies() {
        page += &format!("## policy/{name}\n\n{about}\n\n");
    }
    page + &format!("Turn it on with `--select {id}`.\n`kubevet explain {id} --export` prints it for a cluster.\n")
}

fn list(paint: Paint, out: &mut dyn Write) -> io::Result<()> {
    let width = Rule::ALL.iter().map(|rule| rule.id().len());
    let width = width.chain(packs::ALL.iter().map(|pack| "pack:".len() + pack.name.len())).max().unwrap_or(0);
    for rule in Rule::ALL {
        let level = if rule.is_on_by_default() { rule.severity().name() } else { "off" };
        let level = paint.severity(rule.severity(), &format!("{level:7}"));
        writeln!(out, "{}  {level}  {}", paint.bold(&format!("{:width$}", rule.id())), rule.summary())?;
    }
    for pack in &packs::ALL {
        let id = paint.bold(&format!("{:width$}", format!("pack:{}", pack.name)));
        writeln!(out, "{id}  {:7}  {}", "off", pack.summary())?;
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
