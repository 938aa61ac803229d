//! Checks on small values that several kinds share.

use std::fmt::Display;

use super::{gates, volume};
use crate::{
    diagnostic::{Quoted, Rule, nearest},
    rules::checks,
    schema::{Context, Field, Report, behaviour::Behaviour},
    syntax::name::{Flaw, Form},
};

pub const INT32_MAX: i64 = i32::MAX as i64;

/// Reports a field that is not written. Unlike [`checks::required`], it takes `{}`. True if the field is there.
pub fn present(field: Field<'_>, cx: &mut Context<'_>) -> bool {
    if field.is_absent() {
        checks::missing(Rule::RequiredField, field, cx);
    }
    field.is_present()
}

pub fn all_required<'a>(owner: Field<'a>, names: &[&'a str], cx: &mut Context<'_>) {
    for name in names {
        checks::required(owner.get(name), cx);
    }
}

pub fn none_negative<'a>(owner: Field<'a>, names: &[&'a str], cx: &mut Context<'_>) {
    for name in names {
        checks::at_least(owner.get(name), 0, cx);
    }
}

/// An enum that has no default. Returns its value if it is valid.
pub fn required_one_of<'a>(field: Field<'a>, allowed: &[&str], cx: &mut Context<'_>) -> Option<&'a str> {
    if field.is_unset() {
        checks::missing(Rule::RequiredField, field, cx)
            .help(format!("write {}", crate::diagnostic::alternatives(allowed)));
        return None;
    }
    checks::one_of(field, allowed, cx)
}

/// Reports a field that must be there, and be `why`: "when `type` is `Localhost`".
pub fn needed<'c, 'a>(field: Field<'a>, why: &str, cx: &'c mut Context<'_>) -> Report<'c, 'a> {
    cx.report(Rule::RequiredField, field, format!("`{}` is required {why}", field.name()))
}

/// Reports something that this version of the server has only behind a feature gate, or not at all.
pub fn too_new(field: Field<'_>, what: &str, from: Behaviour, cx: &mut Context<'_>) {
    let need =
        from.gate.map_or_else(|| format!("Kubernetes {}", from.since), |gate| gates::switched_off(gate, from.since));
    let message = format!("{what} needs {need}, and this is checked for {}", cx.version);
    cx.report(Rule::UnsupportedValue, field, message).help("if your cluster is newer, set `--kubernetes-version`");
}

/// Like [`checks::exactly_one`], where the server drops the last of the fields until `gate` holds.
pub fn exactly_one_gated<'a>(owner: Field<'a>, names: &[&'a str], gate: Behaviour, cx: &mut Context<'_>) {
    let Some((newest, older)) = names.split_last() else { return };
    if gate.holds_in(cx.version) {
        checks::exactly_one(owner, names, cx);
    } else if owner.get(newest).is_absent() {
        checks::exactly_one(owner, older, cx);
    } else if checks::at_most_one(owner, older, cx).is_none() && older.iter().all(|name| owner.get(name).is_absent()) {
        too_new(owner.get(newest), &format!("`{newest}`"), gate, cx);
    }
}

/// Reports a string, with what is wrong with it as the end of "it …".
pub fn flawed<'c, 'a>(rule: Rule, field: Field<'a>, flaw: impl Display, cx: &'c mut Context<'_>) -> Report<'c, 'a> {
    let text = field.str().unwrap_or_default();
    cx.report(rule, field, format!("{} is not valid for `{}`: it {flaw}", Quoted(text), field.name()))
}

/// Checks a present name that the server reads in lower case.
pub fn name_in_any_case(field: Field<'_>, form: Form, cx: &mut Context<'_>) {
    if let Some(Err(flaw)) = field.str().map(|text| check_in_any_case(text, form)) {
        flawed(Rule::InvalidName, field, flaw, cx).help(form.help());
    }
}

pub fn check_in_any_case(text: &str, form: Form) -> Result<(), Flaw> {
    form.check(text).or_else(|_| form.check(&text.to_lowercase()))
}

/// Checks that a name is that of one of the `declared`, and returns that one. `what` is such as "volume".
///
/// It is silent while one of them has no valid name, since that is already reported and may be the one meant.
pub fn refers_to<'a>(
    reference: Field<'_>,
    declared: &[Field<'a>],
    name_of: fn(Field<'a>) -> Field<'a>,
    what: &str,
    cx: &mut Context<'_>,
) -> Option<Field<'a>> {
    let wanted = reference.text()?;
    let items = declared.iter().flat_map(|list| list.items());
    let found = items.clone().find(|&item| name_of(item).str() == Some(wanted));
    let names = items.map(name_of);
    if found.is_none()
        && declared.iter().all(|list| !list.is_partial())
        && names.clone().all(|name| {
            name.str().is_some_and(|text| Form::DnsLabel.accepts(text))
                || !name.is_opaque()
                    && name.parent().name() == "volumes"
                    && volume::is_dropped(name.parent(), cx.version)
        })
    {
        let report =
            cx.report(Rule::UndefinedReference, reference, format!("the pod has no {what} named {}", Quoted(wanted)));
        match nearest(wanted, names.clone().filter_map(Field::str)) {
            Some(meant) => names
                .filter(|name| name.str() == Some(meant))
                .take(1)
                .fold(report, |report, name| report.label(name, "a similar name"))
                .help(format!("write `{meant}`")),
            None => report.help(format!("add it to `{}`", declared.last()?.name())),
        };
    }
    found
}

pub const CONFIG_KEY_HELP: &str = "use up to 253 letters, digits, `-`, `_` and `.`";

/// The key of a ConfigMap or Secret, which becomes a file's name.
pub fn check_config_key(key: &str) -> Result<(), Flaw> {
    match key.chars().find(|&c| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '.')) {
        Some(character) => Err(Flaw::Character(character)),
        None if key.is_empty() => Err(Flaw::Empty),
        None if key.len() > 253 => Err(Flaw::TooLong { length: key.len(), limit: 253 }),
        None if key == "." => Err(Flaw::Other("is only a dot")),
        None if key.starts_with("..") => Err(Flaw::Other("starts with `..`")),
        None => Ok(()),
    }
}

/// Checks that a present path never goes up a folder.
pub fn path_without_parent(field: Field<'_>, cx: &mut Context<'_>) {
    if field.str().is_some_and(|path| path.split('/').any(|step| step == "..")) {
        flawed(Rule::InvalidPath, field, "has `..` in it", cx).help("write the path without `..`");
    }
}

/// Checks that a present path stays inside the folder that it starts from.
pub fn path_inside(field: Field<'_>, cx: &mut Context<'_>) {
    if field.str().is_some_and(|path| path.starts_with('/')) {
        flawed(Rule::InvalidPath, field, "starts with `/`", cx).help("write a relative path");
    }
    path_without_parent(field, cx);
}

/// A number of pods, or a share of them.
#[derive(Clone, Copy)]
pub enum Portion {
    Count(i64),
    Percent(u64),
}

impl Portion {
    pub fn is_zero(self) -> bool {
        matches!(self, Self::Count(0) | Self::Percent(0))
    }
}

/// Checks a present count or percentage, and returns it if it is valid.
pub fn portion(field: Field<'_>, cx: &mut Context<'_>) -> Option<Portion> {
    let Some(text) = field.str() else { return checks::at_least(field, 0, cx).map(Portion::Count) };
    let is_number = |digits: &&str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let Some(digits) = text.strip_suffix('%').filter(is_number) else {
        let help = if is_number(&text) { "remove the quotes, or add `%`" } else { "write it like `2` or `25%`" };
        flawed(Rule::InvalidValue, field, "is neither a number nor a whole percentage", cx).help(help);
        return None;
    };
    digits.parse().ok().map(Portion::Percent)
}

/// Like [`portion`], where more than all makes no sense.
pub fn portion_of_all(field: Field<'_>, cx: &mut Context<'_>) -> Option<Portion> {
    let found = portion(field, cx)?;
    if let Portion::Percent(percent @ 101..) = found {
        cx.report(Rule::OutOfRange, field, format!("`{}` is {percent}%, but must be at most 100%", field.name()));
    }
    Some(found)
}

/// Lower-case letters and digits, with any `-` and `_` between them.
pub fn is_lower_case_word(text: &str) -> bool {
    let is_inner = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    !text.is_empty() && text.bytes().all(is_inner) && text.trim_matches(['-', '_']) == text
}

/// A domain with at least this many labels.
pub fn is_domain_of(text: &str, labels: usize) -> bool {
    text.len() <= 253 && text.split('.').count() >= labels && text.split('.').all(|label| Form::DnsLabel.accepts(label))
}

/// Checks that just one of two fields is set, where empty counts as not set.
pub fn one_is_set(first: Field<'_>, second: Field<'_>, cx: &mut Context<'_>) {
    if first.is_set() && second.is_set() {
        checks::conflict(second, first, cx);
    } else if first.is_unset() && second.is_unset() {
        needed(first, &format!("unless `{}` is set", second.name()), cx);
    }
}
