//! Loads the admission policies and packs that the settings name.

use std::sync::Arc;

use crate::{
    admission::{
        Binding, Bound, Declared, Known, Policies, Policy,
        packs::{self, Pack},
    },
    config::{Failure, Level, Selector, Settings},
    diagnostic::{Finding, Quoted, Rule, Severity, alternatives, nearest},
    project::listing,
    rules::mistakes,
    schema::{self, Content, Context, Object, custom::Definitions},
    source::{FileId, Source, Sources},
    version::Version,
    yaml::{self, Document},
};

#[derive(Default)]
struct Loader {
    bound: Vec<Bound>,
    bindings: Vec<Binding>,
    parameters: Vec<Known>,
    /// What stops the run.
    faults: Vec<Finding>,
}

/// CRDs among the policy files go into `definitions`, as parameters are often of a custom kind.
pub fn load(
    settings: &Settings,
    sources: &Sources,
    definitions: &mut Definitions,
    findings: &mut Vec<Finding>,
) -> Result<Policies, Failure> {
    let mut loader = Loader::default();
    let mut texts = Vec::new();
    for path in listing::named_in_settings(&settings.policies, "policies", settings)? {
        let file = sources.add(path.clone());
        let path = settings.shown(&path);
        let unreadable = |error| Failure::new(format!("cannot read the policies in {}: {error}", path.display()));
        texts.push((file, sources.read(file).map_err(unreadable)?));
    }
    let documents: Vec<_> = texts.iter().flat_map(|(file, source)| loader.parse(*file, &source.text)).collect();
    // A forgotten `---` loses a whole policy.
    let mut losses = Vec::new();
    for (file, document) in &documents {
        mistakes::check_document(*file, document, &mut losses);
        definitions.add(*file, document.root(), settings.version, &mut loader.faults);
    }
    documents.iter().for_each(|(file, document)| loader.add(*file, document, definitions, None));
    loader.stop_at_fault(sources)?;
    if loader.bound.is_empty() && !settings.policies.is_empty() {
        if let Some(loss) = losses.into_iter().next() {
            return Err(Failure::from_finding(loss, sources));
        }
        let path = settings.shown(&settings.policies[0]);
        return Err(Failure::new(format!("there is no ValidatingAdmissionPolicy in {}", path.display())));
    }
    findings.append(&mut losses);
    for name in settings.rules.packs() {
        loader.add_pack(find_pack(name)?, sources);
    }
    loader.stop_at_fault(sources)?;
    loader.bind(findings);
    loader.verify_names(settings)?;
    loader.bound.retain(|bound| settings.rules.policy_level(&bound.policy.name, bound.pack) != Level::Off);
    Ok(Policies::new(loader.bound, loader.parameters))
}

pub fn find_pack(name: &str) -> Result<&'static Pack, Failure> {
    Pack::named(name).ok_or_else(|| {
        let names: Vec<_> = packs::ALL.iter().map(|pack| pack.name).collect();
        Failure::new(format!("there is no pack {}", Quoted(name))).with_help(format!("choose {}", alternatives(&names)))
    })
}

impl Loader {
    fn parse<'t>(&mut self, file: FileId, text: &'t str) -> Vec<(FileId, Document<'t>)> {
        let mut keep = |parsed: Result<_, yaml::SyntaxError>| {
            parsed.map_err(|error| self.faults.push(error.into_finding(file))).ok()
        };
        yaml::documents(text).filter_map(|parsed| Some((file, keep(parsed)?))).collect()
    }

    fn add_pack(&mut self, pack: &'static Pack, sources: &Sources) {
        for part in pack.parts() {
            // An exported copy among the user's policies stands in for the original.
            if part.policies().all(|(name, _)| self.find(name).is_some()) {
                continue;
            }
            let file =
                sources.add_text(format!("<pack:{}>", part.name).into(), Arc::new(Source::new(part.text.into())));
            for (_, document) in self.parse(file, part.text) {
                if document.root().get("metadata").and_then(|metadata| self.find(metadata.get_str("name")?)).is_none() {
                    self.add(file, &document, &Definitions::default(), Some(pack.name));
                }
            }
        }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.bound.iter().position(|bound| &*bound.policy.name == name)
    }

    fn add(&mut self, file: FileId, document: &Document<'_>, definitions: &Definitions, pack: Option<&'static str>) {
        if let Content::Objects { objects, faults } = schema::identify(file, document.root(), "") {
            self.faults.extend(faults);
            objects.into_iter().for_each(|mut object| self.add_object(&mut object, definitions, pack));
        }
    }

    fn add_object(&mut self, object: &mut Object<'_>, definitions: &Definitions, pack: Option<&'static str>) {
        // A policy is read with all that we know, whichever version the manifests are checked for.
        let builtin = object.builtin;
        let version = builtin.map_or(Version::NEWEST, |kind| kind.versions.last());
        let mut findings = Vec::new();
        let cx = &mut Context::new(version, &mut findings);
        let versions = definitions.of(object).unwrap_or_default();
        let own = versions.iter().find(|definition| object.api_version.rsplit('/').next() == Some(&definition.version));
        match builtin {
            Some(kind) => {
                let typed = schema::walk(object, kind.type_id, cx);
                if pack.is_none() {
                    crate::rules::meta::check(object, crate::rules::meta::Origin::Builtin(kind), cx);
                    crate::rules::check(object, &typed, cx);
                }
            }
            None if own.is_none() => drop(schema::look_up(object, cx)),
            None => {}
        }
        match (object.kind, builtin) {
            ("ValidatingAdmissionPolicy", Some(_)) => {
                let policy = Policy::read(object.field(), cx);
                if self.find(&policy.name).is_some() {
                    let message = format!("there are two policies named {}", Quoted(&policy.name));
                    cx.report(Rule::DuplicateEntry, object.field().get("metadata").get("name"), message);
                }
                self.bound.push(Bound { policy, bindings: Vec::new(), pack });
            }
            ("ValidatingAdmissionPolicyBinding", Some(_)) => self.bindings.push(Binding::read(object.field())),
            ("CustomResourceDefinition", _) => {}
            (_, Some(kind)) => self.parameters.push(Known::new(object, Declared::Builtin(kind), version)),
            (_, None) => {
                let declared = own.map_or(Declared::Nowhere, |own| Declared::Custom(own, versions));
                self.parameters.push(Known::new(object, declared, version));
            }
        }
        self.faults.extend(findings.into_iter().filter(|finding| finding.severity == Severity::Error));
    }

    fn stop_at_fault(&mut self, sources: &Sources) -> Result<(), Failure> {
        let has_more = self.faults.iter().any(|fault| fault.place != self.faults[0].place);
        let Some(first) = self.faults.drain(..).next() else { return Ok(()) };
        let mut failure = Failure::from_finding(first, sources);
        if has_more && failure.help.is_none() {
            failure.help = Some("there are more: check the policy files like any manifest to see them all".into());
        }
        Err(failure)
    }

    fn bind(&mut self, findings: &mut Vec<Finding>) {
        for binding in std::mem::take(&mut self.bindings) {
            match self.find(&binding.policy) {
                Some(index) => self.bound[index].bindings.push(binding),
                None => {
                    let message = format!("this binding does nothing: no policy is named {}", Quoted(&binding.policy));
                    findings.push(Finding::new(Rule::NotChecked, binding.place, message));
                }
            }
        }
    }

    /// A misspelt id would select or ignore nothing.
    fn verify_names(&self, settings: &Settings) -> Result<(), Failure> {
        let of_packs = || packs::ALL.iter().flat_map(Pack::policies).map(|(name, _)| -> &str { name });
        for selector in settings.rules.named() {
            match selector {
                Selector::Pack(name) => drop(find_pack(name)?),
                Selector::Policy(name) if self.find(name).is_none() => {
                    let is_of_pack = of_packs().any(|known| known == name);
                    let near = nearest(name, self.bound.iter().map(|bound| &*bound.policy.name).chain(of_packs()));
                    let help = match near {
                        _ if is_of_pack && settings.rules.policy_level(name, None) == Level::Off => continue,
                        _ if is_of_pack => "select its pack too".into(),
                        Some(near) => format!("did you mean `policy/{near}`?"),
                        None => "name its file with `--policies`".to_owned(),
                    };
                    return Err(Failure::new(format!("no policy is named {}", Quoted(name))).with_help(help));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
