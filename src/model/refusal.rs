//! A flaw for which a network plugin drops a policy.
//!
//! The rules report it, and connectivity cannot tell whether such a policy is in force.

use crate::{
    diagnostic::{Quoted, Rule},
    schema::Field,
    syntax::address::{Cidr, CidrFlaw},
};

pub struct Refusal<'a> {
    pub rule: Rule,
    pub field: Field<'a>,
    pub message: String,
    pub help: String,
}

#[derive(Default)]
pub(super) struct Refusals<'a>(pub Vec<Refusal<'a>>);

impl<'a> Refusals<'a> {
    pub fn add(&mut self, rule: Rule, field: Field<'a>, message: impl Into<String>, help: impl Into<String>) {
        self.0.push(Refusal { rule, field, message: message.into(), help: help.into() });
    }

    /// The range in a field, unless it is none.
    pub fn cidr(&mut self, field: Field<'a>) -> Option<Cidr> {
        let text = field.str()?;
        let help = match Cidr::parse(text) {
            Ok(cidr) => return Some(cidr),
            Err(CidrFlaw::NoPrefix(ip)) => format!("for this one address, write `{}`", ipnet::IpNet::from(ip)),
            Err(_) => "write it like `192.0.2.0/24` or `2001:db8::/32`".to_owned(),
        };
        self.add(Rule::InvalidAddress, field, format!("{} is not a CIDR range", Quoted(text)), help);
        None
    }
}
