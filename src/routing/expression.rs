//! The regular expressions of paths and headers.

use std::sync::OnceLock;

use regex_automata::{
    nfa::thompson::{self, pikevm::PikeVM},
    util::captures::Captures,
};
use regex_syntax::{ParserBuilder, hir::Hir};

/// What PCRE reads in another way than the parser here: possessive repetition, operators in a class, and edges of words.
const OTHER_MEANING: [&str; 9] = ["++", "*+", "?+", "}+", "&&", "~~", "--]", "\\<", "\\>"];
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    Sensitive,
    Ignored,
}

/// It matches anywhere in a text, unless it has anchors.
#[derive(Debug)]
pub struct Expression {
    pub source: String,
    pub case: Case,
    pub hir: Hir,
    machine: OnceLock<Option<PikeVM>>,
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        (&self.source, self.case) == (&other.source, other.case)
    }
}

impl Expression {
    /// `None` for what no automaton can match, such as a look-ahead, and for what is too large.
    pub fn new(source: &str, case: Case) -> Option<Expression> {
        if OTHER_MEANING.iter().any(|part| source.contains(part)) {
            return None;
        }
        let mut parser = ParserBuilder::new();
        let hir =
            parser.unicode(false).utf8(false).case_insensitive(case == Case::Ignored).build().parse(source).ok()?;
        let expression = Expression { source: source.into(), case, hir, machine: OnceLock::new() };
        // Only a count can make a short text into a large machine.
        (!source.contains('{') && source.len() < 4096 || expression.machine().is_some()).then_some(expression)
    }

    fn machine(&self) -> Option<&PikeVM> {
        let build = || {
            let config = thompson::Config::new().utf8(false).nfa_size_limit(Some(MOST_BYTES));
            PikeVM::new_from_nfa(thompson::Compiler::new().configure(config).build_from_hir(&self.hir).ok()?).ok()
        };
        self.machine.get_or_init(build).as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.machine().is_some_and(|machine| machine.is_match(&mut machine.create_cache(), text))
    }

    pub fn captures(&self, text: &str) -> Option<Captures> {
        let machine = self.machine()?;
        let mut captures = machine.create_captures();
        machine.captures(&mut machine.create_cache(), text, &mut captures);
        captures.is_match().then_some(captures)
    }
}

/// The start of a regex that every match must begin with.
pub fn literal_start(source: &str) -> &str {
    let end = source.find(|it: char| !it.is_ascii_alphanumeric() && !"/-_~".contains(it)).unwrap_or(source.len());
    let mut depth = 0;
    let has_alternative = source.chars().any(|it| {
        depth += i32::from(it == '(') - i32::from(it == ')');
        it == '|' && (depth <= 0 || source.contains(['\\', '[']))
    });
    match source[end..].chars().next() {
        _ if has_alternative => "",
        Some('?' | '*' | '{') => &source[..end.saturating_sub(1)],
        _ => &source[..end],
    }
}
