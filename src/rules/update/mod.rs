//! The rules about an update: what the server refuses of a built-in object because of what it was before.
//!
//! They report only what every way of applying a manifest runs into.

mod config;
mod fixed;
mod network;
mod pair;
mod pod;
mod storage;
mod workloads;

use bumpalo::Bump;
use pair::Pair;

use crate::{
    admission,
    cel::{Data, Origin},
    diagnostic::{Finding, Quoted, Rule},
    schema::{Object, behaviour, values},
    source::Place,
    version::Version,
};

/// A finding about an update, with the other half of it.
pub struct Refusal {
    pub finding: Finding,
    /// In the old object.
    pub earlier: Place,
    /// What was there, such as "`app` was `web`". It is kept apart since it may quote a credential of the old text.
    pub was: Option<String>,
}

/// How the new object takes the place of the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// What the server has filled in stays.
    Applied,
    Replaced,
}

struct Update<'a> {
    old: &'a Object<'a>,
    new: &'a Object<'a>,
    root: Pair<'a>,
    version: Version,
    manner: Manner,
    refusals: Vec<Refusal>,
}

/// Both objects have been through the schema's walk.
pub fn check(old: &Object<'_>, new: &Object<'_>, manner: Manner, version: Version) -> Vec<Refusal> {
    let (arena, Some((old_kind, kind))) = (Bump::new(), old.builtin.zip(new.builtin)) else { return Vec::new() };
    let special: Option<fn(&mut Update<'_>)> = match (new.group(), new.kind) {
        ("", "ConfigMap" | "Secret") => Some(config::frozen),
        ("", "Node") => Some(network::node),
        ("", "PersistentVolume") => Some(storage::volume),
        ("", "PersistentVolumeClaim") => Some(storage::claim),
        ("", "Pod") => Some(pod::pod),
        ("", "ReplicationController") => Some(workloads::replication_controller),
        ("", "ResourceQuota") => Some(config::quota),
        ("", "Service") => Some(network::service),
        ("", "ServiceAccount") => Some(config::account),
        ("apiextensions.k8s.io", _) => Some(config::definition),
        ("apps", "StatefulSet") => Some(workloads::stateful_set),
        ("batch", "Job") => Some(workloads::job),
        ("networking.k8s.io", "ServiceCIDR") => Some(network::service_range),
        ("storage.k8s.io", "CSINode") => Some(storage::drivers_of_node),
        _ => None,
    };
    let fixed = fixed::fields(new.group(), new.kind, version);
    // Only these claims have changed their shape between versions, so that one cannot be read as the other.
    let is_reshaped = new.group() == "resource.k8s.io" && old.api_version != new.api_version;
    if special.is_none() && fixed.is_empty() || is_reshaped {
        return Vec::new();
    }
    let (before, after) =
        (admission::stored(&arena, old, old_kind, version), admission::stored(&arena, new, kind, version));
    let dropped = behaviour::dropped_fields(new.kind, version);
    let root = Pair::new(before, after, &dropped);
    let mut update = Update { old, new, root, version, manner, refusals: Vec::new() };
    fixed.iter().for_each(|path| update.fixed(path));
    special.into_iter().for_each(|check| check(&mut update));
    update.refusals
}

impl<'a> Update<'a> {
    /// Nothing in this field can change.
    fn fixed(&mut self, path: &'a str) {
        let field = self.root.at(path);
        self.refuse_change(&field, field.change());
    }

    /// Nothing in this field can change, once it is set.
    fn fixed_once_set(&mut self, path: &'a str) {
        if self.root.at(path).old.is_written() {
            self.fixed(path);
        }
    }

    fn refuse_change(&mut self, field: &Pair<'_>, change: Option<Pair<'_>>) {
        let message = format!("{} of this {} cannot change", Quoted(&field.path), self.new.kind);
        change.into_iter().for_each(|change| self.refuse(&change, message.clone()));
    }

    fn refuse(&mut self, change: &Pair<'_>, message: impl Into<String>) {
        let (message, is_secret) = (message.into(), self.new.kind == "Secret" && change.path.starts_with("data"));
        let subject = match &change.path {
            path if message.contains(&Quoted(path).to_string()) => "it".into(),
            path => Quoted(last_steps(path)).to_string(),
        };
        let was = match change.old.value.map(|it| it.data) {
            None if change.path.ends_with(']') => format!("{subject} was not there"),
            None => format!("{subject} was not set"),
            Some(Data::Unknown(_)) => format!("{subject} was left to the cluster"),
            // What a whole map or list holds is not known to be safe to show.
            Some(Data::Map(..) | Data::List(..)) => format!("{subject} was there"),
            Some(_) if is_secret => format!("{subject} had another value"),
            Some(Data::String(text)) => format!("{subject} was {}", Quoted(text)),
            Some(data) => format!("{subject} was {}", Quoted(values::to_json(data.into()).to_string().as_str())),
        };
        let finding = Finding {
            object: Some(self.new.label()),
            field: Some(change.path.clone()),
            ..Finding::new(Rule::ImmutableField, place(self.new, change.new.origin), message).with_help(self.way_out())
        };
        self.refusals.push(Refusal { finding, earlier: place(self.old, change.old.origin), was: Some(was) });
    }

    /// Another way out for the last refusal, which needs no new object.
    fn advise(&mut self, help: &str) {
        self.refusals.last_mut().into_iter().for_each(|it| it.finding.help = Some(help.into()));
    }

    fn way_out(&self) -> String {
        match self.new.kind {
            "PersistentVolumeClaim" => {
                "add a claim with a new name and copy the data: deleting this one may delete it".into()
            }
            "PersistentVolume" => {
                "give the volume a new name, or set its reclaim policy to `Retain` and recreate it".into()
            }
            "CustomResourceDefinition" => {
                "recreate the CRD, and save its objects first: they are deleted with it".into()
            }
            "StatefulSet" => {
                "give it a new name, or first delete it with `--cascade=orphan`, which keeps its pods".into()
            }
            kind => format!("give the {kind} a new name, or recreate it: delete it before this is applied"),
        }
    }
}

fn place(object: &Object<'_>, origin: Origin) -> Place {
    let field = values::field_of(object, origin);
    if origin.is_key() { field.key_place() } else { field.place() }
}

/// The end of a path, from its last list, or from below the fields that every path has.
fn last_steps(path: &str) -> &str {
    let from_list = path.rfind('[').and_then(|at| path[..at].rfind('.')).map(|at| &path[at + 1..]);
    let common = ["spec.", "selector.", "template.", "spec.", "metadata."];
    from_list.unwrap_or_else(|| common.iter().fold(path, |rest, step| rest.strip_prefix(step).unwrap_or(rest)))
}
