//! The authorizer's methods. They compile, but only a cluster can answer them.

use super::{Function, Signatures, method};
use crate::cel::types::{AUTHORIZER, Type as T};
use crate::cel::value::{Halt, Unseen};

const STEP: Signatures = &[&[AUTHORIZER, T::String, AUTHORIZER]];

const fn unanswered(name: &'static str, signatures: Signatures) -> Function {
    method(name, signatures, |_, _| Err(Halt::Unknown(Unseen::Authorizer)))
}

pub const FUNCTIONS: &[Function] = &[
    unanswered("path", STEP),
    unanswered("group", STEP),
    unanswered("resource", STEP),
    unanswered("subresource", STEP),
    unanswered("namespace", STEP),
    unanswered("name", STEP),
    unanswered("fieldSelector", STEP),
    unanswered("labelSelector", STEP),
    unanswered("check", STEP),
    unanswered("serviceAccount", &[&[AUTHORIZER, T::String, T::String, AUTHORIZER]]),
    unanswered("allowed", &[&[AUTHORIZER, T::Bool]]),
    unanswered("errored", &[&[AUTHORIZER, T::Bool]]),
    unanswered("reason", &[&[AUTHORIZER, T::String]]),
    unanswered("error", &[&[AUTHORIZER, T::String]]),
];
