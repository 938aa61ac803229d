//! The release that a source's `helm` block asks for.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use crate::{
    project::{
        gitops::{
            context::{Context, Obstacle, Tree, Trust},
            inventory::Entry,
            reading::{Fields, below, either, embedded, is_known, text_of},
            release::Release,
            repository::argo_sources,
            values::{Values, typed},
        },
        kustomize::{spec::Text, tree::Value},
    },
    source::paths,
};

struct Reader<'a> {
    chart: &'a Path,
    tree: &'a Tree,
    source: &'a Value,
    application: &'a Entry,
    cx: &'a Context<'a>,
}

/// `read` gets the files of values.
pub fn release(
    (chart, tree): (PathBuf, &Tree),
    source: &Value,
    application: &Entry,
    read: &mut Vec<PathBuf>,
    cx: &Context<'_>,
) -> Result<Release, Obstacle> {
    let (reader, mut values) = (Reader { chart: &chart, tree, source, application, cx }, Values::new(source.place));
    values.is_open = application.is_incomplete || cx.trust == Trust::Doubtful;
    for written in source.items_at("helm.valueFiles").iter().map(text_of) {
        let found = match reader.files(&written) {
            Err(Obstacle::Fault(_)) if source.is_on("helm.ignoreMissingValueFiles") => continue,
            Err(Obstacle::Unseen(_)) => {
                values.is_open = true;
                continue;
            }
            found => found?,
        };
        found.iter().for_each(|path| cx.add_values_file(&mut values, path, &chart));
        read.extend(found);
    }
    match (source.at("helm.valuesObject").filter(|it| !it.is_vacant()), source.at("helm.values")) {
        (Some(object), _) => values.add(object),
        (None, Some(text)) => values.add_documents(embedded(text.text(), text, cx.shop.files)),
        (None, None) => {}
    }
    for parameter in source.items_at("helm.parameters") {
        let (name, written) = (parameter.text_at("name"), parameter.text_at("value"));
        let value = match reader.expanded(&written) {
            Some(text) if parameter.is_on("forceString") => Value::string(text, written.place),
            Some(text) => typed(&text, written.place),
            None => Value::unknown(written.place),
        };
        values.set(&name, name.place, value);
    }
    for parameter in source.items_at("helm.fileParameters") {
        let (name, path) = (parameter.text_at("name"), parameter.text_at("path"));
        let text = reader.files(&path).ok().and_then(|found| cx.shop.files.read(found.first()?).ok());
        values.set(
            &name,
            name.place,
            text.map_or(Value::unknown(path.place), |it| Value::string(&*it.text, path.place)),
        );
    }
    Ok(Release {
        name: either(source.str_at("helm.releaseName"), application.name()).into(),
        namespace: either(source.str_at("helm.namespace"), application.root.str_at("spec.destination.namespace"))
            .into(),
        has_crds: !source.is_on("helm.skipCrds"),
        skips_schema: source.is_on("helm.skipSchemaValidation"),
        kube_version: source.str_at("helm.kubeVersion").into(),
        more_apis: source.items_at("helm.apiVersions").iter().map(|it| it.text().into()).collect(),
        ..Release::by_hand(chart.clone(), source.place, values)
    })
}

impl Reader<'_> {
    /// With the variables of the build's environment. `None` if it has one that only Argo CD knows.
    fn expanded(&self, text: &str) -> Option<String> {
        let known = [
            ("ARGOCD_APP_NAMESPACE", self.application.root.str_at("spec.destination.namespace")),
            ("ARGOCD_APP_NAME", self.application.name()),
            ("ARGOCD_APP_PROJECT_NAME", self.application.root.str_at("spec.project")),
            ("ARGOCD_APP_SOURCE_PATH", self.source.text_of("path")),
            ("ARGOCD_APP_SOURCE_TARGET_REVISION", self.source.text_of("targetRevision")),
        ];
        let fill = |text: String, (name, value): (&str, &str)| {
            text.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
        };
        Some(if text.contains('$') { known.into_iter().fold(text.into(), fill) } else { text.into() })
            .filter(|it| !it.contains('$'))
    }

    /// The files that an entry of `valueFiles` stands for.
    fn files(&self, written: &Text) -> Result<Vec<PathBuf>, Obstacle> {
        let unseen = || Obstacle::Unseen("a file of values is not known".into());
        let (name, rest) = written.strip_prefix('$').and_then(|it| it.split_once('/')).unwrap_or_default();
        let mut others = self.application.root.at("spec").map_or(&[][..], argo_sources).iter();
        let other = others.find(|it| !name.is_empty() && it.text_of("ref") == name);
        let tree =
            other.map(|it| self.cx.git_tree(it.text_of("repoURL"), it.text_of("targetRevision"), "")).transpose()?;
        let name = self
            .expanded(if other.is_some() { rest } else { written })
            .filter(|it| is_known(it) && !it.contains("://"));
        let (name, tree) = (name.ok_or_else(unseen)?, tree.as_ref().unwrap_or(self.tree));
        let path = if other.is_some() || name.starts_with('/') {
            below(&tree.top, &name)
        } else {
            paths::join(self.chart, &name)
        };
        let found = match path
            .ancestors()
            .find(|it| !it.strip_prefix(&tree.top).unwrap_or(it).to_string_lossy().contains(['*', '?', '[']))
        {
            _ if !path.starts_with(&tree.top) => Vec::new(),
            Some(fixed) if fixed != path => {
                let pattern = paths::relative(fixed, &path).to_string_lossy().into_owned();
                let glob =
                    GlobBuilder::new(&pattern).literal_separator(true).build().map_err(|_| unseen())?.compile_matcher();
                self.cx
                    .manifests_below(fixed)
                    .0
                    .into_iter()
                    .filter(|it| glob.is_match(paths::relative(fixed, it)))
                    .collect()
            }
            _ => Vec::from_iter(self.cx.shop.files.is_file(&path).then(|| path.clone())),
        };
        if found.is_empty() { Err(self.cx.missing(tree, &path, written)) } else { Ok(found) }
    }
}
