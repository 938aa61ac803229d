//! The formats of `kubevet connections` and `kubevet reach`.

pub mod answer;
pub mod changes;
mod diagram;
mod excerpt;
mod graph;
pub mod html;
mod json;
pub mod opening;
pub mod table;

use std::io::{self, Write};

use crate::{
    engine::Analysis,
    model::networking::Direction,
    reach::{Connection, Network},
    report::text::Paint,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One line for each connection
    Text,
    /// One JSON document, for scripts
    Json,
    /// A table, for a pull request
    Markdown,
    /// A Mermaid flowchart
    Mermaid,
    /// A Graphviz graph
    Dot,
    /// One page that works offline, with the rules behind each connection
    Html,
}

pub struct Listing<'n, 'a, 'i> {
    pub network: &'n Network<'a, 'i>,
    /// For each peer, whether its connections are wanted.
    pub focus: &'n [bool],
    pub analysis: &'n Analysis,
    pub paint: Paint,
}

impl Listing<'_, '_, '_> {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => table::write_text(self, out),
            Format::Markdown => table::write_markdown(self, out),
            Format::Json => json::write(self, out),
            Format::Mermaid => diagram::write_mermaid(self, out),
            Format::Dot => diagram::write_dot(self, out),
            Format::Html => html::write(self, out),
        }
    }

    fn connections(&self) -> impl Iterator<Item = Connection> {
        self.network.connections(self.focus)
    }

    fn peers(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.focus.len()).filter(|&peer| self.focus[peer])
    }

    /// The directions in which no policy isolates a peer.
    fn open_sides(&self, peer: usize) -> Vec<&'static str> {
        Direction::BOTH.into_iter().filter(|&way| self.network.is_open(peer, way)).map(Direction::rules_field).collect()
    }
}
