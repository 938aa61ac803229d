//! Arithmetic. Its functions take anything, and read what is no number as 0.

use super::{Function, makes, unfit};
use crate::template::{
    fault::Outcome,
    lex,
    machine::Machine,
    value::{Data, Value},
};

pub static ALL: &[Function] = &[
    makes("int", "a", |_, args| Ok(Data::Int(to_int(&args[0])).into())),
    makes("int64", "a", |_, args| Ok(Data::Int64(to_int(&args[0])).into())),
    makes("float64", "a", |_, args| Ok(Data::Float(to_float(&args[0])).into())),
    makes("atoi", "s", |_, args| Ok(Data::Int(args[0].str().parse().unwrap_or(0)).into())),
    makes("toDecimal", "a", |it, args| {
        let digits = crate::template::format::show(&args[0], &mut it.budget)?;
        Ok(Data::Int64(i64::from_str_radix(&digits, 8).unwrap_or(0)).into())
    }),
    makes("add", "a*", |_, args| whole(args, |a, b| Some(a.wrapping_add(b)))),
    makes("add1", "a", |_, args| Ok(Data::Int64(to_int(&args[0]).wrapping_add(1)).into())),
    makes("sub", "aa", |_, args| whole(args, |a, b| Some(a.wrapping_sub(b)))),
    makes("mul", "aa*", |_, args| whole(args, |a, b| Some(a.wrapping_mul(b)))),
    makes("div", "aa", |_, args| whole(args, i64::checked_div)),
    makes("mod", "aa", |_, args| whole(args, i64::checked_rem)),
    makes("max", "aa*", |_, args| whole(args, |a, b| Some(a.max(b)))),
    makes("biggest", "aa*", |_, args| whole(args, |a, b| Some(a.max(b)))),
    makes("min", "aa*", |_, args| whole(args, |a, b| Some(a.min(b)))),
    makes("addf", "a*", |_, args| decimal(args, |a, b| tidy(a + b))),
    makes("add1f", "a", |_, args| Ok(Data::Float(tidy(to_float(&args[0]) + 1.0)).into())),
    makes("subf", "aa*", |_, args| decimal(args, |a, b| tidy(a - b))),
    makes("mulf", "aa*", |_, args| decimal(args, |a, b| tidy(a * b))),
    makes("divf", "aa*", |_, args| decimal(args, |a, b| format!("{:.16}", tidy(a / b)).parse().unwrap_or(a / b))),
    makes("maxf", "aa*", |_, args| decimal(args, f64::max)),
    makes("minf", "aa*", |_, args| decimal(args, f64::min)),
    makes("floor", "a", |_, args| Ok(Data::Float(to_float(&args[0]).floor()).into())),
    makes("ceil", "a", |_, args| Ok(Data::Float(to_float(&args[0]).ceil()).into())),
    makes("round", "aia*", |_, args| {
        let scale = 10_f64.powf(to_float(&args[1]));
        let (scaled, threshold) = (to_float(&args[0]) * scale, args.get(2).map_or(0.5, to_float));
        Ok(Data::Float(if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() } / scale).into())
    }),
    makes("until", "i", |it, args| {
        let end = to_int(&args[0]);
        Ok(listed(&steps(it, 0, end, if end < 0 { -1 } else { 1 })?))
    }),
    makes("untilStep", "iii", |it, args| Ok(listed(&steps(it, to_int(&args[0]), to_int(&args[1]), to_int(&args[2]))?))),
    makes("seq", "i*", |it, args| {
        let (start, step, end) = match args.iter().map(to_int).collect::<Vec<_>>()[..] {
            [end] => (1, None, end),
            [start, end] => (start, None, end),
            [start, step, end] => (start, Some(step), end),
            _ => return Ok("".into()),
        };
        let direction = if end < start { -1 } else { 1 };
        let all = steps(it, start, end.saturating_add(direction), step.unwrap_or(direction))?;
        Ok(all.iter().map(i64::to_string).collect::<Vec<_>>().join(" ").into())
    }),
];

pub(super) fn to_int(value: &Value) -> i64 {
    match &value.data {
        Data::Int(number) | Data::Int64(number) => *number,
        Data::Float(number) => *number as i64,
        Data::Bool(truth) => (*truth).into(),
        _ => {
            let whole = value.str().split_once('.').filter(|(_, rest)| rest.bytes().all(|digit| digit == b'0'));
            lex::integer(whole.map_or(value.str(), |it| it.0)).unwrap_or(0)
        }
    }
}

fn to_float(value: &Value) -> f64 {
    match &value.data {
        Data::Float(number) => *number,
        Data::Str(_) | Data::Traced(_) => value.str().parse().unwrap_or(0.0),
        _ => to_int(value) as f64,
    }
}

fn whole(args: &[Value], combine: fn(i64, i64) -> Option<i64>) -> Outcome<Value> {
    let mut numbers = args.iter().map(to_int);
    let first = numbers.next().unwrap_or(0);
    Ok(Data::Int64(numbers.try_fold(first, combine).ok_or_else(|| unfit(" divides by 0"))?).into())
}

fn decimal(args: &[Value], combine: fn(f64, f64) -> f64) -> Outcome<Value> {
    let number = args.iter().map(to_float).reduce(combine).unwrap_or(0.0);
    if number.is_finite() { Ok(Data::Float(number).into()) } else { Err(unfit(" gives no finite number")) }
}

/// Sprig reckons in decimals, where 0.1 and 0.2 make 0.3.
fn tidy(number: f64) -> f64 {
    let rounded = format!("{number:.12e}").parse().unwrap_or(number);
    if (rounded - number).abs() <= number.abs() * 4.0 * f64::EPSILON { rounded } else { number }
}

fn steps(machine: &mut Machine, start: i64, end: i64, step: i64) -> Outcome<Vec<i64>> {
    let (distance, stride) = (i128::from(end) - i128::from(start), i128::from(step));
    let count = if distance.signum() == stride.signum() && step != 0 {
        (distance + stride - stride.signum()) / stride
    } else {
        0
    };
    machine.budget.spend(usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(8))?;
    Ok((0..count as i64).map(|round| start.wrapping_add(round.wrapping_mul(step))).collect())
}

fn listed(numbers: &[i64]) -> Value {
    numbers.iter().map(|number| Data::Int(*number).into()).collect::<Vec<_>>().into()
}
