//! Why a template cannot be parsed or run. No message holds a value, which may be a credential.

use super::trace::Trace;
use crate::source::Place;

pub type Outcome<T> = Result<T, Box<Fault>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// No values could mend it.
    Text,
    /// A value does not fit its use.
    Operand,
    /// A template that needs the top of its data was given a part of it.
    Context,
    /// The template's own `fail` or `required`.
    Refusal,
    Limit,
    Timeout,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub message: String,
    pub help: Option<String>,
    /// `None` until it has been passed up to a template that is written in a file.
    pub place: Option<Place>,
    /// The outermost action that led there.
    pub call: Option<Place>,
    /// That of the value at fault.
    pub trace: Trace,
}

impl Fault {
    pub fn new(cause: Cause, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault { cause, message: message.into(), help: None, place: None, call: None, trace: Trace::NONE })
    }

    pub fn operand(trace: Trace, message: impl Into<String>) -> Box<Fault> {
        let mut fault = Fault::new(Cause::Operand, message);
        fault.trace = trace;
        fault
    }

    pub fn with_help(mut self: Box<Fault>, help: Option<String>) -> Box<Fault> {
        self.help = help;
        self
    }

    pub fn at(mut self: Box<Fault>, place: Option<Place>) -> Box<Fault> {
        match self.place {
            None => self.place = place,
            Some(_) => self.call = place.or(self.call),
        }
        self
    }
}
