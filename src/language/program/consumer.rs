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
}

impl Consumer {
    pub const ALL: [Self; 5] =
        [Self::Session, Self::Serving, Self::Remote, Self::Server, Self::Eager];

    pub fn name(self) -> &'static str {
        ["session", "serving", "remote", "server", "eager"][self as usize]
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Session => "A session in this process, through any binding.",
            Self::Serving => "TF Serving.",
            Self::Remote => "A session whose target is `grpc://`.",
            Self::Server => "A server's `default_session_config`.",
            Self::Eager => "An eager context, as in Keras.",
        }
    }
}
