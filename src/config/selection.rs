//! Which rules run, and at what severity.

use std::collections::BTreeMap;

use super::Failure;
use crate::diagnostic::{Finding, Quoted, Rule, Severity, nearest};

/// What an id in the config, a flag or a suppression comment stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selector {
    Rule(Rule),
    /// `policy/NAME`.
    Policy(String),
    /// `pack:NAME`.
    Pack(String),
}

impl Selector {
    pub fn parse(id: &str) -> Result<Selector, Failure> {
        if let Some(name) = id.strip_prefix("policy/").filter(|name| !name.is_empty()) {
            return Ok(Selector::Policy(name.into()));
        }
        if let Some(name) = id.strip_prefix("pack:") {
            return Ok(Selector::Pack(name.into()));
        }
        Rule::from_id(id).map(Selector::Rule).ok_or_else(|| {
            let help = match nearest(id, Rule::ALL.iter().map(|rule| rule.id())) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "`kubevet explain` lists the rules".into(),
            };
            Failure::new(format!("{} is not a rule", Quoted(id))).with_help(help)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Off,
    /// At the rule's own severity.
    On,
    At(Severity),
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// From the config, then changed by the flags.
    levels: BTreeMap<Selector, Level>,
    /// The rules and policies that `--select` names, if it leaves the others out.
    only: Option<Vec<Selector>>,
}

impl Selection {
    pub(super) fn set(&mut self, selector: Selector, level: Level) {
        self.levels.insert(selector, level);
    }

    /// A pack adds to the rules that run. A rule or policy replaces them, unless `default` or `all` is there too.
    pub(super) fn select(&mut self, ids: &[String]) -> Result<(), Failure> {
        let mut named = Vec::new();
        let mut keeps_others = false;
        for id in ids {
            match id.as_str() {
                "default" => keeps_others = true,
                "all" => {
                    keeps_others = true;
                    named.extend(Rule::ALL.iter().copied().map(Selector::Rule));
                }
                id => named.push(Selector::parse(id)?),
            }
        }
        for selector in &named {
            if !matches!(self.levels.get(selector), Some(Level::At(_))) {
                self.set(selector.clone(), Level::On);
            }
        }
        if !keeps_others && named.iter().any(|selector| !matches!(selector, Selector::Pack(_))) {
            self.only = Some(named);
        }
        Ok(())
    }

    fn level(&self, selector: &Selector) -> Option<Level> {
        // A file that cannot be read was not checked for the selected rules either.
        let is_vital = matches!(selector, Selector::Rule(Rule::SyntaxError | Rule::LimitExceeded));
        if !is_vital && self.only.as_ref().is_some_and(|only| !only.contains(selector)) {
            return Some(Level::Off);
        }
        self.levels.get(selector).copied()
    }

    pub fn is_on(&self, rule: Rule) -> bool {
        self.level(&Selector::Rule(rule)).map_or(rule.is_on_by_default(), |level| level != Level::Off)
    }

    /// The names of the packs that are on, sorted.
    pub fn packs(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().filter_map(|(selector, level)| match selector {
            Selector::Pack(name) if *level != Level::Off => Some(name.as_str()),
            _ => None,
        })
    }

    /// Every id that the config and the flags name, so that those of packs and policies can be verified.
    pub fn named(&self) -> impl Iterator<Item = &Selector> {
        self.levels.keys()
    }

    /// The level of a policy, which may come from `pack`.
    pub fn policy_level(&self, name: &str, pack: Option<&str>) -> Level {
        let policy = Selector::Policy(name.into());
        let of_pack = pack.and_then(|pack| self.level(&Selector::Pack(pack.into())));
        match (self.levels.get(&policy), of_pack) {
            (None, Some(level)) => level,
            (Some(&level), Some(Level::On | Level::At(_))) => level,
            _ => self.level(&policy).unwrap_or(Level::On),
        }
    }

    /// The severity to report a finding at; `None` if its rule is off. `pack` is that of the finding's policy.
    pub fn severity(&self, finding: &Finding, pack: Option<&str>) -> Option<Severity> {
        let level = match &finding.policy {
            Some(name) if self.levels.get(&Selector::Rule(finding.rule)) != Some(&Level::Off) => {
                self.policy_level(name, pack)
            }
            _ if self.is_on(finding.rule) => self.level(&Selector::Rule(finding.rule)).unwrap_or(Level::On),
            _ => Level::Off,
        };
        match level {
            Level::Off => None,
            Level::On => Some(finding.severity),
            Level::At(severity) => Some(severity),
        }
    }
}
