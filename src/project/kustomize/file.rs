//! Reads one kustomization: the files it names, and whether building it would leave this machine.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::FILE_NAMES;
use crate::{
    config::paths,
    diagnostic::{Finding, Quoted, Rule, nearest},
    project::{Files, Role, placeholder},
    source::{FileId, Place, Source, Span},
    yaml::{self, Kind, Node, Style},
};

const KEYS: &str = "apiVersion bases buildMetadata commonAnnotations commonLabels components configMapGenerator \
    configurations crds generatorOptions generators helmChartInflationGenerator helmCharts helmGlobals imageTags images \
    kind labels metadata namePrefix nameSuffix namespace openapi patches patchesJson6902 patchesStrategicMerge \
    replacements replicas resources secretGenerator sortOptions transformers validators vars";

/// What a path is named for. Of two uses of one file, the earlier here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Resource,
    Patch,
    Kustomization,
    /// The input of a generator, or the settings of a transformer.
    Data,
    Base,
    Component,
}

impl Usage {
    pub fn is_folder(self) -> bool {
        matches!(self, Usage::Base | Usage::Component)
    }

    pub fn role(self) -> Role {
        if self == Usage::Data { Role::Data("data for a kustomization") } else { Role::Input }
    }
}

pub struct Reference {
    pub usage: Usage,
    pub path: PathBuf,
    /// Of the path in the kustomization.
    pub span: Span,
}

/// A patch that is written in the kustomization.
pub struct Body {
    /// Of the string that holds it.
    pub span: Span,
    pub source: Arc<Source>,
    /// The text is the kustomization's with all else blanked, so its spans are places in that file.
    pub is_in_place: bool,
}

pub struct Kustomization {
    pub path: PathBuf,
    pub file: FileId,
    pub source: Arc<Source>,
    pub is_component: bool,
    /// Those that exist, in the order of the file.
    pub references: Vec<Reference>,
    pub inline_patches: Vec<Body>,
    pub obstacle: Option<String>,
    /// A patch, component or transformer that we cannot read may change any object.
    pub has_unseen_changes: bool,
    /// Each of these fails a build.
    pub faults: Vec<Finding>,
}

impl Kustomization {
    /// `None` if the folder has none. A Flux `Kustomization` under that file name is an ordinary manifest.
    pub(super) fn read(folder: &Path, resolver: &Resolver<'_>) -> Option<Kustomization> {
        let path = resolver.kustomization_in(folder)?;
        let (file, source) = (resolver.files.id(&path), resolver.files.read(&path));
        let mut kustomization = Kustomization {
            obstacle: source.as_ref().err().map(|error| format!("a kustomization cannot be read: {error}")),
            source: source.unwrap_or_else(|_| Arc::new(Source::new(String::new()))),
            path,
            file,
            is_component: false,
            references: Vec::new(),
            inline_patches: Vec::new(),
            has_unseen_changes: false,
            faults: Vec::new(),
        };
        let source = kustomization.source.clone();
        let is_template = || placeholder::is_in(&source.text, placeholder::Syntax::Any);
        match yaml::documents(&source.text).find(|document| !document.as_ref().is_ok_and(|it| it.root().is_null())) {
            Some(Ok(document)) => {
                let root = document.root();
                let is_ours = |api: &str| api.starts_with("kustomize.config.k8s.io/") || root.get("spec").is_none();
                if !root.get_str("apiVersion").is_none_or(is_ours) {
                    return None;
                }
                let real_folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
                Reader { kustomization: &mut kustomization, resolver, real_folder }.read(root);
            }
            Some(Err(_)) if is_template() => kustomization.obstacle = Some("a kustomization is a template".into()),
            Some(Err(error)) => kustomization.faults.push(error.into_finding(file)),
            None => {}
        }
        Some(kustomization)
    }

    /// The folders of its bases and components.
    pub fn included(&self) -> impl Iterator<Item = &Path> {
        self.references.iter().filter(|it| it.usage.is_folder()).map(|it| it.path.as_path())
    }

    pub(super) fn reference_at(&self, span: Span) -> Option<&Reference> {
        self.references.iter().find(|reference| reference.span == span)
    }

    /// What a file in or below its folder is for, if no kustomization uses it.
    pub fn role_of_unused(&self, path: &Path) -> Role {
        let below = self.path.parent().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
        let name = below.to_string_lossy().replace('\\', "/");
        let comments = self.source.text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
        let is_entry = |comment: &str| {
            let entry =
                comment.trim_start_matches(['#', ' ', '-']).trim_start_matches("path:").split_whitespace().next();
            entry.is_some_and(|entry| entry.trim_matches(['"', '\'']).trim_start_matches("./") == name)
        };
        let (is_commented_out, is_patch) =
            (comments.into_iter().any(is_entry), name.to_ascii_lowercase().contains("patch"));
        if is_commented_out && is_patch {
            return Role::Data("a patch that is commented out of its kustomization");
        }
        // In a kustomization that cannot be read in full, any file may be meant as a patch.
        let is_unclear = !self.faults.is_empty() || self.references.is_empty() && self.obstacle.is_some();
        let is_beside_overlay = !name.contains('/') && (self.is_component || self.included().next().is_some());
        if is_unclear || is_beside_overlay || is_commented_out || is_patch { Role::UnusedPatch } else { Role::Plain }
    }
}

/// Resolves paths as Kustomize does, through links, and names them from the project's root again.
pub(super) struct Resolver<'a> {
    root: &'a Path,
    real_root: PathBuf,
    files: &'a Files,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Path, files: &'a Files) -> Resolver<'a> {
        Resolver { root, real_root: root.canonicalize().unwrap_or_else(|_| root.into()), files }
    }

    fn resolve(&self, real_folder: &Path, written: &str) -> PathBuf {
        let path = paths::join(real_folder, written);
        let real = if path.is_dir() { path.canonicalize().unwrap_or(path) } else { path };
        real.strip_prefix(&self.real_root).map_or_else(|_| real.clone(), |below| paths::join(self.root, below))
    }

    fn kustomization_in(&self, folder: &Path) -> Option<PathBuf> {
        FILE_NAMES.iter().map(|name| folder.join(name)).find(|path| self.files.is_file(path))
    }
}

struct Reader<'a> {
    kustomization: &'a mut Kustomization,
    resolver: &'a Resolver<'a>,
    real_folder: PathBuf,
}

/// Kustomize ignores the letter case of keys.
pub(super) fn entries<'a>(map: Node<'a>, key: &'static str) -> impl Iterator<Item = Node<'a>> {
    let is_key = move |written: &str| written.to_uppercase().to_lowercase() == key.to_ascii_lowercase();
    map.children().filter(move |it| it.key().eq_ignore_ascii_case(key) || !it.key().is_ascii() && is_key(it.key()))
}

pub(super) fn items<'a>(map: Node<'a>, key: &'static str) -> impl Iterator<Item = Node<'a>> {
    entries(map, key).flat_map(Node::children)
}

/// Whether Kustomize would fetch it, which it tries before it looks at the disk.
fn is_remote(written: &str) -> bool {
    let lowered = written.trim().to_ascii_lowercase();
    let has_user = lowered.split('/').next().is_some_and(|first| first.contains('@') && lowered.contains([':', '/']));
    has_user
        || lowered.contains("://")
        || ["git::", "gh:", "github.com", "http:", "https:"].iter().any(|it| lowered.starts_with(it))
}

impl Reader<'_> {
    fn read(&mut self, root: Node<'_>) {
        root.children().for_each(|entry| self.check_key(entry));
        self.kustomization.is_component = entries(root, "kind").any(|kind| kind.text() == "Component");
        items(root, "resources").chain(items(root, "bases")).for_each(|it| self.add(it, it.text(), Usage::Resource));
        items(root, "components").for_each(|it| self.add(it, it.text(), Usage::Component));
        for patch in items(root, "patchesStrategicMerge") {
            self.add_patch(
                patch,
                patch.text().contains(['\n', '{']) && !patch.text().contains("${") || patch.text().contains(": "),
            );
        }
        for patch in items(root, "patches").chain(items(root, "patchesJson6902")) {
            entries(patch, "path")
                .chain(Some(patch).filter(|it| it.kind() == Kind::Str))
                .for_each(|it| self.add_patch(it, false));
            entries(patch, "patch").for_each(|it| self.add_patch(it, true));
        }
        items(root, "configMapGenerator").chain(items(root, "secretGenerator")).for_each(|it| self.add_generator(it));
        let with_path = items(root, "replacements").chain(entries(root, "openapi")).flat_map(|it| entries(it, "path"));
        for data in items(root, "crds").chain(items(root, "configurations")).chain(with_path) {
            self.add(data, data.text(), Usage::Data);
        }
        for plugin in ["generators", "transformers", "validators"].into_iter().flat_map(|key| items(root, key)) {
            self.add_plugin(plugin);
        }
        if items(root, "helmCharts").chain(items(root, "helmChartInflationGenerator")).next().is_some() {
            self.block("it uses `helmCharts`, which may download a chart".into());
        }
    }

    /// A key that is like none of these may be a newer Kustomize's, so that one is left to the build.
    fn check_key(&mut self, entry: Node<'_>) {
        let Some(meant) = nearest(entry.key(), KEYS.split(' ')).filter(|key| !key.eq_ignore_ascii_case(entry.key()))
        else {
            return;
        };
        let place = Place { file: self.kustomization.file, span: entry.key_span().unwrap_or_default() };
        let finding =
            Finding::new(Rule::RenderFailed, place, format!("a kustomization has no field {}", Quoted(entry.key())));
        self.kustomization.faults.push(finding.with_help(format!("did you mean `{meant}`?")));
        self.kustomization.has_unseen_changes = true;
    }

    fn add(&mut self, node: Node<'_>, written: &str, usage: Usage) {
        let is_unseen = if is_remote(written) {
            self.block(format!("it would fetch {}", Quoted(&without_credentials(written))));
            true
        } else if placeholder::is_in(written, placeholder::Syntax::Any) {
            self.block(format!("the path {} holds a placeholder", Quoted(written)));
            true
        } else {
            !written.is_empty() && !self.add_local(node, written, usage)
        };
        self.kustomization.has_unseen_changes |= is_unseen && matches!(usage, Usage::Patch | Usage::Component);
    }

    fn add_local(&mut self, node: Node<'_>, written: &str, usage: Usage) -> bool {
        let path = self.resolver.resolve(&self.real_folder, written);
        let takes_folder = matches!(usage, Usage::Resource | Usage::Component);
        let (problem, help) = if self.resolver.files.is_file(&path) && usage != Usage::Component {
            self.kustomization.references.push(Reference { usage, path, span: node.span() });
            return true;
        } else if takes_folder && self.resolver.kustomization_in(&path).is_some() {
            let usage = if usage == Usage::Resource { Usage::Base } else { usage };
            self.kustomization.references.push(Reference { usage, path, span: node.span() });
            return true;
        } else if !path.exists() && usage == Usage::Resource && self.real_folder.join("Chart.yaml").exists() {
            self.block(format!("{} is missing, and may be the output of the chart beside it", Quoted(written)));
            return true;
        } else if !path.exists() {
            ("does not exist", similar_name(&path).map(|name| format!("did you mean {}?", Quoted(&name))))
        } else if takes_folder && path.is_dir() {
            ("has no `kustomization.yaml`", Some("add one there, or list the folder's files".into()))
        } else {
            (if usage == Usage::Component { "is not a folder" } else { "is not a file" }, None)
        };
        let place = Place { file: self.kustomization.file, span: node.highlight() };
        let finding = Finding::new(Rule::MissingFile, place, format!("{} {problem}", Quoted(written)));
        let help = help.unwrap_or_else(|| "write the path from this file's folder".into());
        let field = node.path_from(node.document().root());
        self.kustomization.faults.push(Finding { field: Some(field), ..finding.with_help(help) });
        false
    }

    fn add_patch(&mut self, node: Node<'_>, is_inline: bool) {
        if is_inline {
            self.kustomization.inline_patches.push(inline_body(node));
        } else {
            self.add(node, node.text(), Usage::Patch);
        }
    }

    fn add_generator(&mut self, generator: Node<'_>) {
        for file in items(generator, "files") {
            let is_url = is_remote(file.text());
            self.add(
                file,
                file.text().split_once('=').filter(|_| !is_url).map_or(file.text(), |(_, path)| path),
                Usage::Data,
            );
        }
        items(generator, "envs").chain(entries(generator, "env")).for_each(|it| self.add(it, it.text(), Usage::Data));
    }

    /// Only the settings of a built-in plugin, in a file or inline, can be seen to stay on this machine.
    fn add_plugin(&mut self, entry: Node<'_>) {
        self.kustomization.has_unseen_changes = true;
        let path = self.resolver.resolve(&self.real_folder, entry.text());
        let source = if entry.text().contains('\n') {
            Some(Arc::new(Source::new(entry.text().into())))
        } else {
            self.add(entry, entry.text(), if path.is_dir() { Usage::Component } else { Usage::Data });
            self.resolver.files.is_file(&path).then(|| self.resolver.files.read(&path).ok()).flatten()
        };
        let mut is_builtin = source.is_some();
        for document in source.iter().flat_map(|source| yaml::documents(&source.text)) {
            let Ok(document) = document else {
                is_builtin = false;
                continue;
            };
            let root = document.root();
            let is_local = root.get_str("kind").is_some_and(|kind| !kind.contains("Helm"));
            is_builtin &= root.is_null() || is_local && root.get_str("apiVersion") == Some("builtin");
            let with_path = items(root, "replacements").chain([root]).flat_map(|it| entries(it, "path"));
            let lists = ["paths", "files", "envs"].into_iter().flat_map(|key| items(root, key));
            for named in with_path.chain(lists).chain(entries(root, "env")).chain(entries(root, "targetFilePath")) {
                let written = named.text().rsplit('=').next().unwrap_or_default();
                let path = self.resolver.resolve(&self.real_folder, written);
                is_builtin &= !named.text().contains("://") && !is_remote(written);
                if self.resolver.files.is_file(&path) {
                    self.kustomization.references.push(Reference { usage: Usage::Data, path, span: Span::default() });
                }
            }
        }
        if !is_builtin && (source.is_some() || path.is_dir()) {
            self.block(format!("it runs the plugin in {}", Quoted(entry.text().lines().next().unwrap_or_default())));
        }
    }

    fn block(&mut self, reason: String) {
        self.kustomization.obstacle.get_or_insert(reason);
    }
}

fn without_credentials(url: &str) -> String {
    match url.split_once("://") {
        Some((scheme, rest)) if rest.split('/').next().is_some_and(|host| host.contains('@')) => {
            format!("{scheme}://{}", rest.split_once('@').map_or(rest, |(_, after)| after))
        }
        _ => url.into(),
    }
}

fn similar_name(path: &Path) -> Option<String> {
    let entries = path.parent()?.read_dir().ok()?.flatten();
    let names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str)).map(str::to_owned)
}

fn inline_body(node: Node<'_>) -> Body {
    let (text, span) = (node.source(), node.span());
    let written = &text[span.range()];
    let start = match node.style() {
        Style::Block if written.starts_with('|') => written.find('\n'),
        _ => written.find(node.text()),
    };
    let source = match start.map(|at| span.start as usize + at) {
        Some(start) => {
            let end = if node.style() == Style::Block { span.end as usize } else { start + node.text().len() };
            let mut blanked: String =
                text[..start].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            for line in text[start..end].split_inclusive('\n') {
                // A separator counts only at the start of a line.
                let indent = if line.trim() == "---" { line.find('-').unwrap_or(0) } else { 0 };
                blanked.extend(if indent > 0 { ["---", &line[..indent], &line[indent + 3..]] } else { [line, "", ""] });
            }
            blanked
        }
        None => node.text().into(),
    };
    Body { span, source: Arc::new(Source::new(source)), is_in_place: start.is_some() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_what_kustomize_would_fetch() {
        for remote in
            ["https://example.test/a.yaml", "github.com/a/b//c", "GIT::x", "git@example.test:a/b", "file:///a"]
        {
            assert!(is_remote(remote), "{remote}");
        }
        for local in ["../base", "a.yaml", "./github.com/a", "users/a@b.yaml", "a@b.yaml"] {
            assert!(!is_remote(local), "{local}");
        }
        assert_eq!(without_credentials("https://me:token@example.test/a@b"), "https://example.test/a@b");
    }
}
