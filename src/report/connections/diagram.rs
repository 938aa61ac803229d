//! Mermaid and Graphviz. Nodes are numbered, so that users' text stands only in quoted labels.

use std::io::{self, Write};

use super::{Listing, graph::Graph};
use crate::{reach::Connection, report::text::printable};

struct Shape {
    number: usize,
    lines: Vec<String>,
    is_open: bool,
    is_exposed: bool,
}

/// The shapes of each namespace, and last, under `None`, the addresses.
fn groups<'a>(listing: &Listing<'_, 'a, '_>, graph: &Graph) -> Vec<(Option<&'a str>, Vec<Shape>)> {
    let (network, exposures) = (listing.network, listing.network.exposures());
    let mut groups: Vec<(Option<&str>, Vec<Shape>)> = Vec::new();
    for (number, vertex) in graph.vertices.iter().enumerate() {
        let mut shape = Shape { number, lines: vec![vertex.name(network)], is_open: false, is_exposed: false };
        if let Some(peer) = vertex.peer() {
            let open = listing.open_sides(peer);
            (shape.is_open, shape.is_exposed) = (!open.is_empty(), !exposures[peer].is_empty());
            shape.lines.push(network.peers[peer].kind.to_owned());
            shape.lines.extend(shape.is_open.then(|| format!("not isolated: {}", open.join(", "))));
            shape.lines.extend(exposures[peer].iter().map(|through| format!("exposed: {through}")));
        }
        let namespace = vertex.peer().map(|peer| network.peers[peer].namespace);
        match groups.last_mut() {
            Some((last, shapes)) if *last == namespace => shapes.push(shape),
            _ => groups.push((namespace, vec![shape])),
        }
    }
    groups
}

fn edge_lines(connection: &Connection) -> Vec<String> {
    let (sure, unknown) = (&connection.ports.sure, connection.ports.unknown());
    let ports = [
        (!sure.is_empty()).then(|| sure.to_string()),
        (!unknown.is_empty()).then(|| format!("cannot tell: {unknown}")),
    ];
    ports.into_iter().flatten().chain(connection.caveats.iter().map(|caveat| format!("({})", caveat.id()))).collect()
}

pub(super) fn write_mermaid(listing: &Listing<'_, '_, '_>, out: &mut dyn Write) -> io::Result<()> {
    let graph = Graph::of(listing);
    writeln!(out, "flowchart LR")?;
    writeln!(out, "  classDef open fill:#fff4dd,color:#1b2330\n  classDef exposed stroke:#d6336c,stroke-width:3px")?;
    for (number, (namespace, shapes)) in groups(listing, &graph).into_iter().enumerate() {
        let Some(namespace) = namespace else {
            shapes
                .iter()
                .try_for_each(|shape| writeln!(out, "  n{}([{}])", shape.number, mermaid_label(&shape.lines)))?;
            continue;
        };
        writeln!(out, "  subgraph g{number}[{}]", mermaid_label(&[namespace.to_owned()]))?;
        shapes.iter().try_for_each(|shape| writeln!(out, "    n{}[{}]", shape.number, mermaid_label(&shape.lines)))?;
        writeln!(out, "  end")?;
        for shape in &shapes {
            for (class, _) in [("open", shape.is_open), ("exposed", shape.is_exposed)].into_iter().filter(|mark| mark.1)
            {
                writeln!(out, "  class n{} {class}", shape.number)?;
            }
        }
    }
    graph.edges.iter().try_for_each(|([from, to], connection)| {
        let arrow = if connection.ports.sure.is_empty() { "-.->" } else { "-->" };
        writeln!(out, "  n{from} {arrow}|{}| n{to}", mermaid_label(&edge_lines(connection)))
    })
}

/// Mermaid reads HTML, Markdown, icons and formulas in a label, so all but plain characters become entities.
fn mermaid_label(lines: &[String]) -> String {
    let escape = |line: &String| {
        let line = printable(line).replace(": ", "\0");
        let character = |it: char| match it {
            '\0' => ": ".to_owned(),
            // Two dollar signs start a formula even as entities, so an invisible joiner parts them.
            '$' => "#36;#8288;".to_owned(),
            _ if it.is_alphanumeric() || " -./,()".contains(it) => it.to_string(),
            _ => format!("#{};", it as u32),
        };
        line.chars().map(character).collect::<String>()
    };
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("<br>"))
}

pub(super) fn write_dot(listing: &Listing<'_, '_, '_>, out: &mut dyn Write) -> io::Result<()> {
    let graph = Graph::of(listing);
    writeln!(
        out,
        "digraph connections {{\n  graph [rankdir=LR, fontname=Helvetica, style=rounded, color=\"#8591a3\"]"
    )?;
    writeln!(out, "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, fontsize=11]")?;
    writeln!(out, "  edge [fontname=Helvetica, fontsize=9, color=\"#5d6878\"]")?;
    for (number, (namespace, shapes)) in groups(listing, &graph).into_iter().enumerate() {
        let Some(namespace) = namespace else {
            shapes.iter().try_for_each(|shape| {
                writeln!(out, "  n{} [label={}, shape=ellipse]", shape.number, dot_label(&shape.lines))
            })?;
            continue;
        };
        writeln!(out, "  subgraph cluster_{number} {{\n    label={}", dot_label(&[namespace.to_owned()]))?;
        for shape in shapes {
            let fill = if shape.is_open { ", fillcolor=\"#fff4dd\"" } else { "" };
            let border = if shape.is_exposed { ", color=\"#d6336c\", penwidth=2" } else { "" };
            writeln!(out, "    n{} [label={}{fill}{border}]", shape.number, dot_label(&shape.lines))?;
        }
        writeln!(out, "  }}")?;
    }
    for ([from, to], connection) in &graph.edges {
        let style = if connection.ports.sure.is_empty() { ", style=dashed" } else { "" };
        writeln!(out, "  n{from} -> n{to} [label={}{style}]", dot_label(&edge_lines(connection)))?;
    }
    writeln!(out, "}}")
}

fn dot_label(lines: &[String]) -> String {
    let escape = |line: &String| printable(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("\\n"))
}
