//! `generators`, `transformers` and `validators`. The built-in ones are run; any other is a program, and so a gap.

use std::sync::Arc;

use crate::{
    diagnostic::Quoted,
    project::kustomize::{
        Outcome,
        builder::{Assembly, Attempt, Blocked, Builder, Reach, Wanted},
        fault,
        fields::FieldSpec,
        generate::{absorb, add_hashes, generate, inflate},
        objects::{Maker, Object},
        patch,
        spec::{Chart, DataGenerator, DataKind, Fields, Image, Manner, Patch, Replacement, Replicas, Selector, Text},
        transform::{self, Affix, NamespaceOptions, Subjects},
        tree::{Entry, Style, Value},
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Generator,
    Transformer,
    Validator,
}

impl Purpose {
    pub fn reach(self) -> Reach {
        match self {
            Purpose::Generator => Reach::Supplies,
            Purpose::Transformer => Reach::Both,
            Purpose::Validator => Reach::Nothing,
        }
    }
}

/// Each of `settings` sets up one plugin.
pub(super) fn run(builder: &mut Builder<'_>, purpose: Purpose, settings: &[Object]) {
    for plugin in settings {
        let maker = plugin.history.maker.as_ref();
        let maker = maker.map(|maker| Arc::new(Maker { file: maker.file.clone(), plugin: Some(plugin.id.clone()) }));
        builder.attempt(purpose.reach(), |builder| match purpose {
            _ if plugin.root.text_of("apiVersion") != "builtin" => {
                // KSOPS cannot be run without its keys, but it fails on a file that is not there.
                if plugin.id.of.kind == "ksops" {
                    for file in read(builder, plugin, |it| it.texts("files"))? {
                        builder.file(&file, Wanted::File)?;
                    }
                }
                let place = plugin.root.get("kind").unwrap_or(&plugin.root).place;
                Err(Blocked::Gap(place, format!("the plugin {} is not run", Quoted(&plugin.id.of.kind))))
            }
            Purpose::Generator => generator(builder, plugin, maker),
            Purpose::Transformer => {
                transformer(builder, plugin)?;
                maker.iter().for_each(|maker| note_transformer(builder.assembly, maker));
                Ok(())
            }
            Purpose::Validator => validator(builder, plugin),
        });
    }
}

pub(super) fn add_generated(builder: &mut Builder<'_>, objects: Vec<Object>, maker: Option<Arc<Maker>>) -> Outcome<()> {
    objects.into_iter().try_for_each(|mut object| {
        object.history.maker.clone_from(&maker);
        absorb(builder.assembly, object, &Text::default())
    })
}

pub(super) fn note_transformer(assembly: &mut Assembly, maker: &Arc<Maker>) {
    for object in &mut assembly.objects {
        object.stringify("annotations");
        let history = &mut object.history;
        match history.maker {
            Some(_) => history.transformers.push(maker.clone()),
            None => history.maker = Some(maker.clone()),
        }
    }
}

fn read<T>(builder: &Builder<'_>, plugin: &Object, read: impl FnOnce(Fields<'_>) -> T) -> Attempt<T> {
    builder.decode(Manner::Lenient, |decoder| read(decoder.fields(&plugin.root)))
}

fn unknown(plugin: &Object, purpose: &str) -> Blocked {
    let place = plugin.root.get("kind").unwrap_or(&plugin.root).place;
    fault(place, format!("Kustomize has no built-in {purpose} {}", Quoted(&plugin.id.of.kind))).into()
}

fn generator(builder: &mut Builder<'_>, plugin: &Object, maker: Option<Arc<Maker>>) -> Attempt<()> {
    let kind = match &*plugin.id.of.kind {
        "ConfigMapGenerator" => DataKind::ConfigMap,
        "SecretGenerator" => DataKind::Secret,
        "HelmChartInflationGenerator" => {
            let objects = inflate(builder, &read(builder, plugin, Chart::decode)?, "")?;
            return Ok(add_generated(builder, objects, maker)?);
        }
        "IAMPolicyGenerator" => {
            let account = service_account(builder, plugin)?;
            return Ok(add_generated(builder, vec![account], maker)?);
        }
        _ => return Err(unknown(plugin, "generator")),
    };
    let settings = read(builder, plugin, |it| {
        let [name, namespace] = ["name", "namespace"].map(|key| it.text(key).or(&it.map("metadata").text(key)).clone());
        DataGenerator { name, namespace, envs: it.texts("envs"), ..DataGenerator::decode(it, kind) }
    })?;
    let mut object = generate(builder, &settings)?;
    object.history.maker = maker;
    Ok(absorb(builder.assembly, object, &settings.behavior)?)
}

/// A ServiceAccount that is tied to one of Google Cloud's.
fn service_account(builder: &Builder<'_>, plugin: &Object) -> Attempt<Object> {
    let [cloud, name, namespace, account, project] = read(builder, plugin, |it| {
        let (own, google) = (it.map("kubernetesService"), it.map("serviceAccount"));
        [it.text("cloud"), own.text("name"), own.text("namespace"), google.text("name"), google.text("projectId")]
    })?;
    if &*cloud != "gke" {
        return Err(fault(cloud.place, "`cloud` must be `gke`").into());
    }
    let place = plugin.root.place;
    let field = |key: &str, value: Value| Entry::new(key, value.place, value);
    let address = Value::string(format!("{}@{}.iam.gserviceaccount.com", account.text, project.text), account.place);
    let annotations = Value::map(vec![field("iam.gke.io/gcp-service-account", address)], place);
    let mut metadata = vec![field("name", name.to_value()), field("annotations", annotations)];
    metadata.extend((!namespace.is_empty()).then(|| field("namespace", namespace.to_value())));
    let (version, kind) = (Value::string("v1", place), Value::string("ServiceAccount", place));
    let root = vec![field("apiVersion", version), field("kind", kind), field("metadata", Value::map(metadata, place))];
    Ok(Object::new(Value::map(root, place), place, &builder.assembly.types))
}

fn transformer(builder: &mut Builder<'_>, plugin: &Object) -> Attempt<()> {
    let specs = read(builder, plugin, |it| it.get("fieldSpecs").map(|_| it.each("fieldSpecs", FieldSpec::decode)))?;
    let (has_specs, specs) = (specs.is_some(), &specs.unwrap_or_default());
    match &*plugin.id.of.kind {
        "AnnotationsTransformer" => {
            transform::add_pairs(builder.assembly, &read(builder, plugin, |it| it.pairs("annotations"))?, specs)
        }
        "LabelTransformer" => {
            transform::add_pairs(builder.assembly, &read(builder, plugin, |it| it.pairs("labels"))?, specs)
        }
        "HashTransformer" => add_hashes(builder.assembly),
        "ImageTagTransformer" => transform::set_image(
            builder.assembly,
            &read(builder, plugin, |it| Image::decode(it.map("imageTag")))?,
            specs,
        ),
        "ReplicaCountTransformer" => transform::set_replicas(
            builder.assembly,
            &read(builder, plugin, |it| Replicas::decode(it.map("replica")))?,
            specs,
        ),
        "NamespaceTransformer" => namespace(builder, plugin, specs),
        "PatchTransformer" => patch::apply_either(builder, &read(builder, plugin, Patch::decode)?),
        "PatchJson6902Transformer" => patch::apply_json(
            builder,
            &read(builder, plugin, |it| Patch { body: it.text("jsonOp"), ..Patch::decode(it) })?,
        ),
        "PatchStrategicMergeTransformer" => patch::apply_merges(
            builder,
            &read(builder, plugin, |it| [it.texts("paths"), vec![it.text("patches")]].concat())?,
        ),
        "ReplacementTransformer" => {
            transform::replace(builder, &read(builder, plugin, |it| it.each("replacements", Replacement::decode))?)
        }
        "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" if !has_specs => {
            Err(fault(plugin.root.place, "this transformer needs `fieldSpecs`").into())
        }
        kind @ ("PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer") => {
            let affixes = [(Affix::Prefix, "Prefix"), (Affix::Suffix, "Suffix")];
            affixes.into_iter().filter(|(_, key)| kind.contains(key)).try_for_each(|(affix, key)| {
                transform::add_affix(builder.assembly, affix, &read(builder, plugin, |it| it.text(key))?, specs)
            })
        }
        "ValueAddTransformer" => value(builder, plugin),
        _ => Err(unknown(plugin, "transformer")),
    }
}

fn namespace(builder: &mut Builder<'_>, plugin: &Object, specs: &[FieldSpec]) -> Attempt<()> {
    let (namespace, subjects, keeps_what_is_set) = read(builder, plugin, |it| {
        (it.map("metadata").text("namespace"), it.text("setRoleBindingSubjects"), it.flag("unsetOnly"))
    })?;
    let subjects = match &*subjects {
        "" | "defaultOnly" => Subjects::NamedDefault,
        "allServiceAccounts" => Subjects::ServiceAccounts,
        "none" => Subjects::None,
        _ => return Err(fault(subjects.place, "this must be `defaultOnly`, `allServiceAccounts` or `none`").into()),
    };
    if namespace.is_empty() {
        return Ok(());
    }
    transform::set_namespace(builder.assembly, &namespace, specs, NamespaceOptions { keeps_what_is_set, subjects })
}

fn value(builder: &mut Builder<'_>, plugin: &Object) -> Attempt<()> {
    let targets = |it: Fields<'_>| {
        it.each("targets", |it| {
            (Selector::decode(it.map("selector")), it.text("fieldPath"), it.integer("filePathPosition"))
        })
    };
    let (value, path, mut all) =
        read(builder, plugin, |it| (it.text("value"), it.text("targetFilePath"), targets(it)))?;
    if let Some(root) = if path.is_empty() { None } else { builder.read_settings(&path)? } {
        all.extend(builder.decode(Manner::Lenient, |decoder| targets(decoder.fields(&root)))?);
    }
    let folder = builder.folder().file_name().unwrap_or_default().to_string_lossy();
    let value = Text { text: if value.trim().is_empty() { &folder } else { value.trim() }.into(), place: value.place };
    if all.is_empty() || all.iter().any(|(_, field, position)| field.is_empty() || *position < 0) {
        return Err(
            fault(plugin.root.place, "this needs `targets`, each with a `fieldPath` and no negative position").into()
        );
    }
    all.into_iter().try_for_each(|(selector, field, position)| {
        transform::add_value(
            builder.assembly,
            &value,
            &selector.unwrap_or_default(),
            &field,
            position.unsigned_abs() as usize,
        )
    })
}

/// A transformer that must change nothing.
fn validator(builder: &mut Builder<'_>, plugin: &Object) -> Attempt<()> {
    let contents = |builder: &Builder<'_>| {
        builder.assembly.objects.iter().map(|it| it.root.to_json(Style::Block).ok()).collect::<Vec<_>>()
    };
    let before = contents(builder);
    transformer(builder, plugin)?;
    if before == contents(builder) {
        Ok(())
    } else {
        Err(fault(plugin.root.place, "a validator must not change objects").into())
    }
}
