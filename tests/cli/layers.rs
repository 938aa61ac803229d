//! The source keeps to docs/architecture.md.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

/// A path such as `["engine", "read"]`, from the crate's root.
type Module = Vec<String>;

/// The code of each module, without its comments and its tests.
fn modules() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let unwanted = Regex::new(r"(?m)^\s*//.*$|(?s)#\[cfg\((all\()?test\b[^\n]*\nmod tests \{.*").unwrap();
    let read = |path: std::path::PathBuf| {
        let steps = path.strip_prefix(&root).unwrap().with_extension("");
        let module: Module =
            steps.iter().map(|it| it.to_string_lossy().into_owned()).filter(|it| it != "mod").collect();
        (module, unwanted.replace_all(&fs::read_to_string(&path).unwrap().replace('\r', ""), "").into_owned())
    };
    let all = paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(read);
    all.filter(|(module, _)| !module.iter().any(|step| step == "tests")).collect()
}

/// The paths in a tree such as `a::{self, b::C}`.
fn flatten(tree: &str) -> Vec<Module> {
    let Some((prefix, rest)) = tree.split_once('{') else {
        let path = tree.split(" as ").next().unwrap().split("::").map(str::trim);
        return vec![path.filter(|step| !["", "self"].contains(step)).map(str::to_owned).collect()];
    };
    let mut depth = 0;
    let branches = rest.trim_end().strip_suffix('}').unwrap().split(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0 && character == ','
    });
    let inner: Vec<Module> = branches.filter(|branch| !branch.trim().is_empty()).flat_map(flatten).collect();
    inner.into_iter().map(|path| [flatten(prefix).remove(0), path].concat()).collect()
}

struct Crate {
    code: BTreeMap<Module, String>,
    /// The paths in each module's `use` statements, each with whether it is only passed on.
    uses: BTreeMap<Module, Vec<(Module, bool)>>,
}

impl Crate {
    fn read() -> Crate {
        let (code, statement) = (modules(), Regex::new(r"(?m)^\s*(pub(?:\(\w+\))? )?use ([^;]*);").unwrap());
        let uses = |text: &String| {
            let paths = |it: regex::Captures<'_>| {
                flatten(&it[2]).into_iter().map(|path| (path, it.get(1).is_some())).collect::<Vec<_>>()
            };
            statement.captures_iter(text).flat_map(paths).collect()
        };
        Crate { uses: code.iter().map(|(module, text)| (module.clone(), uses(text))).collect(), code }
    }

    /// The module that defines what a path names. `None` if it leads out of the crate.
    fn resolve(&self, from: &[String], path: &[String], is_inside: bool) -> Option<Module> {
        let Some((step, rest)) = path.split_first() else { return Some(from.to_vec()) };
        let child = [from, std::slice::from_ref(step)].concat();
        let imported =
            self.uses.get(from).into_iter().flatten().find(|(it, _)| it.len() > 1 && it.last() == Some(step));
        match (step.as_str(), imported) {
            ("crate", _) => self.resolve(&[], rest, true),
            ("super", _) => self.resolve(&from[..from.len() - 1], rest, true),
            _ if self.code.contains_key(&child) => self.resolve(&child, rest, true),
            (_, Some((path, _))) if path[0] != *step => self.resolve(from, &[path, rest].concat(), false),
            _ => is_inside.then(|| from.to_vec()),
        }
    }

    /// Each module with one that it uses.
    fn imports(&self) -> BTreeSet<(Module, Module)> {
        let (statement, inline) = (Regex::new(r"\buse [^;]*;").unwrap(), Regex::new(r"\b[a-z_]+(::\w+)+").unwrap());
        let mut imports = BTreeSet::new();
        for (module, text) in &self.code {
            let body = statement.replace_all(text, "");
            let named = self.uses[module].iter().filter(|(_, is_passed_on)| !is_passed_on).map(|it| it.0.clone());
            let paths = named.chain(inline.find_iter(&body).flat_map(|found| flatten(found.as_str())));
            imports.extend(paths.filter_map(|path| Some((module.clone(), self.resolve(module, &path, false)?))));
        }
        imports
    }
}

/// The imports that are left once those of modules that nothing in the rest imports, or that import none, are gone.
fn cycles(mut imports: BTreeSet<(String, String)>) -> BTreeSet<(String, String)> {
    let before = imports.clone();
    imports.retain(|(from, to)| before.iter().any(|it| it.0 == *to) && before.iter().any(|it| it.1 == *from));
    if imports == before { imports } else { cycles(imports) }
}

#[test]
fn a_module_imports_only_from_its_own_group_and_those_above() {
    let groups: Vec<&str> = include_str!("../../src/lib.rs").split("\n\n").collect();
    let group_of = |module: &Module| {
        groups.iter().position(|it| module.first().is_some_and(|top| it.contains(&format!("mod {top};"))))
    };
    let imports = Crate::read().imports();
    for (from, to) in imports.iter().filter(|(from, _)| group_of(from).is_some()) {
        assert!(group_of(to) <= group_of(from), "{} imports {}", from.join("::"), to.join("::"));
    }
    assert!(imports.len() > 1000, "{}", imports.len());
}

#[test]
fn the_modules_inside_the_pipeline_form_no_cycle() {
    let source = Crate::read();
    let imports = source.imports();
    let is_watched = |it: &&Module| ["engine", "project", "index", "check", "findings", "scope"].contains(&&*it[0]);
    let (mut count, mut found) = (0, BTreeMap::new());
    for folder in source.code.keys().filter(is_watched) {
        let inside =
            |module: &Module| Some(module.strip_prefix(&folder[..])?.first().map_or("mod", |it| it).to_owned());
        let between = imports.iter().filter_map(|(from, to)| inside(from).zip(inside(to)));
        let between: BTreeSet<_> = between.filter(|(from, to)| from != to).collect();
        count += between.len();
        found.insert(folder.join("::"), cycles(between));
    }
    found.retain(|_, imports| !imports.is_empty());
    assert!(found.is_empty(), "{found:?}");
    assert!(count > 100, "{count}");
}

#[test]
fn no_step_of_the_pipeline_runs_another() {
    let steps = Regex::new(r"\b(discover|assemble|relate|finish|analyse)\(|UnitReader").unwrap();
    let is_step = |module: &Module| module.len() > 1 && module[0] == "engine" && module[1] != "analysis";
    for (module, text) in modules().into_iter().filter(|(module, _)| is_step(module)) {
        let own = if module[1] == "read" { "UnitReader".into() } else { format!("{}(", module[1]) };
        assert!(steps.find_iter(&text).all(|found| found.as_str() == own), "{}", module.join("::"));
    }
}

#[test]
fn a_cycle_is_found() {
    let imports = |pairs: &[(&str, &str)]| pairs.iter().map(|&(from, to)| (from.to_owned(), to.to_owned())).collect();
    assert_eq!(cycles(imports(&[("a", "b"), ("b", "c"), ("c", "b"), ("c", "d")])), imports(&[("b", "c"), ("c", "b")]));
}

#[test]
fn only_the_libyaml_wrapper_may_be_unsafe() {
    let allowed: Vec<_> = modules().into_iter().filter(|(_, text)| text.contains("unsafe_code")).collect();
    assert_eq!(allowed.iter().map(|(module, _)| module.join("::")).collect::<Vec<_>>(), ["yaml::libyaml"]);
}
