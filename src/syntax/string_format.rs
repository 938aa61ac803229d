//! The values of a schema's `format` that the API server checks. It ignores any other.

use std::net::Ipv6Addr;

use super::address::{Address, Cidr};
use super::duration;
use super::name::Form;
use super::uri::Uri;

pub struct StringFormat {
    /// Without dashes, which the server ignores.
    pub name: &'static str,
    /// Ends the sentence "it is not ...".
    pub description: &'static str,
    /// The minor number of the first Kubernetes version that checks it.
    pub since: u8,
    test: fn(&str) -> bool,
}

const fn format(name: &'static str, description: &'static str, test: fn(&str) -> bool) -> StringFormat {
    StringFormat { name, description, since: 0, test }
}

static FORMATS: &[StringFormat] = &[
    format("datetime", "a date and time such as 2024-05-01T12:00:00Z", is_date_time),
    format("date", "a date such as 2024-05-01", is_date),
    format("duration", "a duration such as 1h30m", |text| duration::parse_loosely(text).is_some()),
    format("byte", "base64", is_base64),
    format("password", "a password", |_| true),
    format("uri", "a URL with a scheme, or a path that starts with `/`", |text| Uri::parse_absolute(text).is_some()),
    format("email", "an email address", is_email),
    format("hostname", "a host name", is_hostname),
    format("ipv4", "an IPv4 address", |text| text.contains('.') && Address::parse(text).is_some()),
    format("ipv6", "an IPv6 address", |text| text.parse::<Ipv6Addr>().is_ok()),
    format("cidr", "a CIDR such as 10.0.0.0/8", |text| Cidr::parse(text).is_ok()),
    format("mac", "a MAC address", is_mac),
    format("uuid", "a UUID", |text| uuid_digits(text).is_some()),
    format("uuid3", "a version 3 UUID", |text| uuid_digits(text).is_some_and(|digits| digits[12] == b'3')),
    format("uuid4", "a version 4 UUID", |text| is_variant_uuid(text, b'4')),
    format("uuid5", "a version 5 UUID", |text| is_variant_uuid(text, b'5')),
    format("bsonobjectid", "24 hexadecimal digits", |text| is_hex(text, 24)),
    format("isbn", "an ISBN", |text| is_isbn10(text) || is_isbn13(text)),
    format("isbn10", "an ISBN of 10 digits", is_isbn10),
    format("isbn13", "an ISBN of 13 digits", is_isbn13),
    format("creditcard", "a card number", is_card),
    format("ssn", "a US social security number", |text| fits(&text.replace(' ', "-"), "000-00-0000")),
    format("hexcolor", "a colour such as #ff8800", |text| {
        [3, 6].iter().any(|length| is_hex(text.strip_prefix('#').unwrap_or(text), *length))
    }),
    format("rgbcolor", "a colour such as rgb(255,136,0)", is_rgb),
    StringFormat { since: 35, ..format("k8sshortname", "a lower-case DNS label", |text| Form::DnsLabel.accepts(text)) },
    StringFormat { since: 35, ..format("k8slongname", "a lower-case DNS name", |text| Form::Subdomain.accepts(text)) },
];

impl StringFormat {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name.bytes().eq(name.bytes().filter(|byte| *byte != b'-')))
    }

    pub fn accepts(&self, text: &str) -> bool {
        (self.test)(text)
    }
}

/// Whether the text is like the model, in which `0` stands for any digit.
fn fits(text: &str, model: &str) -> bool {
    let alike = |(given, wanted): (u8, u8)| if wanted == b'0' { given.is_ascii_digit() } else { given == wanted };
    text.len() == model.len() && text.bytes().zip(model.bytes()).all(alike)
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_date(text: &str) -> bool {
    fits(text, "0000-00-00") && text.parse::<jiff::civil::Date>().is_ok()
}

fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    let mut read = || {
        let (date, time) = (parts.next()?, parts.next()?);
        let (clock, rest) = time.split_at_checked(8).filter(|(clock, _)| fits(clock, "00:00:00"))?;
        let has_offset = |start: &str| fits(&rest[start.len()..].replace('-', "+"), "+00:00");
        let before_offset = rest.get(..rest.len().saturating_sub(6)).filter(|start| has_offset(start));
        let mut fraction = rest.strip_suffix(['z', 'Z']).or(before_offset)?.chars();
        let is_fraction = fraction.next().is_none() || fraction.as_str() != "" && fraction.all(|c| c.is_ascii_digit());
        Some(is_date(date) && is_fraction && &clock[..2] <= "23" && &clock[3..5] <= "59" && &clock[6..] <= "59")
    };
    read() == Some(true)
}

fn is_base64(text: &str) -> bool {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    !text.is_empty() && text.len().is_multiple_of(4) && digits.bytes().all(is_digit)
}

/// `me@example.com`, or `Name <me@example.com>`.
fn is_email(text: &str) -> bool {
    let text = text.trim();
    let text = text.strip_suffix(')').and_then(|text| text.split_once('(')).map_or(text, |(start, _)| start.trim());
    let address = text.strip_suffix('>').and_then(|text| text.split_once('<')).map_or(text, |(_, address)| address);
    let is_letter = |byte: u8| !byte.is_ascii() || byte.is_ascii_graphic() && !b"()<>[]:;@\\,\"".contains(&byte);
    let is_dotted = |part: &str| part.split('.').all(|word| !word.is_empty() && word.bytes().all(is_letter));
    let is_within = |part: &str, open, close| part.len() > 2 && part.starts_with(open) && part.ends_with(close);
    address.rsplit_once('@').is_some_and(|(local, domain)| {
        (is_dotted(local) || is_within(local, '"', '"')) && (is_dotted(domain) || is_within(domain, '[', ']'))
    })
}

fn is_hostname(text: &str) -> bool {
    // The server counts symbols as letters.
    let is_letter =
        |c: char| c.is_ascii_alphanumeric() || "$+<=>^`|~".contains(c) || !c.is_ascii() && !c.is_whitespace();
    let is_label = |label: &str| {
        let has_clean_ends = label.starts_with(is_letter) && label.ends_with(is_letter);
        label.len() <= 63 && has_clean_ends && label.chars().all(|c| is_letter(c) || c == '-')
    };
    match text.rsplit_once('.') {
        Some((labels, top)) => {
            let is_top = top.chars().count() >= 2 && top.len() <= 63 && top.chars().all(char::is_alphabetic);
            text.len() <= 255 && is_top && labels.split('.').all(is_label)
        }
        // A name without a dot may have a dash only as its second character.
        None => {
            (1..=63).contains(&text.len()) && text.chars().enumerate().all(|(n, c)| is_letter(c) || (n, c) == (1, '-'))
        }
    }
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let digits = text.split(separator).count() * width;
        matches!(digits, 12 | 16 | 40) && text.split(separator).all(|group| is_hex(group, width))
    })
}

fn uuid_digits(mut text: &str) -> Option<Vec<u8>> {
    let mut digits = Vec::new();
    for length in [8, 4, 4, 4, 12] {
        let start = if length == 8 { text } else { text.strip_prefix('-').unwrap_or(text) };
        let (group, rest) = start.split_at_checked(length).filter(|(group, _)| is_hex(group, length))?;
        digits.extend(group.bytes());
        text = rest;
    }
    text.is_empty().then_some(digits)
}

fn is_variant_uuid(text: &str, version: u8) -> bool {
    uuid_digits(text).is_some_and(|digits| digits[12] == version && b"89abAB".contains(&digits[16]))
}

fn isbn_digits(text: &str, length: usize) -> Option<Vec<u32>> {
    let written = text.chars().filter(|c| *c != '-' && !c.is_ascii_whitespace()).enumerate();
    let digits = written.map(|(n, c)| if (length, n, c) == (10, 9, 'X') { Some(10) } else { c.to_digit(10) });
    digits.collect::<Option<Vec<_>>>().filter(|digits| digits.len() == length)
}

fn is_isbn10(text: &str) -> bool {
    isbn_digits(text, 10)
        .is_some_and(|digits| digits.iter().zip(1..).map(|(d, weight)| d * weight).sum::<u32>() % 11 == 0)
}

fn is_isbn13(text: &str) -> bool {
    let weighted = |digits: Vec<u32>| digits.iter().zip([1, 3].iter().cycle()).map(|(d, w)| d * w).sum::<u32>();
    isbn_digits(text, 13).is_some_and(|digits| weighted(digits) % 10 == 0)
}

fn is_card(text: &str) -> bool {
    let digits: Vec<u32> = text.chars().filter_map(|c| c.to_digit(10)).collect();
    let is_issued = matches!(
        (digits.as_slice(), digits.len()),
        ([4, ..], 13 | 16)
            | ([5, 1..=5, ..] | [6, 0, 1, 1, ..] | [6 | 3, 5, ..], 16)
            | ([3, 4 | 7, ..] | [2, 1, 3, 1, ..] | [1, 8, 0, 0, ..], 15)
            | ([3, 0, 0..=5, ..] | [3, 6 | 8, ..], 14)
    );
    let luhn = digits.iter().rev().zip([1, 2].iter().cycle()).map(|(digit, weight)| digit * weight);
    is_issued && luhn.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}

fn is_rgb(text: &str) -> bool {
    let is_channel = |part: &str| part.parse::<u8>().is_ok_and(|value| value.to_string() == part);
    let inside = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    inside
        .is_some_and(|inside| inside.split(',').count() == 3 && inside.split(',').map(str::trim_ascii).all(is_channel))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_draws_its_own_line() {
        let cases = [
            ("date-time", "2024-02-29t10:00:00.5+02:00", "2024-02-29T10:00:00"),
            ("date", "2024-02-29", "2023-02-29"),
            ("duration", "2 days", "soon"),
            ("byte", "YQ==", "YQ"),
            ("uri", "https://example.com", "example.com"),
            ("email", "Ops <ops@example.com>", "ops"),
            ("hostname", "my-db.example.com", "db.example.1"),
            ("ipv4", "010.0.0.1", "::1"),
            ("ipv6", "::1", "10.0.0.1"),
            ("cidr", "10.0.0.7/8", "10.0.0.0"),
            ("mac", "00-00-5e-00-53-01", "00:00:5e:00:53"),
            ("uuid4", "123e4567e89b42d3a456426614174000", "123e4567-e89b-12d3-a456-426614174000"),
            ("isbn", "0-306-40615-2", "9780306406158"),
            ("creditcard", "4111 1111 1111 1111", "4111 1111 1111 1112"),
            ("rgbcolor", "rgb(0, 136,255)", "rgb(0,0,256)"),
            ("k8s-short-name", "web", "web.app"),
        ];
        for (name, good, bad) in cases {
            let format = StringFormat::named(name).unwrap();
            assert!(format.accepts(good) && !format.accepts(bad), "{name}");
        }
        assert!(StringFormat::named("int32").is_none());
    }
}
