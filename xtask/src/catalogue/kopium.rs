//! Reads the Rust types that kopium has generated from CRDs: one file for each version of a kind.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, bail};
use syn::{Attribute, Expr, ExprLit, GenericArgument, Ident, Item, Lit, Meta, PathArguments, Token, ext::IdentExt};

use super::{
    format::{JsonType, Shape},
    model::{Model, Root, Type},
};

pub fn read(folder: &Path, groups: &[String]) -> Result<Vec<Model>> {
    let mut models = Vec::new();
    for entry in walkdir::WalkDir::new(folder.join("src")).sort_by_file_name() {
        let path = entry?.into_path();
        let text = if path.is_file() { fs::read_to_string(&path)? } else { continue };
        if groups.iter().any(|group| text.contains(&format!("group = \"{group}\""))) {
            models.push(model(&text).with_context(|| format!("in {}", path.display()))?);
        }
    }
    Ok(models)
}

fn model(text: &str) -> Result<Model> {
    // The descriptions are most of the text.
    let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("///")).collect();
    let mut model = Model::default();
    for item in syn::parse_file(&code.join("\n"))?.items {
        let (name, declared) = match &item {
            Item::Struct(it) => {
                model.kinds.extend(root(&it.attrs, &it.ident));
                (&it.ident, structure(&it.fields)?)
            }
            Item::Enum(it) => (&it.ident, choices(it.variants.iter().map(|it| wire_name(&it.attrs, &it.ident)))),
            _ => continue,
        };
        // Two paths can give one name, and then either type may be meant.
        let forms = model.types.remove(&name.to_string()).into_iter().chain([declared]);
        model.types.insert(name.to_string(), Type::Union(forms.collect()));
    }
    Ok(model)
}

fn root(attributes: &[Attribute], spec: &Ident) -> Option<Root> {
    let mut settings = settings(attributes, "kube");
    let fields = [("spec".into(), Type::Named(spec.to_string()))].into();
    Some(Root {
        api_version: format!("{}/{}", settings.remove("group")?, settings.remove("version")?),
        kind: settings.remove("kind")?,
        root: Shape { fields, ..Shape::of(JsonType::Object) }.into(),
    })
}

fn structure(fields: &syn::Fields) -> Result<Type> {
    let mut shape = Shape::of(JsonType::Object);
    for field in fields {
        let name = wire_name(&field.attrs, field.ident.as_ref().context("a field has no name")?);
        if parts(&field.ty)?.0 != "Option" {
            shape.required.insert(name.clone());
        }
        shape.fields.insert(name, convert(&field.ty)?);
    }
    Ok(shape.into())
}

/// kopium spells a choice of numbers as one of strings.
fn choices(names: impl Iterator<Item = String>) -> Type {
    let names: Vec<String> = names.collect();
    if names.iter().all(|name| name.parse::<i64>().is_ok()) {
        return Type::Union(vec![Type::choices(names), Type::Plain(JsonType::Integer)]);
    }
    Type::choices(names)
}

fn convert(written: &syn::Type) -> Result<Type> {
    let (name, inner) = parts(written)?;
    Ok(match (name.as_str(), inner) {
        ("Option", Some(inner)) => convert(inner)?,
        ("Vec", Some(inner)) => Type::list(convert(inner)?),
        // It also stands for a value of any type.
        ("BTreeMap", Some(inner)) if parts(inner)?.0 == "Value" => Type::any(),
        ("BTreeMap", Some(inner)) => Type::map(convert(inner)?),
        ("String", _) => Type::Plain(JsonType::String),
        ("bool", _) => Type::Plain(JsonType::Boolean),
        ("i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64", _) => Type::Plain(JsonType::Integer),
        ("f32" | "f64", _) => Type::Plain(JsonType::Number),
        ("IntOrString", _) => Type::Union(vec![Type::Plain(JsonType::Integer), Type::Plain(JsonType::String)]),
        ("Condition" | "ObjectReference", _) => Type::Plain(JsonType::Object),
        ("Value", _) => Type::any(),
        _ => Type::Named(name),
    })
}

/// The name of a type, and its last parameter.
fn parts(written: &syn::Type) -> Result<(String, Option<&syn::Type>)> {
    let syn::Type::Path(path) = written else { bail!("a field's type is not a path") };
    let last = path.path.segments.last().context("a path is empty")?;
    let parameter = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.last(),
        _ => None,
    };
    Ok((last.ident.to_string(), if let Some(GenericArgument::Type(inner)) = parameter { Some(inner) } else { None }))
}

fn wire_name(attributes: &[Attribute], name: &Ident) -> String {
    settings(attributes, "serde").remove("rename").unwrap_or_else(|| name.unraw().to_string())
}

/// The `key = "value"` pairs in the attributes of one name.
fn settings(attributes: &[Attribute], name: &str) -> BTreeMap<String, String> {
    let parse = syn::punctuated::Punctuated::<Meta, Token![,]>::parse_terminated;
    let lists = attributes.iter().filter(|it| it.path().is_ident(name)).filter_map(|it| it.parse_args_with(parse).ok());
    let pair = |meta: Meta| {
        let pair = meta.require_name_value().ok()?;
        let Expr::Lit(ExprLit { lit: Lit::Str(value), .. }) = &pair.value else { return None };
        Some((pair.path.get_ident()?.to_string(), value.value()))
    };
    lists.flatten().filter_map(pair).collect()
}
