//! Tells from a file's text whether it can bear on some objects that lie in a distant folder.
//!
//! In a repository, evidence from afar is always tied by a name: of a namespace, of an object that is referred to, or
//! of a label. A rule that takes other evidence from beyond the next folders must add its words here.

use std::collections::BTreeSet;

use regex::Regex;

use crate::index::{Facts, Identity, Maybe, Name, Selector, Target, Term};

/// With more words, most files hold one.
const MOST_WORDS: usize = 256;
/// Stands in every Namespace object, whose labels may decide what a selector means.
const ANY_NAMESPACE: &str = "Namespace";
/// One of these stands in every object that can point into another namespace, or be told that its target is in one.
const REFERRERS: [&str; 4] = ["Ingress", "Route", "argetRef", "namespaceSelector"];

pub struct Mentions<'a> {
    /// The namespaces of the objects, and what they refer to.
    words: BTreeSet<&'a str>,
    /// Finds those, and the names and labels that the objects can be referred to by. `None` if there are none.
    finder: Option<Regex>,
}

impl<'a> Mentions<'a> {
    /// `beside` are the objects in the same folders, whose namespace one without its own may share. `None` if the
    /// words are too many to be of use.
    pub fn of(own: &Facts<'a>, beside: impl Iterator<Item = &'a Identity>) -> Option<Mentions<'a>> {
        let (mut words, mut names) = (BTreeSet::new(), BTreeSet::new());
        let named = |namespace: &'a Maybe<Name>| namespace.get().map(Name::as_str).filter(|name| *name != "default");
        words.extend(own.objects.iter().copied().chain(beside).filter_map(|id| named(&id.namespace)));
        words.extend(own.namespaces.iter().filter_map(|it| named(&it.id.name)));
        words.extend(own.grants.iter().filter_map(|it| it.id.namespace.get().map(Name::as_str)));

        let of_routes = own.routes.iter().flat_map(|route| route.backends.iter().map(|(backend, _)| backend));
        for backend in own.ingresses.iter().flat_map(|ingress| ingress.backends()).chain(of_routes) {
            words.extend(backend.namespace.value.get().into_iter().chain([&backend.name.value]).map(Name::as_str));
        }
        for parent in own.routes.iter().flat_map(|route| route.parents.iter()) {
            words.extend(parent.namespace.get().into_iter().chain([&parent.name.value]).map(Name::as_str));
        }
        for gateway in &own.gateways {
            words.extend(gateway.certificates.iter().filter_map(|it| it.namespace.value.get().map(Name::as_str)));
            words.insert(ANY_NAMESPACE);
        }
        words.extend(own.autoscalers.iter().map(|it| it.target_name.value.as_str()));
        for rule in own.policies.iter().flat_map(|policy| policy.rules()) {
            let peers = rule.peers.iter().filter_map(|peer| match &peer.target {
                Target::Pods { namespaces, pods } => Some((namespaces.as_ref(), pods.as_ref())),
                _ => None,
            });
            words.extend(peers.clone().filter_map(|(namespaces, _)| namespaces).flat_map(wanted));
            // The other half of a split peer may mean pods anywhere.
            if peers.clone().any(|(_, pods)| pods.is_none()) {
                for pods in peers.filter_map(|(namespaces, pods)| pods.filter(|_| namespaces.is_none())) {
                    words.extend(pods.terms.iter().map(|it| it.wanted().unwrap_or(&it.key)).chain([ANY_NAMESPACE]));
                }
            }
        }

        let targets = (own.services.iter().map(|it| &it.id))
            .chain(own.gateways.iter().map(|it| &it.id))
            .chain(own.workloads.iter().map(|it| &it.id));
        names.extend(targets.filter_map(Identity::name));
        let placed = own.workloads.iter().filter(|it| it.id.namespace.get().is_some());
        names.extend(placed.flat_map(|it| it.labels.iter().filter_map(|(_, value)| value)));

        let all = words.iter().chain(&names).filter(|word| !word.is_empty());
        let escaped: Vec<String> = all.map(|word| regex::escape(word)).collect();
        let whole_words = format!(r"(?-u:\b{{start-half}})(?:{})(?-u:\b{{end-half}})", escaped.join("|"));
        let finder = match escaped.len() {
            0 => None,
            1..=MOST_WORDS => Some(Regex::new(&whole_words).ok()?),
            _ => return None,
        };
        Some(Mentions { words, finder })
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let mut found = self.finder.iter().flat_map(|finder| finder.find_iter(text)).peekable();
        found.peek().is_some()
            && (REFERRERS.iter().any(|word| text.contains(word)) || found.any(|it| self.words.contains(it.as_str())))
    }
}

fn wanted(selector: &Selector) -> impl Iterator<Item = &str> {
    selector.terms.iter().filter_map(Term::wanted)
}
