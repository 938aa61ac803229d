//! Sorts all texts into classes by the patterns that they match, and finds the shortest text of each.

use regex_automata::{
    Anchored, MatchKind,
    hybrid::{LazyStateID, dfa::DFA},
    nfa::thompson::{self, WhichCaptures},
    util::start,
};
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Dot, Hir, Look, Repetition};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::routing::{expression::Case, rule::PathMatch};

/// With the bytes that read best first.
const PATH_BYTES: &[u8] = b"xyzabcdefghijklmnopqrstuvw1234567890/-_.XYZABCDEFGHIJKLMNOPQRSTUVW~!$&'()*+,;=:@";
const MORE_VALUE_BYTES: &[u8] = b"\"#%<>?[\\]^`{|} ";
/// A regex can need a state for each text of some length. Past these, nothing is claimed.
const MOST_STATES: usize = 400_000;
const MOST_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    /// Those in normal form: without an escape, an empty segment or a dot segment.
    Paths,
    /// The same, and a path with a capital is never in one class with one without.
    PathsByCase,
    /// Of a header or a parameter.
    Values,
}

/// What the end of a text allows to follow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tail {
    Empty,
    Slash,
    Dot,
    TwoDots,
    Word,
}

impl Tail {
    fn after(self, byte: u8, domain: Domain) -> Option<Tail> {
        Some(match (self, byte) {
            _ if domain == Domain::Values => Tail::Word,
            (Tail::Empty | Tail::Word, b'/') => Tail::Slash,
            (Tail::Empty, _) | (_, b'/') => return None,
            (Tail::Slash, b'.') => Tail::Dot,
            (Tail::Dot, b'.') => Tail::TwoDots,
            _ => Tail::Word,
        })
    }
}

struct State {
    /// The state before it on its shortest text, and the byte that leads here.
    parent: (usize, u8),
    /// The states that lead here, each with up to two bytes that do.
    sources: Vec<(usize, [u8; 2])>,
    /// The state after each letter of the alphabet, or 0 where the domain allows none.
    next: Vec<u32>,
    class: Option<usize>,
}

impl State {
    fn new(parent: (usize, u8)) -> State {
        State { parent, sources: Vec::new(), next: Vec::new(), class: None }
    }
}

pub struct Classes {
    states: Vec<State>,
    /// For each byte, its position in the alphabet.
    letters: FxHashMap<u8, usize>,
    pub all: Vec<TextClass>,
}

pub struct TextClass {
    /// The positions of the patterns that match, in order.
    pub patterns: Vec<usize>,
    /// In which its texts end, that of the shortest first.
    ends: Vec<usize>,
}

fn anything() -> Hir {
    Hir::repetition(Repetition { min: 0, max: None, greedy: true, sub: Hir::dot(Dot::AnyByte).into() })
}

/// A pattern for the whole of each text that holds a match.
pub fn containing(hir: Hir) -> Hir {
    let is_anchored = hir.properties().look_set_prefix().contains(Look::Start);
    Hir::concat([(!is_anchored).then(anything), Some(hir), Some(anything())].into_iter().flatten().collect())
}

pub fn pattern(path: &PathMatch<'_>) -> Hir {
    let either_case = |byte: u8| {
        let ranges = [byte.to_ascii_lowercase(), byte.to_ascii_uppercase()].map(|it| ClassBytesRange::new(it, it));
        Hir::class(Class::Bytes(ClassBytes::new(ranges)))
    };
    match path {
        PathMatch::Exact(text) => Hir::literal(text.as_bytes()),
        PathMatch::Segments(text) => {
            let below = Hir::concat(vec![Hir::literal(*b"/"), anything()]);
            Hir::concat(vec![Hir::literal(text.as_bytes()), Hir::alternation(vec![Hir::empty(), below])])
        }
        PathMatch::Start(text, Case::Sensitive) => Hir::concat(vec![Hir::literal(text.as_bytes()), anything()]),
        PathMatch::Start(text, Case::Ignored) => {
            Hir::concat(text.bytes().map(either_case).chain([anything()]).collect())
        }
        PathMatch::Regex(expression) => containing(expression.hir.clone()),
    }
}

/// Whether every path that a text stands for is one of the domain.
pub fn is_in_domain(path: &str) -> bool {
    let next = |tail: Tail, byte| tail.after(byte, Domain::Paths).filter(|_| PATH_BYTES.contains(&byte));
    path.bytes().try_fold(Tail::Empty, next).is_some()
}

impl Classes {
    /// Each pattern must match a whole text. `None` if the automaton is too large.
    pub fn of(patterns: &[Hir], domain: Domain) -> Option<Classes> {
        let config = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let nfa =
            thompson::Compiler::new().configure(config.nfa_size_limit(Some(MOST_BYTES))).build_many_from_hir(patterns);
        // Clearing the cache would renumber the states, so it must fail instead.
        let config =
            DFA::config().match_kind(MatchKind::All).cache_capacity(MOST_BYTES).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa.ok()?).ok()?;
        let (mut cache, (alphabet, letters)) = (dfa.create_cache(), alphabet(&dfa, domain));
        let start = dfa.start_state(&mut cache, &start::Config::new().anchored(Anchored::Yes)).ok()?;

        let mut keys: Vec<(LazyStateID, Tail, bool)> = vec![(start, Tail::Empty, false)];
        let mut classes = Classes { states: vec![State::new((0, 0))], letters, all: Vec::new() };
        let (mut numbers, mut by_patterns) = (FxHashMap::default(), FxHashMap::default());
        for at in 0..=MOST_STATES {
            let Some(&(id, tail, has_capital)) = keys.get(at) else { return Some(classes) };
            if matches!(tail, Tail::Slash | Tail::Word) {
                let end = dfa.next_eoi_state(&mut cache, id).ok()?;
                let count = if end.is_match() { dfa.match_len(&cache, end) } else { 0 };
                let mut patterns: Vec<_> =
                    (0..count).map(|index| dfa.match_pattern(&cache, end, index).as_usize()).collect();
                patterns.sort_unstable();
                let class = *by_patterns.entry((patterns, has_capital)).or_insert_with_key(|(patterns, _)| {
                    classes.all.push(TextClass { patterns: patterns.clone(), ends: Vec::new() });
                    classes.all.len() - 1
                });
                classes.all[class].ends.push(at);
                classes.states[at].class = Some(class);
            }
            classes.states[at].next = vec![0; alphabet.len()];
            for (letter, &bytes) in alphabet.iter().enumerate() {
                let Some(tail) = tail.after(bytes[0], domain) else { continue };
                let has_capital = has_capital || domain == Domain::PathsByCase && bytes[0].is_ascii_uppercase();
                let key = (dfa.next_state(&mut cache, id, bytes[0]).ok()?, tail, has_capital);
                let next = *numbers.entry(key).or_insert_with(|| {
                    keys.push(key);
                    classes.states.push(State::new((at, bytes[0])));
                    keys.len() - 1
                });
                classes.states[at].next[letter] = next as u32;
                match classes.states[next].sources.last_mut() {
                    Some((source, known)) if *source == at => {
                        known[1] = if known[0] == known[1] { bytes[0] } else { known[1] }
                    }
                    _ => classes.states[next].sources.push((at, bytes)),
                }
            }
        }
        None
    }

    /// `None` if the text is not of the domain.
    pub fn class_of(&self, text: &str) -> Option<&TextClass> {
        let next = |state: usize, byte| {
            Some(self.states[state].next[*self.letters.get(&byte)?] as usize).filter(|&it| it != 0)
        };
        Some(&self.all[self.states[text.bytes().try_fold(0, next)?].class?])
    }

    fn text_to(&self, mut state: usize) -> String {
        let mut bytes = Vec::new();
        while state != 0 {
            bytes.push(self.states[state].parent.1);
            state = self.states[state].parent.0;
        }
        bytes.into_iter().rev().map(char::from).collect()
    }

    pub fn shortest(&self, class: &TextClass) -> String {
        self.text_to(class.ends[0])
    }

    /// Texts of a class that between them end in each of its states, and take each step that leads there with two
    /// different bytes. Two functions that read a text once, from left to right, and whose state the automaton's
    /// decides, are equal on the whole class if they are on these.
    pub fn covering(&self, class: &TextClass) -> Vec<String> {
        let mut texts: Vec<String> = class.ends.iter().map(|&end| self.text_to(end)).collect();
        let mut seen: FxHashSet<usize> = class.ends.iter().copied().collect();
        let mut queue: std::collections::VecDeque<_> = class.ends.iter().map(|&end| (end, String::new())).collect();
        while let Some((state, rest)) = queue.pop_front() {
            for &(source, bytes) in &self.states[state].sources {
                let start = self.text_to(source);
                texts.extend(bytes.map(|byte| format!("{start}{}{rest}", char::from(byte))));
                if seen.insert(source) {
                    queue.push_back((source, format!("{}{rest}", char::from(bytes[0]))));
                }
            }
        }
        texts.sort_by(|a, b| a.len().cmp(&b.len()).then_with(|| b.cmp(a)));
        texts.dedup();
        texts
    }
}

/// For each set of bytes that neither the patterns nor the domain tell apart: one of them, and another if there is one.
fn alphabet(dfa: &DFA, domain: Domain) -> (Vec<[u8; 2]>, FxHashMap<u8, usize>) {
    let bytes = PATH_BYTES.iter().chain(if domain == Domain::Values { MORE_VALUE_BYTES } else { &[] });
    let (mut sets, mut numbers, mut letters) = (Vec::<[u8; 2]>::new(), FxHashMap::default(), FxHashMap::default());
    for &byte in bytes {
        let key = (dfa.byte_classes().get(byte), byte == b'/', byte == b'.', byte.is_ascii_uppercase());
        let number = *numbers.entry(key).or_insert(sets.len());
        letters.insert(byte, number);
        match sets.get_mut(number) {
            Some(set) if set[0] == set[1] => set[1] = byte,
            Some(_) => {}
            None => sets.push([byte; 2]),
        }
    }
    (sets, letters)
}
