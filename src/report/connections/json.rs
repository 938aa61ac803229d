//! The connections as JSON. It is written as it is found, one connection to a line.

use std::io::{self, Write};

use serde::Serialize;

use super::Listing;
use crate::{
    model::networking::Direction,
    reach::{Caveat, Caveats, Ports},
};

#[derive(Serialize)]
pub(super) struct Edge<'a> {
    from: &'a str,
    to: &'a str,
    ports: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Note>,
}

#[derive(Serialize)]
struct Note {
    id: &'static str,
    message: &'static str,
}

#[derive(Serialize)]
struct Workload<'a> {
    name: &'a str,
    ingress_isolated: bool,
    egress_isolated: bool,
    exposed_by: &'a [String],
    host_network: bool,
}

impl<'a> Edge<'a> {
    /// `None` for no ports.
    pub fn new(from: &'a str, to: &'a str, ports: &Ports, caveats: Caveats) -> Option<Edge<'a>> {
        (!ports.is_empty()).then(|| Edge { from, to, ports: ports.to_string(), notes: notes(caveats) })
    }
}

fn notes(caveats: Caveats) -> Vec<Note> {
    caveats.iter().map(|caveat: Caveat| Note { id: caveat.id(), message: caveat.text() }).collect()
}

pub(super) fn write(listing: &Listing<'_, '_, '_>, out: &mut dyn Write) -> io::Result<()> {
    let network = listing.network;
    let (mut allowed, mut unknown, mut workloads) = (Items::default(), Items::default(), Items::default());
    write!(out, "{{\"version\": 1, \"scope\": {},\n\"connections\": [", serde_json::to_string(&network.scope.name)?)?;
    for connection in listing.connections() {
        let (from, to) = (network.name(connection.from), network.name(connection.to));
        for (items, ports) in [(&mut allowed, &connection.ports.sure), (&mut unknown, &connection.ports.unknown())] {
            Edge::new(&from, &to, ports, connection.caveats).iter().try_for_each(|edge| items.push(edge))?;
        }
        out.write_all(&allowed.text)?;
        allowed.text.clear();
    }
    let exposures = network.exposures();
    for peer in listing.peers() {
        workloads.push(&Workload {
            name: &network.peers[peer].id,
            ingress_isolated: !network.is_open(peer, Direction::Ingress),
            egress_isolated: !network.is_open(peer, Direction::Egress),
            exposed_by: &exposures[peer],
            host_network: network.is_on_host_network(peer),
        })?;
    }
    for (key, items) in [("unknown", unknown), ("workloads", workloads)] {
        write!(out, "],\n\"{key}\": [")?;
        out.write_all(&items.text)?;
    }
    writeln!(out, "],\n\"warnings\": {}}}", serde_json::to_string(&network.warnings())?)
}

/// The inside of an array.
#[derive(Default)]
struct Items {
    text: Vec<u8>,
    has_item: bool,
}

impl Items {
    fn push(&mut self, item: &impl Serialize) -> serde_json::Result<()> {
        self.text.extend_from_slice(if std::mem::replace(&mut self.has_item, true) { b",\n " } else { b"\n " });
        serde_json::to_writer(&mut self.text, item)
    }
}
