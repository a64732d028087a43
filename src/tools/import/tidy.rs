//! Clears text of what comes along when it is saved or pasted. Every offset stays as it is.

/// Newer protobuf libraries start `DebugString()` with one of these, to stop programs parsing it.
const DEBUG_MARKERS: [&[u8]; 3] =
    [b"goo.gle/debugstr", b"goo.gle/debugonly", b"goo.gle/debugproto"];

pub fn tidied(bytes: &[u8]) -> Vec<u8> {
    let mut text = bytes.to_vec();
    // Parsers end a comment only at a line feed, and would drop all that follows a lone CR.
    for at in 0..text.len() {
        if text[at] == b'\r' && text.get(at + 1) != Some(&b'\n') {
            text[at] = b'\n';
        }
    }
    let start = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    for line in text[start..].split_mut(|&byte| byte == b'\n') {
        let indent = line.len() - line.trim_ascii_start().len();
        let length = clutter(line.trim_ascii());
        line[indent..][..length].fill(b' ');
    }
    text
}

/// How much of a line's start is a Markdown fence or a debug marker.
fn clutter(line: &[u8]) -> usize {
    let is_language = |name: &[u8]| name.iter().all(u8::is_ascii_alphabetic);
    if line.strip_prefix(b"```").is_some_and(is_language) {
        return line.len();
    }
    DEBUG_MARKERS.iter().find(|marker| line.starts_with(marker)).map_or(0, |marker| marker.len())
}
