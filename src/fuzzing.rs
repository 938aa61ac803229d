//! What `fuzz/` feeds with arbitrary bytes. A target panics where kubevet would, or where a promise is broken.

use std::sync::{Arc, LazyLock};

use crate::{
    cel::{Names, Program},
    config::{Flags, Settings},
    diagnostic::Safety,
    engine::{self, Outcome, Request, Stdin},
    fix,
    source::Source,
    syntax::{
        address::{Address, Cidr},
        calico, cron,
        pattern::LazyPattern,
        quantity::{self, Quantity},
        time,
    },
    template::{self, Budget, Machine, Map, Mode},
    yaml,
};

type Target = fn(&[u8]);

pub const TARGETS: &[(&str, Target)] = &[
    ("yaml", read_yaml),
    ("cidr", cidr),
    ("quantity", quantity),
    ("cron", cron),
    ("calico", calico_selector),
    ("pattern", pattern),
    ("cel", expression),
    ("template", run_template),
    ("suppression", suppression),
    ("fix", check_then_fix),
];

fn read_yaml(bytes: &[u8]) {
    let source = Source::decode(bytes);
    yaml::assert_readers_agree(&source.text);
    for document in yaml::documents(&source.text) {
        let spans = match document {
            Ok(document) => document.root().descendants().flat_map(|node| [node.span(), node.highlight()]).collect(),
            Err(error) => vec![error.span, error.opened.unwrap_or_default()],
        };
        assert!(spans.iter().all(|span| source.text.get(span.range()).is_some()), "{spans:?}");
    }
}

fn run_template(bytes: &[u8]) {
    let source = Arc::new(Source::decode(bytes));
    let mode = Mode { is_checking: true, is_lenient: true, ..Mode::default() };
    let output = template::parse(source.clone(), Some(crate::source::FileId(0))).and_then(|script| {
        let (script, mut machine) = (script.into(), Machine::new(mode, Budget::new(None)));
        machine.add("top", &script);
        let output = machine.run(&script, &Map::default().into());
        // Many runs of a long one would come to the limit, each machine at its own place.
        if machine.budget.spent() < 100_000 {
            template::assert_reuse_changes_nothing(&script, mode);
        }
        output
    });
    match output {
        Ok(output) => assert!(output.marks.iter().all(|mark| output.text.get(mark.span.range()).is_some())),
        Err(fault) => assert!(fault.place.is_none_or(|place| source.text.get(place.span.range()).is_some())),
    }
}

fn cidr(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(range) = Cidr::parse(&text) {
        assert_eq!(Cidr::parse(&range.to_string()).map(|again| (again.net, again.quirk)), Ok((range.net, None)));
    }
    if let Some(address) = Address::parse(&text) {
        assert_eq!(Address::parse(&address.ip.to_string()), Some(Address { quirk: None, ..address }));
    }
}

fn quantity(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Some(amount) = Quantity::parse(&text) {
        assert_eq!(amount.to_thousandths().sign(), amount.sign());
    }
    assert!(quantity::respell(&text).is_none_or(|meant| Quantity::parse(&meant).is_some()));
}

fn cron(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (cron::check(cron::split_zone(&text).1), time::is_timestamp(&text, None));
}

fn calico_selector(bytes: &[u8]) {
    let _ = calico::parse(&String::from_utf8_lossy(bytes));
}

fn pattern(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let pattern = LazyPattern::new(&text);
    if let Ok(regex) = pattern.regex() {
        assert_eq!(pattern.syntax_error(), None);
        regex.is_match(&text);
    }
}

fn expression(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Err(error) = Program::parse(&text, &Names { inputs: &["self"], variables: Some(&["a"]) }) {
        assert!(text.is_char_boundary(error.at));
    }
}

/// Checks text as standard input, which touches no file, and returns what the fixes make of it.
fn check_and_fix(source: Arc<Source>) -> (Outcome, Option<Arc<Source>>) {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
        let select = ["default", "pack:network", "pack:pod-security-restricted"].map(str::to_owned).into();
        Settings::load(&Flags { no_config: true, select, ..Flags::default() }).expect("these flags are valid")
    });
    let stdin = Stdin { name: None, source };
    let request = Request { stdin: Some(&stdin), wants_every_finding: true, ..Request::new(&SETTINGS, &[]) };
    let outcome = engine::run(&request).expect("no text stops a run");
    let plan = fix::plan(&request, &outcome, Safety::Unsafe).expect("no text stops a fix");
    (outcome, plan.changes.into_iter().next().map(|change| change.after))
}

/// Comments, wherever the input breaks its lines, around two faults.
fn suppression(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).replace('~', "# kubevet: ignore");
    let manifest =
        ["apiVersion: v1 ", "\nkind: ConfigMap\n", "\nmetadata: ", "\n  name: A ", "\ndata:\n", "\n  a: [1] "];
    let pieces = manifest.into_iter().zip(text.splitn(manifest.len(), '^').chain([""; 6]));
    check_and_fix(Arc::new(Source::new(pieces.flat_map(|(fixed, free)| [fixed, free]).collect())));
}

fn check_then_fix(bytes: &[u8]) {
    let (before, Some(fixed)) = check_and_fix(Arc::new(Source::decode(bytes))) else { return };
    let (after, again) = check_and_fix(fixed);
    assert!(after.summary.errors <= before.summary.errors, "a fix added an error");
    assert!(again.is_none(), "the fixes did not converge");
}

#[test]
fn every_target_survives_the_example_and_each_of_its_words() {
    let example = include_str!("../testdata/example/shop.yaml");
    for (_, target) in TARGETS {
        example.split_whitespace().chain([example]).for_each(|text| target(text.as_bytes()));
    }
}
