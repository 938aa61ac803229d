//! `vars`: a `$(NAME)` in certain fields gets the value of a field of another object.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::field_path;
use crate::{
    diagnostic::Quoted,
    project::kustomize::{
        Outcome,
        builder::{Assembly, Attempt},
        fault,
        fields::Topic,
        objects::{Object, or_default},
        spec::Var,
        tree::{Edited, Shape, Style, Tag, Value},
    },
};

/// Ties each var to the object that has or had its name now. The value is taken when the whole build is done.
pub fn declare_vars(assembly: &mut Assembly, vars: &[Var]) {
    for var in vars {
        let wanted = &var.object;
        let is_meant = |object: &&mut Object| {
            let is_there = |namespace| wanted.namespace.is_empty() || namespace == or_default(&wanted.namespace);
            let mut ids = object.ids().filter(|id| id.name == wanted.name.text && id.of.kind == wanted.kind.text);
            ids.any(|id| is_there(id.effective_namespace()))
                && (&object.id.of.group, &object.id.of.version) == (&wanted.group.text, &wanted.version.text)
        };
        let mut meant = assembly.objects.iter_mut().filter(is_meant);
        meant.next().into_iter().for_each(|object| object.vars.push(var.name.text.clone()));
        if meant.next().is_some() {
            let finding = fault(wanted.place, "this names more than one object");
            assembly.notes.findings.push(finding.with_help("add a `namespace`"));
        }
        assembly.add_var(var);
    }
}

pub fn fill_vars(assembly: &mut Assembly) -> Attempt<()> {
    let mut values: FxHashMap<SmolStr, Value> = FxHashMap::default();
    for var in &assembly.vars {
        let object = assembly.objects.iter().find(|object| object.vars.contains(&var.name.text));
        let value = object.and_then(|object| {
            let found = field_path::find(&object.root, &steps(var))?;
            Some(Value { is_secret: found.is_secret || object.id.of.kind == "Secret", ..found.clone() })
        });
        let finding = match object {
            _ if value.is_some() => None,
            Some(object) if !object.is_incomplete => {
                Some(fault(var.field.place, format!("{} has no such field", object.id)))
            }
            None if !assembly.is_open => {
                let finding = fault(
                    var.object.place,
                    format!("the object of the var {} is not among the resources", Quoted(&var.name)),
                );
                Some(finding.with_help("give its `apiVersion`, `kind` and `name` exactly"))
            }
            _ => None,
        };
        assembly.notes.findings.extend(finding);
        values.insert(var.name.text.clone(), value.unwrap_or_else(|| Value::unknown(var.name.place)));
    }
    if values.is_empty() {
        return Ok(());
    }
    let config = assembly.config.clone();
    let fill = |field: &Value| match field.shape() {
        Shape::Scalar => filled(field, &values),
        Shape::Map => field.with_children(|_, value| filled(value, &values)),
        Shape::List => field.with_children(|_, item| match item.tag() {
            Some(Tag::Str | Tag::Unset) => filled(item, &values),
            _ => Err(fault(item.place, "Kustomize fills `vars` into this list, so each item must be a string").into()),
        }),
    };
    assembly.edit_each(|object| object.edit(config.fields(Topic::Vars), None, fill))
}

/// What could not be read may declare a var, or let it be filled into more fields.
pub fn doubt_unfilled_vars(assembly: &mut Assembly) -> Attempt<()> {
    fn doubted(value: &Value) -> Outcome<Edited> {
        if value.shape() != Shape::Scalar {
            return value.with_children(|_, child| doubted(child));
        }
        let is_name = |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it));
        let mut uses = value.spelling().split("$(").skip(1).filter_map(|rest| rest.split_once(')'));
        Ok(uses.any(|(name, _)| is_name(name)).then(|| Value::unknown(value.place)))
    }
    assembly.edit_each(|object| {
        object.root = doubted(&object.root)?.unwrap_or_else(|| object.root.clone());
        Ok(())
    })
}

/// A var's path may also write an index as `ports[0]`.
fn steps(var: &Var) -> Vec<SmolStr> {
    let written = field_path::steps(if var.field.is_empty() { "metadata.name" } else { &var.field });
    let parts = written.iter().flat_map(|step| match step.strip_suffix(']').and_then(|it| it.rsplit_once('[')) {
        Some((key, index)) if index.parse::<usize>().is_ok() => [key, index],
        _ => [step, ""],
    });
    parts.map(SmolStr::new).collect()
}

fn filled(old: &Value, values: &FxHashMap<SmolStr, Value>) -> Outcome<Edited> {
    let Some(tag @ (Tag::Str | Tag::Unset)) = old.tag() else { return Ok(None) };
    let text = old.spelling();
    if !text.contains('$') {
        return Ok((tag == Tag::Unset || old.style == Style::Folded).then(|| Value::scalar(text, Tag::Str, old.place)));
    }
    let (mut new, mut rest, mut is_secret) = (String::new(), text, old.is_secret);
    while let Some((before, after)) = rest.split_once('$') {
        new.push_str(before);
        let Some((name, after)) = after.strip_prefix('(').and_then(|it| it.split_once(')')) else {
            new.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        rest = after;
        match values.get(name).filter(|value| value.shape() == Shape::Scalar) {
            Some(value) if text.len() == name.len() + "$()".len() => {
                let tag =
                    value.tag().filter(|tag| matches!(tag, Tag::Int | Tag::Float | Tag::Bool)).unwrap_or(Tag::Str);
                let whole = Value::scalar(value.spelling(), tag, value.place);
                return Ok(Some(Value { is_secret: value.is_secret, style: Style::Plain, ..whole }));
            }
            Some(value) => {
                is_secret |= value.is_secret;
                new.push_str(value.spelling());
            }
            None => new.extend(["$(", name, ")"]),
        }
        if new.len() > text.len() + (1 << 20) {
            Value::scalar(&new, Tag::Str, old.place).check_copy(0, old.place)?;
        }
    }
    Ok(Some(Value { is_secret, ..Value::scalar(new + rest, Tag::Str, old.place) }))
}
