//! Messages on standard input and output.

use std::{
    io::{self, BufRead, Read},
    sync::mpsc::{self, Receiver},
    thread,
};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// A message, or the reply that an unreadable one gets.
pub type Incoming = Result<Message, Value>;

/// The channel closes with standard input.
pub fn listen() -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = read_body(&mut input) {
            if sender.send(decode(&body)).is_err() {
                break;
            }
        }
    });
    receiver
}

/// A client that has gone closes our input too, which ends the server.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

/// For a reply that [`Message`] cannot hold, as its id may be null.
pub fn send_raw(reply: &Value) {
    let body = reply.to_string();
    let mut out = io::stdout().lock();
    let _ = io::Write::write_all(&mut out, format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    let _ = io::Write::flush(&mut out);
}

/// Unlike `lsp_server`'s reader, this one finds the next message after a bad one.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse::<u32>().ok(),
            (None, Some(length)) if line.trim().is_empty() => {
                let mut body = Vec::new();
                input.take(length.into()).read_to_end(&mut body)?;
                return Ok(Some(body));
            }
            (None, _) => {}
        }
    }
}

fn decode(body: &[u8]) -> Incoming {
    serde_json::from_slice(body).map_err(|error| {
        let (id, code) = match serde_json::from_slice::<Value>(body) {
            Ok(value) => (value.get("id").cloned(), ErrorCode::InvalidRequest),
            Err(_) => (None, ErrorCode::ParseError),
        };
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": error.to_string()}})
    })
}
