//! Versions and ranges as Helm reads them. The `semver` crate refuses most that charts have: `v1.2`, `>=1.19-0`, `a || b`.

use std::{cmp::Ordering, rc::Rc};

use super::{Function, makes, unfit};
use crate::template::{
    fault::Outcome,
    value::{Data, Object, Value},
};

pub static ALL: &[Function] = &[
    makes("semver", "s", |_, args| Ok(Data::Object(Rc::new(version(&args[0])?)).into())),
    makes("semverCompare", "ss", |_, args| {
        let range =
            Range::parse(args[0].str()).ok_or_else(|| unfit(" is given a text that is no range of versions"))?;
        Ok(range.allows(&version(&args[1])?).into())
    }),
];

fn version(text: &Value) -> Outcome<Semver> {
    Semver::parse(text.str()).ok_or_else(|| unfit(" is given a text that is no version"))
}

#[derive(Clone)]
pub struct Semver {
    pub numbers: [u64; 3],
    prerelease: String,
    build: String,
    written: String,
}

impl Semver {
    pub fn parse(text: &str) -> Option<Semver> {
        Semver::parse_partial(text, &[]).map(|(version, _)| version)
    }

    /// Also gives how many numbers stand before the first wildcard.
    fn parse_partial(written: &str, wildcards: &[&str]) -> Option<(Semver, usize)> {
        let is_label = |text: &str| {
            text.split('.')
                .all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-'))
        };
        let cut = |text, sign| str::split_once(text, sign).map_or(Some((text, "")), |it| is_label(it.1).then_some(it));
        let (rest, build) = cut(written.strip_prefix('v').unwrap_or(written), '+')?;
        let (core, prerelease) = cut(rest, '-')?;
        let (mut numbers, mut count) = ([0; 3], 0);
        for (at, part) in core.split('.').enumerate() {
            let number = numbers.get_mut(at)?;
            if !wildcards.contains(&part) {
                let parsed = part.parse().ok()?;
                (*number, count) = if count == at { (parsed, count + 1) } else { (0, count) };
            }
        }
        Some((Semver { numbers, prerelease: prerelease.into(), build: build.into(), written: written.into() }, count))
    }

    fn compare(&self, other: &Semver) -> Ordering {
        let parts = |version: &'_ Semver| {
            let part = |part: &str| part.parse::<u64>().map_err(|_| part.to_owned());
            (version.prerelease.is_empty(), version.prerelease.split('.').map(part).collect::<Vec<_>>())
        };
        self.numbers.cmp(&other.numbers).then_with(|| parts(self).cmp(&parts(other)))
    }
}

impl Object for Semver {
    fn member(&self, name: &str, args: &[Value]) -> Option<Outcome<Value>> {
        let number = |at: usize| Value::from(Data::Int64(self.numbers[at] as i64));
        let order = || match &args.first()?.data {
            Data::Object(other) => Some(self.compare(&Semver::parse(other.plain().str())?)),
            _ => None,
        };
        Some(Ok(match name {
            "Major" => number(0),
            "Minor" => number(1),
            "Patch" => number(2),
            "Prerelease" => self.prerelease.as_str().into(),
            "Metadata" => self.build.as_str().into(),
            "Original" => self.written.as_str().into(),
            "String" => self.plain(),
            "Compare" => Data::Int(order()? as i64).into(),
            "LessThan" => order()?.is_lt().into(),
            "GreaterThan" => order()?.is_gt().into(),
            "Equal" => order()?.is_eq().into(),
            _ => return None,
        }))
    }

    fn plain(&self) -> Value {
        let [major, minor, patch] = self.numbers;
        let tail = |sign: &str, text: &str| if text.is_empty() { String::new() } else { [sign, text].concat() };
        format!("{major}.{minor}.{patch}{}{}", tail("-", &self.prerelease), tail("+", &self.build)).into()
    }
}

/// Alternatives, each with bounds that must all hold.
pub struct Range(Vec<Vec<Bound>>);

struct Bound {
    operator: &'static str,
    version: Semver,
    /// How many of its numbers are given.
    given: usize,
}

impl Range {
    pub fn parse(text: &str) -> Option<Range> {
        const OPERATORS: [&str; 12] = [">=", "=>", "<=", "=<", "!=", "~>", ">", "<", "=", "~", "^", ""];
        let alternative = |mut rest: &str| {
            let mut bounds: Vec<Bound> = Vec::new();
            while !rest.trim().is_empty() {
                rest = rest.trim_start_matches([' ', ',', '\t', '\n']);
                let operator = match rest.strip_prefix("- ") {
                    Some(_) => bounds.last_mut().map(|lower| lower.operator = ">=").map(|()| "<=")?,
                    None => OPERATORS.into_iter().find(|operator| rest.starts_with(operator))?,
                };
                rest = rest[operator.len()..].trim_start();
                let (word, after) = rest.split_at(rest.find([' ', ',', '\t', '\n']).unwrap_or(rest.len()));
                let (version, given) = Semver::parse_partial(word, &["x", "X", "*"])?;
                bounds.push(Bound { operator, version, given });
                rest = after;
            }
            Some(bounds).filter(|bounds| !bounds.is_empty())
        };
        text.split("||").map(alternative).collect::<Option<_>>().map(Range)
    }

    pub fn allows(&self, version: &Semver) -> bool {
        self.0.iter().any(|bounds| {
            let takes_prereleases = bounds.iter().any(|bound| !bound.version.prerelease.is_empty());
            (takes_prereleases || version.prerelease.is_empty()) && bounds.iter().all(|bound| bound.allows(version))
        })
    }
}

impl Bound {
    fn allows(&self, version: &Semver) -> bool {
        let (order, own) = (version.compare(&self.version), &self.version.numbers);
        let first = |count: usize| version.numbers[..count].cmp(&own[..count]);
        let loosely = if self.given < 3 { first(self.given) } else { order };
        match self.operator {
            ">=" | "=>" => order.is_ge(),
            "<" => order.is_lt(),
            ">" => if self.given == 0 { order } else { loosely }.is_gt(),
            "<=" | "=<" => loosely.is_le(),
            "!=" => loosely.is_ne(),
            "~" | "~>" => order.is_ge() && (*own == [0; 3] && self.given == 3 || first(self.given.min(2)).is_eq()),
            "^" => {
                order.is_ge() && first(own.iter().position(|it| *it > 0).map_or(3, |at| at + 1).min(self.given)).is_eq()
            }
            _ => order.is_ge() && loosely.is_eq(),
        }
    }
}
