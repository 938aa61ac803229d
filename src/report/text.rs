//! Users' text, made safe to show.

use std::{
    borrow::Cow,
    path::{MAIN_SEPARATOR, Path},
};

use anstyle::{AnsiColor, Style};

use crate::diagnostic::{Severity, is_plain_ascii};

/// A character that would move the cursor, end the line or reorder what a reader sees.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// The text on one line, with unprintable characters written as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain_ascii(text) || !text.contains(is_unprintable) {
        return text.into();
    }
    let mut shown = String::new();
    for character in text.chars() {
        if is_unprintable(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// A path with `/` between its parts on every system.
pub fn portable(path: &Path) -> String {
    match path.to_str() {
        Some(text) if MAIN_SEPARATOR == '/' => text.into(),
        _ => path.to_string_lossy().replace(MAIN_SEPARATOR, "/"),
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Styles text if colour is on.
#[derive(Clone, Copy)]
pub struct Paint(pub bool);

impl Paint {
    pub fn with(self, style: Style, text: &str) -> String {
        if self.0 { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    pub fn bold(self, text: &str) -> String {
        self.with(Style::new().bold(), text)
    }

    pub fn severity(self, severity: Severity, text: &str) -> String {
        let colour = match severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Note => AnsiColor::Cyan,
        };
        self.with(colour.on_default().bold(), text)
    }
}
