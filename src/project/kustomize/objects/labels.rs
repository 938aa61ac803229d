//! A label selector in its written form, such as `app=web,tier notin (db)`.

use crate::{project::kustomize::tree::Value, syntax::selector::Operator};

pub struct LabelSelector<'a>(Vec<(&'a str, Test<'a>)>);

enum Test<'a> {
    Listed(Operator, Vec<&'a str>),
    Above(i64),
    Below(i64),
}

impl<'a> LabelSelector<'a> {
    pub fn parse(text: &'a str) -> Option<LabelSelector<'a>> {
        let mut is_in_list = false;
        let terms = text.split(|character| {
            is_in_list = character == '(' || is_in_list && character != ')';
            character == ',' && !is_in_list
        });
        terms.filter(|_| !text.trim().is_empty()).map(|it| term(it.trim())).collect::<Option<_>>().map(LabelSelector)
    }

    pub fn matches(&self, labels: Option<&Value>) -> bool {
        self.0.iter().all(|(key, test)| {
            let value = labels.and_then(|labels| labels.get(key)).map(Value::spelling);
            let number = || value.and_then(|value| value.parse::<i64>().ok());
            match test {
                Test::Listed(operator, values) => {
                    operator.holds(value.is_some(), value.is_some_and(|value| values.contains(&value)))
                }
                Test::Above(limit) => number().is_some_and(|number| number > *limit),
                Test::Below(limit) => number().is_some_and(|number| number < *limit),
            }
        })
    }
}

fn term(text: &str) -> Option<(&str, Test<'_>)> {
    if let Some(key) = text.strip_prefix('!').map(str::trim_start) {
        return is_key(key).then_some((key, Test::Listed(Operator::DoesNotExist, Vec::new())));
    }
    let (key, rest) = text.split_at(text.find([' ', '\t', '\n', '=', '!', '<', '>']).unwrap_or(text.len()));
    let signs = ["==", "=", "!=", ">", "<", "in", "notin", ""];
    let (sign, rest) = signs.into_iter().find_map(|sign| Some((sign, rest.trim().strip_prefix(sign)?.trim())))?;
    let list = || Some(rest.strip_prefix('(')?.strip_suffix(')')?.split(',').map(str::trim).collect());
    let test = match sign {
        "==" | "=" => Test::Listed(Operator::In, vec![rest]),
        "!=" => Test::Listed(Operator::NotIn, vec![rest]),
        "in" => Test::Listed(Operator::In, list()?),
        "notin" => Test::Listed(Operator::NotIn, list()?),
        ">" => Test::Above(rest.parse().ok()?),
        "<" => Test::Below(rest.parse().ok()?),
        _ => Test::Listed(Operator::Exists, rest.is_empty().then(Vec::new)?),
    };
    let has_bad_value =
        matches!(&test, Test::Listed(_, values) if values.iter().any(|it| !it.is_empty() && !is_word(it)));
    (is_key(key) && !has_bad_value).then_some((key, test))
}

fn is_key(text: &str) -> bool {
    let is_domain = |prefix: &str| {
        prefix.split('.').all(|part| is_word(part) && !part.contains(|it: char| it == '_' || it.is_uppercase()))
    };
    text.split_once('/').map_or_else(|| is_word(text), |(prefix, name)| is_domain(prefix) && is_word(name))
}

fn is_word(text: &str) -> bool {
    let is_alphanumeric = |character: char| character.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.chars().all(|character| is_alphanumeric(character) || "-_.".contains(character))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        project::kustomize::tree::{Dialect, read},
        source::FileId,
    };

    #[test]
    fn every_operator() {
        let labels = read("{app: web, a.io/n: '3'}", FileId::default(), Dialect::Objects).unwrap();
        let matches = |text| LabelSelector::parse(text).map(|selector| selector.matches(Some(&labels[0].root)));
        for text in ["", "app", "!db", "app = web,a.io/n>2", "app in (db, web), db notin (a)", "db!=a", "app==web"] {
            assert_eq!(matches(text), Some(true), "{text}");
        }
        for text in ["db", "app=", "app notin (web)", "a.io/n<3", "app=web,!app"] {
            assert_eq!(matches(text), Some(false), "{text}");
        }
        for text in ["app: web", "app=a b", "app,", "app in web", "app=w*"] {
            assert_eq!(matches(text), None, "{text}");
        }
    }
}
