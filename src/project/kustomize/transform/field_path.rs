//! A path such as `spec.containers.[name=web].args.0`, as replacements and vars write it.

use smol_str::SmolStr;

use crate::{
    diagnostic::Quoted,
    project::kustomize::{
        Outcome, fault,
        fields::split_path,
        objects::Pattern,
        tree::{Dialect, Entry, Shape, Style, Tag, Value, print_as_written, read},
    },
    source::{FileId, Place, Span},
};

const MAX_STEPS: usize = 200;

/// Dots separate the steps, except in brackets.
pub fn steps(path: &str) -> Vec<SmolStr> {
    let (mut steps, mut parts) = (Vec::new(), split_path(path, '.').into_iter());
    while let Some(part) = parts.next() {
        if !part.starts_with('[') || part.ends_with(']') {
            steps.push(part);
            continue;
        }
        let mut joined = part.to_string();
        while let Some(next) = (!joined.ends_with(']')).then(|| parts.next()).flatten() {
            joined.extend([".", &next]);
        }
        steps.push(if joined.contains('=') { &joined } else { joined.trim_matches(['[', ']']) }.into());
    }
    steps
}

/// What is inside the brackets of a step that picks the items of a list.
fn filter(step: &str) -> Option<&str> {
    step.strip_prefix('[')?.strip_suffix(']')
}

/// With no key, an item is compared itself.
fn compared<'v>(item: &'v Value, key: &str) -> Option<&'v Value> {
    if key.is_empty() { Some(item) } else { item.get(key) }
}

/// The one field that a source's path names.
pub fn find<'v>(root: &'v Value, steps: &[SmolStr]) -> Option<&'v Value> {
    steps.iter().map(|step| step.trim()).filter(|step| !step.is_empty()).try_fold(root, |value, step| {
        match (step.parse::<usize>(), filter(step)) {
            (Ok(index), _) => value.items().get(index),
            (_, Some(filter)) => {
                let (key, wanted) = filter.split_once('=')?;
                value.items().iter().find(|item| compared(item, key).is_some_and(|it| it.spelling() == wanted))
            }
            _ if step == "-" => value.items().last(),
            _ => value.get(step),
        }
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    /// `[key=value]` picks the items whose value is that.
    Exact,
    /// It picks those in whose value that regular expression is found.
    Search,
}

/// The way to all the fields that a target's path names.
#[derive(Clone, Copy)]
pub struct Walk {
    /// Of the path.
    pub place: Place,
    /// What a missing last step becomes.
    pub creates: Option<Shape>,
    pub matching: Matching,
}

type Setter<'a> = &'a mut dyn FnMut(&mut Value) -> Outcome<()>;

impl Walk {
    /// Returns how many fields there are.
    pub fn edit(self, value: &mut Value, steps: &[SmolStr], set: Setter<'_>) -> Outcome<usize> {
        let Some((step, rest)) = steps.split_first() else { return set(value).map(|()| 1) };
        let is_for_list = |step: &str| filter(step).is_some() || step.parse::<usize>().is_ok();
        let wanted = if is_for_list(step) || step == "*" { Shape::List } else { Shape::Map };
        if value.shape() != wanted && !value.is_null() || steps.len() > MAX_STEPS {
            let message =
                format!("the step {} needs {}, but finds {}", Quoted(step), wanted.noun(), value.shape().noun());
            return Err(fault(self.place, message).with_related(value.place, "it finds this").into());
        }
        let created = self.creates.map(|last| match rest.first() {
            None => Value::empty(last, self.place),
            Some(next) => Value::empty(if is_for_list(next) { Shape::List } else { Shape::Map }, self.place),
        });
        if value.is_null() {
            // What Kustomize creates below a null is lost.
            return Ok(usize::from(created.is_some() && step != "*"));
        }
        if let Some(items) = value.items_mut() {
            return self.in_list(items, step, rest, created, set);
        }
        if let Some(created) = created.filter(|_| value.get(step).is_none()) {
            value.insert(Entry::new(step.clone(), self.place, created));
        }
        match value.get_mut(step) {
            Some(field) if field.shape() == Shape::Scalar && !rest.is_empty() => self.in_text(field, rest, set),
            Some(field) => self.edit(field, rest, set),
            None => Ok(0),
        }
    }

    fn in_list(
        self,
        items: &mut Vec<Value>,
        step: &str,
        rest: &[SmolStr],
        created: Option<Value>,
        set: Setter<'_>,
    ) -> Outcome<usize> {
        if let Ok(index) = step.parse::<usize>() {
            items.extend(created.filter(|_| index == items.len()));
            let message = format!("the list has no item {index}: it has {}, counted from 0", items.len());
            return self.edit(items.get_mut(index).ok_or_else(|| fault(self.place, message))?, rest, set);
        }
        let Some(filter) = filter(step) else { return items.iter_mut().map(|item| self.edit(item, rest, set)).sum() };
        let malformed =
            || fault(self.place, format!("{} is not `[key=value]` with a regular expression", Quoted(step)));
        let (key, wanted) = filter.split_once('=').ok_or_else(malformed)?;
        let pattern = Pattern::new(wanted, str::to_owned).ok_or_else(malformed)?;
        let is_picked = |item: &&mut Value| {
            compared(item, key).is_some_and(|found| {
                let mut text = String::new();
                print_as_written(found, 0, Style::Block, &mut text);
                let is_found = || pattern.matches(&text, |_, is_at| (0..=text.len()).any(is_at));
                if self.matching == Matching::Exact { found.spelling() == wanted } else { is_found() }
            })
        };
        let rest = if key.is_empty() { &[] } else { rest };
        let count =
            items.iter_mut().filter(is_picked).map(|item| self.edit(item, rest, set)).sum::<Outcome<usize>>()?;
        if count > 0 || created.is_none() {
            return Ok(count);
        }
        let value = Value::scalar(wanted, Tag::Unset, self.place);
        let mut item =
            if key.is_empty() { value } else { Value::map(vec![Entry::new(key, self.place, value)], self.place) };
        let count = self.edit(&mut item, rest, set)?;
        items.push(item);
        Ok(count)
    }

    /// The path goes on inside the YAML or JSON that a string holds.
    fn in_text(self, field: &mut Value, steps: &[SmolStr], set: Setter<'_>) -> Outcome<usize> {
        let text = field.spelling();
        let Some(mut inner) =
            read(text, FileId::default(), Dialect::Objects).ok().and_then(|all| all.into_iter().next())
        else {
            return Ok(usize::from(self.creates.is_some() && field.is_null() && !text.is_empty()));
        };
        // New keys are written in the order of their places, so this one puts them last.
        let end = Place { span: Span { start: u32::MAX, end: u32::MAX }, ..Place::default() };
        let mut is_secret = field.is_secret;
        let count = Walk { place: end, ..self }
            .edit(&mut inner.root, steps, &mut |found| set(found).map(|()| is_secret |= found.is_secret));
        let unusable = |_| fault(self.place, "this path cannot be followed through the text that it leads into");
        let count = count.map_err(unusable)?;
        let mut new = String::new();
        if text.trim_start().starts_with(['{', '[']) {
            let is_indented = text.contains('\n') && text.contains("  ");
            let json = inner.root.to_json(Style::Block).map_err(unusable)?;
            new = crate::project::kustomize::generate::as_go_writes(&if is_indented {
                format!("{json:#}")
            } else {
                json.to_string()
            });
        } else {
            print_as_written(&inner.root, 0, Style::Block, &mut new);
        }
        *field = Value { is_secret, style: field.style, ..Value::scalar(new.trim(), Tag::Str, field.place) };
        Ok(count)
    }
}
