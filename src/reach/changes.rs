//! The connections that differ between two states of a scope.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{AddressRange, Addresses, Bounds, Caveats, Connection, Network, Node, Ports, ranges::Point};
use crate::model::networking::Direction;

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub from: String,
    pub to: String,
    pub opened: Ports,
    pub closed: Ports,
    /// Could not be told before, or cannot be now.
    pub unknown: Ports,
    pub caveats: Caveats,
}

/// A network, and its peers in focus.
type State<'n, 'a, 'i> = (&'n Network<'a, 'i>, &'n [bool]);

pub fn changes(before: State<'_, '_, '_>, after: State<'_, '_, '_>) -> Vec<Change> {
    let ids = before.0.peers.iter().map(|peer| &peer.id[..]).zip(0..).map(|(id, at)| (id, 0, at));
    let ids = ids.chain(after.0.peers.iter().map(|peer| &peer.id[..]).zip(0..).map(|(id, at)| (id, 1, at)));
    let mut positions = BTreeMap::<&str, [Option<usize>; 2]>::new();
    ids.for_each(|(id, state, at)| positions.entry(id).or_default()[state] = Some(at));
    let of_peer = |(id, [old, new]): (&str, [Option<usize>; 2])| {
        let by_name = named_changes(id, in_focus(before, old), in_focus(after, new));
        let old = old.map_or_else(Vec::new, |peer| before.0.connections_of(peer, before.1));
        let new = new.map_or_else(Vec::new, |peer| after.0.connections_of(peer, after.1));
        let mut targets = BTreeMap::<&str, [Option<&Connection>; 2]>::new();
        for (state, (peers, connections)) in
            [(&before.0.peers[..], &old), (&after.0.peers[..], &new)].into_iter().enumerate()
        {
            for connection in connections {
                if let (Node::Peer(_), Node::Peer(target)) = (connection.from, connection.to) {
                    targets.entry(&peers[target].id).or_default()[state] = Some(connection);
                }
            }
        }
        let named = |from: String, to: String, change| Change { from, to, ..change };
        let incoming = outside([&old, &new], |it| it.from).map(|(range, it)| named(range.to_string(), id.into(), it));
        // The connections to twins share their ports, and are compared once.
        let mut compared = FxHashMap::default();
        let inside = targets.into_iter().filter_map(|(to, pair)| {
            let shared = pair.map(|state| state.map(|connection| Arc::as_ptr(&connection.ports)));
            let change = compared.entry(shared).or_insert_with(|| difference(pair)).clone()?;
            Some(named(id.into(), to.into(), change))
        });
        let outgoing = outside([&old, &new], |it| it.to).map(|(range, it)| named(id.into(), range.to_string(), it));
        incoming.chain(inside).chain(outgoing).chain(by_name).collect::<Vec<_>>()
    };
    positions.into_par_iter().flat_map_iter(of_peer).collect()
}

/// A network, and a peer of it.
type Held<'n, 'a, 'i> = Option<(&'n Network<'a, 'i>, usize)>;
/// A DNS name or a host by its text, since the states number their names apart.
type Named = (String, Option<Node>);

fn in_focus<'n, 'a, 'i>((network, focus): State<'n, 'a, 'i>, peer: Option<usize>) -> Held<'n, 'a, 'i> {
    Some(network).zip(peer.filter(|&peer| focus[peer]))
}

/// The changes with the DNS names and hosts that the peer's rules ask for in either state.
fn named_changes(id: &str, before: Held<'_, '_, '_>, after: Held<'_, '_, '_>) -> Vec<Change> {
    let mut found = Vec::new();
    for direction in Direction::BOTH {
        let mut asked = BTreeMap::<Named, Ports>::new();
        let mut ask = |state: Held<'_, '_, '_>| {
            let Some((network, peer)) = state else { return };
            for (node, ports) in network.named_peers(peer, direction) {
                let host = Some(node).filter(|node| matches!(node, Node::Host(_)));
                asked.entry((network.name(node).into_owned(), host)).or_default().add(&ports);
            }
        };
        ask(before);
        ask(after);
        for ((name, host), ports) in asked {
            let judge = |state: Held<'_, '_, '_>| {
                let (network, peer) = state?;
                network.with_named(
                    peer,
                    direction,
                    host.unwrap_or_else(|| Node::Name(network.names.number(&name))),
                    &ports,
                )
            };
            let change = difference([judge(before).as_ref(), judge(after).as_ref()]);
            let (from, to) = if direction == Direction::Egress { (id.into(), name) } else { (name, id.into()) };
            found.extend(change.map(|change| Change { from, to, ..change }));
        }
    }
    found
}

fn difference([old, new]: [Option<&Connection>; 2]) -> Option<Change> {
    let nothing = Bounds::default();
    let (before, after) = (old.map_or(&nothing, |it| &*it.ports), new.map_or(&nothing, |it| &*it.ports));
    (before != after).then(|| Change {
        opened: after.sure.minus(&before.possible),
        closed: before.sure.minus(&after.possible),
        unknown: before.unknown().minus(&after.unknown()).union(&after.unknown().minus(&before.unknown())),
        caveats: old.into_iter().chain(new).fold(Caveats::default(), |sum, it| sum.and(it.caveats)),
        ..Change::default()
    })
}

/// The changes among the connections whose `end` is a range, however each state cuts the addresses.
fn outside(
    states: [&[Connection]; 2],
    end: fn(&Connection) -> Node,
) -> impl Iterator<Item = (AddressRange, Change)> + use<> {
    let ranged = states.map(|connections| {
        let range = |it| if let Node::Outside(range) = end(it) { Some((range, it)) } else { None };
        connections.iter().filter_map(range).collect::<Vec<_>>()
    });
    let edges: BTreeSet<Addresses> = ranged.iter().flatten().map(|(range, _)| range.addresses()).collect();
    let mut found: Vec<(AddressRange, Change)> = Vec::new();
    for piece in Addresses::all().cut(&edges) {
        let holder = |state: usize| {
            let (range, connection) = ranged[state].get(ranged[state].partition_point(|it| it.0.last < piece.first))?;
            (range.first <= piece.first).then_some(*connection)
        };
        let Some(next) = difference([holder(0), holder(1)]) else { continue };
        let is_same =
            |last: &Change| (&last.opened, &last.closed, &last.unknown) == (&next.opened, &next.closed, &next.unknown);
        match found.last_mut() {
            Some((range, last)) if range.last.after() == Some(piece.first) && is_same(last) => {
                range.last = piece.last;
                last.caveats = last.caveats.and(next.caveats);
            }
            _ => found.push((piece, next)),
        }
    }
    found.into_iter()
}
