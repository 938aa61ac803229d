//! Conversions between the basic types.

use super::{A, Answer, Function, function, on};
use crate::cel::eval::Runtime;
use crate::cel::types::{DURATION, TIMESTAMP, TYPE, Type as T};
use crate::cel::value::{Data, Data::*, Halt};

const NOT_A_NUMBER: Halt<'static> = Halt::Failed("it converts text that is not a number");

pub const FUNCTIONS: &[Function] = &[
    function(
        "int",
        &[
            &[T::Int; 2],
            &[T::Uint, T::Int],
            &[T::Double, T::Int],
            &[T::String, T::Int],
            &[DURATION, T::Int],
            &[TIMESTAMP, T::Int],
        ],
        on!(_,
            [Int(a) | Duration(a)] => Int(a),
            [Uint(a)] => Int(a.try_into().map_err(|_| Halt::OVERFLOW)?),
            [Double(a)] => Int((a.abs() < i64::MAX as f64).then_some(a as i64).ok_or(Halt::OVERFLOW)?),
            [String(text)] => Int(text.parse().map_err(|_| NOT_A_NUMBER)?),
            [Timestamp(at)] => Int(at.as_second()),
        ),
    ),
    function(
        "uint",
        &[&[T::Uint; 2], &[T::Int, T::Uint], &[T::Double, T::Uint], &[T::String, T::Uint]],
        on!(_,
            [Uint(a)] => Uint(a),
            [Int(a)] => Uint(a.try_into().map_err(|_| Halt::OVERFLOW)?),
            [Double(a)] => Uint((0.0..u64::MAX as f64).contains(&a).then_some(a as u64).ok_or(Halt::OVERFLOW)?),
            [String(text)] => Uint(text.parse().ok().filter(|_| !text.starts_with('+')).ok_or(NOT_A_NUMBER)?),
        ),
    ),
    function(
        "double",
        &[&[T::Double; 2], &[T::Int, T::Double], &[T::Uint, T::Double], &[T::String, T::Double]],
        on!(_,
            [Double(a)] => Double(a),
            [Int(a)] => Double(a as f64),
            [Uint(a)] => Double(a as f64),
            [String(text)] => Double(text.parse().map_err(|_| NOT_A_NUMBER)?),
        ),
    ),
    function(
        "bool",
        &[&[T::Bool; 2], &[T::String, T::Bool]],
        on!(_,
            [Bool(true) | String("1" | "t" | "T" | "true" | "TRUE" | "True")] => Bool(true),
            [Bool(false) | String("0" | "f" | "F" | "false" | "FALSE" | "False")] => Bool(false),
        ),
    ),
    function(
        "string",
        &[
            &[T::String; 2],
            &[T::Bool, T::String],
            &[T::Int, T::String],
            &[T::Uint, T::String],
            &[T::Double, T::String],
            &[T::Bytes, T::String],
            &[DURATION, T::String],
            &[TIMESTAMP, T::String],
            &[super::network::IP, T::String],
            &[super::network::CIDR, T::String],
        ],
        string,
    ),
    function(
        "bytes",
        &[&[T::Bytes; 2], &[T::String, T::Bytes]],
        on!(_, [Bytes(bytes)] => Bytes(bytes), [String(text)] => Bytes(text.as_bytes())),
    ),
    function("dyn", &[&[A, T::Dyn]], on!(_, [value] => value)),
    function("type", &[&[A, TYPE]], on!(_, [value] => Type(value.type_name()))),
];

fn string<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    match args[0] {
        String(text) => Ok(String(text)),
        other => rt.string(&text_of(other)?),
    }
}

pub(super) fn text_of(value: Data<'_>) -> Result<std::string::String, Halt<'_>> {
    Ok(match value {
        String(text) => text.into(),
        Bool(value) => value.to_string(),
        Int(value) => value.to_string(),
        Uint(value) => value.to_string(),
        Double(value) => shortest(value),
        Bytes(bytes) => str::from_utf8(bytes).map_err(|_| Halt::Failed("it converts bytes that are not UTF-8"))?.into(),
        Duration(nanos) => format!("{}s", nanos as f64 / 1e9),
        Timestamp(at) => at.to_string(),
        Ip(address) => address.to_string(),
        Cidr(address, bits) => format!("{address}/{bits}"),
        _ => return Err(Halt::MISMATCH),
    })
}

/// Go's `%g`.
fn shortest(value: f64) -> std::string::String {
    match value {
        f64::INFINITY => "+Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ if value == 0.0 || value.is_nan() || (1e-4..1e6).contains(&value.abs()) => value.to_string(),
        _ => with_signed_exponent(&format!("{value:e}")),
    }
}

/// `1e5` as Go writes it: `1e+05`.
pub(super) fn with_signed_exponent(number: &str) -> std::string::String {
    let (digits, exponent) = number.split_once('e').unwrap_or((number, "0"));
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}
