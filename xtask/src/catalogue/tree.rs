//! A shape with all that is below it, and the loosest of several.

use std::convert::Infallible;

use super::format::{JsonType, Shape};

#[derive(Clone, Debug, Default)]
pub struct Tree(pub Box<Shape<Tree>>);

impl From<Shape<Tree>> for Tree {
    fn from(shape: Shape<Tree>) -> Tree {
        Tree(Box::new(shape))
    }
}

impl Tree {
    /// Admits what any of them admits.
    pub fn loosest_of(trees: Vec<Tree>) -> Tree {
        trees.into_iter().reduce(Tree::loosest).unwrap_or_default()
    }

    fn loosest(self, other: Tree) -> Tree {
        use JsonType::{Array, Integer, Number, Object, String};
        let (a, b) = (*self.0, *other.0);
        let mut shape = Shape::default();
        if !a.types.is_empty() && !b.types.is_empty() {
            shape.types = &a.types | &b.types;
        }
        // A fact about lists, say, is loosened only by a side that admits lists.
        let sides = |types: &[JsonType]| [&a, &b].map(|side| types.iter().any(|it| side.admits(*it)));
        let (sized, numeric) = (sides(&[Object, Array, String]), sides(&[Integer, Number]));
        let (lists, maps) = (sides(&[Array]), sides(&[Object]));
        shape.min = wider(numeric, a.min, b.min, f64::min);
        shape.max = wider(numeric, a.max, b.max, f64::max);
        shape.min_size = wider(sized, a.min_size, b.min_size, usize::min);
        shape.max_size = wider(sized, a.max_size, b.max_size, usize::max);
        let choices = |side: &Shape<Tree>| Some(side.choices.clone()).filter(|choices| !choices.is_empty());
        shape.choices = wider(sides(&[String]), choices(&a), choices(&b), |a, b| &a | &b).unwrap_or_default();
        shape.items = wider(lists, a.items, b.items, Tree::loosest);
        shape.values = wider(maps, a.values, b.values, Tree::loosest);
        shape.required = wider(maps, Some(a.required), Some(b.required), |a, b| &a & &b).unwrap_or_default();
        let [own, others] = [a.fields, b.fields].map(|fields| Some(fields).filter(|fields| !fields.is_empty()));
        let joined = wider(maps, own, others, |mut fields, others| {
            for (name, other) in others {
                let field = Tree::loosest_of(fields.remove(&name).into_iter().chain([other]).collect());
                fields.insert(name, field);
            }
            fields
        });
        shape.fields = joined.unwrap_or_default();
        shape.open = (a.open || b.open) && !shape.fields.is_empty();
        shape.into()
    }

    /// The header and `metadata` have their own checks, and the server drops `status`.
    pub fn into_root(mut self) -> Tree {
        self.0.open |= self.0.fields.is_empty();
        for name in ["apiVersion", "kind", "metadata", "status"] {
            self.0.fields.insert(name.into(), Tree::default());
            self.0.required.remove(name);
        }
        self
    }

    /// Only the names of fields and of values.
    pub fn names_only(&self) -> Tree {
        let Ok(Shape { fields, open, values, items, choices, .. }) =
            map_inner(&self.0, |inner| Ok::<_, Infallible>(inner.names_only()));
        Shape { fields, open, values, items, choices, ..Shape::default() }.into()
    }
}

/// `None` is no limit.
fn wider<T>(sides: [bool; 2], a: Option<T>, b: Option<T>, join: impl FnOnce(T, T) -> T) -> Option<T> {
    match sides {
        [true, true] => Some(join(a?, b?)),
        [true, false] => a,
        [false, _] => b,
    }
}

/// The same shape, with each of those directly below it converted.
pub fn map_inner<'s, A, B, E>(
    shape: &'s Shape<A>,
    mut convert: impl FnMut(&'s A) -> Result<B, E>,
) -> Result<Shape<B>, E> {
    let fields = shape.fields.iter().map(|(name, field)| Ok((name.clone(), convert(field)?)));
    Ok(Shape {
        fields: fields.collect::<Result<_, E>>()?,
        values: shape.values.as_ref().map(&mut convert).transpose()?,
        items: shape.items.as_ref().map(&mut convert).transpose()?,
        types: shape.types.clone(),
        required: shape.required.clone(),
        open: shape.open,
        choices: shape.choices.clone(),
        min: shape.min,
        max: shape.max,
        min_size: shape.min_size,
        max_size: shape.max_size,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::catalogue::model::Model;

    fn loosest(union: &str) -> Shape<Tree> {
        *Model::default().resolve(&yaml_serde::from_str(union).unwrap()).unwrap().0
    }

    #[test]
    fn a_struct_has_the_fields_of_either_and_requires_those_of_both() {
        let shape = loosest(
            "[{types: [object], fields: {a: string, b: string}, required: [a, b]},
              {types: [object], fields: {a: integer, c: string}, required: [a, c]}]",
        );
        assert_eq!(json!(shape.fields.keys().collect::<Vec<_>>()), json!(["a", "b", "c"]));
        assert_eq!(
            json!([json!(shape.required), json!(shape.fields["a"].0.types)]),
            json!([["a"], ["string", "integer"]])
        );
    }

    #[test]
    fn a_limit_holds_only_if_every_side_that_it_concerns_has_it() {
        let shape = loosest("[{types: [integer], min: 1, max: 5}, {types: [integer], min: 0}, string]");
        assert_eq!((shape.min, shape.max), (Some(0.0), None));
        assert!(loosest("[{types: [string], choices: [a]}, string]").choices.is_empty());
        assert_eq!(loosest("[{types: [string], choices: [a]}, {types: [string], choices: [b]}]").choices.len(), 2);
    }

    #[test]
    fn a_release_that_takes_anything_leaves_nothing_to_check() {
        let shape = loosest("[{types: [object], fields: {a: string}, required: [a]}, {}]");
        assert!(shape.types.is_empty() && shape.fields.is_empty() && shape.required.is_empty());
    }
}
