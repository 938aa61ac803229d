//! The named types that a package declares, whatever its language.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{
    format::{JsonType, Shape},
    tree::{Tree, map_inner},
};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    #[serde(default)]
    pub types: BTreeMap<String, Type>,
    pub kinds: Vec<Root>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Root {
    pub api_version: String,
    pub kind: String,
    pub root: Type,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub enum Type {
    Plain(JsonType),
    Named(String),
    Union(Vec<Type>),
    Shape(Box<Shape<Type>>),
}

impl From<Shape<Type>> for Type {
    fn from(shape: Shape<Type>) -> Type {
        Type::Shape(Box::new(shape))
    }
}

impl Type {
    pub fn any() -> Type {
        Shape::default().into()
    }

    pub fn list(items: Type) -> Type {
        Shape { items: Some(items), ..Shape::of(JsonType::Array) }.into()
    }

    pub fn map(values: Type) -> Type {
        Shape { values: Some(values), ..Shape::of(JsonType::Object) }.into()
    }

    pub fn choices(choices: impl IntoIterator<Item = String>) -> Type {
        Shape { choices: choices.into_iter().collect(), ..Shape::of(JsonType::String) }.into()
    }
}

impl<Inner> Shape<Inner> {
    pub fn of(only: JsonType) -> Self {
        Shape { types: [only].into(), ..Shape::default() }
    }
}

impl Model {
    pub fn resolve(&self, root: &Type) -> Result<Tree> {
        self.expand(root, &mut Vec::new())
    }

    /// A type that holds itself takes anything there, as it does in a CRD.
    fn expand<'m>(&'m self, written: &'m Type, open: &mut Vec<&'m str>) -> Result<Tree> {
        Ok(match written {
            Type::Plain(only) => Shape::of(*only).into(),
            Type::Named(name) if open.contains(&name.as_str()) => Tree::default(),
            Type::Named(name) => {
                open.push(name);
                let tree = self.expand(self.types.get(name).with_context(|| format!("no type is named {name}"))?, open);
                open.pop();
                tree?
            }
            Type::Union(forms) => {
                Tree::loosest_of(forms.iter().map(|form| self.expand(form, open)).collect::<Result<_>>()?)
            }
            Type::Shape(shape) => map_inner(shape, |inner| self.expand(inner, open))?.into(),
        })
    }
}
