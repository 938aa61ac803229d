//! Says why Helm failed. Its message may quote any value, so only names and the chart's own text are taken from it.

use crate::{diagnostic::Quoted, disclosure::is_made_of_words};

const UNTOLD: &str = "`helm template` gives the reason, which may quote a credential";

/// `error` is all of Helm's message, and `said` what follows the place in it.
/// `is_written` tells whether a text stands in one of the chart's templates.
pub(super) fn in_own_words(error: &str, said: &str, is_written: impl Fn(&str) -> bool) -> String {
    let name_after = |lead: &str| {
        let rest = said.split_once(lead)?.1;
        let name = rest.split([' ', '"', ':']).next()?.rsplit('.').next()?;
        (!name.is_empty() && is_written(name)).then(|| Quoted(name).to_string())
    };
    if error.starts_with("values don't meet") {
        return against_the_schema(error);
    }
    // The text of a `required` or a `fail`, unless the template has put it together.
    if error.starts_with("execution error") {
        return if is_written(said) { said.into() } else { format!("the chart refuses its values; {UNTOLD}") };
    }
    let named = [
        ("function \"", "there is no function"),
        ("undefined variable \"", "there is no variable"),
        ("nil pointer evaluating interface {}", "a value is not set, so it has no field"),
        ("can't evaluate field ", "a value is no map, so it has no field"),
        ("no template \"", "no template is defined whose name ends in"),
        ("wrong number of args for ", "the number of arguments is wrong for"),
        ("error calling ", "an argument is refused by"),
    ];
    let plain = [
        ("wrong type for value", "a function is given a value of the wrong type"),
        ("invalid value; expected", "a function is given a value that is not set"),
        ("range can't iterate", "`range` is given a value that is neither a list nor a map"),
        ("incompatible types for comparison", "values of different types are compared"),
        ("unexpected EOF", "an `if`, `with`, `range` or `define` has no `end`"),
        ("unexpected {{end}}", "an `end` closes nothing"),
        ("unclosed action", "a `{{` is never closed"),
        ("parse error at", "the template's syntax is wrong"),
        ("YAML parse error", "a template does not give a valid manifest"),
        ("chart.metadata.name", "`Chart.yaml` needs a valid `name`"),
        ("chart.metadata.version", "`Chart.yaml` needs a valid `version`"),
        ("chart.metadata", "`Chart.yaml` is not valid"),
        ("cannot load values.yaml", "`values.yaml` is not a map of values"),
    ];
    let named = named.iter().find_map(|(lead, words)| Some(format!("{words} {}", name_after(lead)?)));
    named.unwrap_or_else(|| plain.iter().find(|(sign, _)| error.contains(sign)).map_or(UNTOLD, |it| it.1).into())
}

/// Helm lists each fault as `- at '/a/b': …`, and before 3.18 as `- a.b: …`.
fn against_the_schema(error: &str) -> String {
    let keywords = [
        ("missing propert", "required"),
        ("is required", "required"),
        ("dditional propert", "additionalProperties"),
        ("match pattern", "pattern"),
        ("must be one of", "enum"),
        (", want ", "type"),
        ("Invalid type", "type"),
    ];
    let limits = ["minLength", "maxLength", "minimum", "maximum", "minItems", "maxItems"];
    let fault = |entry: &str| {
        let (pointer, cause) = entry.split_once(": ")?;
        let steps = pointer.trim_start_matches("at ").trim_matches('\'').split(['/', '.']).filter(|it| !it.is_empty());
        let path = steps.take_while(|step| is_made_of_words(step)).collect::<Vec<_>>().join(".");
        let keyword = limits.into_iter().find(|limit| cause.starts_with(limit));
        let keyword = keyword.or_else(|| keywords.iter().find(|(sign, _)| cause.contains(sign)).map(|it| it.1));
        let place = if path.is_empty() { "at the top".into() } else { format!("at {}", Quoted(&path)) };
        Some(keyword.iter().fold(place, |place, keyword| format!("{place} (`{keyword}`)")))
    };
    // A value that holds ` - ` would read as one more entry of the older list.
    let faults: Vec<String> = match error.contains(" - at '") {
        true => error.split(" - at ").skip(1).filter_map(fault).collect(),
        false => error.split(" - ").skip(1).take(1).filter_map(fault).collect(),
    };
    format!("the values break `values.schema.json` {}", faults.join(", ")).trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_the_charts_own_text_are_all_that_is_passed_on() {
        let template = "{{ required \"set a port\" .Values.db.port | nosuch }} {{ mustFromJson .Values.a }}";
        let cause = |error: &str| {
            in_own_words(error, error.split_once("): ").map_or(error, |it| it.1), |text| template.contains(text))
        };
        assert_eq!(cause("execution error at (c/templates/a.yaml:1:3): set a port"), "set a port");
        assert_eq!(cause("parse error at (a:1): function \"nosuch\" not defined"), "there is no function `nosuch`");
        assert_eq!(cause("nil pointer evaluating interface {}.port"), "a value is not set, so it has no field `port`");
        assert_eq!(cause("error calling mustFromJson: hunter2"), "an argument is refused by `mustFromJson`");
        assert_eq!(
            cause(
                "values don't meet it: c: - at '/db/password': 'hunter2' does not match pattern 'a' - at '': minimum: 1"
            ),
            "the values break `values.schema.json` at `db.password` (`pattern`), at the top (`minimum`)"
        );
        for error in ["execution error at (a:1:3): hunter2 is weak", "range can't iterate over hunter2", "new: hunter2"]
        {
            assert!(!cause(error).contains("hunter2"), "{error}");
        }
    }
}
