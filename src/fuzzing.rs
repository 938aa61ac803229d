//! What `fuzz/` feeds with arbitrary bytes. A target panics where kubevet would, or where a promise is broken.

use crate::{
    source::Source,
    syntax::{
        address::{Address, Cidr},
        cron,
        pattern::LazyPattern,
        quantity::{self, Quantity},
        time,
    },
    yaml,
};

type Target = fn(&[u8]);

pub const TARGETS: &[(&str, Target)] =
    &[("yaml", read_yaml), ("cidr", cidr), ("quantity", quantity), ("cron", cron), ("pattern", pattern)];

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

fn pattern(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let pattern = LazyPattern::new(&text);
    if let Ok(regex) = pattern.regex() {
        assert_eq!(pattern.syntax_error(), None);
        regex.is_match(&text);
    }
}

#[test]
fn every_target_survives_the_example_and_each_of_its_words() {
    let example = include_str!("../testdata/example/shop.yaml");
    for (_, target) in TARGETS {
        example.split_whitespace().chain([example]).for_each(|text| target(text.as_bytes()));
    }
}
