//! Finds what is wrong with a document whatever the stand-ins in it are.

use super::sound::SoundParts;
use crate::{
    diagnostic::{Finding, Quoted, Rule, Severity},
    project::helm::{
        doubts::Doubts,
        source_map::{Tracer, invalid_yaml},
    },
    rules::{self, meta::Origin, mistakes},
    schema::{self, Content, Context, KindLookup, Object},
    source::{FileId, Place, Span},
    template::{Mark, Sort, Step, Text, Traits},
    version::Version,
    yaml::{self, Kind, Node, Style},
};

/// Stands for the document's text in findings, until that is given a file.
pub const OUTPUT: FileId = FileId(u32::MAX);

pub fn has_unknown_lines(document: &Text) -> bool {
    let is_unknown_hole = |mark: &Mark| matches!(mark.sort, Sort::Hole { .. }) && mark.place.is_some();
    document.marks.iter().any(|mark| is_unknown_hole(mark) && mark.trace.traits.has_any(Traits::UNKNOWN))
}

/// `printf` was given one of another type than its format names.
fn has_misprinted_stand_in(document: &Text) -> bool {
    let is_misprinted = |mark: &Mark| document.text.get(mark.span.range()).is_some_and(|it| it.contains("%!"));
    document.marks.iter().any(|mark| mark.trace.traits.has_any(Traits::STAND_IN) && is_misprinted(mark))
}

/// The rules that a stand-in cannot cause.
const OF_STRUCTURE: [Rule; 3] = [Rule::UnknownField, Rule::WrongType, Rule::MisplacedValue];
/// These may rest on a value that a user would set as well, unless the template has written all of it.
const OF_LITERALS: [Rule; 5] =
    [Rule::UnsupportedValue, Rule::InvalidName, Rule::InvalidLabel, Rule::InvalidQuantity, Rule::PortRange];

#[derive(Default)]
pub struct Verdict {
    pub flaws: Vec<Finding>,
    pub is_no_yaml: bool,
}

pub fn judge(tracer: Tracer<'_>, version: Version, sound: &mut SoundParts) -> Verdict {
    let (document, made_up) = (tracer.output, Traits::UNKNOWN | Traits::UNSET | Traits::STAND_IN);
    let (mut findings, mut is_no_yaml) = (Vec::new(), false);
    for parsed in yaml::documents(&document.text) {
        match parsed {
            Ok(parsed) => {
                mistakes::check_document(OUTPUT, &parsed, &mut findings);
                let parts = sound.sort(parsed.root());
                check_objects(parsed.root(), &parts.sound, document, made_up, version, &mut findings);
                let matters = |it: &&Finding| OF_STRUCTURE.contains(&it.rule) || OF_LITERALS.contains(&it.rule);
                sound.add(parts, &findings.iter().filter(matters).map(|it| it.place.span).collect::<Vec<_>>());
                findings.extend(parsed.root().descendants().filter_map(|node| strayed(node, tracer)));
            }
            Err(_) if has_unknown_lines(document) || has_misprinted_stand_in(document) => is_no_yaml = true,
            Err(error) => return Verdict { flaws: vec![invalid_yaml(error, OUTPUT)], is_no_yaml: true },
        }
    }
    let traits = |place: Place| document.traits_in(place.span);
    let line = |place: Place| document.text.get(place.span.start as usize..)?.lines().next().map(str::trim_end);
    findings.retain(|finding| match finding.rule {
        Rule::DuplicateKey => {
            let is_repeat = finding.related.first().is_some_and(|first| line(first.place) == line(finding.place));
            let loses_something =
                !is_repeat || line(finding.place).is_some_and(|it| it.ends_with([':', '|', '>', '-']));
            loses_something && finding.places().all(|place| !traits(place).has_any(made_up))
        }
        // `{{ .min }}:{{ .max }}` is a key only while both are empty.
        Rule::WrongType => {
            let start = finding.place.span.start as usize;
            let rest = Span::new(start, start + line(finding.place).map_or(0, str::len));
            let is_blank = |mark: &Mark| matches!(mark.sort, Sort::Computed) && mark.span.is_empty();
            !document.marks_in(rest).any(|mark| is_blank(mark) && mark.trace.traits.has_any(Traits::UNSET))
        }
        rule if OF_LITERALS.contains(&rule) => {
            let mut marks = document.marks_in(finding.place.span);
            finding.severity == Severity::Error
                && marks.all(|mark| matches!(mark.sort, Sort::Literal))
                && !document.text[finding.place.span.end as usize..].starts_with(':')
        }
        rule => OF_STRUCTURE.contains(&rule),
    });
    Verdict { flaws: findings, is_no_yaml }
}

/// Whether the stand-ins have the types that their fields want, and none has become more lines of the word above it.
pub fn fits(document: &Text, version: Version) -> bool {
    let mut findings = Vec::new();
    for parsed in yaml::documents(&document.text).flatten() {
        let is_swallowing = |node: Node<'_>| {
            let is_long = node.style() == Style::Plain
                && !node.is_collection()
                && document.text[node.span().range()].contains('\n');
            is_long && document.traits_in(node.span()).has_any(Traits::STAND_IN)
        };
        if parsed.root().descendants().any(is_swallowing) {
            return false;
        }
        check_objects(parsed.root(), &[], document, Traits::UNKNOWN | Traits::UNSET, version, &mut findings);
    }
    let is_about_a_stand_in = |it: &Finding| {
        let after = Span { start: it.place.span.start, end: it.place.span.end + 64 };
        document.traits_in(after).has_any(Traits::STAND_IN)
            && !it.field.as_deref().is_some_and(|it| it.ends_with(".one") || it.ends_with(".two"))
    };
    !findings.iter().any(|finding| finding.rule == Rule::WrongType && is_about_a_stand_in(finding))
}

/// Whether a stand-in's keys stand among the fields that the template itself gives a struct.
pub fn joins_a_struct(document: &Text, version: Version) -> bool {
    let is_made_up = |span: Span| document.traits_in(span).has_any(Traits::STAND_IN);
    yaml::documents(&document.text).flatten().any(|parsed| {
        let mut findings = Vec::new();
        check_objects(parsed.root(), &[], document, Traits::UNKNOWN | Traits::UNSET, version, &mut findings);
        let is_unknown = |span| findings.iter().any(|it| it.rule == Rule::UnknownField && it.place.span == span);
        let mut maps = parsed.root().descendants().map(|map| map.children().filter_map(Node::key_span));
        maps.any(|keys| keys.clone().any(|it| is_made_up(it) && is_unknown(it)) && !keys.clone().all(is_made_up))
    })
}

fn check_objects(
    root: Node<'_>,
    skipped: &[Node<'_>],
    document: &Text,
    opaque: Traits,
    version: Version,
    findings: &mut Vec<Finding>,
) {
    let Content::Objects { objects, .. } = schema::identify(OUTPUT, root, &document.text) else { return };
    // No missing field is reported in a branch, so what other values may add does not matter.
    let (doubts, cx) = (Doubts::around(skipped, document, opaque, false), &mut Context::new(version, findings));
    for mut object in objects {
        // A workload's pods are written alike in the APIs that are gone.
        let is_workload = matches!(object.kind, "Deployment" | "DaemonSet" | "StatefulSet" | "CronJob");
        let is_old = ["extensions/", "apps/v1beta", "batch/v1beta"].iter().any(|it| object.api_version.starts_with(it));
        if let Some(kind) = schema::preferred(object.kind, version).filter(|_| is_workload && is_old) {
            object = Object::new(OUTPUT, object.root, kind.api_version, object.kind);
        }
        if !doubts.mark(&mut object, version) {
            continue;
        }
        skipped.iter().for_each(|node| object.make_opaque(*node));
        match schema::look_up(&object, cx) {
            KindLookup::Builtin(kind) => {
                let values = schema::walk(&mut object, kind.type_id, cx);
                rules::meta::check(&object, Origin::Builtin(kind), cx);
                rules::check(&object, &values, cx);
            }
            KindLookup::Custom => schema::walk_metadata(&mut object, cx),
            KindLookup::Refused => {}
        }
    }
}

/// The first key of a stand-in map, if it is not indented under the key that it is meant for.
fn strayed(node: Node<'_>, tracer: Tracer<'_>) -> Option<Finding> {
    let span = (node.key() == "one").then(|| node.key_span())??;
    let mark = tracer.output.marks_in(span).find(|mark| mark.trace.traits.has_any(Traits::STAND_IN))?;
    let path = tracer.origins.path(tracer.origins.entry(mark.trace.origin)?.parent)?;
    let Step::Key(value) = path.last()? else { return None };
    let (value, holder) = (value.to_ascii_lowercase(), node.parent()?);
    let above = (node.id() > holder.id() + 1).then(|| node.with_id(node.id() - 1));
    let meant = match above.filter(|it| it.kind() == Kind::Null && it.span().is_empty()) {
        Some(empty) if !empty.key().is_empty() && value.ends_with(&empty.key().to_ascii_lowercase()) => empty.key(),
        _ if holder.key() == "metadata" => ["labels", "annotations"].into_iter().find(|key| value.ends_with(key))?,
        _ => return None,
    };
    let finding = Finding::new(
        Rule::MisplacedValue,
        Place { file: OUTPUT, span },
        format!("this is not indented under {}", Quoted(meant)),
    );
    Some(finding.with_help(format!("indent it further than {}", Quoted(meant))))
}
