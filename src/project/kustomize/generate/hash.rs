//! The hash of its content that a generated object gets after its name.

use serde_json::{Map, Value as Json};
use sha2::{Digest, Sha256};

use crate::project::kustomize::{
    Outcome,
    builder::{Assembly, Attempt},
    objects::Object,
    tree::{Shape, Style, Value},
};

pub fn add_hashes(assembly: &mut Assembly) -> Attempt<()> {
    assembly.edit_each(|object| {
        if object.history.needs_hash {
            let name = format!("{}-{}", object.id.name, hash(object)?);
            object.remember_id();
            if let Some(field) = object.metadata_mut().and_then(|metadata| metadata.get_mut("name")) {
                *field = field.respelled(name);
            }
        }
        Ok(())
    })
}

fn hash(object: &Object) -> Outcome<String> {
    /// Hexadecimal digits, with others in the place of those that could spell a word.
    const DIGITS: &[u8; 16] = b"gh2k456789mbcdtf";
    let field = |key| match object.root.get(key) {
        Some(value) if value.shape() != Shape::Scalar => value.to_json(Style::Block),
        scalar => Ok(scalar.map_or("", Value::spelling).into()),
    };
    let is_secret = object.id.of.kind == "Secret";
    let extra = if is_secret { "stringData" } else { "binaryData" };
    // The name is hashed as empty.
    let mut content = vec![("data", field("data")?), ("kind", object.id.of.kind.as_str().into()), ("name", "".into())];
    content.extend(Some((extra, field(extra)?)).filter(|(_, value)| value.is_object()));
    content.extend(Some(("type", field("type")?)).filter(|_| is_secret));
    content.sort_by_key(|(key, _)| *key);
    let json = Json::Object(content.into_iter().map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>());
    let digest = Sha256::digest(as_go_writes(&json.to_string()));
    Ok(digest[..5]
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|it| char::from(DIGITS[usize::from(it)]))
        .collect())
}

/// Go's JSON also escapes what means something in HTML or JavaScript.
pub fn as_go_writes(json: &str) -> String {
    let signs = ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().filter(|sign| json.contains(*sign));
    signs.fold(json.to_owned(), |text, sign| text.replace(sign, &format!("\\u{:04x}", u32::from(sign))))
}
