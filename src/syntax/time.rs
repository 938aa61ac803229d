//! Timestamps.

/// RFC 3339 as the server reads it: a capital `T`, seconds, and `Z` or an offset. `fraction` fixes the digits after
/// the seconds' point, for the fields that hold microseconds.
pub fn is_timestamp(text: &str, fraction: Option<usize>) -> bool {
    let read = || {
        let (date, time) = text.split_once('T')?;
        let (clock, zone) = time.split_at(time.find(['Z', '+', '-'])?);
        let (clock, digits) = clock.split_once(['.', ',']).map_or((clock, None), |(whole, rest)| (whole, Some(rest)));
        let [year, month, day] = numbers(date, '-', [4, 2, 2])?;
        // Go also takes an hour of one digit.
        let [hour, minute, second] = numbers(clock, ':', [2, 2, 2]).or_else(|| numbers(clock, ':', [1, 2, 2]))?;
        jiff::civil::Date::new(year, month as i8, day as i8).ok()?;
        let is_zone = zone == "Z"
            || numbers(zone.strip_prefix(['+', '-'])?, ':', [2, 2])
                .is_some_and(|[hour, minute]| hour <= 24 && minute <= 60);
        let is_fraction =
            digits.is_none_or(is_digits) && fraction.is_none_or(|count| digits.map(str::len) == Some(count));
        Some(hour < 24 && minute < 60 && second < 60 && is_zone && is_fraction)
    };
    read() == Some(true)
}

fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[i16; N]> {
    let (mut parts, mut values) = (text.split(separator), [0; N]);
    for (value, width) in values.iter_mut().zip(widths) {
        *value = parts.next().filter(|part| part.len() == width && is_digits(part))?.parse().ok()?;
    }
    parts.next().is_none().then_some(values)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_full_timestamps_pass() {
        for text in ["2024-02-29T10:00:00Z", "2024-01-01T10:00:00.5+02:00"] {
            assert!(is_timestamp(text, None), "{text}");
        }
        for text in [
            "",
            "2024-01-01",
            "2023-02-29T10:00:00Z",
            "2024-01-01t10:00:00z",
            "2024-01-01T10:00:00",
            "2024-01-01T24:00:00Z",
        ] {
            assert!(!is_timestamp(text, None), "{text}");
        }
        assert!(is_timestamp("2024-01-01T10:00:00.000000Z", Some(6)));
        assert!(!is_timestamp("2024-01-01T10:00:00Z", Some(6)));
    }
}
