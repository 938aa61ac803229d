//! Strings and regular expressions. Positions count characters.

use super::{Answer, Function, STRINGS, Signatures, function, method, on, printf};
use crate::cel::eval::Runtime;
use crate::cel::types::Type as T;
use crate::cel::value::{Data, Data::*, Halt, Unseen};
use crate::syntax::pattern::{Flaw, LazyPattern, Regex};

const TEST: Signatures = &[&[T::String, T::String, T::Bool]];
const CHANGE: Signatures = &[&[T::String; 2]];
const OUTSIDE: Halt<'static> = Halt::Failed("it reads past the end of a string");

pub const FUNCTIONS: &[Function] = &[
    method("contains", TEST, on!(_, [String(text), String(part)] => Bool(text.contains(part)))),
    method("startsWith", TEST, on!(_, [String(text), String(part)] => Bool(text.starts_with(part)))),
    method("endsWith", TEST, on!(_, [String(text), String(part)] => Bool(text.ends_with(part)))),
    method("matches", TEST, matches),
    function("matches", TEST, matches),
    method("find", &[&[T::String; 3]], |rt, args| {
        search(rt, args, |_, regex, text| Ok(String(regex.find(text).map_or("", |found| found.as_str()))))
    }),
    method("findAll", &[&[T::String, T::String, STRINGS], &[T::String, T::String, T::Int, STRINGS]], |rt, args| {
        let most = limit(args.get(2))?;
        search(rt, args, |rt, regex, text| rt.list(regex.find_iter(text).take(most).map(|hit| String(hit.as_str()))))
    }),
    method("lowerAscii", CHANGE, on!(rt, [String(text)] => rt.string(&text.to_ascii_lowercase())?)),
    method("upperAscii", CHANGE, on!(rt, [String(text)] => rt.string(&text.to_ascii_uppercase())?)),
    method("trim", CHANGE, on!(_, [String(text)] => String(text.trim()))),
    method(
        "charAt",
        &[&[T::String, T::Int, T::String]],
        on!(_, [String(text), Int(at)] => {
            let rest = &text[offset(text, at)?..];
            String(&rest[..rest.chars().next().map_or(0, char::len_utf8)])
        }),
    ),
    method(
        "substring",
        &[&[T::String, T::Int, T::String], &[T::String, T::Int, T::Int, T::String]],
        on!(_,
            [String(text), Int(start)] => String(&text[offset(text, start)?..]),
            [String(text), Int(start), Int(end)] => String(text.get(offset(text, start)?..offset(text, end)?).ok_or(OUTSIDE)?),
        ),
    ),
    method("replace", &[&[T::String; 4], &[T::String, T::String, T::String, T::Int, T::String]], replace),
    method("split", &[&[T::String, T::String, STRINGS], &[T::String, T::String, T::Int, STRINGS]], split),
    method("join", &[&[STRINGS, T::String], &[STRINGS, T::String, T::String]], join),
    method(
        "format",
        &[&[T::String, T::List(&T::Dyn), T::String]],
        on!(rt, [String(template), List(values, _)] => printf::format(rt, template, values)?),
    )
    .since(30),
    function("strings.quote", CHANGE, on!(rt, [String(text)] => rt.string(&printf::quote(text))?)).since(30),
];

/// The byte offset of a character, or of the end.
fn offset(text: &str, position: i64) -> Result<usize, Halt<'static>> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    usize::try_from(position).ok().and_then(|position| offsets.nth(position)).ok_or(OUTSIDE)
}

/// A count that is left out or negative means no limit.
fn limit(count: Option<&Data<'_>>) -> Result<usize, Halt<'static>> {
    match count {
        None => Ok(usize::MAX),
        Some(Int(count)) => Ok(usize::try_from(*count).unwrap_or(usize::MAX)),
        Some(_) => Err(Halt::MISMATCH),
    }
}

/// `indexOf`, or `lastIndexOf`, on a string.
pub(super) fn position<'a>(args: &[Data<'a>], is_last: bool) -> Answer<'a> {
    let (text, part, from) = match *args {
        [String(text), String(part)] => (text, part, if is_last { text.len() } else { 0 }),
        [String(text), String(part), Int(from)] if from >= 0 => match offset(text, from) {
            Ok(from) if from < text.len() || part.is_empty() => (text, part, from),
            _ if part.is_empty() => (text, part, text.len()),
            _ => return Ok(Int(-1)),
        },
        [String(_), String(_), Int(_)] => return Err(OUTSIDE),
        _ => return Err(Halt::MISMATCH),
    };
    let found = if is_last {
        (0..=from).rev().find(|at| text.get(*at..).is_some_and(|rest| rest.starts_with(part)))
    } else {
        text[from..].find(part).map(|at| from + at)
    };
    Ok(Int(found.map_or(-1, |at| text[..at].chars().count() as i64)))
}

fn matches<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    search(rt, args, |_, regex, text| Ok(Bool(regex.is_match(text))))
}

fn search<'a>(
    rt: &mut Runtime<'a>,
    args: &[Data<'a>],
    apply: impl FnOnce(&mut Runtime<'a>, &Regex, &'a str) -> Answer<'a>,
) -> Answer<'a> {
    let computed;
    let (text, pattern) = match *args {
        [String(text), Pattern(pattern), ..] => (text, pattern),
        [String(text), String(pattern), ..] => {
            rt.charge(pattern.len())?;
            computed = LazyPattern::cached(pattern);
            (text, &*computed)
        }
        _ => return Err(Halt::MISMATCH),
    };
    rt.charge(text.len())?;
    match pattern.regex() {
        Ok(regex) => apply(rt, regex, text),
        Err(Flaw::Syntax(_)) => Err(Halt::Failed("one of its patterns is not valid")),
        Err(Flaw::Unsupported) => Err(Halt::Unknown(Unseen::Pattern)),
    }
}

fn replace<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    let [String(text), String(old), String(new), ..] = *args else { return Err(Halt::MISMATCH) };
    let most = limit(args.get(3))?;
    // Paid in advance, since the result can be far longer than the arguments.
    rt.charge(text.len().saturating_add(text.matches(old).take(most).count().saturating_mul(new.len())))?;
    Ok(String(rt.arena.alloc_str(&text.replacen(old, new, most))))
}

fn split<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    let [String(text), String(separator), ..] = *args else { return Err(Halt::MISMATCH) };
    let most = limit(args.get(2))?;
    if !separator.is_empty() {
        return rt.list(text.splitn(most, separator).map(String));
    }
    let pieces = text.char_indices().take(most).enumerate();
    rt.list(
        pieces.map(|(n, (at, letter))| {
            String(if n + 1 == most { &text[at..] } else { &text[at..at + letter.len_utf8()] })
        }),
    )
}

fn join<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    let (items, separator) = match *args {
        [List(items, _)] => (items, ""),
        [List(items, _), String(separator)] => (items, separator),
        _ => return Err(Halt::MISMATCH),
    };
    let parts: Vec<_> = items.iter().map(|item| item.as_str()).collect::<Option<_>>().ok_or(Halt::MISMATCH)?;
    rt.charge(parts.iter().map(|part| part.len() + separator.len()).sum())?;
    Ok(String(rt.arena.alloc_str(&parts.join(separator))))
}
