//! Checks on one value, which many rules share. Each is silent about an opaque field, and all but `required`,
//! `required_text` and `exactly_one` about an absent one.

use std::{hash::Hash, ops::RangeInclusive};

use rustc_hash::FxHashMap;

use crate::{
    diagnostic::{Quoted, Rule, Safety, alternatives, nearest},
    model::networking::PROTOCOLS,
    schema::{Context, Field, Report},
    syntax::name::Form,
    yaml::edit,
};

pub const PORTS: RangeInclusive<i64> = 1..=65535;

/// Reports a field that is absent or empty: `""`, 0, `[]` or `{}`. True if it is set.
pub fn required(field: Field<'_>, cx: &mut Context<'_>) -> bool {
    if field.is_unset() {
        missing(Rule::RequiredField, field, cx);
    }
    field.is_set()
}

/// The text of a field that must not be absent or empty.
pub fn required_text<'a>(field: Field<'a>, cx: &mut Context<'_>) -> Option<&'a str> {
    required(field, cx);
    field.text()
}

/// Reports that a field is absent, or empty.
pub fn missing<'c, 'a>(rule: Rule, field: Field<'a>, cx: &'c mut Context<'_>) -> Report<'c, 'a> {
    let name = field.name();
    let message = match field.node() {
        Some(node) if node.index().is_some() => format!("an item of `{name}` is empty"),
        Some(node) if node.as_i64().is_some() => format!("`{name}` cannot be 0"),
        Some(_) => format!("`{name}` cannot be empty"),
        None => format!("`{name}` is required"),
    };
    cx.report(rule, field, message)
}

/// Reports a field that is present where it is not allowed. `reason` ends the sentence: "unless `type` is `NodePort`".
pub fn forbidden(field: Field<'_>, reason: &str, cx: &mut Context<'_>) {
    if field.is_present() {
        cx.report(Rule::ForbiddenField, field, format!("`{}` is not allowed {reason}", field.name()));
    }
}

/// Checks that at most one of a struct's fields is present, and returns the first that is.
pub fn at_most_one<'a>(owner: Field<'a>, names: &[&'a str], cx: &mut Context<'_>) -> Option<Field<'a>> {
    let mut present = names.iter().map(|name| owner.get(name)).filter(|field| field.is_present());
    let first = present.next()?;
    if let Some(second) = present.next() {
        conflict(second, first, cx);
    }
    Some(first)
}

/// Checks that just one of a struct's fields is present, and returns the first that is.
pub fn exactly_one<'a>(owner: Field<'a>, names: &[&'a str], cx: &mut Context<'_>) -> Option<Field<'a>> {
    let first = at_most_one(owner, names, cx);
    if first.is_none() && names.iter().all(|name| owner.get(name).is_absent()) {
        let subject = if owner.written().is_some_and(|node| node.index().is_some()) { "an item of " } else { "" };
        cx.report(Rule::RequiredField, owner, format!("{subject}`{}` needs {}", owner.name(), alternatives(names)));
    }
    first
}

/// Reports two fields that exclude each other.
pub fn conflict<'c, 'a>(field: Field<'a>, other: Field<'_>, cx: &'c mut Context<'_>) -> Report<'c, 'a> {
    let message = format!("`{}` cannot be used together with `{}`", field.name(), other.name());
    cx.report(Rule::ConflictingFields, field, message).label(other, "already set here").help("keep one of them")
}

/// Checks a present string, even an empty one, against the values of an enum. Returns it if it is one of them.
pub fn one_of<'a>(field: Field<'a>, allowed: &[&str], cx: &mut Context<'_>) -> Option<&'a str> {
    one_of_as(Rule::UnsupportedValue, field, allowed, cx)
}

/// Like [`one_of`], for a field in which an empty string means the default.
pub fn one_of_or_empty<'a>(field: Field<'a>, allowed: &[&str], cx: &mut Context<'_>) -> Option<&'a str> {
    field.text().and_then(|_| one_of(field, allowed, cx))
}

pub fn one_of_as<'a>(rule: Rule, field: Field<'a>, allowed: &[&str], cx: &mut Context<'_>) -> Option<&'a str> {
    let value = field.str()?;
    if allowed.contains(&value) {
        return Some(value);
    }
    let report = cx.report(rule, field, format!("{} is not a value that `{}` takes", Quoted(value), field.name()));
    match nearest(value, allowed.iter().copied()) {
        Some(meant) if meant.eq_ignore_ascii_case(value) => {
            report.help(format!("letter case matters: write `{meant}`")).fix_value(Safety::Safe, meant)
        }
        _ => report.help(format!("write {}", alternatives(allowed))),
    };
    None
}

/// Checks a present string, even an empty one, against a form of name. True if it is present and valid.
pub fn name(field: Field<'_>, form: Form, cx: &mut Context<'_>) -> bool {
    name_as(Rule::InvalidName, field, form, cx)
}

/// Like [`name`], for a field in which an empty string means that it is not set.
pub fn name_or_empty(field: Field<'_>, form: Form, cx: &mut Context<'_>) -> bool {
    field.is_set() && name(field, form, cx)
}

/// A name that must be there.
pub fn required_name(field: Field<'_>, form: Form, cx: &mut Context<'_>) -> bool {
    required(field, cx) && name(field, form, cx)
}

pub fn name_as(rule: Rule, field: Field<'_>, form: Form, cx: &mut Context<'_>) -> bool {
    let Some(text) = field.str() else { return false };
    let Err(flaw) = form.check(text) else { return true };
    cx.report(rule, field, format!("{} is not valid for `{}`: it {flaw}", Quoted(text), field.name()))
        .help(form.help());
    false
}

/// Checks the keys and values of a map of labels.
pub fn labels(map: Field<'_>, cx: &mut Context<'_>) {
    map.items().for_each(|entry| label(entry, cx));
}

pub fn label(entry: Field<'_>, cx: &mut Context<'_>) {
    if let Some((key, Err(flaw))) = entry.key().map(|key| (key, Form::Qualified.check(key))) {
        cx.report_key(Rule::InvalidLabel, entry, format!("the label key {} {flaw}", Quoted(key)))
            .help(Form::Qualified.help());
    } else {
        super::annotations::label_key(entry, cx);
    }
    if let Some((value, Err(flaw))) = entry.str().map(|value| (value, Form::LabelValue.check(value))) {
        cx.report(Rule::InvalidLabel, entry, format!("the label value {} {flaw}", Quoted(value)))
            .help(Form::LabelValue.help());
    }
}

/// Checks a present integer, and returns it if it is in the range. `i64::MAX` stands for no upper end.
pub fn in_range(field: Field<'_>, range: RangeInclusive<i64>, cx: &mut Context<'_>) -> Option<i64> {
    let value = field.int()?;
    if range.contains(&value) {
        return Some(value);
    }
    let allowed = match range.into_inner() {
        (low, i64::MAX) => format!("at least {low}"),
        (low, high) => format!("from {low} to {high}"),
    };
    cx.report(Rule::OutOfRange, field, format!("`{}` is {value}, but must be {allowed}", field.name()));
    None
}

pub fn at_least(field: Field<'_>, low: i64, cx: &mut Context<'_>) -> Option<i64> {
    in_range(field, low..=i64::MAX, cx)
}

/// Checks that a list or map has no more than `limit` entries.
pub fn max_items(field: Field<'_>, limit: usize, cx: &mut Context<'_>) {
    if let Some(count) = field.node().map(|node| node.len()).filter(|&count| count > limit) {
        cx.report(Rule::TooLarge, field, format!("`{}` has {count} entries where at most {limit} fit", field.name()));
    }
}

/// Checks that a string has no more than `limit` bytes.
pub fn max_bytes(field: Field<'_>, limit: usize, cx: &mut Context<'_>) {
    if let Some(length) = field.str().map(str::len).filter(|&length| length > limit) {
        cx.report(Rule::TooLarge, field, format!("`{}` has {length} bytes where at most {limit} fit", field.name()));
    }
}

/// Checks a present port number, and returns it if it is valid.
pub fn port_number(field: Field<'_>, cx: &mut Context<'_>) -> Option<i64> {
    let number = field.int()?;
    if !PORTS.contains(&number) {
        cx.report(Rule::PortRange, field, format!("{number} is not a port")).help("use a number from 1 to 65535");
    }
    PORTS.contains(&number).then_some(number)
}

/// Checks a present port that is given by number or by name.
pub fn port_number_or_name(field: Field<'_>, cx: &mut Context<'_>) {
    let Some(text) = field.str() else {
        port_number(field, cx);
        return;
    };
    match text.parse().ok().filter(|number| PORTS.contains(number)) {
        Some(number) => {
            let edit = field.node().and_then(|node| edit::set_json(node, &number.to_string()));
            cx.report(
                Rule::InvalidName,
                field,
                format!("in quotes, {number} is the name of a port, and a name needs a letter"),
            )
            .help("remove the quotes")
            .fix(Safety::Safe, "Remove the quotes", edit.map(|edit| vec![edit]));
        }
        None => _ = name(field, Form::PortName, cx),
    }
}

/// Checks a present protocol, even an empty one.
pub fn protocol<'a>(field: Field<'a>, cx: &mut Context<'_>) -> Option<&'a str> {
    one_of(field, PROTOCOLS, cx)
}

/// Reports each field whose key an earlier one has. `describe` names the key: "the port name `http`".
pub fn unique<'a, K: Hash + Eq>(
    keyed: impl Iterator<Item = (K, Field<'a>)>,
    describe: impl Fn(&K) -> String,
    cx: &mut Context<'_>,
) {
    // Most lists are short, and for those a scan needs no allocation.
    let mut few: [Option<(K, Field<'a>)>; 8] = Default::default();
    let mut many = FxHashMap::default();
    for (key, field) in keyed {
        let among_few = few.iter().map_while(Option::as_ref).find(|(seen, _)| *seen == key).map(|(_, first)| first);
        if let Some(&earlier) = among_few.or_else(|| many.get(&key)) {
            let message = format!("{} is used twice", describe(&key));
            cx.report(Rule::DuplicateEntry, field, message).label(earlier, "first used here");
        } else if let Some(free) = few.iter_mut().find(|slot| slot.is_none()) {
            *free = Some((key, field));
        } else {
            many.insert(key, field);
        }
    }
}

/// Checks that the non-empty strings among `fields` differ. `what` is such as "the port name".
pub fn unique_text<'a>(fields: impl Iterator<Item = Field<'a>>, what: &str, cx: &mut Context<'_>) {
    unique(fields.filter_map(|field| Some((field.text()?, field))), |text| format!("{what} {}", Quoted(text)), cx);
}
