//! The forms that `import` reads.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputForm {
    Binary,
    Text,
    Json,
    Base64,
    Bytes,
    Shell,
    Dockerfile,
    Env,
    Yaml,
}

impl InputForm {
    /// Each with its name and what it is.
    pub const TABLE: [(Self, &str, &str); 9] = [
        (Self::Binary, "binary", "A serialized message"),
        (
            Self::Text,
            "text",
            "Protobuf's text format: a bare message, TF Serving's platform file or Triton's config.pbtxt",
        ),
        (Self::Json, "json", "Protobuf's JSON mapping"),
        (Self::Base64, "base64", "A serialized message in base64"),
        (Self::Bytes, "bytes", "Hex digits, or a byte literal pasted from source code"),
        (
            Self::Shell,
            "shell",
            "Flags and variables in a command line, a shell script or a Slurm job",
        ),
        (Self::Dockerfile, "dockerfile", "Flags and variables in a Dockerfile"),
        (Self::Env, "env", "Variables as NAME=value lines"),
        (Self::Yaml, "yaml", "Flags and variables in a Compose, Kubernetes or Helm file"),
    ];

    pub(super) fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }
}
