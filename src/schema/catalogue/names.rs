//! Tells a slip of the hand from a name that a later release has added.

/// Whether `written` differs from `known` only in letter case, or by one edit.
///
/// Releases hardly ever add such a name, but for one that counts on from another, as `http3` does from `http2`.
pub fn is_slip(written: &str, known: &str) -> bool {
    const SHORTEST: usize = 3;
    if written.eq_ignore_ascii_case(known) {
        return true;
    }
    let letters = |name: &str| name.replace(|it: char| it.is_ascii_digit(), "");
    known.len() >= SHORTEST
        && written.len().abs_diff(known.len()) <= 1
        && strsim::osa_distance(written, known) == 1
        && letters(written) != letters(known)
}

#[cfg(test)]
mod tests {
    use super::is_slip;

    #[test]
    fn one_edit_is_a_slip_unless_it_is_in_a_number() {
        for (written, known) in [("intervall", "interval"), ("repoUrl", "repoURL"), ("nmae", "name"), ("ID", "id")] {
            assert!(is_slip(written, known), "{written}");
        }
        for (written, known) in [("http3", "http2"), ("ipv6", "ipv4"), ("ip", "id"), ("timeouts2", "timeout")] {
            assert!(!is_slip(written, known), "{written}");
        }
    }
}
