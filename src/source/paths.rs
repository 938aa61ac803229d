//! Paths are absolute inside a run, and relative to the working directory in what it reports.

use std::{
    borrow::Cow,
    path::{Component, Path, PathBuf, is_separator},
};

/// `path` from the absolute folder `base`, with `.` and `..` resolved by name.
pub fn join(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = base.to_path_buf();
    for component in path.as_ref().components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = joined.pop(),
            other => joined.push(other),
        }
    }
    joined
}

/// The way from the folder `base` to `path`, both absolute.
pub fn relative<'p>(base: &Path, path: &'p Path) -> Cow<'p, Path> {
    // Nearly every path lies below, and comparing text is much quicker than comparing components.
    let below = || path.to_str()?.strip_prefix(base.to_str()?)?.strip_prefix(std::path::MAIN_SEPARATOR);
    if let Some(below) = below().filter(|below| !below.is_empty()) {
        return Path::new(below).into();
    }
    for (steps_up, ancestor) in base.ancestors().enumerate() {
        if let Ok(below) = path.strip_prefix(ancestor) {
            let way: PathBuf = std::iter::repeat_n(Component::ParentDir, steps_up).chain(below.components()).collect();
            return if way.as_os_str().is_empty() { Path::new(".").into() } else { way.into() };
        }
    }
    path.into()
}

/// The bytes after the last separator. [`Path::file_name`] takes several times as long.
pub fn name_of(path: &Path) -> &[u8] {
    let bytes = path.as_os_str().as_encoded_bytes();
    &bytes[bytes.iter().rposition(|&byte| is_separator(byte.into())).map_or(0, |at| at + 1)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_undoes_join() {
        let base = Path::new("/a/b");
        for (written, shown) in [("./c/../d.yaml", "d.yaml"), ("../c/", "../c"), ("/a/b", "."), ("/x", "../../x")] {
            assert_eq!(relative(base, &join(base, written)), Path::new(shown));
        }
    }
}
