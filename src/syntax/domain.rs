//! DNS names, and the patterns with which policies match them.
//!
//! In a pattern, `*` stands for any part of one label, a leading `**.` for one label or more, and `*` alone for any name.

const LONGEST: usize = 255;

/// In lower case, and without the final dot.
pub fn normal(text: &str) -> String {
    text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase()
}

/// For the policies in which a leading `*.` stands for one label or more.
pub fn of_any_depth(text: &str) -> String {
    normal(&text.strip_prefix("*.").map_or_else(|| text.to_owned(), |rest| format!("**.{rest}")))
}

pub fn is_pattern(text: &str) -> bool {
    text.len() <= LONGEST && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.*".contains(&it))
}

pub fn is_name(text: &str) -> bool {
    is_pattern(text) && !text.contains('*') && normal(text).split('.').all(|label| !label.is_empty())
}

/// `name` may be a pattern too. It then matches only if all of its names do.
pub fn matches(pattern: &str, name: &str) -> bool {
    let is_any = |text: &str| text.bytes().all(|it| it == b'*');
    if is_any(pattern) || is_any(name) {
        return is_any(pattern);
    }
    let below = |text| Some(str::split_once(text, '.')?).filter(|(first, _)| first.len() > 1 && is_any(first));
    let mut labels = name.rsplit('.');
    let (wanted, is_deep) = below(pattern).map_or((pattern, false), |(_, rest)| (rest, true));
    wanted.rsplit('.').all(|wanted| labels.next().is_some_and(|label| label != "**" && fits(wanted, label)))
        && labels.next().is_some() == is_deep
}

fn fits(pattern: &str, label: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == label };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = label.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stays_within_its_label() {
        for (pattern, name, expected) in [
            ("*", "a.b.example.com", true),
            ("*.example.com", "api.example.com", true),
            ("*.example.com", "example.com", false),
            ("*.example.com", "a.b.example.com", false),
            ("**.example.com", "a.b.example.com", true),
            ("**.example.com", "example.com", false),
            ("*example.com", "example.com", true),
            ("s3*.*.example.com", "s3-x.eu.example.com", true),
            ("a*b*a.com", "aba.com", true),
            ("ab*ba.com", "aba.com", false),
            ("**.example.com", "*.example.com", true),
            ("*.example.com", "**.example.com", false),
            ("api.example.com", "*.example.com", false),
            ("*.com", "*", false),
        ] {
            assert_eq!(matches(pattern, name), expected, "{pattern} {name}");
        }
    }
}
