//! Reads the declarations of a `@kubernetes-models` package: one file for each type, and one line for each field.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::Result;

use super::{
    format::Shape,
    model::{Model, Root, Type},
};

/// The text of each declaration from its name on, by the name that other files import it under.
type Declarations = BTreeMap<String, String>;

pub fn read(folder: &Path) -> Result<Model> {
    let mut declarations = Declarations::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.to_string_lossy().ends_with(".d.ts") {
            declarations.extend(declaration(&fs::read_to_string(path)?));
        }
    }
    let mut model = Model::default();
    for (name, text) in &declarations {
        let declared = match text.split_once(" = ").filter(|(head, _)| !head.contains('{')) {
            Some((_, alias)) => convert(alias.split(';').next().unwrap_or_default(), &declarations),
            None => interface(text, &declarations).into(),
        };
        model.types.insert(name.clone(), declared);
        let literal = |wanted| members(text).find(|(name, _)| *name == wanted).and_then(|(_, it)| unquoted(it));
        if let Some((api_version, kind)) = literal("apiVersion").zip(literal("kind"))
            && !kind.ends_with("List")
        {
            let root = Shape { open: false, ..interface(text, &declarations) }.into();
            model.kinds.push(Root { api_version: api_version.into(), kind: kind.into(), root });
        }
    }
    Ok(model)
}

fn declaration(file: &str) -> Option<(String, String)> {
    let (_, exported) = file.split_once("export type { ")?.1.split_once(" as ")?;
    let (_, text) = file.split_once("export interface ").or_else(|| file.split_once("export type I"))?;
    Some((exported.split([',', ' ']).next()?.into(), text.split("\nexport ").next()?.into()))
}

fn interface(text: &str, declarations: &Declarations) -> Shape<Type> {
    let mut shape = Shape::default();
    let bases = text.lines().next().and_then(|head| head.split_once(" extends ")).map_or("", |(_, bases)| bases);
    for base in bases.split([',', ' ', '{']).filter(|base| !base.is_empty()) {
        // The fields of a base in another package are not known.
        let base = declarations.get(base).map(|base| interface(base, declarations));
        shape.open |= base.as_ref().is_none_or(|base| base.open);
        shape.fields.extend(base.into_iter().flat_map(|base| base.fields));
    }
    shape.fields.extend(members(text).map(|(name, written)| (name.into(), convert(written, declarations))));
    shape
}

/// The name and type in each line such as `    "name"?: string;`. A type that goes on over more lines is cut short.
fn members(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        let (name, rest) = line.strip_prefix("    \"")?.split_once('"')?;
        Some((name, rest.split_once(": ")?.1.trim_end_matches(';')))
    })
}

fn convert(written: &str, declarations: &Declarations) -> Type {
    if let Some(items) = written.strip_prefix("Array<").and_then(|rest| rest.strip_suffix('>')) {
        Type::list(convert(items, declarations))
    } else if let Some(choices) = written.split(" | ").map(unquoted).collect::<Option<Vec<_>>>() {
        Type::choices(choices.into_iter().map(String::from))
    } else if declarations.contains_key(written) {
        Type::Named(written.into())
    } else {
        Type::any()
    }
}

fn unquoted(written: &str) -> Option<&str> {
    written.strip_prefix('"')?.strip_suffix('"')
}
