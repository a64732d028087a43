//! TensorFlow's grammar for device names, as its C++ runtime reads them. Python's is looser.
//!
//! ```text
//! full  = "" | "/" | part+
//! part  = "/job:" (ident | "*") | "/replica:" index | "/task:" index
//!       | "/device:" (ident | "*") [":" index] | ("/cpu:" | "/CPU:" | "/gpu:" | "/GPU:") index
//! short = ident ":" digits
//! index = digits | "*"
//! ```

use std::fmt;

/// A whole or partial name. `None` is a part that is left out or written `*`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeviceName<'a> {
    pub job: Option<&'a str>,
    pub replica: Option<i32>,
    pub task: Option<i32>,
    /// The device's type. Only `/cpu:` and `/gpu:` fold case, so `/device:gpu:0` has type `gpu`.
    pub kind: Option<&'a str>,
    pub id: Option<i32>,
}

impl<'a> DeviceName<'a> {
    /// Reads `/job:worker/task:0/device:GPU:1`. Parts come in any order, and the last repeat wins.
    pub fn full(text: &'a str) -> Option<Self> {
        let mut name = Self::default();
        if matches!(text, "" | "/") {
            return Some(name);
        }
        let mut rest = Some(text.strip_prefix('/')?);
        while let Some(text) = rest {
            let (part, more) = cut(text, b'/').map_or((text, None), |(it, more)| (it, Some(more)));
            rest = more;
            match cut(part, b':')? {
                ("job", job) => name.job = or_star(job, identifier)?,
                ("replica", index) => name.replica = or_star(index, number)?,
                ("task", index) => name.task = or_star(index, number)?,
                ("device", device) => {
                    let (kind, id) = cut(device, b':').unwrap_or((device, "*"));
                    (name.kind, name.id) = (or_star(kind, identifier)?, or_star(id, number)?);
                }
                ("cpu" | "CPU", id) => (name.kind, name.id) = (Some("CPU"), or_star(id, number)?),
                ("gpu" | "GPU", id) => (name.kind, name.id) = (Some("GPU"), or_star(id, number)?),
                _ => return None,
            }
        }
        Some(name)
    }

    /// Reads `GPU:1`.
    pub fn short(text: &'a str) -> Option<Self> {
        let (kind, id) = cut(text, b':')?;
        Some(Self { kind: Some(identifier(kind)?), id: Some(number(id)?), ..Self::default() })
    }

    /// Reads either form.
    pub fn parse(text: &'a str) -> Option<Self> {
        Self::full(text).or_else(|| Self::short(text))
    }

    /// Whether one device could answer to both names.
    pub fn overlaps(&self, other: &Self) -> bool {
        fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.zip(b).is_none_or(|(a, b)| a == b)
        }
        agree(self.job, other.job)
            && agree(self.replica, other.replica)
            && agree(self.task, other.task)
            && agree(self.kind, other.kind)
            && agree(self.id, other.id)
    }
}

/// In the spelling that TensorFlow itself writes, which every consumer reads.
impl fmt::Display for DeviceName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.job.map_or(Ok(()), |job| write!(f, "/job:{job}"))?;
        self.replica.map_or(Ok(()), |replica| write!(f, "/replica:{replica}"))?;
        self.task.map_or(Ok(()), |task| write!(f, "/task:{task}"))?;
        match (self.kind, self.id) {
            (None, None) => Ok(()),
            (Some(kind), None) => write!(f, "/device:{kind}:*"),
            (kind, Some(id)) => write!(f, "/device:{}:{id}", kind.unwrap_or("*")),
        }
    }
}

/// As `split_once`, which takes longer to set up than to search so few bytes.
fn cut(text: &str, mark: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == mark)?;
    Some((&text[..at], &text[at + 1..]))
}

/// The text, if it can name a job or a device type: a letter, then letters, digits and `_`.
pub fn identifier(text: &str) -> Option<&str> {
    let is_valid = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_valid.then_some(text)
}

/// TensorFlow reads 64 bits and keeps 32, so `4294967296` is 0.
fn number(text: &str) -> Option<i32> {
    text.parse::<u64>().ok().filter(|_| !text.starts_with('+')).map(|number| number as i32)
}

fn or_star<'a, T>(text: &'a str, read: fn(&'a str) -> Option<T>) -> Option<Option<T>> {
    if text == "*" { Some(None) } else { read(text).map(Some) }
}

#[cfg(test)]
mod tests {
    use super::DeviceName;

    #[test]
    fn each_spelling_reads_as_tensorflow_reads_it() {
        for (text, meaning) in [
            ("", ""),
            ("/", ""),
            ("/job:*/replica:*/task:*/device:*:*", ""),
            ("/gpu:1/task:007/job:PS_1", "/job:PS_1/task:7/device:GPU:1"),
            ("/job:a/job:b/replica:2", "/job:b/replica:2"),
            ("/cpu:0/device:gpu", "/device:gpu:*"),
            ("/device:*:3", "/device:*:3"),
            ("/task:4294967296", "/task:0"),
            ("XLA_CPU:0", "/device:XLA_CPU:0"),
        ] {
            assert_eq!(DeviceName::parse(text).unwrap().to_string(), meaning, "{text}");
        }
    }

    #[test]
    fn what_tensorflow_refuses_is_refused() {
        let refused = "job:ps|/job:ps/|/job:ps |/job:a,/job:b|/job:my-job|/job:1a|/job:_a|/job:w*|\
                       /task:+1|/task:-1|/task:18446744073709551616|/device:CPU:|/cpu|/Gpu:0|/tpu:0|\
                       CPU|CPU:*|CPU:0junk|//";
        for text in refused.split('|') {
            assert_eq!(DeviceName::parse(text), None, "{text}");
        }
    }
}
