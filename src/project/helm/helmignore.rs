//! `.helmignore`. It only looks like `.gitignore`: the first match counts, and `!` ignores all that does not match.

use globset::{GlobBuilder, GlobMatcher};

struct Pattern {
    glob: Glob,
    is_negated: bool,
    is_for_folders: bool,
    /// It is matched against the whole path, and else against the last name.
    is_anchored: bool,
}

/// Nearly all patterns are a name or an ending, which spares compiling them.
enum Glob {
    Name(String),
    Ending(String),
    Other(GlobMatcher),
}

#[derive(Default)]
pub struct Ignored(Vec<Pattern>);

impl Ignored {
    pub fn parse(text: &str) -> Ignored {
        let pattern = |line: &str| {
            let body = line.strip_prefix('!').unwrap_or(line);
            let glob = body.strip_suffix('/').unwrap_or(body);
            let (is_anchored, glob) = (glob.contains('/'), glob.strip_prefix('/').unwrap_or(glob));
            let is_plain = |text: &str| !text.contains(['*', '?', '[', '\\']);
            let glob = match glob.strip_prefix('*').filter(|rest| is_plain(rest) && !is_anchored) {
                Some(ending) => Glob::Ending(ending.into()),
                None if is_plain(glob) => Glob::Name(glob.into()),
                None => Glob::Other(GlobBuilder::new(glob).literal_separator(true).build().ok()?.compile_matcher()),
            };
            Some(Pattern { glob, is_negated: line.starts_with('!'), is_for_folders: body.ends_with('/'), is_anchored })
        };
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        Ignored(lines.filter_map(pattern).collect())
    }

    /// `path` starts from the chart, and has `/` between its names.
    pub fn matches(&self, path: &str, is_folder: bool) -> bool {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_ignored = |pattern: &Pattern| {
            let subject = if pattern.is_anchored { path } else { name };
            let matches = match &pattern.glob {
                Glob::Name(own) => subject == own,
                Glob::Ending(ending) => subject.ends_with(ending),
                Glob::Other(glob) => glob.is_match(subject),
            };
            (matches && (is_folder || !pattern.is_for_folders)) != pattern.is_negated
        };
        folder == "templates" && name.starts_with('.') || self.0.iter().any(is_ignored)
    }

    /// The same for a file, and the folders on the way to it.
    pub fn hides(&self, path: &str) -> bool {
        self.matches(path, false) || path.match_indices('/').any(|(at, _)| self.matches(&path[..at], true))
    }
}
