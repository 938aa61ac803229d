//! Holds values to `values.schema.json`.

use boon::{Compiler, ErrorKind, InstanceToken, Schemas, SchemeUrlLoader, ValidationError};

use super::{Attempt, Blocked, Gap, fault, gap, package::Text};
use crate::{
    diagnostic::{Finding, Quoted},
    source::Place,
    template::{Origins, Traits, Value, to_json_tree},
};

const ADDRESS: &str = "file:///values.schema.json";

const HELP: &str = "see `values.schema.json`";

pub fn has_found(finding: &Finding) -> bool {
    finding.help.as_deref() == Some(HELP)
}

/// A value that is missing or empty is no fault while the user may yet supply it.
pub fn check((file, source): &Text, values: &Value, origins: &Origins, is_lenient: bool) -> Attempt<()> {
    let start = Place { file: *file, ..Place::default() };
    let tree = serde_json::from_str(&source.text).map_err(|error| {
        let place = Place { span: source.line(error.line()), ..start };
        fault(place, "Helm cannot read this schema, as it is not JSON")
    })?;
    let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
    // With no scheme registered, a reference can reach neither the network nor another file.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    let compiled =
        compiler.add_resource(ADDRESS, tree).ok().and_then(|()| compiler.compile(ADDRESS, &mut schemas).ok());
    let reason = "the values were not held to the chart's schema: it is not valid, or refers to another";
    let unused = || Blocked::Gap(Gap { is_hiding: false, ..gap(start, reason) });
    let (schema, instance) = compiled.zip(to_json_tree(values)).ok_or_else(unused)?;
    let mut judge = Judge { values, origins, start, is_lenient, findings: Vec::new() };
    schemas.validate(&instance, schema).err().iter().for_each(|error| judge.add(error));
    if judge.findings.is_empty() { Ok(()) } else { Err(Blocked::Faults(judge.findings)) }
}

struct Judge<'j> {
    values: &'j Value,
    origins: &'j Origins,
    start: Place,
    is_lenient: bool,
    findings: Vec<Finding>,
}

impl Judge<'_> {
    fn add(&mut self, error: &ValidationError<'_, '_>) {
        let (mut value, mut name) = (self.values.clone(), "the values".to_owned());
        for token in &error.instance_location.tokens {
            value = match token {
                InstanceToken::Prop(key) => {
                    name = Quoted(key).to_string();
                    value.as_map().and_then(|map| map.get(key))
                }
                InstanceToken::Item(at) => value.as_list().and_then(|items| items.get(*at).cloned()),
            }
            .unwrap_or_default();
        }
        let lack = match &error.kind {
            ErrorKind::AdditionalProperties { got } => {
                for key in got {
                    let extra = value.as_map().and_then(|map| map.get(key)).unwrap_or_default();
                    self.report(&extra, format!("the chart's schema does not allow the key {}", Quoted(key)));
                }
                return;
            }
            _ if holds_an_unknown(&value)
                && (error.causes.is_empty() || matches!(error.kind, ErrorKind::AnyOf | ErrorKind::OneOf(_))) =>
            {
                return;
            }
            _ if self.is_lenient && (value.trace.traits.has_any(Traits::UNSET) || is_about_absence(error)) => return,
            ErrorKind::AnyOf | ErrorKind::OneOf(_) if self.is_lenient && value.as_map().is_some() => return,
            ErrorKind::AnyOf | ErrorKind::OneOf(_) => "one of the forms that it lists".into(),
            _ if !error.causes.is_empty() => return error.causes.iter().for_each(|cause| self.add(cause)),
            ErrorKind::Required { want } => format!("the key {}", Quoted(want.first().unwrap_or(&""))),
            ErrorKind::Type { want, .. } => {
                format!("the type {}", want.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>().join(" or "))
            }
            ErrorKind::Enum { .. } | ErrorKind::Const { .. } => "one of the values that it lists".into(),
            ErrorKind::Pattern { .. } | ErrorKind::Format { .. } => "text of another form".into(),
            ErrorKind::MinLength { want, .. } => format!("at least {want} characters"),
            ErrorKind::MaxLength { want, .. } => format!("at most {want} characters"),
            ErrorKind::Minimum { want, .. } => format!("at least {want}"),
            ErrorKind::Maximum { want, .. } => format!("at most {want}"),
            _ => "another value".into(),
        };
        self.report(&value, format!("the chart's schema wants {lack} for {name}"));
    }

    /// On the key, since the value may be a credential.
    fn report(&mut self, value: &Value, message: String) {
        let mut way = std::iter::successors(self.origins.entry(value.trace.origin), |it| self.origins.entry(it.parent));
        let place = way.find_map(|entry| entry.key_place).unwrap_or(self.start);
        self.findings.push(fault(place, message).with_help(HELP));
    }
}

fn holds_an_unknown(value: &Value) -> bool {
    value.trace.traits.has_any(Traits::UNKNOWN)
        || value.as_list().is_some_and(|items| items.iter().any(holds_an_unknown))
        || value.as_map().is_some_and(|map| map.entries().iter().any(|(_, inner)| holds_an_unknown(inner)))
}

fn is_about_absence(error: &ValidationError<'_, '_>) -> bool {
    use ErrorKind::{Dependency, DependentRequired, MinItems, MinProperties, Required};
    matches!(
        error.kind,
        Required { .. } | Dependency { .. } | DependentRequired { .. } | MinItems { .. } | MinProperties { .. }
    )
}
