//! Values from YAML or JSON. As in Helm, every number becomes a float.

use super::{
    budget::Budget,
    fault::Outcome,
    trace::Trace,
    value::{Data, Map, Value},
};
use crate::yaml::{Kind, Node};

pub fn from_node(
    node: Node<'_>,
    trace_of: &mut dyn FnMut(Node<'_>) -> Trace,
    budget: &mut Budget,
    depth: usize,
) -> Outcome<Value> {
    budget.descend(depth)?;
    let trace = trace_of(node);
    let mut inner = |child| from_node(child, trace_of, budget, depth + 1);
    let data = match node.kind() {
        Kind::Null => Data::Nil,
        Kind::Bool => Data::Bool(node.as_bool() == Some(true)),
        Kind::Int | Kind::Float => Data::Float(node.as_f64().unwrap_or_default()),
        Kind::Str => node.text().into(),
        Kind::List => node.children().map(inner).collect::<Outcome<Vec<_>>>()?.into(),
        Kind::Map => node.children().map(|child| Ok((child.key(), inner(child)?))).collect::<Outcome<Map>>()?.into(),
    };
    Ok(Value { data, trace })
}
