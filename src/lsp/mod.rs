//! `kubevet lsp`: the language server's side of the protocol.

mod actions;
mod diagnostics;
mod document;
mod position;
mod session;
mod transport;
mod workspace;

use std::{sync::mpsc::RecvTimeoutError, time::Duration};

use gen_lsp_types::{
    CodeAction, DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidOpenTextDocumentParams,
    PublishDiagnosticsParams, Range, TextDocumentIdentifier, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::config::Flags;
use document::Document;
use session::Session;

/// How long the editor must be quiet before we look for changed settings.
const IDLE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server {
    session: Session,
    phase: Phase,
    editor_watches_files: bool,
    /// The document that the user is in, which is checked first.
    latest: Option<Uri>,
}

/// The part that most requests about a document share.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct About {
    text_document: TextDocumentIdentifier,
}

/// Serves until the editor says `exit` or goes away. True if it asked us to shut down first.
pub fn serve(flags: Flags) -> bool {
    let incoming = transport::listen();
    let mut server =
        Server { session: Session::new(flags), phase: Phase::Starting, editor_watches_files: false, latest: None };
    loop {
        // Messages come before checks, so a burst of keystrokes costs one check.
        let stale = server.next_stale();
        match incoming.recv_timeout(if stale.is_some() { Duration::ZERO } else { IDLE }) {
            Ok(Ok(Message::Notification(notification))) if notification.method == "exit" => break,
            Ok(Ok(Message::Notification(notification))) => _ = server.note(notification),
            Ok(Ok(Message::Request(request))) => transport::send(server.respond(request)),
            Ok(Ok(Message::Response(_))) => {}
            Ok(Err(reply)) => transport::send_raw(&reply),
            Err(RecvTimeoutError::Timeout) => match stale {
                Some(uri) => server.refresh(&uri),
                None => server.session.look_for_changes(),
            },
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    server.refresh_all();
    server.phase == Phase::ShutDown
}

impl Server {
    fn next_stale(&self) -> Option<Uri> {
        let documents = &self.session.documents;
        self.latest
            .iter()
            .chain(documents.keys())
            .find(|&uri| documents.get(uri).is_some_and(|it| it.is_stale))
            .cloned()
    }

    fn refresh(&mut self, uri: &Uri) {
        if self.session.documents.get(uri).is_some_and(|document| document.is_stale) {
            self.session.check(uri).into_iter().for_each(publish);
        }
    }

    fn refresh_all(&mut self) {
        while let Some(uri) = self.next_stale() {
            self.refresh(&uri);
        }
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let refuse = |code: ErrorCode, message: &str| Response::new_err(id.clone(), code as i32, message.to_owned());
        let answer = match (self.phase, &*method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(&params)),
            (Phase::Starting, _) => return refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            (Phase::ShutDown, _) => return refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (_, "shutdown") => {
                self.refresh_all();
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/codeAction") => self.code_actions(&params).map(|actions| json!(actions)),
            (_, "textDocument/willSaveWaitUntil" | "textDocument/formatting") => {
                from_value(params).map(|about: About| {
                    self.refresh(&about.text_document.uri);
                    json!(self.session.fix_all(&about.text_document.uri))
                })
            }
            _ => return refuse(ErrorCode::MethodNotFound, &format!("`{method}` is not supported")),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => refuse(ErrorCode::InvalidParams, &error.to_string()),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let is_set = |pointer| params.pointer(pointer) == Some(&Value::Bool(true));
        let fixes_on_save = is_set("/initializationOptions/fixOnSave");
        let asks_before_saving = is_set("/capabilities/textDocument/synchronization/willSaveWaitUntil");
        self.editor_watches_files = is_set("/capabilities/workspace/didChangeWatchedFiles/dynamicRegistration");
        self.phase = Phase::Serving;
        const INCREMENTAL: u8 = 2;
        json!({
            "serverInfo": {"name": "kubevet", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "textDocumentSync": {
                    "openClose": true,
                    "change": INCREMENTAL,
                    "save": true,
                    "willSaveWaitUntil": fixes_on_save && asks_before_saving,
                },
                // For other editors, formatting is the only thing that runs on save.
                "documentFormattingProvider": fixes_on_save && !asks_before_saving,
                "codeActionProvider": {"codeActionKinds": ["quickfix", actions::FIX_ALL]},
            },
        })
    }

    fn code_actions(&mut self, params: &Value) -> serde_json::Result<Vec<CodeAction>> {
        let uri = About::deserialize(params)?.text_document.uri;
        let range = Range::deserialize(&params["range"])?;
        let only = Option::<Vec<String>>::deserialize(&params["context"]["only"])?;
        let is_wanted = |kind: &str| {
            only.as_ref().is_none_or(|only| only.iter().any(|it| format!("{kind}.").starts_with(&format!("{it}."))))
        };
        self.refresh(&uri);
        let document = self.session.documents.get(&uri).filter(|_| is_wanted("quickfix"));
        let mut found = document.map(|document| actions::quick_fixes(&uri, document, range)).unwrap_or_default();
        // Editors ask at every move of the cursor, so fix-all is worked out only beside a finding, or on request.
        if is_wanted(actions::FIX_ALL) && (only.is_some() || !found.is_empty()) {
            let edits = self.session.fix_all(&uri);
            found.extend((!edits.is_empty()).then(|| actions::fix_all(&uri, edits)));
        }
        Ok(found)
    }

    /// The protocol has no reply to a notification, so a malformed one is dropped.
    fn note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match &*method {
            _ if self.phase != Phase::Serving => {}
            "initialized" if self.editor_watches_files => watch_files(),
            "textDocument/didOpen" => {
                let item = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.session.look_for_changes();
                self.session.documents.insert(item.uri.clone(), Document::open(&item));
                self.latest = Some(item.uri);
            }
            "textDocument/didChange" => {
                let params: DidChangeTextDocumentParams = from_value(params)?;
                let uri = params.text_document.text_document_identifier.uri;
                if let Some(document) = self.session.documents.get_mut(&uri) {
                    params.content_changes.into_iter().for_each(|change| document.change(change));
                    document.version = params.text_document.version;
                }
                self.latest = Some(uri);
            }
            // With no watcher, a save is the moment to catch up with a checkout or a generator.
            "textDocument/didSave" if !self.editor_watches_files => self.session.forget(),
            "textDocument/didSave" => self.file_changed(&from_value::<About>(params)?.text_document.uri),
            "textDocument/didClose" => {
                let uri = from_value::<About>(params)?.text_document.uri;
                self.session.documents.remove(&uri);
                self.file_changed(&uri);
                publish(PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() });
            }
            "workspace/didChangeWatchedFiles" => {
                let events = from_value::<DidChangeWatchedFilesParams>(params)?.changes;
                events.iter().for_each(|event| self.file_changed(&event.uri));
            }
            _ => {}
        }
        Ok(())
    }

    fn file_changed(&mut self, uri: &Uri) {
        position::path(uri).iter().for_each(|path| self.session.file_changed(path));
    }
}

fn publish(params: PublishDiagnosticsParams) {
    transport::send(Notification::new("textDocument/publishDiagnostics".into(), params));
}

fn watch_files() {
    let options = json!({"watchers": [{"globPattern": "**/*.{yaml,yml,json,tpl}"}, {"globPattern": "**/.kubevet.*"}]});
    let registration = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options});
    let params = json!({"registrations": [registration]});
    transport::send(Request::new(0.into(), "client/registerCapability".into(), params));
}
