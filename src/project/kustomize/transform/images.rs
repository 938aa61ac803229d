//! `images`.

use crate::{
    diagnostic::{Finding, Quoted, Rule, nearest},
    project::{
        kustomize::{
            Outcome,
            builder::{Assembly, Attempt},
            fault,
            fields::FieldSpec,
            objects::{Object, Pattern},
            spec::Image,
            tree::{Edited, Shape, Value},
        },
        placeholder::{self, Syntax},
    },
};

/// What may follow the name for an entry to apply.
const ENDING: &str = "(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$";

pub fn set_image(assembly: &mut Assembly, image: &Image, specs: &[FieldSpec]) -> Attempt<()> {
    let pattern = Pattern::new(&image.name, |name| format!("^{name}{ENDING}"))
        .ok_or_else(|| fault(image.name.place, format!("{} is not a regular expression", Quoted(&image.name))))?;
    let mut count = 0;
    let mut update = |old: &Value| {
        old.expect(Shape::Scalar)?;
        let text = old.spelling();
        let is_it = pattern.matches(text, |length, is_at| is_at(0) && text.get(length..).is_some_and(is_ending));
        count += usize::from(is_it);
        Ok(is_it.then(|| updated(old, image)))
    };
    assembly.edit_each(|object| {
        if object.id.of.kind == "CustomResourceDefinition" {
            return Ok(());
        }
        // Kustomize does both, so that a `tagSuffix` is added twice where both find the image.
        if let Some(root) = in_containers(&object.root, &mut update)? {
            object.root = root;
        }
        object.edit(specs, None, &mut update)
    })?;
    if !placeholder::is_in(&image.name, Syntax::Any) {
        assembly.note_aim(image.name.place, count, |objects| unmatched(image, objects));
    }
    Ok(())
}

fn is_ending(text: &str) -> bool {
    let is_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.{}-".contains(&byte));
    let (tag, digest) = text.split_once("@sha256:").unwrap_or((text, ""));
    (tag.is_empty() || tag.strip_prefix(':').is_some_and(is_word)) && is_word(digest)
}

/// The `image` of each item of any list of containers, wherever it is.
fn in_containers(value: &Value, update: &mut dyn FnMut(&Value) -> Outcome<Edited>) -> Outcome<Edited> {
    value.with_children(|key, child| {
        if child.tag().is_some() {
            return Ok(None);
        }
        let inner = in_containers(child, update)?;
        if !matches!(key, "containers" | "initContainers") || child.shape() != Shape::List {
            return Ok(inner);
        }
        let updated = inner.as_ref().unwrap_or(child).with_children(|_, container| {
            container.expect(Shape::Map)?;
            container.with_children(|key, image| if key == "image" { update(image) } else { Ok(None) })
        })?;
        Ok(updated.or(inner))
    })
}

/// The name, the tag and the digest. A colon before the first slash belongs to the registry's port.
fn split(image: &str) -> (&str, &str, &str) {
    let start = image.find('/').unwrap_or(0);
    let cut = |text, sign| match str::find(str::get(text, start..).unwrap_or_default(), sign) {
        Some(at) => (&text[..start + at], &text[start + at + 1..]),
        None => (text, ""),
    };
    let (rest, digest) = cut(image, '@');
    let (name, tag) = cut(rest, ':');
    (name, tag, digest)
}

fn updated(old: &Value, image: &Image) -> Value {
    let (name, tag, digest) = split(old.spelling());
    let name = if image.new_name.is_empty() { name } else { &image.new_name };
    let (tag, digest) = match (&*image.new_tag, &*image.digest, &*image.tag_suffix) {
        ("", "", "") => (tag.to_owned(), digest),
        ("", "", suffix) => (format!("{tag}{suffix}"), ""),
        (tag, digest, _) => (tag.to_owned(), digest),
    };
    let sign = |sign, part: &str| if part.is_empty() { "" } else { sign };
    let setter = image.new_tag.or(&image.digest).or(&image.new_name).or(&image.tag_suffix);
    let new = old.respelled([name, sign(":", &tag), &tag, sign("@", digest), digest].concat());
    Value { place: if setter.is_empty() { old.place } else { setter.place }, ..new }
}

fn unmatched(image: &Image, objects: &[Object]) -> Finding {
    let mut used: Vec<Value> = Vec::new();
    for object in objects {
        _ = in_containers(&object.root, &mut |image| {
            used.extend((!image.is_secret).then(|| image.clone()));
            Ok(None)
        });
    }
    let wanted = split(&image.name).0;
    let last_part = |name: &str| name.rsplit('/').next().unwrap_or_default().to_owned();
    let misspelt = nearest(wanted, used.iter().map(|it| split(it.text()).0));
    let is_near = |found: &str| misspelt.map_or_else(|| last_part(found) == last_part(wanted), |name| name == found);
    let message = format!("no container has the image {}, so this entry does nothing", Quoted(&image.name));
    let finding = Finding::new(Rule::UnmatchedTarget, image.name.place, message);
    match used.iter().find(|it| is_near(split(it.text()).0)) {
        Some(near) => {
            let (name, help) =
                (split(near.text()).0, "Kustomize does not match this image's tag or digest: use a patch");
            let help = if name == &*image.name { help.into() } else { format!("did you mean {}?", Quoted(name)) };
            finding.with_help(help).with_related(near.place, "the nearest image")
        }
        None => finding.with_help("write the image's name as the resources have it, or remove the entry"),
    }
}
