//! The schedules of CronJobs.

use super::duration;
use crate::diagnostic::Quoted;

struct Column {
    name: &'static str,
    first: u32,
    last: u32,
    /// Words for the values from `first` on.
    words: &'static [&'static str],
}

const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const COLUMNS: [Column; 5] = [
    Column { name: "minute", first: 0, last: 59, words: &[] },
    Column { name: "hour", first: 0, last: 23, words: &[] },
    Column { name: "day of the month", first: 1, last: 31, words: &[] },
    Column { name: "month", first: 1, last: 12, words: MONTHS },
    Column { name: "day of the week", first: 0, last: 6, words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] },
];
const SHORTHANDS: &[&str] = &["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// Splits off a leading `TZ=zone` or `CRON_TZ=zone`.
pub fn split_zone(schedule: &str) -> (Option<&str>, &str) {
    match schedule.strip_prefix("TZ=").or_else(|| schedule.strip_prefix("CRON_TZ=")) {
        Some(rest) => rest.split_once(' ').map_or((Some(rest), ""), |(zone, times)| (Some(zone), times.trim())),
        None => (None, schedule),
    }
}

/// Checks a schedule without a zone. The error says what is wrong, as a clause.
pub fn check(schedule: &str) -> Result<(), String> {
    if let Some(interval) = schedule.strip_prefix("@every ") {
        let flaw = || format!("{} is not a length of time such as `1h30m`", Quoted(interval));
        return duration::parse(interval).map(drop).ok_or_else(flaw);
    }
    if schedule.starts_with('@') {
        let flaw = || format!("the shorthands are {} and @every", SHORTHANDS.join(", "));
        return SHORTHANDS.contains(&schedule).then_some(()).ok_or_else(flaw);
    }
    match schedule.split_whitespace().count() {
        5 => {}
        1 => return Err("it has 1 field where 5 are needed".into()),
        count => return Err(format!("it has {count} fields where 5 are needed")),
    }
    for (list, column) in schedule.split_whitespace().zip(&COLUMNS) {
        list.split(',').filter(|term| !term.is_empty()).try_for_each(|term| column.check_term(term))?;
    }
    Ok(())
}

impl Column {
    /// One of `*`, `5` and `1-5`, with an optional `/step`.
    fn check_term(&self, term: &str) -> Result<(), String> {
        let (range, step) = term.split_once('/').unwrap_or((term, "1"));
        if !step.parse::<i64>().is_ok_and(|step| step > 0) {
            return Err(format!("the step in {} is not a number above 0", Quoted(term)));
        }
        let (start, end) = range.split_once('-').unwrap_or((range, range));
        if !matches!(start, "*" | "?") && self.value(start)? > self.value(end)? {
            return Err(format!("the range {} ends before it starts", Quoted(range)));
        }
        Ok(())
    }

    fn value(&self, text: &str) -> Result<u32, String> {
        let Self { name, first, last, words } = *self;
        let named = (first..).zip(words).find(|(_, word)| word.eq_ignore_ascii_case(text)).map(|(value, _)| value);
        let value = named.or_else(|| text.parse().ok()).filter(|value| (first..=last).contains(value));
        value.ok_or_else(|| format!("the {name} is {}, but goes from {first} to {last}", Quoted(text)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_what_the_server_takes() {
        let schedules =
            ["* * * * *", "00 08 ? JAN-jun Mon-5", " 5/10  1,2, */2 * 0 ", "*/90 * * * *", "@daily", "@every 1h1.5m"];
        for schedule in schedules {
            assert_eq!(check(schedule), Ok(()), "{schedule}");
        }
    }

    #[test]
    fn names_the_part_that_is_wrong() {
        let cases = [
            ("* * * *", "4 fields"),
            ("0 * * * * *", "6 fields"),
            ("61 * * * *", "minute is `61`"),
            ("0 0 * * 7", "day of the week is `7`"),
            ("0 0 L * *", "day of the month is `L`"),
            ("0 22-2 * * *", "ends before"),
            ("1-2-3 * * * *", "minute is `2-3`"),
            ("*/0 * * * *", "step"),
            ("@reboot", "shorthands"),
            ("@every 1d", "length of time"),
            ("@every ", "length of time"),
        ];
        for (schedule, expected) in cases {
            assert!(check(schedule).is_err_and(|flaw| flaw.contains(expected)), "{schedule}");
        }
    }

    #[test]
    fn splits_off_a_zone() {
        assert_eq!(split_zone("CRON_TZ=Asia/Tokyo  @daily"), (Some("Asia/Tokyo"), "@daily"));
        assert_eq!(split_zone("@daily"), (None, "@daily"));
    }
}
