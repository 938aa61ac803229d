//! The expression tree. Names are resolved while parsing, so evaluation looks nothing up.

use super::library::Function;
use crate::syntax::pattern::LazyPattern;

pub struct Expr {
    pub kind: Kind,
    /// Byte offset in the expression's text.
    pub at: usize,
    /// The height of the tree from here down.
    pub depth: usize,
}

pub enum Kind {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Box<str>),
    Bytes(Box<[u8]>),
    Pattern(Box<LazyPattern>),
    Type(&'static str),
    /// `self`, `object` and the like, by position in the scope.
    Input(usize),
    /// `variables.NAME`, by position in the scope.
    Variable(usize),
    /// A loop's variable, counted from the outermost.
    Local(usize),
    Select(Box<Expr>, FieldName, Access),
    Index(Box<[Expr; 2]>, Access),
    Call(&'static Function, Vec<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Conditional(Box<[Expr; 3]>),
    /// `a.or(b)`, or with `unwrap` `a.orValue(b)`. These evaluate `b` only if they need it.
    Fallback {
        operands: Box<[Expr; 2]>,
        unwrap: bool,
    },
    List(Vec<(Expr, Access)>),
    Map(Vec<(Expr, Expr, Access)>),
    Loop(Box<Loop>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Plain,
    /// Written with `?`.
    Optional,
    /// Inside `has()`.
    Test,
}

pub struct FieldName {
    pub written: Box<str>,
    /// What the name stands for in an object of a CRD, where `a__dash__b` is `a-b` and `__if__` is `if`.
    unescaped: Option<Box<str>>,
}

impl FieldName {
    pub fn new(written: &str) -> Self {
        Self { written: written.into(), unescaped: written.contains("__").then(|| unescape(written).into()) }
    }

    pub fn in_object(&self) -> &str {
        self.unescaped.as_deref().unwrap_or(&self.written)
    }
}

fn unescape(mut rest: &str) -> String {
    let mut name = String::new();
    while let Some((before, after)) = rest.split_once("__")
        && let Some((word, after)) = after.split_once("__")
    {
        name += before;
        match word {
            "dash" => name += "-",
            "dot" => name += ".",
            "slash" => name += "/",
            "underscores" => name += "__",
            "true" | "false" | "null" | "in" => name += word,
            _ if super::lexer::is_reserved(word) => name += word,
            _ => name.extend(["__", word, "__"]),
        }
        rest = after;
    }
    name + rest
}

/// A macro that binds variables, such as `list.all(x, body)`.
pub struct Loop {
    pub kind: LoopKind,
    pub range: Expr,
    /// Whether it binds an index or key as well as the value.
    pub pairs: bool,
    pub filter: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    Map,
    SortBy,
    MapValues,
    MapEntries,
    OptionalMap,
    OptionalFlatMap,
}

impl Expr {
    pub fn new(kind: Kind, at: usize) -> Self {
        fn deepest<'e>(children: impl IntoIterator<Item = &'e Expr>) -> usize {
            children.into_iter().map(|child| child.depth).max().unwrap_or(0)
        }
        let below = match &kind {
            Kind::Select(target, ..) => target.depth,
            Kind::Index(operands, _) | Kind::Fallback { operands, .. } => deepest(&**operands),
            Kind::Conditional(operands) => deepest(&**operands),
            Kind::Call(_, operands) | Kind::And(operands) | Kind::Or(operands) => deepest(operands),
            Kind::List(items) => deepest(items.iter().map(|(item, _)| item)),
            Kind::Map(entries) => deepest(entries.iter().flat_map(|(key, value, _)| [key, value])),
            Kind::Loop(each) => deepest([&each.range, &each.body].into_iter().chain(&each.filter)),
            _ => 0,
        };
        Self { kind, at, depth: below + 1 }
    }
}
