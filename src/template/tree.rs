//! A template as it is parsed. Spans are offsets into its text.

use std::{cell::OnceCell, rc::Rc, sync::Arc};

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{functions::Function, openings::Opening, value::Value};
use crate::source::{FileId, Place, Source, Span};

/// One text, with the templates that it defines.
pub struct Script {
    pub source: Arc<Source>,
    /// `None` for a string that `tpl` was given.
    pub file: Option<FileId>,
    /// The first is the text's own, and has no name.
    pub bodies: Vec<Body>,
}

impl Script {
    pub fn place(&self, span: Span) -> Option<Place> {
        self.file.map(|file| Place { file, span })
    }
}

pub struct Body {
    pub name: SmolStr,
    pub nodes: Vec<Node>,
    /// How many variables it declares, with `$`.
    pub slots: usize,
    /// It has nothing but white space, so it replaces no earlier template of its name.
    pub is_blank: bool,
}

/// A template, by its script and its position there.
pub type Definition = (Rc<Script>, usize);

pub enum Node {
    Text(Span),
    Action(Action),
    Branch(Box<Branch>),
    Break,
    Continue,
}

pub struct Action {
    pub span: Span,
    pub pipeline: Pipeline,
    /// The name in `{{ template "name" … }}`.
    pub callee: Option<SmolStr>,
    /// For an action that writes whole lines, what they may be.
    pub openings: Option<Arc<[Opening]>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    If,
    With,
    Range,
}

pub struct Branch {
    pub span: Span,
    pub keyword: Keyword,
    pub condition: Pipeline,
    /// For a condition that holds, and for one that does not.
    pub arms: [Vec<Node>; 2],
    pub(super) openings: [OnceCell<Arc<[Opening]>>; 2],
}

#[derive(Default)]
pub struct Pipeline {
    /// The variables that get its value.
    pub targets: SmallVec<[usize; 2]>,
    /// It assigns to a variable that nothing has declared, which fails only if it is run.
    pub has_stray_target: bool,
    pub commands: Vec<Command>,
}

pub struct Command {
    pub span: Span,
    pub head: Term,
    pub args: Vec<Term>,
}

pub struct Term {
    pub span: Span,
    pub base: Base,
    pub fields: Vec<SmolStr>,
}

pub enum Base {
    Dot,
    Variable(usize),
    Constant(Value),
    Function(&'static Function),
    Group(Box<Pipeline>),
}

impl Command {
    pub fn function(&self) -> Option<&'static str> {
        if let Base::Function(function) = self.head.base { Some(function.name) } else { None }
    }
}

impl Term {
    pub fn constant(&self) -> Option<&Value> {
        if let Base::Constant(value) = &self.base { Some(value) } else { None }
    }
}
