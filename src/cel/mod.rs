//! The Common Expression Language, with the libraries that Kubernetes adds.
//!
//! Beyond the language, evaluation knows two things: a value may be unknown, which spreads to whatever rests on it,
//! and each result remembers the field that decided it.

mod ast;
mod causes;
mod checker;
mod cost;
mod eval;
mod lexer;
mod library;
mod loops;
mod parser;
#[cfg(test)]
mod tests;
pub mod types;
mod value;

pub use checker::TypeChecker;
pub use cost::{Extent, estimate};
pub use eval::{Evaluator, Stop};
pub use value::{Data, Entry, Halt, ListKind, MapKind, Origin, Unseen, Value};

/// The names that an expression may use.
pub struct Names<'s> {
    /// An empty name keeps a position free.
    pub inputs: &'s [&'s str],
    /// The names under `variables`, where there is such a thing.
    pub variables: Option<&'s [&'s str]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    /// Byte offset in the expression's text.
    pub at: usize,
    pub message: String,
}

/// A parsed expression.
pub struct Program {
    root: ast::Expr,
    inputs_read: u32,
}

impl Program {
    pub fn parse(source: &str, scope: &Names<'_>) -> Result<Self, CompileError> {
        parser::parse(source, scope)
    }

    /// Stands in for a variable that did not parse, so that those after it can still be checked.
    pub fn unknown() -> Self {
        Self { root: ast::Expr::new(ast::Kind::Input(0), 0), inputs_read: 0 }
    }

    /// Whether the expression names the input at this position of its scope.
    pub fn reads(&self, input: usize) -> bool {
        self.inputs_read & (1 << input) != 0
    }
}

pub fn is_identifier(text: &str) -> bool {
    let is_free = |name| name == text && !lexer::is_reserved(name) && !matches!(name, "true" | "false" | "null");
    matches!(lexer::tokens(text).as_deref(), Ok([(lexer::Token::Name(name), _), _]) if is_free(*name))
}

/// "; did you mean `x`?", or nothing.
fn suggestion<'n>(written: &str, known: impl Iterator<Item = &'n str>) -> String {
    crate::diagnostic::nearest(written, known).map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}
