//! Writes a fixed text back, whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::source::Source;

/// The bytes of a text, in the encoding that it was read in.
pub fn encode(source: &Source) -> Vec<u8> {
    let parts = [if source.has_bom { "\u{feff}" } else { "" }, &source.text];
    let units = parts.into_iter().flat_map(str::encode_utf16);
    if source.encoding == UTF_16LE {
        units.flat_map(u16::to_le_bytes).collect()
    } else if source.encoding == UTF_16BE {
        units.flat_map(u16::to_be_bytes).collect()
    } else {
        parts.concat().into_bytes()
    }
}

/// Replaces the file, or the file that a link points to, if it still holds `before`.
pub fn replace(path: &Path, before: &Source, after: &Source) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    // A rename needs only the folder's permission, so ask for the file's own.
    File::options().write(true).open(&target)?;

    let bytes = encode(after);
    let mut copy = tempfile::Builder::new().prefix(".kubevet-").tempfile_in(target.parent().unwrap_or(&target))?;
    copy.as_file_mut().write_all(&bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root can give a file away. For anyone else it becomes theirs, as it does in an editor.
        let _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    copy.as_file().set_permissions(metadata.permissions())?;
    copy.as_file().sync_all()?;
    match fs::read(&target)? {
        current if current == encode(before) => copy.persist(&target).map(drop).map_err(|failed| failed.error),
        // Two paths lead to this file.
        current if current == bytes => Ok(()),
        _ => Err(io::Error::other("it has changed since it was checked")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.yaml");
        fs::write(&path, "a: edited\n").unwrap();
        let error = replace(&path, &Source::new("a: read\n".into()), &Source::new("a: fixed\n".into())).unwrap_err();
        assert_eq!(error.to_string(), "it has changed since it was checked");
        assert_eq!(fs::read_to_string(&path).unwrap(), "a: edited\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
