//! What Kustomizations and HelmReleases both do: patches and images, their own labels, and the choice of a cluster.

use smol_str::SmolStr;

use crate::project::{
    gitops::{
        inventory::Entry,
        reading::{Fields, either},
    },
    kustomize::{
        Assembly,
        spec::{Decoder, Image, Kustomization, Manner, Patch},
        tree::{Entry as Field, Value},
    },
};

/// Writes the `patches` and `images` of `spec` into a kustomization.
pub fn add_changes(kustomization: &mut Kustomization, spec: &Value) {
    let decoder = Decoder::new(Manner::Lenient);
    let fields = decoder.fields(spec);
    kustomization.patches.extend(fields.each("patches", Patch::decode));
    for image in fields.each("images", Image::decode) {
        let Some(own) = kustomization.images.iter_mut().find(|own| own.name.text == image.name.text) else {
            kustomization.images.push(image);
            continue;
        };
        own.new_name = image.new_name.or(&own.new_name).clone();
        if !image.new_tag.is_empty() || !image.digest.is_empty() {
            (own.new_tag, own.digest) = (image.new_tag, image.digest);
        }
    }
}

/// The labels that name the owner, and its `commonMetadata`. `owner` is the whole object.
pub fn add_metadata(assembly: &mut Assembly, owner: &Value) {
    let group = owner.text_of("apiVersion").split('/').next().unwrap_or_default();
    let own = ["name", "namespace"].into_iter().filter_map(|key| {
        let value = owner.at("metadata")?.at(key)?;
        Some(("labels", Field::new(format!("{group}/{key}"), value.place, Value::string(value.text(), value.place))))
    });
    let common = ["labels", "annotations"].into_iter().flat_map(|map| {
        let entries = owner.at("spec.commonMetadata").map_or(&[][..], |it| it.entries_at(map));
        entries.iter().map(move |entry| (map, entry.clone()))
    });
    let marks: Vec<(&str, Field)> = own.chain(common).collect();
    for object in &mut assembly.objects {
        marks.iter().for_each(|(map, entry)| object.mark(map, entry.clone()));
    }
}

pub fn destination(entry: &Entry) -> SmolStr {
    let other = either(
        entry.root.str_at("spec.kubeConfig.secretRef.name"),
        entry.root.str_at("spec.kubeConfig.configMapRef.name"),
    );
    either(other, &entry.destination).into()
}
