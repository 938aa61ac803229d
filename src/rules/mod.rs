//! The rules. Those about one object attach to a type, and run wherever the schema has a value of that type.

mod admission_policy;
pub mod checks;
pub mod crd;
pub mod cross;
pub mod expectations;
mod kinds;
pub mod meta;
pub mod mistakes;
mod network;
mod selector;

use std::sync::LazyLock;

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

/// The checks of each type.
static BY_TYPE: LazyLock<Vec<Vec<Run>>> = LazyLock::new(|| {
    let mut table = vec![Vec::new(); TypeId::COUNT];
    for check in all_checks() {
        TypeId::named(check.type_name).for_each(|id| table[id.index()].push(check.run));
    }
    table
});

/// Runs the rules on the values that the schema walk found.
pub fn check(object: &Object<'_>, values: &[Typed], cx: &mut Context<'_>) {
    let by_type = &*BY_TYPE;
    let first = cx.findings().len();
    for value in values {
        for run in &by_type[value.type_id.index()] {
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
