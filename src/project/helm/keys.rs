//! Keys that just miss each other: one that values set and no template reads, and one that a template reads.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::session::{Release, Session};
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    project::Files,
    source::{FileId, Place},
    template::{Base, Entry, Keyword, Node, Origin, Pipeline, Script, Step, Value},
};

/// The paths below `.Values` that the templates spell out, as a tree.
#[derive(Default)]
struct Reads {
    place: Option<Place>,
    /// Its value is passed on, so any key below it may be read.
    is_passed_on: bool,
    below: BTreeMap<SmolStr, Reads>,
}

#[derive(Default)]
struct Survey {
    reads: Reads,
    /// Each field's name and each word of a string in any action.
    words: FxHashSet<SmolStr>,
}

impl Survey {
    fn nodes(&mut self, nodes: &[Node], script: &Script, prefix: &[SmolStr]) {
        for node in nodes {
            match node {
                Node::Action(action) => self.pipeline(&action.pipeline, false, script, prefix),
                Node::Branch(branch) => {
                    let is_test = branch.keyword == Keyword::If && branch.condition.targets.is_empty();
                    self.pipeline(&branch.condition, is_test, script, prefix);
                    branch.arms.iter().for_each(|arm| self.nodes(arm, script, prefix));
                }
                _ => {}
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, is_test: bool, script: &Script, prefix: &[SmolStr]) {
        for command in &pipeline.commands {
            let is_test = is_test
                && pipeline.commands.len() == 1
                && matches!(command.function(), None | Some("and" | "or" | "not" | "empty"));
            for term in [&command.head].into_iter().chain(&command.args) {
                self.words.extend(term.fields.iter().cloned());
                match &term.base {
                    Base::Group(inner) => self.pipeline(inner, is_test && term.fields.is_empty(), script, prefix),
                    Base::Constant(value) => self.words.extend(value.str().split(['.', ' ', '"']).map(SmolStr::new)),
                    _ => {}
                }
                if let Some(at) = term.fields.iter().position(|field| field == "Values") {
                    let path = &term.fields[at + 1..];
                    let prefix = if path.first().is_some_and(|first| first == "global") { &[] } else { prefix };
                    let end = prefix.iter().chain(path).take(100).fold(&mut self.reads, |reads, key| {
                        reads
                            .below
                            .entry(key.clone())
                            .or_insert_with(|| Reads { place: script.place(term.span), ..Reads::default() })
                    });
                    end.is_passed_on |= !is_test;
                }
            }
        }
    }

    fn at(&self, path: &[SmolStr]) -> Option<&Reads> {
        path.iter().try_fold(&self.reads, |reads, key| reads.below.get(key))
    }

    fn may_be_passed_on(&self, path: &[SmolStr]) -> bool {
        (0..=path.len()).any(|length| self.at(&path[..length]).is_some_and(|reads| reads.is_passed_on))
    }
}

/// One slip apart, which a plural or a number is not.
fn is_slip(a: &str, b: &str) -> bool {
    let stem =
        |key: &str| key.to_ascii_lowercase().replace(|it: char| it.is_ascii_digit() || it == '_' || it == '-', "");
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let is_numbered = a.contains(char::is_numeric) && b.contains(char::is_numeric)
        || long.strip_prefix(short).is_some_and(|end| end.parse::<u8>().is_ok());
    a != b
        && !is_numbered
        && (stem(a) == stem(b)
            || long.len() >= 5 && long.len() <= short.len() + 1 && strsim::osa_distance(&stem(a), &stem(b)) == 1)
}

pub fn check(session: &Session, release: &Release<'_>, files: &Files) -> Vec<Finding> {
    let mut survey = Survey::default();
    for template in &session.templates {
        template.script.bodies.iter().for_each(|body| survey.nodes(&body.nodes, &template.script, &template.prefix));
    }
    let defaults = session.root.package.values.as_ref();
    let judged: Vec<FileId> = match &release.values[..] {
        [] => defaults.iter().map(|it| it.0).collect(),
        given => given.iter().map(|it| it.0).collect(),
    };
    let judge = Judge {
        session,
        survey,
        defaults: defaults.map_or("", |it| &it.1.text),
        is_defaults: release.values.is_empty(),
        files,
    };
    let own =
        session.machine.origins.all().filter(|(_, entry)| entry.key_place.is_some_and(|it| judged.contains(&it.file)));
    own.filter(|(_, entry)| !entry.is_read).filter_map(|(origin, entry)| judge.unread(origin, entry)).collect()
}

struct Judge<'j> {
    session: &'j Session,
    survey: Survey,
    /// The text of the chart's own values.
    defaults: &'j str,
    /// It is those that are judged.
    is_defaults: bool,
    files: &'j Files,
}

impl Judge<'_> {
    fn unread(&self, origin: Origin, entry: &Entry) -> Option<Finding> {
        let origins = &self.session.machine.origins;
        let key_of = |step| if let Step::Key(key) = step { Some(key) } else { None };
        let path: Vec<SmolStr> = origins.path(origin)?.into_iter().map(key_of).collect::<Option<_>>()?;
        let ((key, above), place) = (path.split_last()?, entry.key_place?);
        let mut way = std::iter::successors(origins.entry(entry.parent), |it| origins.entry(it.parent));
        let description = &self.session.root.package.description;
        let is_off = |name: &SmolStr| self.session.root.members.iter().all(|member| member.name != *name);
        let is_for_helm = description.dependencies.iter().any(|it| {
            it.key == path[0] && (above.is_empty() || is_off(&it.key)) || it.condition.contains(&path.join("."))
        });
        let is_declared = || {
            path.iter()
                .try_fold(Value::from(self.session.root.defaults.clone()), |it, key| it.as_map()?.get(key))
                .is_some()
        };
        if self.survey.at(&path).is_some()
            || is_for_helm
            || way.any(|it| it.is_consumed && it.step != Step::Top)
            || !self.is_defaults && is_declared()
        {
            return None;
        }
        let is_word = self.survey.words.contains(key) || self.defaults.contains(&format!(".{key}"));
        if is_word && self.survey.may_be_passed_on(above) {
            return None;
        }
        let set = above.iter().try_fold(self.session.values.clone(), |it, key| it.as_map()?.get(key))?;
        // What this very file sets is no slip of another of its keys.
        let is_free = |holder: &Value, name: &str| {
            let own =
                holder.as_map().and_then(|map| map.get(name)).and_then(|it| origins.entry(it.trace.origin)?.key_place);
            own.is_none_or(|own| own.file != place.file)
        };
        let reads = self.survey.at(above);
        let spelt = reads.into_iter().flat_map(|it| &it.below).map(|(name, it)| (name.clone(), it.place));
        let declared = set.as_map().map(|map| map.view().keys().cloned().collect::<Vec<_>>()).unwrap_or_default();
        let declared = declared
            .into_iter()
            .filter(|name| !self.is_defaults && self.survey.words.contains(name))
            .map(|name| (name, None));
        let message = format!("no template reads {}", Quoted(&path.join(".")));
        let finding = |read: Option<Place>, meant: String| {
            let finding =
                Finding::new(Rule::UnreadValue, place, &message).with_help(format!("did you mean {}?", Quoted(&meant)));
            read.filter(|it| !self.files.is_derived(it.file))
                .into_iter()
                .fold(finding, |it, read| it.with_related(read, "a template reads this"))
        };
        let is_documented = |name: &str| self.is_defaults && self.defaults.contains(&format!("{name}:"));
        if let Some((meant, read)) =
            spelt.chain(declared).take(2000).find(|(name, _)| is_slip(key, name) && is_free(&set, name))
        {
            return Some(match read.filter(|_| self.is_defaults && !is_documented(&meant)) {
                Some(read) => {
                    Finding::new(Rule::UnsetValue, read, format!("the chart's values have no {}", Quoted(&meant)))
                        .with_related(place, "no template reads this")
                        .with_help(format!("did you mean {}?", Quoted(key)))
                }
                None => finding(read, meant.into()),
            });
        }
        // At another depth, a key such as `enabled` means something else.
        let is_telling = key.len() > 7 || !self.is_defaults && key != "enabled" && key != "name";
        let up = above.split_last().map(|(_, outer)| outer.to_vec());
        let down = reads
            .into_iter()
            .flat_map(|it| it.below.keys())
            .take(2000)
            .map(|inner| [above, std::slice::from_ref(inner)].concat());
        // A chart often has the same key as its dependencies and `global`.
        let is_own = |home: &Vec<SmolStr>| {
            let is_shared = |key: &SmolStr| key == "global" || description.dependencies.iter().any(|it| it.key == *key);
            !self.is_defaults || !home.iter().chain(above).any(is_shared)
        };
        let mut homes = up.into_iter().chain(down).filter(is_own).filter_map(|home| {
            let read = self.survey.at(&home)?.below.get(key)?.place;
            let holder =
                home.iter().try_fold(self.session.values.clone(), |it, key| it.as_map()?.get(key)).unwrap_or_default();
            is_free(&holder, key)
                .then(|| (read, format!("{}{}{key}", home.join("."), if home.is_empty() { "" } else { "." })))
        });
        let (read, meant) =
            homes.next().filter(|_| is_telling && homes.next().is_none() && !self.survey.may_be_passed_on(above))?;
        Some(finding(read, meant))
    }
}
