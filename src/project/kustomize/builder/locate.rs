//! Finds what a path in a kustomization names: a file, a folder, or something that is not on this machine.

use std::path::{Path, PathBuf};

use super::{Attempt, Blocked, folders::Folders};
use crate::{
    diagnostic::{Finding, Quoted, Rule, nearest},
    project::{
        Files,
        kustomize::{fault, spec::Text},
        placeholder::{self, Syntax},
        remote::{Remote, Store, without_credentials},
    },
    source::paths,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    File,
    /// A generator's input. Its entry may be a misplaced secret, so no message shows it.
    Data,
    Folder,
    Either,
}

#[derive(Clone, Debug)]
pub enum Located {
    File(PathBuf),
    Folder(PathBuf),
}

pub fn locate(folder: &Path, written: &Text, wanted: Wanted, files: &Files, folders: &Folders) -> Attempt<Located> {
    let (mut path, mut fetched) = (paths::join(folder, &**written), Store::top_of(folder).map(Path::to_path_buf));
    let gap = |reason: String| Err(Blocked::Gap(written.place, reason));
    let takes_folder = matches!(wanted, Wanted::Folder | Wanted::Either);
    let shown =
        || if wanted == Wanted::Data { "this file".into() } else { Quoted(&without_credentials(written)).to_string() };
    let is_file = |path: &Path| wanted != Wanted::Folder && files.is_file(path);
    if let Some(remote) = Remote::parse(written, takes_folder).filter(|_| written.contains("://") || !is_file(&path)) {
        let is_known = !placeholder::is_in(written, Syntax::Any);
        let Some(top) = is_known.then(|| files.store.find(&remote.pin, folder)).flatten() else {
            let cure = if is_known { ": run `kubevet fetch`" } else { "" };
            return gap(format!("{} is remote{cure}", Quoted(&without_credentials(written))));
        };
        (path, fetched) = (paths::join(&top, remote.path), Some(top));
    }
    if fetched.is_some_and(|top| !path.starts_with(top)) {
        return Err(fault(written.place, format!("{} leads out of the repository that was fetched", shown())).into());
    } else if is_file(&path) {
        return Ok(Located::File(path));
    }
    let (problem, help) = match folders.real(&path, files) {
        Some(_) if takes_folder && Path::new(&**written).is_absolute() => {
            return Err(fault(written.place, "Kustomize takes no absolute path to a folder").into());
        }
        Some(folder) if takes_folder && !written.is_empty() => return Ok(Located::Folder(folder)),
        Some(_) => ("is not a file", None),
        None if files.is_file(&path) => ("is not a folder", None),
        None if placeholder::is_in(written, Syntax::Any) => {
            return gap(format!("the path of {} holds a placeholder", shown()));
        }
        None if wanted == Wanted::Either && files.is_file(&folder.join("Chart.yaml")) => {
            return gap(format!("{} is missing, and may be the output of the chart beside it", shown()));
        }
        None => ("does not exist", similar_name(&path, files)),
    };
    let finding = Finding::new(Rule::MissingFile, written.place, format!("{} {problem}", shown()));
    let help =
        help.map_or("write the path from this file's folder".into(), |it| format!("did you mean {}?", Quoted(&it)));
    Err(finding.with_help(help).into())
}

pub fn similar_name(path: &Path, files: &Files) -> Option<String> {
    let names = files.names_in(path.parent()?);
    nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str)).map(str::to_owned)
}
