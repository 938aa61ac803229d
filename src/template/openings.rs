//! Tells from a template's text which lines a part of it could add to the indented text around it.

use std::sync::Arc;

use smol_str::SmolStr;

use super::tree::{Branch, Node, Pipeline, Script};

/// The start of a line that no other line of its part is less indented than.
#[derive(Clone, Debug)]
pub struct Opening {
    /// `None` if it cannot be told.
    pub column: Option<u32>,
    /// The key that the line starts with. `None` for an item of a list, or for what an action writes.
    pub key: Option<SmolStr>,
    /// An action writes it, and may indent it further.
    pub is_computed: bool,
}

/// For an action at a column of its line, or else inside a line. `None` unless it writes whole lines.
pub(super) fn of_action(pipeline: &Pipeline, column: Option<u32>, ends_line: bool) -> Option<Arc<[Opening]>> {
    let indent = |name: &str| {
        let command = pipeline.commands.iter().rfind(|command| command.function() == Some(name))?;
        Some(command.args.first().and_then(|width| u32::try_from(width.constant()?.as_int()?).ok()))
    };
    let is_trimmed = pipeline.commands.last().is_some_and(|command| command.function() == Some("trim"));
    let column = match (indent("nindent"), indent("indent")) {
        _ if is_trimmed => column.filter(|_| ends_line).map(|_| None)?,
        (Some(width), _) | (None, Some(width)) => width,
        (None, None) => column.filter(|_| ends_line).map(|_| None)?,
    };
    Some(Arc::new([Opening { column, key: None, is_computed: true }]))
}

impl Branch {
    pub(super) fn openings_of(&self, arm: usize, script: &Script) -> Arc<[Opening]> {
        let find = || {
            let mut scan = Scan { text: &script.source.text, found: Vec::new(), least: u32::MAX, line: Line::Unseen };
            scan.nodes(&self.arms[arm]);
            scan.found.into()
        };
        self.openings[arm].get_or_init(find).clone()
    }
}

#[derive(Clone, Copy)]
enum Line {
    /// The part starts somewhere in it.
    Unseen,
    /// It has only this many spaces so far.
    Blank(u32),
    Begun,
}

struct Scan<'t> {
    text: &'t str,
    found: Vec<Opening>,
    least: u32,
    line: Line,
}

impl Scan<'_> {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(span) => self.literal(&self.text[span.range()]),
                Node::Action(action) if action.pipeline.targets.is_empty() => match &action.openings {
                    Some(openings) => openings.iter().for_each(|opening| self.add(opening.clone())),
                    None => self.begin(None, true),
                },
                Node::Branch(branch) => {
                    let before = (self.least, self.line);
                    for arm in &branch.arms {
                        self.nodes(arm);
                        (self.least, self.line) = before;
                    }
                }
                _ => {}
            }
        }
    }

    fn literal(&mut self, text: &str) {
        for (number, line) in text.split('\n').enumerate() {
            let content = line.trim_start_matches([' ', '\r']);
            let spaces = (line.len() - content.len()) as u32;
            self.line = match self.line {
                _ if number > 0 => Line::Blank(spaces),
                Line::Blank(before) => Line::Blank(before + spaces),
                other => other,
            };
            if content.starts_with('#') {
                self.line = Line::Begun;
            } else if !content.is_empty() {
                let key = content.split_once(':').map(|it| it.0).filter(|key| !key.contains([' ', '"', '\'']));
                self.begin(key, false);
            }
        }
    }

    fn begin(&mut self, key: Option<&str>, is_computed: bool) {
        let column = match self.line {
            Line::Begun => return,
            Line::Unseen => None,
            Line::Blank(column) => Some(column),
        };
        self.add(Opening { column, key: key.map(SmolStr::new), is_computed });
        self.line = Line::Begun;
    }

    fn add(&mut self, opening: Opening) {
        if opening.column.is_none_or(|column| column <= self.least) {
            self.least = opening.column.filter(|_| !opening.is_computed).unwrap_or(self.least);
            self.found.push(opening);
        }
    }
}
