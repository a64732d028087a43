//! How a trial and its parent pass messages through a pipe.

use std::io::{self, BufRead, Read, Write};

use prost::Message;

/// Stands before each message, since a model may print to standard output too.
const MARK: &[u8] = b"tfsession trial\0";

pub fn send(mut pipe: impl Write, message: &impl Message) -> io::Result<()> {
    let body = message.encode_to_vec();
    pipe.write_all(&[MARK, &(body.len() as u64).to_ne_bytes()].concat())?;
    pipe.write_all(&body)?;
    pipe.flush()
}

/// `None` once the other end is gone.
pub fn receive<M: Message + Default>(pipe: &mut impl BufRead) -> Option<M> {
    let mut bytes = Vec::new();
    while !bytes.ends_with(MARK) {
        bytes.clear();
        pipe.read_until(0, &mut bytes).ok().filter(|&count| count > 0)?;
    }
    let mut length = [0; size_of::<u64>()];
    pipe.read_exact(&mut length).ok()?;
    bytes.clear();
    let length = u64::from_ne_bytes(length);
    pipe.take(length).read_to_end(&mut bytes).ok().filter(|&count| count as u64 == length)?;
    M::decode(&bytes[..]).ok()
}
