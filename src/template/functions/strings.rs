//! Functions on strings and paths.

use std::ops::Range;

use super::{Function, digests, makes, passes, unfit};
use crate::template::{
    fault::Outcome,
    format::{self, show},
    machine::Machine,
    text::Text,
    trace::Traits,
    value::{Data, Map, Value},
};

pub static ALL: &[Function] = &[
    digests("print", "a*", |it, args| print(it, args, false)),
    digests("println", "a*", |it, args| print(it, args, true)),
    digests("printf", "sa*", |it, args| Ok(format::printf(args[0].str(), &args[1..], &mut it.budget)?.into())),
    passes("toString", "a", |it, args| match &args[0].data {
        Data::Str(_) | Data::Traced(_) | Data::Unknown(_) => Ok(args[0].clone()),
        _ => Ok(Value::from(show(&args[0], &mut it.budget)?).traced(it.consume(&args[0], 0)?)),
    }),
    digests("toStrings", "a", |it, args| Ok(list(texts(it, &args[0])?, args))),
    digests("sortAlpha", "a", |it, args| {
        let mut all = texts(it, &args[0])?;
        all.sort();
        Ok(list(all, args))
    }),
    digests("quote", "a*", |it, args| spaced(it, args, format::quote)),
    digests("squote", "a*", |it, args| spaced(it, args, |text, out| out.extend(["'", text, "'"]))),
    digests("cat", "a*", |it, args| spaced(it, args, |text, out| out.push_str(text))),
    digests("join", "sa", |it, args| {
        let parts = texts(it, &args[1])?;
        it.budget.spend_bytes(parts.len().saturating_mul(args[0].str().len()))?;
        Ok(parts.join(args[0].str()).into())
    }),
    passes("indent", "is", |it, args| indent(it, "", args)),
    passes("nindent", "is", |it, args| indent(it, "\n", args)),
    passes("trim", "s", |_, args| Ok(part(&args[0], args[0].str().trim()))),
    passes("trimAll", "ss", |_, args| Ok(trim_all(args))),
    passes("trimall", "ss", |_, args| Ok(trim_all(args))),
    passes("trimPrefix", "ss", |_, args| {
        Ok(part(&args[1], args[1].str().strip_prefix(args[0].str()).unwrap_or(args[1].str())))
    }),
    passes("trimSuffix", "ss", |_, args| {
        Ok(part(&args[1], args[1].str().strip_suffix(args[0].str()).unwrap_or(args[1].str())))
    }),
    makes("trunc", "is", |_, args| {
        let (count, length) = (int(&args[0]), args[1].str().len() as i64);
        Ok(bytes(&args[1], if count < 0 { length.saturating_add(count).max(0)..length } else { 0..count.min(length) }))
    }),
    makes("substr", "iis", |_, args| {
        let length = args[2].str().len() as i64;
        let (start, end) =
            (int(&args[0]).max(0), Some(int(&args[1])).filter(|it| (0..=length).contains(it)).unwrap_or(length));
        if start > end { Err(unfit(" is given a start past the end")) } else { Ok(bytes(&args[2], start..end)) }
    }),
    makes("abbrev", "is", |_, args| match int(&args[0]) {
        width if width < 4 || args[1].str().len() as i64 <= width => Ok(args[1].str().into()),
        width => Ok([bytes(&args[1], 0..width - 3).str(), "..."].concat().into()),
    }),
    makes("upper", "s", |_, args| Ok(args[0].str().to_uppercase().into())),
    makes("lower", "s", |_, args| Ok(args[0].str().to_lowercase().into())),
    makes("title", "s", |_, args| Ok(first_letters(args[0].str(), |it| !it.is_alphanumeric() && it != '_', true))),
    makes("untitle", "s", |_, args| Ok(first_letters(args[0].str(), char::is_whitespace, false))),
    makes("initials", "s", |_, args| {
        Ok(args[0].str().split_whitespace().filter_map(|word| word.chars().next()).collect::<String>().into())
    }),
    makes("nospace", "s", |_, args| Ok(args[0].str().split_whitespace().collect::<String>().into())),
    makes("snakecase", "s", |_, args| Ok(lower_words(args[0].str(), '_').into())),
    makes("kebabcase", "s", |_, args| Ok(lower_words(args[0].str(), '-').into())),
    makes("camelcase", "s", |_, args| Ok(camel_case(args[0].str()).into())),
    makes("repeat", "is", |it, args| {
        let count = usize::try_from(int(&args[0])).map_err(|_| unfit(" is given a negative count"))?;
        it.budget.spend_bytes(count.saturating_mul(args[1].str().len()))?;
        Ok(args[1].str().repeat(count).into())
    }),
    passes("replace", "sss", |it, args| {
        let [old, new, text] = [0, 1, 2].map(|at| args[at].str());
        let count = text.matches(old).count();
        if count == 0 {
            return Ok(args[2].clone());
        }
        it.budget.spend_bytes(count.saturating_mul(new.len()).saturating_add(text.len()))?;
        let trace = it.consume(&args[2], 0)?;
        Ok(Value::from(text.replace(old, new)).traced(it.origins.join(trace, args[1].trace)))
    }),
    makes("contains", "ss", |_, args| Ok(args[1].str().contains(args[0].str()).into())),
    makes("hasPrefix", "ss", |_, args| Ok(args[1].str().starts_with(args[0].str()).into())),
    makes("hasSuffix", "ss", |_, args| Ok(args[1].str().ends_with(args[0].str()).into())),
    makes("plural", "ssi", |_, args| Ok(args[usize::from(int(&args[2]) != 1)].str().into())),
    makes("splitList", "ss", |it, args| Ok(list(split(it, args[0].str(), -1, args[1].str())?, &args[1..]))),
    makes("split", "ss", |it, args| Ok(numbered(split(it, args[0].str(), -1, args[1].str())?, &args[1]))),
    makes("splitn", "sis", |it, args| Ok(numbered(split(it, args[0].str(), int(&args[1]), args[2].str())?, &args[2]))),
    makes("base", "s", |_, args| Ok(base(args[0].str()).into())),
    makes("osBase", "s", |_, args| Ok(base(args[0].str()).into())),
    makes("dir", "s", |_, args| Ok(folder(args[0].str()).into())),
    makes("osDir", "s", |_, args| Ok(folder(args[0].str()).into())),
    makes("clean", "s", |_, args| Ok(clean(args[0].str()).into())),
    makes("osClean", "s", |_, args| Ok(clean(args[0].str()).into())),
    makes("ext", "s", |_, args| Ok(extension(args[0].str()).into())),
    makes("osExt", "s", |_, args| Ok(extension(args[0].str()).into())),
    makes("isAbs", "s", |_, args| Ok(args[0].str().starts_with('/').into())),
    makes("osIsAbs", "s", |_, args| Ok(args[0].str().starts_with('/').into())),
];

fn int(value: &Value) -> i64 {
    value.as_int().unwrap_or(0)
}

/// A part of a made-up name says nothing about the real one's.
fn piece(text: impl Into<Data>, whole: &Value) -> Value {
    let is_assumed = whole.trace.traits.has_any(Traits::ASSUMED);
    Value::from(text.into()).traced(whole.trace).with(if is_assumed { Traits::UNKNOWN } else { Traits::NONE })
}

/// Strings that are made from the first of `sources`.
pub(super) fn list<T: Into<Data>>(all: Vec<T>, sources: &[Value]) -> Value {
    all.into_iter().map(|text| piece(text, &sources[0])).collect::<Vec<_>>().into()
}

fn numbered(parts: Vec<&str>, whole: &Value) -> Value {
    Map::of_strings((0..).zip(parts).map(|(at, part)| (format!("_{at}").into(), piece(part, whole)))).into()
}

fn split<'t>(machine: &mut Machine, separator: &str, most: i64, text: &'t str) -> Outcome<Vec<&'t str>> {
    machine.budget.spend(text.matches(separator).count().saturating_mul(4))?;
    Ok(match separator {
        "" => text.split_inclusive(|_| true).collect(),
        _ => text.splitn(usize::try_from(most).unwrap_or(usize::MAX), separator).collect(),
    })
}

fn print(machine: &mut Machine, args: &[Value], is_line: bool) -> Outcome<Value> {
    let mut out = String::new();
    for (at, arg) in args.iter().enumerate() {
        let is_spaced = at > 0 && (is_line || arg.as_str().is_none() && args[at - 1].as_str().is_none());
        out.extend([if is_spaced { " " } else { "" }, &show(arg, &mut machine.budget)?]);
    }
    Ok((out + if is_line { "\n" } else { "" }).into())
}

fn spaced(machine: &mut Machine, args: &[Value], write: fn(&str, &mut String)) -> Outcome<Value> {
    let mut out = String::new();
    for (count, arg) in args.iter().filter(|arg| !arg.is_nil()).enumerate() {
        out.push_str(if count > 0 { " " } else { "" });
        write(&show(arg, &mut machine.budget)?, &mut out);
    }
    Ok(out.into())
}

fn texts(machine: &mut Machine, value: &Value) -> Outcome<Vec<String>> {
    let plain = if let Data::Object(object) = &value.data { &object.plain() } else { value };
    let items = plain.as_list().unwrap_or(std::slice::from_ref(plain));
    items.iter().filter(|item| !item.is_nil()).map(|item| show(item, &mut machine.budget)).collect()
}

fn indent(machine: &mut Machine, lead: &str, args: &[Value]) -> Outcome<Value> {
    let (width, text) =
        (usize::try_from(int(&args[0])).map_err(|_| unfit(" is given a negative width"))?, args[1].str());
    let lines = 1 + memchr::memchr_iter(b'\n', text.as_bytes()).count();
    machine.budget.spend_bytes(width.saturating_mul(lines).saturating_add(text.len()))?;
    let pad = " ".repeat(width);
    let data = match &args[1].data {
        Data::Traced(traced) => traced.indented(lead, &pad).into(),
        _ => [lead, &pad, &text.replace('\n', &["\n", &pad].concat())].concat().into(),
    };
    Ok(Value { data, trace: args[1].trace })
}

fn trim_all(args: &[Value]) -> Value {
    let unwanted: rustc_hash::FxHashSet<char> = args[0].str().chars().collect();
    part(&args[1], args[1].str().trim_matches(|it| unwanted.contains(&it)))
}

/// `kept` is a slice of the string.
fn part(whole: &Value, kept: &str) -> Value {
    let data = match &whole.data {
        _ if kept.len() == whole.str().len() => whole.data.clone(),
        Data::Traced(traced) => {
            let (start, mut text) = (kept.as_ptr() as usize - traced.text.as_ptr() as usize, Text::default());
            text.append(traced, start..start + kept.len(), None);
            text.into()
        }
        _ => kept.into(),
    };
    Value { data, trace: whole.trace }
}

fn bytes(whole: &Value, range: Range<i64>) -> Value {
    let bytes = whole.str().as_bytes().get(range.start as usize..range.end as usize);
    String::from_utf8_lossy(bytes.unwrap_or_default()).as_ref().into()
}

fn first_letters(text: &str, ends_word: fn(char) -> bool, is_upper: bool) -> Value {
    let mut out = String::new();
    for word in text.split_inclusive(ends_word) {
        let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
        out.extend([&if is_upper { first.to_uppercase() } else { first.to_lowercase() }, rest]);
    }
    out.into()
}

fn lower_words(text: &str, joint: char) -> String {
    let (characters, mut out) = (text.chars().collect::<Vec<_>>(), String::new());
    for (at, &character) in characters.iter().enumerate() {
        let (before, after) = (at.checked_sub(1).map(|at| characters[at]), characters.get(at + 1));
        let follows_a_word = before.is_some_and(|it| {
            it.is_lowercase() || it.is_numeric() || it.is_uppercase() && after.is_some_and(|it| it.is_lowercase())
        });
        let rest = || characters[at..].iter().take(64).find(|it| !it.is_numeric());
        let opens_a_word = character.is_numeric() && before.is_some_and(char::is_alphabetic);
        if character.is_uppercase() && follows_a_word || opens_a_word && rest().is_some_and(|it| it.is_lowercase()) {
            out.push(joint);
        }
        out.extend(if matches!(character, '-' | '_' | ' ') { joint } else { character }.to_lowercase());
    }
    out
}

fn camel_case(text: &str) -> String {
    let is_joint = |character| matches!(character, '-' | '_' | ' ');
    let body = text.trim_matches(is_joint);
    let (mut out, mut starts_word) = (text[..text.len() - text.trim_start_matches(is_joint).len()].to_owned(), true);
    let mut is_first_run = true;
    for (at, character) in body.char_indices() {
        match character {
            _ if is_joint(character) => out.extend(body[at + 1..].starts_with(is_joint).then_some(character)),
            _ if starts_word => out.extend(character.to_uppercase()),
            _ if is_first_run => out.extend(character.to_lowercase()),
            _ => out.push(character),
        }
        is_first_run = character.is_uppercase() && (starts_word || is_first_run);
        starts_word = is_joint(character);
    }
    out + if body.is_empty() { "" } else { &text[text.trim_end_matches(is_joint).len()..] }
}

fn base(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit('/').next().unwrap_or_default() {
        _ if path.is_empty() => ".",
        "" => "/",
        name => name,
    }
}

fn folder(path: &str) -> String {
    clean(&path[..path.rfind('/').map_or(0, |at| at + 1)])
}

fn extension(path: &str) -> &str {
    path.rfind('.').map(|at| &path[at..]).filter(|end| !end.contains('/')).unwrap_or_default()
}

fn clean(path: &str) -> String {
    let (is_absolute, mut steps) = (path.starts_with('/'), Vec::new());
    for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
        match (step, steps.last()) {
            ("..", Some(&last)) if last != ".." => _ = steps.pop(),
            ("..", None) if is_absolute => {}
            _ => steps.push(step),
        }
    }
    [
        if is_absolute {
            "/"
        } else if steps.is_empty() {
            "."
        } else {
            ""
        },
        &steps.join("/"),
    ]
    .concat()
}
