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
    /// The fields of those, and of the errors that it has followed.
    fields: Vec<String>,
    follow_ups: usize,
    /// The findings about its text, once they are known.
    result: Option<Version>,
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

    /// The accepted text, with the trials of these pieces, which are sorted.
    pub fn text_with(&self, pieces: &[usize]) -> String {
        let texts = self.pieces.iter().enumerate().map(|(index, piece)| match pieces.binary_search(&index) {
            Ok(_) => piece.text(),
            Err(_) => &piece.accepted.text,
        });
        texts.collect()
    }

    /// The fields that the trials of these pieces are meant to change.
    pub fn fields(&self, pieces: &[usize]) -> impl Iterator<Item = &str> {
        let trials = pieces.iter().filter_map(|&index| self.pieces[index].trial.as_ref());
        trials.flat_map(|trial| &trial.fields).map(String::as_str)
    }

    /// Takes the findings about [`Draft::text`], and returns the pieces whose trials removed some and added no error.
    /// Each of those waits for [`Draft::accept`] or [`Draft::reject`]. The others start their next trials.
    pub fn judge(&mut self, findings: &[&Finding]) -> Vec<usize> {
        let tried = versions(self.pieces.iter().map(|piece| piece.text().to_owned()).collect(), findings, self.safety);
        let is_harmed = |(piece, now): (&Piece, &Version)| piece.trial.is_none() && now.gains_error(&piece.accepted);
        let harms_bystander = self.pieces.iter().zip(&tried).any(is_harmed);
        let judged = self.pieces.iter_mut().zip(tried).map(|(piece, now)| piece.judge(now, harms_bystander));
        judged.enumerate().filter_map(|(index, has_passed)| has_passed.then_some(index)).collect()
    }

    pub fn accept(&mut self, piece: usize) {
        self.pieces[piece].accept();
    }

    pub fn reject(&mut self, piece: usize) {
        self.pieces[piece].try_fewer();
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
        let fields = aims.iter().filter_map(|aim| aim.field.clone()).collect();
        self.trial = (!aims.is_empty()).then_some(Trial { text, aims, fields, follow_ups: 0, result: None });
    }

    fn judge(&mut self, now: Version, harms_bystander: bool) -> bool {
        let Some(trial) = &mut self.trial else { return false };
        if !harms_bystander && trial.removed(&self.accepted, &now) > 0 && !now.gains_error(&self.accepted) {
            trial.result = Some(now);
            return true;
        }
        let uncovered = now.offers.iter().filter(|offer| now.is_new_error(&offer.finding, &self.accepted));
        let (text, followed) = apply(&now.text, uncovered);
        if !followed.is_empty() && trial.follow_ups < MAX_FOLLOW_UPS {
            (trial.text, trial.follow_ups) = (text, trial.follow_ups + 1);
            trial.fields.extend(followed.into_iter().filter_map(|aim| aim.field));
        } else {
            self.try_fewer();
        }
        false
    }

    fn accept(&mut self) {
        let Some(mut trial) = self.trial.take() else { return };
        let Some(now) = trial.result.take() else { return };
        self.fixed += trial.removed(&self.accepted, &now);
        (self.accepted, self.next_offer, self.batch_size) = (now, 0, usize::MAX);
        self.start_trial();
    }

    fn try_fewer(&mut self) {
        let tried = self.batch_size.min(self.accepted.offers.len() - self.next_offer);
        self.next_offer += usize::from(tried == 1);
        self.batch_size = (tried / 2).max(1);
        self.start_trial();
    }
}

impl Trial {
    fn removed(&self, before: &Version, after: &Version) -> usize {
        self.aims.iter().filter(|&aim| after.count(aim) < before.count(aim)).count()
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
