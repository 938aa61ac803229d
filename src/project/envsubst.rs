//! The `${…}` expressions that Flux fills in. They look like a shell's, but have fewer forms and fail on any other.

use std::ops::Range;

use globset::Glob;

const DEEPEST: usize = 50;
/// A longer result counts as unknown, since nested replacements multiply.
const LONGEST_RESULT: usize = 1 << 20;
/// Trimming tries a pattern at every length.
const LONGEST_TRIMMED: usize = 4096;

#[derive(Clone, Copy)]
pub enum Setting<'v> {
    Set(&'v str),
    Unset,
    /// An expression that reads it stays as it is written.
    Unknown,
}

pub struct Use<'t> {
    pub name: &'t str,
    pub range: Range<usize>,
    pub has_default: bool,
}

#[derive(Default)]
pub struct Filling<'t> {
    /// The outer one comes before those in its arguments.
    pub uses: Vec<Use<'t>>,
    /// In order and apart.
    pub replacements: Vec<(Range<usize>, String)>,
    /// The start of each expression that Flux cannot read.
    pub malformed: Vec<Range<usize>>,
}

impl Filling<'_> {
    pub fn apply(&self, text: &str) -> String {
        let (mut filled, mut done) = (String::with_capacity(text.len()), 0);
        for (range, new) in &self.replacements {
            filled.extend([&text[done..range.start], new]);
            done = range.end;
        }
        filled + &text[done..]
    }
}

pub fn is_name(name: &str) -> bool {
    !name.starts_with(|it: char| it.is_ascii_digit())
        && !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub fn fill<'t, 'v>(text: &'t str, setting: &dyn Fn(&str) -> Setting<'v>) -> Filling<'t> {
    let mut reader = Reader { text, at: 0, setting, filling: Filling::default() };
    while let Some(found) = reader.rest().find('$') {
        reader.at += found;
        let (start, earlier_uses) = (reader.at, reader.filling.uses.len());
        if reader.take("$$") {
            reader.filling.replacements.push((start..reader.at, "$".into()));
        } else if reader.rest().starts_with("${") {
            match reader.expression(0) {
                Ok(value) => reader.filling.replacements.extend(value.map(|it| (start..reader.at, it))),
                Err(stop) => {
                    let end =
                        reader.at + reader.rest().chars().next().filter(|it| *it != '\n').map_or(0, char::len_utf8);
                    reader.filling.uses.truncate(earlier_uses);
                    reader.filling.malformed.extend((stop == Stop::Malformed).then_some(start..end));
                }
            }
        } else {
            reader.at += 1;
        }
    }
    reader.filling
}

#[derive(PartialEq)]
enum Stop {
    Malformed,
    /// Flux reads on into the object's next lines, which may close it.
    Unclosed,
}

/// `None` if it rests on an unknown variable.
type Evaluated = Result<Option<String>, Stop>;

struct Reader<'t, 's, 'v> {
    text: &'t str,
    at: usize,
    setting: &'s dyn Fn(&str) -> Setting<'v>,
    filling: Filling<'t>,
}

impl<'t> Reader<'t, '_, '_> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn take(&mut self, expected: &str) -> bool {
        let is_there = self.rest().starts_with(expected);
        self.at += if is_there { expected.len() } else { 0 };
        is_there
    }

    fn expression(&mut self, depth: usize) -> Evaluated {
        const OPERATORS: &str = ":= :- :? :+ : = ,, ^^ , ^ // /# /% / ## # %% %";
        let start = self.at;
        self.at += "${".len();
        let wants_length = self.take("#");
        let name = self.rest().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
        self.at += name.len();
        if name.is_empty() || depth > DEEPEST {
            return Err(if name.is_empty() { Stop::Malformed } else { Stop::Unclosed });
        }
        let operator = OPERATORS.split(' ').find(|it| !wants_length && self.take(it)).unwrap_or_default();
        let (has_default, own) = (matches!(operator, ":=" | ":-" | ":?" | ":+" | "="), self.filling.uses.len());
        self.filling.uses.push(Use { name, range: start..start, has_default });
        let arguments = self.arguments(operator, has_default, depth)?;
        if !self.take("}") {
            return Err(Stop::Malformed);
        }
        self.filling.uses[own].range.end = self.at;
        let value = match (self.setting)(name) {
            Setting::Set(value) if has_default && !value.is_empty() => return Ok(Some(value.into())),
            Setting::Set(value) => value,
            Setting::Unset => "",
            Setting::Unknown => return Ok(None),
        };
        let arguments: Option<Vec<String>> = arguments.into_iter().collect();
        Ok(arguments.and_then(|arguments| match operator {
            _ if wants_length => Some(value.len().to_string()),
            _ if has_default => Some(arguments.concat()).filter(|it| it.len() <= LONGEST_RESULT),
            _ => operate(operator, value, &arguments.iter().map(String::as_str).collect::<Vec<_>>()),
        }))
    }

    fn arguments(&mut self, operator: &str, has_default: bool, depth: usize) -> Result<Vec<Option<String>>, Stop> {
        let mut all = Vec::new();
        match operator {
            _ if has_default => {
                while !self.rest().starts_with('}') {
                    all.push(self.argument("}", false, depth)?);
                }
            }
            "" | "," | ",," | "^" | "^^" => {}
            ":" => {
                all.push(self.argument(":}", false, depth)?);
                if self.take(":") {
                    all.push(self.argument("}", false, depth)?);
                }
            }
            "#" | "##" | "%" | "%%" => all.push(self.argument("}", false, depth)?),
            _ => {
                all.push(self.argument("/", true, depth)?);
                if !self.take("/") {
                    return Err(Stop::Malformed);
                }
                while self.take("/") {}
                if !self.rest().starts_with('}') {
                    all.push(self.argument("}", true, depth)?);
                }
            }
        }
        Ok(all)
    }

    /// One expression, or text up to the next one or to one of `ends`.
    fn argument(&mut self, ends: &str, has_escapes: bool, depth: usize) -> Evaluated {
        if self.rest().starts_with("${") {
            return self.expression(depth + 1);
        }
        let mut text = String::new();
        loop {
            let rest = self.rest();
            let is_escaped = has_escapes && ["\\/", "\\\\", "$$"].iter().any(|it| rest.starts_with(it));
            let next = rest.chars().nth(usize::from(is_escaped)).ok_or(Stop::Unclosed)?;
            if !is_escaped && (ends.contains(next) || rest.starts_with("${")) {
                return if text.is_empty() { Err(Stop::Malformed) } else { Ok(Some(text)) };
            }
            self.at += usize::from(is_escaped) + next.len_utf8();
            text.push(next);
        }
    }
}

fn operate(operator: &str, value: &str, arguments: &[&str]) -> Option<String> {
    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let new = arguments.get(1).copied().unwrap_or_default();
    Some(match (operator, arguments) {
        (",", _) => first.to_lowercase() + rest,
        ("^", _) => first.to_uppercase() + rest,
        (",,", _) => value.to_lowercase(),
        ("^^", _) => value.to_uppercase(),
        (":", _) => part_of(value, arguments)?.into(),
        ("/", [old, ..]) => value.replacen(old, new, 1),
        ("//", [old, ..]) if value.matches(old).count().saturating_mul(new.len()) > LONGEST_RESULT => return None,
        ("//", [old, ..]) => value.replace(old, new),
        ("/#", [old, new]) => value.strip_prefix(old).map_or(value.into(), |rest| [new, rest].concat()),
        ("/%", [old, new]) => value.strip_suffix(old).map_or(value.into(), |rest| [rest, new].concat()),
        ("#" | "##" | "%" | "%%", [pattern]) => trimmed(value, pattern, operator)?.into(),
        _ => value.into(),
    })
}

/// An argument that is no number leaves the value whole.
fn part_of<'v>(value: &'v str, arguments: &[&str]) -> Option<&'v str> {
    let Ok(numbers) = arguments.iter().map(|it| it.parse::<isize>()).collect::<Result<Vec<_>, _>>() else {
        return Some(value);
    };
    let from = *numbers.first()?;
    let start = usize::try_from(from).unwrap_or_else(|_| value.len().saturating_add_signed(from)).min(value.len());
    value.get(start..numbers.get(1).map_or(value.len(), |it| start.saturating_add_signed(*it).min(value.len())))
}

fn trimmed<'v>(value: &'v str, pattern: &str, operator: &str) -> Option<&'v str> {
    let glob = Glob::new(pattern).ok().filter(|_| value.len() <= LONGEST_TRIMMED)?.compile_matcher();
    let is_at_start = operator.starts_with('#');
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let cuts = cuts.map(|(head, tail)| if is_at_start { (head, tail) } else { (tail, head) });
    let kept = cuts.filter(|(cut, _)| !cut.is_empty() && glob.is_match(cut)).map(|(_, kept)| kept);
    Some(
        if operator.len() == 1 { kept.max_by_key(|it| it.len()) } else { kept.min_by_key(|it| it.len()) }
            .unwrap_or(value),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filling(text: &str) -> Filling<'_> {
        fill(text, &|name| match name {
            "V" => Setting::Set("a.b/c.D"),
            "EMPTY" => Setting::Set(""),
            "HIDDEN" => Setting::Unknown,
            _ => Setting::Unset,
        })
    }

    #[test]
    fn each_form_gives_what_flux_gives() {
        let cases = [
            ("$V $$ $${V} $$${V} ${NONE}.", "$V $ ${V} $a.b/c.D ."),
            ("${EMPTY:=x} ${NONE:-x${V}y} ${NONE=} ${V:+x} ${NONE:?x}", "x xa.b/c.Dy  a.b/c.D x"),
            ("${#V} ${V:2} ${V:2:3} ${V:9} ${V:x}", "7 b/c.D b/c  a.b/c.D"),
            ("${V^} ${V^^} ${V,,}", "A.b/c.D A.B/C.D a.b/c.d"),
            ("${V#*.} ${V##*.} ${V%.*} ${V%%.*}", "b/c.D D a.b/c a"),
            (
                "${V/./-} ${V//./-} ${V/\\//_} ${V/#a/z} ${V/%D/z} ${V//./}",
                "a-b/c.D a-b/c-D a.b_c.D z.b/c.D a.b/c.z ab/cD",
            ),
            (
                "${HIDDEN} ${HIDDEN:=x} ${NONE:=${HIDDEN}} ${V:=${HIDDEN}}",
                "${HIDDEN} ${HIDDEN:=x} ${NONE:=${HIDDEN}} a.b/c.D",
            ),
        ];
        for (text, filled) in cases {
            assert_eq!(filling(text).apply(text), filled);
            assert!(filling(text).malformed.is_empty(), "{text}");
        }
    }

    #[test]
    fn a_form_of_the_shell_that_flux_lacks_is_malformed() {
        for text in ["${a[@]}", "${a.b}", "${a-b}", "${}", "${{ a }}", "${a", "${a#}", "${a%x${b}}", "${!a}"] {
            assert_eq!(filling(text).malformed.len(), 1, "{text}");
        }
        assert!(filling("${a:-open").malformed.is_empty());
    }
}
