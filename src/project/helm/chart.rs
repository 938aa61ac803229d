//! Finds the charts of a project, and tells what each of their files is for.

use std::{
    ffi::OsStr,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use crate::{
    config::Settings,
    diagnostic::Quoted,
    project::{Files, Role, listing::Listing},
    source::{FileId, Place},
    yaml::{self, Node},
};

/// The comment that Helm puts above each document.
pub(super) const SOURCE: &str = "# Source: ";

pub struct Chart {
    pub folder: PathBuf,
    /// Of the name in `Chart.yaml`.
    pub place: Place,
    /// It only holds definitions for other charts.
    pub is_library: bool,
    /// The sets of values files to render with. The first is empty: the defaults alone.
    pub variants: Vec<Vec<PathBuf>>,
    /// The variant that stands for the chart in a scope of the config.
    pub deployed_variant: usize,
    /// Those of the chart and of its unpacked dependencies.
    pub templates: Vec<PathBuf>,
    /// Why Helm cannot render it without the network.
    pub obstacle: Option<String>,
    /// A schema for the values may refer to a URL, which Helm would fetch.
    pub(super) may_fetch_schema: bool,
}

/// The charts that are no dependency of another.
pub fn find(listing: &Listing, files: &Files, settings: &Settings) -> Vec<Chart> {
    let is_chart_file = |path: &&Arc<Path>| {
        path.as_os_str().as_encoded_bytes().ends_with(b"Chart.yaml") && path.ends_with("Chart.yaml")
    };
    let is_dependency = |folder: &Path| {
        let charts = folder.parent().filter(|parent| parent.ends_with("charts"));
        charts.and_then(Path::parent).is_some_and(|outer| listing.has_file(&outer.join("Chart.yaml")))
    };
    let folders = listing.files.iter().filter(is_chart_file).filter_map(|path| path.parent());
    folders.filter(|folder| !is_dependency(folder)).filter_map(|it| Chart::read(it, listing, files, settings)).collect()
}

/// Calls `read` on the first document of a file, if that parses.
pub(super) fn with_root<T>(path: &Path, files: &Files, read: impl FnOnce(FileId, Node<'_>) -> Option<T>) -> Option<T> {
    let source = files.is_file(path).then(|| files.read(path).ok())??;
    let document = yaml::documents(&source.text).map_while(Result::ok).find(|it| !it.root().is_null())?;
    read(files.id(path), document.root())
}

impl Chart {
    /// Enough of a chart to trace its output with. `place` is for what cannot be traced.
    pub fn for_tracing(folder: &Path, place: Place) -> Chart {
        Chart {
            folder: folder.into(),
            place,
            is_library: false,
            variants: vec![Vec::new()],
            deployed_variant: 0,
            templates: Vec::new(),
            obstacle: None,
            may_fetch_schema: true,
        }
    }

    fn read(folder: &Path, listing: &Listing, files: &Files, settings: &Settings) -> Option<Chart> {
        let manifest = folder.join("Chart.yaml");
        let mut chart = Chart {
            folder: folder.into(),
            place: Place { file: files.id(&manifest), ..Place::default() },
            is_library: false,
            variants: vec![Vec::new()],
            deployed_variant: 0,
            templates: Vec::new(),
            obstacle: missing_dependency(folder, files),
            may_fetch_schema: may_fetch_schema(folder, files, 0),
        };
        let is_manifest = with_root(&manifest, files, |_, root| {
            chart.place.span = root.get("name").unwrap_or(root).highlight();
            chart.is_library = root.get_str("type") == Some("library");
            Some(root.get("kind").is_some())
        });
        if is_manifest == Some(true) {
            return None;
        }
        let below = &listing.files[listing.range(folder)];
        let is_for_ci = |path: &&Arc<Path>| {
            let stem = path.file_stem().and_then(OsStr::to_str).unwrap_or_default();
            path.parent() == Some(&folder.join("ci")) && stem.ends_with("-values")
        };
        chart.templates = below
            .iter()
            .filter(|path| chart.role_of(path) == Some(Role::Template))
            .map(|it| it.to_path_buf())
            .collect();
        chart.variants.extend(below.iter().filter(is_for_ci).map(|path| vec![path.to_path_buf()]));
        if let Some(configured) = settings.helm_values.get(folder).filter(|sets| !sets.is_empty()) {
            chart.variants.retain(|variant| variant.is_empty() || !configured.contains(variant));
            chart.deployed_variant = chart.variants.len();
            chart.variants.extend(configured.iter().cloned());
        }
        Some(chart)
    }

    pub fn values_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.variants.iter().flatten()
    }

    /// The steps from the chart, or the innermost of its dependencies, to a file.
    fn steps_to<'p>(&self, path: &'p Path) -> Option<Vec<&'p OsStr>> {
        let mut steps: Vec<&OsStr> =
            path.strip_prefix(&self.folder).ok()?.components().map(Component::as_os_str).collect();
        while steps.len() > 2 && steps[0] == "charts" {
            steps.drain(..2);
        }
        Some(steps)
    }

    /// `None` for a file that the chart gives no meaning, such as one in `crds`.
    pub fn role_of(&self, path: &Path) -> Option<Role> {
        if self.values_files().any(|values| values == path) {
            return Some(Role::Data("the values of a chart"));
        }
        match self.steps_to(path)?.iter().map(|step| step.to_str().unwrap_or_default()).collect::<Vec<_>>()[..] {
            ["templates", .., name] if name.starts_with('_') || name == "NOTES.txt" => {
                Some(Role::Data("a helper of a chart"))
            }
            ["templates", _, ..] => Some(Role::Template),
            ["Chart.yaml" | "Chart.lock" | "requirements.yaml"] => Some(Role::Data("the description of a chart")),
            ["files", _, ..] => Some(Role::Fragment),
            ["ci", _] => Some(Role::Data("the values of a chart")),
            [name] if name.contains("values") => Some(Role::Data("the values of a chart")),
            _ => None,
        }
    }

    pub fn uses(&self, path: &Path) -> bool {
        let is_read = |steps: Vec<&OsStr>| {
            steps.first().is_some_and(|&it| it == "files" || it == "charts" || it == ".helmignore")
        };
        self.role_of(path).is_some() || self.steps_to(path).is_some_and(is_read)
    }
}

/// The unpacked and the packed dependencies.
fn dependencies(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.join("charts").read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

fn name_of(folder: &Path, files: &Files) -> Option<String> {
    with_root(&folder.join("Chart.yaml"), files, |_, root| root.get_str("name").map(str::to_owned))
}

pub(super) fn missing_dependency(folder: &Path, files: &Files) -> Option<String> {
    let is_there = |name: &str| {
        dependencies(folder).iter().any(|path| {
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            file_name.starts_with(name) && file_name.ends_with(".tgz")
                || name_of(path, files).is_some_and(|it| it == name)
        })
    };
    ["Chart.yaml", "requirements.yaml"].iter().find_map(|list| {
        with_root(&folder.join(list), files, |_, root| {
            let missing =
                root.get("dependencies")?.children().filter_map(|it| it.get_str("name")).find(|it| !is_there(it))?;
            Some(format!("its dependency {} is not in `charts` (run `helm dependency build`)", Quoted(missing)))
        })
    })
}

pub(super) fn may_fetch_schema(folder: &Path, files: &Files, depth: usize) -> bool {
    let path = folder.join("values.schema.json");
    let has_url = with_root(&path, files, |_, root| {
        let is_built_in = |node: Node<'_>| node.key() == "$schema" && node.text().contains("://json-schema.org/");
        let is_url = |node: Node<'_>| (node.key().starts_with('$') || node.key() == "id") && node.text().contains("//");
        Some(root.descendants().any(|node| is_url(node) && !is_built_in(node)))
    });
    // What is packed cannot be looked into.
    has_url.unwrap_or_else(|| path.exists())
        || dependencies(folder).iter().any(|it| !it.is_dir() || depth > 8 || may_fetch_schema(it, files, depth + 1))
}

/// The file that Helm calls `name`, such as `shop/charts/db/templates/a.yaml`. `None` if it is packed.
pub(super) fn source_file(chart: &Chart, name: &str, files: &Files) -> Option<PathBuf> {
    let (mut folder, mut rest) = (chart.folder.clone(), name.split_once('/')?.1);
    while let Some((alias, below)) = rest.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
        let aliased = with_root(&folder.join("Chart.yaml"), files, |_, root| {
            let entry = root.get("dependencies")?.children().find(|it| it.get_str("alias") == Some(alias))?;
            entry.get_str("name").map(str::to_owned)
        });
        let name = aliased.unwrap_or_else(|| alias.into());
        folder = dependencies(&folder).into_iter().find(|it| name_of(it, files).is_some_and(|it| it == name))?;
        rest = below;
    }
    Some(crate::source::paths::join(&folder, rest)).filter(|path| files.is_file(path))
}

/// The template that each document of `rendered` came from, where it is a file.
pub fn rendered_templates(chart: &Chart, rendered: &str, files: &Files) -> Vec<PathBuf> {
    let mut names: Vec<&str> = rendered.lines().filter_map(|line| line.strip_prefix(SOURCE)).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().filter_map(|name| source_file(chart, name.trim_end(), files)).collect()
}
