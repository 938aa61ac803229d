//! The rules. Those about one object attach to a type, and run wherever the schema has a value of that type.

mod admission_policy;
mod annotations;
pub mod checks;
pub mod crd;
pub mod embedded;
pub mod expectations;
mod kinds;
pub mod meta;
pub mod mistakes;
mod network;
pub mod plugins;
pub mod route_expectations;
pub mod scope;
mod selector;
pub mod update;

use std::sync::OnceLock;

use crate::schema::{Context, Field, Object, TypeId, Typed};

type Run = for<'a> fn(Field<'a>, &mut Context<'_>);

pub struct Check {
    type_name: &'static str,
    run: Run,
}

/// Attaches a function to a type such as `networking.IPBlock`, in every API version. A kind is a type too.
///
/// It runs on each present value of the type, and on a null item of a list, which the server reads as `{}`.
pub const fn on(type_name: &'static str, run: Run) -> Check {
    Check { type_name, run }
}

fn all_checks() -> impl Iterator<Item = &'static Check> {
    let topics =
        [&[selector::CHECKS, admission_policy::CHECKS], network::TOPICS, kinds::TOPICS, crd::TOPICS, mistakes::TOPICS];
    topics.into_iter().flatten().copied().flatten()
}

/// Each type's are gathered when it first turns up, which spares a small run the others.
fn checks_of(type_id: TypeId) -> &'static [Run] {
    static BY_TYPE: [OnceLock<Box<[Run]>>; TypeId::COUNT] = [const { OnceLock::new() }; TypeId::COUNT];
    let is_for_it = |check: &&Check| check.type_name == type_id.definition().name;
    BY_TYPE[type_id.index()].get_or_init(|| all_checks().filter(is_for_it).map(|check| check.run).collect())
}

/// Runs the rules on the values that the schema walk found.
pub fn check(object: &Object<'_>, values: &[Typed], cx: &mut Context<'_>) {
    let first = cx.findings().len();
    for value in values {
        for run in checks_of(value.type_id) {
            run(object.field_at(object.root.with_id(value.node)), cx);
        }
    }
    kinds::soften_unchecked(object, first, cx);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_check_attaches_to_a_type_that_exists() {
        for check in all_checks() {
            assert!(TypeId::named(check.type_name).next().is_some(), "{}", check.type_name);
        }
    }
}
