//! Checks one document: parses it, finds its objects, marks what is unknown in them, and has each checked.

use std::sync::OnceLock;

use super::{
    object::{self, Coverage},
    parallel,
    report::Report,
    sniff,
    text::{Checker, Depth, Treatment},
};
use crate::{
    diagnostic::{Finding, Related, Rule, object_label},
    index,
    project::{
        kustomize,
        placeholder::{self, Syntax},
        pulumi,
        template::Masked,
    },
    rules::mistakes,
    schema::{self, Absence, Content, Object},
    source::{FileId, Place},
    yaml::{self, Document, Node, Part, SyntaxError},
};

const OBJECTS_IN_A_BATCH: usize = 64;

pub struct Reader<'a> {
    pub checker: Checker<'a>,
    pub file: FileId,
    pub text: &'a str,
    pub treatment: &'a Treatment,
    pub depth: Depth,
    /// Made for the first document that needs it.
    pub masked: OnceLock<Masked>,
}

/// How one document was read.
#[derive(Clone, Copy)]
struct Manner {
    index: usize,
    /// `None` if it has no placeholder.
    syntax: Option<Syntax>,
    /// Template actions decide which of its lines there are.
    has_blocks: bool,
    is_ytt: bool,
}

impl Reader<'_> {
    /// Fills in an empty report.
    pub fn read(&self, index: usize, part: &Part, mut report: Report) -> Report {
        let written = &self.text[part.span.range()];
        if self.depth < Depth::Facts
            && !sniff::is_needed(written, self.depth, |kind| report.definitions.push((index, kind.into())))
        {
            return report;
        }
        let is_from_helm = matches!(self.treatment, Treatment::RenderedByHelm { .. });
        let syntax =
            placeholder::may_occur_in(written).then_some(if is_from_helm { Syntax::NoActions } else { Syntax::Any });
        let manner = Manner {
            index,
            syntax,
            has_blocks: false,
            is_ytt: syntax.is_some() && placeholder::has_ytt_directives(written),
        };
        match yaml::parse(self.text, part) {
            Ok(document) => self.document(&document, manner, &mut report),
            Err(error) if syntax == Some(Syntax::Any) && !error.is_limit => {
                self.template(part, error, manner, &mut report)
            }
            Err(error) => self.broken(written, error, &mut report),
        }
        report
    }

    fn template(&self, part: &Part, unmasked: SyntaxError, manner: Manner, report: &mut Report) {
        let masked = self.masked.get_or_init(|| Masked::new(self.text));
        let has_blocks = masked.has_block_lines(part.span.range());
        let error = match yaml::parse(&masked.text, part) {
            Ok(document) => {
                report.is_template = true;
                return self.document(&document, Manner { syntax: Some(Syntax::Masked), has_blocks, ..manner }, report);
            }
            Err(error) => error,
        };
        let written = &self.text[part.span.range()];
        if masked.touches(self.text, error.span.start as usize) || has_blocks && error.span != unmasked.span {
            report.is_template = true;
            let reason = Some("a template that is not YAML until it is rendered");
            *(if schema::looks_like_manifest(written) { &mut report.passed_over } else { &mut report.other }) = reason;
        } else {
            self.broken(written, error, report);
        }
    }

    fn broken(&self, written: &str, error: SyntaxError, report: &mut Report) {
        let is_meant = match self.treatment {
            Treatment::Doubtful => false,
            Treatment::Whole | Treatment::Apply | Treatment::Template | Treatment::Patch(None) => {
                error.is_limit || schema::looks_like_manifest(written) || pulumi::looks_like_program(written)
            }
            _ => true,
        };
        (report.has_manifest, report.has_syntax_error) = (is_meant, true);
        report.other = Some("neither valid YAML nor meant as a manifest");
        (if is_meant { &mut report.findings } else { &mut report.strays }).push(error.into_finding(self.file));
    }

    fn document(&self, document: &Document<'_>, manner: Manner, report: &mut Report) {
        let root = document.root();
        // A patch may be a list of operations, or leave its header to a target.
        let is_fragment = matches!(self.treatment, Treatment::Input | Treatment::Patch(_));
        let needs_header = !(is_fragment || manner.has_blocks || manner.is_ytt);
        match schema::identify(self.file, root) {
            Content::Empty => return,
            Content::Config(reason) => match self.bare_custom_resource(root, report) {
                Some(object) => {
                    report.has_manifest = true;
                    self.objects(vec![object], manner, report);
                }
                None => return report.other = Some(reason),
            },
            Content::Objects { objects, faults } => {
                report.has_manifest = !objects.is_empty() || !self.is_named_as_values();
                report.findings.extend(faults.into_iter().filter(|_| needs_header));
                self.objects(objects, manner, report);
            }
            Content::Other => match pulumi::resources(self.file, root, &mut report.findings) {
                Some(resources) => {
                    report.has_manifest = true;
                    for mut resource in resources {
                        report.placeholders += resource.placeholders;
                        let earlier = report.findings.len();
                        self.judge(&mut resource.object, resource.label, manner, report);
                        let is_header =
                            |finding: &&mut Finding| matches!(finding.field.as_deref(), Some("apiVersion" | "kind"));
                        for finding in report.findings[earlier..].iter_mut().filter(is_header) {
                            (finding.place.span, finding.fix) = (resource.header, None);
                        }
                    }
                }
                None if is_fragment => report.has_manifest = !matches!(self.treatment, Treatment::Patch(None)),
                None => {
                    report.has_manifest = matches!(self.treatment, Treatment::Resource(_));
                    return report.strays.extend(needs_header.then(|| schema::stray_document(self.file, root)));
                }
            },
        }
        if self.depth == Depth::Full && !manner.has_blocks && manner.syntax != Some(Syntax::Masked) && !manner.is_ytt {
            mistakes::check_document(self.file, document, &mut report.findings);
        }
        if matches!(self.treatment, Treatment::RenderedByHelm { .. }) {
            report.findings.retain(|finding| !self.repeats_a_line(finding));
        }
        if manner.syntax == Some(Syntax::Masked) {
            report.findings.iter_mut().for_each(|finding| finding.fix = None);
        }
        if let Some(masked) = self.masked.get().filter(|_| manner.has_blocks) {
            let top = root.highlight().start;
            report.findings.retain(|it| holds_in_any_branch(it) && !masked.is_conditional(it.place.span.start, top));
        }
    }

    /// Only a CRD can tell a custom resource that lacks its metadata from another tool's configuration.
    fn bare_custom_resource<'d>(&self, root: Node<'d>, report: &mut Report) -> Option<Object<'d>> {
        let is_whole = matches!(self.treatment, Treatment::Whole) && self.depth == Depth::Full;
        let header = root.get_str("apiVersion").filter(|it| it.contains('/')).zip(root.get_str("kind"));
        let (api_version, kind) = header.filter(|_| is_whole && root.get("metadata").is_none())?;
        let object = Object::new(self.file, root, api_version, kind);
        let is_defined = self.checker.extensions.defines(&object, &self.checker.files.sources, &mut report.findings);
        report.custom_kinds.extend((!is_defined).then(|| kind.into()));
        is_defined.then_some(object)
    }

    /// A chart's helpers often give the same label twice, which loses nothing.
    fn repeats_a_line(&self, finding: &Finding) -> bool {
        let line = |place: Place| self.text.get(place.span.start as usize..)?.lines().next().map(str::trim_end);
        let is_repeated = |first: &Related| line(first.place) == line(finding.place);
        finding.rule == Rule::DuplicateKey
            && finding.related.first().is_some_and(is_repeated)
            && line(finding.place).is_some_and(|line| !line.ends_with([':', '|', '>', '-']))
    }

    /// A chart's values may well have a `kind` and a `metadata`.
    fn is_named_as_values(&self) -> bool {
        let path = self.checker.files.sources.path(self.file);
        path.file_name().is_some_and(|name| name.to_string_lossy().contains("values"))
    }

    fn objects(&self, mut objects: Vec<Object<'_>>, manner: Manner, report: &mut Report) {
        if objects.len() <= OBJECTS_IN_A_BATCH {
            return objects.iter_mut().for_each(|object| self.object(object, manner, report));
        }
        let batches = objects.chunks_mut(OBJECTS_IN_A_BATCH).collect();
        let reports = parallel::map(batches, true, self.checker.settings.jobs, |batch: &mut [Object<'_>]| {
            let mut report = Report::default();
            batch.iter_mut().for_each(|object| self.object(object, manner, &mut report));
            report
        });
        reports.into_iter().for_each(|other| report.absorb(other));
    }

    fn object(&self, object: &mut Object<'_>, manner: Manner, report: &mut Report) {
        if object.kind == "CustomResourceDefinition" {
            let kind = object.root.get("spec").and_then(|spec| spec.get("names")?.get_str("kind"));
            let is_whole =
                object.root.get("spec").is_some_and(|spec| spec.get("versions").is_some()) && !manner.has_blocks;
            report.definitions.extend(kind.filter(|_| is_whole).map(|kind| (manner.index, kind.into())));
        }
        match self.treatment {
            Treatment::Input => return,
            Treatment::Apply => object.absence = Absence::Patch,
            Treatment::Template | Treatment::RenderedByHelm { has_values: false } => object.absence = Absence::Unknown,
            Treatment::Resource(_) if kustomize::is_local_config(object.root) => return,
            Treatment::Resource(amendments) => amendments.mark_resource(object, manner.index),
            Treatment::Patch(amendments) => {
                let version = self.checker.settings.version;
                if !kustomize::mark_patch(object, amendments.as_deref(), manner.index, version) {
                    let is_unused = amendments.is_none()
                        && !kustomize::is_kustomization(&self.checker.files.sources.path(self.file));
                    return report.passed_over = is_unused.then_some("a patch that no kustomization uses");
                }
            }
            _ => {}
        }
        let mut label = None;
        if let Some(syntax) = manner.syntax {
            report.placeholders += placeholder::mark(object, self.text, syntax);
            if ["apiVersion", "kind"]
                .iter()
                .any(|key| object.root.get(key).is_some() && object.field().get(key).is_opaque())
            {
                return report.passed_over = Some("an object's `apiVersion` or `kind` is a placeholder");
            }
            let kind = object.root.get("kind").zip(object.root.get("metadata")).zip(self.masked.get());
            if kind
                .is_some_and(|((kind, body), masked)| masked.is_conditional(kind.span().start, body.highlight().start))
            {
                return report.passed_over = Some("an object's `kind` depends on a condition");
            }
            if manner.has_blocks || manner.is_ytt {
                object.absence = Absence::Unknown;
            }
            label = (syntax == Syntax::Masked).then(|| self.written_label(object));
        }
        self.judge(object, label, manner, report);
    }

    fn judge(&self, object: &mut Object<'_>, label: Option<String>, manner: Manner, report: &mut Report) {
        let Checker { settings, files, extensions, wants_network } = self.checker;
        if self.depth == Depth::Full {
            let earlier = report.findings.len();
            match object::check(object, settings.version, extensions, &files.sources, &mut report.findings) {
                Coverage::NoSchema => {
                    report.without_schema.push(format!("{:.253} {:.63}", object.api_version, object.kind))
                }
                _ => report.checked += 1,
            }
            if label.is_some() {
                report.findings[earlier..].iter_mut().for_each(|finding| finding.object.clone_from(&label));
            }
            // The text of an inline patch cannot be read a second time.
            if object.builtin.is_none() && !matches!(self.treatment, Treatment::Patch(None)) {
                report.custom_kinds.push(object.kind.into());
            }
        }
        if self.depth == Depth::Definitions || matches!(self.treatment, Treatment::Patch(_) | Treatment::Input) {
            return;
        }
        index::extract(object, &mut report.facts);
        if wants_network && matches!(self.treatment, Treatment::RenderedByHelm { has_values: false }) && !manner.is_ytt
        {
            object.absence = Absence::Final;
            index::extract(object, &mut report.final_facts);
        }
    }

    /// The label with the placeholders that masking has blotted out.
    fn written_label(&self, object: &Object<'_>) -> String {
        let part = |key| {
            let node = object.root.get("metadata")?.get(key).filter(|node| node.as_str().is_some())?;
            Some(self.text.get(node.span().range())?.trim_matches(['"', '\'']))
        };
        object_label([Some(object.kind), part("namespace"), part("name")].into_iter().flatten())
    }
}

/// A template's conditions may keep two lines apart, or leave the whole object out of the clusters that would refuse it.
fn holds_in_any_branch(finding: &Finding) -> bool {
    match finding.rule {
        Rule::UnknownField | Rule::WrongType => true,
        Rule::ConflictingFields | Rule::DuplicateEntry | Rule::ForbiddenField | Rule::InvalidPeer => false,
        Rule::RemovedApi | Rule::DeprecatedApi | Rule::UnknownApi => false,
        _ => finding.related.is_empty(),
    }
}
