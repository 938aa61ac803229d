//! One page that holds its data, style and script.

use std::{
    hash::Hash,
    io::{self, Write},
    sync::Arc,
};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Listing,
    excerpt::Excerpt,
    graph::{Graph, Vertex},
};
use crate::{
    catalog::embedded,
    model::networking::Direction,
    reach::{Bounds, Caveat, Caveats},
    report::{snippet::Snippets, text::portable},
    source::Place,
};

/// A browser cannot show more.
const MOST_CONNECTIONS: usize = 300_000;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Who can reach whom</title>"#;
const STYLE: &str = embedded!("src/report/connections/page/style.css");
const BODY: &str = embedded!("src/report/connections/page/body.html");
const SCRIPT: &str = concat!(
    embedded!("src/report/connections/page/graph.js"),
    embedded!("src/report/connections/page/layout.js"),
    embedded!("src/report/connections/page/views.js"),
    embedded!("src/report/connections/page/panel.js"),
    embedded!("src/report/connections/page/app.js"),
);

/// What a connection shows beside its ends. Many share one.
#[derive(Serialize)]
struct Detail {
    ports: String,
    unknown: String,
    notes: Vec<&'static str>,
}

/// Says why the listing cannot be a page, if it cannot.
pub fn refusal(listing: &Listing<'_, '_, '_>) -> Option<String> {
    listing
        .connections()
        .nth(MOST_CONNECTIONS)
        .map(|_| format!("a page cannot show more than {MOST_CONNECTIONS} connections"))
}

pub(super) fn write(listing: &Listing<'_, '_, '_>, out: &mut dyn Write) -> io::Result<()> {
    // With no `<` in it, the data can neither end its element nor open a comment.
    let data = data(listing).to_string().replace('<', "\\u003c");
    writeln!(
        out,
        "{HEAD}\n<style>\n{STYLE}</style>\n<body>\n{BODY}<script id=\"data\" type=\"application/json\">{data}</script>"
    )?;
    writeln!(out, "<script>\n\"use strict\";\n{SCRIPT}</script>")
}

fn data(listing: &Listing<'_, '_, '_>) -> Value {
    let (network, sources, graph) = (listing.network, listing.analysis.sources(), Graph::of(listing));
    let (mut details, mut reasons, mut places) = (Table::default(), Table::default(), Table::default());
    let mut edges = Vec::new();
    for batch in graph.edges.chunks(4096) {
        let explained =
            batch.par_iter().map(|(_, it)| [Direction::Egress, Direction::Ingress].map(|way| network.reasons(it, way)));
        for (([from, to], connection), sides) in batch.iter().zip(explained.collect::<Vec<_>>()) {
            let [egress, ingress] = sides.map(|side| side.into_iter().map(|it| reasons.number(it)).collect::<Vec<_>>());
            let detail = details.number((&connection.ports, connection.caveats));
            edges.push((from, to, detail, egress, ingress));
        }
    }
    let detail = |&(ports, caveats): &(&Arc<Bounds>, Caveats)| Detail {
        ports: ports.sure.to_string(),
        unknown: ports.unknown().to_string(),
        notes: caveats.iter().map(Caveat::text).collect(),
    };
    let reasons =
        reasons.items.iter().map(|it| json!({"text": it.text, "excerpt": it.place.map(|place| places.number(place))}));
    let reasons: Vec<Value> = reasons.collect();
    let snippets = Snippets::new(sources, false);
    let mut origins: Vec<Place> = network.peers.iter().map(|peer| network.workload(peer.pods[0]).id.place).collect();
    listing.analysis.relocate(places.items.iter_mut().chain(&mut origins));
    let exposures = network.exposures();
    json!({
        "scope": network.scope.name,
        "notes": network.warnings(),
        "nodes": graph.vertices.iter().map(|&vertex| node(listing, vertex, &exposures, &origins)).collect::<Vec<_>>(),
        "edges": edges,
        "details": details.items.iter().map(detail).collect::<Vec<_>>(),
        "reasons": reasons,
        "excerpts": places.items.iter().map(|&place| Excerpt::at(place, sources, &snippets)).collect::<Vec<_>>(),
    })
}

fn node(listing: &Listing<'_, '_, '_>, vertex: Vertex, exposures: &[Vec<String>], origins: &[Place]) -> Value {
    let network = listing.network;
    let Some(at) = vertex.peer() else {
        let name = vertex.name(network);
        return json!({"id": name, "name": name, "namespace": null, "labels": [], "open": [], "exposed": [], "notes": []});
    };
    let peer = &network.peers[at];
    let workload = network.workload(peer.pods[0]);
    let (sources, place) = (listing.analysis.sources(), origins[at]);
    let line = sources.get(place.file).position(place.span.start).line;
    json!({
        "id": peer.id,
        "name": peer.name,
        "namespace": peer.namespace,
        "kind": peer.kind,
        "at": format!("{}:{line}", portable(&sources.path(place.file))),
        "labels": workload.labels.iter().map(|(key, value)| format!("{key}={}", value.unwrap_or("?"))).collect::<Vec<_>>(),
        "open": listing.open_sides(at),
        "exposed": exposures[at],
        "notes": Vec::from_iter(network.is_on_host_network(at).then(|| Caveat::HostNetwork.text())),
    })
}

/// Numbers each distinct item.
struct Table<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}
