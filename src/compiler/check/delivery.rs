//! How a profile is to reach its program, and which of its settings would not arrive that way.

use super::{Subject, consumer};
use crate::base::Span;
use crate::compiler::evaluate::{Devices, Evaluated};
use crate::language::program::{Consumer, Format};
use crate::machine::Machine;
use crate::tensorflow::message::{Content, Leaf};
use crate::tensorflow::schema::field::optimizer_options::{CPU_GLOBAL_JIT, GLOBAL_JIT_LEVEL};
use crate::tensorflow::setting::Setting;
use crate::tensorflow::variables::{CARRIERS, XLA_FLAGS, turn_xla_on};
use crate::tensorflow::{serving, triton};

/// What a command does with the profiles that it compiles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// It takes them whole, and loses nothing.
    #[default]
    Direct,
    /// It writes nothing, but reports what building a profile's own `formats` would.
    Foreseen,
    /// It writes these formats, or else each profile's own, or else `binary`.
    Built(Vec<Format>),
    /// It prints one part, on request.
    Shown(Format),
    Exec,
    ExecServing,
    /// Python's `apply` makes the `tf.config` calls that carry it.
    Applied,
}

impl Route {
    /// The consumer that it implies, whichever a profile names.
    pub fn consumer(&self) -> Option<Consumer> {
        match self {
            Self::ExecServing => Some(Consumer::Serving),
            Self::Applied => Some(Consumer::Keras),
            _ => None,
        }
    }

    /// The formats of a profile that has `declared` as its own, each once.
    pub fn formats(&self, declared: impl FnOnce() -> Vec<Format>) -> Vec<Format> {
        let asked_for = match self {
            Self::Direct | Self::Applied => return Vec::new(),
            Self::Shown(format) => return vec![*format],
            Self::Exec => return vec![Format::Env],
            Self::ExecServing => return vec![Format::Env, Format::Text, Format::ServingFlags],
            Self::Built(given) if !given.is_empty() => given.clone(),
            Self::Built(_) | Self::Foreseen => declared(),
        };
        if asked_for.is_empty() && *self != Self::Foreseen {
            return vec![Format::Binary];
        }
        // Two of Triton's five settings can only be flags.
        let flags = asked_for.contains(&Format::Triton).then_some(Format::TritonFlags);
        let mut formats = Vec::new();
        for format in asked_for.into_iter().chain(flags) {
            if !formats.contains(&format) {
                formats.push(format);
            }
        }
        formats
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Delivery<'a> {
    pub route: &'a Route,
    pub formats: &'a [Format],
}

impl Delivery<'_> {
    pub fn has(&self, format: Format) -> bool {
        self.formats.contains(&format)
    }

    /// By `exec`, or a file of what that would set.
    pub fn as_variables(&self) -> bool {
        self.has(Format::Env) || self.has(Format::Dotenv)
    }

    /// Whether the formats are all that a build will write.
    pub fn is_build(&self) -> bool {
        matches!(self.route, Route::Built(_) | Route::Foreseen) && !self.formats.is_empty()
    }
}

impl Evaluated {
    /// Its choice of GPUs, if a mask can make it. A machine file with no UUIDs stands for any host
    /// of a pool, and a mask of numbers could undo the one that a scheduler has set there.
    pub fn maskable(&self, machine: &dyn Machine) -> Option<&Devices> {
        let is_pool = || {
            machine.name().is_some()
                && machine.gpus().unwrap_or_default().iter().all(|gpu| gpu.uuid.is_none())
        };
        self.devices.as_ref().filter(|devices| devices.selection.members.is_empty() || !is_pool())
    }
}

/// What a consumer gets of the two messages from one format.
enum Carries {
    Both,
    Config,
    Only(&'static [Setting]),
    /// The fields of [`CARRIERS`], and `devices` as a mask.
    Variables,
    Nothing,
}

impl Subject<'_> {
    fn carried_by(&self, format: Format) -> Carries {
        match (format, self.context.consumer) {
            (Format::Env | Format::Dotenv, _) => Carries::Variables,
            (Format::Loader, _) => Carries::Both,
            (Format::Triton, Consumer::Serving) => Carries::Nothing,
            (Format::Triton, _) => Carries::Only(&triton::PARAMETERS),
            (Format::TritonFlags, Consumer::Serving) => Carries::Nothing,
            (Format::TritonFlags, _) => Carries::Only(&triton::BACKEND_OPTIONS),
            (_, Consumer::Triton) => Carries::Nothing,
            (Format::ServingFlags, _) => Carries::Only(&serving::FLAGS),
            (Format::ServingPlatform, _) => Carries::Config,
            (Format::Text, Consumer::Serving) if self.is_in(serving::SESSION_FILE.releases) => {
                Carries::Config
            }
            (_, Consumer::Serving) => Carries::Nothing,
            // Their bindings run every step with no options.
            (Format::Go | Format::Csharp, _) => Carries::Config,
            _ => Carries::Both,
        }
    }

    /// Whether one of the formats gives the consumer the whole `ConfigProto`.
    pub fn gets_whole_config(&self) -> bool {
        let mut carried = self.context.delivery.formats.iter().map(|&it| self.carried_by(it));
        carried.any(|it| matches!(it, Carries::Both | Carries::Config))
    }

    /// Whether `devices` reaches the program as a mask, under which its GPUs count from 0.
    pub fn is_under_own_mask(&self) -> bool {
        self.context.delivery.as_variables()
            && self.evaluated.maskable(self.context.machine).is_some()
    }

    /// The settings that the consumer would obey and no format brings it, in source order.
    pub fn undelivered(&self) -> Vec<(Span, String)> {
        let formats = self.context.delivery.formats.iter();
        let carried: Vec<_> = formats.map(|&format| self.carried_by(format)).collect();
        if carried.iter().any(|it| matches!(it, Carries::Both)) {
            return Vec::new();
        }
        let ignored: Vec<_> = consumer::ignored(self).iter().map(|it| it.key() + ".").collect();
        let is_lost = |leaf: &Leaf<'_>| {
            let key = format!("{}.", leaf.path);
            self.asks_for(leaf)
                && !ignored.iter().any(|ignored| key.starts_with(ignored))
                && !carried.iter().any(|carries| self.arrives(leaf, carries))
        };
        let placed = |leaf: Leaf<'_>| {
            let name = self.written_by(&leaf).map_or(leaf.path, str::to_owned);
            Some((leaf.node.origin?.setting(), name))
        };
        let mut lost: Vec<_> = self.evaluated.leaves().filter(is_lost).filter_map(placed).collect();
        lost.sort();
        lost.dedup();
        lost
    }

    /// Whether the program would do otherwise without it.
    fn asks_for(&self, leaf: &Leaf<'_>) -> bool {
        let is_every_gpu = |devices: &Devices| {
            let members = &devices.selection.members;
            let count = || self.context.machine.gpus().unwrap_or_default().len();
            !members.is_empty() && members.iter().copied().eq(0..count())
        };
        let is_triton = self.context.consumer == Consumer::Triton;
        match &*leaf.path {
            // An empty table, such as `[gpu_options]` alone.
            _ if matches!(leaf.node.content, Content::Table(_)) => false,
            _ if self.is_choice_of_gpus(leaf) => {
                !self.evaluated.devices.as_ref().is_some_and(is_every_gpu)
            }
            "gpu_options.allow_growth"
                if is_triton || self.context.delivery.has(Format::Triton) =>
            {
                false
            }
            "allow_soft_placement" if is_triton => leaf.node.is_zero(),
            _ => leaf.is_written,
        }
    }

    fn arrives(&self, leaf: &Leaf<'_>, carries: &Carries) -> bool {
        match carries {
            Carries::Both => true,
            Carries::Config => !leaf.path.starts_with("run."),
            Carries::Only(settings) => settings.iter().any(|it| it.field_key() == leaf.path),
            Carries::Variables if self.is_choice_of_gpus(leaf) => self.is_under_own_mask(),
            Carries::Variables => CARRIERS.iter().any(|carrier| {
                self.is_in(carrier.releases) && carrier.field_key().as_ref() == Some(&leaf.path)
            }),
            Carries::Nothing => false,
        }
    }

    /// A field that `devices` wrote. Setting one by hand beside it is an error.
    fn is_choice_of_gpus(&self, leaf: &Leaf<'_>) -> bool {
        self.evaluated.devices.is_some()
            && matches!(&*leaf.path, "gpu_options.visible_device_list" | "device_count.GPU")
    }

    /// The language's own key that a field comes from, if it does.
    fn written_by(&self, leaf: &Leaf<'_>) -> Option<&'static str> {
        let place = leaf.node.origin?.setting();
        if self.evaluated.memory.as_ref().is_some_and(|it| it.origin.setting() == place) {
            return Some("gpu_memory");
        }
        self.is_choice_of_gpus(leaf).then_some("devices")
    }

    /// Where the profile has XLA compile graphs, for any device.
    pub fn xla_request(&self) -> Option<Span> {
        let (level, on_cpu) = (self.optimizer(GLOBAL_JIT_LEVEL), self.optimizer(CPU_GLOBAL_JIT));
        let by_level = level.place().filter(|_| matches!(level.text(), "ON_1" | "ON_2"));
        let by_flags = self.variable(XLA_FLAGS.name).filter(|flags| turn_xla_on(&flags.text));
        by_level.or(on_cpu.place().filter(|_| on_cpu.is_on())).or(by_flags.map(|it| it.span))
    }
}
