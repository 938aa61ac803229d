//! The transformers that set one value in many objects: labels, annotations, `replicas` and `ValueAddTransformer`.

use super::{
    NamespaceOptions,
    field_path::{self, Matching},
    names::Mover,
};
use crate::{
    diagnostic::{Quoted, nearest},
    project::kustomize::{
        builder::{Assembly, Attempt},
        fault,
        fields::{FieldSpec, Topic, Type, merge_specs, split_path},
        objects::Matcher,
        spec::{Labels, Pairs, Replicas, Selector, Text},
        tree::{Link, Shape, Tag, Value},
    },
};

pub fn add_pairs(assembly: &mut Assembly, pairs: &Pairs, specs: &[FieldSpec]) -> Attempt<()> {
    let Some((first, _)) = pairs.first() else { return Ok(()) };
    let values: Vec<Value> = pairs.iter().map(|(_, value)| value.to_value()).collect();
    assembly.edit_each(|object| {
        let (links_before, mut has_set_a_link) = (object.links, false);
        object.links = object.links.saturating_add(pairs.len().try_into().unwrap_or(u16::MAX));
        let added = object.edit(specs, Some((Shape::Map, first.place)), |old| {
            old.expect(Shape::Map)?;
            let mut new = old.clone();
            for (index, ((key, _), value)) in pairs.iter().zip(&values).enumerate() {
                has_set_a_link |= old.get(key).is_some_and(|old| old.link != Link::default());
                new.set(key, key.place, Value { link: Link::new(usize::from(links_before) + index), ..value.clone() });
            }
            Ok(Some(new))
        });
        if has_set_a_link {
            object.follow_links();
        }
        added
    })
}

/// An entry of `labels`.
pub fn add_labels(assembly: &mut Assembly, labels: &Labels) -> Attempt<()> {
    let (config, mut specs) = (assembly.config.clone(), labels.fields.clone());
    let topics = [
        (Topic::Labels, true),
        (Topic::CommonLabels, labels.in_selectors),
        (Topic::TemplateLabels, labels.in_templates && !labels.in_selectors),
        (Topic::ClaimTemplateLabels, labels.in_claim_templates && !labels.in_selectors),
    ];
    for (topic, _) in topics.into_iter().filter(|(_, is_wanted)| *is_wanted) {
        merge_specs(&mut specs, config.fields(topic))?;
    }
    if !labels.in_selectors {
        merge_specs(&mut specs, &[FieldSpec::new(Type::default(), "metadata/labels").creating()])?;
    }
    add_pairs(assembly, &labels.pairs, &specs)
}

pub fn set_replicas(assembly: &mut Assembly, replicas: &Replicas, specs: &[FieldSpec]) -> Attempt<()> {
    let (name, count) = (&replicas.name, Value::scalar(replicas.count.to_string(), Tag::Int, replicas.count_place));
    let mut is_found = false;
    assembly.edit_each(|object| {
        for spec in specs {
            if object.ids().any(|id| id.name == name.text && spec.owner.covers_as(&object.id.of, &id.of.kind)) {
                is_found = true;
                let set = |old: &Value| old.expect(Shape::Scalar).map(|()| Some(old.replaced_by(count.clone())));
                object.edit([spec], Some((Shape::Scalar, count.place)), set)?;
            }
        }
        Ok(())
    })?;
    if is_found || assembly.is_open {
        return Ok(());
    }
    let scaled = assembly.objects.iter().filter(|object| specs.iter().any(|spec| spec.owner.covers(&object.id.of)));
    let namesake = assembly.objects.iter().find(|object| object.ids().any(|id| id.name == name.text));
    let help = match (nearest(name, scaled.flat_map(|object| object.ids()).map(|id| &*id.name)), namesake) {
        (Some(meant), _) => format!("did you mean {}?", Quoted(meant)),
        (None, Some(other)) => format!("Kustomize does not scale {}: use a patch", other.id),
        (None, None) => "name a Deployment, StatefulSet, ReplicaSet or ReplicationController".into(),
    };
    Err(fault(name.place, format!("no workload is named {}", Quoted(name))).with_help(help).into())
}

/// Sets a field or, with a `position` from 1 on, puts the value into the file path that the field holds.
pub fn add_value(
    assembly: &mut Assembly,
    value: &Text,
    selector: &Selector,
    path: &Text,
    position: usize,
) -> Attempt<()> {
    let (matcher, steps) = (Matcher::new(selector)?, split_path(path, '/'));
    let mover = Mover::new(value, NamespaceOptions::default());
    let mut set = |field: &mut Value| {
        field.expect(Shape::Scalar)?;
        let mut parts: Vec<&str> =
            field.spelling().split('/').filter(|part| !part.is_empty() && position > 0).collect();
        parts.insert(position.saturating_sub(1).min(parts.len()), value);
        let start = if position > 0 && field.spelling().starts_with('/') { "/" } else { "" };
        *field = Value { place: value.place, ..field.respelled(format!("{start}{}", parts.join("/"))) };
        Ok(())
    };
    assembly.edit_each(|object| match &**path {
        _ if !matcher.selects(object) => Ok(()),
        "metadata/namespace" => mover.apply(object, &[]),
        _ => {
            let walk = field_path::Walk { place: path.place, creates: Some(Shape::Scalar), matching: Matching::Exact };
            walk.edit(&mut object.root, &steps, &mut set).map(drop)
        }
    })
}
