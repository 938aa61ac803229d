//! What a source's `kustomize` block writes into its folder's kustomization.

use crate::{
    project::{
        Files,
        gitops::reading::{Fields, text_of},
        kustomize::{
            spec::{Decoder, Image, Kustomization, Labels, Manner, Patch, Replicas, Text},
            tree::Value,
        },
    },
    source::paths,
};

pub fn edited(written: &Kustomization, source: &Value, files: &Files) -> Kustomization {
    let (mut own, decoder) = (written.clone(), Decoder::new(Manner::Lenient));
    let Some(block) = source.at("kustomize") else { return own };
    let fields = decoder.fields(block);
    for (key, text) in
        [("namespace", &mut own.namespace), ("namePrefix", &mut own.name_prefix), ("nameSuffix", &mut own.name_suffix)]
    {
        *text = block.text_at(key).or(text).clone();
    }
    for image in block.items_at("images").iter().map(image) {
        own.images.retain(|it| it.name.text != image.name.text);
        own.images.push(image);
    }
    for entry in block.items_at("replicas") {
        let (name, count) = (entry.text_at("name"), entry.text_at("count"));
        own.replicas.retain(|it| it.name.text != name.text);
        own.replicas.extend(count.parse().ok().map(|number| Replicas {
            name,
            count: number,
            count_place: count.place,
        }));
    }
    // A value may name a variable of the build's environment.
    let known = |(key, value): (Text, Text)| match value.contains('$') {
        true => (key, text_of(&Value::unknown(value.place))),
        false => (key, value),
    };
    let pairs: Vec<_> = fields.pairs("commonLabels").into_iter().map(known).collect();
    if block.is_on("labelWithoutSelector") {
        own.labels.push(Labels { pairs, in_templates: block.is_on("labelIncludeTemplates"), ..Labels::default() });
    } else {
        own.common_labels.extend(pairs);
    }
    own.common_annotations.extend(fields.pairs("commonAnnotations"));
    own.patches.extend(fields.each("patches", Patch::decode));
    let is_there =
        |it: &Text| !block.is_on("ignoreMissingComponents") || files.is_folder(&paths::join(written.folder(), &**it));
    own.components.extend(block.items_at("components").iter().map(text_of).filter(is_there));
    own
}

/// From `[NAME=]IMAGE[:TAG][@DIGEST]`.
fn image(entry: &Value) -> Image {
    let text = |text: &str| Text { text: text.into(), place: entry.place };
    let (old, new) = entry.text().split_once('=').map_or((None, entry.text()), |(old, new)| (Some(old), new));
    let (rest, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((rest, ""));
    let new_name = text(if old.is_some() && name != "*" { name } else { "" });
    Image { name: text(old.unwrap_or(name)), new_name, new_tag: text(tag), digest: text(digest), ..Image::default() }
}
