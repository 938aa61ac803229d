//! Plain, quoted and block scalars.

use memchr::memchr3;

use super::{Reader, Scalar, is_blank_or_break, is_break, scan};
use crate::{
    source::Span,
    yaml::{Style, builder::Builder},
};

static CANNOT_START_PLAIN: [bool; 256] = bytes_in(b"?:,[]{}#&*!|>'\"%@`\t\n\r \0");

const fn bytes_in(bytes: &[u8]) -> [bool; 256] {
    let (mut table, mut index) = ([false; 256], 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
}

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn starts_plain(&self) -> bool {
        !CANNOT_START_PLAIN[usize::from(self.byte(self.at))] && !self.is_dash()
    }

    #[inline(always)]
    pub(super) fn before_blanks(&self, mut end: usize) -> usize {
        while self.byte(end - 1) == b' ' {
            end -= 1;
        }
        end
    }

    /// Where plain text stops: at a line end, a comment, a tab, or a colon that a blank follows.
    #[inline(always)]
    fn end_of_plain(&self, mut at: usize) -> usize {
        loop {
            at = scan::end_of_word(self.text.as_bytes(), at);
            match self.byte(at) {
                b'\n' => return at,
                b':' if !is_blank_or_break(self.byte(at + 1)) => at += 1,
                b'#' if self.byte(at - 1) != b' ' => at += 1,
                _ => return at,
            }
        }
    }

    #[inline(always)]
    pub(super) fn plain_key(&mut self) -> Option<Scalar> {
        let start = self.at;
        self.at = self.starts_plain().then(|| self.end_of_plain(start))?;
        Some(Scalar::plain(start, self.before_blanks(self.at)))
    }

    /// Only where [`Self::starts_plain`] holds.
    #[inline(always)]
    pub(super) fn plain_value(&mut self, parent: isize) -> Option<()> {
        let start = self.at;
        let (end, may_go_on) = self.plain_line()?;
        let first = Scalar::plain(start, end);
        if may_go_on && self.indent > parent {
            return self.fold_plain(first, parent);
        }
        self.push(first);
        Some(())
    }

    /// Reads one line of a plain value, and says where its text ends and whether no comment cuts it off.
    #[inline(always)]
    fn plain_line(&mut self) -> Option<(usize, bool)> {
        let stop = self.end_of_plain(self.at);
        let (end, found) = (self.before_blanks(stop), self.byte(stop));
        let next_line = match found {
            b'\n' => stop + 1,
            b':' | b'\t' => return None,
            _ => self.next_line(stop),
        };
        self.at = next_line;
        self.seek_content()?;
        let is_cut =
            found == b'#' || self.line_start > next_line && self.text[next_line..self.line_start].contains('#');
        Some((end, !is_cut))
    }

    #[cold]
    fn fold_plain(&mut self, first: Scalar, parent: isize) -> Option<()> {
        let (text, mark) = (self.text, self.builder.mark());
        let mut end = first.span.end as usize;
        self.builder.buffer().push_str(&text[first.span.range()]);
        loop {
            let start = self.at;
            let breaks = text.as_bytes()[end..start].iter().filter(|&&byte| byte == b'\n').count();
            push_fold(self.builder.buffer(), breaks);
            (self.byte(start) != b':').then_some(())?;
            let may_go_on;
            (end, may_go_on) = self.plain_line()?;
            self.builder.buffer().push_str(&text[start..end]);
            if !may_go_on || self.indent <= parent {
                let span = Span::new(first.span.start as usize, end);
                self.push(Scalar { text: self.builder.since(mark), span, style: Style::Plain });
                return Some(());
            }
        }
    }

    pub(super) fn quoted_on_one_line(&mut self) -> Option<Scalar> {
        self.quoted().filter(|value| !self.text[value.span.range()].contains('\n'))
    }

    pub(super) fn quoted(&mut self) -> Option<Scalar> {
        let (text, start, mark) = (self.text, self.at, self.builder.mark());
        let quote = self.byte(start);
        let (style, escape) = if quote == b'"' { (Style::DoubleQuoted, b'\\') } else { (Style::SingleQuoted, quote) };
        let mut from = start + 1;
        loop {
            let stop = from + memchr3(quote, escape, b'\n', &text.as_bytes()[from..])?;
            let (run, found) = (&text[from..stop], self.byte(stop));
            if found == quote && !(quote == b'\'' && self.byte(stop + 1) == quote) {
                self.at = stop + 1;
                let text = if from == start + 1 {
                    Builder::verbatim(from, stop)
                } else {
                    self.builder.buffer().push_str(run);
                    self.builder.since(mark)
                };
                return Some(Scalar { text, span: Span::new(start, self.at), style });
            }
            self.builder.buffer().push_str(if found == b'\n' { run.trim_end_matches([' ', '\t', '\r']) } else { run });
            from = match (found, self.byte(stop + 1)) {
                (b'\n', _) => {
                    self.after_breaks(stop).map(|(at, breaks)| (at, push_fold(self.builder.buffer(), breaks)))?.0
                }
                (b'\\', b'\n' | b'\r') => {
                    let (at, breaks) = self.after_breaks(stop + 1)?;
                    push_breaks(self.builder.buffer(), breaks - 1);
                    at
                }
                (b'\\', letter @ (b'x' | b'u' | b'U')) => {
                    let end = stop
                        + 2
                        + match letter {
                            b'x' => 2,
                            b'u' => 4,
                            _ => 8,
                        };
                    let digits = text.get(stop + 2..end).filter(|digits| !digits.starts_with('+'))?;
                    self.builder.buffer().push(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?);
                    end
                }
                (_, letter) => {
                    let character = if found == b'\'' { '\'' } else { unescaped(letter)? };
                    self.builder.buffer().push(character);
                    stop + 2
                }
            };
        }
    }

    /// Skips line ends and the blanks around them, and counts the line ends.
    fn after_breaks(&self, mut at: usize) -> Option<(usize, usize)> {
        let mut breaks = 0;
        while matches!(self.byte(at), b' ' | b'\t' | b'\r' | b'\n') {
            breaks += usize::from(self.byte(at) == b'\n');
            at += 1;
        }
        (self.byte(at - 1) != b'\n' || !self.is_document_marker(at)).then_some((at, breaks))
    }

    pub(super) fn block_scalar(&mut self, parent: isize) -> Option<()> {
        let (text, start, mark) = (self.text, self.at, self.builder.mark());
        let is_folded = self.byte(start) == b'>';
        let stated = Some(self.byte(start + 1))
            .filter(|digit| matches!(digit, b'1'..=b'9'))
            .map(|digit| usize::from(digit - b'0'));
        self.at += 1 + usize::from(stated.is_some());
        let chomping = Some(self.byte(self.at)).filter(|sign| matches!(sign, b'-' | b'+'));
        self.at += usize::from(chomping.is_some());
        self.is_line_over().then_some(())?;
        let mut line = self.next_line(self.at);
        let indent = match stated {
            Some(step) => parent as usize + step,
            None => self.block_indent(line)?.max(parent as usize + 1),
        };
        // What lies between the last line of text and the next.
        let (mut blank_lines, mut has_line_end, mut was_indented) = (0, false, false);
        loop {
            let content = self.after_spaces(line).min(line + indent);
            let first = self.byte(content);
            if first == 0 || content < line + indent && !is_break(first) {
                break;
            }
            let end = scan::end_of_line(text.as_bytes(), content);
            line = self.next_line(end);
            if is_break(first) {
                blank_lines += 1;
                continue;
            }
            let (buffer, is_indented) = (self.builder.buffer(), first <= b' ');
            if is_folded && has_line_end && !was_indented && !is_indented {
                push_fold(buffer, blank_lines + 1);
            } else {
                push_breaks(buffer, blank_lines + usize::from(has_line_end));
            }
            buffer.push_str(&text[content..end]);
            (blank_lines, has_line_end, was_indented) = (0, true, is_indented);
        }
        (line < text.len() && self.after_spaces(line) < text.len() || text.ends_with('\n')).then_some(())?;
        let kept = match chomping {
            Some(b'-') => 0,
            Some(_) => blank_lines + usize::from(has_line_end),
            None => usize::from(has_line_end),
        };
        push_breaks(self.builder.buffer(), kept);
        let span = Span::new(start, start + text[start..line].trim_ascii_end().len());
        self.push(Scalar { text: self.builder.since(mark), span, style: Style::Block });
        self.at = line;
        self.seek_content()
    }

    /// The deepest indentation up to and including the first line of text.
    fn block_indent(&self, mut line: usize) -> Option<usize> {
        let mut deepest = 0;
        loop {
            let content = self.after_spaces(line);
            deepest = deepest.max(content - line);
            match self.byte(content) {
                b'\t' => return None,
                b'\n' | b'\r' => line = self.next_line(content),
                _ => return Some(deepest),
            }
        }
    }
}

/// One line end reads as a space, and each further one as itself.
fn push_fold(buffer: &mut String, breaks: usize) {
    if breaks == 1 { buffer.push(' ') } else { push_breaks(buffer, breaks - 1) }
}

#[inline]
fn push_breaks(buffer: &mut String, count: usize) {
    (0..count).for_each(|_| buffer.push('\n'));
}

fn unescaped(letter: u8) -> Option<char> {
    Some(match letter {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'"' | b'\\' | b' ' => letter.into(),
        _ => return None,
    })
}
