//! The last check of a trial: that it changes no value but those it is meant to, in its file and in every overlay.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{
    draft::Draft,
    overlays::{Overlays, Texts},
    values::{self, Difference, without_indices},
};
use crate::{
    config::Settings,
    diagnostic::Safety,
    source::Source,
    yaml::{Document, Node, Oddity},
};

/// Finding the harmful trials among many takes a look for each half. After this many bad looks at the same files, the
/// halves that fail are dropped whole.
const MOST_BAD_LOOKS: usize = 200;

type Drafts = BTreeMap<PathBuf, Draft>;
/// A file, and the position of one of its pieces.
type Trial = (PathBuf, usize);

pub struct Review<'s> {
    safety: Safety,
    settings: &'s Settings,
    overlays: Overlays<'s>,
    /// The editor's buffers and the accepted texts.
    texts: Texts,
    /// What the overlays build from `texts`. One that cannot be built is left out.
    built: BTreeMap<usize, Source>,
    /// By [group](Review::group).
    bad_looks: BTreeMap<Option<PathBuf>, usize>,
}

impl<'s> Review<'s> {
    pub fn new(drafts: &Drafts, texts: Texts, safety: Safety, settings: &'s Settings) -> Review<'s> {
        let paths: Vec<&Path> = drafts.keys().map(PathBuf::as_path).collect();
        let overlays = Overlays::using(&paths, &texts, settings);
        let used = Vec::from_iter(paths.iter().flat_map(|path| overlays.of(path)).collect::<BTreeSet<_>>());
        let built = used.iter().zip(overlays.build(&used, &texts)).filter_map(|(&index, text)| Some((index, text?)));
        Review { safety, settings, built: built.collect(), overlays, texts, bad_looks: BTreeMap::new() }
    }

    /// Why no fix to a file can be known to be safe.
    pub fn obstacle(&self, path: &Path) -> Option<String> {
        let unbuilt = self.overlays.of(path).find(|overlay| !self.built.contains_key(overlay));
        let folder = self.settings.shown(self.overlays.folder(unbuilt.filter(|_| self.safety == Safety::Safe)?));
        Some(format!("the overlay in {} cannot be built to check the fix; --unsafe-fixes applies it", folder.display()))
    }

    /// Accepts or rejects each of these trials, which are sorted.
    pub fn settle(&mut self, drafts: &mut Drafts, trials: Vec<Trial>) {
        let mut groups: BTreeMap<_, Vec<Trial>> = BTreeMap::new();
        trials.into_iter().for_each(|trial| groups.entry(self.group(&trial.0)).or_default().push(trial));
        groups.into_values().for_each(|trials| self.settle_group(drafts, &trials));
    }

    /// A file that no overlay uses is looked at alone. The others go together, so that each overlay is built once.
    fn group(&self, path: &Path) -> Option<PathBuf> {
        self.overlays.of(path).next().is_none().then(|| path.into())
    }

    fn settle_group(&mut self, drafts: &mut Drafts, trials: &[Trial]) {
        let is_harmless = self.look(drafts, trials).is_some();
        let bad_looks = self.bad_looks.entry(self.group(&trials[0].0)).or_default();
        *bad_looks += usize::from(!is_harmless);
        if !is_harmless && trials.len() > 1 && *bad_looks <= MOST_BAD_LOOKS {
            return trials.chunks(trials.len().div_ceil(2)).for_each(|half| self.settle_group(drafts, half));
        }
        for (path, piece) in trials {
            let Some(draft) = drafts.get_mut(path) else { continue };
            if is_harmless { draft.accept(*piece) } else { draft.reject(*piece) }
        }
    }

    /// Compares the values with and without these trials. If they do no harm, their texts count as accepted.
    fn look(&mut self, drafts: &Drafts, trials: &[Trial]) -> Option<()> {
        let mut changed = Texts::new();
        let mut intents: BTreeMap<usize, Vec<Arc<Intents>>> = BTreeMap::new();
        for of_file in trials.chunk_by(|a, b| a.0 == b.0) {
            let (path, pieces) = (&of_file[0].0, of_file.iter().map(|trial| trial.1).collect::<Vec<_>>());
            let draft = &drafts[path];
            let after = Source::new(draft.text_with(&pieces));
            let own = Arc::new(self.in_file(&draft.text_with(&[]), &after.text, draft.fields(&pieces))?);
            for overlay in self.overlays.of(path).filter(|overlay| self.built.contains_key(overlay)) {
                intents.entry(overlay).or_default().push(own.clone());
            }
            changed.extend(self.group(path).is_none().then(|| (path.clone(), Arc::new(after))));
        }
        if intents.is_empty() {
            return Some(());
        }
        let texts: Texts = self.texts.clone().into_iter().chain(changed).collect();
        let affected: Vec<usize> = intents.keys().copied().collect();
        let built: Vec<Source> = self.overlays.build(&affected, &texts).into_iter().collect::<Option<_>>()?;
        for ((overlay, intents), after) in intents.iter().zip(&built) {
            in_overlay(&self.built[overlay].text, &after.text, intents)?;
        }
        self.texts = texts;
        self.built.extend(affected.into_iter().zip(built));
        Some(())
    }

    /// What a file's edits change. `None` if they lose a key, or if safe fixes change more than their `fields`.
    fn in_file<'f>(&self, before: &str, after: &str, fields: impl Iterator<Item = &'f str>) -> Option<Intents> {
        let (before, after) = (values::documents(before)?, values::documents(after)?);
        let lost_keys = |documents: &[Document<'_>]| {
            documents.iter().flat_map(|it| &it.oddities).filter(|it| !matches!(it, Oddity::IgnoredText(_))).count()
        };
        (lost_keys(&after) <= lost_keys(&before)).then_some(())?;
        let mut intents = Intents::default();
        if before.len() != after.len() {
            return (self.safety == Safety::Unsafe).then_some(intents);
        }
        let mut left: FxHashMap<String, usize> = FxHashMap::default();
        fields.for_each(|field| *left.entry(without_indices(field)).or_default() += 1);
        for difference in before.iter().zip(&after).flat_map(|(a, b)| values::differences(a.root(), b.root())) {
            let object = object_of(difference.node);
            let path = without_indices(&difference.node.path_from(object));
            if self.safety == Safety::Safe {
                // In a Pulumi program, a field is counted from further down than the path.
                let mut tails = [0].into_iter().chain(path.match_indices('.').map(|(at, _)| at + 1));
                let tail = tails.find(|&at| left.get(&path[at..]).is_some_and(|&count| count > 0))?;
                *left.get_mut(&path[tail..])? -= 1;
            }
            let (kind, name) = identity(object);
            intents.entry((path, new_value(difference))).or_default().push((kind.into(), name.into()));
        }
        Some(intents)
    }
}

/// The changes to one file: for a path and its new value, the kind and name of each object that gets it.
type Intents = FxHashMap<(String, Option<String>), Vec<(String, String)>>;

/// `None` unless each change to what an overlay builds is one that was made to a file, in the object built from it.
fn in_overlay(before: &str, after: &str, files: &[Arc<Intents>]) -> Option<()> {
    let (before, after) = (values::documents(before)?, values::documents(after)?);
    (before.len() == after.len()).then_some(())?;
    let (before, after) = (in_order(&before), in_order(&after));
    // An overlay may add a prefix or a suffix to a name.
    let is_built_from = |built: Node<'_>, (kind, name): &(String, String)| {
        identity(built).0 == kind && identity(built).1.contains(name.as_str())
    };
    // A patch with a `target` has a name that means nothing, and may change any object.
    let is_free = |source: &(String, String)| !after.iter().any(|&built| is_built_from(built, source));
    for (&old, &new) in before.iter().zip(&after) {
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        for difference in values::differences(old, new) {
            let path = difference.node.path_from(difference.node.document().root());
            *counts.entry((without_indices(&path), new_value(difference))).or_default() += 1;
        }
        for (change, count) in counts {
            let sources = || files.iter().filter_map(|intents| intents.get(&change)).flatten();
            let own = sources().filter(|source| is_built_from(new, source));
            own.chain(sources().filter(|source| is_free(source))).nth(count - 1)?;
        }
    }
    Some(())
}

/// Kustomize's own order depends on API versions, which a fix may change.
fn in_order<'d>(documents: &'d [Document<'d>]) -> Vec<Node<'d>> {
    let mut objects: Vec<_> = documents.iter().map(Document::root).collect();
    objects.sort_by_key(|&object| (identity(object), object.get("metadata").and_then(|it| it.get_str("namespace"))));
    objects
}

/// The document's root, or the item of a List, that a value is in.
fn object_of(node: Node<'_>) -> Node<'_> {
    let root = node.document().root();
    let is_item = |node: &Node<'_>| {
        node.parent().is_some_and(|list| list.key() == "items" && list.parent().is_some_and(|it| it.id() == root.id()))
    };
    let is_list = root.get_str("kind").is_some_and(|kind| kind.ends_with("List"));
    std::iter::successors(node.parent(), |node| node.parent()).find(|it| is_list && is_item(it)).unwrap_or(root)
}

fn identity(object: Node<'_>) -> (&str, &str) {
    let name = object.get("metadata").and_then(|metadata| metadata.get("name"));
    (object.get_str("kind").unwrap_or_default(), name.map_or("", Node::text))
}

fn new_value(difference: Difference<'_>) -> Option<String> {
    difference.after.map(|node| node.to_json().to_string())
}
