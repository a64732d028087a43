//! Messages on standard input and output.
//!
//! `lsp_server` ends at the first message that it cannot parse, and allocates whatever length a
//! header claims, so this reads for itself.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use lsp_server::{ErrorCode, Message};

use crate::base::limits;

/// Room for the largest source, with JSON's escapes.
const MOST_BODY_BYTES: u64 = 4 * limits::FILE_BYTES;
const MOST_LINE_BYTES: usize = 4096;
const MOST_WAITING: usize = 4096;

pub enum Incoming {
    Message(Message),
    Malformed,
    Nothing,
    Closed,
}

pub struct Transport(Receiver<Incoming>);

impl Transport {
    pub fn stdio() -> Self {
        let (sender, receiver) = mpsc::sync_channel(MOST_WAITING);
        std::thread::spawn(move || {
            let mut stdin = io::stdin().lock();
            std::iter::from_fn(|| read(&mut stdin)).all(|incoming| sender.send(incoming).is_ok())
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
        let (code, message) = (ErrorCode::ParseError as i32, "not a JSON-RPC message");
        let error = serde_json::json!({ "code": code, "message": message });
        let reply = serde_json::json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
        let mut stdout = io::stdout().lock();
        let _ = write!(stdout, "Content-Length: {}\r\n\r\n{reply}", reply.len())
            .and_then(|()| stdout.flush());
    }
}

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let (mut length, mut has_header) = (None, false);
    loop {
        match end_of_line(input)?.trim() {
            "" if has_header => break,
            "" => {}
            line => (length, has_header) = (content_length(line).or(length), true),
        }
    }
    let Some(length) = length.filter(|&length| length <= MOST_BODY_BYTES) else {
        return Some(Incoming::Malformed);
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|&read| read as u64 == length)?;
    Some(serde_json::from_slice(&body).map_or(Incoming::Malformed, Incoming::Message))
}

/// The next line in lower case, or only the end of a long one.
fn end_of_line(input: &mut impl BufRead) -> Option<String> {
    let mut line = Vec::new();
    while !line.ends_with(b"\n") {
        line.drain(..line.len().saturating_sub(MOST_LINE_BYTES));
        let mut piece = input.take(MOST_LINE_BYTES as u64);
        piece.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
    }
    Some(String::from_utf8_lossy(&line).to_ascii_lowercase())
}

/// The name need not start the line: the body of a refused message runs into the next header.
fn content_length(line: &str) -> Option<u64> {
    let (before, number) = line.rsplit_once("content-length:")?;
    number.trim().parse().ok().filter(|_| !before.ends_with('-'))
}
