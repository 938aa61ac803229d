//! One file at a URL.

use std::{io, path::Path, time::Duration};

use super::content::{Content, Download, MOST_BYTES, too_large};
use crate::project::remote::Remote;

const PATIENCE: Duration = Duration::from_secs(300);

pub(super) fn download(url: &str) -> io::Result<Download> {
    // A redirect must not lead from HTTPS to a connection that anyone can change.
    let config = ureq::Agent::config_builder().timeout_global(Some(PATIENCE)).https_only(url.starts_with("https:"));
    let response = config.build().new_agent().get(url).call();
    let bytes = response.and_then(|it| it.into_body().into_with_config().limit(MOST_BYTES).read_to_vec());
    let bytes =
        bytes.map_err(
            |error| if matches!(error, ureq::Error::BodyExceedsLimit(_)) { too_large() } else { error.into_io() },
        )?;
    let mut content = Content::default();
    content.add(Path::new(Remote::FILE), bytes.into())?;
    Ok(Download { resolved: String::new(), content })
}
