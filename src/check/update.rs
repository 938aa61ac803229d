//! The server's verdict on an object that takes the place of an earlier one.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{document::Checker, object};
use crate::{
    admission::Declared,
    diagnostic::{Finding, Severity},
    project::{
        Text, Treatment,
        placeholder::{self, Syntax},
    },
    rules::update::{self, Manner, Refusal},
    schema::{self, Content, Context, Object, custom},
    source::Place,
    version::Version,
    yaml::{Document, Node},
};

/// An object of a text that is applied.
#[derive(Clone, Copy)]
pub struct Sent<'d> {
    pub text: &'d Text,
    pub root: Node<'d>,
    pub api_version: &'d str,
    pub kind: &'d str,
}

#[derive(Default)]
pub struct Updated {
    pub refusals: Vec<Refusal>,
    /// The errors of the new object that only a create would get.
    pub forgiven: Vec<Finding>,
}

impl<'d> Sent<'d> {
    pub fn all_in(text: &'d Text, document: &'d Document<'d>) -> Vec<Sent<'d>> {
        let Content::Objects { objects, .. } = schema::identify(text.file, document.root(), "") else {
            return Vec::new();
        };
        objects.iter().map(|it| Sent { text, root: it.root, api_version: it.api_version, kind: it.kind }).collect()
    }

    /// As it is deployed if nothing is added, with what only a deployment can tell marked as unknown.
    pub fn object(&self) -> Object<'d> {
        self.marked(|object| match &self.text.treatment {
            Treatment::Rendered(doubts) => doubts.mark_as_rendered(object),
            treatment => _ = treatment.mark(object, Version::default()),
        })
    }

    fn marked(&self, mark: impl FnOnce(&mut Object<'d>)) -> Object<'d> {
        let mut object = Object::new(self.text.file, self.root, self.api_version, self.kind);
        mark(&mut object);
        let written = self.root.source();
        if written.get(self.root.span().range()).is_none_or(placeholder::may_occur_in) {
            let syntax = if self.text.treatment.is_rendered() { Syntax::NoActions } else { Syntax::Any };
            placeholder::mark(&mut object, written, syntax);
        }
        object
    }
}

impl Checker<'_> {
    pub fn update(&self, old: Sent<'_>, new: Sent<'_>, manner: Manner) -> Updated {
        let version = self.settings.version;
        let on_create = self.as_created(new);
        let (mut before, mut after) = (old.object(), new.object());
        let (mut updated, mut found) = (Updated::default(), Vec::new());
        let versions =
            if after.builtin.is_none() { self.cluster.definitions(&after, self.sources, version) } else { Vec::new() };
        for object in [&mut before, &mut after] {
            // The walk marks what has the wrong type as unknown.
            let cx = &mut Context::new(version, &mut found);
            match object.builtin {
                Some(kind) => drop(schema::walk(object, kind.type_id, cx)),
                None => schema::walk_metadata(object, cx),
            }
        }
        found.clear();
        let definition = custom::check(&after, &versions, &mut Context::new(version, &mut found)).definition;
        let declared = match (after.builtin, &definition) {
            (Some(kind), _) => {
                updated.refusals = update::check(&before, &after, manner, version);
                Declared::Builtin(kind)
            }
            (None, Some(own)) if old.api_version == new.api_version || !own.has_conversion_webhook => {
                let (transitions, remaining) = own.check_update(&before, &after, version);
                let remaining: FxHashSet<_> = remaining.iter().map(key).collect();
                let is_repeated = |it: &Finding| transitions.iter().any(|(own, ..)| own.message == it.message);
                let is_forgiven = |it: &Finding| is_error(it) && !remaining.contains(&key(it)) && !is_repeated(it);
                updated.forgiven.extend(found.drain(..).filter(is_forgiven));
                let refusal = |(finding, earlier, was)| Refusal { finding, earlier, was };
                // A rule with `optionalOldSelf` may refuse the create as well, which is reported already.
                let is_news =
                    |it: &Refusal| !on_create.iter().any(|own| is_error(own) && own.message == it.finding.message);
                updated.refusals.extend(transitions.into_iter().map(refusal).filter(is_news));
                Declared::Custom(own, &versions)
            }
            (None, Some(_)) => return updated,
            (None, None) => Declared::Nowhere,
        };
        let broken = self.cluster.policies.admit_update((&before, &after), declared, version, &on_create);
        let (then, now): (FxHashSet<_>, FxHashSet<_>) =
            (on_create.iter().map(key).collect(), broken.iter().map(key).collect());
        let is_let_through = |it: &&Finding| {
            it.policy.as_ref().is_some_and(|name| self.cluster.policies.may_spare_an_update(name))
                && !now.contains(&key(it))
        };
        updated.forgiven.extend(on_create.iter().filter(|it| is_error(it)).filter(is_let_through).cloned());
        let earlier = before.field().get("metadata").get("name").place();
        let news = broken.iter().filter(|it| !then.contains(&key(it))).cloned();
        updated.refusals.extend(news.map(|finding| Refusal { finding, earlier, was: None }));

        // If this change mends an error, the server never took the old object.
        let faults = |findings: Vec<Finding>| {
            findings.into_iter().filter(|it| is_error(it) && it.policy.is_none()).map(|it| (it.rule, it.field))
        };
        if !updated.refusals.is_empty() {
            let left: FxHashSet<_> = faults(on_create).collect();
            if faults(self.as_created(old)).any(|fault| !left.contains(&fault)) {
                updated.refusals.clear();
            }
        }
        updated
    }

    fn as_created(&self, sent: Sent<'_>) -> Vec<Finding> {
        let (version, mut findings) = (self.settings.version, Vec::new());
        let mut object = sent.marked(|object| _ = sent.text.treatment.mark(object, version));
        object::check(&mut object, version, self.cluster, self.sources, &mut findings);
        findings
    }
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

/// What tells one finding about an object from another, whatever its words.
pub fn key(finding: &Finding) -> FindingKey {
    (finding.place, finding.id(), finding.field.clone())
}

pub type FindingKey = (Place, Cow<'static, str>, Option<String>);
