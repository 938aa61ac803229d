//! The functions that templates may call: Go's own, Sprig's and Helm's.

mod argo;
mod collections;
mod encoding;
mod logic;
mod numbers;
mod outside;
mod patterns;
mod semver;
mod strings;

use std::sync::LazyLock;

pub use argo::normalized_name;
pub use encoding::text_of_bytes;
use rustc_hash::FxHashMap;
pub use semver::{Range, Semver};

use super::{
    fault::{Cause, Fault, Outcome},
    machine::Machine,
    trace::{Trace, Traits},
    value::{Data, Value},
};

type Run = fn(&mut Machine, &[Value]) -> Outcome<Value>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// It makes a new value of its arguments, which is unknown if one of them is.
    Makes,
    /// The same, from all that lists and maps among them hold.
    Digests,
    /// It passes values on with their own traces, and takes unknown ones.
    Passes,
}

pub struct Function {
    pub name: &'static str,
    /// A letter for each: `s` string, `i` int, `b` boolean, `l` list, `m` map, `a` any. `*` repeats the last, from none.
    parameters: &'static str,
    manner: Manner,
    run: Run,
}

const fn makes(name: &'static str, parameters: &'static str, run: Run) -> Function {
    Function { name, parameters, manner: Manner::Makes, run }
}

const fn digests(name: &'static str, parameters: &'static str, run: Run) -> Function {
    Function { name, parameters, manner: Manner::Digests, run }
}

const fn passes(name: &'static str, parameters: &'static str, run: Run) -> Function {
    Function { name, parameters, manner: Manner::Passes, run }
}

/// Each of these is also there with `must` in front. The two differ only in how they fail.
const WITH_MUST: &str = "append push prepend first rest last initial reverse uniq without has slice compact chunk merge \
    mergeOverwrite deepCopy toJson toPrettyJson toRawJson toYaml regexMatch regexFind regexFindAll \
    regexReplaceAll regexReplaceAllLiteral regexSplit dateModify";

static TABLE: LazyLock<FxHashMap<String, &'static Function>> = LazyLock::new(|| {
    let groups = [logic::ALL, strings::ALL, collections::ALL, numbers::ALL, encoding::ALL, patterns::ALL, semver::ALL];
    let all = groups.into_iter().chain([outside::ALL]).flatten();
    let mut table: FxHashMap<_, _> = all.map(|function| (function.name.to_owned(), function)).collect();
    for name in WITH_MUST.split(' ') {
        let function = table.get(name).copied();
        table.extend(function.map(|it| (format!("must{}{}", name[..1].to_ascii_uppercase(), &name[1..]), it)));
    }
    table
});

/// Whose templates they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Helm,
    ArgoCd,
}

pub fn find(name: &str, tool: Tool) -> Option<&'static Function> {
    TABLE.get(name).copied().or_else(|| argo::ALL.iter().find(|it| tool == Tool::ArgoCd && it.name == name))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE.keys().map(String::as_str)
}

/// The message follows the function's name.
fn unfit(message: impl Into<String>) -> Box<Fault> {
    Fault::operand(Trace::NONE, message)
}

impl Function {
    /// For `and` and `or`: the truth after which no further argument is evaluated.
    pub(super) fn decisive_truth(&self) -> Option<bool> {
        match self.name {
            "and" => Some(false),
            "or" => Some(true),
            _ => None,
        }
    }

    pub(super) fn check_count(&self, count: usize) -> Outcome<()> {
        let is_open = self.parameters.ends_with('*');
        let least = self.parameters.len() - if is_open { 2 } else { 0 };
        if count == least || is_open && count > least {
            return Ok(());
        }
        let (name, bound, plural) =
            (self.name, if is_open { "at least " } else { "" }, if least == 1 { "" } else { "s" });
        Err(Fault::new(Cause::Text, format!("`{name}` takes {bound}{least} argument{plural}, and gets {count}")))
    }

    pub(super) fn apply(&self, machine: &mut Machine, args: &[Value]) -> Outcome<Value> {
        let letters = self.parameters.as_bytes();
        let letters = letters.strip_suffix(b"*").unwrap_or(letters);
        let (mut trace, mut unknown, mut size) = (Trace::NONE, None, 0);
        for (at, arg) in args.iter().enumerate() {
            let letter = letters[at.min(letters.len() - 1)];
            let wanted = match (letter, &arg.data) {
                (b'a', Data::Unknown(_)) if self.manner == Manner::Passes => None,
                (_, Data::Unknown(truth)) => {
                    unknown = unknown.or(Some((*truth, arg.trace)));
                    None
                }
                (b'a', _) | (b's', Data::Str(_) | Data::Traced(_)) | (b'i', Data::Int(_)) | (b'b', Data::Bool(_)) => {
                    None
                }
                (b'l', Data::List(_)) | (b'm', Data::Map(_) | Data::Absent) => None,
                (b'l', Data::Object(object)) if object.plain().as_list().is_some() => None,
                (b's', _) => Some("a string"),
                (b'i', _) => Some("an `int`"),
                (b'b', _) => Some("a boolean"),
                (b'l', _) => Some("a list"),
                _ => Some("a map"),
            };
            if let Some(wanted) = wanted {
                return Err(Fault::operand(
                    arg.trace,
                    format!("`{}` needs {wanted}, and gets {}", self.name, arg.noun()),
                ));
            }
            size += arg.str().len() / 16 + arg.as_list().filter(|_| letter == b'l').map_or(0, <[_]>::len);
            let own = match self.manner {
                Manner::Digests => machine.consume(arg, 0)?,
                Manner::Makes if matches!(arg.data, Data::Traced(_)) => machine.consume(arg, 0)?,
                Manner::Makes => arg.trace,
                Manner::Passes => Trace::of(arg.trace.traits),
            };
            trace = machine.origins.join(trace, own);
        }
        machine.budget.spend(size)?;
        if let Some((truth, own)) = unknown {
            let trace = if self.manner == Manner::Passes { own } else { trace };
            return Ok(Value::unknown(truth).traced(trace).with(Traits::UNKNOWN));
        }
        let mut value = (self.run)(machine, args).map_err(|mut fault| {
            if fault.cause == Cause::Operand && fault.place.is_none() && self.manner != Manner::Passes {
                fault.trace = trace;
            }
            if fault.message.starts_with(' ') {
                fault.message = format!("`{}`{}", self.name, fault.message);
            }
            fault
        })?;
        if self.manner != Manner::Passes {
            machine.budget.spend_bytes(value.str().len())?;
            value.trace = machine.origins.join(value.trace, trace);
        }
        Ok(value)
    }
}
