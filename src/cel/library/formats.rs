//! `format.dns1123Label().validate(name)` and the other named formats.

use super::{Answer, Function, STRINGS, function, method, on};
use crate::cel::eval::Runtime;
use crate::cel::types::Type as T;
use crate::cel::value::{Data, Halt};
use crate::syntax::{name::Form, string_format::StringFormat};

const FORMAT: T<'static> = T::Named("format");
const SINCE: u8 = 32;

macro_rules! formats {
    ($($name:literal),*) => {
        const NAMES: &[&str] = &[$($name),*];

        pub const FUNCTIONS: &[Function] = &[
            method("validate", &[&[FORMAT, T::String, T::Optional(&STRINGS)]], validate).since(SINCE),
            function(
                "format.named",
                &[&[T::String, T::Optional(&FORMAT)]],
                on!(rt, [Data::String(name)] => rt.optional(NAMES.iter().find(|known| **known == name).map(|name| Data::Format(name)))),
            )
            .since(SINCE),
            $(function(concat!("format.", $name), &[&[FORMAT]], |_, _| Ok(Data::Format($name))).since(SINCE),)*
        ];
    };
}

formats!(
    "dns1123Label",
    "dns1123Subdomain",
    "dns1035Label",
    "dns1123LabelPrefix",
    "dns1123SubdomainPrefix",
    "dns1035LabelPrefix",
    "qualifiedName",
    "labelValue",
    "uri",
    "uuid",
    "byte",
    "date",
    "datetime"
);

fn validate<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    let [Data::Format(name), Data::String(text)] = *args else { return Err(Halt::MISMATCH) };
    let problems = match flaw(name, text) {
        Some(flaw) => Some(rt.string(&flaw).and_then(|flaw| rt.list([flaw]))?),
        None => None,
    };
    Ok(rt.optional(problems))
}

fn flaw(name: &str, text: &str) -> Option<String> {
    let form = match name {
        "dns1123Label" => Form::DnsLabel,
        "dns1123Subdomain" => Form::Subdomain,
        "dns1035Label" => Form::LetterLabel,
        "qualifiedName" => Form::Qualified,
        "labelValue" => Form::LabelValue,
        _ => {
            if let Some(whole) = name.strip_suffix("Prefix") {
                // A prefix may end in a dash, which stands in for what is added later.
                let completed = text.strip_suffix('-').filter(|start| !start.is_empty()).map(|start| {
                    let mut letters = start.chars();
                    letters.next_back();
                    format!("{}a", letters.as_str())
                });
                return flaw(whole, completed.as_deref().unwrap_or(text));
            }
            let format = StringFormat::named(name).filter(|format| !format.accepts(text))?;
            return Some(format!("is not {}", format.description));
        }
    };
    form.check(text).err().map(|flaw| flaw.to_string())
}
