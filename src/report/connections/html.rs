//! One page that holds its data, style and script.

use std::{
    collections::BTreeSet,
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
    disclosure::remark,
    model::networking::Direction,
    reach::{Bounds, Caveat, Caveats, Node},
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
    embedded!("src/report/connections/page/addresses.js"),
    embedded!("src/report/connections/page/filter.js"),
    embedded!("src/report/connections/page/layout.js"),
    embedded!("src/report/connections/page/map.js"),
    embedded!("src/report/connections/page/matrix.js"),
    embedded!("src/report/connections/page/camera.js"),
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
    let reasons = reasons
        .items
        .iter()
        .map(|it| json!({"text": remark(&it.text), "excerpt": it.place.map(|place| places.number((place, it.peer)))}));
    let reasons: Vec<Value> = reasons.collect();
    let snippets = Snippets::new(sources, false);
    let mut origins: Vec<Place> = network.peers.iter().map(|peer| network.workload(peer.pods[0]).id.place).collect();
    listing
        .analysis
        .relocate(places.items.iter_mut().flat_map(|(place, peer)| peer.iter_mut().chain([place])).chain(&mut origins));
    let facts = PeerFacts { exposures: network.exposures(), services: network.service_names(), origins };
    let unlisted = network.peers.iter().zip(listing.focus).filter(|(_, is_listed)| !**is_listed);
    json!({
        "scope": network.scope.name,
        "notes": network.warnings(),
        "summary": network.gap_summary().map_or("Warnings about these manifests".to_owned(), |it| format!("Some {it}")),
        "workloads": {"listed": listing.peers().count(), "all": network.peers.len()},
        "partialNamespaces": unlisted.map(|(peer, _)| peer.namespace).collect::<BTreeSet<_>>(),
        "nodes": graph.vertices.iter().map(|&vertex| node(listing, vertex, &facts)).collect::<Vec<_>>(),
        "edges": edges,
        "details": details.items.iter().map(detail).collect::<Vec<_>>(),
        "reasons": reasons,
        "excerpts": places.items.iter().map(|&(place, peer)| Excerpt::at(place, peer, sources, &snippets)).collect::<Vec<_>>(),
    })
}

/// For each peer.
struct PeerFacts<'a> {
    exposures: Vec<Vec<String>>,
    services: Vec<Vec<&'a str>>,
    origins: Vec<Place>,
}

/// A node is partial if the page may lack some of its connections.
fn node(
    listing: &Listing<'_, '_, '_>,
    vertex: Vertex,
    PeerFacts { exposures, services, origins }: &PeerFacts<'_>,
) -> Value {
    let network = listing.network;
    let Some(at) = vertex.peer() else {
        let name = vertex.name(network);
        let (kind, ranges) = match vertex {
            Vertex::Named(Node::Name(_)) => ("name", Vec::new()),
            Vertex::Named(_) => ("host", Vec::new()),
            Vertex::Anywhere => ("range", vec!["0.0.0.0/0", "::/0"]),
            _ => ("range", vec![&*name]),
        };
        return json!({
            "id": if ranges.is_empty() { name.clone() } else { ranges.join(",") },
            "name": name,
            "namespace": null,
            "kind": kind,
            "ranges": ranges,
            "partial": listing.focus.contains(&false),
            "labels": [], "open": [], "exposed": [], "notes": [],
        });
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
        "ranges": [],
        "partial": !listing.focus[at],
        "services": services[at],
        "at": format!("{}:{line}", portable(&sources.path(place.file))),
        "labels": workload.labels.iter().map(|(key, value)| format!("{key}={}", value.unwrap_or("?"))).collect::<Vec<_>>(),
        "open": listing.open_sides(at),
        "exposed": exposures[at],
        "notes": Vec::from_iter(network.is_on_host_network(at).then(|| network.host_caveat().text())),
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
