//! Splits an expression into tokens.

use super::CompileError;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'s> {
    Name(&'s str),
    /// Without its sign, so it may be one more than the largest `int`.
    Int(u64),
    Uint(u64),
    Double(f64),
    String(String),
    Bytes(Vec<u8>),
    Symbol(&'static str),
    End,
}

const SYMBOLS: [&str; 24] = [
    "==", "!=", "<=", ">=", "&&", "||", ".", "(", ")", ",", "[", "]", "{", "}", "!", "?", ":", "<", ">", "+", "-", "*",
    "/", "%",
];

pub fn is_reserved(word: &str) -> bool {
    const WORDS: [&str; 17] = [
        "as",
        "break",
        "const",
        "continue",
        "else",
        "for",
        "function",
        "if",
        "import",
        "let",
        "loop",
        "package",
        "namespace",
        "return",
        "var",
        "void",
        "while",
    ];
    WORDS.contains(&word)
}

/// Each token with its byte offset. The last is always [`Token::End`].
pub fn tokens(source: &str) -> Result<Vec<(Token<'_>, usize)>, CompileError> {
    let mut tokens = Vec::with_capacity(source.len() / 3);
    let mut rest = source;
    loop {
        rest = rest.trim_ascii_start();
        if rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after);
            continue;
        }
        let at = source.len() - rest.len();
        if rest.is_empty() {
            tokens.push((Token::End, source.trim_ascii_end().len()));
            return Ok(tokens);
        }
        let (token, length) = token(rest).map_err(|message| CompileError { at, message })?;
        tokens.push((token, at));
        rest = &rest[length..];
    }
}

fn span(text: &str, from: usize, test: impl Fn(&u8) -> bool) -> usize {
    from + text.bytes().skip(from).take_while(test).count()
}

fn token(text: &str) -> Result<(Token<'_>, usize), String> {
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(text),
        [b'"' | b'\'', ..] => quoted(text, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let end = span(text, 0, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
            let name = &text[..end];
            if text[end..].starts_with(['"', '\'']) && ["r", "b", "br"].iter().any(|p| p.eq_ignore_ascii_case(name)) {
                return quoted(text, end);
            }
            Ok((if name == "in" { Token::Symbol("in") } else { Token::Name(name) }, end))
        }
        _ => match SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
            Some(symbol) => Ok((Token::Symbol(symbol), symbol.len())),
            None => Err(match text.chars().next().unwrap_or_default() {
                half @ ('=' | '&' | '|') => format!("`{half}` is not an operator; write `{half}{half}`"),
                other => format!("`{}` has no meaning in CEL", other.escape_debug()),
            }),
        },
    }
}

fn number(text: &str) -> Result<(Token<'_>, usize), String> {
    let bytes = text.as_bytes();
    let digit_at = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_digit);
    let (start, radix) = if text.starts_with("0x") { (2, 16) } else { (0, 10) };
    let whole = span(text, start, |byte| char::from(*byte).is_digit(radix));
    let mut end = whole;
    if radix == 10 {
        if bytes.get(end) == Some(&b'.') && digit_at(end + 1) {
            end = span(text, end + 1, u8::is_ascii_digit);
        }
        if matches!(bytes.get(end), Some(b'e' | b'E')) {
            let digits = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
            if digit_at(digits) {
                end = span(text, digits, u8::is_ascii_digit);
            }
        }
    }
    let out_of_range = || format!("`{}` is not a number that CEL can hold", &text[..end]);
    if end > whole {
        let value = text[..end].parse().ok().filter(|value: &f64| value.is_finite());
        return Ok((Token::Double(value.ok_or_else(out_of_range)?), end));
    }
    let value = u64::from_str_radix(&text[start..end], radix).map_err(|_| out_of_range())?;
    Ok(if matches!(bytes.get(end), Some(b'u' | b'U')) {
        (Token::Uint(value), end + 1)
    } else {
        (Token::Int(value), end)
    })
}

/// A string or bytes literal whose quotes start after `prefix` letters.
fn quoted(text: &str, prefix: usize) -> Result<(Token<'_>, usize), String> {
    let (raw, binary) = (text[..prefix].contains(['r', 'R']), text[..prefix].contains(['b', 'B']));
    let body = &text[prefix..];
    let (quote, mut rest) = body.split_at(if body.starts_with("'''") || body.starts_with("\"\"\"") { 3 } else { 1 });
    let mut content = Vec::new();
    while !rest.starts_with(quote) {
        let next = rest.chars().next().filter(|next| quote.len() == 3 || !matches!(next, '\n' | '\r'));
        let (written, after) = rest.split_at(next.ok_or("this string is never closed")?.len_utf8());
        rest = if written == "\\" && !raw {
            escape(after, binary, &mut content).ok_or_else(|| {
                let letter = after.chars().next().unwrap_or(' ').escape_debug();
                format!("`\\{letter}` is not an escape; double the backslash, or write the string as r'...'")
            })?
        } else {
            content.extend(written.bytes());
            after
        };
    }
    let token = if binary { Token::Bytes(content) } else { Token::String(String::from_utf8_lossy(&content).into()) };
    Ok((token, text.len() - rest.len() + quote.len()))
}

/// Reads what follows a backslash, and returns the text after it.
fn escape<'s>(text: &'s str, binary: bool, content: &mut Vec<u8>) -> Option<&'s str> {
    let letter = *text.as_bytes().first()?;
    if let Some(index) = b"abfnrtv\\'\"`?".iter().position(|known| *known == letter) {
        content.push(b"\x07\x08\x0c\n\r\t\x0b\\'\"`?"[index]);
        return Some(&text[1..]);
    }
    let (digits, radix) = match letter {
        b'0'..=b'3' => (0..3, 8),
        b'x' | b'X' => (1..3, 16),
        b'u' if !binary => (1..5, 16),
        b'U' if !binary => (1..9, 16),
        _ => return None,
    };
    let code = u32::from_str_radix(text.get(digits.clone()).filter(|digits| !digits.starts_with('+'))?, radix).ok()?;
    if binary {
        content.push(u8::try_from(code).ok()?);
    } else {
        content.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes());
    }
    Some(&text[digits.end..])
}
