//! The name of each kind of mistake, and what it means. `docs/diagnostics.md` is made from this.

use std::fmt;

use super::{Diagnostic, Severity};

macro_rules! codes {
    ($($topic:literal { $($code:ident $name:literal $text:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(clippy::enum_variant_names, reason = "`SuspectCode` is about source code")]
        pub enum Code {
            $($($code,)*)*
            /// The finding of a rule, which `allow` can silence.
            Rule { name: &'static str, summary: &'static str },
        }

        impl Code {
            /// Every code but the rules', under the title of its topic.
            pub const TOPICS: &[(&str, &[Self])] = &[$(($topic, &[$(Self::$code),*])),*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$code => $name,)*)*
                    Self::Rule { name, .. } => name,
                }
            }

            pub fn text(self) -> &'static str {
                match self {
                    $($(Self::$code => $text,)*)*
                    Self::Rule { summary, .. } => summary,
                }
            }
        }
    };
}

codes! {
    "Sources" {
        Syntax "syntax" "The text is not valid in the language."
        UnknownUnit "unknown-unit" "A unit that does not exist, or has a space before it."
        DuplicateKey "duplicate-key" "A key or table is defined twice in one layer."
        InvalidName "invalid-name" "A profile's, variable's or package's name has characters that it cannot have."
        MisplacedGuard "misplaced-guard" "A guard is on a section that cannot have one, or its section has a key that cannot be guarded."
        MisplacedUnset "misplaced-unset" "`unset` is not the whole value of a key."
        UnknownKey "unknown-key" "There is no such field or key."
        UnknownEnumValue "unknown-enum-value" "The field has no such value."
        Removed "removed" "TensorFlow has removed the field or value. If a release from 1.7 on has it, `allow` can silence this."
        UnknownName "unknown-name" "There is no such function, fact, selector, attribute, consumer or format."
        UnknownVariable "unknown-variable" "Nothing defines the variable."
        UnknownProfile "unknown-profile" "Nothing defines the profile."
        UnknownRule "unknown-rule" "There is no such rule."
        InvalidRelease "invalid-release" "`tensorflow` names no supported release."
        UnknownRelease "unknown-release" "A warning: `tensorflow` names a newer release than is known."
        InheritanceCycle "inheritance-cycle" "Profiles extend each other in a loop."
        ParentOrder "parent-order" "A parent is listed twice, or after its descendant."
        ImportCycle "import-cycle" "Files import each other in a loop."
        ImportConflict "import-conflict" "Two files set one name, and neither imports the other."
        DuplicateProfile "duplicate-profile" "Two profiles have one name."
        LimitExceeded "limit-exceeded" "The input is past a stated limit."
    }
    "Values" {
        WrongKind "wrong-kind" "A value is of the wrong kind, such as a number where a size is needed."
        WrongArguments "wrong-arguments" "A function or selector has the wrong number of arguments."
        NotWhole "not-whole" "A whole number is needed."
        OutOfRange "out-of-range" "A number does not fit its field or its use."
        OneofConflict "oneof-conflict" "Two fields of one `oneof` are both set."
        Overflow "overflow" "Arithmetic has no exact result."
        DivisionByZero "division-by-zero" "The divisor is 0."
        ValueCycle "value-cycle" "A value needs itself."
        RequirementFailed "requirement-failed" "A condition in `require` is false."
        MissingEnvironment "missing-environment" "An environment variable with no default is unset or empty."
        InvalidEnvironment "invalid-environment" "An environment variable is not of its default's kind."
        InvalidSet "invalid-set" "The text after `--set` is not of its variable's kind."
    }
    "Machines and devices" {
        MissingFact "missing-fact" "The machine does not give the fact."
        InvalidMachine "invalid-machine" "A machine file has an impossible value."
        GpuDriver "gpu-driver" "The NVIDIA driver is there, but fails."
        NoMatchingDevice "no-matching-device" "A selection has no GPU."
        NotOneGpu "not-one-gpu" "An attribute such as `.name` needs exactly one GPU, and has none or several."
        UnknownDevice "unknown-device" "A name in `devices` is not a device's."
        AmbiguousDevice "ambiguous-device" "The start of a UUID fits several GPUs."
        DuplicateDevice "duplicate-device" "A GPU is named twice."
        UnusableGpu "unusable-gpu" "TensorFlow would skip a selected GPU, or the GPU refuses a context."
        UnknownRank "unknown-rank" "A launcher's variables are incomplete, or contradict each other."
        UnknownShare "unknown-share" "There are more ranks than GPUs, or the launcher does not say which ranks see the same ones."
        NotClaimed "not-claimed" "A warning: the job runs, but other jobs are not told of its GPUs."
        InvalidGpuMemory "invalid-gpu-memory" "A GPU would get too little memory, or too much."
        DeviceConflict "device-conflict" "A field is set by hand beside `devices` or `gpu_memory`."
    }
    "Files and commands" {
        NoSource "no-source" "No `.tfsession` file was found, several were where one is needed, or a file is not one."
        ChooseProfile "choose-profile" "The command needs one profile, and the file has none or several."
        AbstractProfile "abstract-profile" "The chosen profile is only for extending."
        UnreadableFile "unreadable-file" "A file cannot be read, or is not a regular file."
        NotUtf8 "not-utf8" "A file is not UTF-8 text."
        UnwritableFile "unwritable-file" "A file cannot be written."
        OutputConflict "output-conflict" "An output would replace another, or a file that must stay."
        StaleOutput "stale-output" "`build --check` found an output that is missing, differs or is left over."
        FormatCannotHold "format-cannot-hold" "The format cannot express the request, such as `--run` for TF Serving, a package that is a keyword, a line break in `dotenv`, or too many bytes for a Java class."
        NoUuid "no-uuid" "A selected GPU has no known UUID: the machine file gives one only for others, or it is a MIG slice under a driver before 470."
        EnvironmentConflict "environment-conflict" "`environment` sets a variable that `exec` also sets from the profile's fields, to a different value."
        FlagConflict "flag-conflict" "The command of `exec --serving` has a flag that would undo the profile."
        CannotRun "cannot-run" "A program cannot start."
        NotFormatted "not-formatted" "`fmt --check` found a difference."
        FormatFailed "format-failed" "The formatter's own check refused its result."
        WatchFailed "watch-failed" "The system cannot report changes to the files. Try `--poll`."
    }
    "Importing" {
        MalformedInput "malformed-input" "The input is not in the form that it was read as."
        AmbiguousInput "ambiguous-input" "The input reads in two ways, holds more than one byte literal, or gives a setting two values."
        EmptyInput "empty-input" "A warning: the input has no bytes, or starts a server with no settings. That is a valid config, but seldom the one meant."
        SuspectCode "suspect-code" "A warning: the program may not use the settings as imported. For example, its code changes the literal, or a script sets a variable under an `if`."
        NotImported "not-imported" "The profile lacks part of the input, such as a platform file's settings for batching. It is an error where a setting's value cannot be known."
    }
    "Models" {
        NotAModel "not-a-model" "The path is not a SavedModel, or its newest version has no `saved_model.pb` yet."
        DamagedModel "damaged-model" "The file is empty, cut off, corrupt, or nested more than 100 messages deep."
        UnknownTags "unknown-tags" "No graph of the model has the tags."
    }
    "Running a model" {
        NoLibrary "no-library" "No TensorFlow library is found, or the one named does not open or is something else."
        LibraryTooOld "library-too-old" "The library is older than 1.15, or than 2.5 for a model that takes or gives strings."
        UnknownSignature "unknown-signature" "The model has no such signature."
        CannotMakeInput "cannot-make-input" "An input's values or shape cannot be made up from the signature."
        InvalidInputs "invalid-inputs" "An `.npz` or warm-up file is damaged, or does not fit the signature."
        ModelNotLoaded "model-not-loaded" "TensorFlow refuses to load the model."
        TrialFailed "trial-failed" "A step fails, or the trial's process crashes."
        TrialTimedOut "trial-timed-out" "A trial hangs, or is too slow for the budget."
        BudgetTooShort "budget-too-short" "The budget holds too few trials for one confirmed result."
        BoundNotMet "bound-not-met" "No profile keeps the bound of `--p99`."
        UnsteadyOutput "unsteady-output" "A warning: an output differs between two trials of the starting profile, so `tune` cannot compare it."
        NotTraced "not-traced" "TensorFlow recorded no op for `--trace`."
    }
    "Findings of `doctor`" {
        Cpus "cpus" "How many CPUs the process may use, and why."
        CpuQuota "cpu-quota" "A pool of the default size is far larger than the CPU quota."
        Throttling "throttling" "How often the quota has stopped the process's cgroup so far."
        Driver "driver" "The driver is in order."
        Gpus "gpus" "CUDA shows GPUs."
        Libraries "libraries" "The CUDA libraries load."
        Wheel "wheel" "The installed wheel is built with CUDA."
        NoGpu "no-gpu" "No NVIDIA GPU is on the PCI bus, or the driver offers none."
        NoDriver "no-driver" "There is a card, but no driver."
        DriverNotLoaded "driver-not-loaded" "The driver's libraries are there, but its kernel module is not loaded."
        NoCudaDriver "no-cuda-driver" "NVML works, but `libcuda.so.1` is missing or is the toolkit's stub."
        DriverFailing "driver-failing" "The driver returns errors."
        DriverTooOld "driver-too-old" "The driver predates the release's CUDA."
        AllGpusHidden "all-gpus-hidden" "`CUDA_VISIBLE_DEVICES` hides every GPU."
        SomeGpusHidden "some-gpus-hidden" "`CUDA_VISIBLE_DEVICES` hides some of the GPUs."
        BadDeviceOrder "bad-device-order" "CUDA refuses `CUDA_DEVICE_ORDER`."
        NoMigSlices "no-mig-slices" "MIG mode is on, with no slice."
        GpuTooSmall "gpu-too-small" "A GPU is below `TF_MIN_GPU_MULTIPROCESSOR_COUNT`, whose default is 8, or the largest GPU's count if that is less."
        GpuUnusable "gpu-unusable" "A GPU is too old for TensorFlow or the wheel's kernels, refuses a context, or is dead."
        MissingLibraries "missing-libraries" "A CUDA library is absent."
        WrongCudaVersion "wrong-cuda-version" "A CUDA library is of another major version."
        BrokenLibraries "broken-libraries" "A CUDA library does not load."
        LibrariesOffPath "libraries-off-path" "The libraries are where TensorFlow does not look."
        LibrariesInPython "libraries-in-python" "The libraries are where only TensorFlow's Python package looks."
        LibrariesUnchecked "libraries-unchecked" "Windows' DLLs are not looked for."
        CpuOnlyWheel "cpu-only-wheel" "The installed wheel lacks CUDA."
        NoCudaBuild "no-cuda-build" "Every build for this operating system lacks CUDA."
        FatalVariable "fatal-variable" "TensorFlow fails on the value of an environment variable."
        GpusDisabled "gpus-disabled" "`TF_ENABLED_DEVICE_TYPES` leaves out `GPU`."
        Override "override" "An environment variable changes what a config does."
    }
}

impl Code {
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, self, message)
    }

    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, self, message)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl serde::Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
