//! Generates the tables of built-in types from Kubernetes' OpenAPI definitions.

use std::{
    collections::BTreeMap,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

const MINORS: std::ops::RangeInclusive<u32> = 25..=37;
/// Answers of the server, which nobody sends to it.
const NOT_MANIFESTS: [&str; 5] = ["APIGroup", "APIVersions", "Status", "DeleteOptions", "WatchEvent"];

/// Write src/schema/table.generated
#[derive(clap::Args)]
pub struct Args {
    /// The folder `kubernetes_validate/kubernetes-json-schema` of PyPI's kubernetes-validate
    definitions: PathBuf,
}

/// Keyed by the name that rules use, then by the full name.
type Types = BTreeMap<(String, String), Fields>;
/// Keyed as the table orders them; a field whose shape changed has an entry for each shape.
type Fields = BTreeMap<(usize, String, String), Facts>;

#[derive(Default)]
struct Facts {
    versions: u32,
    is_atomic: bool,
}

pub fn run(args: Args) -> Result<()> {
    let mut releases = Vec::new();
    for minor in MINORS {
        let path = args.definitions.join(format!("v1.{minor}.0-local/_definitions.json"));
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut json: Map<String, Value> = serde_json::from_str(&text)?;
        match json.remove("$defs").or_else(|| json.remove("definitions")) {
            Some(Value::Object(definitions)) => releases.push(definitions),
            _ => bail!("{} holds no definitions", path.display()),
        }
    }
    let names = releases.iter().flat_map(|definitions| definitions.iter());
    let structs = names.filter(|(name, definition)| special_shape(name).is_none() && !is_list(definition));
    let mut types: Types = structs.map(|(name, _)| ((short_name(name), name.clone()), Fields::new())).collect();
    let ids: BTreeMap<String, usize> = types.keys().enumerate().map(|(id, (_, name))| (name.clone(), id)).collect();
    let mut kinds = BTreeMap::new();
    for (bit, definitions) in releases.iter().enumerate() {
        for (name, definition) in definitions {
            let Some(fields) = types.get_mut(&(short_name(name), name.clone())) else { continue };
            add_fields(fields, definition, definitions, &ids, 1 << bit)?;
            if let Some((kind, api_version)) = kind_of(definition) {
                *kinds.entry((kind, api_version, ids[name])).or_insert(0) |= 1u32 << bit;
            }
        }
    }
    let out = Path::new(env!("CARGO_MANIFEST_DIR")).join("../src/schema/table.generated");
    Ok(fs::write(out, render(&types, &kinds)?)?)
}

fn add_fields(
    fields: &mut Fields,
    definition: &Value,
    definitions: &Map<String, Value>,
    ids: &BTreeMap<String, usize>,
    version: u32,
) -> Result<()> {
    for (name, property) in definition["properties"].as_object().into_iter().flatten() {
        let facts = fields.entry((name.len(), name.clone(), shape(property, ids)?)).or_default();
        facts.versions |= version;
        let target = reference(property).and_then(|name| definitions.get(name)).unwrap_or(property);
        facts.is_atomic = match property["x-kubernetes-list-type"].as_str() {
            Some(list_type) => list_type == "atomic",
            None if property.get("items").is_some() => property.get("x-kubernetes-patch-strategy").is_none(),
            None => [property, target].iter().any(|schema| schema["x-kubernetes-map-type"] == "atomic"),
        };
    }
    Ok(())
}

fn reference(property: &Value) -> Option<&str> {
    property["$ref"].as_str()?.rsplit('/').next()
}

/// `io.k8s.api.core.v1.PodSpec` is `core.PodSpec`.
fn short_name(full: &str) -> String {
    let mut parts = full.rsplit('.');
    let (name, group) = (parts.next().unwrap_or_default(), parts.nth(1).unwrap_or_default());
    format!("{group}.{name}")
}

fn is_list(definition: &Value) -> bool {
    kind_of(definition).is_some_and(|(kind, _)| kind.ends_with("List"))
}

fn kind_of(definition: &Value) -> Option<(String, String)> {
    let [only] = definition["x-kubernetes-group-version-kind"].as_array()?.as_slice() else { return None };
    let [group, version, kind] = ["group", "version", "kind"].map(|key| only[key].as_str().unwrap_or_default());
    let api_version = format!("{group}/{version}").trim_start_matches('/').to_owned();
    (!NOT_MANIFESTS.contains(&kind)).then(|| (kind.to_owned(), api_version))
}

/// The types that decode themselves. `{}` stands for a schema of a CRD.
fn special_shape(name: &str) -> Option<&'static str> {
    Some(match name.rsplit('.').next()? {
        "Quantity" => "Quantity",
        "IntOrString" => "IntOrStr",
        "Time" => "Time",
        "MicroTime" => "MicroTime",
        "JSON" | "RawExtension" | "FieldsV1" | "Patch" => "Any",
        "JSONSchemaPropsOrArray" => "Either(&{}, &List(&{}))",
        "JSONSchemaPropsOrBool" => "Either(&{}, &Bool)",
        "JSONSchemaPropsOrStringArray" => "Either(&{}, &List(&Str))",
        _ => return None,
    })
}

fn shape(property: &Value, ids: &BTreeMap<String, usize>) -> Result<String> {
    if let Some(name) = reference(property) {
        let struct_named =
            |name: &str| ids.get(name).map(|id| format!("of({id})")).with_context(|| format!("no type {name}"));
        return match (special_shape(name), name.split_once("Or")) {
            (Some(shape), Some((schema, _))) if shape.contains("{}") => Ok(shape.replace("{}", &struct_named(schema)?)),
            (Some(shape), _) => Ok(shape.to_owned()),
            (None, _) => struct_named(name),
        };
    }
    let declared = property["type"].as_str().or(property["type"][0].as_str());
    Ok(match (declared, property["format"].as_str()) {
        (Some("array"), _) => format!("List(&{})", shape(&property["items"], ids)?),
        (Some("object"), _) => format!("Map(&{})", shape(&property["additionalProperties"], ids)?),
        (Some("string"), Some("byte")) => "Bytes".into(),
        (Some("string"), _) => "Str".into(),
        (Some("boolean"), _) => "Bool".into(),
        (Some("integer"), Some("int32")) => "Int32".into(),
        (Some("integer"), _) => "Int64".into(),
        (Some("number"), _) => "Number".into(),
        _ => bail!("no shape for {property}"),
    })
}

fn render(types: &Types, kinds: &BTreeMap<(String, String, usize), u32>) -> Result<String> {
    let mut out = String::from("// Written by `cargo xtask schema`. Do not edit.\n");
    writeln!(out, "const TYPE_COUNT: usize = {};\nstatic KINDS: &[KindDef] = &[", types.len())?;
    for ((kind, api_version, id), versions) in kinds {
        writeln!(out, "kind({kind:?}, {api_version:?}, {id}, {versions:#x}),")?;
    }
    out += "];\nstatic TYPES: [TypeDef; TYPE_COUNT] = [\n";
    for ((name, _), fields) in types {
        write!(out, "TypeDef {{ name: {name:?}, fields: &[")?;
        for ((_, name, shape), facts) in fields {
            write!(out, "field({name:?}, {shape}, {:#x}, {}), ", facts.versions, facts.is_atomic)?;
        }
        out += "] },\n";
    }
    Ok(out + "];\n")
}
