//! The files and folders that lie with a kustomization, and that nothing includes.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Member, Members};
use crate::{
    config::Settings,
    diagnostic::{Finding, Quoted, Rule},
    parallel,
    project::{
        Files, Role,
        kustomize::{is_kustomization, spec::Kind},
    },
    schema,
    source::{Place, paths},
    yaml,
};

/// A name with one of these in it says that the file is not meant to be deployed as it is.
const NOT_FOR_USE: [&str; 9] = ["example", "sample", "template", "test", "disabled", "old", "bak", "archive", "unused"];

pub(super) struct LeftOut {
    pub finding: Finding,
    /// The file, or those in the folder.
    pub files: Vec<Arc<Path>>,
}

/// The listed files in and below one entry of a kustomization's folder.
type Neighbours<'a> = BTreeMap<&'a Path, Vec<&'a Arc<Path>>>;

pub(super) fn find(all: &mut Members<Member>, root: &Path, listed: &[&Arc<Path>], files: &Files, settings: &Settings) {
    // Each file or folder that some kustomization names, with the folders around it, and how far out the namer is.
    let mut used: FxHashSet<&OsStr> = FxHashSet::default();
    for member in all.values() {
        let own = member.layer.kustomization.folder();
        let named = member.inputs.iter().map(|(path, _)| path).chain(member.layer.folders().map(|(_, folder)| folder));
        for path in named {
            used.insert(path.as_os_str());
            used.extend(path.ancestors().skip(1).take_while(|folder| !own.starts_with(folder)).map(Path::as_os_str));
        }
    }
    let mut suspects = Vec::new();
    for (folder, member) in all.iter().filter(|(_, member)| member.layer.is_plain()) {
        let neighbours = neighbours(Path::new(folder), listed);
        let is_folder = |(path, below): &(&&Path, &Vec<&Arc<Path>>)| below[0].as_os_str() != path.as_os_str();
        let is_used = |path: &Path| used.contains(path.as_os_str()) || is_kustomization(path);
        if neighbours.keys().all(|path| is_used(path)) || !member.inputs.iter().all(|(path, _)| files.is_file(path)) {
            continue;
        }
        // Only where most folders are listed is one that is not likely to be forgotten, and not an overlay of its own.
        let folders: Vec<&Path> = neighbours.iter().filter(is_folder).map(|(path, _)| *path).collect();
        let resources = || member.layer.resources.iter().filter_map(|it| it.path());
        let listed_folders = folders.iter().filter(|it| resources().any(|path| path.starts_with(it))).count();
        let lists_folders = listed_folders >= 2 && listed_folders * 3 >= folders.len() * 2;
        let mentions = Mentions::around(member, files);
        for entry in neighbours.iter().filter(|entry| !is_used(entry.0) && (lists_folders || !is_folder(entry))) {
            let (path, below) = entry;
            let is_component =
                all.get(path.as_os_str()).is_some_and(|it| it.layer.kustomization.kind == Kind::Component);
            let is_scope = settings.scopes.iter().flat_map(|scope| &scope.paths).any(|it| it.starts_with(path));
            if !is_component && !is_scope && !mentions.excuse(path) && !builds_on(all, path, Path::new(folder)) {
                suspects
                    .extend(left_out(member, path, below, files).map(|it| (folder.clone(), path.to_path_buf(), it)));
            }
        }
    }
    let has_folder = suspects.iter().any(|(_, path, it)| *it.files[0] != **path);
    let sources = if has_folder { source_paths(root, listed, files, settings) } else { Vec::new() };
    for (folder, path, left_out) in suspects {
        if !sources.iter().any(|source| source.reaches(&path)) {
            all.entry(folder).and_modify(|member| member.left_out.push(left_out));
        }
    }
}

fn neighbours<'a>(folder: &Path, listed: &[&'a Arc<Path>]) -> Neighbours<'a> {
    let prefix = folder.join("");
    let (bytes, prefix) =
        (|path: &'a Arc<Path>| path.as_os_str().as_encoded_bytes(), prefix.as_os_str().as_encoded_bytes());
    let below = listed[listed.partition_point(|path| bytes(path) < prefix)..].iter();
    let mut neighbours = Neighbours::new();
    for path in below.take_while(|path| bytes(path).starts_with(prefix)) {
        let entry = path.ancestors().take_while(|it| it.as_os_str().len() > prefix.len()).last();
        entry.into_iter().for_each(|entry| neighbours.entry(entry).or_default().push(path));
    }
    neighbours
}

/// Whether a kustomization in or below `path` includes another part of `folder`, as an overlay does.
fn builds_on(all: &Members<Member>, path: &Path, folder: &Path) -> bool {
    let near = all
        .range(path.as_os_str().to_owned()..)
        .take_while(|(it, _)| it.as_encoded_bytes().starts_with(path.as_os_str().as_encoded_bytes()));
    let inside = near.filter(|(it, _)| Path::new(it).starts_with(path));
    let mut named = inside.flat_map(|(_, member)| &member.layer.resources).filter_map(|it| it.path());
    named.any(|it| it.starts_with(folder) && !it.starts_with(path))
}

/// The words of a kustomization, and of the notes and scripts in its folder.
struct Mentions(FxHashSet<String>);

impl Mentions {
    fn around(member: &Member, files: &Files) -> Mentions {
        let own = &member.layer.kustomization;
        let is_note = |name: &&String| name.ends_with(".md") || name.ends_with(".sh") || *name == "Makefile";
        let notes: Vec<PathBuf> =
            files.names_in(own.folder()).iter().filter(is_note).map(|it| own.folder().join(it)).collect();
        let texts =
            notes.iter().chain([&own.path]).filter(|path| files.is_file(path)).flat_map(|path| files.read(path));
        let words = |text: &str| {
            let words = text.split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it));
            words.map(|word| word.trim_end_matches('.').to_owned()).collect::<Vec<_>>()
        };
        Mentions(texts.flat_map(|source| words(&source.text)).collect())
    }

    /// What is commented out, or applied by hand, was not forgotten.
    fn excuse(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let lowered = name.to_ascii_lowercase();
        let mut words = lowered.split(|it: char| !it.is_alphanumeric());
        name.starts_with(['.', '_'])
            || self.0.contains(&*name)
            || words.any(|it| NOT_FOR_USE.contains(&it.trim_end_matches('s')))
    }
}

fn left_out(member: &Member, path: &Path, below: &[&Arc<Path>], files: &Files) -> Option<LeftOut> {
    let own = &member.layer.kustomization;
    let (name, list) = (path.file_name()?.to_string_lossy(), own.resources_place.unwrap_or(own.place));
    let object = below.iter().find_map(|file| first_object(file, files));
    let message = format!("{} lies beside a kustomization, but nothing includes it", Quoted(&name));
    let finding = if **below[0] == *path {
        let finding = Finding::new(Rule::NotIncluded, object?, message);
        finding.with_related(list, "it is not listed here").with_help("list it as a resource or a patch, or delete it")
    } else {
        let inner = below
            .iter()
            .find(|file| is_kustomization(file))
            .map(|file| Place { file: files.id(file), ..Place::default() });
        let finding = Finding::new(Rule::NotIncluded, list, format!("the folder {message}"));
        finding.with_related(object.or(inner)?, "this is not deployed").with_help("list it here, or delete it")
    };
    Some(LeftOut { finding, files: below.iter().map(|&file| file.clone()).collect() })
}

/// The `kind` of the first object in a file that is one for a cluster.
fn first_object(path: &Path, files: &Files) -> Option<Place> {
    let source = files.read(path).ok()?;
    yaml::documents(&source.text).flatten().find_map(|document| {
        let (root, file) = (document.root(), files.id(path));
        let (api_version, metadata) = (root.get_str("apiVersion")?, root.get("metadata")?);
        let is_local =
            metadata.get("annotations").is_some_and(|it| it.get("config.kubernetes.io/local-config").is_some());
        let is_object =
            metadata.get("name").is_some() && api_version != "builtin" && !schema::is_for_a_tool(api_version);
        Some(Place { file, span: root.get("kind")?.highlight() }).filter(|_| is_object && !is_local)
    })
}

/// The `path` of a Flux or Argo CD object, from the root of the repository.
enum SourcePath {
    Folder(PathBuf),
    /// It goes on from this folder with a wildcard or a variable.
    Pattern(PathBuf),
}

impl SourcePath {
    fn reaches(&self, path: &Path) -> bool {
        match self {
            SourcePath::Folder(folder) => folder.starts_with(path),
            SourcePath::Pattern(start) => start.starts_with(path) || path.starts_with(start),
        }
    }
}

fn source_paths(root: &Path, listed: &[&Arc<Path>], files: &Files, settings: &Settings) -> Vec<SourcePath> {
    let in_file = |path: &&Arc<Path>| {
        let Ok(source) = files.read(path) else { return Vec::new() };
        let starts = memchr::memmem::find_iter(source.text.as_bytes(), "path: ").map(|at| at + "path: ".len());
        let values = starts.filter_map(|at| {
            source.text[at..].trim_start_matches(['"', '\'']).split(['\n', '\r', ' ', '"', '\'', ',']).next()
        });
        let mut found: FxHashMap<&str, SourcePath> = FxHashMap::default();
        for value in values.map(|value| value.trim_start_matches("./").trim_start_matches('/')) {
            let start =
                value.find(['*', '{', '$']).map(|at| value[..at].rsplit_once('/').map_or("", |(start, _)| start));
            match start {
                Some("") => {}
                Some(start) => _ = found.insert(value, SourcePath::Pattern(paths::join(root, start))),
                None => _ = found.insert(value, SourcePath::Folder(paths::join(root, value.trim_end_matches('}')))),
            }
        }
        found.into_values().collect()
    };
    parallel::map(listed.iter().collect(), listed.len() > 64, settings.jobs, in_file).into_iter().flatten().collect()
}

/// What a file in or below the folder of a kustomization is for, if no kustomization uses it.
pub(super) fn role_of_unused(member: &Member, path: &Path, files: &Files) -> Role {
    let own = &member.layer.kustomization;
    let name = path.strip_prefix(own.folder()).unwrap_or(path).to_string_lossy().replace('\\', "/");
    let source = files.sources.get(own.place.file);
    let mut comments = source.text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let is_commented_out = comments.any(|comment| {
        let entry = comment.trim_start_matches(['#', ' ', '-']).trim_start_matches("path:").split_whitespace().next();
        entry.is_some_and(|entry| entry.trim_matches(['"', '\'']).trim_start_matches("./") == name)
    });
    let is_patch = name.to_ascii_lowercase().contains("patch");
    if is_commented_out && is_patch {
        return Role::Data("a patch that is commented out of its kustomization");
    }
    let is_overlay = own.kind == Kind::Component || member.layer.folders().next().is_some();
    let is_left_out =
        || member.left_out.iter().flat_map(|it| &it.files).any(|file| file.as_os_str() == path.as_os_str());
    // In a kustomization that cannot be read in full, any file may be meant as a patch.
    if member.layer.has_flaw() || is_overlay && !name.contains('/') || is_commented_out || is_patch || is_left_out() {
        Role::Fragment
    } else {
        Role::Plain
    }
}
