//! Pods that a question describes by their labels, since no manifest holds them.

use super::{Case, Extras, Network, Pattern, Problem, decide::End};
use crate::{
    diagnostic::Quoted,
    index::{Labels, Name, Workload},
    syntax::name::Form,
};

/// Among the labels, this key gives the pod's account.
const ACCOUNT: &str = "serviceAccountName";

/// `shop/app=web,tier=front`, or the same with the labels in braces.
pub(super) fn parse(text: &str) -> Result<Workload, Problem> {
    let wrong = |flaw: String| {
        Problem::new(
            format!("{} is not a peer: {flaw}", Quoted(text)),
            "write a pod's namespace and labels like `shop/app=web,tier=front`",
        )
    };
    let (namespace, list) = text.split_once('/').unwrap_or(("", text));
    if namespace.is_empty() || !namespace.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-')
    {
        return Err(wrong("it must start with the name of a namespace".into()));
    }
    let list = list.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(list);
    let entries: Vec<&str> = list.split(',').map(str::trim).filter(|entry| !entry.is_empty()).collect();
    let (mut labels, mut account) = (Labels::default(), None);
    for entry in &entries {
        match entry
            .split_once('=')
            .filter(|&(key, value)| Form::Qualified.accepts(key) && Form::LabelValue.accepts(value))
        {
            Some((ACCOUNT, name)) => account = Some(Name::from(name)),
            Some((key, value)) => labels = labels.with(key, Some(value)),
            None => return Err(wrong(format!("{} is not a label", Quoted(entry)))),
        }
    }
    Ok(Workload::imagined(namespace, &format!("{{{}}}", entries.join(",")), labels, account))
}

impl<'a> Extras<'a> {
    /// What a network needs to answer for these peers.
    pub fn for_peers(patterns: impl IntoIterator<Item = &'a Pattern>) -> Extras<'a> {
        let mut guests: Vec<&Workload> = patterns.into_iter().filter_map(Pattern::guest).collect();
        guests.sort_by_key(|pod| (pod.id.namespace(), pod.id.name()));
        guests.dedup_by_key(|pod| (pod.id.namespace(), pod.id.name()));
        Extras { guests, policies: &[] }
    }
}

impl Network<'_, '_> {
    /// A hint for one who may have misspelt a guest's namespace.
    pub fn guest_hint(&self, case: &Case<'_>) -> Option<String> {
        let is_known = |name: &str| {
            let mut objects = self.scope.index.objects.iter();
            name == "kube-system"
                || objects.any(|id| {
                    id.namespace() == Some(name) || id.kind.as_str() == "Namespace" && id.name() == Some(name)
                })
        };
        case.ends.iter().find_map(|end| match *end {
            End::Pod(pod) if self.is_guest(pod) => {
                let name = self.workload(pod).id.namespace().filter(|name| !is_known(name))?;
                Some(format!("no manifest is in namespace {}, so it has no policies of its own here", Quoted(name)))
            }
            _ => None,
        })
    }
}
