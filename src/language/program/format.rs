//! The forms that a profile can ask to be written in.

use crate::base::spelling;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Binary,
    Text,
    Json,
    Hex,
    Base64,
    Ints,
    C,
    Rust,
    Go,
    Java,
    Csharp,
    Python,
    ServingFlags,
    ServingPlatform,
    Triton,
    TritonFlags,
    Env,
    Dotenv,
    Loader,
}

impl Format {
    /// Each with its name and what it is.
    pub const TABLE: [(Self, &str, &str); 19] = [
        (Self::Binary, "binary", "The serialized message, for TF_SetConfig and parseFrom"),
        (Self::Text, "text", "Protobuf's text format"),
        (Self::Json, "json", "Protobuf's JSON mapping"),
        (Self::Hex, "hex", "The bytes as hexadecimal digits, on one line"),
        (Self::Base64, "base64", "The bytes as base64, on one line"),
        (Self::Ints, "ints", "The bytes as a list of numbers, on one line"),
        (Self::C, "c", "A C and C++ header with both messages"),
        (Self::Rust, "rust", "A Rust module with both messages"),
        (Self::Go, "go", "A Go file with both messages"),
        (Self::Java, "java", "A Java class with both messages"),
        (Self::Csharp, "csharp", "A C# class with both messages"),
        (Self::Python, "python", "A Python module with both messages"),
        (
            Self::ServingFlags,
            "serving-flags",
            "The flags that TF Serving needs beside the text form",
        ),
        (Self::ServingPlatform, "serving-platform", "TF Serving's --platform_config_file"),
        (Self::Triton, "triton", "The parameters for a Triton model's config.pbtxt"),
        (Self::TritonFlags, "triton-flags", "The flags that tritonserver needs beside them"),
        (Self::Env, "env", "What `exec` would set, for a shell or a service unit"),
        (Self::Dotenv, "dotenv", "The same as plain lines, for docker, kubectl and GITHUB_ENV"),
        // What the Python package reads, which is for no one else.
        (Self::Loader, "loader", ""),
    ];

    /// Those that a profile can name.
    pub fn offered() -> impl Iterator<Item = Self> + Clone {
        Self::TABLE.iter().map(|row| row.0).filter(|format| *format != Self::Loader)
    }

    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn description(self) -> &'static str {
        Self::TABLE[self as usize].2
    }

    /// Whether it holds a profile's `environment`, which may have secrets.
    pub fn holds_environment(self) -> bool {
        matches!(self, Self::Env | Self::Dotenv | Self::Loader)
    }
}

/// Reads a `package`.
pub fn package(name: &str) -> Result<String, &'static str> {
    if name.split('.').all(spelling::is_identifier) {
        Ok(name.to_owned())
    } else {
        Err("write identifiers joined by dots, such as `com.example.sessions`")
    }
}
