//! The keys of a profile that are the language's own, rather than fields of `ConfigProto`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnKey {
    Extends,
    Abstract,
    Run,
    Devices,
    GpuMemory,
    Vars,
    Require,
    Environment,
    Consumer,
    Formats,
    Package,
    Machines,
    Allow,
    Beside,
}

impl OwnKey {
    const TABLE: [(Self, &str, &str); 14] = [
        (
            Self::Extends,
            "extends",
            "The profile, or list of profiles, whose settings this one starts from.",
        ),
        (
            Self::Abstract,
            "abstract",
            "With `true`, the profile is only for extending and is never compiled.",
        ),
        (Self::Run, "run", "The fields of `RunOptions`, which apply to one step."),
        (Self::Devices, "devices", "The GPUs that the session uses, or `\"cpu\"`."),
        (
            Self::GpuMemory,
            "gpu_memory",
            "How much of each GPU: a size, a share such as `40%`, or a list that splits it.",
        ),
        (
            Self::Vars,
            "vars",
            "Variables for this profile and its descendants, read as `vars.NAME`.",
        ),
        (
            Self::Require,
            "require",
            "`\"message\" = condition`. A false condition is an error with that message.",
        ),
        (
            Self::Environment,
            "environment",
            "Environment variables for `exec` and the `env` and `dotenv` formats.",
        ),
        (Self::Consumer, "consumer", "What receives the config. It decides which rules apply."),
        (
            Self::Formats,
            "formats",
            "The forms that `build` and `watch` write, unless `--format` is given.",
        ),
        (
            Self::Package,
            "package",
            "The Go or Java package, or the C# namespace, of generated source.",
        ),
        (
            Self::Machines,
            "machines",
            "The machine files that `build`, `check` and the editor use in place of the live machine.",
        ),
        (
            Self::Allow,
            "allow",
            "The names of rules to silence in this profile and its descendants.",
        ),
        (
            Self::Beside,
            "beside",
            "The profile, or list of profiles, whose sessions share this one's process. Not inherited.",
        ),
    ];

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::TABLE.iter().map(|row| row.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|key| key.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn description(self) -> &'static str {
        Self::TABLE[self as usize].2
    }

    /// Whether it is settled before any machine is known, so takes no expression and no guard.
    pub fn takes_literals(self) -> bool {
        matches!(
            self,
            Self::Extends
                | Self::Abstract
                | Self::Consumer
                | Self::Formats
                | Self::Package
                | Self::Machines
                | Self::Allow
                | Self::Beside
        )
    }
}
