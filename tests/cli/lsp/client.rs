//! A small client that speaks to the real `tfsession lsp`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Case;

pub struct Client {
    pub case: Case,
    pub child: Child,
    messages: Receiver<Value>,
    /// The latest for each URI.
    diagnostics: HashMap<String, Vec<Value>>,
    version: i32,
    /// The server's capabilities.
    pub offered: Value,
    /// How often the server has said that hints are stale.
    pub refreshes: usize,
}

impl Client {
    /// One that understands all that the server can send.
    pub fn start(case: Case) -> Self {
        let markdown = ["markdown", "plaintext"];
        let document = json!({
            "hover": { "contentFormat": markdown },
            "completion": { "completionItem": { "documentationFormat": markdown } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "publishDiagnostics": { "relatedInformation": true, "versionSupport": true },
            "codeAction": { "codeActionLiteralSupport": {}, "isPreferredSupport": true },
            "rename": { "prepareSupport": true },
        });
        let workspace = json!({ "inlayHint": { "refreshSupport": true } });
        Self::with_capabilities(case, json!({ "textDocument": document, "workspace": workspace }))
    }

    pub fn with_capabilities(case: Case, capabilities: Value) -> Self {
        let mut child =
            case.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while stdout.read_line(&mut header).unwrap() > 0 {
                let length: usize =
                    header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
                let mut body = vec![0; "\r\n".len() + length];
                stdout.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let mut client = Self {
            case,
            child,
            messages,
            diagnostics: HashMap::new(),
            version: 0,
            offered: Value::Null,
            refreshes: 0,
        };
        let params = json!({ "capabilities": capabilities, "rootUri": client.uri("") });
        client.offered = client.request("initialize", params)["result"]["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        gen_lsp_types::Uri::from_file_path(self.case.path("").canonicalize().unwrap().join(name))
            .unwrap()
            .into()
    }

    pub fn send(&mut self, body: &str) {
        write!(self.child.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(Duration::from_secs(30)).expect("a message");
        if let (Some(uri), Some(found)) =
            (message["params"]["uri"].as_str(), message["params"]["diagnostics"].as_array())
        {
            self.diagnostics.insert(uri.to_owned(), found.clone());
        }
        self.refreshes += usize::from(message["method"] == "workspace/inlayHint/refresh");
        message
    }

    pub fn reply(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive())
            .find(|message| message.get("method").is_none())
            .unwrap()
    }

    /// The whole reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string(),
        );
        self.reply()
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document =
            json!({ "uri": self.uri(name), "languageId": "tfsession", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, name: &str, change: Value) {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "version": self.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }

    /// Every file's diagnostics, once the server has published all that it has.
    pub fn settled(&mut self, files: &[String]) -> HashMap<String, Vec<Value>> {
        // Each open file gets its first diagnostics, even none, from the compile that has them all.
        while !files.iter().all(|name| self.diagnostics.contains_key(&self.uri(name))) {
            self.receive();
        }
        self.request("shutdown", Value::Null);
        self.diagnostics.clone()
    }

    /// Waits until a file's diagnostics have these codes.
    pub fn until_codes(&mut self, name: &str, codes: &[&str]) -> Vec<Value> {
        loop {
            match self.diagnostics.get(&self.uri(name)) {
                Some(found) if found.iter().map(|found| &found["code"]).eq(codes) => {
                    return found.clone();
                }
                _ => self.receive(),
            };
        }
    }

    /// Opens a text without its `|`, and gives the whole reply to a request about that position.
    pub fn ask(&mut self, method: &str, name: &str, marked: &str, more: Value) -> Value {
        let (before, after) = marked.split_once('|').unwrap();
        self.open(name, &format!("{before}{after}"));
        let position = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() });
        let mut params = more;
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["position"] = position;
        self.request(&format!("textDocument/{method}"), params)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
