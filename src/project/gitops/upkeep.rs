//! How a tool keeps a cluster in step with a delivery: what it deletes, and what it makes anew.

use smol_str::SmolStr;

use super::{inventory::Entry, reading::Fields};
use crate::project::kustomize::tree::Value;

pub const ARGO_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tool {
    /// Someone applies it, with a tool that we do not know.
    #[default]
    Unknown,
    /// A Kustomization.
    Flux,
    Helm,
    Argo,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Upkeep {
    pub tool: Tool,
    /// It deletes an object that is no longer among its own.
    pub prunes: bool,
    /// Its objects are deleted when it is.
    pub cascades: bool,
    /// It recreates an object whose update is refused.
    pub forces: bool,
    /// Argo CD's `syncOptions`.
    pub options: Vec<SmolStr>,
    /// The kinds of which it leaves some fields as the cluster has them. `*` stands for all.
    pub partly_applied: Vec<SmolStr>,
    /// The ApplicationSet that makes it.
    pub maker: Option<SmolStr>,
}

impl Upkeep {
    pub(super) fn of(entry: &Entry) -> Upkeep {
        let root = &entry.root;
        let texts = |path| root.items_at(path).iter().map(Value::text);
        let kinds = |list, path| {
            let kind = |it: &Value| {
                Some(it.str_at(path))
                    .filter(|it| !it.is_empty() && it.chars().all(char::is_alphanumeric))
                    .unwrap_or("*")
                    .into()
            };
            root.items_at(list).iter().map(kind).collect()
        };
        let is_running = !root.is_on("spec.suspend");
        match entry.kind() {
            "Kustomization" => Upkeep {
                tool: Tool::Flux,
                prunes: root.is_on("spec.prune"),
                cascades: is_running
                    && match root.str_at("spec.deletionPolicy") {
                        "" | "MirrorPrune" => root.is_on("spec.prune"),
                        policy => matches!(policy, "Delete" | "WaitForTermination"),
                    },
                // A variable that we cannot fill in may be `true`.
                forces: !matches!(root.str_at("spec.force"), "" | "false"),
                partly_applied: kinds("spec.ignore", "target.kind"),
                ..Upkeep::default()
            },
            "HelmRelease" => Upkeep { cascades: is_running, ..Upkeep::of_helm() },
            _ => {
                let options: Vec<SmolStr> = texts("spec.syncPolicy.syncOptions").map(SmolStr::from).collect();
                let is_respectful = options.iter().any(|it| it == "RespectIgnoreDifferences=true");
                let is_automated = root.str_at("spec.syncPolicy.automated.enabled") != "false";
                let maker =
                    root.items_at("metadata.ownerReferences").iter().find(|it| it.text_of("kind") == "ApplicationSet");
                Upkeep {
                    tool: Tool::Argo,
                    prunes: is_automated && root.is_on("spec.syncPolicy.automated.prune"),
                    cascades: texts("metadata.finalizers").any(|it| it.starts_with(ARGO_FINALIZER)),
                    forces: false,
                    partly_applied: if is_respectful { kinds("spec.ignoreDifferences", "kind") } else { Vec::new() },
                    options,
                    maker: maker.map(|it| it.text_of("name").into()),
                }
            }
        }
    }

    pub fn of_helm() -> Upkeep {
        Upkeep { tool: Tool::Helm, prunes: true, ..Upkeep::default() }
    }
}
