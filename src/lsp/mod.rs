//! The language server: the protocol around [`crate::tools::ide`], on the same compile as the
//! command line.

mod buffers;
mod client;
mod completion;
mod diagnostics;
mod document;
mod navigation;
mod positions;
mod transport;
mod workspace;

use std::time::{Duration, Instant};

use client::Client;
use gen_lsp_types as types;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use transport::{Incoming, Transport};
use workspace::Workspace;

use crate::tensorflow::schema::Release;

/// How often files on disk are compared with what was read, since some clients watch nothing.
const DISK_CHECK: Duration = Duration::from_millis(400);

/// Why a request gets an error for its reply.
struct Refusal(ErrorCode, String);

type Reply<T> = Result<T, Refusal>;

/// Serves one client on standard input and output. Returns whether it ended as the protocol asks.
pub fn serve(release: Option<Release>) -> bool {
    let transport = Transport::stdio();
    let mut server = Server { workspace: None, release, shut_down: false };
    let mut next_check = Instant::now() + DISK_CHECK;
    let mut refreshes = 0;
    loop {
        // A burst of keystrokes is compiled once, when no more are waiting.
        let mut incoming = transport.receive(Duration::ZERO);
        if let (Incoming::Nothing, Some(workspace)) = (&incoming, &mut server.workspace) {
            if Instant::now() >= next_check {
                workspace.notice_disk_changes();
                next_check = Instant::now() + DISK_CHECK;
            }
            workspace.refresh();
            workspace.unpublished().into_iter().for_each(|params| {
                transport
                    .send(Notification::new("textDocument/publishDiagnostics".to_owned(), params))
            });
            let is_stale = std::mem::take(&mut workspace.hints_are_stale);
            if is_stale && workspace.client.refreshes_hints && !server.shut_down {
                refreshes += 1;
                let method = "workspace/inlayHint/refresh".to_owned();
                transport.send(Request::new(refreshes.into(), method, Value::Null));
            }
        }
        if matches!(incoming, Incoming::Nothing) {
            incoming = transport.receive(DISK_CHECK);
        }
        match incoming {
            Incoming::Message(Message::Request(Request { id, method, params })) => {
                transport.send(match server.request(&method, params) {
                    Ok(result) => Response::new_ok(id, result),
                    Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
                })
            }
            Incoming::Message(Message::Notification(Notification { method, .. }))
                if method == "exit" =>
            {
                return server.shut_down;
            }
            Incoming::Message(Message::Notification(Notification { method, params })) => {
                // A notification has no reply to carry an error.
                let _ = server.notification(&method, params);
            }
            Incoming::Malformed => transport.refuse_unreadable(),
            Incoming::Closed => return server.shut_down,
            Incoming::Message(Message::Response(_)) | Incoming::Nothing => {}
        }
    }
}

struct Server {
    /// `None` until the client has initialized it.
    workspace: Option<Workspace>,
    /// What `--tensorflow` gives.
    release: Option<Release>,
    shut_down: bool,
}

impl Server {
    fn request(&mut self, method: &str, params: Value) -> Reply<Value> {
        let workspace = match (&mut self.workspace, method) {
            (None, "initialize") => {
                let workspace = self.workspace.insert(Workspace::new(&params, self.release));
                return Ok(capabilities(workspace.client));
            }
            (None, _) => {
                return Err(Refusal(
                    ErrorCode::ServerNotInitialized,
                    "`initialize` must come first".to_owned(),
                ));
            }
            (Some(_), _) if self.shut_down || method == "initialize" => {
                return Err(Refusal(
                    ErrorCode::InvalidRequest,
                    format!("`{method}` is out of order"),
                ));
            }
            (Some(workspace), _) => workspace,
        };
        if method == "shutdown" {
            self.shut_down = true;
            return Ok(Value::Null);
        }
        let uri = params["textDocument"]["uri"].as_str().and_then(|it| types::Uri::parse(it).ok());
        workspace.about(uri, |workspace| dispatch(workspace, method, params))
    }

    fn notification(&mut self, method: &str, params: Value) -> Reply<()> {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        match method {
            "textDocument/didOpen" => {
                let types::DidOpenTextDocumentParams { text_document } = parse(params)?;
                workspace.open(text_document.uri, text_document.version, text_document.text);
            }
            "textDocument/didChange" => {
                let types::DidChangeTextDocumentParams { text_document, content_changes } =
                    parse(params)?;
                workspace.change(
                    &text_document.text_document_identifier.uri,
                    text_document.version,
                    content_changes,
                );
            }
            "textDocument/didClose" => workspace
                .close(&parse::<types::DidCloseTextDocumentParams>(params)?.text_document.uri),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.look_afresh(),
            _ => {}
        }
        Ok(())
    }
}

fn dispatch(workspace: &mut Workspace, method: &str, params: Value) -> Reply<Value> {
    match method {
        "textDocument/completion" => {
            answer(params, |params| completion::complete(workspace, params))
        }
        "textDocument/codeAction" => {
            answer(params, |params| diagnostics::quick_fixes(workspace, params))
        }
        "textDocument/hover" => answer(params, |params| document::hover(workspace, params)),
        "textDocument/inlayHint" => {
            answer(params, |params| document::inlay_hints(workspace, params))
        }
        "textDocument/documentSymbol" => {
            answer(params, |params| document::symbols(workspace, params))
        }
        "textDocument/formatting" => answer(params, |params| document::format(workspace, params)),
        "textDocument/definition" => {
            answer(params, |params| navigation::definition(workspace, params))
        }
        "textDocument/references" => {
            answer(params, |params| navigation::references(workspace, params))
        }
        "textDocument/prepareRename" => {
            answer(params, |params| navigation::prepare_rename(workspace, params))
        }
        "textDocument/rename" => answer(params, |params| navigation::rename(workspace, params)),
        _ => Err(Refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    }
}

fn parse<P: DeserializeOwned>(params: Value) -> Reply<P> {
    serde_json::from_value(params)
        .map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

fn answer<P: DeserializeOwned, R: Serialize>(
    params: Value,
    handler: impl FnOnce(P) -> Reply<R>,
) -> Reply<Value> {
    Ok(serde_json::to_value(handler(parse(params)?)?).expect("the protocol's types are JSON"))
}

fn capabilities(client: Client) -> Value {
    let or_plainly =
        |supported, options, plainly: bool| if supported { options } else { json!(plainly) };
    json!({
        "serverInfo": { "name": "tfsession", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": types::TextDocumentSyncKind::Incremental, "save": true },
            "completionProvider": { "triggerCharacters": [".", "\""] },
            "codeActionProvider": or_plainly(client.action_literals, json!({ "codeActionKinds": ["quickfix"] }), false),
            "hoverProvider": true,
            "inlayHintProvider": true,
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": or_plainly(client.prepares_rename, json!({ "prepareProvider": true }), true),
        },
    })
}
