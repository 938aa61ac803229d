//! The sets of parameters that an ApplicationSet's generators give.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashMap;

use super::templates::{Language, Renderer, look_up};
use crate::{
    project::{
        gitops::{
            context::{Context, Obstacle, Tree},
            reading::{Fields, below, embedded, is_known, lay_over, map_of},
            repository::Claim,
        },
        kustomize::{
            similar_name,
            tree::{Dialect, Entry, Shape, Value},
        },
    },
    source::{Place, paths},
    template::normalized_name,
};

const MOST_SETS: usize = 5000;
/// Matrix and merge nest one level.
const DEEPEST: usize = 2;

pub struct Generators<'a> {
    pub language: Language,
    pub cx: &'a Context<'a>,
}

type Sets = Result<Vec<Value>, Obstacle>;

fn unseen(reason: &str) -> Obstacle {
    Obstacle::Unseen(reason.into())
}

impl Generators<'_> {
    pub fn run(&self, generator: &Value, depth: usize) -> Sets {
        let own = generator.entries().iter().find(|entry| entry.key != "selector");
        let mut sets = match own.map(|entry| (&*entry.key, &entry.value)) {
            Some(("list", spec)) => self.list(spec),
            Some(("git", spec)) => self.git(spec),
            Some(("matrix", spec)) if depth < DEEPEST => self.matrix(spec, depth),
            Some(("merge", spec)) if depth < DEEPEST => self.merge(spec, depth),
            _ => Err(unseen("a generator of it needs a live system")),
        }?;
        sets.retain(|set| generator.at("selector").is_none_or(|selector| self.selects(selector, set)));
        if sets.len() > MOST_SETS { Err(unseen("it makes more than 5,000 Applications")) } else { Ok(sets) }
    }

    fn selects(&self, selector: &Value, set: &Value) -> bool {
        let value_of = |key: &str| look_up(set, key, self.language).map(Value::text);
        let holds = |term: &Value| {
            let value = value_of(term.text_of("key"));
            let is_in = term.items_at("values").iter().any(|it| Some(it.text()) == value);
            match term.text_of("operator") {
                "In" => is_in,
                "NotIn" => !is_in,
                operator => value.is_some() == (operator == "Exists"),
            }
        };
        selector.entries_at("matchLabels").iter().all(|it| value_of(&it.key) == Some(it.value.text()))
            && selector.items_at("matchExpressions").iter().all(holds)
    }

    /// The older templates know a nested value by its path.
    fn shaped(&self, set: Value) -> Value {
        fn flatten(value: &Value, path: &str, flat: &mut Value) {
            for (at, (key, child)) in value.children().enumerate() {
                let step = if value.shape() == Shape::List { at.to_string() } else { key.into() };
                let path = if path.is_empty() { step } else { format!("{path}.{step}") };
                match child.shape() {
                    Shape::Scalar => flat.insert(Entry::new(path, child.place, child.clone())),
                    _ => flatten(child, &path, flat),
                }
            }
        }
        if self.language == Language::Go {
            return set;
        }
        let mut flat = Value::empty(Shape::Map, set.place);
        flatten(&set, "", &mut flat);
        flat
    }

    fn list(&self, spec: &Value) -> Sets {
        let mut elements = spec.items_at("elements").to_vec();
        if let Some(text) = spec.at("elementsYaml") {
            let read = embedded(text.text(), text, self.cx.shop.files).ok().filter(|_| is_known(text.text()));
            elements.extend(
                read.ok_or_else(|| unseen("its `elementsYaml` cannot be read"))?.iter().flat_map(Value::items).cloned(),
            );
        }
        Ok(elements.into_iter().map(|element| self.shaped(element)).collect())
    }

    fn git(&self, spec: &Value) -> Sets {
        let tree = self.cx.git_tree(spec.text_of("repoURL"), spec.text_of("revision"), "")?;
        let (mut sets, files) = (Vec::new(), self.cx.shop.files);
        for (folder, place) in self.matching(&tree, spec.items_at("directories"), true)? {
            sets.push(self.with_path(Value::empty(Shape::Map, place), &tree, (&folder, None), spec));
        }
        for (path, place) in self.matching(&tree, spec.items_at("files"), false)? {
            let documents = self.cx.shop.overlays.bases.documents(&path, place, Dialect::Settings, files);
            let documents = documents.map_err(|_| unseen("a file that it reads is not valid YAML"))?;
            let (empty, name) = (Value::empty(Shape::Map, place), path.file_name().and_then(|it| it.to_str()));
            let root = documents.first().map_or(&empty, |document| &document.root);
            for content in if root.shape() == Shape::List { root.items() } else { std::slice::from_ref(root) } {
                let content = Value { place, ..self.shaped(content.clone()) };
                sets.push(self.with_path(content, &tree, (path.parent().unwrap_or(&path), name), spec));
            }
        }
        Ok(sets)
    }

    /// The folders or the files that the entries choose, each with the place of its entry.
    fn matching(&self, tree: &Tree, entries: &[Value], wants_folders: bool) -> Result<Vec<(PathBuf, Place)>, Obstacle> {
        let compile = |entry: &Value| -> Result<GlobMatcher, Obstacle> {
            let pattern = entry.text_of("path").trim_start_matches("./");
            let pattern =
                if wants_folders || !pattern.contains("**/") { pattern.replace("**", "*") } else { pattern.into() };
            let glob =
                GlobBuilder::new(&pattern).literal_separator(wants_folders).build().ok().filter(|_| is_known(&pattern));
            glob.map(|it| it.compile_matcher()).ok_or_else(|| unseen("a pattern of it is not known"))
        };
        let (excluded, included): (Vec<&Value>, Vec<&Value>) = entries.iter().partition(|it| it.is_on("exclude"));
        let (excluded, mut found) = (excluded.into_iter().map(compile).collect::<Result<Vec<_>, _>>()?, Vec::new());
        for entry in included {
            let (glob, pattern) = (compile(entry)?, entry.text_at("path"));
            let steps = || pattern.split('/').filter(|step| !matches!(*step, "" | "."));
            let fixed: Vec<&str> = steps().take_while(|step| !step.contains(['*', '?', '[', '{'])).collect();
            let start = below(&tree.top, &fixed.join("/"));
            let candidates = if wants_folders {
                let depth = steps().count() - fixed.len();
                let is_hidden = |path: &std::path::Path| paths::name_of(path).starts_with(b".");
                let mut all = self.cx.shop.files.folders_below(&start, depth);
                all.retain(|path| !path.ancestors().take_while(|it| *it != start).any(is_hidden));
                all.extend(self.cx.shop.files.is_folder(&start).then(|| start.clone()));
                all
            } else {
                self.cx.manifests_below(&start).0
            };
            let is_chosen = |path: &PathBuf| {
                let name = paths::relative(&tree.top, path);
                *path != tree.top && glob.is_match(&name) && !excluded.iter().any(|it| it.is_match(&name))
            };
            // A pattern may wait for its first folder, but a near miss shows that it is misspelt.
            if candidates.is_empty()
                && !self.cx.shop.files.is_folder(&start)
                && similar_name(&start, self.cx.shop.files).is_some()
                && fixed.len() < steps().count()
            {
                return Err(self.cx.missing(&Tree { claim: Claim::Likely, ..tree.clone() }, &start, &pattern));
            }
            found.extend(candidates.into_iter().filter(is_chosen).map(|path| (path, pattern.place)));
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found.dedup_by(|a, b| a.0 == b.0);
        Ok(found)
    }

    /// Adds the parameters that describe a folder and perhaps a file in it, and then the generator's `values`.
    fn with_path(&self, mut set: Value, tree: &Tree, (folder, file): (&Path, Option<&str>), spec: &Value) -> Value {
        let (place, path) = (set.place, paths::relative(&tree.top, folder).to_string_lossy().replace('\\', "/"));
        let string = |text: &str| Value::string(text, place);
        let base = path.rsplit('/').next().unwrap_or_default();
        let mut parts = vec![("basename", string(base)), ("basenameNormalized", string(&normalized_name(base)))];
        parts.extend(
            file.into_iter()
                .flat_map(|it| [("filename", string(it)), ("filenameNormalized", string(&normalized_name(it)))]),
        );
        let mut own = if self.language == Language::Go {
            parts.extend([
                ("path", string(&path)),
                ("segments", Value::list(path.split('/').map(string).collect(), place)),
            ]);
            map_of([("path", map_of(parts, place))], place)
        } else {
            let mut flat = self.shaped(map_of([("path", map_of(parts, place))], place));
            path.split('/').enumerate().for_each(|(at, step)| flat.set(&format!("path[{at}]"), place, string(step)));
            flat.set("path", place, string(&path));
            flat
        };
        if let Some(prefix) = spec.at("pathParamPrefix") {
            own = self.shaped(map_of([(prefix.text(), own)], place));
        }
        lay_over(&mut set, &own);
        if let Some(values) = spec.at("values") {
            let rendered = Renderer::new(&set, self.language).value(values);
            lay_over(&mut set, &self.shaped(map_of([("values", rendered)], place)));
        }
        set
    }

    fn matrix(&self, spec: &Value, depth: usize) -> Sets {
        let [first, second] = spec.items_at("generators") else { return Err(unseen("a matrix needs two generators")) };
        let mut sets = Vec::new();
        for outer in self.run(first, depth + 1)? {
            for mut inner in self.run(&rendered_with(second, &outer, self.language), depth + 1)? {
                lay_over(&mut inner, &outer);
                sets.push(inner);
            }
            if sets.len() > MOST_SETS {
                break;
            }
        }
        Ok(sets)
    }

    fn merge(&self, spec: &Value, depth: usize) -> Sets {
        let Some((first, others)) = spec.items_at("generators").split_first() else { return Ok(Vec::new()) };
        let key_of = |set: &Value| -> Vec<Option<String>> {
            spec.items_at("mergeKeys")
                .iter()
                .map(|key| Some(look_up(set, key.text(), self.language)?.text().into()))
                .collect()
        };
        let mut sets = self.run(first, depth + 1)?;
        for other in others {
            let overrides: FxHashMap<_, _> =
                self.run(other, depth + 1)?.into_iter().map(|it| (key_of(&it), it)).collect();
            for set in &mut sets {
                overrides.get(&key_of(set)).into_iter().for_each(|upper| lay_over(set, upper));
            }
        }
        Ok(sets)
    }
}

/// The second generator of a matrix may read the first's parameters. Its `values` read its own too, so they wait.
fn rendered_with(generator: &Value, parameters: &Value, language: Language) -> Value {
    let mut rendered = Renderer::new(parameters, language).value(generator);
    if let Some((git, values)) =
        rendered.get_mut("git").zip(generator.at("git.values")).filter(|_| language == Language::Go)
    {
        git.set("values", values.place, values.clone());
    }
    rendered
}
