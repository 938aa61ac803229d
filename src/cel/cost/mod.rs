//! The worst-case cost that the server estimates for a CRD's rule, before any object exists.
//!
//! The figure is the server's, oddities included. For a function whose price is not known here it is lower.

mod calls;

use super::{
    Program, TypeChecker,
    ast::{Access, Expr, Kind, Loop, LoopKind},
    types::Type,
};

const NEW_LIST: u64 = 10;
const NEW_MAP: u64 = 30;
// The minor versions from which the server prices what is inside `has()`, and follows the size of a computed item.
const PRESENCE_SINCE: u8 = 28;
const COMPUTED_ITEMS_SINCE: u8 = 33;

/// How large a schema lets a value and its parts be.
#[derive(Default)]
pub struct Extent<'t> {
    /// In bytes, items or entries. 0 for any other value.
    pub most: u64,
    pub fields: Vec<(&'t str, Extent<'t>)>,
    /// The items of a list or the values of a map.
    pub element: Option<Box<Extent<'t>>>,
    pub is_map: bool,
}

/// The server gives the keys of a map no size.
static KEY: Extent<'static> = Extent { most: 0, fields: Vec::new(), element: None, is_map: false };

/// The way from `self` to a value, by which the server finds its size.
#[derive(Clone, Copy, Default)]
enum Path<'e> {
    /// The value is computed.
    #[default]
    None,
    At(&'e Extent<'e>),
    /// It leads out of the schema.
    Lost,
}

/// What is known of an expression. A size that is `None` has no limit.
#[derive(Clone, Copy, Default)]
struct Estimate<'e> {
    cost: u64,
    size: Option<u64>,
    path: Path<'e>,
    /// The largest key and the largest value, in a collection that the expression itself builds.
    entry: Option<[u64; 2]>,
}

impl Estimate<'_> {
    fn costing(cost: u64) -> Self {
        Estimate { cost, ..Estimate::default() }
    }

    fn sized(cost: u64, size: u64) -> Self {
        Estimate { cost, size: Some(size), ..Estimate::default() }
    }

    fn most(&self) -> u64 {
        self.size.unwrap_or(u64::MAX)
    }
}

struct Estimator<'e, 't> {
    types: &'e TypeChecker<'t>,
    root: &'e Extent<'e>,
    locals: Vec<Estimate<'e>>,
}

/// `types` must have checked the program last. `own` is the extent of `self`.
pub fn estimate(program: &Program, types: &TypeChecker<'_>, own: &Extent<'_>) -> u64 {
    Estimator { types, root: own, locals: Vec::new() }.of(&program.root).cost
}

fn sum(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

fn larger_entry(a: Option<[u64; 2]>, b: Option<[u64; 2]>) -> Option<[u64; 2]> {
    a.zip(b).map(|(a, b)| [a[0].max(b[0]), a[1].max(b[1])])
}

fn is_scalar(found: Type<'_>) -> bool {
    match found {
        Type::Optional(inner) => is_scalar(*inner),
        Type::Named(name) => matches!(name, "duration" | "timestamp"),
        _ => matches!(found, Type::Bool | Type::Int | Type::Uint | Type::Double),
    }
}

impl<'e> Estimator<'e, '_> {
    fn of(&mut self, expr: &Expr) -> Estimate<'e> {
        let mut estimate = self.by_kind(expr);
        let declared = if let Path::At(extent) = estimate.path { Some(extent.most) } else { None };
        let scalar = is_scalar(self.types.type_of(expr)).then_some(1);
        estimate.size = match expr.kind {
            Kind::Local(_) => declared.or(scalar).or(estimate.size),
            _ => estimate.size.or(declared).or(scalar),
        };
        estimate.entry = estimate.entry.filter(|_| self.is_from(COMPUTED_ITEMS_SINCE));
        estimate
    }

    fn is_from(&self, minor: u8) -> bool {
        self.types.version.0 >= minor
    }

    fn by_kind(&mut self, expr: &Expr) -> Estimate<'e> {
        match &expr.kind {
            Kind::Null | Kind::Bool(_) | Kind::Int(_) | Kind::Uint(_) | Kind::Double(_) => Estimate::sized(0, 1),
            Kind::String(text) => Estimate::sized(0, text.chars().count() as u64),
            Kind::Pattern(pattern) => Estimate::sized(0, pattern.source().chars().count() as u64),
            Kind::Bytes(bytes) => Estimate::sized(0, bytes.len() as u64),
            // The server takes every name for `self`.
            Kind::Input(_) | Kind::Variable(_) | Kind::Type(_) => {
                Estimate { path: Path::At(self.root), ..Estimate::costing(1) }
            }
            Kind::Local(slot) => Estimate { cost: 1, ..self.locals[*slot] },
            Kind::Select(target, field, access) => self.select(target, field.in_object(), *access),
            Kind::Index(operands, access) => self.index(operands, *access),
            Kind::Call(function, args) => {
                let given: Vec<_> = args.iter().map(|arg| self.argument(arg)).collect();
                let own = calls::price(function, &given, self.types.version);
                Estimate { cost: sum(given.iter().map(|it| it.estimate.cost).chain([own.cost])), ..own }
            }
            Kind::And(operands) | Kind::Or(operands) => Estimate::costing(self.total(operands)),
            Kind::Fallback { operands, .. } => Estimate::costing(sum([1, self.total(&**operands)])),
            Kind::Conditional(operands) => {
                let [condition, then, otherwise] = operands.each_ref().map(|operand| self.of(operand));
                let cost = sum([condition.cost, then.cost.max(otherwise.cost)]);
                let entry = larger_entry(then.entry, otherwise.entry);
                Estimate { entry, ..Estimate::sized(cost, then.most().max(otherwise.most())) }
            }
            Kind::List(items) => {
                let (cost, largest) = self.parts(items.iter().map(|(item, _)| item));
                Estimate { entry: Some([1, largest]), ..Estimate::sized(sum([NEW_LIST, cost]), items.len() as u64) }
            }
            Kind::Map(entries) => {
                let keys = self.parts(entries.iter().map(|(key, ..)| key));
                let values = self.parts(entries.iter().map(|(_, value, _)| value));
                let cost = sum([NEW_MAP, keys.0, values.0]);
                Estimate { entry: Some([keys.1, values.1]), ..Estimate::sized(cost, entries.len() as u64) }
            }
            Kind::Loop(each) => self.repeat(each),
        }
    }

    fn total(&mut self, operands: &[Expr]) -> u64 {
        self.parts(operands.iter()).0
    }

    /// Their cost together, and the size of the largest.
    fn parts<'x>(&mut self, parts: impl Iterator<Item = &'x Expr>) -> (u64, u64) {
        let estimates = parts.map(|part| self.of(part));
        estimates.fold((0, 0), |(cost, largest), part| (sum([cost, part.cost]), largest.max(part.most())))
    }

    /// The server skips the first step of a path, so a step from a computed value arrives at `self`.
    fn step(&self, from: Path<'e>, down: impl FnOnce(&'e Extent<'e>) -> Option<&'e Extent<'e>>) -> Path<'e> {
        match from {
            Path::None => Path::At(self.root),
            Path::At(extent) => down(extent).map_or(Path::Lost, Path::At),
            Path::Lost => Path::Lost,
        }
    }

    fn select(&mut self, target: &Expr, name: &str, access: Access) -> Estimate<'e> {
        let holder = self.of(target);
        match access {
            Access::Test => Estimate::costing(if self.is_from(PRESENCE_SINCE) { holder.cost } else { 0 }),
            Access::Optional => Estimate::costing(sum([holder.cost, 1])),
            Access::Plain => {
                let own = u64::from(matches!(self.types.type_of(target), Type::Map(..) | Type::Object(_)));
                let field = |extent: &'e Extent<'e>| extent.fields.iter().find(|it| it.0 == name).map(|it| &it.1);
                Estimate { path: self.step(holder.path, field), ..Estimate::costing(sum([holder.cost, own])) }
            }
        }
    }

    fn index(&mut self, [target, key]: &[Expr; 2], access: Access) -> Estimate<'e> {
        let holder = self.of(target);
        let cost = sum([holder.cost, self.of(key).cost, 1]);
        if access != Access::Plain || matches!(self.types.type_of(target), Type::Optional(_)) {
            return Estimate::costing(cost);
        }
        let path = self.step(holder.path, |extent| extent.element.as_deref());
        Estimate { cost, size: holder.entry.map(|[_, value]| value), path, entry: None }
    }

    fn argument<'x>(&mut self, expr: &'x Expr) -> calls::Argument<'x>
    where
        'e: 'x,
    {
        calls::Argument { expr, found: self.types.type_of(expr), estimate: self.of(expr) }
    }

    /// What a loop binds: its key and its value, or one of them.
    fn variables(&self, each: &Loop, range: Estimate<'e>) -> Vec<Estimate<'e>> {
        let is_list = matches!(self.types.type_of(&each.range), Type::List(_));
        let variable =
            |side: usize, path| Estimate { size: range.entry.map(|it| it[side]), path, ..Estimate::default() };
        let key = variable(0, self.step(range.path, |extent| extent.is_map.then_some(&KEY)));
        let value = variable(1, self.step(range.path, |extent| extent.element.as_deref()));
        match each.kind {
            LoopKind::OptionalMap | LoopKind::OptionalFlatMap => {
                let path = if self.is_from(COMPUTED_ITEMS_SINCE) { Path::None } else { Path::At(self.root) };
                vec![Estimate { path, ..Estimate::default() }]
            }
            _ if each.pairs => vec![key, value],
            _ => vec![if is_list { value } else { key }],
        }
    }

    /// A loop is priced as what its macro expands to: a start, an upkeep for each turn, and an end.
    fn repeat(&mut self, each: &Loop) -> Estimate<'e> {
        let (range, outer) = (self.of(&each.range), self.locals.len());
        self.locals.extend(self.variables(each, range));
        let (filter, body) = (each.filter.as_ref().map_or(0, |filter| self.of(filter).cost), self.of(&each.body));
        let kept = match self.locals[outer] {
            Estimate { path: Path::At(extent), .. } => extent.most,
            item => item.size.unwrap_or(if is_of_scalars(self.types.type_of(&each.range)) { 1 } else { u64::MAX }),
        };
        self.locals.truncate(outer);
        let (once, upkeep, largest) = match each.kind {
            LoopKind::All => (1, 3, None),
            LoopKind::Exists => (1, 4, None),
            LoopKind::ExistsOne => (2, 2, None),
            LoopKind::Filter => (NEW_LIST + 1, NEW_LIST + 3, Some(kept)),
            LoopKind::Map | LoopKind::SortBy => (NEW_LIST + 1, NEW_LIST + 2, Some(body.most())),
            LoopKind::MapValues => (NEW_MAP + 1, 3, Some(0)),
            LoopKind::MapEntries => (NEW_MAP + 1, 2, Some(0)),
            LoopKind::OptionalMap | LoopKind::OptionalFlatMap => {
                return Estimate::costing(sum([range.cost, range.cost, NEW_LIST + 2, body.cost]));
            }
        };
        let cost = sum([range.cost, once, range.most().saturating_mul(sum([upkeep, filter, body.cost]))]);
        Estimate { cost, size: largest.map(|_| range.most()), entry: largest.map(|it| [1, it]), path: Path::None }
    }
}

fn is_of_scalars(range: Type<'_>) -> bool {
    matches!(range, Type::List(item) if is_scalar(*item))
}
