//! `configMapGenerator` and `secretGenerator`. No message here shows a key or a value, since either may be secret.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::{
    project::kustomize::{
        Outcome,
        builder::{Attempt, Builder, Reach},
        fault,
        objects::{History, Object},
        spec::{DataGenerator, DataKind, Text},
        tree::{Entry, Shape, Tag, Value},
    },
    source::{Place, Span},
};

/// Each key with where it is set, and its value.
type Content = BTreeMap<String, (Place, Vec<u8>)>;

pub fn generate(builder: &mut Builder<'_>, generator: &DataGenerator) -> Outcome<Object> {
    if generator.name.is_empty() {
        return Err(fault(generator.place, "a generator needs a `name`").into());
    }
    let (mut content, mut is_whole) = (Content::new(), true);
    for path in &generator.envs {
        is_whole &=
            builder.attempt(Reach::Nothing, |builder| add_env_file(builder, path, generator.kind, &mut content));
    }
    for literal in &generator.literals {
        is_whole &= builder.attempt(Reach::Nothing, |_| Ok(add_literal(literal, &mut content)?));
    }
    for entry in &generator.files {
        is_whole &= builder.attempt(Reach::Nothing, |builder| add_file(builder, entry, &mut content));
    }
    let mut object = Object::new(root(generator, content), generator.place, &builder.assembly.types);
    let options = &generator.options;
    for (map, pairs) in [("labels", &options.labels), ("annotations", &options.annotations)] {
        pairs.iter().for_each(|(key, value)| object.mark(map, Entry::new(&**key, key.place, value.to_quoted_value())));
    }
    object.history = History { is_generated: true, needs_hash: !options.has_no_hash, ..History::default() };
    Ok(Object { is_incomplete: !is_whole, ..object })
}

fn add(content: &mut Content, key: &str, place: Place, value: &[u8]) -> Outcome<()> {
    match content.insert(key.into(), (place, value.into())) {
        None => Ok(()),
        Some((first, _)) => {
            let finding = fault(place, "this sets a key that the generator has already").with_help("keep one");
            Err(if first == place { finding } else { finding.with_related(first, "it is set here first") }.into())
        }
    }
}

fn add_literal(literal: &Text, content: &mut Content) -> Outcome<()> {
    let pair = literal.split_once('=').filter(|(key, _)| !key.is_empty());
    let (key, value) = pair.ok_or_else(|| fault(literal.place, "a literal must be `KEY=VALUE`"))?;
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    add(content, key, literal.place, unquoted.unwrap_or(value).as_bytes())
}

fn add_file(builder: &mut Builder<'_>, entry: &Text, content: &mut Content) -> Attempt<()> {
    let (key, path) = entry.split_once('=').unwrap_or((entry.rsplit('/').next().unwrap_or_default(), entry));
    if key.is_empty() || path.is_empty() || path.contains('=') {
        return Err(fault(entry.place, "an entry of `files` must be `PATH` or `KEY=PATH`").into());
    }
    let (_, bytes) = builder.read_bytes(&Text { text: path.into(), place: entry.place })?;
    Ok(add(content, key, entry.place, &bytes)?)
}

fn add_env_file(builder: &mut Builder<'_>, path: &Text, kind: DataKind, content: &mut Content) -> Attempt<()> {
    /// Kustomize stops reading at a longer line, without a word.
    const LONGEST_LINE: usize = 65_535;
    let (file, bytes) = builder.read_bytes(path)?;
    let text = str::from_utf8(&bytes).map_err(|_| fault(path.place, "Kustomize reads an env file only as UTF-8"))?;
    let mut end = 0;
    for line in text.trim_start_matches('\u{feff}').split('\n').take_while(|line| line.len() <= LONGEST_LINE) {
        let start = end + line.len() - line.trim_start().len();
        end += line.len() + 1;
        let line = line.strip_suffix('\r').unwrap_or(line).trim_start();
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        if !key.is_empty() && !key.starts_with('#') {
            // A report shows the line of a finding, which a Secret's file must not give away.
            let line = Place { file, span: Span::new(start, start + key.len()) };
            add(content, key, if kind == DataKind::Secret { path.place } else { line }, value.as_bytes())?;
        }
    }
    Ok(())
}

fn root(generator: &DataGenerator, content: Content) -> Value {
    let (place, is_secret) = (generator.place, generator.kind == DataKind::Secret);
    let field = |key, value: Value| Entry::new(key, value.place, value);
    let (mut data, mut binary) = (Vec::new(), Vec::new());
    for (key, (place, bytes)) in content {
        let (list, text) = match String::from_utf8(bytes) {
            Ok(text) if !is_secret => (&mut data, text),
            Ok(text) => (&mut data, base64(text.as_bytes())),
            Err(other) => (if is_secret { &mut data } else { &mut binary }, base64(other.as_bytes())),
        };
        list.push(Entry::new(key, place, Value::string(text, place)));
    }
    let mut metadata = vec![field("name", generator.name.to_value())];
    metadata.extend((!generator.namespace.is_empty()).then(|| field("namespace", generator.namespace.to_value())));
    let mut root = Value::empty(Shape::Map, place);
    root.insert(field("apiVersion", Value::string("v1", place)));
    root.insert(field("kind", Value::string(if is_secret { "Secret" } else { "ConfigMap" }, place)));
    root.insert(field("metadata", Value::map(metadata, place)));
    if is_secret {
        let opaque = Text { text: "Opaque".into(), place };
        root.insert(field("type", generator.secret_type.or(&opaque).to_value()));
    }
    for (key, entries) in [("data", data), ("binaryData", binary)] {
        if !entries.is_empty() || is_secret && key == "data" {
            root.insert(field(key, Value::map(entries, place)));
        }
    }
    if generator.options.is_immutable {
        root.insert(field("immutable", Value::scalar("true", Tag::Bool, place)));
    }
    root
}

/// A text that fills a line or more is broken into lines.
fn base64(bytes: &[u8]) -> String {
    const LINE: usize = 70;
    let text = STANDARD.encode(bytes);
    if text.len() < LINE {
        return text;
    }
    (0..text.len()).step_by(LINE).flat_map(|start| [&text[start..text.len().min(start + LINE)], "\n"]).collect()
}
