//! Messages on standard input and output.
//!
//! `lsp_server::Connection` ends at the first message that it cannot parse, so this reads for itself.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use lsp_server::{ErrorCode, Message};

pub enum Incoming {
    Message(Message),
    Malformed,
    Nothing,
    Closed,
}

pub struct Transport(Receiver<Incoming>);

impl Transport {
    pub fn stdio() -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let mut stdin = io::stdin().lock();
            let read = || match Message::read(&mut stdin) {
                Ok(message) => message.map(Incoming::Message),
                Err(error) => {
                    (error.kind() == io::ErrorKind::InvalidData).then_some(Incoming::Malformed)
                }
            };
            std::iter::from_fn(read).all(|incoming| sender.send(incoming).is_ok())
        });
        Self(receiver)
    }

    pub fn receive(&self, patience: Duration) -> Incoming {
        self.0.recv_timeout(patience).unwrap_or_else(|error| match error {
            RecvTimeoutError::Timeout => Incoming::Nothing,
            RecvTimeoutError::Disconnected => Incoming::Closed,
        })
    }

    /// A client that has gone shows as the end of its input, so a failed write needs no handling.
    pub fn send(&self, message: impl Into<Message>) {
        let _ = message.into().write(&mut io::stdout().lock());
    }

    /// The reply with a null id, which `lsp_server` has no type for.
    pub fn refuse_unreadable(&self) {
        let error = serde_json::json!({ "code": ErrorCode::ParseError as i32, "message": "not a JSON-RPC message" });
        let reply = serde_json::json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
        let mut stdout = io::stdout().lock();
        let _ = write!(stdout, "Content-Length: {}\r\n\r\n{reply}", reply.len())
            .and_then(|()| stdout.flush());
    }
}
