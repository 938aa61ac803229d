//! Finds bytes sixteen at a time. The runs in a manifest are so short that a call to `memchr` costs more than the search.

use wide::u8x16;

const WIDTH: usize = 16;

#[inline(always)]
fn equals(chunk: u8x16, byte: u8) -> u8x16 {
    chunk.cmp_eq(u8x16::splat(byte))
}

#[inline(always)]
fn at_most(chunk: u8x16, byte: u8) -> u8x16 {
    chunk.min(u8x16::splat(byte)).cmp_eq(chunk)
}

/// The first position from `at` that `stops` marks. It must mark 0, which stands for all that lies past the end.
#[inline(always)]
fn find(bytes: &[u8], mut at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let chunk = match bytes.get(at..).and_then(<[u8]>::first_chunk) {
            Some(chunk) => *chunk,
            None => padded(bytes, at, 0),
        };
        let found = stops(u8x16::new(chunk)).move_mask();
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += WIDTH;
    }
}

#[cold]
fn padded(bytes: &[u8], at: usize, filler: u8) -> [u8; WIDTH] {
    let (rest, mut chunk) = (bytes.get(at..).unwrap_or_default(), [filler; WIDTH]);
    chunk[..rest.len()].copy_from_slice(rest);
    chunk
}

#[inline(always)]
pub fn after_spaces(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |chunk| equals(chunk, b' ') ^ u8x16::splat(u8::MAX))
}

/// The next `:`, `#`, tab or line end.
#[inline(always)]
pub fn end_of_word(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |chunk| equals(chunk, b':') | equals(chunk, b'#') | at_most(chunk, b'\r'))
}

/// The colon of a key that is one short word, as nearly all are.
#[inline(always)]
pub fn colon_after_word(bytes: &[u8], at: usize) -> Option<usize> {
    let window: &[u8; 2 * WIDTH + 2] = bytes.get(at..)?.first_chunk()?;
    let stops = |half: &[u8; WIDTH]| {
        let chunk = u8x16::new(*half);
        (equals(chunk, b':') | at_most(chunk, b'#')).move_mask() as u32
    };
    let (halves, _) = window.as_chunks();
    let length = (stops(&halves[0]) | stops(&halves[1]) << WIDTH).trailing_zeros() as usize;
    (window[0].is_ascii_alphabetic() & (window[length] == b':') & (window[length + 1] <= b' ')).then_some(at + length)
}

/// The next CR or LF, or the end of the text.
#[inline(always)]
pub fn end_of_line(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |chunk| equals(chunk, b'\n') | equals(chunk, b'\r') | equals(chunk, 0))
}

/// No character that YAML forbids, nor any that ends a line other than LF and CRLF.
pub fn has_only_ordinary_characters(bytes: &[u8]) -> bool {
    let (chunks, rest) = bytes.as_chunks::<WIDTH>();
    let is_printable = |chunk: &[u8; WIDTH]| {
        let chunk = u8x16::new(*chunk);
        at_most(chunk - u8x16::splat(b' '), b'~' - b' ') | equals(chunk, b'\n')
    };
    let all = chunks.iter().fold(is_printable(&padded(rest, 0, b' ')), |all, chunk| all & is_printable(chunk));
    all.all() || allows_the_unprintable(bytes)
}

/// For text that has more than printable ASCII and LF.
fn allows_the_unprintable(bytes: &[u8]) -> bool {
    // Without branches, so that it is compiled to vector instructions.
    let is_control = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\r') & (byte != b'\t') | (byte == 0x7f);
    let is_special = |at: usize| {
        matches!(
            bytes[at..],
            [0xc2, 0x80..=0x9f, ..]
                | [0xe2, 0x80, 0xa8 | 0xa9, ..]
                | [0xef, 0xbb, 0xbf, ..]
                | [0xef, 0xbf, 0xbe | 0xbf, ..]
        )
    };
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    !(bytes.iter().fold(false, |found, &byte| found | is_control(byte))
        || pairs.fold(bytes.ends_with(b"\r"), |found, (&byte, &next)| found | (byte == b'\r') & (next != b'\n'))
        || memchr::memchr3_iter(0xc2, 0xe2, 0xef, bytes).any(is_special))
}
