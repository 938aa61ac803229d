//! Makes mutants: valid manifests with small changes, which may or may not leave them valid.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::place::{self, Place};

/// Texts near the edges of one small language each, separated by `|`.
const ANY_TEXT: &str =
    "Up|snake_case|dot.ted|-dash|dash-|9lives|two words| padded|a/b|a/b/c|/|.|..|..x|50%|a=b|naïve|*|0";
const QUANTITIES: &str = "0|-1|1m|0.0001|1.5|1500m|3|100Mi|3Mi|64Ti|1e2|1E|2GB|1mi|1K|Mi| 1 |1 Mi";
const PERCENTAGES: &str = "0%|1%|100%|101%|-1%|1.5%|%|7";
const ADDRESSES: &str = "192.0.2.300|192.0.02.1|192.0.2|0.0.0.0|127.0.0.1|169.254.0.9|224.0.0.9|::|::1|2001:db8::9|\
                         2001:DB8::9|::ffff:192.0.2.9|fe80::9|192.0.2.9|192.0.2.0/24";
const RANGES: &str = "192.0.2.0|192.0.2.9/24|192.0.02.0/24|192.0.2.0/33|0.0.0.0/0|::/0|172.16.0.0/12|2001:db8::1/64|\
                      2001:DB8::/32|::ffff:192.0.2.0/120";
const PATHS: &str = "/|relative|/a/../b|../up|a/..|..data|/a//b|/a/./b|/a/|/a%2Fb|/Upper|C:\\dir";
const DOMAINS: &str = "*.example.com|a.*.com|example.com.|_srv.example.com|a..b|Example.com|example.com/Name|\
                       kubernetes.io/name|x.k8s.io/name|requests.example.com/a|192.0.2.9";
const SCHEDULES: &str = "@hourly|@reboot|@every 90s|0 0 * *|0 0 0 * * *|0 24 * * *|0 0 * * 7|5-1 * * * *|*/0 * * * *|\
                         0 0 ? FEB sun|CRON_TZ=UTC 0 0 * * *";
const NUMBERS: [i64; 17] = [
    -1,
    0,
    1,
    2,
    101,
    256,
    512,
    599,
    1801,
    3601,
    65535,
    65536,
    100_001,
    1_000_000_001,
    (1 << 31) - 1,
    1 << 31,
    1 << 33,
];
const LENGTHS: [usize; 8] = [16, 53, 62, 63, 64, 129, 253, 254];

/// For each role, the values that have it in some base.
type Donors<'b> = HashMap<String, Vec<&'b Value>>;

pub fn title(manifest: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    format!("{}/{}", text(&manifest["kind"]), text(&manifest["metadata"]["name"]))
}

/// Up to `count` different mutants, each with its title. The same seed gives the same ones.
pub fn mutants(bases: &[Value], seed: u64, count: usize, changes: usize) -> Vec<(String, Value)> {
    let mut donors = Donors::new();
    let mut targets = Vec::new();
    for base in bases {
        for place in place::all(base) {
            donors.entry(place.role.clone()).or_default().extend(base.pointer(&place.pointer()));
            targets.push((base, place));
        }
    }
    let mut rng = Rng::with_seed(seed);
    rng.shuffle(&mut targets);

    let mut seen: HashSet<String> = bases.iter().map(Value::to_string).collect();
    // Going round the places gives each its turn, however rare its field.
    let attempts = targets.iter().cycle().take(count * 20).filter_map(|(base, first)| {
        let mut mutant = (*base).clone();
        let mut story = format!("{}: {} {}", title(base), first.path, change(&mut mutant, first, &donors, &mut rng)?);
        for _ in 1..changes {
            let next = rng.choice(place::all(&mutant))?;
            story += &format!("; {} {}", next.path, change(&mut mutant, &next, &donors, &mut rng)?);
        }
        seen.insert(mutant.to_string()).then_some((story, mutant))
    });
    attempts.take(count).collect()
}

/// Makes one change at the place and describes it. `None` if the change that was drawn does not suit the place.
fn change(manifest: &mut Value, place: &Place, donors: &Donors<'_>, rng: &mut Rng) -> Option<String> {
    let old = manifest.pointer(&place.pointer())?.clone();
    let donor = *rng.choice(donors.get(&place.role)?)?;
    let new = match (rng.u8(..20), &old) {
        (0..=1, _) => return place.remove(manifest).map(|_| "removed".into()),
        (2, _) => Value::Null,
        (3, _) => rng.choice([json!(3), json!(0.5), json!(false), json!("word"), json!([[]]), json!({"word": 1})])?,
        (4, _) if place.role.ends_with("[]") => {
            place.holder(manifest)?.as_array_mut()?.push(old);
            return Some("repeated".into());
        }
        (4, _) => {
            let key = odd_text(&place.role, rng)?;
            place.remove(manifest);
            place.holder(manifest)?.as_object_mut()?.insert(key.clone(), old);
            return Some(format!("renamed to {key:.60}"));
        }
        (5..=6, Value::String(_)) => json!(""),
        (5..=6, Value::Array(_)) => json!([]),
        (5..=6, Value::Object(_)) => json!({}),
        (7..=9, _) => donor.clone(),
        (_, Value::Object(entries)) => {
            let (key, value) = rng.choice(donor.as_object()?).filter(|(key, _)| !entries.contains_key(*key))?;
            manifest.pointer_mut(&place.pointer())?[key] = value.clone();
            return Some(format!("gains {key}: {:.80}", value.to_string()));
        }
        (_, Value::Array(items)) => items.iter().chain(rng.choice(donor.as_array()?)).cloned().collect(),
        (_, Value::Bool(flag)) => json!(!flag),
        (10..=11, Value::Number(number)) => json!(number.as_i64()?.saturating_add(rng.i64(-3..=3))),
        (12, Value::Number(_)) => json!(pick(PERCENTAGES, rng)?),
        (_, Value::Number(_)) => json!(rng.choice(NUMBERS)?),
        (_, Value::String(text)) => json!(odd_text(text, rng)?),
        (_, Value::Null) => return None,
    };
    let story = format!("= {:.80}", new.to_string());
    *manifest.pointer_mut(&place.pointer())? = new;
    Some(story)
}

/// A text that is close to this one, or at the edge of the language that this one seems to be in.
fn odd_text(text: &str, rng: &mut Rng) -> Option<String> {
    let is_address = |text: &str| text.parse::<std::net::IpAddr>().is_ok();
    let language = match text {
        _ if is_address(text) => ADDRESSES,
        _ if text.split_once('/').is_some_and(|(address, _)| is_address(address)) => RANGES,
        _ if text.split(' ').count() == 5 => SCHEDULES,
        _ if text.ends_with('%') => PERCENTAGES,
        _ if text.starts_with(|first: char| first.is_ascii_digit()) => QUANTITIES,
        _ if text.starts_with('/') => PATHS,
        _ if text.contains('.') => rng.choice([DOMAINS, PATHS])?,
        _ => ANY_TEXT,
    };
    Some(match rng.u8(..10) {
        0 => text.to_lowercase(),
        1 => text.to_uppercase(),
        2 => format!("{text:x<width$}", width = rng.choice(LENGTHS)?),
        3 => format!("{text}{}", rng.choice([" ", ".", "/", "-", "s"])?),
        4 => pick(ANY_TEXT, rng)?.into(),
        _ => pick(language, rng)?.into(),
    })
}

fn pick(texts: &'static str, rng: &mut Rng) -> Option<&'static str> {
    rng.choice(texts.split('|').collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_fixes_the_mutants_and_they_all_differ() {
        let bases = [json!({"apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"name": "web", "port": 80}]}})];
        let made = mutants(&bases, 1, 40, 1);
        assert_eq!(made, mutants(&bases, 1, 40, 1));
        assert_ne!(made, mutants(&bases, 2, 40, 1));
        assert_eq!(made.iter().map(|(_, mutant)| mutant.to_string()).collect::<HashSet<_>>().len(), 40);
        assert!(made.iter().all(|(_, mutant)| *mutant != bases[0] && mutant["kind"] == "Service"));
    }
}
