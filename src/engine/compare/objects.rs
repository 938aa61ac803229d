//! Reads the objects of some units again, and pairs the old with the new by their identity.

use std::{hash::Hash, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{
    check::Sent,
    engine::analysis::Analysis,
    project::{Text, Unit},
    schema::KindDef,
    source::Source,
    yaml::{self, Document},
};

/// The texts that some units send to a cluster, each with its unit and that unit's position.
pub struct Texts<'a>(Vec<(usize, &'a Unit, &'a Text, Arc<Source>)>);

/// Their documents.
pub struct Opened<'t>(Vec<(usize, &'t Unit, &'t Text, Document<'t>)>);

#[derive(Clone, Copy)]
pub struct Member<'d> {
    pub sent: Sent<'d>,
    pub unit: &'d Unit,
    /// Of its unit in the analysis.
    pub position: usize,
}

impl<'a> Texts<'a> {
    pub fn of(analysis: &'a Analysis, units: &[usize]) -> Texts<'a> {
        let mut all = Vec::new();
        for (at, read) in units.iter().map(|&at| (at, &analysis.units[at])) {
            for checked in read.reading.iter().flat_map(|it| &it.texts) {
                let is_sent = checked.text.treatment.is_applied() && checked.is_manifest(checked.verdicts());
                let source = is_sent.then(|| analysis.sources().read(checked.text.file).ok()).flatten();
                all.extend(source.map(|source| (at, &read.unit, &checked.text, source)));
            }
        }
        Texts(all)
    }

    /// A document that is no YAML has a finding or a gap already.
    pub fn open(&self) -> Opened<'_> {
        let documents = self.0.iter().flat_map(|(at, unit, text, source)| {
            yaml::documents(&source.text).flatten().map(move |document| (*at, *unit, *text, document))
        });
        Opened(documents.collect())
    }
}

impl Opened<'_> {
    pub fn members(&self) -> Vec<Member<'_>> {
        let members = self.0.iter().flat_map(|(position, unit, text, document)| {
            Sent::all_in(text, document).into_iter().map(|sent| Member { sent, unit, position: *position })
        });
        members.collect()
    }
}

impl<'d> Member<'d> {
    fn metadata(&self, key: &str) -> &'d str {
        self.sent.root.get("metadata").and_then(|it| it.get_str(key)).unwrap_or_default()
    }

    /// As it is written, placeholders and all. Under `generateName`, that.
    pub fn name(&self) -> &'d str {
        Some(self.metadata("name")).filter(|it| !it.is_empty()).unwrap_or_else(|| self.metadata("generateName"))
    }

    /// Empty for a built-in kind that has none, and where it is left to whoever applies the object.
    pub fn namespace(&self) -> &'d str {
        let has_one = KindDef::find(self.sent.api_version, self.sent.kind).is_none_or(KindDef::is_namespaced);
        if has_one { self.metadata("namespace") } else { "" }
    }

    pub fn group(&self) -> &'d str {
        self.sent.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    fn identity(&self) -> [&'d str; 4] {
        [self.group(), self.sent.kind, Some(self.namespace()).filter(|it| *it != "default").unwrap_or(""), self.name()]
    }
}

/// Each object with its counterpart, if it has one: the new ones in their order, and then those that are gone.
///
/// Plain files may define one object for each of several clusters. The nearest namesake is then the counterpart.
pub fn pair_objects<'d>(old: Vec<Member<'d>>, new: Vec<Member<'d>>) -> Vec<(Option<Member<'d>>, Option<Member<'d>>)> {
    let mut pairing =
        Pairing { old: old.into_iter().map(Some).collect(), pairs: new.into_iter().map(|it| (None, it)).collect() };
    pairing.by(Ties::InOrder, Unit::slot);
    pairing.by(Ties::Unpaired, |unit| unit.path().parent());
    pairing.by(Ties::Unpaired, |unit| unit.path().file_name());
    pairing.by(Ties::Unpaired, |_| ());
    let gone = pairing.old.into_iter().flatten().map(|old| (Some(old), None));
    pairing.pairs.into_iter().map(|(old, new)| (old, Some(new))).chain(gone).collect()
}

struct Pairing<'d> {
    /// Each is taken out when it is paired.
    old: Vec<Option<Member<'d>>>,
    pairs: Vec<(Option<Member<'d>>, Member<'d>)>,
}

/// What becomes of several objects that are alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ties {
    InOrder,
    Unpaired,
}

impl<'d> Pairing<'d> {
    fn by<K: Hash + Eq>(&mut self, ties: Ties, trait_of: impl Fn(&'d Unit) -> K) {
        let mut groups: FxHashMap<_, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
        for (at, old) in self.old.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            groups.entry((old.identity(), trait_of(old.unit))).or_default().0.push(at);
        }
        for (at, (_, new)) in self.pairs.iter().enumerate().filter(|(_, (old, _))| old.is_none()) {
            groups.entry((new.identity(), trait_of(new.unit))).or_default().1.push(at);
        }
        for (old, new) in groups.into_values() {
            if ties == Ties::InOrder && old.len() == new.len() || (old.len(), new.len()) == (1, 1) {
                old.into_iter().zip(new).for_each(|(old, new)| self.pairs[new].0 = self.old[old].take());
            }
        }
    }
}
