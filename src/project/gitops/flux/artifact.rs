//! The files that a Flux source gives a build.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{
    diagnostic::{Finding, Quoted, Rule},
    project::{
        Files,
        gitops::{
            context::{Context, Obstacle, Tree},
            inventory::Entry,
            reading::{Fields, below, either, is_known},
            repository::{Claim, source_name},
        },
        kustomize::{spec::Text, tree::Value},
    },
};

/// The settings of other tools, which Flux leaves out.
const NO_MANIFESTS: &str = ".github/ .circleci/ .gitlab-ci.yml .travis.yml appveyor.yml .drone.yml cloudbuild.yaml \
    codeship-services.yml codeship-steps.yml .sops.yaml .flux.yaml .goreleaser.yml";

pub struct Artifact {
    pub folder: PathBuf,
    pub tree: Tree,
    /// The source's own object, if it is at hand.
    source: Option<Value>,
}

/// The folder at `path` in the source that `reference`, a field of `user`, names.
pub fn locate(user: &Entry, reference: &Value, path: &Text, cx: &Context<'_>) -> Result<Artifact, Obstacle> {
    if reference.text_of("kind") == "ExternalArtifact" {
        let (generator, source, path) = copied_from(user, reference, path, cx).ok_or_else(|| {
            Obstacle::Unseen(format!("what the artifact {} holds is not known", Quoted(reference.text_of("name"))))
        })?;
        return locate(generator, source, &path, cx);
    }
    let source = cx.find(user.wants(reference, "")).map(|entry| entry.root.clone());
    let (tree, spec) = (tree(reference, source.as_ref(), cx)?, source.as_ref().and_then(|it| it.at("spec")));
    let is_included = |it: &Value| {
        let target = either(it.text_of("toPath"), it.str_at("repository.name"));
        below(&tree.top, path).starts_with(below(&tree.top, target))
    };
    if spec.is_some_and(|spec| spec.items_at("include").iter().any(is_included)) {
        return Err(Obstacle::Unseen("its path lies in another repository, which its source includes".into()));
    }
    let artifact = Artifact { folder: cx.folder(&tree, path)?, tree, source };
    let folders = artifact.source.as_ref().map_or(&[][..], |it| it.items_at("spec.sparseCheckout"));
    let is_near = |it: PathBuf| artifact.folder.starts_with(&it) || it.starts_with(&artifact.folder);
    let is_checked_out = folders.is_empty() || folders.iter().any(|it| is_near(below(&artifact.tree.top, it.text())));
    let manifests = || cx.manifests_below(&artifact.folder).0;
    let is_ignored = |rules: Ignored| {
        Some(manifests()).filter(|all| !all.is_empty()).is_some_and(|all| all.iter().all(|it| rules.hides(it)))
    };
    if artifact.tree.claim == Claim::Sure
        && (!is_checked_out || artifact.ignored(false, cx.shop.files).is_some_and(is_ignored))
    {
        let message = format!("the source leaves {} out, so Flux does not find it", Quoted(path));
        let help = "let it through in `.sourceignore`, or in the source's `ignore` or `sparseCheckout`";
        return Err(Finding::new(Rule::MissingFile, path.place, message).with_help(help).into());
    }
    Ok(artifact)
}

fn tree(reference: &Value, source: Option<&Value>, cx: &Context<'_>) -> Result<Tree, Obstacle> {
    let (name, field) = (source_name(reference), |path| source.map_or("", |it| it.str_at(path)));
    let revisions =
        ["commit", "name", "semver", "tag", "branch"].map(|key| source.and_then(|it| it.at("spec.ref")?.at(key)));
    let revision = revisions.into_iter().flatten().next().map_or("", Value::text);
    let is_range = !revision.is_empty() && revision == field("spec.ref.semver");
    let is_git = reference.text_of("kind") == "GitRepository";
    if is_git && source.is_some() && !is_range {
        let is_main = !is_known(revision) && revision == field("spec.ref.branch");
        return cx.git_tree(field("spec.url"), if is_main { "" } else { revision }, &name);
    }
    // An artifact in a registry or a bucket is often pushed from the repository, though not always all of it.
    match cx.repository.claim(field("spec.url"), &name).min(if is_git { Claim::Sure } else { Claim::Likely }) {
        claim if claim > Claim::Other && !is_range => Ok(Tree { top: cx.repository.top.clone(), claim }),
        _ => Err(Obstacle::Unseen(format!(
            "the files of its source {} are not known",
            Quoted(reference.text_of("name"))
        ))),
    }
}

/// The generated artifact that `reference` names, the source that it copies a path from, and the path there.
fn copied_from<'a>(
    user: &Entry,
    reference: &Value,
    path: &Text,
    cx: &Context<'a>,
) -> Option<(&'a Entry, &'a Value, Text)> {
    let generator = cx.find(user.wants(reference, ""))?;
    let wanted = below(Path::new(""), path);
    let mut candidates = generator.root.items_at("spec.copy").iter().rev().filter_map(|copy| {
        let rest = wanted.strip_prefix(below(Path::new(""), copy.text_of("to").strip_prefix("@artifact")?)).ok()?;
        let from = copy.text_of("from").strip_prefix('@')?;
        // Without `**` the folder itself is copied, which a generated kustomization then finds.
        let whole = || {
            from.strip_suffix('/')
                .map(|it| (it, Path::new(it).file_name().and_then(|own| rest.strip_prefix(own).ok()).unwrap_or(rest)))
        };
        let copied = from.strip_suffix("/**").map(|it| (it, rest)).or_else(whole).filter(|it| !it.0.contains('*'));
        Some(copied.map(|(from, rest)| (from.split_once('/').unwrap_or((from, "")), rest)))
    });
    // Several copies into one folder mix their files.
    let ((alias, folder), rest) = candidates.next()?.filter(|_| candidates.next().is_none())?;
    let source = generator.root.items_at("spec.sources").iter().find(|it| it.text_of("alias") == alias)?;
    let text = Path::new(folder).join(rest).to_string_lossy().trim_end_matches('/').into();
    (source.text_of("kind") != "ExternalArtifact").then_some((generator, source, Text { text, place: path.place }))
}

/// Later rules win.
pub struct Ignored(Vec<Gitignore>);

impl Ignored {
    pub fn hides(&self, path: &Path) -> bool {
        let own = self.0.iter().rev().filter(|rules| path.starts_with(rules.path()));
        own.map(|rules| rules.matched_path_or_any_parents(path, false))
            .find(|it| !it.is_none())
            .is_some_and(|it| it.is_ignore())
    }
}

impl Artifact {
    /// Whether we know all that the source leaves out.
    pub fn is_exact(&self) -> bool {
        self.source.is_some() && self.tree.claim == Claim::Sure
    }

    /// `None` if there are no rules. `is_walked` adds those that only a generated kustomization can meet.
    pub fn ignored(&self, is_walked: bool, files: &Files) -> Option<Ignored> {
        let top = &self.tree.top;
        let mut texts = vec![(top.clone(), NO_MANIFESTS.replace(' ', "\n")); usize::from(is_walked)];
        let mut folders: Vec<PathBuf> =
            self.folder.ancestors().take_while(|it| it.starts_with(top)).map(PathBuf::from).collect();
        folders.reverse();
        folders.extend(is_walked.then(|| files.folders_below(&self.folder, usize::MAX)).into_iter().flatten());
        for (path, folder) in folders.into_iter().map(|folder| (folder.join(".sourceignore"), folder)) {
            texts.extend(
                files.is_file(&path).then(|| files.read(&path).ok()).flatten().map(|it| (folder, it.text.clone())),
            );
        }
        texts
            .extend(self.source.as_ref().and_then(|it| it.at("spec.ignore")).map(|it| (top.clone(), it.text().into())));
        let compile = |(folder, text): &(PathBuf, String)| {
            let mut builder = GitignoreBuilder::new(folder);
            text.lines().for_each(|line| _ = builder.add_line(None, line));
            builder.build().ok()
        };
        (!texts.is_empty()).then(|| Ignored(texts.iter().filter_map(compile).collect()))
    }
}
