//! Reads the entries of a kustomization's lists, which the settings of the built-in plugins share.

use super::{
    Chart, DataGenerator, DataKind, FieldOptions, Fields, GeneratorOptions, Identity, Image, Labels, Patch,
    Replacement, ReplacementSource, ReplacementTarget, Replicas, Selector, Text, Var,
};
use crate::project::kustomize::{fields::FieldSpec, id::Id};

impl Selector {
    pub fn decode(fields: Fields<'_>) -> Option<Selector> {
        let fields = fields.only("a target", "group version kind name namespace labelSelector annotationSelector");
        fields.is_present().then(|| Selector {
            labels: fields.text("labelSelector"),
            annotations: fields.text("annotationSelector"),
            ..Selector::decode_id(fields)
        })
    }

    /// For the near miss of a patch that names its target itself.
    pub fn exactly(id: &Id) -> Selector {
        let [group, version, kind, name, namespace] =
            [&id.of.group, &id.of.version, &id.of.kind, &id.name, id.effective_namespace()].map(|part| Text {
                text: regex::escape(part).replace("\\-", "-").replace("\\.", ".").into(),
                ..Text::default()
            });
        Selector { group, version, kind, name, namespace, ..Selector::default() }
    }

    fn decode_id(fields: Fields<'_>) -> Selector {
        let [group, version, kind, name, namespace] =
            ["group", "version", "kind", "name", "namespace"].map(|key| fields.text(key));
        Selector { place: fields.place, group, version, kind, name, namespace, ..Selector::default() }
    }
}

impl Patch {
    pub fn decode(fields: Fields<'_>) -> Patch {
        let fields = fields.only("a patch", "path patch target options");
        let options = fields.map("options").only("`options`", "allowNameChange allowKindChange");
        Patch {
            place: fields.place,
            path: fields.text("path"),
            body: fields.text("patch"),
            target: Selector::decode(fields.map("target")),
            may_change: Identity { name: options.flag("allowNameChange"), kind: options.flag("allowKindChange") },
        }
    }
}

impl Labels {
    pub fn decode(fields: Fields<'_>) -> Labels {
        let known = "pairs includeSelectors includeTemplates includeVolumeClaimTemplates fields";
        Labels {
            pairs: fields.only("an entry of `labels`", known).pairs("pairs"),
            in_selectors: fields.flag("includeSelectors"),
            in_templates: fields.flag("includeTemplates"),
            in_claim_templates: fields.flag("includeVolumeClaimTemplates"),
            fields: fields.each("fields", FieldSpec::decode),
        }
    }
}

impl Image {
    pub fn decode(fields: Fields<'_>) -> Image {
        let fields = fields.only("an entry of `images`", "name newName newTag tagSuffix digest");
        let [name, new_name, new_tag, tag_suffix, digest] =
            ["name", "newName", "newTag", "tagSuffix", "digest"].map(|key| fields.text(key));
        Image { name, new_name, new_tag, tag_suffix, digest }
    }
}

impl Replicas {
    pub fn decode(fields: Fields<'_>) -> Replicas {
        let fields = fields.only("an entry of `replicas`", "name count");
        let count_place = fields.get("count").map_or(fields.place, |count| count.place);
        Replicas { name: fields.text("name"), count: fields.integer("count"), count_place }
    }
}

impl GeneratorOptions {
    pub fn decode(fields: Fields<'_>) -> GeneratorOptions {
        let fields = fields.only("the options of a generator", "labels annotations disableNameSuffixHash immutable");
        GeneratorOptions {
            labels: fields.pairs("labels"),
            annotations: fields.pairs("annotations"),
            has_no_hash: fields.flag("disableNameSuffixHash"),
            is_immutable: fields.flag("immutable"),
        }
    }
}

impl DataGenerator {
    pub fn decode(fields: Fields<'_>, kind: DataKind) -> DataGenerator {
        let known = match kind {
            DataKind::ConfigMap => "name namespace behavior literals files envs env options",
            DataKind::Secret => "name namespace behavior literals files envs env options type",
        };
        let mut envs = fields.only("a generator", known).texts("envs");
        envs.extend(Some(fields.text("env")).filter(|env| !env.is_empty()));
        DataGenerator {
            place: fields.place,
            kind,
            name: fields.text("name"),
            namespace: fields.text("namespace"),
            behavior: fields.text("behavior"),
            secret_type: fields.text("type"),
            envs,
            literals: fields.texts("literals"),
            files: fields.texts("files"),
            options: GeneratorOptions::decode(fields.map("options")),
        }
    }

    /// With the kustomization's `generatorOptions`. Its own come later, so they win.
    pub(super) fn under(mut self, shared: &GeneratorOptions) -> DataGenerator {
        self.options.labels.splice(..0, shared.labels.iter().cloned());
        self.options.annotations.splice(..0, shared.annotations.iter().cloned());
        self.options.has_no_hash |= shared.has_no_hash;
        self.options.is_immutable |= shared.is_immutable;
        self
    }
}

impl Chart {
    pub fn decode(fields: Fields<'_>) -> Chart {
        let known = "name version repo releaseName namespace additionalValuesFiles valuesFile valuesInline valuesMerge \
            includeCRDs skipHooks apiVersions kubeVersion nameTemplate skipTests debug devel";
        let fields = fields.only("an entry of `helmCharts`", known);
        let [has_crds, skips_hooks, skips_tests] =
            ["includeCRDs", "skipHooks", "skipTests"].map(|key| fields.flag(key));
        Chart {
            place: fields.place,
            home: fields.text("chartHome"),
            name: fields.text("name"),
            version: fields.text("version"),
            repository: fields.text("repo"),
            release: fields.text("releaseName"),
            name_template: fields.text("nameTemplate"),
            namespace: fields.text("namespace"),
            values_file: fields.text("valuesFile"),
            more_values_files: fields.texts("additionalValuesFiles"),
            values: fields.get("valuesInline").filter(|_| fields.map("valuesInline").is_present()).cloned(),
            values_merge: fields.text("valuesMerge"),
            contents: crate::project::helm::Contents { has_crds, skips_hooks, skips_tests, skips_schema: false },
            api_versions: fields.texts("apiVersions"),
            kube_version: fields.text("kubeVersion"),
        }
    }

    pub(super) fn decode_deprecated(fields: Fields<'_>) -> Chart {
        let known = "chartName chartVersion chartRepoUrl chartHome chartRepoName helmBin helmHome values valuesLocal \
            valuesMerge releaseName releaseNamespace extraArgs";
        Chart {
            place: fields.only("an entry of `helmChartInflationGenerator`", known).place,
            home: fields.text("chartHome"),
            name: fields.text("chartName"),
            version: fields.text("chartVersion"),
            repository: fields.text("chartRepoUrl"),
            release: fields.text("releaseName"),
            values_file: fields.text("values"),
            values: fields.get("valuesLocal").filter(|_| fields.map("valuesLocal").is_present()).cloned(),
            values_merge: fields.text("valuesMerge"),
            ..Chart::default()
        }
    }
}

impl Replacement {
    pub fn decode(fields: Fields<'_>) -> Replacement {
        let fields = fields.only("a replacement", "path source sourceValue targets");
        let source = fields.map("source").only("a source", "group version kind name namespace fieldPath options");
        let target = |it: Fields<'_>| ReplacementTarget {
            place: it.only("a replacement's target", "select reject fieldPaths options").place,
            select: Selector::decode(it.map("select")),
            reject: it.each("reject", Selector::decode).into_iter().flatten().collect(),
            fields: it.texts("fieldPaths"),
            options: FieldOptions::decode(it.map("options")),
        };
        Replacement {
            place: fields.place,
            path: fields.text("path"),
            source: source.is_present().then(|| ReplacementSource {
                object: Selector::decode_id(source),
                field: source.text("fieldPath"),
                options: FieldOptions::decode(source.map("options")),
            }),
            value: fields.get("sourceValue").map(|_| fields.text("sourceValue")),
            targets: fields.get("targets").map(|_| fields.each("targets", target)),
        }
    }
}

impl FieldOptions {
    fn decode(fields: Fields<'_>) -> FieldOptions {
        let fields = fields.only("`options`", "delimiter index encoding create");
        FieldOptions {
            delimiter: fields.text("delimiter"),
            index: fields.integer("index"),
            creates: fields.flag("create"),
        }
    }
}

impl Var {
    pub(super) fn decode(fields: Fields<'_>) -> Var {
        let fields = fields.only("an entry of `vars`", "name objref fieldref");
        let reference = fields.map("objref").only("`objref`", "apiVersion group version kind name namespace");
        let (mut object, api_version) = (Selector::decode_id(reference), reference.text("apiVersion"));
        let part = |text: &str| Text { text: text.into(), place: api_version.place };
        match api_version.split_once('/') {
            Some((group, version)) => (object.group, object.version) = (part(group), part(version)),
            None => object.version = api_version.or(&object.version).clone(),
        }
        let field = fields.map("fieldref").only("`fieldref`", "fieldPath").text("fieldPath");
        Var { name: fields.text("name"), object, field }
    }
}
