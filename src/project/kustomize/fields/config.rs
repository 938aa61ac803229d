//! The fields that a build's transformers set: Kustomize's own, and those of `configurations` and `crds`.

use std::sync::Arc;

use super::{FieldSpec, Type};
use crate::{
    diagnostic::Quoted,
    project::kustomize::{
        Outcome,
        decode::Fields,
        fault,
        fields::usual_rank,
        tree::{Shape, Value},
    },
};

#[derive(Clone, Copy)]
pub enum Topic {
    Prefix,
    Suffix,
    Namespace,
    /// Labels with their selectors.
    CommonLabels,
    Labels,
    TemplateLabels,
    ClaimTemplateLabels,
    Annotations,
    Vars,
    Images,
    Replicas,
}

/// The key of each [`Topic`] in turn, and then that of the references.
const KEYS: &str = "namePrefix nameSuffix namespace commonLabels labels templateLabels volumeClaimTemplateLabels \
    commonAnnotations varReference images replicas nameReference";
const TOPICS: usize = Topic::Replicas as usize + 1;

#[derive(Clone, Debug, Default)]
pub struct Config {
    topics: [Vec<FieldSpec>; TOPICS],
    /// For each type, the fields that hold the name of such an object.
    pub references: Vec<(Type, Vec<FieldSpec>)>,
}

impl Config {
    pub fn fields(&self, topic: Topic) -> &[FieldSpec] {
        &self.topics[topic as usize]
    }

    pub(super) fn add(&mut self, topic: Topic, specs: impl IntoIterator<Item = FieldSpec>) {
        self.topics[topic as usize].extend(specs);
    }

    pub fn decode(root: Fields<'_>) -> Config {
        let (root, mut config) = (root.only("a configuration", KEYS), Config::default());
        for (specs, key) in config.topics.iter_mut().zip(KEYS.split(' ')) {
            *specs = root.each(key, FieldSpec::decode);
        }
        config.references = root.each("nameReference", |it| {
            let it = it.only("a name reference", "group version kind fieldSpecs");
            (Type::decode(it), it.each("fieldSpecs", FieldSpec::decode))
        });
        config.sorted()
    }

    /// From a file of `crds`, which maps the names of Go types to their schemas.
    pub fn from_definitions(definitions: &Value) -> Outcome<Config> {
        let mut config = Config::default();
        definitions.expect(Shape::Map)?;
        for (name, definition) in definitions.children() {
            definition.expect(Shape::Map).map_err(|fault| {
                fault.with_help("`crds` takes OpenAPI definitions; list a CustomResourceDefinition under `resources`")
            })?;
            let has = |key| properties(definitions, name).is_some_and(|all| all.get(key).is_some());
            if has("apiVersion") && has("kind") && has("metadata") {
                let owner = Type::new("", name.rsplit('.').next().unwrap_or(name));
                config.add_definition(definitions, &mut vec![name], &owner, "", &mut 10_000);
            }
        }
        Ok(config)
    }

    /// `way` holds the types that lead here, and `room` ends a walk through types that hold each other many times.
    fn add_definition<'a>(&mut self, all: &'a Value, way: &mut Vec<&'a str>, owner: &Type, path: &str, room: &mut u32) {
        for (key, property) in way.last().and_then(|name| properties(all, name)).into_iter().flat_map(Value::children) {
            let path = if path.is_empty() { key.to_owned() } else { format!("{path}/{key}") };
            let extension = |name: &str| property.get(&format!("x-kubernetes-{name}")).map(Value::text);
            let marks = [
                ("annotation", Topic::Annotations),
                ("label-selector", Topic::CommonLabels),
                ("identity", Topic::Prefix),
            ];
            for (mark, topic) in marks {
                self.add(topic, extension(mark).map(|_| FieldSpec::new(owner.clone(), &path)));
            }
            if let Some((version, kind)) = extension("object-ref-api-version").zip(extension("object-ref-kind")) {
                let field = format!("{path}/{}", extension("object-ref-name-key").unwrap_or("name"));
                let target = Type { version: version.into(), kind: kind.into(), ..Type::default() };
                self.references.push((target, vec![FieldSpec::new(owner.clone(), &field)]));
            }
            let inner = property.text_of("$ref");
            if !inner.is_empty() && !way.contains(&inner) && way.len() < 100 && *room > 0 {
                *room -= 1;
                way.push(inner);
                self.add_definition(all, way, owner, &path, room);
                way.pop();
            }
        }
    }

    pub fn merge(config: &mut Arc<Config>, other: &Arc<Config>) -> Outcome<()> {
        if Arc::ptr_eq(config, other) {
            return Ok(());
        }
        let mut merged = Config::clone(config);
        merged.topics.iter_mut().zip(&other.topics).try_for_each(|(specs, more)| merge_specs(specs, more))?;
        for (target, more) in &other.references {
            match merged.references.iter_mut().find(|(known, _)| known == target) {
                Some((_, specs)) => merge_specs(specs, more)?,
                None => merged.references.push((target.clone(), more.clone())),
            }
        }
        *config = Arc::new(merged.sorted());
        Ok(())
    }

    /// The order decides which of two overlapping entries counts.
    pub(super) fn sorted(mut self) -> Config {
        let key = |owner: &Type| (usual_rank(&owner.kind), owner.sort_key());
        self.topics.iter_mut().for_each(|specs| specs.sort_by_cached_key(|spec| key(&spec.owner)));
        self.references.sort_by_cached_key(|(target, _)| key(target));
        self
    }
}

fn properties<'a>(definitions: &'a Value, name: &str) -> Option<&'a Value> {
    let definition = definitions.get(name)?;
    definition.get("Schema").or(definition.get("schema"))?.get("properties")
}

/// An entry is left out if one for the same path is there, even if that is for fewer types.
pub fn merge_specs(specs: &mut Vec<FieldSpec>, more: &[FieldSpec]) -> Outcome<()> {
    for new in more {
        match specs.iter().find(|old| old.path == new.path && new.owner.covers(&old.owner)) {
            Some(old) if old.creates != new.creates => {
                let message = format!("two entries for {} disagree about `create`", Quoted(&new.path));
                let finding = fault(new.place.or(old.place).unwrap_or_default(), message);
                return Err(finding.with_help("change `create`, or remove this entry").into());
            }
            Some(_) => {}
            None => specs.push(new.clone()),
        }
    }
    Ok(())
}
