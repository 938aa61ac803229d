//! Adds a generated object to a build, as its `behavior` says.

use crate::project::kustomize::{
    Outcome,
    builder::Assembly,
    fault,
    objects::{History, Matcher, Object},
    spec::{Selector, Text},
    tree::{Entry, Value},
};

pub fn absorb(assembly: &mut Assembly, mut new: Object, behavior: &Text) -> Outcome<()> {
    let is_update = matches!(&**behavior, "merge" | "replace");
    let mut namesakes = assembly.objects.iter().enumerate().filter(|(_, old)| old.answers_to(&new.id));
    let finding = match (namesakes.next(), namesakes.next()) {
        (None, _) if !is_update || assembly.is_open => {
            new.is_incomplete |= is_update;
            assembly.objects.push(new);
            return Ok(());
        }
        (Some((index, old)), None) if is_update => {
            update(&mut new, old, behavior);
            new.refresh(&assembly.types);
            assembly.objects[index] = new;
            return Ok(());
        }
        (None, _) => {
            let finding = fault(behavior.place, format!("there is no {} to {}", new.id, behavior.text));
            Matcher::new(&Selector::exactly(&new.id))?.with_near_miss(finding, &assembly.objects)
        }
        (Some((_, old)), None) => fault(new.name_place(), format!("the build has {} already", new.id))
            .with_related(old.name_place(), "it is here")
            .with_help("give a generator `behavior: merge` or `behavior: replace`, or choose another name"),
        (Some((_, first)), Some((_, second))) => fault(new.name_place(), format!("two objects are or were {}", new.id))
            .with_related(first.name_place(), "the first")
            .with_related(second.name_place(), "the second"),
    };
    Err(finding.into())
}

/// Of the old object only the name, the marks and, for a merge, the data stay.
fn update(new: &mut Object, old: &Object, behavior: &str) {
    let is_merge = behavior == "merge";
    for map in ["labels", "annotations"] {
        for entry in old.metadata(map).into_iter().flat_map(Value::entries) {
            if new.metadata(map).is_none_or(|own| own.get(&entry.key).is_none()) {
                new.mark(map, entry.clone());
            }
        }
        new.stringify(map);
    }
    if let Some(metadata) = new.metadata_mut() {
        for key in ["name", "namespace"] {
            match old.metadata(key).filter(|it| !it.text().is_empty()) {
                Some(value) => metadata.set(key, value.place, value.clone()),
                None => _ = metadata.remove(key),
            }
        }
    }
    for key in ["data", "binaryData"].into_iter().filter(|_| is_merge) {
        let own = new.root.remove(key).map(|entry| entry.value);
        let inherited = old.root.get(key).into_iter().flat_map(Value::entries);
        let inherited = inherited.filter(|entry| own.as_ref().is_none_or(|own| own.get(&entry.key).is_none()));
        let all = inherited.chain(own.iter().flat_map(Value::entries));
        let all: Vec<Entry> = all
            .map(|it| Entry::new(it.key.clone(), it.key_place, Value::string(it.value.text(), it.value.place)))
            .collect();
        if !all.is_empty() {
            new.root.insert(Entry::new(key, new.root.place, Value::map(all, new.root.place)));
        }
    }
    let maker = if is_merge { old.history.maker.clone() } else { new.history.maker.take() };
    new.history =
        History { needs_hash: old.history.needs_hash && new.history.needs_hash, maker, ..old.history.clone() };
    new.vars.clone_from(&old.vars);
    new.is_incomplete |= is_merge && old.is_incomplete;
}
