//! Lets prost decode a file as it is read, and seek past the fields that it does not know.
//!
//! Memory then does not grow with a model's constants. A memory map would skip them too, but it
//! kills the process if the file shrinks meanwhile, as it does when a model is exported again.

use std::io::{self, BufRead, BufReader, Read, Seek};

use prost::bytes::Buf;

pub struct Stream<R> {
    reader: BufReader<R>,
    remaining: usize,
    /// `Buf` cannot fail, so the first error waits here while the rest reads as zeros.
    pub error: Option<io::Error>,
}

impl<R: Read + Seek> Stream<R> {
    pub fn new(reader: R, length: usize) -> Self {
        let mut stream = Self { reader: BufReader::new(reader), remaining: length, error: None };
        stream.advance(0); // Fills the buffer.
        stream
    }

    fn skip(&mut self, count: usize) -> io::Result<()> {
        self.reader.seek_relative(count as i64)?;
        if self.remaining > 0 && self.reader.fill_buf()?.is_empty() {
            return Err(io::Error::other("it shrank while it was being read"));
        }
        Ok(())
    }
}

impl<R: Read + Seek> Buf for Stream<R> {
    fn remaining(&self) -> usize {
        self.remaining
    }

    fn chunk(&self) -> &[u8] {
        let bytes = if self.error.is_some() { &[0; 64] } else { self.reader.buffer() };
        &bytes[..bytes.len().min(self.remaining)]
    }

    fn advance(&mut self, count: usize) {
        self.remaining -= count;
        if self.error.is_none() {
            self.error = self.skip(count).err();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use prost::Message;

    use super::*;
    use crate::tensorflow::saved_model::proto::{GraphDef, NodeDef};

    /// Many times the reader's buffer, so that names and lengths straddle its end.
    fn large_graph() -> GraphDef {
        let node = |length: usize| NodeDef { name: "n".repeat(length * 7), ..Default::default() };
        GraphDef { node: (0..1500).map(node).collect(), library: None }
    }

    #[test]
    fn a_stream_decodes_as_a_slice_does() {
        let bytes = large_graph().encode_to_vec();
        let mut stream = Stream::new(Cursor::new(&bytes), bytes.len());
        assert!(GraphDef::decode(&mut stream) == Ok(large_graph()));
        assert!(stream.error.is_none());
    }

    #[test]
    fn a_file_that_shrinks_is_an_error() {
        let bytes = large_graph().encode_to_vec();
        let mut stream = Stream::new(Cursor::new(&bytes[..50_000]), bytes.len());
        assert!(GraphDef::decode(&mut stream).is_err());
        assert!(stream.error.unwrap().to_string().contains("shrank"));
    }
}
