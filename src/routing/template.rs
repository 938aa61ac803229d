//! How a rule makes the forwarded path, or a redirect's location, from the path of a request.

use std::{borrow::Cow, sync::Arc};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::expression::Expression;

/// What nginx escapes again when it passes on a path that it has decoded.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?');

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    /// The path without this many bytes at its start.
    Rest(usize),
    /// The path without a slash at its end.
    Trimmed,
    /// The path as it was matched, which may be normalised.
    Matched,
    Group(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    pub pieces: Vec<Piece>,
    /// Gives the groups.
    pub expression: Option<Arc<Expression>>,
}

impl Template {
    pub fn unchanged() -> Template {
        Template::of([Piece::Rest(0)])
    }

    /// Joins neighbouring texts, so that equal templates compare equal.
    pub fn of(pieces: impl IntoIterator<Item = Piece>) -> Template {
        let mut joined = Vec::new();
        for piece in pieces {
            match (joined.last_mut(), piece) {
                (_, Piece::Text(text)) if text.is_empty() => {}
                (Some(Piece::Text(earlier)), Piece::Text(text)) => *earlier += &text,
                (_, piece) => joined.push(piece),
            }
        }
        Template { pieces: joined, expression: None }
    }

    pub fn groups(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().filter_map(|piece| if let Piece::Group(number) = piece { Some(*number) } else { None })
    }

    /// `sent` is the path of the request, and `matched` what the entry point has made of it.
    pub fn fill(&self, sent: &str, matched: &str) -> String {
        let captures = self.expression.as_ref().and_then(|expression| expression.captures(matched));
        let group = |number| matched.get(captures.as_ref()?.get_group(number)?.range());
        let texts = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => Cow::from(text),
            Piece::Rest(start) => sent.get(*start..).unwrap_or_default().into(),
            Piece::Trimmed => sent.strip_suffix('/').unwrap_or(sent).into(),
            Piece::Matched => matched.into(),
            Piece::Group(number) => utf8_percent_encode(group(*number).unwrap_or_default(), ESCAPED).into(),
        });
        texts.collect()
    }

    /// With `…` for what is taken from the path.
    pub fn outline(&self) -> String {
        let of_piece = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Rest(_) | Piece::Trimmed | Piece::Matched => "/…".into(),
            Piece::Group(number) => format!("${number}"),
        };
        self.pieces.iter().map(of_piece).collect()
    }
}
