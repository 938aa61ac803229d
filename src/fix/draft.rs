//! One file while it is being fixed. Each object is tried on its own, so a harmful fix holds no other back.

use std::{collections::BTreeMap, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{
    diagnostic::{Edit, Finding, Safety, Severity},
    source::{Source, Span},
    yaml::{self, Node},
};

/// A fix may uncover an error that has a fix of its own. A trial follows this many of those.
const MAX_FOLLOW_UPS: usize = 4;

pub struct Draft {
    original: Arc<Source>,
    safety: Safety,
    /// Their texts make up the file.
    pieces: Vec<Piece>,
}

/// The text of one object.
struct Piece {
    accepted: Version,
    trial: Option<Trial>,
    /// The offers of `accepted` before this one have each been tried alone, and did harm.
    next_offer: usize,
    /// Halved after a harmful trial, to find the fix at fault.
    batch_size: usize,
    fixed: usize,
}

struct Trial {
    text: String,
    /// The findings that it should remove.
    aims: Vec<Identity>,
    follow_ups: usize,
}

struct Version {
    text: String,
    findings: FxHashMap<Identity, usize>,
    offers: Vec<Offer>,
}

/// What stays the same about a finding when the text around it changes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    id: String,
    field: Option<String>,
    is_error: bool,
}

/// A fix, with spans counted from the start of its piece.
struct Offer {
    finding: Identity,
    edits: Vec<Edit>,
}

impl Draft {
    pub fn new(original: Arc<Source>, findings: &[&Finding], safety: Safety) -> Draft {
        let starts = object_starts(&original.text);
        let ends = starts.iter().skip(1).copied().chain([original.text.len()]);
        let texts = starts.iter().zip(ends).map(|(&start, end)| original.text[start..end].to_owned());
        let mut pieces: Vec<Piece> = versions(texts.collect(), findings, safety)
            .into_iter()
            .map(|accepted| Piece { accepted, trial: None, next_offer: 0, batch_size: usize::MAX, fixed: 0 })
            .collect();
        pieces.iter_mut().for_each(Piece::start_trial);
        Draft { original, safety, pieces }
    }

    pub fn is_on_trial(&self) -> bool {
        self.pieces.iter().any(|piece| piece.trial.is_some())
    }

    /// The text to check next.
    pub fn text(&self) -> String {
        self.pieces.iter().map(Piece::text).collect()
    }

    /// Takes the findings about [`Draft::text`], and starts the next trials.
    pub fn judge(&mut self, findings: &[&Finding]) {
        let tried = versions(self.pieces.iter().map(|piece| piece.text().to_owned()).collect(), findings, self.safety);
        let is_harmed = |(piece, now): (&Piece, &Version)| piece.trial.is_none() && now.gains_error(&piece.accepted);
        let harms_bystander = self.pieces.iter().zip(&tried).any(is_harmed);
        for (piece, now) in self.pieces.iter_mut().zip(tried) {
            piece.judge(now, harms_bystander);
        }
    }

    pub fn offers_left(&self) -> usize {
        self.pieces.iter().map(|piece| piece.accepted.offers.len()).sum()
    }

    /// The file as it was, as it is with the accepted fixes, and how many those are.
    pub fn finish(self) -> (Arc<Source>, Source, usize) {
        let mut after = Source::new(self.pieces.iter().map(|piece| &*piece.accepted.text).collect());
        (after.encoding, after.has_bom) = (self.original.encoding, self.original.has_bom);
        (self.original, after, self.pieces.iter().map(|piece| piece.fixed).sum())
    }
}

impl Piece {
    fn text(&self) -> &str {
        self.trial.as_ref().map_or(&self.accepted.text, |trial| &trial.text)
    }

    fn start_trial(&mut self) {
        let offers = self.accepted.offers.iter().skip(self.next_offer).take(self.batch_size);
        let (text, aims) = apply(&self.accepted.text, offers);
        self.trial = (!aims.is_empty()).then_some(Trial { text, aims, follow_ups: 0 });
    }

    fn judge(&mut self, now: Version, harms_bystander: bool) {
        let Some(trial) = self.trial.take() else { return };
        let removed = trial.aims.iter().filter(|&aim| now.count(aim) < self.accepted.count(aim)).count();
        if !harms_bystander && removed > 0 && !now.gains_error(&self.accepted) {
            (self.accepted, self.next_offer, self.batch_size) = (now, 0, usize::MAX);
            self.fixed += removed;
            return self.start_trial();
        }
        let uncovered = now.offers.iter().filter(|offer| now.is_new_error(&offer.finding, &self.accepted));
        let (text, followed) = apply(&now.text, uncovered);
        if !followed.is_empty() && trial.follow_ups < MAX_FOLLOW_UPS {
            self.trial = Some(Trial { text, follow_ups: trial.follow_ups + 1, ..trial });
            return;
        }
        let tried = self.batch_size.min(self.accepted.offers.len() - self.next_offer);
        self.next_offer += usize::from(tried == 1);
        self.batch_size = (tried / 2).max(1);
        self.start_trial();
    }
}

impl Version {
    fn count(&self, finding: &Identity) -> usize {
        self.findings.get(finding).copied().unwrap_or(0)
    }

    fn is_new_error(&self, finding: &Identity, earlier: &Version) -> bool {
        finding.is_error && self.count(finding) > earlier.count(finding)
    }

    fn gains_error(&self, earlier: &Version) -> bool {
        self.findings.keys().any(|finding| self.is_new_error(finding, earlier))
    }
}

/// Where each document, and each item of a List, begins. The first is 0.
fn object_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    for part in yaml::split(text) {
        starts.push(part.span.start as usize);
        if let Ok(document) = yaml::parse(text, &part) {
            let items = document.root().get("items").into_iter().flat_map(Node::children);
            starts.extend(items.map(|item| item.span().start as usize));
        }
    }
    starts.sort_unstable();
    starts.dedup();
    starts
}

/// Deals the findings of a file out to the texts that make it up.
fn versions(texts: Vec<String>, findings: &[&Finding], safety: Safety) -> Vec<Version> {
    let starts: Vec<u32> =
        texts.iter().scan(0, |next, text| Some(std::mem::replace(next, *next + text.len() as u32))).collect();
    let mut versions: Vec<Version> =
        texts.into_iter().map(|text| Version { text, findings: FxHashMap::default(), offers: Vec::new() }).collect();
    for finding in findings {
        let index = starts.partition_point(|&start| start <= finding.place.span.start) - 1;
        let (version, start) = (&mut versions[index], starts[index]);
        let is_error = finding.severity == Severity::Error;
        let identity = Identity { id: finding.id().into_owned(), field: finding.field.clone(), is_error };
        *version.findings.entry(identity.clone()).or_default() += 1;
        let within_piece = |edit: &Edit| {
            let span = Span { start: edit.span.start.checked_sub(start)?, end: edit.span.end.checked_sub(start)? };
            version.text.get(span.range()).map(|_| Edit { span, text: edit.text.clone() })
        };
        let fix = finding.fix.as_ref().filter(|fix| fix.safety <= safety);
        let edits = fix.and_then(|fix| fix.edits.iter().map(within_piece).collect());
        version.offers.extend(edits.map(|edits| Offer { finding: identity, edits }));
    }
    versions
}

/// Makes the edits of each offer that touches no earlier one. The others wait for the next round.
fn apply<'o>(text: &str, offers: impl Iterator<Item = &'o Offer>) -> (String, Vec<Identity>) {
    let mut edits = BTreeMap::<Span, &str>::new();
    let mut aims = Vec::new();
    for offer in offers {
        let touches = |edit: &Edit| {
            let last_before = edits.range(..=Span { start: edit.span.end, end: u32::MAX }).next_back();
            last_before.is_some_and(|(taken, _)| taken.end >= edit.span.start)
        };
        if !offer.edits.iter().any(touches) {
            edits.extend(offer.edits.iter().map(|edit| (edit.span, &*edit.text)));
            aims.push(offer.finding.clone());
        }
    }
    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, replacement) in edits {
        edited.extend([text.get(copied..span.start as usize).unwrap_or_default(), replacement]);
        copied = copied.max(span.end as usize);
    }
    (edited + &text[copied..], aims)
}
