//! Finds what the API server finds when it compiles an expression: wrong types, unknown fields, bad literals.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::ast::{Access, Expr, FieldName, Kind, Loop, LoopKind};
use super::library::{self, Function};
use super::types::{TYPE, Type};
use super::{CompileError, Program};
use crate::{diagnostic::Quoted, version::Version};

type Checked<'t> = Result<Type<'t>, CompileError>;

/// The types of a scope's names, and the Kubernetes version whose libraries count.
pub struct TypeChecker<'t> {
    arena: &'t Bump,
    pub(super) version: Version,
    inputs: &'t [Type<'t>],
    variables: Vec<Type<'t>>,
    locals: Vec<Type<'t>>,
    /// The type of each part of the program that was checked last.
    found: FxHashMap<*const Expr, Type<'t>>,
}

fn fail<T>(expr: &Expr, message: String) -> Result<T, CompileError> {
    Err(CompileError { at: expr.at, message })
}

impl<'t> TypeChecker<'t> {
    pub fn new(arena: &'t Bump, version: Version, inputs: &'t [Type<'t>]) -> Self {
        Self { arena, version, inputs, variables: Vec::new(), locals: Vec::new(), found: FxHashMap::default() }
    }

    /// Checks the next variable of the scope, which later expressions may use even if it is wrong.
    pub fn declare(&mut self, variable: &Program) -> Result<(), CompileError> {
        let found = self.infer(&variable.root).map(|found| self.published(found));
        self.variables.push(*found.as_ref().unwrap_or(&Type::Free));
        found.map(drop)
    }

    /// The server keeps only plain types for a variable.
    fn published(&self, found: Type<'t>) -> Type<'t> {
        let inner = |part: &Type<'t>| self.keep(self.published(*part));
        match found {
            Type::List(item) => Type::List(inner(item)),
            Type::Map(key, value) => Type::Map(inner(key), inner(value)),
            Type::Named("duration" | "timestamp") => found,
            Type::Free | Type::Named(_) | Type::Optional(_) | Type::Object(_) => Type::Dyn,
            _ => found,
        }
    }

    pub fn check(&mut self, program: &Program, wanted: Type<'t>) -> Result<(), CompileError> {
        self.found.clear();
        let message = match self.infer(&program.root)? {
            found if found.is_same(wanted) => return Ok(()),
            Type::Dyn if wanted == Type::Bool => "it must be a bool, but its type is not known; add `== true`".into(),
            Type::Dyn => format!("it must be a {wanted}, but its type is not known; wrap it in `{wanted}(...)`"),
            found => format!("it must be a {wanted}, not {found}"),
        };
        Err(CompileError { at: 0, message })
    }

    fn keep(&self, kept: Type<'t>) -> &'t Type<'t> {
        self.arena.alloc(kept)
    }

    fn needs(&self, expr: &Expr, minor: u8, what: impl FnOnce() -> String) -> Result<(), CompileError> {
        if self.version.0 < minor {
            fail(expr, format!("{} needs Kubernetes 1.{minor} or later", what()))
        } else {
            Ok(())
        }
    }

    fn needs_optionals(&self, expr: &Expr, access: Access) -> Result<(), CompileError> {
        if access == Access::Optional { self.needs(expr, library::OPTIONALS_SINCE, || "`?`".into()) } else { Ok(()) }
    }

    pub(super) fn type_of(&self, expr: &Expr) -> Type<'t> {
        self.found.get(&std::ptr::from_ref(expr)).copied().unwrap_or(Type::Free)
    }

    fn infer(&mut self, expr: &Expr) -> Checked<'t> {
        self.by_kind(expr).inspect(|found| _ = self.found.insert(expr, *found))
    }

    fn by_kind(&mut self, expr: &Expr) -> Checked<'t> {
        Ok(match &expr.kind {
            Kind::Null => Type::Null,
            Kind::Bool(_) => Type::Bool,
            Kind::Int(_) => Type::Int,
            Kind::Uint(_) => Type::Uint,
            Kind::Double(_) => Type::Double,
            Kind::String(_) => Type::String,
            Kind::Bytes(_) => Type::Bytes,
            Kind::Type(_) => TYPE,
            Kind::Input(slot) => self.inputs[*slot],
            Kind::Variable(slot) => self.variables[*slot],
            Kind::Local(slot) => self.locals[*slot],
            Kind::Pattern(pattern) => match pattern.syntax_error() {
                Some(why) => return fail(expr, format!("the pattern is not valid: {why}")),
                None => Type::String,
            },
            Kind::Select(target, field, access) => return self.select(expr, target, field, *access),
            Kind::Index(operands, access) => return self.index(expr, operands, *access),
            Kind::Call(function, args) => return self.call(expr, function, args),
            Kind::And(operands) | Kind::Or(operands) => {
                return operands.iter().try_for_each(|operand| self.condition(operand)).map(|()| Type::Bool);
            }
            Kind::Conditional(operands) => return self.conditional(expr, operands),
            Kind::Fallback { operands, unwrap } => return self.fallback(expr, operands, *unwrap),
            Kind::List(items) => return self.list(items),
            Kind::Map(entries) => return self.map(entries),
            Kind::Loop(each) => return self.repeat(expr, each),
        })
    }

    fn condition(&mut self, expr: &Expr) -> Result<(), CompileError> {
        match self.infer(expr)? {
            Type::Bool | Type::Dyn | Type::Free => Ok(()),
            other => fail(expr, format!("a condition must be a bool, not {other}")),
        }
    }

    fn conditional(&mut self, expr: &Expr, [condition, then, otherwise]: &[Expr; 3]) -> Checked<'t> {
        self.condition(condition)?;
        let (then, otherwise) = (self.infer(then)?, self.infer(otherwise)?);
        let joined = then.join(otherwise, self.arena);
        joined.map_or_else(|| fail(expr, format!("the branches of `?:` are {then} and {otherwise}")), Ok)
    }

    /// The type inside an optional, and whether there was one.
    fn peel(&mut self, target: &Expr) -> Result<(Type<'t>, bool), CompileError> {
        Ok(match self.infer(target)? {
            Type::Optional(inner) => (*inner, true),
            plain => (plain, false),
        })
    }

    fn accessed(&self, found: Type<'t>, optional: bool, access: Access) -> Type<'t> {
        match access {
            Access::Test => Type::Bool,
            Access::Plain if !optional => found,
            _ => Type::Optional(self.keep(found)),
        }
    }

    fn select(&mut self, expr: &Expr, target: &Expr, field: &FieldName, access: Access) -> Checked<'t> {
        self.needs_optionals(expr, access)?;
        let (holder, optional) = self.peel(target)?;
        let written = &field.written;
        let found = match holder {
            Type::Dyn | Type::Free => Type::Dyn,
            Type::Map(_, value) => *value,
            Type::Object(fields) => match fields.iter().find(|(name, _)| *name == field.in_object()) {
                Some((_, found)) => *found,
                None => {
                    let hint = super::suggestion(written, fields.iter().map(|(name, _)| *name));
                    return fail(expr, format!("there is no field `{written}`{hint}"));
                }
            },
            other => return fail(expr, format!("{other} has no fields, so no `{written}`")),
        };
        Ok(self.accessed(found, optional, access))
    }

    fn index(&mut self, expr: &Expr, [target, key]: &[Expr; 2], access: Access) -> Checked<'t> {
        self.needs_optionals(expr, access)?;
        let ((holder, optional), key) = (self.peel(target)?, self.infer(key)?);
        let found = match holder {
            Type::Dyn | Type::Free => Type::Dyn,
            Type::List(item) if Type::Int.join(key, self.arena).is_some() => *item,
            Type::Map(wanted, value) if wanted.join(key, self.arena).is_some() => *value,
            _ => return fail(expr, format!("{holder} cannot be indexed by {key}")),
        };
        Ok(self.accessed(found, optional, access))
    }

    fn call(&mut self, expr: &Expr, function: &Function, args: &[Expr]) -> Checked<'t> {
        let mut given = [Type::Dyn; 4];
        for (index, (slot, arg)) in given.iter_mut().zip(args).enumerate() {
            *slot = match &arg.kind {
                // The one list whose items may differ in type.
                Kind::List(items) if function.name == "format" && index == 1 => {
                    items.iter().try_for_each(|(item, _)| self.infer(item).map(drop))?;
                    Type::List(&Type::Dyn)
                }
                _ => self.infer(arg)?,
            };
        }
        self.resolve(expr, function, args, &given[..args.len()])
    }

    fn resolve(&self, expr: &Expr, function: &Function, args: &[Expr], given: &[Type<'t>]) -> Checked<'t> {
        let name = function.name;
        self.needs(expr, function.since, || format!("`{name}`"))?;
        if let [Expr { kind: Kind::String(text), .. }] = args
            && !library::literal_converts(function, text, self.arena)
        {
            return fail(&args[0], format!("`{name}` cannot convert {}", Quoted(text)));
        }
        let mut result: Option<Type<'t>> = None;
        for (returned, wanted) in function.signatures.iter().filter_map(|signature| signature.split_last()) {
            let mut parameters = [Type::Free; 2];
            let fits = |(wanted, given): (&Type<'t>, &Type<'t>)| wanted.accepts(*given, &mut parameters, self.arena);
            if wanted.len() == given.len() && wanted.iter().zip(given).all(fits) {
                let returned = returned.settle(&parameters, Type::Free, self.arena);
                result = Some(result.filter(|earlier| *earlier != returned).map_or(returned, |_| Type::Dyn));
            }
        }
        result.ok_or_else(|| {
            let given: Vec<_> = given.iter().map(Type::to_string).collect();
            CompileError { at: expr.at, message: format!("`{name}` does not work on {}", given.join(" and ")) }
        })
    }

    fn unwrapped(&mut self, expr: &Expr) -> Checked<'t> {
        match self.infer(expr)? {
            Type::Optional(inner) => Ok(*inner),
            Type::Dyn | Type::Free => Ok(Type::Free),
            other => fail(expr, format!("an optional is needed here, not {other}")),
        }
    }

    fn fallback(&mut self, expr: &Expr, [first, second]: &[Expr; 2], unwrap: bool) -> Checked<'t> {
        let first = self.unwrapped(first)?;
        let second = if unwrap { self.infer(second) } else { self.unwrapped(second) }?;
        match first.join(second, self.arena) {
            Some(joined) => Ok(if unwrap { joined } else { Type::Optional(self.keep(joined)) }),
            None => fail(expr, format!("the value is {first} but its fallback is {second}")),
        }
    }

    /// Adds an item to a list or map literal whose items so far are `earlier`.
    fn gather(&mut self, earlier: Type<'t>, item: &Expr, access: Access) -> Checked<'t> {
        self.needs_optionals(item, access)?;
        let found = if access == Access::Optional { self.unwrapped(item) } else { self.infer(item) }?;
        match earlier.join(found, self.arena).filter(|_| earlier.is_same(found)) {
            Some(joined) => Ok(joined),
            None => fail(item, format!("a literal cannot mix {earlier} with {found}; wrap each in `dyn(...)`")),
        }
    }

    fn list(&mut self, items: &[(Expr, Access)]) -> Checked<'t> {
        let item = items.iter().try_fold(Type::Free, |earlier, (item, access)| self.gather(earlier, item, *access))?;
        Ok(Type::List(self.keep(item)))
    }

    fn map(&mut self, entries: &[(Expr, Expr, Access)]) -> Checked<'t> {
        let (mut keys, mut values) = (Type::Free, Type::Free);
        for (key, value, access) in entries {
            keys = self.gather(keys, key, Access::Plain)?;
            values = self.gather(values, value, *access)?;
        }
        Ok(Type::Map(self.keep(keys), self.keep(values)))
    }

    /// The types of a loop's key and value, and of what a loop with one variable binds.
    fn range(&mut self, expr: &Expr, each: &Loop) -> Result<[Type<'t>; 3], CompileError> {
        if each.pairs {
            self.needs(expr, library::PAIR_LOOPS_SINCE, || "a loop with two variables".into())?;
        }
        if each.kind == LoopKind::SortBy {
            self.needs(expr, library::LIST_EXTENSIONS_SINCE, || "`sortBy`".into())?;
        }
        if matches!(each.kind, LoopKind::OptionalMap | LoopKind::OptionalFlatMap) {
            return Ok([self.unwrapped(&each.range)?; 3]);
        }
        match self.infer(&each.range)? {
            Type::List(item) => Ok([Type::Int, *item, *item]),
            Type::Map(key, value) => Ok([*key, *value, *key]),
            Type::Dyn | Type::Free => Ok([Type::Dyn; 3]),
            other => fail(expr, format!("a loop needs a list or a map, not {other}")),
        }
    }

    fn repeat(&mut self, expr: &Expr, each: &Loop) -> Checked<'t> {
        let [key, value, single] = self.range(expr, each)?;
        let outer = self.locals.len();
        if each.pairs {
            self.locals.extend([key, value]);
        } else {
            self.locals.push(single);
        }
        let body = &each.body;
        let result = each.filter.iter().try_for_each(|filter| self.condition(filter)).and_then(|()| match each.kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => self.condition(body).map(|()| Type::Bool),
            LoopKind::Filter => self.condition(body).map(|()| Type::List(self.keep(single))),
            LoopKind::SortBy => self.infer(body).map(|_| Type::List(self.keep(single))),
            LoopKind::Map => self.infer(body).map(|item| Type::List(self.keep(item))),
            LoopKind::MapValues => self.infer(body).map(|value| Type::Map(self.keep(key), self.keep(value))),
            LoopKind::OptionalMap => self.infer(body).map(|value| Type::Optional(self.keep(value))),
            LoopKind::MapEntries | LoopKind::OptionalFlatMap => self.infer(body),
        });
        self.locals.truncate(outer);
        result
    }
}
