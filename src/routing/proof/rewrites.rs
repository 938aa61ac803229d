//! When a few paths are enough to show that two rewrites agree on a whole class of them.

use regex_syntax::hir::{Class, Dot, Hir, HirKind, Look, Repetition};

use super::classes::containing;
use crate::routing::template::{Piece, Template};

const MOST_SHAPES: usize = 64;

/// One way through a regex: parts of a fixed length, and perhaps `.*` at the end.
#[derive(Clone, Default)]
struct Shape {
    parts: Vec<Hir>,
    has_tail: bool,
}

/// Patterns that tell apart the ways in which a template's regex can match, so that within one class of paths each of
/// its groups starts at a fixed place. `None` if there is no such list, or the template does not read the path from
/// left to right.
pub fn refinements(template: &Template) -> Option<Vec<Hir>> {
    let taken = template.pieces.iter().filter(|piece| !matches!(piece, Piece::Text(_))).count();
    let Some(expression) = &template.expression else { return (taken <= 1).then(Vec::new) };
    let groups: Vec<usize> = template.groups().collect();
    let is_in_order = groups.is_sorted_by(|a, b| a < b) && !nests(&expression.hir, &groups, false);
    let starts_at_root =
        expression.source.starts_with('/') && !matches!(expression.hir.kind(), HirKind::Alternation(_));
    let shapes = extended(vec![Shape::default()], &expression.hir)
        .filter(|_| is_in_order && starts_at_root && groups.len() == taken)?;
    // Without a tail, a group may be empty.
    let both = shapes.into_iter().flat_map(|shape| {
        let fixed = Hir::concat([Hir::look(Look::Start)].into_iter().chain(shape.parts).collect());
        [fixed.clone(), containing(fixed)]
    });
    Some(both.collect())
}

/// Whether one of the groups lies in another.
fn nests(hir: &Hir, groups: &[usize], is_inside: bool) -> bool {
    let is_one = matches!(hir.kind(), HirKind::Capture(group) if groups.contains(&(group.index as usize)));
    is_one && is_inside || hir.kind().subs().iter().any(|sub| nests(sub, groups, is_inside || is_one))
}

fn extended(mut shapes: Vec<Shape>, hir: &Hir) -> Option<Vec<Shape>> {
    let is_end = matches!(hir.kind(), HirKind::Look(Look::End) | HirKind::Empty);
    if shapes.len() > MOST_SHAPES || !is_end && shapes.iter().any(|shape| shape.has_tail) {
        return None;
    }
    let any =
        |all: &[Hir]| Some(all.iter().map(|it| extended(shapes.clone(), it)).collect::<Option<Vec<_>>>()?.concat());
    match hir.kind() {
        HirKind::Capture(group) => extended(shapes, &group.sub),
        HirKind::Concat(parts) => parts.iter().try_fold(shapes, extended),
        HirKind::Alternation(choices) => any(choices),
        HirKind::Repetition(Repetition { min: 0, max: Some(1), sub, .. }) => any(&[(**sub).clone(), Hir::empty()]),
        HirKind::Repetition(Repetition { min, max, greedy, sub }) => {
            let is_tail = max.is_none() && *greedy && **sub == Hir::dot(Dot::AnyByteExceptLF);
            if !is_tail && *max != Some(*min) || !matches!(sub.kind(), HirKind::Class(Class::Bytes(_))) {
                return None;
            }
            for shape in &mut shapes {
                shape.parts.push(Hir::repetition(Repetition {
                    min: *min,
                    max: Some(*min),
                    greedy: true,
                    sub: sub.clone(),
                }));
                shape.has_tail = is_tail;
            }
            Some(shapes)
        }
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) | HirKind::Look(_) => {
            shapes.iter_mut().filter(|shape| !shape.has_tail).for_each(|shape| shape.parts.push(hir.clone()));
            Some(shapes)
        }
    }
}
