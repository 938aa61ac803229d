//! Timestamps and durations.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

use super::{Answer, Function, Signatures, function, method, on};
use crate::cel::types::{DURATION, TIMESTAMP, Type as T};
use crate::cel::value::{Data, Data::*, Halt, Unseen};
use crate::syntax::{duration, time::is_timestamp};

const OF_DATE: Signatures = &[&[TIMESTAMP, T::Int], &[TIMESTAMP, T::String, T::Int]];
const OF_CLOCK: Signatures = &[&[TIMESTAMP, T::Int], &[TIMESTAMP, T::String, T::Int], &[DURATION, T::Int]];
const SECOND: i64 = 1_000_000_000;

pub const FUNCTIONS: &[Function] = &[
    function(
        "duration",
        &[&[DURATION; 2], &[T::String, DURATION]],
        on!(_,
            [Duration(nanos)] => Duration(nanos),
            [String(text)] => Duration(duration::parse(text).ok_or(Halt::Failed("it converts text that is not a duration"))?),
        ),
    ),
    function(
        "timestamp",
        &[&[TIMESTAMP; 2], &[T::String, TIMESTAMP], &[T::Int, TIMESTAMP]],
        on!(_,
            [Timestamp(at)] => Timestamp(at),
            [String(text)] => Timestamp(parse(text).ok_or(Halt::Failed("it converts text that is not a timestamp"))?),
            [Int(seconds)] => shift(jiff::Timestamp::UNIX_EPOCH, SignedDuration::from_secs(seconds)).ok_or(Halt::OVERFLOW)?,
        ),
    ),
    method("getFullYear", OF_DATE, |_, args| part(args, |at| at.year())),
    method("getMonth", OF_DATE, |_, args| part(args, |at| (at.month() - 1).into())),
    method("getDate", OF_DATE, |_, args| part(args, |at| at.day().into())),
    method("getDayOfMonth", OF_DATE, |_, args| part(args, |at| (at.day() - 1).into())),
    method("getDayOfYear", OF_DATE, |_, args| part(args, |at| at.day_of_year() - 1)),
    method("getDayOfWeek", OF_DATE, |_, args| part(args, |at| at.weekday().to_sunday_zero_offset().into())),
    method("getHours", OF_CLOCK, |_, args| clock(args, 3600 * SECOND, |at| at.hour().into())),
    method("getMinutes", OF_CLOCK, |_, args| clock(args, 60 * SECOND, |at| at.minute().into())),
    method("getSeconds", OF_CLOCK, |_, args| clock(args, SECOND, |at| at.second().into())),
    method("getMilliseconds", OF_CLOCK, |_, args| clock(args, SECOND / 1000, |at| at.millisecond())),
];

fn parse(text: &str) -> Option<jiff::Timestamp> {
    text.parse().ok().filter(|_| is_timestamp(text, None))
}

pub(super) fn shift<'a>(at: jiff::Timestamp, by: SignedDuration) -> Option<Data<'a>> {
    const YEAR_ONE: i64 = -62_135_596_800;
    at.checked_add(by).ok().filter(|shifted| shifted.as_second() >= YEAR_ONE).map(Timestamp)
}

fn clock<'a>(args: &[Data<'a>], unit: i64, read: fn(DateTime) -> i16) -> Answer<'a> {
    if let [Duration(nanos)] = *args { Ok(Int(nanos / unit)) } else { part(args, read) }
}

fn part<'a>(args: &[Data<'a>], read: fn(DateTime) -> i16) -> Answer<'a> {
    let (at, zone) = match *args {
        [Timestamp(at)] | [Timestamp(at), String("UTC" | "")] => (at, TimeZone::UTC),
        [Timestamp(at), String(zone)] => (at, fixed_zone(zone).ok_or(Halt::Unknown(Unseen::TimeZone))?),
        _ => return Err(Halt::MISMATCH),
    };
    Ok(Int(read(zone.to_datetime(at)).into()))
}

/// `+05:30`.
fn fixed_zone(text: &str) -> Option<TimeZone> {
    let (hours, minutes) = text.split_once(':')?;
    let minutes = i32::from(hours.parse::<i8>().ok()?).abs() * 60 + i32::from(minutes.parse::<u8>().ok()?);
    Offset::from_seconds(minutes * if text.starts_with('-') { -60 } else { 60 }).ok().map(TimeZone::fixed)
}
