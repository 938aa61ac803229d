//! Reads the paths in a kustomization: which exist, and which would make a build leave this machine.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    FILE_NAMES,
    file::{Body, Kustomization, Reference, Usage},
};
use crate::{
    diagnostic::{Finding, Quoted, Rule, nearest},
    project::{Files, placeholder},
    source::paths,
    source::{Place, Source, Span},
    yaml::{self, Kind, Node, Style},
};

const KEYS: &str = "apiVersion bases buildMetadata commonAnnotations commonLabels components configMapGenerator \
    configurations crds generatorOptions generators helmChartInflationGenerator helmCharts helmGlobals imageTags images \
    kind labels metadata namePrefix nameSuffix namespace openapi patches patchesJson6902 patchesStrategicMerge \
    replacements replicas resources secretGenerator sortOptions transformers validators vars";

/// Resolves paths as Kustomize does, through links, and names them from the project's root again.
pub(super) struct Resolver<'a> {
    root: &'a Path,
    real_root: PathBuf,
    pub files: &'a Files,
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

    pub fn kustomization_in(&self, folder: &Path) -> Option<PathBuf> {
        FILE_NAMES.iter().map(|name| folder.join(name)).find(|path| self.files.is_file(path))
    }
}

pub(super) struct Reader<'a> {
    pub kustomization: &'a mut Kustomization,
    pub resolver: &'a Resolver<'a>,
    pub real_folder: PathBuf,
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
    pub fn read(&mut self, root: Node<'_>) {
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
