//! Reports a value that the server could not decode, and says how YAML came to read it so.

use super::{Context, Field, Shape};
use crate::{
    diagnostic::{Edit, Quoted, Rule, Safety},
    source::Span,
    syntax::quantity,
    yaml::{self, Kind, Node, Style},
};

#[cold]
pub fn report(field: Field<'_>, shape: Shape, cx: &mut Context<'_>) {
    let Some(node) = field.node() else { return };
    let is_secret = field.object().kind == "Secret" && matches!(field.parent().name(), "data" | "stringData");
    let value = if is_secret { "this value".to_owned() } else { Quoted(node.text()).to_string() };
    let subject = format!("{}{}", if node.index().is_some() { "an item of " } else { "" }, Quoted(field.name()));
    let mismatch = format!("{subject} takes {}, not {}", expected(shape), found(node.kind()));
    match (shape, node.kind()) {
        (Shape::Quantity, Kind::Str) => {
            let report = cx.report(Rule::InvalidQuantity, field, format!("{value} is not a quantity"));
            match quantity::respell(node.text()) {
                Some(meant) => {
                    report.help(format!("did you mean {}?", Quoted(&meant))).fix_value(Safety::Unsafe, &meant)
                }
                None => report.help("write a number with an optional suffix, such as `500m`, `2` or `512Mi`"),
            }
        }
        (Shape::Bytes, Kind::Str) => cx
            .report(Rule::InvalidValue, field, format!("{subject} is not valid base64"))
            .help(if is_secret { "encode it, or move it to `stringData`" } else { "encode it, with its `=` padding" }),
        (Shape::Time | Shape::MicroTime, Kind::Str) => {
            let fraction = if shape == Shape::Time { "" } else { ".000000" };
            cx.report(Rule::InvalidValue, field, format!("{value} is not a timestamp"))
                .help(format!("write it like `2025-01-31T09:00:00{fraction}Z`"))
        }
        (Shape::Int32 | Shape::IntOrStr, Kind::Int) => {
            cx.report(Rule::OutOfRange, field, format!("{value} does not fit in the 32 bits of {subject}"))
        }
        // In quotes, `5432` and `true` are valid base64 for three bytes that nobody meant.
        (Shape::Bytes | Shape::Str, Kind::Bool | Kind::Int | Kind::Float) if holds_base64(field, shape) => {
            let help =
                if is_secret { "encode it, or move it to `stringData` in quotes" } else { "encode it in base64" };
            cx.report(Rule::WrongType, field, mismatch).help(help)
        }
        (Shape::Str, Kind::Bool | Kind::Int | Kind::Float) | (Shape::IntOrStr, Kind::Bool) => {
            let read =
                node.as_bool().filter(|_| !is_secret).map_or(found(node.kind()).to_owned(), |truth| truth.to_string());
            let is_evident = node.document().is_json || read == node.text();
            let help = if is_evident {
                "put it in quotes".to_owned()
            } else {
                format!("YAML reads {value} as {read}; quote it")
            };
            cx.report(Rule::WrongType, field, mismatch).help(help).fix(
                Safety::Safe,
                "Put it in quotes",
                add_quotes(node),
            )
        }
        (Shape::Int32 | Shape::Int64, Kind::Str) if may_be_octal_mode(field, node) => {
            let help = format!("remove the quotes, and write `0{}` if it is meant in octal", node.text());
            cx.report(Rule::WrongType, field, mismatch).help(help)
        }
        (Shape::Int32 | Shape::Int64 | Shape::Number | Shape::Bool, Kind::Str) if is_quoted_literal(node, shape) => {
            let edits = yaml::edit::set_json(node, node.text()).map(|edit| vec![edit]);
            cx.report(Rule::WrongType, field, mismatch).help("remove the quotes").fix(
                Safety::Safe,
                "Remove the quotes",
                edits,
            )
        }
        (Shape::List(_), _) => {
            cx.report(Rule::WrongType, field, mismatch).help("start each item with `- `, or write `[]` for none")
        }
        (Shape::Struct(_) | Shape::Map(_), Kind::List) => {
            cx.report(Rule::WrongType, field, mismatch).help("remove the `- `")
        }
        (Shape::Struct(_) | Shape::Map(_), Kind::Str) if node.text().contains([':', '=']) => {
            cx.report(Rule::WrongType, field, mismatch).help("write `key: value`, with a colon and a plain space")
        }
        (Shape::Str, Kind::Map | Kind::List) => {
            cx.report(Rule::WrongType, field, mismatch).help("if it is meant as text, put it in quotes")
        }
        (_, Kind::Map | Kind::List) => cx.report(Rule::WrongType, field, mismatch),
        _ => cx.report(Rule::WrongType, field, format!("{subject} takes {}, not {value}", expected(shape))),
    };
}

fn expected(shape: Shape) -> &'static str {
    match shape {
        Shape::Str => "a string",
        Shape::Bool => "`true` or `false`",
        Shape::Int32 | Shape::Int64 => "a whole number",
        Shape::Number => "a number",
        Shape::Bytes => "a base64 string",
        Shape::Time | Shape::MicroTime => "a timestamp",
        Shape::Quantity => "a quantity",
        Shape::IntOrStr => "a whole number or a string",
        Shape::List(_) => "a list",
        Shape::Struct(_) | Shape::Map(_) | Shape::Either(..) | Shape::Any => "a map",
    }
}

fn found(kind: Kind) -> &'static str {
    match kind {
        Kind::Null => "null",
        Kind::Bool => "a boolean",
        Kind::Int | Kind::Float => "a number",
        Kind::Str => "a string",
        Kind::List => "a list",
        Kind::Map => "a map",
    }
}

/// Many CRDs declare base64 as a plain string, under the names that the built-in kinds use for it.
fn holds_base64(field: Field<'_>, shape: Shape) -> bool {
    let is_named_so = |name: &str| {
        matches!(name, "binaryData" | "encryptedData" | "caBundle") || name.to_ascii_lowercase().ends_with("base64")
    };
    shape == Shape::Bytes
        || is_named_so(field.name())
        || matches!(field.parent().name(), "binaryData" | "encryptedData")
}

/// Without its quotes, a file's mode `"400"` is decimal, and grants other rights than it seems to.
fn may_be_octal_mode(field: Field<'_>, node: Node<'_>) -> bool {
    matches!(field.name(), "mode" | "defaultMode")
        && matches!(node.text().as_bytes(), [b'1'..=b'7', b'0'..=b'7', b'0'..=b'7'])
}

/// Two insertions, so that no report of the fix repeats the value, which may be a secret.
fn add_quotes(node: Node<'_>) -> Option<Vec<Edit>> {
    let quote = |at: u32| Edit { span: Span { start: at, end: at }, text: "\"".to_owned() };
    (node.style() == Style::Plain && !node.is_decorated())
        .then(|| vec![quote(node.span().start), quote(node.span().end)])
}

/// Would mean the same without its quotes: `"80"` would, and `"010"` would not.
fn is_quoted_literal(node: Node<'_>, shape: Shape) -> bool {
    match shape {
        Shape::Bool => matches!(node.text(), "true" | "false"),
        _ => node.text().parse::<i64>().is_ok_and(|number| number.to_string() == node.text()),
    }
}
