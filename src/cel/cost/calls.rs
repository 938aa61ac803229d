//! The server's price of each function, and the size that it expects of the result.

use super::{Estimate, Path, larger_entry, sum};
use crate::{
    cel::{
        ast::{Expr, Kind},
        library::Function,
        types::Type,
    },
    version::Version,
};

/// The minor version from which parsing a quantity costs by its length.
const QUANTITIES_SINCE: u8 = 30;

pub(super) struct Argument<'x> {
    pub expr: &'x Expr,
    pub found: Type<'x>,
    pub estimate: Estimate<'x>,
}

impl Argument<'_> {
    fn most(&self) -> u64 {
        self.estimate.most()
    }

    /// Where the type is `dyn`, the dearest overload counts.
    fn may_be(&self, wanted: Type<'_>) -> bool {
        self.found == Type::Dyn || self.found == wanted
    }

    fn may_be_text(&self) -> bool {
        self.may_be(Type::String) || self.may_be(Type::Bytes)
    }

    fn may_be_a_list(&self) -> bool {
        matches!(self.found, Type::Dyn | Type::List(_))
    }

    /// For a list. Only its schema can bound that.
    fn largest_item(&self) -> u64 {
        let Path::At(extent) = self.estimate.path else { return u64::MAX };
        extent.element.as_ref().map_or(u64::MAX, |item| item.most)
    }
}

fn scaled(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// Of one pass over a text.
fn reading(size: u64) -> u64 {
    scaled(size, 0.1)
}

/// Without the cost of the arguments.
pub(super) fn price(function: &Function, arguments: &[Argument<'_>], version: Version) -> Estimate<'static> {
    if matches!(function.name, "quantity" | "isQuantity") && version.0 < QUANTITIES_SINCE {
        return Estimate::costing(1);
    }
    operator(function.name, arguments)
        .or_else(|| on_text(function, arguments))
        .or_else(|| on_list(function.name, arguments))
        .unwrap_or(Estimate::costing(1))
}

fn operator(name: &str, arguments: &[Argument<'_>]) -> Option<Estimate<'static>> {
    let [a, b] = arguments else { return None };
    let (are_texts, both) = (a.may_be_text() && b.may_be_text(), sum([a.most(), b.most()]));
    let comparison = Estimate::costing(reading(a.most().min(b.most())));
    Some(match name {
        "==" if matches!(a.found, Type::Named(name) if !matches!(name, "duration" | "timestamp" | "type")) => {
            Estimate::costing(1)
        }
        "==" | "!=" => comparison,
        "<" | "<=" | ">" | ">=" if are_texts => comparison,
        "in" if b.may_be_a_list() => Estimate::costing(b.most()),
        "+" if are_texts => Estimate::sized(reading(both), both),
        "+" if a.may_be_a_list() && b.may_be_a_list() => {
            Estimate { entry: larger_entry(a.estimate.entry, b.estimate.entry), ..Estimate::sized(1, both) }
        }
        _ => return None,
    })
}

fn on_text(function: &Function, arguments: &[Argument<'_>]) -> Option<Estimate<'static>> {
    let (text, rest) = arguments.split_first()?;
    let size = text.most();
    let search = |pattern: &Argument<'_>| reading(sum([size, 1])).saturating_mul(scaled(pattern.most(), 0.25));
    Some(match (function.name, rest) {
        ("dyn", []) => Estimate { cost: 1, size: text.estimate.size, entry: text.estimate.entry, path: Path::None },
        ("string", []) if text.may_be(Type::Bytes) => Estimate::sized(reading(size), size),
        ("bytes", []) if text.may_be(Type::String) => Estimate::sized(reading(size), size.saturating_mul(4)),
        ("strings.quote", []) => Estimate::sized(reading(size), sum([size, size, 2])),
        ("url" | "lowerAscii" | "upperAscii" | "substring" | "trim", _) => Estimate::sized(reading(size), size),
        ("ip", _) if function.is_method => return None,
        ("format" | "ip" | "cidr" | "isIP" | "isCIDR" | "quantity" | "isQuantity" | "semver" | "isSemver", _) => {
            Estimate::costing(reading(size))
        }
        ("ip.isCanonical", []) => Estimate::costing(scaled(size, 0.2)),
        ("containsIP" | "containsCIDR", [other]) => {
            let parsing = if other.may_be(Type::String) { reading(other.most()) } else { 0 };
            Estimate::costing(sum([parsing, if function.name == "containsIP" { 4 } else { 7 }]))
        }
        ("validate", [name]) => Estimate::costing(reading(name.most()).saturating_mul(32)),
        ("startsWith" | "endsWith", [part]) => Estimate::costing(reading(part.most())),
        ("contains", [part]) => Estimate::costing(reading(size).saturating_mul(reading(part.most()))),
        ("matches", [pattern]) if function.is_method => Estimate::costing(search(pattern)),
        ("find" | "findAll", [pattern, ..]) => Estimate::sized(search(pattern), size),
        ("split", [_, Argument { expr: Expr { kind: Kind::Int(limit), .. }, .. }]) => {
            Estimate::sized(scaled(size, 0.2), limit.cast_unsigned())
        }
        ("split", _) => Estimate::sized(scaled(size, 0.2), size),
        ("replace", [old, new, ..]) => Estimate::sized(scaled(size, 0.2), replaced_size(size, old, new.most())),
        _ => return None,
    })
}

/// The shorter the text that is replaced, the more often it may occur.
fn replaced_size(size: u64, old: &Argument<'_>, new: u64) -> u64 {
    let shortest = if matches!(old.estimate.path, Path::At(_)) { 0 } else { old.most() };
    match shortest {
        0 => sum([sum([size, 1]).saturating_mul(new), size]),
        _ if new <= shortest => size,
        _ => size.div_ceil(shortest).saturating_mul(new),
    }
}

fn on_list(name: &str, arguments: &[Argument<'_>]) -> Option<Estimate<'static>> {
    let (list, rest) = arguments.split_first()?;
    let count = list.most();
    Some(match (name, rest) {
        ("isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf", _) => Estimate::costing(match list.found {
            Type::List(Type::String | Type::Bytes) => count.saturating_mul(sum([1, reading(list.largest_item())])),
            Type::List(_) => count,
            _ => reading(count),
        }),
        ("join", _) => {
            let items = if matches!(list.found, Type::List(_)) { count.saturating_mul(list.largest_item()) } else { 0 };
            let separators = rest.first().map_or(0, |it| it.most().saturating_mul(count.saturating_sub(1)));
            Estimate::sized(reading(sum([items, separators])), sum([items, separators]))
        }
        ("sets.contains" | "sets.intersects" | "sets.equivalent", [other]) => {
            let passes = if name == "sets.equivalent" { 2 } else { 1 };
            Estimate::costing(sum([count.saturating_mul(other.most()).saturating_mul(passes), 1]))
        }
        // No server at hand takes these in a new rule, so they get the least that they could.
        ("sort" | "distinct" | "flatten" | "reverse" | "slice" | "lists.range", _) => Estimate::sized(1, 0),
        _ => return None,
    })
}
