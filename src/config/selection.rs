//! Which rules run, and at what severity.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use super::{Failure, overrides::Override};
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
    /// Laid over `levels` in their order, where they apply.
    overrides: Vec<Override>,
}

impl Selection {
    pub(super) fn set(&mut self, selector: Selector, level: Level) {
        self.levels.insert(selector, level);
    }

    pub(super) fn add_override(&mut self, added: Override) {
        self.overrides.push(added);
    }

    /// Turns it off in the overrides too.
    pub(super) fn ignore(&mut self, selector: Selector) {
        self.overrides.iter_mut().for_each(|it| _ = it.levels.remove(&selector));
        self.set(selector, Level::Off);
    }

    /// The levels that hold for an object of a kind in a file. `path` gives the file's absolute path.
    pub fn at<P: AsRef<Path>>(&self, path: impl FnOnce() -> P, kind: Option<&str>) -> Cow<'_, Selection> {
        if self.overrides.is_empty() {
            return Cow::Borrowed(self);
        }
        let (path, mut levels) = (path(), self.levels.clone());
        levels
            .extend(self.overrides.iter().filter(|it| it.covers(path.as_ref(), kind)).flat_map(|it| it.levels.clone()));
        Cow::Owned(Selection { levels, only: self.only.clone(), overrides: Vec::new() })
    }

    fn is_on_in_an_override(&self, selector: &Selector) -> bool {
        self.overrides.iter().any(|it| it.levels.get(selector).is_some_and(|level| *level != Level::Off))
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
        let level = self.levels.get(selector).copied();
        // What is on anywhere has to run. `at` then gives the level of each finding.
        if matches!(level, None | Some(Level::Off)) && self.is_on_in_an_override(selector) {
            Some(Level::On)
        } else {
            level
        }
    }

    /// Whether no override turns it off for some files or kinds.
    pub fn is_on_everywhere(&self, rule: Rule) -> bool {
        let selector = Selector::Rule(rule);
        let is_on_alone = self.levels.get(&selector).map_or(rule.is_on_by_default(), |level| *level != Level::Off);
        self.is_on(rule) && is_on_alone && self.overrides.iter().all(|it| it.levels.get(&selector) != Some(&Level::Off))
    }

    /// For any file or kind.
    pub fn is_on(&self, rule: Rule) -> bool {
        self.level(&Selector::Rule(rule)).map_or(rule.is_on_by_default(), |level| level != Level::Off)
    }

    /// The names of the packs that are on, sorted.
    pub fn packs(&self) -> impl Iterator<Item = &str> {
        let on = self.all_levels().filter_map(|(selector, level)| match selector {
            Selector::Pack(name) if *level != Level::Off => Some(name.as_str()),
            _ => None,
        });
        on.collect::<BTreeSet<_>>().into_iter()
    }

    fn all_levels(&self) -> impl Iterator<Item = (&Selector, &Level)> {
        self.levels.iter().chain(self.overrides.iter().flat_map(|it| &it.levels))
    }

    /// Every id that the config and the flags name, so that those of packs and policies can be verified.
    pub fn named(&self) -> impl Iterator<Item = &Selector> {
        self.all_levels().map(|(selector, _)| selector)
    }

    /// The level of a policy, which may come from `pack`.
    pub fn policy_level(&self, name: &str, pack: Option<&str>) -> Level {
        let policy = Selector::Policy(name.into());
        let of_pack = pack.and_then(|pack| self.level(&Selector::Pack(pack.into())));
        let own = if self.is_on_in_an_override(&policy) { Some(&Level::On) } else { self.levels.get(&policy) };
        match (own, of_pack) {
            (None, Some(level)) => level,
            (Some(&level), Some(Level::On | Level::At(_))) => level,
            // Its pack was loaded for other files.
            (None, None) if pack.is_some() => Level::Off,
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
