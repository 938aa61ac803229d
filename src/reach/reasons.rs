//! The rules behind an answer, in words.

use super::{
    Case, Connection, Network, Node, Ports,
    decide::{End, Half, Step},
    exposure::short_name,
    policies::{Policy, Rule, Tier},
};
use crate::{diagnostic::Quoted, index::admin::Action, model::networking::Direction, source::Place};

/// For one direction of one connection among all. A page would otherwise grow with connections times policies.
const MOST_REASONS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Allowed,
    Denied,
    Unknown,
    /// Decides nothing: a rule that passes, or one that nearly matches.
    Aside,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reason {
    pub outcome: Outcome,
    pub text: String,
    pub place: Option<Place>,
}

/// What one direction's policies say about a case.
pub struct Ruling {
    pub direction: Direction,
    pub outcome: Outcome,
    pub reasons: Vec<Reason>,
}

impl Network<'_, '_> {
    /// Egress, then ingress. An address has no policies, and so no ruling.
    pub fn rulings(&self, case: &Case<'_>) -> Vec<Ruling> {
        let asked = if case.connects == Some(true) { &case.allowed.sure } else { &case.asked };
        self.rulings_on(case, asked)
    }

    pub fn rulings_on(&self, case: &Case<'_>, asked: &Ports) -> Vec<Ruling> {
        let halves =
            [Direction::Egress, Direction::Ingress].map(|direction| Half::of(case.ends[0], case.ends[1], direction));
        halves.into_iter().flatten().filter(|_| !asked.is_empty()).map(|half| self.ruling(half, asked)).collect()
    }

    /// Why one direction lets a connection through, for any of its pods and addresses.
    pub fn reasons(&self, connection: &Connection, direction: Direction) -> Vec<Reason> {
        let (own, other) = match direction {
            Direction::Egress => (connection.from, connection.to),
            Direction::Ingress => (connection.to, connection.from),
        };
        let Node::Peer(peer) = own else { return Vec::new() };
        let mut reasons = Vec::new();
        for &pod in &self.peers[peer].pods {
            let others: Vec<End> = match other {
                Node::Outside(range) => {
                    self.pieces(&range.addresses(), &[pod], direction).into_iter().map(End::Outside).collect()
                }
                Node::Peer(_) => self.ends(other).collect(),
            };
            for other in others {
                let half = Half { pod, direction, other };
                for reason in self.first_reasons(half, &connection.ports.possible) {
                    if reasons.len() <= MOST_REASONS && !reasons.contains(&reason) {
                        reasons.push(reason);
                    }
                }
                if reasons.len() > MOST_REASONS {
                    let text = "more rules apply, which `kubevet reach` lists".to_owned();
                    reasons.splice(MOST_REASONS.., [Reason { outcome: Outcome::Aside, text, place: None }]);
                    return reasons;
                }
            }
        }
        reasons
    }

    /// All the reasons, or more than [`MOST_REASONS`] of the first. Rules are asked in order, so a few may be enough.
    fn first_reasons(&self, half: Half, asked: &Ports) -> Vec<Reason> {
        let mut reasons = Vec::new();
        if let Some(first) = self.guards(half.pod, half.direction).get(..2 * MOST_REASONS) {
            self.traced_verdict(first, half, asked, &mut |step, ports| match step {
                Step::Rule { policy, rule, is_sure } if reasons.len() <= MOST_REASONS => {
                    reasons.push(matched(policy, rule, is_sure, ports));
                }
                _ => {}
            });
        }
        if reasons.len() > MOST_REASONS { reasons } else { self.ruling(half, asked).reasons }
    }

    fn ruling(&self, half: Half, asked: &Ports) -> Ruling {
        let (guards, mut steps) = (self.guards(half.pod, half.direction), Vec::new());
        let allowed = self.traced_verdict(guards, half, asked, &mut |step, ports| steps.push((step, ports.clone())));
        let mut reasons = Vec::new();
        for (step, ports) in &steps {
            let (pod, way) = (&self.peers[self.peer_of(half.pod)].id, half.direction.rules_field());
            let reason = |outcome, text, place| Reason { outcome, text, place };
            match *step {
                Step::Plugin(policy) => {
                    let text = format!(
                        "{} ({}) may apply to {pod}, and its rules are not read",
                        title(policy),
                        policy.id.group
                    );
                    reasons.push(reason(Outcome::Unknown, text, Some(policy.place)));
                }
                Step::Rule { policy, rule, is_sure } => reasons.push(matched(policy, rule, is_sure, ports)),
                Step::Isolated => reasons.extend(self.isolation(half, ports)),
                Step::Open if reasons.is_empty() => {
                    reasons.push(reason(Outcome::Allowed, format!("no policy isolates {pod} for {way}"), None));
                }
                Step::Open => {
                    reasons.push(reason(Outcome::Allowed, format!("no other policy stops {}", spelled(ports)), None));
                }
            }
        }
        let is_unknown = allowed.sure != allowed.possible;
        if is_unknown && reasons.iter().all(|reason| reason.outcome != Outcome::Unknown) {
            let text = "the priorities of these policies do not say which comes first".to_owned();
            reasons.push(Reason { outcome: Outcome::Unknown, text, place: None });
        }
        let outcome = match () {
            _ if allowed.sure == *asked => Outcome::Allowed,
            _ if allowed.possible.is_empty() => Outcome::Denied,
            _ if is_unknown => Outcome::Unknown,
            _ => Outcome::Aside,
        };
        Ruling { direction: half.direction, outcome, reasons }
    }

    fn isolation(&self, half: Half, ports: &Ports) -> Vec<Reason> {
        let guards = self.guards(half.pod, half.direction).iter().filter(|guard| guard.tier == Tier::Network);
        // The policy with the fewest rules is the one that was written to isolate.
        let Some(first) = guards.clone().min_by_key(|guard| (!guard.is_sure, self.policy(guard).rules.len())) else {
            return Vec::new();
        };
        let (policy, pod, way) =
            (self.policy(first), &self.peers[self.peer_of(half.pod)].id, half.direction.rules_field());
        let (outcome, verb) =
            if first.is_sure { (Outcome::Denied, "isolates") } else { (Outcome::Unknown, "may isolate") };
        let mut text = format!("{} {verb} {pod} for {way}", title(policy));
        let others: Vec<_> = guards.clone().filter(|guard| guard.is_sure && guard.policy != first.policy).collect();
        let name = |guard| short_name(self.policy(guard).id);
        text += &match others[..] {
            [] => String::new(),
            [other] => format!(" (as does {})", name(other)),
            [one, two] => format!(" (as do {} and {})", name(one), name(two)),
            [one, ..] => format!(" (as do {} and {} more)", name(one), others.len() - 1),
        };
        if !first.is_sure {
            text += &format!(" ({UNSURE})");
        }
        text += if guards.clone().all(|guard| self.policy(guard).rules.is_empty()) {
            ", with no rule that allows anything"
        } else {
            ", and no rule allows this"
        };
        let nearest = self.near_miss(guards.map(|guard| self.policy(guard)), half, ports);
        [Reason { outcome, text, place: Some(policy.place) }].into_iter().chain(nearest).collect()
    }
}

const UNSURE: &str =
    "that rests on a placeholder, an invalid value, a domain name or a label that differs between pods";

fn matched(policy: &Policy<'_>, rule: &Rule<'_>, is_sure: bool, ports: &Ports) -> Reason {
    let (outcome, does, may) = match rule.action {
        Some(Action::Allow) => (Outcome::Allowed, "allows", "allow"),
        Some(Action::Deny) => (Outcome::Denied, "denies", "deny"),
        Some(Action::Pass) => (Outcome::Aside, "passes on", "pass on"),
        None => (Outcome::Unknown, "decides", "decide"),
    };
    let (name, ports, place) = (rule_title(policy, rule), spelled(ports), Some(rule.place));
    if is_sure {
        Reason { outcome, text: format!("{name} {does} {ports}"), place }
    } else {
        Reason { outcome: Outcome::Unknown, text: format!("{name} may {may} {ports} ({UNSURE})"), place }
    }
}

fn title(policy: &Policy<'_>) -> String {
    let id = policy.id;
    let has_namespace = policy.tier == Tier::Network || policy.tier == Tier::Plugin && id.namespace.get().is_some();
    let name = if has_namespace { short_name(id) } else { id.name().unwrap_or("?").to_owned() };
    format!("{} {name:.300}", id.kind)
}

pub(super) fn rule_title(policy: &Policy<'_>, rule: &Rule<'_>) -> String {
    let (way, title) = (policy.direction.rules_field(), title(policy));
    match (rule.number, rule.name) {
        (0, _) => format!("an unknown {way} rule of {title}"),
        (_, Some(name)) => format!("{way} rule {} of {title}", Quoted(name)),
        (number, None) => format!("{way} rule {number} of {title}"),
    }
}

/// Ports inside a sentence.
pub fn spelled(ports: &Ports) -> String {
    if ports.is_all() { "all ports".to_owned() } else { ports.to_string() }
}
