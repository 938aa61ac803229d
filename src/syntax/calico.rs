//! Calico's language of selectors, such as `app == 'web' && !has(canary)`.

/// Calico has no limit. This one keeps the stack small, and lies far above real selectors.
const DEEPEST: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression<'a> {
    All,
    Global,
    Has(&'a str),
    /// Also `==`.
    In(&'a str, Vec<&'a str>),
    Text(&'a str, Part, &'a str),
    Not(Box<Expression<'a>>),
    And(Vec<Expression<'a>>),
    Or(Vec<Expression<'a>>),
}

/// Where a text must stand in a label's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Anywhere,
    Start,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw<'a> {
    /// What should have come, and the text that came instead.
    Expected(&'static str, &'a str),
    TooDeep,
}

type Parsed<'a, T> = Result<T, Flaw<'a>>;

/// An empty selector is `all()`.
pub fn parse(text: &str) -> Parsed<'_, Expression<'_>> {
    let mut parser = Parser { rest: text };
    if parser.is_done() {
        return Ok(Expression::All);
    }
    let expression = parser.alternatives(0)?;
    if parser.is_done() { Ok(expression) } else { Err(parser.expected("`&&` or `||`")) }
}

struct Parser<'a> {
    rest: &'a str,
}

fn is_in_key(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_./-".contains(character)
}

impl<'a> Parser<'a> {
    /// A line break is no blank to Calico.
    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
    }

    fn is_done(&mut self) -> bool {
        self.skip_blanks();
        self.rest.is_empty()
    }

    fn expected(&self, what: &'static str) -> Flaw<'a> {
        Flaw::Expected(what, self.rest)
    }

    fn takes(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn needs(&mut self, token: &str, what: &'static str) -> Parsed<'a, ()> {
        if self.takes(token) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn takes_words(&mut self, words: &[&str]) -> bool {
        let start = self.rest;
        let is_there = words.iter().all(|word| self.takes(word)) && !self.rest.starts_with(is_in_key);
        if !is_there {
            self.rest = start;
        }
        is_there
    }

    fn alternatives(&mut self, depth: usize) -> Parsed<'a, Expression<'a>> {
        self.joined("||", Expression::Or, |parser| parser.joined("&&", Expression::And, |parser| parser.negated(depth)))
    }

    fn joined(
        &mut self,
        operator: &str,
        join: fn(Vec<Expression<'a>>) -> Expression<'a>,
        operand: impl Fn(&mut Self) -> Parsed<'a, Expression<'a>>,
    ) -> Parsed<'a, Expression<'a>> {
        let mut operands = vec![operand(self)?];
        while self.takes(operator) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { join(operands) })
    }

    fn negated(&mut self, depth: usize) -> Parsed<'a, Expression<'a>> {
        let mut is_negated = false;
        while self.takes("!") {
            is_negated = !is_negated;
        }
        let operand = self.operand(depth)?;
        Ok(if is_negated { Expression::Not(operand.into()) } else { operand })
    }

    fn operand(&mut self, depth: usize) -> Parsed<'a, Expression<'a>> {
        let inner = if self.takes("(") {
            if depth == DEEPEST {
                return Err(Flaw::TooDeep);
            }
            self.alternatives(depth + 1)?
        } else if self.takes("has(") {
            Expression::Has(self.key()?)
        } else if self.takes("all(") {
            Expression::All
        } else if self.takes("global(") {
            Expression::Global
        } else {
            return self.comparison();
        };
        self.needs(")", "`)`")?;
        Ok(inner)
    }

    fn comparison(&mut self) -> Parsed<'a, Expression<'a>> {
        let key = self.key()?;
        self.skip_blanks();
        let parts: [(&[&str], _); 3] =
            [(&["contains"], Part::Anywhere), (&["starts", "with"], Part::Start), (&["ends", "with"], Part::End)];
        Ok(if self.takes("==") {
            Expression::In(key, vec![self.value()?])
        } else if self.takes("!=") {
            Expression::Not(Expression::In(key, vec![self.value()?]).into())
        } else if self.takes_words(&["in"]) {
            Expression::In(key, self.values()?)
        } else if self.takes_words(&["not", "in"]) {
            Expression::Not(Expression::In(key, self.values()?).into())
        } else if let Some((_, part)) = parts.into_iter().find(|(words, _)| self.takes_words(words)) {
            Expression::Text(key, part, self.value()?)
        } else {
            return Err(self.expected("an operator such as `==` or `in`"));
        })
    }

    fn key(&mut self) -> Parsed<'a, &'a str> {
        self.skip_blanks();
        let (key, rest) = self.rest.split_at(self.rest.find(|it| !is_in_key(it)).unwrap_or(self.rest.len()));
        if key.is_empty() {
            return Err(self.expected("a label's key"));
        }
        self.rest = rest;
        Ok(key)
    }

    fn value(&mut self) -> Parsed<'a, &'a str> {
        let quote = ["'", "\""].into_iter().find(|quote| self.takes(quote));
        let quote = quote.ok_or_else(|| self.expected("a value in quotes"))?;
        let (value, rest) = self.rest.split_once(quote).ok_or(Flaw::Expected("a closing quote", ""))?;
        self.rest = rest;
        Ok(value)
    }

    fn values(&mut self) -> Parsed<'a, Vec<&'a str>> {
        self.needs("{", "a set such as `{'a', 'b'}`")?;
        let mut values = Vec::new();
        while !self.takes("}") {
            values.push(self.value()?);
            if !self.takes(",") {
                self.needs("}", "`,` or `}`")?;
                break;
            }
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use super::{Expression::*, *};

    #[test]
    fn negation_binds_tightest_and_or_loosest() {
        let expected = Or(vec![And(vec![Not(Has("a").into()), In("b", vec!["x"])]), Text("c", Part::Start, "y")]);
        assert_eq!(parse("!has( a ) && b==\"x\" || !!c starts  with 'y'"), Ok(expected));
        assert_eq!(parse("in not in {'a',}"), Ok(Not(In("in", vec!["a"]).into())));
        assert_eq!(parse(" "), Ok(All));
    }

    #[test]
    fn a_flaw_says_what_should_have_come() {
        for (text, what, rest) in [
            ("app = 'web'", "an operator such as `==` or `in`", "= 'web'"),
            ("app == web", "a value in quotes", "web"),
            ("app == 'web", "a closing quote", ""),
            ("app in ('a')", "a set such as `{'a', 'b'}`", "('a')"),
            ("has(a) and has(b)", "`&&` or `||`", "and has(b)"),
            ("all()\n", "`&&` or `||`", "\n"),
            ("(has(a)", "`)`", ""),
            ("has(a) &&", "a label's key", ""),
        ] {
            assert_eq!(parse(text), Err(Flaw::Expected(what, rest)), "{text}");
        }
        assert_eq!(parse(&"(".repeat(100_000)), Err(Flaw::TooDeep));
    }
}
