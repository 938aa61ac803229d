//! Admission policies and bindings in the checked tree. They are checked like any object, and do not apply.

use super::{Check, on};
use crate::policy::{Binding, Policy, check_conditions};

pub const CHECKS: &[Check] = &[
    on("admissionregistration.ValidatingAdmissionPolicy", |policy, cx| drop(Policy::read(policy, cx))),
    on("admissionregistration.ValidatingAdmissionPolicyBinding", |binding, cx| drop(Binding::read(binding, cx))),
    on("admissionregistration.ValidatingWebhook", |webhook, cx| check_conditions(webhook.get("matchConditions"), cx)),
    on("admissionregistration.MutatingWebhook", |webhook, cx| check_conditions(webhook.get("matchConditions"), cx)),
];
