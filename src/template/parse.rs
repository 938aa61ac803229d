//! Parses a template, and refuses what Go refuses before it runs one.

use std::{mem, sync::Arc};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{
    fault::{Cause, Fault, Outcome},
    functions::{self, Tool},
    lex::{SPACES, Token, token},
    openings,
    tree::{Action, Base, Body, Branch, Command, Keyword, Node, Pipeline, Script, Term},
    value::{Data, Value},
};
use crate::{
    diagnostic::{Quoted, nearest},
    source::{FileId, Place, Source, Span},
};

const DEEPEST: usize = 150;

pub fn parse(source: Arc<Source>, file: Option<FileId>) -> Outcome<Script> {
    parse_for(Tool::Helm, source, file)
}

pub fn parse_for(tool: Tool, source: Arc<Source>, file: Option<FileId>) -> Outcome<Script> {
    let (bodies, variables, defined) = (Vec::new(), Variables::new(), FxHashMap::default());
    let mut parser =
        Parser { text: &source.text, at: 0, trims: false, depth: 0, file, tool, bodies, defined, variables };
    let (nodes, stop) = parser.nodes()?;
    if let Some((_, span)) = stop {
        return Err(parser.fault(span, "there is no `if`, `with`, `range` or `define` for this to belong to"));
    }
    let mut bodies = vec![Body { name: SmolStr::default(), nodes, slots: parser.variables.count, is_blank: false }];
    bodies.append(&mut parser.bodies);
    Ok(Script { source, file, bodies })
}

/// Those of one body.
struct Variables<'t> {
    /// For each name, the slots of its declarations that are in scope.
    slots: FxHashMap<&'t str, Vec<usize>>,
    declared: Vec<&'t str>,
    count: usize,
    open_loops: usize,
}

impl<'t> Variables<'t> {
    fn new() -> Variables<'t> {
        Variables { slots: FxHashMap::default(), declared: Vec::new(), count: 1, open_loops: 0 }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.slots.get(name).and_then(|slots| slots.last().copied()).or((name == "$").then_some(0))
    }

    fn declare(&mut self, name: &'t str) -> usize {
        self.slots.entry(name).or_default().push(self.count);
        self.declared.push(name);
        self.count += 1;
        self.count - 1
    }

    /// Go still parses a use of the first arm's variables in the second, but running it finds only the outer ones.
    fn end_arm(&mut self, kept: usize) {
        let own = self.declared[kept..].to_vec();
        self.end_scope(kept);
        own.into_iter().for_each(|name| _ = self.find(name).unwrap_or_else(|| self.declare(name)));
    }

    fn end_scope(&mut self, kept: usize) {
        for name in self.declared.drain(kept..) {
            self.slots.entry(name).or_default().pop();
        }
    }
}

enum Stop {
    End,
    /// What follows the word is not read yet.
    Else,
}

type Nodes = (Vec<Node>, Option<(Stop, Span)>);

struct Parser<'t> {
    text: &'t str,
    at: usize,
    /// The last action asked for the white space after it to go.
    trims: bool,
    depth: usize,
    file: Option<FileId>,
    tool: Tool,
    bodies: Vec<Body>,
    /// The names of the bodies that are not blank.
    defined: FxHashMap<SmolStr, Span>,
    variables: Variables<'t>,
}

impl<'t> Parser<'t> {
    fn fault(&self, span: Span, message: impl Into<String>) -> Box<Fault> {
        Fault::new(Cause::Text, message).at(self.file.map(|file| Place { file, span }))
    }

    fn peek(&self) -> Outcome<(Token<'t>, Span)> {
        token(self.text, self.at).map_err(|(span, message)| self.fault(span, message))
    }

    fn next(&mut self) -> Outcome<(Token<'t>, Span)> {
        self.peek().inspect(|(_, span)| self.at = span.end as usize)
    }

    fn close(&mut self) -> Outcome<()> {
        match self.next()? {
            (Token::Close(trims), _) => self.trims = trims,
            (_, span) => return Err(self.fault(span, "the action should end before this")),
        }
        Ok(())
    }

    fn nested<T>(&mut self, span: Span, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == DEEPEST {
            let fault = Fault::new(Cause::Limit, "this is nested more than 150 levels deep");
            return Err(fault.at(self.file.map(|file| Place { file, span })));
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }

    /// Reads up to an `end`, an `else` or the end of the text.
    fn nodes(&mut self) -> Outcome<Nodes> {
        let mut nodes = Vec::new();
        loop {
            let rest = &self.text[self.at..];
            let (literal, action) = rest.split_at(memchr::memmem::find(rest.as_bytes(), b"{{").unwrap_or(rest.len()));
            let trims_before = action.starts_with("{{-") && action[3..].starts_with(SPACES);
            let kept = if trims_before { literal.trim_end_matches(SPACES) } else { literal };
            let end = self.at + kept.len();
            let kept = if mem::take(&mut self.trims) { kept.trim_start_matches(SPACES) } else { kept };
            nodes.extend((!kept.is_empty()).then(|| Node::Text(Span::new(end - kept.len(), end))));
            if action.is_empty() {
                return Ok((nodes, None));
            }
            let start = self.at + literal.len();
            self.at = start + if trims_before { 4 } else { 2 };
            if self.text[self.at..].starts_with("/*") {
                self.comment(start)?;
            } else if let Some(stop) = self.action(start, &mut nodes)? {
                return Ok((nodes, Some((stop, Span::new(start, self.at)))));
            }
        }
    }

    fn comment(&mut self, start: usize) -> Outcome<()> {
        let opener = Span::new(start, self.at + 2);
        let length = self.text[self.at + 2..].find("*/");
        self.at += length.ok_or_else(|| self.fault(opener, "this comment is never closed"))? + 4;
        let rest = &self.text[self.at..];
        self.trims = rest.starts_with(SPACES) && rest[1..].starts_with("-}}");
        if !self.trims && !rest.starts_with("}}") {
            return Err(self.fault(Span::new(self.at - 2, self.at), "a comment must end in `*/}}` or `*/ -}}`"));
        }
        self.at += if self.trims { 4 } else { 2 };
        Ok(())
    }

    fn action(&mut self, start: usize, nodes: &mut Vec<Node>) -> Outcome<Option<Stop>> {
        let (before, (first, span)) = (self.at, self.next()?);
        let word = if let Token::Word(word) = first { word } else { "" };
        match word {
            "end" => return self.close().map(|()| Some(Stop::End)),
            "else" => return Ok(Some(Stop::Else)),
            "if" => nodes.push(self.branch(Keyword::If, start)?),
            "with" => nodes.push(self.branch(Keyword::With, start)?),
            "range" => nodes.push(self.branch(Keyword::Range, start)?),
            "break" | "continue" if self.variables.open_loops == 0 => {
                return Err(self.fault(span, format!("`{word}` must stand in a `range`")));
            }
            "break" => nodes.push(self.close().map(|()| Node::Break)?),
            "continue" => nodes.push(self.close().map(|()| Node::Continue)?),
            "define" if self.depth > 0 => return Err(self.fault(span, "`define` cannot stand inside another block")),
            "define" => {
                let name = self.name()?;
                self.close()?;
                self.definition(name, Span::new(start, self.at))?;
            }
            "template" | "block" => {
                let name = self.name()?;
                let has_data = !matches!(self.peek()?.0, Token::Close(_)) || word == "block";
                let pipeline = if has_data { self.pipeline(1)? } else { Pipeline::default() };
                nodes.push(self.output(start, pipeline, Some(name.clone()))?);
                if word == "block" {
                    self.definition(name, Span::new(start, self.at))?;
                }
            }
            _ => {
                self.at = before;
                let pipeline = self.pipeline(1)?;
                nodes.push(self.output(start, pipeline, None)?);
            }
        }
        Ok(None)
    }

    fn output(&mut self, start: usize, pipeline: Pipeline, callee: Option<SmolStr>) -> Outcome<Node> {
        self.close()?;
        let before = self.text[..start].trim_end_matches([' ', '\t']);
        let column = (before.is_empty() || before.ends_with('\n')).then(|| (start - before.len()) as u32);
        let after = self.text[self.at..].trim_start_matches([' ', '\t', '\r']);
        let ends_line = after.is_empty() || after.starts_with('\n') || after.starts_with("{{-");
        let openings = openings::of_action(&pipeline, column, ends_line);
        Ok(Node::Action(Action { span: Span::new(start, self.at), pipeline, callee, openings }))
    }

    fn name(&mut self) -> Outcome<SmolStr> {
        match self.next()? {
            (Token::Constant(Value { data: Data::Str(name), .. }), _) => Ok(name),
            (_, span) => Err(self.fault(span, "this must be the template's name, in quotes")),
        }
    }

    fn definition(&mut self, name: SmolStr, span: Span) -> Outcome<()> {
        let outer = mem::replace(&mut self.variables, Variables::new());
        let (nodes, stop) = self.nested(span, Parser::nodes)?;
        self.expect_end(stop, span)?;
        let is_blank =
            nodes.iter().all(|it| matches!(it, Node::Text(text) if self.text[text.range()].trim().is_empty()));
        if !is_blank && self.defined.insert(name.clone(), span).is_some() {
            return Err(self.fault(span, format!("this file defines {} twice", Quoted(&name))));
        }
        let slots = mem::replace(&mut self.variables, outer).count;
        self.bodies.push(Body { name, nodes, slots, is_blank });
        Ok(())
    }

    fn expect_end(&self, stop: Option<(Stop, Span)>, opener: Span) -> Outcome<()> {
        match stop {
            Some((Stop::End, _)) => Ok(()),
            Some((Stop::Else, span)) => Err(self.fault(span, "an `end` is wanted here, not an `else`")),
            None => Err(self.fault(opener, "this has no `end`")),
        }
    }

    fn branch(&mut self, keyword: Keyword, start: usize) -> Outcome<Node> {
        let (in_scope, is_loop) = (self.variables.declared.len(), usize::from(keyword == Keyword::Range));
        let condition = self.pipeline(1 + is_loop)?;
        self.close()?;
        let span = Span::new(start, self.at);
        self.variables.open_loops += is_loop;
        let before_arm = self.variables.declared.len();
        let (first, stop) = self.nested(span, Parser::nodes)?;
        self.variables.open_loops -= is_loop;
        self.variables.end_arm(before_arm);
        let second = match stop {
            Some((Stop::Else, opener)) => match (self.peek()?.0, keyword) {
                (Token::Word("if"), Keyword::If) | (Token::Word("with"), Keyword::With) => {
                    self.next()?;
                    vec![self.nested(span, |parser| parser.branch(keyword, opener.start as usize))?]
                }
                _ => {
                    self.close()?;
                    let (nodes, stop) = self.nested(span, Parser::nodes)?;
                    self.expect_end(stop, span).map(|()| nodes)?
                }
            },
            stop => self.expect_end(stop, span).map(|()| Vec::new())?,
        };
        self.variables.end_scope(in_scope);
        let (arms, openings) = ([first, second], Default::default());
        Ok(Node::Branch(Box::new(Branch { span, keyword, condition, arms, openings })))
    }

    /// The variables before a `:=` or a `=`, and whether it declares them.
    fn targets(&mut self, most: usize) -> Outcome<(Vec<&'t str>, bool)> {
        let (before, mut names) = (self.at, Vec::new());
        while self.text[self.at..].trim_start_matches(SPACES).starts_with('$')
            && let (Token::Variable(name), _) = self.next()?
        {
            names.push(name);
            match self.next()?.0 {
                Token::Sign(b',') if names.len() < most => {}
                Token::Sign(sign @ (b':' | b'=')) => return Ok((names, sign == b':')),
                _ => break,
            }
        }
        self.at = before;
        Ok((Vec::new(), false))
    }

    /// Stops before the `}}` or the `)` that ends it.
    fn pipeline(&mut self, most_targets: usize) -> Outcome<Pipeline> {
        let ((names, declares), mut pipeline) = (self.targets(most_targets)?, Pipeline::default());
        loop {
            let (head, mut args) = match self.term()? {
                Some(head) => (head, Vec::new()),
                None if pipeline.commands.is_empty() => {
                    return Err(self.fault(self.peek()?.1, "a value is missing here"));
                }
                None => break,
            };
            if !pipeline.commands.is_empty()
                && head.fields.is_empty()
                && matches!(head.base, Base::Dot | Base::Constant(_))
            {
                return Err(self.fault(head.span, "only a function can follow a `|`"));
            }
            while self.text[self.at..].starts_with(SPACES)
                && let Some(arg) = self.term()?
            {
                args.push(arg);
            }
            pipeline.commands.push(Command { span: Span::new(head.span.start as usize, self.at), head, args });
            match self.peek()? {
                (Token::Sign(b'|'), span) => self.at = span.end as usize,
                (Token::Close(_) | Token::Sign(b')'), _) => break,
                (_, span) => return Err(self.fault(span, "this cannot follow the value before it")),
            }
        }
        for name in names {
            let known = self.variables.find(name).filter(|_| !declares);
            pipeline.has_stray_target |= !declares && known.is_none();
            pipeline.targets.push(known.unwrap_or_else(|| self.variables.declare(name)));
        }
        Ok(pipeline)
    }

    fn term(&mut self) -> Outcome<Option<Term>> {
        let (before, (first, span), mut fields) = (self.at, self.next()?, Vec::new());
        let is_bare = matches!(first, Token::Sign(b'.') | Token::Constant(_) | Token::Word("true" | "false" | "nil"));
        let base = match first {
            Token::Sign(b'.') => Base::Dot,
            Token::Field(name) => {
                fields.push(name.into());
                Base::Dot
            }
            Token::Constant(value) => Base::Constant(value),
            Token::Word(truth @ ("true" | "false")) => Base::Constant((truth == "true").into()),
            Token::Word("nil") => Base::Constant(Data::Absent.into()),
            Token::Word(name) => Base::Function(functions::find(name, self.tool).ok_or_else(|| {
                let help = nearest(name, functions::names()).map(|meant| format!("did you mean `{meant}`?"));
                self.fault(span, format!("there is no function {}", Quoted(name))).with_help(help)
            })?),
            Token::Variable(name) => Base::Variable(
                (self.variables.find(name))
                    .ok_or_else(|| self.fault(span, format!("no variable {} is declared here", Quoted(name))))?,
            ),
            Token::Sign(b'(') => {
                let inner = self.nested(span, |parser| parser.pipeline(1))?;
                if !matches!(self.next()?.0, Token::Sign(b')')) {
                    return Err(self.fault(span, "this `(` is never closed"));
                }
                Base::Group(inner.into())
            }
            Token::Close(_) | Token::Sign(_) => {
                self.at = before;
                return Ok(None);
            }
        };
        while !is_bare
            && self.text[self.at..].starts_with('.')
            && let (Token::Field(name), span) = self.peek()?
        {
            fields.push(name.into());
            self.at = span.end as usize;
        }
        Ok(Some(Term { span: Span::new(span.start as usize, self.at), base, fields }))
    }
}
