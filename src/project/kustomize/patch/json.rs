//! A JSON patch. As in Kustomize, `replace` may add a key, and an index may count from the end.

use crate::{
    diagnostic::{Quoted, nearest},
    project::kustomize::{
        Outcome, fault,
        tree::{Entry, Shape, Style, Tag, Value},
    },
    source::Place,
};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

/// Fails for what no object could make right.
pub fn check_form(operations: &[Value]) -> Outcome<()> {
    operations.iter().try_for_each(|operation| name_and_path(operation).map(drop))
}

fn name_and_path(operation: &Value) -> Outcome<(&Value, Pointer<'_>)> {
    let name = operation.get("op").unwrap_or(operation);
    if !OPERATIONS.contains(&name.text()) {
        return Err(fault(name.place, "`op` must be `add`, `remove`, `replace`, `move`, `copy` or `test`").into());
    }
    Ok((name, Pointer::new(operation, "path")?))
}

/// `root` is left half changed by a failure.
pub fn apply(root: &mut Value, operations: &[Value]) -> Outcome<()> {
    for operation in operations {
        let (name, path) = name_and_path(operation)?;
        let value = operation.get("value").cloned().unwrap_or_else(|| Value::scalar("null", Tag::Null, path.place));
        match name.text() {
            "add" => path.add(root, value)?,
            "remove" => _ = path.remove(root)?,
            "replace" if path.text.is_empty() => *root = value.expect(Shape::Map).map(|()| value)?,
            "replace" => path.replace(root, value)?,
            "move" => {
                let moved = Pointer::new(operation, "from")?.remove(root)?;
                path.add(root, moved)?;
            }
            "copy" => {
                let copy = Pointer::new(operation, "from")?.get(root)?;
                path.add(root, copy)?;
            }
            _ => {
                let found = if path.text.is_empty() { root.clone() } else { path.get(root)? };
                if found.to_json(Style::Block)? != value.to_json(Style::Block)? {
                    let finding = fault(path.place, format!("the test of {} fails", Quoted(path.text)));
                    return Err(finding.with_related(found.place, "the value that it finds").into());
                }
            }
        }
    }
    Ok(())
}

struct Pointer<'a> {
    text: &'a str,
    place: Place,
}

impl<'a> Pointer<'a> {
    fn new(operation: &'a Value, key: &str) -> Outcome<Pointer<'a>> {
        let path = operation.get(key).filter(|path| path.tag() == Some(Tag::Str));
        let path = path.ok_or_else(|| fault(operation.place, format!("this operation needs a `{key}`")))?;
        Ok(Pointer { text: path.text(), place: path.place })
    }

    /// The map or list that holds the last step, and that step. What stands before the first `/` is ignored.
    fn parent<'v>(&self, root: &'v mut Value) -> Outcome<(&'v mut Value, String)> {
        let mut steps = self.text.split('/').map(|step| step.replace("~1", "/").replace("~0", "~"));
        steps.next();
        let last = steps.next_back().ok_or_else(|| fault(self.place, "a path must start with `/`"))?;
        let mut value = root;
        for step in steps {
            let index = index(&step, value.items().len());
            if index.map_or(value.get(&step), |index| value.items().get(index)).is_none_or(|it| it.tag().is_some()) {
                return Err(self.missing(value, &step));
            }
            let child = match index {
                Some(index) => value.items_mut().and_then(|items| items.get_mut(index)),
                None => value.get_mut(&step),
            };
            value = child.ok_or_else(|| fault(self.place, "this path leads nowhere"))?;
        }
        Ok((value, last))
    }

    fn missing(&self, parent: &Value, step: &str) -> Box<crate::diagnostic::Finding> {
        let lack = match (parent.shape(), parent.get(step)) {
            (Shape::List, _) => format!("the list has no item {}", Quoted(step)),
            (_, Some(_)) => format!("{} is no map or list", Quoted(step)),
            _ => format!("there is no {}", Quoted(step)),
        };
        let finding = fault(self.place, format!("Kustomize cannot follow {}: {lack}", Quoted(self.text)));
        let keys = parent.entries().iter().map(|entry| entry.key.as_str());
        let help = match nearest(step, keys.filter(|key| *key != step)) {
            Some(meant) => format!("did you mean {}?", Quoted(meant)),
            None if parent.shape() == Shape::List => format!("it has {}, counted from 0", parent.items().len()),
            None => "add the parent first, and write `~1` for a `/` in a key".into(),
        };
        finding.with_help(help).with_related(parent.place, "the path gets as far as this").into()
    }

    fn get(&self, root: &mut Value) -> Outcome<Value> {
        let (parent, step) = self.parent(root)?;
        match index(&step, parent.items().len()) {
            Some(index) => Ok(parent.items()[index].clone()),
            None if parent.shape() == Shape::List => Err(self.missing(parent, &step)),
            None => Ok(parent.get(&step).cloned().unwrap_or_else(|| Value::scalar("null", Tag::Null, parent.place))),
        }
    }

    fn add(&self, root: &mut Value, value: Value) -> Outcome<()> {
        value.check_copy(self.text.matches('/').count(), self.place)?;
        let (parent, step) = self.parent(root)?;
        if parent.shape() == Shape::List {
            let length = parent.items().len();
            let at = if step == "-" { Some(length) } else { index(&step, length + 1) };
            let at = at.ok_or_else(|| self.missing(parent, &step))?;
            parent.items_mut().into_iter().for_each(|items| items.insert(at, value.clone()));
        } else {
            let key_place = parent.entry(&step).map_or(self.place, |old| old.key_place);
            parent.insert(Entry { key: step.into(), key_place, flaw: None, value });
        }
        parent.note_change(self.place);
        Ok(())
    }

    fn replace(&self, root: &mut Value, value: Value) -> Outcome<()> {
        value.check_copy(self.text.matches('/').count(), self.place)?;
        let (parent, step) = self.parent(root)?;
        if parent.shape() == Shape::Map {
            return self.add(root, value);
        }
        let at = index(&step, parent.items().len()).ok_or_else(|| self.missing(parent, &step))?;
        parent.items_mut().into_iter().for_each(|items| items[at] = value.clone());
        parent.note_change(self.place);
        Ok(())
    }

    fn remove(&self, root: &mut Value) -> Outcome<Value> {
        let (parent, step) = self.parent(root)?;
        let removed = match index(&step, parent.items().len()) {
            Some(index) => parent.items_mut().map(|items| items.remove(index)),
            None => parent.remove(&step).map(|entry| entry.value),
        };
        parent.note_change(self.place);
        removed.ok_or_else(|| self.missing(parent, &step))
    }
}

/// `None` unless it is below `length`.
fn index(step: &str, length: usize) -> Option<usize> {
    let number: isize = step.parse().ok()?;
    if number < 0 { length.checked_add_signed(number) } else { usize::try_from(number).ok().filter(|it| *it < length) }
}
