//! Tells a slip of the hand from a key or a prefix that a later release or another product has.

use strsim::osa_distance;

const SEPARATORS: [char; 4] = ['-', '_', '.', '/'];

fn sorted_words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = text.split(SEPARATORS).map(str::to_ascii_lowercase).collect();
    words.sort_unstable();
    words
}

/// How far `written` is from `known`, if it is close: other capitals, separators or order of words count as nothing.
pub fn key_distance(written: &str, known: &str) -> Option<usize> {
    if written.len().abs_diff(known.len()) > 3 {
        return None;
    }
    let squeezed = |text: &str| text.replace(SEPARATORS, "").to_ascii_lowercase();
    let (ours, theirs) = (squeezed(written), squeezed(known));
    if sorted_words(written) == sorted_words(known) {
        return Some(0);
    }
    // `ipv6` and `ipv4` differ on purpose.
    let letters = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "");
    let allowed = if theirs.len() < 12 { 1 } else { 2 };
    let distance = osa_distance(&ours, &theirs);
    (distance == 0 || distance <= allowed && letters(&ours) != letters(&theirs)).then_some(distance)
}

pub fn is_prefix_slip(written: &str, known: &str) -> bool {
    if known.strip_suffix(".io") == Some(written) || written.replace("k8s.io", "kubernetes.io") == known {
        return true;
    }
    // A short first word names a product, as `nlb` does beside `alb`.
    let (ours, theirs) = (written.split('.').next().unwrap_or(""), known.split('.').next().unwrap_or(""));
    key_distance(written, known).is_some_and(|distance| distance == 0 || ours == theirs || is_word_slip(ours, theirs))
}

/// One edit in a long word, or two letters swapped in a short one.
pub fn is_word_slip(written: &str, known: &str) -> bool {
    let sum = |text: &str| text.bytes().map(usize::from).sum::<usize>();
    written.len().abs_diff(known.len()) <= 1
        && (known.len() >= 5 || sum(written) == sum(known))
        && osa_distance(written, known) == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_close_and_other_keys_are_not() {
        for (written, known) in [("cors-enable", "enable-cors"), ("proxy_bodysize", "proxy-body-size"), ("tll", "ttl")]
        {
            assert!(key_distance(written, known).is_some(), "{written}");
        }
        for (written, known) in [("ipv6-pool", "ipv4-pool"), ("proxy-next", "proxy-buffering"), ("zone", "hook")] {
            assert_eq!(key_distance(written, known), None, "{written}");
        }
    }

    #[test]
    fn another_products_prefix_is_no_slip() {
        for written in ["ngnix.ingress.kubernetes.io", "ingress.nginx.kubernetes.io", "nginx.ingress.k8s.io"] {
            assert!(is_prefix_slip(written, "nginx.ingress.kubernetes.io"), "{written}");
        }
        assert!(!is_prefix_slip("nlb.ingress.kubernetes.io", "alb.ingress.kubernetes.io"));
        assert!(!is_prefix_slip("nginx2.ingress.example.com", "nginx.ingress.kubernetes.io"));
    }
}
