//! The programs that can receive a config.

/// What receives the config.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Consumer {
    #[default]
    Session,
    Serving,
    Remote,
    Server,
    Eager,
    Triton,
    Keras,
}

impl Consumer {
    pub const ALL: [Self; 7] = [
        Self::Session,
        Self::Serving,
        Self::Remote,
        Self::Server,
        Self::Eager,
        Self::Triton,
        Self::Keras,
    ];

    pub fn name(self) -> &'static str {
        ["session", "serving", "remote", "server", "eager", "triton", "keras"][self as usize]
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Session => "A session in this process, through any binding.",
            Self::Serving => "TF Serving.",
            Self::Remote => "A session whose target is `grpc://`.",
            Self::Server => "A server's `default_session_config`.",
            Self::Eager => "An eager context that is given a whole config, as through the C API.",
            Self::Triton => "Triton's TensorFlow backend.",
            Self::Keras => "Keras and other eager Python, through `tfsession.apply`.",
        }
    }
}
