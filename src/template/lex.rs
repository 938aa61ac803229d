//! Cuts the inside of an action into tokens.

use super::value::{Data, Value};
use crate::source::Span;

pub enum Token<'t> {
    /// With whether it trims the white space after it.
    Close(bool),
    Word(&'t str),
    /// Without its dot.
    Field(&'t str),
    Variable(&'t str),
    Constant(Value),
    /// `.`, `(`, `)`, `|`, `,`, `=`, or `:` for `:=`.
    Sign(u8),
}

pub type Flaw = (Span, &'static str);

pub const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

/// The token at an offset or behind the white space there.
pub fn token(text: &str, from: usize) -> Result<(Token<'_>, Span), Flaw> {
    let rest = text[from..].trim_start_matches(SPACES);
    let start = text.len() - rest.len();
    let word = |skip: usize| {
        let length = rest[skip..].find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len() - skip);
        &rest[..skip + length]
    };
    let flaw = |message| (Span::new(start, start + rest.chars().next().map_or(0, char::len_utf8)), message);
    let (token, length) = match rest.as_bytes() {
        [] => return Err(flaw("this action is never closed")),
        [b'}', b'}', ..] => (Token::Close(false), 2),
        [b'-', b'}', b'}', ..] if start > from => (Token::Close(true), 3),
        [b':', b'=', ..] => (Token::Sign(b':'), 2),
        [sign @ (b'(' | b')' | b'|' | b',' | b'='), ..] => (Token::Sign(*sign), 1),
        [b'`', ..] => {
            let end = rest[1..].find('`').ok_or(flaw("this string is never closed"))?;
            (Token::Constant(rest[1..=end].replace('\r', "").into()), end + 2)
        }
        [quote @ (b'"' | b'\''), ..] => {
            let (content, length) = unquote(rest, char::from(*quote)).map_err(flaw)?;
            let mut characters = content.chars();
            match (quote, characters.next(), characters.next()) {
                (b'"', ..) => (Token::Constant(content.into()), length),
                (_, Some(only), None) => (Token::Constant(Data::Int(u32::from(only).into()).into()), length),
                _ => return Err(flaw("single quotes hold one character here: a string takes double quotes")),
            }
        }
        [b'$', ..] => (Token::Variable(word(1)), word(1).len()),
        [b'.', b'0'..=b'9', ..] | [b'0'..=b'9' | b'+' | b'-', ..] => {
            let (value, length) = number(rest).ok_or(flaw("this is no number"))?;
            (Token::Constant(value.into()), length)
        }
        [b'.', ..] if word(1).len() == 1 => (Token::Sign(b'.'), 1),
        [b'.', ..] => (Token::Field(&word(1)[1..]), word(1).len()),
        _ if word(0).is_empty() => return Err(flaw("this character cannot stand in an action")),
        _ => (Token::Word(word(0)), word(0).len()),
    };
    let is_name = matches!(token, Token::Word(_) | Token::Field(_) | Token::Variable(_));
    if is_name && rest[length..].starts_with('-') {
        let message = "a name cannot hold `-`: read such a key with `index`, and put a space before `-}}`";
        return Err((Span::new(start, start + length + 1), message));
    }
    Ok((token, Span::new(start, start + length)))
}

fn unquote(written: &str, quote: char) -> Result<(String, usize), &'static str> {
    const UNKNOWN: &str = "this string has a `\\` that starts no escape";
    let (mut content, mut rest) = (String::new(), &written[1..]);
    loop {
        let at = rest.find([quote, '\\', '\n']).filter(|&at| !rest[at..].starts_with('\n'));
        let (plain, stop) = rest.split_at(at.ok_or("this string is not closed on its line")?);
        content.push_str(plain);
        if stop.starts_with(quote) {
            return Ok((content, written.len() - stop.len() + 1));
        }
        let coded = |from: usize, to: usize, radix: u32| {
            Some((char::from_u32(u32::from_str_radix(stop.get(from..to)?, radix).ok()?)?, to))
        };
        let (character, length) = match stop[1..].chars().next().ok_or(UNKNOWN)? {
            'x' => coded(2, 4, 16),
            'u' => coded(2, 6, 16),
            'U' => coded(2, 10, 16),
            '0'..='7' => coded(1, 4, 8),
            own if own == quote || own == '\\' => Some((own, 2)),
            letter => "abfnrtv".find(letter).and_then(|at| Some(("\x07\x08\x0c\n\r\t\x0b".chars().nth(at)?, 2))),
        }
        .ok_or(UNKNOWN)?;
        content.push(character);
        rest = &stop[length..];
    }
}

fn number(rest: &str) -> Option<(Data, usize)> {
    let bytes = rest.as_bytes();
    let goes_on = |at: &usize| {
        let is_signed_power = matches!(bytes[*at], b'+' | b'-') && matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P');
        bytes[*at].is_ascii_alphanumeric() || matches!(bytes[*at], b'.' | b'_') || is_signed_power
    };
    let length = 1 + (1..bytes.len()).take_while(goes_on).count();
    let written = &rest[..length];
    let hexadecimal = || {
        let (digits, power) = written.split_once(['p', 'P'])?;
        Some(integer(digits)? as f64 * 2_f64.powi(power.parse().ok()?))
    };
    let float =
        || written.replace('_', "").parse().ok().filter(|_| written.contains(['.', 'e', 'E'])).or_else(hexadecimal);
    Some((integer(written).map(Data::Int).or_else(|| float().map(Data::Float))?, length))
}

/// In any base that Go's source allows.
pub fn integer(written: &str) -> Option<i64> {
    let cleaned = written.replace('_', "").to_ascii_lowercase();
    let (sign, digits) = cleaned.split_at(usize::from(cleaned.starts_with(['+', '-'])));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'o', ..] => (8, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    i64::from_str_radix(&[sign, digits].concat(), radix).ok().filter(|_| !digits.starts_with(['+', '-']))
}
