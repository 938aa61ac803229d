//! Quantities as the server writes them: `0.5` as `500m`, `1024Mi` as `1Gi`.

use bumpalo::Bump;

use crate::{cel::Data, schema::values::OPAQUE, syntax::quantity::Quantity, yaml::Node};

const BINARY: [&str; 7] = ["Ei", "Pi", "Ti", "Gi", "Mi", "Ki", ""];
const DECIMAL: [&str; 10] = ["E", "P", "T", "G", "M", "k", "", "m", "u", "n"];
const EXPONENTS: [&str; 10] = ["e18", "e15", "e12", "e9", "e6", "e3", "", "e-3", "e-6", "e-9"];

/// `list` names the map that holds the quantity. Lists of resources are rounded up to thousandths.
pub fn canonical<'a>(arena: &'a Bump, node: Node<'a>, list: &str) -> Data<'a> {
    let text = match node.as_str() {
        Some(text) => text.trim(),
        None => arena.alloc_str(&node.as_f64().unwrap_or_default().to_string()),
    };
    if is_plainly_canonical(text) {
        return Data::String(text);
    }
    let Some(mut amount) = Quantity::parse(text) else { return OPAQUE.data };
    if matches!(
        list,
        "limits" | "requests" | "hard" | "capacity" | "overhead" | "min" | "max" | "default" | "defaultRequest"
    ) {
        amount = amount.to_thousandths();
    }
    let suffixes: &[&str] = if text.ends_with('i') && amount.is_whole() && amount.as_f64().abs() >= 1024.0 {
        &BINARY
    } else if text.trim_end_matches('E').contains(['e', 'E']) && !text.ends_with('i') {
        &EXPONENTS
    } else {
        &DECIMAL
    };
    let mut units = suffixes.iter().filter_map(|suffix| Some((suffix, Quantity::parse(&format!("1{suffix}"))?)));
    match units.find(|(_, unit)| amount != Quantity::ZERO && amount.is_multiple_of(*unit)) {
        Some((suffix, unit)) => {
            Data::String(arena.alloc_str(&format!("{:.0}{suffix}", amount.as_f64() / unit.as_f64())))
        }
        None => Data::String("0"),
    }
}

/// True for most of what people write, and quick.
fn is_plainly_canonical(text: &str) -> bool {
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (1..=3).contains(&digits.len())
        && !digits.starts_with('0')
        && (BINARY.contains(&suffix) || DECIMAL[..8].contains(&suffix))
}
