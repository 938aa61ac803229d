//! Paths are absolute inside a run, and relative to the working directory in what it reports.

use std::path::{Component, Path, PathBuf};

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
pub fn relative(base: &Path, path: &Path) -> PathBuf {
    // Nearly every path lies below, and comparing text is much quicker than comparing components.
    let below = || path.to_str()?.strip_prefix(base.to_str()?)?.strip_prefix(std::path::MAIN_SEPARATOR);
    if let Some(below) = below().filter(|below| !below.is_empty()) {
        return below.into();
    }
    for (steps_up, ancestor) in base.ancestors().enumerate() {
        if let Ok(below) = path.strip_prefix(ancestor) {
            let way: PathBuf = std::iter::repeat_n(Component::ParentDir, steps_up).chain(below.components()).collect();
            return if way.as_os_str().is_empty() { ".".into() } else { way };
        }
    }
    path.into()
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
