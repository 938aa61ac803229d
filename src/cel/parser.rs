//! Builds the expression tree, resolving names, functions and macros on the way.

use super::ast::{Access, Expr, FieldName, Kind, Loop, LoopKind};
use super::lexer::{self, Token};
use super::{CompileError, Names, Program, library};
use crate::syntax::pattern::LazyPattern;

/// The API server's limit too.
const MAX_DEPTH: usize = 250;

/// Binary operators, loosest first.
const LEVELS: [&[&str]; 5] =
    [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">=", "in"], &["+", "-"], &["*", "/", "%"]];

const TYPES: [&str; 17] = [
    "bool",
    "int",
    "uint",
    "double",
    "string",
    "bytes",
    "list",
    "map",
    "type",
    "null_type",
    "optional_type",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "kubernetes.Quantity",
    "kubernetes.Semver",
    "net.IP",
    "net.CIDR",
];

type Parsed<T = Expr> = Result<T, CompileError>;

pub fn parse(source: &str, scope: &Names<'_>) -> Parsed<Program> {
    let tokens = lexer::tokens(source)?;
    let mut parser = Parser { tokens, next: 0, scope, locals: Vec::new(), nesting: 0, inputs_read: 0 };
    let root = parser.expression()?;
    if *parser.peek(0) != Token::End {
        return Err(parser.expected("an operator"));
    }
    Ok(Program { root, inputs_read: parser.inputs_read })
}

struct Parser<'s> {
    tokens: Vec<(Token<'s>, usize)>,
    next: usize,
    scope: &'s Names<'s>,
    locals: Vec<&'s str>,
    nesting: usize,
    inputs_read: u32,
}

fn fail<T>(at: usize, message: impl Into<String>) -> Parsed<T> {
    Err(CompileError { at, message: message.into() })
}

fn node(kind: Kind, at: usize) -> Parsed {
    let expr = Expr::new(kind, at);
    if expr.depth > MAX_DEPTH { fail(at, "the expression is nested too deeply") } else { Ok(expr) }
}

fn call(name: &str, method: bool, mut args: Vec<Expr>, at: usize) -> Parsed {
    let Some(function) = library::lookup(name, method) else {
        return fail(at, library::unknown_function(name, method));
    };
    if !function.takes(args.len()) {
        let count = args.len() - usize::from(method);
        return fail(at, format!("`{name}` does not take {count} argument{}", if count == 1 { "" } else { "s" }));
    }
    if matches!(name, "matches" | "find" | "findAll")
        && let Kind::String(text) = &args[1].kind
    {
        args[1].kind = Kind::Pattern(Box::new(LazyPattern::new(text)));
    }
    node(Kind::Call(function, args), at)
}

impl<'s> Parser<'s> {
    fn peek(&self, ahead: usize) -> &Token<'s> {
        self.tokens.get(self.next + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn at(&self) -> usize {
        self.tokens.get(self.next).or(self.tokens.last()).map_or(0, |(_, at)| *at)
    }

    fn sees(&self, ahead: usize, symbol: &'static str) -> bool {
        *self.peek(ahead) == Token::Symbol(symbol)
    }

    fn name_at(&self, ahead: usize) -> Option<&'s str> {
        if let Token::Name(name) = self.peek(ahead) { Some(name) } else { None }
    }

    fn eat(&mut self, symbol: &'static str) -> bool {
        let seen = self.sees(0, symbol);
        self.next += usize::from(seen);
        seen
    }

    fn expect(&mut self, symbol: &'static str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, wanted: &str) -> CompileError {
        let found = match self.peek(0) {
            Token::End => "the expression ends".into(),
            Token::Name(word) => format!("there is `{word}`"),
            Token::Symbol(symbol) => format!("there is `{symbol}`"),
            Token::String(_) | Token::Bytes(_) => "there is a string".into(),
            Token::Int(_) | Token::Uint(_) | Token::Double(_) => "there is a number".into(),
        };
        CompileError { at: self.at(), message: format!("{found} where {wanted} must come") }
    }

    fn access(&mut self) -> Access {
        if self.eat("?") { Access::Optional } else { Access::Plain }
    }

    fn expression(&mut self) -> Parsed {
        self.nesting += 1;
        if self.nesting > MAX_DEPTH {
            return fail(self.at(), "the expression is nested too deeply");
        }
        let first = self.binary(0)?;
        let result = if self.sees(0, "?") { self.conditional(first) } else { Ok(first) };
        self.nesting -= 1;
        result
    }

    fn conditional(&mut self, condition: Expr) -> Parsed {
        let at = self.at();
        self.next += 1;
        let then = self.binary(0)?;
        self.expect(":")?;
        node(Kind::Conditional(Box::new([condition, then, self.expression()?])), at)
    }

    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.unary()?;
        while let Token::Symbol(symbol) = *self.peek(0)
            && let Some(level) = LEVELS.iter().position(|level| level.contains(&symbol)).filter(|l| *l >= loosest)
        {
            let at = self.at();
            let mut operands = vec![left];
            while (operands.len() == 1 || level < 2) && self.eat(symbol) {
                operands.push(self.binary(level + 1)?);
            }
            left = match symbol {
                "||" => node(Kind::Or(operands), at),
                "&&" => node(Kind::And(operands), at),
                _ => call(symbol, false, operands, at),
            }?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let (at, start) = (self.at(), self.next);
        let symbol = if self.sees(0, "!") { "!" } else { "-" };
        // The last minus before a number belongs to the number.
        while !(symbol == "-" && matches!(self.peek(1), Token::Int(_) | Token::Double(_))) && self.eat(symbol) {}
        let odd = (self.next - start) % 2 == 1;
        let mut operand = self.primary()?;
        while self.sees(0, ".") || self.sees(0, "[") {
            operand = self.suffix(operand)?;
        }
        if odd { call(symbol, false, vec![operand], at) } else { Ok(operand) }
    }

    fn suffix(&mut self, target: Expr) -> Parsed {
        let indexed = self.sees(0, "[");
        self.next += 1;
        let access = self.access();
        let at = self.at();
        if indexed {
            let index = self.expression()?;
            self.expect("]")?;
            return node(Kind::Index(Box::new([target, index]), access), at);
        }
        let Token::Name(name) = *self.peek(0) else {
            return Err(self.expected("a field name"));
        };
        self.next += 1;
        if access == Access::Plain && self.eat("(") {
            return self.method(target, name, at);
        }
        node(Kind::Select(Box::new(target), FieldName::new(name), access), at)
    }

    fn method(&mut self, target: Expr, name: &str, at: usize) -> Parsed {
        let two_names = self.name_at(2).is_some() && self.sees(3, ",");
        let (kind, pairs) = match name {
            "all" => (LoopKind::All, two_names),
            "exists" => (LoopKind::Exists, two_names),
            "exists_one" | "existsOne" => (LoopKind::ExistsOne, two_names),
            "filter" => (LoopKind::Filter, false),
            "map" => (LoopKind::Map, false),
            "sortBy" => (LoopKind::SortBy, false),
            "transformList" => (LoopKind::Map, true),
            "transformMap" => (LoopKind::MapValues, true),
            "transformMapEntry" => (LoopKind::MapEntries, true),
            "optMap" => (LoopKind::OptionalMap, false),
            "optFlatMap" => (LoopKind::OptionalFlatMap, false),
            "or" | "orValue" => {
                let operands = Box::new([target, self.expression()?]);
                self.expect(")")?;
                return node(Kind::Fallback { operands, unwrap: name == "orValue" }, at);
            }
            _ => return call(name, true, self.arguments(vec![target])?, at),
        };
        self.each(kind, pairs, target, at)
    }

    fn each(&mut self, kind: LoopKind, pairs: bool, range: Expr, at: usize) -> Parsed {
        let outer = self.locals.len();
        for _ in 0..=usize::from(pairs) {
            let name = self.name_at(0).filter(|name| !lexer::is_reserved(name));
            let name = name.ok_or_else(|| self.expected("the name of a loop variable"))?;
            self.locals.push(name);
            self.next += 1;
            self.expect(",")?;
        }
        let (mut filter, mut body) = (None, self.expression()?);
        if matches!(kind, LoopKind::Map | LoopKind::MapValues | LoopKind::MapEntries) && self.eat(",") {
            filter = Some(std::mem::replace(&mut body, self.expression()?));
        }
        self.expect(")")?;
        self.locals.truncate(outer);
        node(Kind::Loop(Box::new(Loop { kind, range, pairs, filter, body })), at)
    }

    /// Reads up to and including the closing parenthesis.
    fn arguments(&mut self, mut args: Vec<Expr>) -> Parsed<Vec<Expr>> {
        if !self.sees(0, ")") {
            args.push(self.expression()?);
            while self.eat(",") {
                args.push(self.expression()?);
            }
        }
        self.expect(")").map(|()| args)
    }

    fn primary(&mut self) -> Parsed {
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        match self.peek(0) {
            Token::Symbol("[" | "{") => self.collection(),
            Token::Name("true" | "false" | "null") => self.literal(),
            Token::Name(_) => self.name(),
            _ => self.literal(),
        }
    }

    fn literal(&mut self) -> Parsed {
        let at = self.at();
        let sign = if self.eat("-") { -1 } else { 1 };
        let kind = match self.peek(0) {
            Token::Int(size) => match i64::try_from(i128::from(*size) * i128::from(sign)) {
                Ok(value) => Kind::Int(value),
                Err(_) => return fail(at, format!("`{size}` is too large for an int")),
            },
            Token::Double(size) => Kind::Double(size * f64::from(sign)),
            _ if sign < 0 => return Err(self.expected("a number")),
            Token::Uint(value) => Kind::Uint(*value),
            Token::String(text) => Kind::String(text.as_str().into()),
            Token::Bytes(bytes) => Kind::Bytes(bytes.as_slice().into()),
            Token::Name("null") => Kind::Null,
            Token::Name(word) => Kind::Bool(*word == "true"),
            _ => return Err(self.expected("a value")),
        };
        self.next += 1;
        node(kind, at)
    }

    fn collection(&mut self) -> Parsed {
        let (at, close) = (self.at(), if self.sees(0, "[") { "]" } else { "}" });
        self.next += 1;
        let (mut items, mut entries) = (Vec::new(), Vec::new());
        while !self.sees(0, close) {
            let (access, first) = (self.access(), self.expression()?);
            if close == "]" {
                items.push((first, access));
            } else {
                self.expect(":")?;
                entries.push((first, self.expression()?, access));
            }
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close)?;
        node(if close == "]" { Kind::List(items) } else { Kind::Map(entries) }, at)
    }

    fn name(&mut self) -> Parsed {
        let (at, name) = (self.at(), self.name_at(0).unwrap_or_default());
        self.next += 1;
        if self.eat("(") {
            let args = self.arguments(Vec::new())?;
            return if name == "has" { presence_test(args, at) } else { call(name, false, args, at) };
        }
        let member = self.name_at(1).filter(|_| self.sees(0, "."));
        if let Some(member) = member.filter(|_| self.sees(2, "(")) {
            let qualified = [name, member].join(".");
            if library::lookup(&qualified, false).is_some() {
                self.next += 3;
                return call(&qualified, false, self.arguments(Vec::new())?, at);
            }
        }
        node(self.resolve(name, member, at)?, at)
    }

    fn resolve(&mut self, name: &str, member: Option<&str>, at: usize) -> Parsed<Kind> {
        if lexer::is_reserved(name) {
            return fail(at, format!("`{name}` is a reserved word"));
        }
        if let Some(slot) = self.locals.iter().rposition(|local| *local == name) {
            return Ok(Kind::Local(slot));
        }
        if let Some(slot) = self.scope.inputs.iter().position(|input| *input == name) {
            self.inputs_read |= 1 << slot;
            return Ok(Kind::Input(slot));
        }
        if let ("variables", Some(member), Some(declared)) = (name, member, self.scope.variables) {
            self.next += 2;
            return match declared.iter().rposition(|variable| *variable == member) {
                Some(slot) => Ok(Kind::Variable(slot)),
                None => fail(at, format!("no variable `{member}` is declared before this expression")),
            };
        }
        for type_name in TYPES.into_iter().filter(|type_name| type_name.split('.').next() == Some(name)) {
            let spelt = |(index, part)| self.sees(2 * index, ".") && self.name_at(2 * index + 1) == Some(part);
            if type_name.split('.').skip(1).enumerate().all(spelt) {
                self.next += 2 * type_name.matches('.').count();
                return Ok(Kind::Type(type_name));
            }
        }
        let known = self.locals.iter().chain(self.scope.inputs).filter(|known| !known.is_empty());
        let known: Vec<_> = known.map(|known| format!("`{known}`")).collect();
        fail(at, format!("`{name}` is not defined; here there are {}", known.join(", ")))
    }
}

fn presence_test(mut args: Vec<Expr>, at: usize) -> Parsed {
    match args.pop().filter(|_| args.is_empty()).map(|only| (only.kind, only.at)) {
        Some((Kind::Select(target, field, Access::Plain), at)) => node(Kind::Select(target, field, Access::Test), at),
        Some((Kind::Variable(_), at)) => node(Kind::Bool(true), at),
        _ => fail(at, "`has` takes one field, as in has(a.b); to test for a key, write 'key' in a.b"),
    }
}
