//! `'%s has %d'.format([...])`.

use super::Answer;
use super::conversions::{text_of, with_signed_exponent};
use crate::cel::eval::Runtime;
use crate::cel::value::{Data, Halt, Value};

const UNFIT: Halt<'static> = Halt::Failed("a format string does not fit its arguments");
const MOST_DECIMALS: usize = 1000;

pub fn format<'a>(rt: &mut Runtime<'a>, mut template: &str, values: &[Value<'a>]) -> Answer<'a> {
    let (mut text, mut values) = (String::new(), values.iter());
    while let Some((before, clause)) = template.split_once('%') {
        text += before;
        let (precision, clause) = match clause.strip_prefix('.') {
            Some(clause) => {
                let (digits, clause) = clause.split_at(clause.bytes().take_while(u8::is_ascii_digit).count());
                (digits.parse().ok().filter(|count| *count <= MOST_DECIMALS).ok_or(UNFIT)?, clause)
            }
            None => (6, clause),
        };
        let mut letters = clause.chars();
        text += &match letters.next().ok_or(UNFIT)? {
            '%' => "%".into(),
            verb => convert(rt, verb, precision, values.next().ok_or(UNFIT)?.data)?,
        };
        template = letters.as_str();
    }
    rt.string(&(text + template))
}

fn convert<'a>(rt: &mut Runtime<'a>, verb: char, precision: usize, value: Data<'a>) -> Result<String, Halt<'a>> {
    let whole = match value {
        Data::Int(number) => Some(i128::from(number)),
        Data::Uint(number) => Some(i128::from(number)),
        Data::Bool(flag) if verb == 'b' => Some(i128::from(flag)),
        _ => None,
    };
    let whole = whole.map(|number| (if number < 0 { "-" } else { "" }, number.unsigned_abs()));
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    Ok(match (verb, value, whole) {
        ('s', Data::String(_) | Data::Bytes(_) | Data::Double(_) | Data::Duration(_) | Data::Timestamp(_), _) => {
            let text = text_of(value)?;
            rt.charge(text.len()).map(|()| text)?
        }
        ('s', ..) => literal(rt, value)?,
        ('d', _, Some((sign, size))) => format!("{sign}{size}"),
        ('b', _, Some((sign, size))) => format!("{sign}{size:b}"),
        ('o', _, Some((sign, size))) => format!("{sign}{size:o}"),
        ('x', _, Some((sign, size))) => format!("{sign}{size:x}"),
        ('x', Data::String(text), _) => hex(text.as_bytes()),
        ('x', Data::Bytes(bytes), _) => hex(bytes),
        ('X', ..) => convert(rt, 'x', precision, value)?.to_ascii_uppercase(),
        ('f', Data::Double(number), _) => format!("{number:.precision$}"),
        ('e', Data::Double(number), _) => with_signed_exponent(&format!("{number:.precision$e}")),
        _ => return Err(value.complete().err().unwrap_or(UNFIT)),
    })
}

/// A value as it would be written in an expression.
fn literal<'a>(rt: &mut Runtime<'a>, value: Data<'a>) -> Result<String, Halt<'a>> {
    let text = match value.complete()? {
        Data::Null => "null".into(),
        Data::Type(name) => name.into(),
        Data::String(text) => quote(text),
        Data::Double(number) => format!("{number:.6}"),
        Data::Bytes(_) => format!("b{}", quote(&text_of(value)?)),
        Data::Duration(_) => format!("duration(\"{}\")", text_of(value)?),
        Data::Timestamp(at) => format!("timestamp(\"{at}\")"),
        Data::List(items, _) => {
            let items: Vec<_> = items.iter().map(|item| literal(rt, item.data)).collect::<Result<_, _>>()?;
            format!("[{}]", items.join(", "))
        }
        Data::Map(entries, _) => {
            let mut written = Vec::new();
            for (key, value) in entries {
                written.push(format!("{}:{}", literal(rt, key.data)?, literal(rt, value.data)?));
            }
            written.sort();
            format!("{{{}}}", written.join(", "))
        }
        other => text_of(other)?,
    };
    rt.charge(text.len()).map(|()| text)
}

pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match "\x07\x08\x0c\n\r\t\x0b\\\"".find(letter) {
            Some(index) => quoted.extend(["\\", &"abfnrtv\\\""[index..=index]]),
            None => quoted.push(letter),
        }
    }
    quoted + "\""
}
