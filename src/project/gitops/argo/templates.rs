//! Fills a set of parameters into the strings of an ApplicationSet's template.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{
    project::{
        gitops::trail::{Fill, Part},
        kustomize::tree::{Entry, Resolved, Shape, Style, Value},
    },
    source::{Place, Source},
    template::{self, Budget, Data, Machine, Map, Mode, Outcome, Script, Tool},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// `{{name}}`, with flat parameters.
    Plain,
    Go,
}

/// Each `{{…}}`, with what stands inside.
pub fn actions(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let start = done + text[done..].find("{{")?;
        done = start + text[start..].find("}}")? + 2;
        Some((start..done, text[start + 2..done - 2].trim_matches(['-', ' ', '\t', '\n'])))
    })
}

/// The path of an action that only names a parameter, without Go's first dot.
pub fn parameter_in(action: &str, language: Language) -> Option<&str> {
    let path = if language == Language::Go { action.strip_prefix('.')? } else { action };
    let is_in_name =
        |it: char| it.is_alphanumeric() || "_.".contains(it) || language == Language::Plain && "-/[]".contains(it);
    (!path.is_empty() && !path.starts_with('.') && path.chars().all(is_in_name)).then_some(path)
}

pub fn look_up<'p>(parameters: &'p Value, path: &str, language: Language) -> Option<&'p Value> {
    if language == Language::Go { path.split('.').try_fold(parameters, Value::get) } else { parameters.get(path) }
}

pub fn parse(text: &str) -> Outcome<Script> {
    template::parse_for(Tool::ArgoCd, Arc::new(Source::new(text.into())), None)
}

pub struct Renderer<'p> {
    parameters: &'p Value,
    language: Language,
    /// Where the parameters that are written out, and not found, have been used.
    pub fills: FxHashMap<Place, Fill>,
}

impl<'p> Renderer<'p> {
    pub fn new(parameters: &'p Value, language: Language) -> Renderer<'p> {
        Renderer { parameters, language, fills: FxHashMap::default() }
    }

    /// A string that cannot be rendered stays as it is, and so counts as a placeholder.
    pub fn value(&mut self, value: &Value) -> Value {
        if value.shape() == Shape::Scalar {
            let text = value.text().contains("{{").then(|| self.text(value.text(), value.place)).flatten();
            return text.map_or_else(|| value.clone(), |text| Value::string(text, value.place));
        }
        let mut new =
            value.with_children(|_, child| Ok(Some(self.value(child)))).ok().flatten().unwrap_or_else(|| value.clone());
        for entry in value.entries().iter().filter(|entry| entry.key.contains("{{")) {
            if let Some((key, old)) =
                self.text(&entry.key, entry.key_place).and_then(|key| Some((key, new.remove(&entry.key)?)))
            {
                new.insert(Entry { key: key.into(), ..old });
            }
        }
        new
    }

    pub fn text(&mut self, text: &str, place: Place) -> Option<String> {
        let found = |action| look_up(self.parameters, parameter_in(action, self.language)?, self.language);
        if let Some(parameter) = actions(text).filter_map(|(_, action)| found(action)).last() {
            let role = if text.contains('\n') { Part::Minor } else { Part::Decisive };
            self.fills.insert(place, Fill { setting: parameter.place, role });
        }
        if self.language == Language::Go {
            let mut machine = Machine::new(Mode { is_checking: true, ..Mode::default() }, Budget::new(None));
            let output = machine.run(&parse(text).ok()?, &for_go(self.parameters)).ok()?;
            let is_known = !output.traits_in(output.whole()).has_any(template::Traits::UNKNOWN);
            return is_known.then_some(output.text);
        }
        let (mut filled, mut done) = (String::new(), 0);
        for (range, value) in actions(text).filter_map(|(range, action)| Some((range, found(action)?))) {
            filled.extend([&text[done..range.start], value.text()]);
            done = range.end;
        }
        Some(filled + &text[done..])
    }
}

fn for_go(value: &Value) -> template::Value {
    match (value.shape(), value.resolve(Style::Block)) {
        (Shape::Map, _) => value.entries().iter().map(|it| (it.key.clone(), for_go(&it.value))).collect::<Map>().into(),
        (Shape::List, _) => value.items().iter().map(for_go).collect::<Vec<_>>().into(),
        (_, Ok(Resolved::Str(text))) => (&*text).into(),
        (_, Ok(Resolved::Bool(truth))) => truth.into(),
        (_, Ok(Resolved::Int(number))) => Data::Float(number as f64).into(),
        (_, Ok(Resolved::Float(number))) => Data::Float(number).into(),
        (_, Ok(Resolved::Null) | Err(_)) => Data::Nil.into(),
    }
}
