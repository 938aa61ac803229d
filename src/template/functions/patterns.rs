//! Regular expressions, in Go's syntax.

use super::{Function, makes, strings::list, unfit};
use crate::{
    syntax::pattern::{LazyPattern, Regex},
    template::{budget::Budget, fault::Outcome, machine::Machine, value::Value},
};

pub static ALL: &[Function] = &[
    makes("regexMatch", "ss", |it, args| match with_regex(it, args, |regex, text| Ok(regex.is_match(text).into())) {
        Err(fault) if fault.message.starts_with(' ') => Ok(false.into()),
        answer => answer,
    }),
    makes("regexFind", "ss", |it, args| {
        with_regex(it, args, |regex, text| Ok(regex.find(text).map_or("", |found| found.as_str()).into()))
    }),
    makes("regexFindAll", "ssi", |it, args| {
        with_regex(it, args, |regex, text| {
            Ok(list(regex.find_iter(text).take(most(&args[2])).map(|found| found.as_str()).collect(), &args[1..]))
        })
    }),
    makes("regexSplit", "ssi", |it, args| {
        with_regex(it, args, |regex, text| Ok(list(regex.splitn(text, most(&args[2])).collect(), &args[1..])))
    }),
    makes("regexReplaceAll", "sss", |it, args| replace(it, args, args[2].str())),
    makes("regexReplaceAllLiteral", "sss", |it, args| replace(it, args, &args[2].str().replace('$', "$$"))),
    makes("regexQuoteMeta", "s", |_, args| {
        let escaped = |it: char| "\\.+*?()|[]{}^$".contains(it).then_some('\\').into_iter().chain([it]);
        Ok(args[0].str().chars().flat_map(escaped).collect::<String>().into())
    }),
];

fn most(count: &Value) -> usize {
    count.as_int().and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX)
}

fn with_regex(
    machine: &mut Machine,
    args: &[Value],
    run: impl FnOnce(&Regex, &str) -> Outcome<Value>,
) -> Outcome<Value> {
    machine.budget.spend(100 + 4 * (args[0].str().len() + args[1].str().len()))?;
    let pattern = LazyPattern::cached(args[0].str());
    run(pattern.regex().map_err(|_| unfit(" is given a pattern that is no regular expression"))?, args[1].str())
}

fn replace(machine: &mut Machine, args: &[Value], replacement: &str) -> Outcome<Value> {
    with_regex(machine, args, |regex, text| {
        let (mut out, mut done) = (String::new(), 0);
        for found in regex.captures_iter(text) {
            let whole = found.get(0).map_or(done..done, |it| it.range());
            Budget::admit(out.len().saturating_add(replacement.len().saturating_mul(1 + whole.len()) / 8))?;
            out.push_str(&text[done..whole.start]);
            found.expand(replacement, &mut out);
            done = whole.end;
        }
        Ok((out + &text[done..]).into())
    })
}
