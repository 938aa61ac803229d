//! Durations as Go writes them: `1h30m`, `0.5s`.

const SECOND: i64 = 1_000_000_000;

/// Nanoseconds.
pub fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if matches!(rest, "" | "0") {
        return (rest == "0").then_some(0);
    }
    let mut total: i128 = 0;
    while !rest.is_empty() {
        let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
        let (number, after) = rest.split_at(rest.find(|letter| !is_numeric(letter))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        };
        let fraction = number.find('.').map_or("", |point| &number[point..]);
        let whole = &number[..number.len() - fraction.len()];
        number.parse::<f64>().ok()?;
        let whole = if whole.is_empty() { 0 } else { whole.parse::<u64>().ok()? };
        let fraction = (fraction.parse::<f64>().unwrap_or(0.0) * unit as f64).round() as i128;
        total = total.checked_add(i128::from(whole) * i128::from(unit) + fraction)?;
        rest = after;
    }
    (if text.starts_with('-') { -total } else { total }).try_into().ok()
}

/// What a schema's `format: duration` takes: also any text with a count and a unit in it, such as `3 days`.
pub fn parse_loosely(text: &str) -> Option<i64> {
    const UNITS: [(&[&str], &str, i64); 8] = [
        (&["ns"], "nano", 1),
        (&["us", "µs"], "micro", 1000),
        (&["ms"], "milli", 1_000_000),
        (&["s"], "sec", SECOND),
        (&["m"], "min", 60 * SECOND),
        (&["h", "hr"], "hour", 3600 * SECOND),
        (&["d"], "day", 86_400 * SECOND),
        (&["w", "wk"], "week", 604_800 * SECOND),
    ];
    if let Some(nanos) = parse(text) {
        return Some(nanos);
    }
    let (mut total, mut rest) = (None::<i64>, text);
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let (count, after) = rest[start..].split_at(rest[start..].bytes().take_while(u8::is_ascii_digit).count());
        let after = after.trim_ascii_start();
        rest = after.trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || letter == 'µ');
        let word = after[..after.len() - rest.len()].to_ascii_lowercase();
        if let Some((.., unit)) =
            UNITS.iter().find(|(short, long, _)| short.contains(&&*word) || word.starts_with(long))
        {
            total = Some(total.unwrap_or(0).wrapping_add(count.parse::<i64>().ok()?.wrapping_mul(*unit)));
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_add_up() {
        assert_eq!(parse("1h30m"), Some(5400 * SECOND));
        assert_eq!(parse("-.5s"), Some(-SECOND / 2));
        assert_eq!(parse("0"), Some(0));
        for text in ["", "5", "1d", "s", ".s", "1.2.3s", "1 s", "9999999h"] {
            assert_eq!(parse(text), None, "{text}");
        }
        assert_eq!(parse_loosely("1d 2 hours"), Some(26 * 3600 * SECOND));
        assert_eq!(parse_loosely("5 apples"), None);
    }
}
