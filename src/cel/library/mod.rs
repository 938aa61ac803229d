//! Every function and operator: its signatures, the version that brought it, and what it does.

mod authorizer;
mod conversions;
mod formats;
mod lists;
mod network;
mod operators;
mod optionals;
mod printf;
mod quantity;
mod semver;
mod strings;
mod time;

use bumpalo::Bump;
pub use lists::sort_by;
pub use semver::Semver;

use super::eval::Runtime;
use super::types::Type;
use super::value::{Data, Halt};

// A server takes a library in new expressions one release after the release that added it. These are those releases.
pub const OPTIONALS_SINCE: u8 = 29;
pub const PAIR_LOOPS_SINCE: u8 = 33;
pub const LIST_EXTENSIONS_SINCE: u8 = 35;

type Answer<'a> = Result<Data<'a>, Halt<'a>>;
type Run = for<'a> fn(&mut Runtime<'a>, &[Data<'a>]) -> Answer<'a>;
type Signatures = &'static [&'static [Type<'static>]];

pub struct Function {
    pub name: &'static str,
    /// Written `a.name(b)`. Its receiver counts as its first argument.
    pub is_method: bool,
    /// The minor number of the first Kubernetes version that takes it.
    pub since: u8,
    /// Each lists the arguments, then the result.
    pub signatures: Signatures,
    pub run: Run,
}

impl Function {
    pub fn takes(&self, arguments: usize) -> bool {
        self.signatures.iter().any(|signature| signature.len() == arguments + 1)
    }

    const fn since(self, since: u8) -> Self {
        Self { since, ..self }
    }
}

const fn function(name: &'static str, signatures: Signatures, run: Run) -> Function {
    Function { name, is_method: false, since: 0, signatures, run }
}

const fn method(name: &'static str, signatures: Signatures, run: Run) -> Function {
    Function { name, is_method: true, since: 0, signatures, run }
}

const A: Type<'static> = Type::Parameter(0);
const B: Type<'static> = Type::Parameter(1);
const LIST: Type<'static> = Type::List(&A);
const STRINGS: Type<'static> = Type::List(&Type::String);

/// A function body that is a `match` on the arguments, where anything else is a value of the wrong type.
macro_rules! on {
    ($runtime:pat, $($arguments:pat $(if $guard:expr)? => $result:expr),+ $(,)?) => {
        |$runtime, arguments| match *arguments {
            $($arguments $(if $guard)? => Ok($result),)+
            _ => Err($crate::cel::Halt::MISMATCH),
        }
    };
}
use on;

fn all() -> impl Iterator<Item = &'static Function> {
    [
        operators::FUNCTIONS,
        strings::FUNCTIONS,
        conversions::FUNCTIONS,
        lists::FUNCTIONS,
        optionals::FUNCTIONS,
        quantity::FUNCTIONS,
        network::FUNCTIONS,
        time::FUNCTIONS,
        formats::FUNCTIONS,
        semver::FUNCTIONS,
        authorizer::FUNCTIONS,
    ]
    .into_iter()
    .flatten()
}

pub fn lookup(name: &str, is_method: bool) -> Option<&'static Function> {
    all().find(|function| function.is_method == is_method && function.name == name)
}

pub fn unknown_function(name: &str, is_method: bool) -> String {
    match lookup(name, !is_method) {
        Some(_) if is_method => format!("`{name}` is a function: write {name}(x)"),
        Some(_) => format!("`{name}` is a method: write x.{name}(...)"),
        None => {
            let macros = ["has", "all", "exists", "exists_one", "filter", "map", "orValue"];
            let hint = super::suggestion(name, all().map(|function| function.name).chain(macros));
            format!("Kubernetes has no function `{name}`{hint}")
        }
    }
}

/// False for text that a conversion would refuse. For a literal, the server finds that when it compiles.
pub fn literal_converts(function: &Function, text: &str, arena: &Bump) -> bool {
    let is_conversion = matches!(function.name, "int" | "uint" | "double" | "bool" | "duration" | "timestamp");
    !is_conversion || (function.run)(&mut Runtime::new(arena), &[Data::String(text)]).is_ok()
}
