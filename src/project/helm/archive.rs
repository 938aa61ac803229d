//! Unpacks a chart in memory.

use std::io::{self, Read};

use flate2::read::GzDecoder;

/// For all the archives of one chart together, as Helm has it for each.
pub const MOST_UNPACKED_BYTES: u64 = 100 << 20;

/// The files by their paths from the chart's folder. Fails with [`io::ErrorKind::FileTooLarge`] once `room` is used up.
pub fn unpack(packed: &[u8], room: &mut u64) -> io::Result<Vec<(String, Vec<u8>)>> {
    let (mut archive, mut files) = (tar::Archive::new(GzDecoder::new(packed).take(*room)), Vec::new());
    let read = archive.entries()?.try_for_each(|entry| {
        let mut entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        if let Some((_, name)) = path.split_once('/').filter(|_| entry.header().entry_type().is_file()) {
            if entry.size() > MOST_UNPACKED_BYTES {
                return Err(io::ErrorKind::FileTooLarge.into());
            } else if name.split('/').any(|step| step == "..") {
                return Err(io::Error::other("it has a path that leads out of it"));
            }
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            files.push((name.to_owned(), bytes));
        }
        Ok(())
    });
    *room = archive.into_inner().limit();
    if *room == 0 { Err(io::ErrorKind::FileTooLarge.into()) } else { read.map(|()| files) }
}
