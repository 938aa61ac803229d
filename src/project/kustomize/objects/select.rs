//! Which objects a target selects, and what it nearly selects.

use std::sync::Arc;

use super::{Id, Object, labels::LabelSelector};
use crate::{
    diagnostic::{Finding, Quoted, Rule, nearest},
    project::kustomize::{
        Outcome, fault,
        spec::{Selector, Text},
    },
    syntax::pattern::LazyPattern,
};

/// A regular expression. Nearly all are a name with at most dots in it, and those are never compiled.
pub enum Pattern<'a> {
    Dotted(&'a str),
    Compiled(Arc<LazyPattern>),
}

impl<'a> Pattern<'a> {
    /// `complete` makes the expression to compile. `None` if that is not valid.
    pub fn new(text: &'a str, complete: impl FnOnce(&str) -> String) -> Option<Pattern<'a>> {
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:@".contains(&byte)) {
            return Some(Pattern::Dotted(text));
        }
        let pattern = LazyPattern::cached(&complete(text));
        pattern.regex().is_ok().then_some(Pattern::Compiled(pattern))
    }

    /// `is_dotted_match` gets a test of whether a part of the text, from a byte on, is the dotted name.
    pub fn matches(&self, text: &str, is_dotted_match: impl FnOnce(usize, &dyn Fn(usize) -> bool) -> bool) -> bool {
        match self {
            Pattern::Compiled(pattern) => pattern.regex().is_ok_and(|regex| regex.is_match(text)),
            Pattern::Dotted(name) => is_dotted_match(name.len(), &|start| {
                let part = text.as_bytes().get(start..start + name.len());
                part.is_some_and(|part| {
                    name.bytes().zip(part).all(|(wanted, &found)| wanted == found || wanted == b'.')
                })
            }),
        }
    }

    /// An empty pattern matches everything.
    fn matches_whole(&self, text: &str) -> bool {
        self.matches(text, |length, is_at| length == 0 || length == text.len() && is_at(0))
    }
}

const PARTS: [&str; 7] = ["name", "kind", "namespace", "group", "version", "labelSelector", "annotationSelector"];

pub struct Matcher<'a> {
    texts: [&'a Text; PARTS.len()],
    /// For the first five of [`PARTS`].
    patterns: Vec<Pattern<'a>>,
    labels: LabelSelector<'a>,
    annotations: LabelSelector<'a>,
}

impl<'a> Matcher<'a> {
    pub fn new(selector: &'a Selector) -> Outcome<Matcher<'a>> {
        let Selector { name, kind, namespace, group, version, labels, annotations, .. } = selector;
        let pattern = |text: &'a Text| {
            Pattern::new(text, |text| format!("^(?:{text})$")).ok_or_else(|| {
                let finding = fault(text.place, format!("{} is not a regular expression", Quoted(text)));
                finding.with_help("write `.*` for any text, or leave the field out").into()
            })
        };
        let terms = |text: &'a Text| {
            LabelSelector::parse(text).ok_or_else(|| {
                let finding = fault(text.place, format!("{} is not a selector", Quoted(text)));
                Box::new(
                    finding.with_help("write terms such as `app=web` or `tier in (a,b)`, with commas between them"),
                )
            })
        };
        Ok(Matcher {
            texts: [name, kind, namespace, group, version, labels, annotations],
            patterns: [name, kind, namespace, group, version].into_iter().map(pattern).collect::<Outcome<_>>()?,
            labels: terms(labels)?,
            annotations: terms(annotations)?,
        })
    }

    fn part_of(id: &Id, part: usize) -> &str {
        [&id.name, &id.of.kind, id.effective_namespace(), &id.of.group, &id.of.version][part]
    }

    /// As a patch's target, which sees an object's first and present name and namespace.
    fn fits(&self, object: &Object, part: usize) -> bool {
        let fits = |id| self.patterns[part].matches_whole(Self::part_of(id, part));
        match PARTS[part] {
            _ if self.texts[part].is_empty() => true,
            "labelSelector" => self.labels.matches(object.metadata("labels")),
            "annotationSelector" => self.annotations.matches(object.metadata("annotations")),
            "name" | "namespace" => fits(&object.id) || fits(object.first_id()),
            _ => fits(&object.id),
        }
    }

    pub fn selects(&self, object: &Object) -> bool {
        (0..PARTS.len()).all(|part| self.fits(object, part))
    }

    /// As a replacement's target, which sees every id that the object has had, and no default namespace.
    pub fn selects_an_id(&self, object: &Object) -> bool {
        let now = &object.id.of;
        object.ids().any(|id| {
            let parts = [&id.name, &id.of.kind, &id.namespace, &now.group, &now.version];
            self.patterns.iter().zip(parts).all(|(pattern, part)| pattern.matches_whole(part))
        })
    }

    pub fn selects_its_marks(&self, object: &Object) -> bool {
        (self.patterns.len()..PARTS.len()).all(|part| self.fits(object, part))
    }

    pub fn rejects(&self, object: &Object) -> bool {
        let (id, marks) = self.texts.split_at(self.patterns.len());
        let is_set = |texts: &[&Text]| texts.iter().any(|text| !text.is_empty());
        is_set(id) && self.selects_an_id(object) || is_set(marks) && self.selects_its_marks(object)
    }

    /// Puts `finding` on the one part that keeps an object from being selected, and says what that object has.
    pub fn with_near_miss(&self, finding: Finding, objects: &[Object]) -> Finding {
        let only_misfit = |object| {
            let mut misfits = (0..PARTS.len()).filter(|&part| !self.fits(object, part));
            misfits.next().filter(|_| misfits.next().is_none()).map(|part| (part, object))
        };
        let near: Vec<(usize, &Object)> = objects.iter().filter_map(only_misfit).collect();
        let is_misspelt = |&(part, object): &(usize, &Object)| {
            part < self.patterns.len() && nearest(self.texts[part], [Self::part_of(&object.id, part)]).is_some()
        };
        let is_named = !self.texts[0].is_empty();
        let only_one = || Some(*near.first()?).filter(|(part, _)| near.len() == 1 && (is_named || *part > 1));
        let by_name = || near.iter().copied().filter(|(part, _)| *part > 0 && is_named).max_by_key(|(part, _)| *part);
        let misspelt = near.iter().copied().find(is_misspelt);
        let Some((part, object)) = misspelt.filter(|it| it.0 < 2).or_else(by_name).or_else(only_one) else {
            return finding;
        };
        let help = match (part < self.patterns.len()).then(|| Self::part_of(&object.id, part)) {
            Some(found) if is_misspelt(&(part, object)) && part < 2 => format!("did you mean {}?", Quoted(found)),
            Some(_) if PARTS[part] == "namespace" && object.id.namespace.is_empty() => {
                format!("{} has no namespace at this step of the build: leave `namespace` out", object.id)
            }
            Some(found) => format!("{} differs only in its {}, which is {}", object.id, PARTS[part], Quoted(found)),
            None => format!("{} fails only the `{}`", object.id, PARTS[part]),
        };
        let place = if finding.rule == Rule::RenderFailed { finding.place } else { self.texts[part].place };
        Finding { place, ..finding }.with_help(help).with_related(object.name_place(), "the nearest object")
    }
}
