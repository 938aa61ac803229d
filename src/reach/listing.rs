//! Every connection of a scope.

use std::sync::Arc;

use rayon::prelude::*;

use super::{AddressRange, Bounds, Caveat, Caveats, Network, Ports, decide::End, policies::Host, ranges::Point};
use crate::model::networking::Direction;

/// Sources are judged this many at a time, so that a cluster with no policies is not held in memory.
const BATCH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    Peer(usize),
    Outside(AddressRange),
    Host(Host),
    /// The number of a DNS name or pattern.
    Name(u32),
}

/// A pair for which something may be allowed.
#[derive(Clone, Debug)]
pub struct Connection {
    pub from: Node,
    pub to: Node,
    /// Shared with the connections from the same source to the twins of `to`.
    pub ports: Arc<Bounds>,
    pub caveats: Caveats,
}

impl Network<'_, '_> {
    /// The connections with an end among the peers that `focus` marks, in the order of the peers.
    pub fn connections<'n>(&'n self, focus: &'n [bool]) -> impl Iterator<Item = Connection> + 'n {
        let batch = move |start: usize| {
            let peers = (start..self.peers.len().min(start + BATCH)).into_par_iter();
            peers.map(|peer| self.connections_of(peer, focus)).collect::<Vec<_>>()
        };
        (0..self.peers.len()).step_by(BATCH).flat_map(batch).flatten()
    }

    /// From outside to the peer, then from the peer to other peers, then from the peer to the outside.
    pub(super) fn connections_of(&self, peer: usize, focus: &[bool]) -> Vec<Connection> {
        let candidates = self.candidates(peer).into_iter().flatten().map(|&target| target as usize);
        let mut targets: Vec<usize> =
            candidates.filter(|&target| target != peer && (focus[peer] || focus[target])).collect();
        targets.sort_unstable();
        targets.dedup();
        let outside = |direction| {
            let named = || self.named_peers(peer, direction).into_iter();
            let named = || named().filter_map(|(node, ports)| self.with_named(peer, direction, node, &ports));
            if focus[peer] { self.outside(peer, direction).into_iter().chain(named()).collect() } else { Vec::new() }
        };
        let mut found = outside(Direction::Ingress);
        let mut judged = self.judged(targets.len());
        found.extend(targets.into_iter().filter_map(|target| {
            let (from, to) = (Node::Peer(peer), Node::Peer(target));
            match self.peers[target].pods[..] {
                [pod] => judged
                    .get_or(pod, || self.connection(from, to, Ports::all()))
                    .map(|twins| Connection { to, ..twins }),
                _ => self.connection(from, to, Ports::all()),
            }
        }));
        found.extend(outside(Direction::Egress));
        found
    }

    /// The connection with a DNS name or a host, on some ports.
    pub(super) fn with_named(
        &self,
        peer: usize,
        direction: Direction,
        node: Node,
        ports: &Ports,
    ) -> Option<Connection> {
        match direction {
            Direction::Ingress => self.connection(node, Node::Peer(peer), ports),
            Direction::Egress => self.connection(Node::Peer(peer), node, ports),
        }
    }

    fn outside(&self, peer: usize, direction: Direction) -> Vec<Connection> {
        let judge = || self.judge_outside(peer, direction);
        let [pod] = self.peers[peer].pods[..] else { return judge() };
        let mut found = self.outside_of_twin(pod, direction, judge);
        for Connection { from, to, .. } in &mut found {
            *(if direction == Direction::Egress { from } else { to }) = Node::Peer(peer);
        }
        found
    }

    /// Neighbouring ranges with the same ports are joined.
    fn judge_outside(&self, peer: usize, direction: Direction) -> Vec<Connection> {
        let ends = |range| match direction {
            Direction::Ingress => (Node::Outside(range), Node::Peer(peer)),
            Direction::Egress => (Node::Peer(peer), Node::Outside(range)),
        };
        let mut found: Vec<(AddressRange, Connection)> = Vec::new();
        for piece in self.verdict_pieces(&self.peers[peer].pods, direction) {
            let (from, to) = ends(piece);
            let Some(next) = self.connection(from, to, Ports::all()) else { continue };
            match found.last_mut() {
                Some((range, last)) if range.last.after() == Some(piece.first) && last.ports == next.ports => {
                    range.last = piece.last;
                    (last.from, last.to) = ends(*range);
                    last.caveats = last.caveats.and(next.caveats);
                }
                _ => found.push((piece, next)),
            }
        }
        found.into_iter().map(|(_, connection)| connection).collect()
    }

    /// What some pod of `from` can do to some pod of `to`. Between workloads, all ports are asked about.
    fn connection(&self, from: Node, to: Node, asked: &Ports) -> Option<Connection> {
        let (mut ports, mut caveats) = (None::<Bounds>, Caveats::default());
        for source in self.ends(from) {
            for target in self.ends(to) {
                let (allowed, may_be_noted) = match (source, target) {
                    (End::Pod(from), End::Pod(to)) => {
                        let allowed = self.allowed_between(from, to);
                        let may_be_noted = !allowed.possible.is_empty() && self.may_be_noted(from, to, &allowed);
                        (allowed, may_be_noted)
                    }
                    _ => (self.allowed(source, target, asked), true),
                };
                if may_be_noted && !allowed.possible.is_empty() {
                    // A line claims nothing about the ports that it leaves out.
                    caveats = caveats.and(self.caveats(source, target, &allowed.possible, &allowed.sure));
                }
                let Some(sum) = &mut ports else {
                    ports = Some(allowed);
                    continue;
                };
                caveats = caveats.with(Caveat::SomePods, *sum != allowed);
                sum.absorb(&allowed, true);
            }
        }
        ports.filter(|ports| !ports.possible.is_empty()).map(|ports| Connection {
            from,
            to,
            ports: ports.into(),
            caveats,
        })
    }

    pub(super) fn ends(&self, node: Node) -> impl Iterator<Item = End> {
        let (pods, other) = match node {
            Node::Peer(peer) => (&self.peers[peer].pods[..], None),
            Node::Outside(range) => (&[][..], Some(End::Unnamed(range))),
            Node::Host(host) => (&[][..], Some(End::Host(host))),
            Node::Name(name) => (&[][..], Some(End::Name(name))),
        };
        pods.iter().map(|&pod| End::Pod(pod)).chain(other)
    }

    pub fn name(&self, node: Node) -> std::borrow::Cow<'_, str> {
        match node {
            Node::Peer(peer) => self.peers[peer].id.as_str().into(),
            Node::Outside(range) => range.to_string().into(),
            Node::Host(host) => host.name().into(),
            Node::Name(name) => self.names.text(name).to_string().into(),
        }
    }
}
