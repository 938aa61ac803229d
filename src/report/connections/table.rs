//! The connections as lines of text, or as a Markdown table.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::Listing;
use crate::{
    reach::{Caveat, Caveats, Connection, Node, Ports},
    report::text::{counted, printable},
};

/// A longer name pushes its own line out of the columns.
const WIDEST: usize = 48;

pub(super) fn write_text(listing: &Listing<'_, '_, '_>, out: &mut dyn Write) -> io::Result<()> {
    let (network, paint) = (listing.network, listing.paint);
    let names: Vec<_> = network.peers.iter().map(|peer| printable(&peer.id)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp(15, WIDEST);
    let names: Vec<String> = names.iter().map(|name| format!("{name:width$}")).collect();
    let write_node = |out: &mut dyn Write, node| match node {
        Node::Peer(peer) => out.write_all(names[peer].as_bytes()),
        _ => out.write_all(
            paint.with(Style::new().dimmed(), &format!("{:width$}", printable(&network.name(node)))).as_bytes(),
        ),
    };
    let mut totals = Totals::default();
    // Neighbouring lines mostly have the same ports.
    let (mut last_ports, mut ports_text) = (Ports::default(), String::new());
    for connection in listing.connections() {
        write_node(out, connection.from)?;
        out.write_all(b" -> ")?;
        write_node(out, connection.to)?;
        if !connection.ports.sure.is_empty() {
            if connection.ports.sure != last_ports {
                (last_ports, ports_text) = (connection.ports.sure.clone(), format!("  {}", connection.ports.sure));
            }
            out.write_all(ports_text.as_bytes())?;
        }
        if connection.ports.sure != connection.ports.possible {
            let unknown = format!("cannot tell: {}", connection.ports.unknown());
            write!(out, "  {}", paint.with(AnsiColor::Magenta.on_default(), &unknown))?;
        }
        writeln!(out, "{}", markers(connection.caveats))?;
        totals.add(&connection);
    }
    for (title, rows) in marks(listing).into_iter().filter(|(_, rows)| !rows.is_empty()) {
        writeln!(out, "\n{}", paint.bold(title))?;
        rows.iter().try_for_each(|(peer, text)| writeln!(out, "  {}  {}", names[*peer], printable(text)))?;
    }
    writeln!(out)?;
    footnotes(totals.caveats).try_for_each(|note| writeln!(out, "{note}"))?;
    writeln!(out, "{}", printable(&totals.sentence(listing)))
}

pub(super) fn write_markdown(listing: &Listing<'_, '_, '_>, out: &mut dyn Write) -> io::Result<()> {
    let network = listing.network;
    writeln!(out, "| From | To | Ports |\n|---|---|---|")?;
    let mut totals = Totals::default();
    for connection in listing.connections() {
        let [from, to] = [connection.from, connection.to].map(|node| code(&network.name(node)));
        let unknown = Some(connection.ports.unknown()).filter(|ports| !ports.is_empty());
        let unknown = unknown.map_or(String::new(), |ports| format!(" *cannot tell: {ports}*"));
        writeln!(out, "| {from} | {to} | {}{unknown}{} |", connection.ports.sure, markers(connection.caveats))?;
        totals.add(&connection);
    }
    for (title, rows) in marks(listing).into_iter().filter(|(_, rows)| !rows.is_empty()) {
        writeln!(out, "\n**{title}**\n")?;
        rows.iter()
            .try_for_each(|(peer, text)| writeln!(out, "- {}: {}", code(&network.peers[*peer].id), code(text)))?;
    }
    footnotes(totals.caveats).try_for_each(|note| writeln!(out, "\n{note}"))
}

fn marks(listing: &Listing<'_, '_, '_>) -> [(&'static str, Vec<(usize, String)>); 3] {
    let exposures = listing.network.exposures();
    let rows = |text: &dyn Fn(usize) -> String| {
        listing.peers().map(|peer| (peer, text(peer))).filter(|row| !row.1.is_empty()).collect()
    };
    let on_host = |peer| {
        if listing.network.is_on_host_network(peer) { "the network plugin may ignore policies for it" } else { "" }
    };
    [
        ("Not isolated by any policy", rows(&|peer| listing.open_sides(peer).join(" and "))),
        ("Exposed", rows(&|peer| exposures[peer].join(", "))),
        ("On the host's network", rows(&|peer| on_host(peer).to_owned())),
    ]
}

#[derive(Default)]
struct Totals {
    allowed: usize,
    unknown: usize,
    caveats: Caveats,
}

impl Totals {
    fn add(&mut self, connection: &Connection) {
        self.allowed += usize::from(!connection.ports.sure.is_empty());
        self.unknown += usize::from(connection.ports.sure != connection.ports.possible);
        self.caveats = self.caveats.and(connection.caveats);
    }

    fn sentence(&self, listing: &Listing<'_, '_, '_>) -> String {
        let (connections, workloads) =
            (counted(self.allowed, "connection"), counted(listing.peers().count(), "workload"));
        let mut sentence = format!("{connections} for {workloads}.");
        if self.unknown > 0 {
            sentence += &format!(" {} cannot be told: `kubevet reach FROM TO` says why.", self.unknown);
        }
        sentence
    }
}

/// What stands beside an answer, and refers to one of the footnotes.
pub(super) fn markers(caveats: Caveats) -> String {
    caveats.iter().map(|caveat| format!("  ({})", caveat.id())).collect()
}

pub(super) fn footnotes(caveats: Caveats) -> impl Iterator<Item = String> {
    caveats.iter().map(|caveat: Caveat| format!("({}) {}", caveat.id(), caveat.text()))
}

/// A code span that its text cannot end, nor the table cell around it.
pub fn code(text: &str) -> String {
    format!("`{}`", printable(text).replace('\\', "\\\\").replace('`', "\\u{60}").replace('|', "\\u{7c}"))
}
