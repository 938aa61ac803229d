//! Reads standard input.

use std::{io, num::NonZeroUsize};

use crate::source::Source;

/// Memory costs nothing until it is filled, and growing the buffer would copy it.
const ROOM: u64 = 64 << 20;

pub fn read(stdin: io::StdinLock<'_>, jobs: Option<NonZeroUsize>) -> io::Result<Source> {
    match large_file(&stdin, jobs) {
        Some(bytes) => Ok(Source::from_bytes(bytes)),
        None => Source::read(stdin, ROOM),
    }
}

/// With `< dump.yaml`, all cores share the reading. `None` leaves the input as it was.
#[cfg(unix)]
fn large_file(stdin: &io::StdinLock<'_>, jobs: Option<NonZeroUsize>) -> Option<Vec<u8>> {
    use std::{
        fs::File,
        io::{Seek, SeekFrom},
        os::{fd::AsFd, unix::fs::FileExt},
    };

    use crate::{parallel, source::MAX_FILE_BYTES};

    const SHARE: usize = 2 << 20;

    let mut file = File::from(stdin.as_fd().try_clone_to_owned().ok()?);
    let size = file.metadata().ok().filter(|it| it.is_file())?.len();
    let is_wanted = (2 * SHARE as u64..=MAX_FILE_BYTES).contains(&size) && file.stream_position().ok()? == 0;
    let mut bytes = is_wanted.then(|| vec![0; size as usize])?;
    let read = |(number, share): (usize, &mut [u8])| file.read_exact_at(share, (number * SHARE) as u64).is_ok();
    let is_whole = !parallel::map(bytes.chunks_mut(SHARE).enumerate().collect(), true, jobs, read).contains(&false);
    (is_whole && file.seek(SeekFrom::Start(size)).is_ok()).then_some(bytes)
}

#[cfg(not(unix))]
fn large_file(_: &io::StdinLock<'_>, _: Option<NonZeroUsize>) -> Option<Vec<u8>> {
    None
}
