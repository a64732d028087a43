//! Grappler's passes, and which of them a config schedules.

use crate::compiler::check::{Subject, View};
use crate::tensorflow::message::Node;
use crate::tensorflow::schema::field::{
    auto_parallel_options, config_proto, graph_options, rewriter_config as rewriter,
    rewriter_config_custom_graph_optimizer as custom,
};
use crate::tensorflow::schema::{Field, Releases};

pub struct Pass {
    /// Its name in a list. `implementation_selector` has none.
    pub name: Option<&'static str>,
    pub field: &'static Field,
    pub switch: Switch,
}

/// How a pass's field turns it on in the default pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    /// On, unless the toggle is `OFF` or asks for an MLIR version.
    UnlessOff,
    /// On, unless the toggle is `OFF`: this pass has an MLIR version.
    UnlessOffWithMlir,
    OnOrAggressive,
    OnOnly,
    /// `disable_model_pruning`.
    UnlessTrue,
    /// `memory_optimization`.
    UnlessNoMemOpt,
    /// `auto_parallel.enable`.
    Enable,
}

const fn pass(name: &'static str, field: &'static Field, switch: Switch) -> Pass {
    Pass { name: Some(name), field, switch }
}

pub static PASSES: &[Pass] = &[
    pass("pruning", rewriter::DISABLE_MODEL_PRUNING, Switch::UnlessTrue),
    pass("function", rewriter::FUNCTION_OPTIMIZATION, Switch::UnlessOff),
    pass("constfold", rewriter::CONSTANT_FOLDING, Switch::UnlessOff),
    pass("shape", rewriter::SHAPE_OPTIMIZATION, Switch::UnlessOff),
    pass("remap", rewriter::REMAPPING, Switch::UnlessOffWithMlir),
    pass("layout", rewriter::LAYOUT_OPTIMIZER, Switch::UnlessOff),
    pass("memory", rewriter::MEMORY_OPTIMIZATION, Switch::UnlessNoMemOpt),
    pass("arithmetic", rewriter::ARITHMETIC_OPTIMIZATION, Switch::UnlessOff),
    pass("loop", rewriter::LOOP_OPTIMIZATION, Switch::UnlessOff),
    pass("dependency", rewriter::DEPENDENCY_OPTIMIZATION, Switch::UnlessOff),
    pass("common_subgraph_elimination", rewriter::COMMON_SUBGRAPH_ELIMINATION, Switch::UnlessOff),
    pass("debug_stripper", rewriter::DEBUG_STRIPPER, Switch::OnOnly),
    pass("scoped_allocator", rewriter::SCOPED_ALLOCATOR_OPTIMIZATION, Switch::OnOnly),
    pass("pin_to_host", rewriter::PIN_TO_HOST_OPTIMIZATION, Switch::OnOnly),
    pass("autoparallel", rewriter::AUTO_PARALLEL, Switch::Enable),
    pass("auto_mixed_precision", rewriter::AUTO_MIXED_PRECISION, Switch::OnOrAggressive),
    pass("auto_mixed_precision_cpu", rewriter::AUTO_MIXED_PRECISION_CPU, Switch::OnOrAggressive),
    pass("auto_mixed_precision_mkl", rewriter::AUTO_MIXED_PRECISION_MKL, Switch::OnOrAggressive),
    pass(
        "auto_mixed_precision_onednn_bfloat16",
        rewriter::AUTO_MIXED_PRECISION_ONEDNN_BFLOAT16,
        Switch::OnOrAggressive,
    ),
    Pass { name: None, field: rewriter::IMPLEMENTATION_SELECTOR, switch: Switch::UnlessOff },
];

impl Pass {
    /// A pass came with its field.
    pub fn releases(&self) -> Releases {
        Releases::starting_with(self.field.since)
    }

    /// Whether this value of its switch puts it in the default pipeline.
    pub fn is_picked_by(&self, value: View<'_>) -> bool {
        match (self.switch, value.text()) {
            (Switch::UnlessOff, toggle) => matches!(toggle, "" | "DEFAULT" | "ON" | "AGGRESSIVE"),
            (Switch::UnlessOffWithMlir, toggle) => toggle != "OFF",
            (Switch::OnOrAggressive, toggle) => matches!(toggle, "ON" | "AGGRESSIVE"),
            (Switch::OnOnly, toggle) => toggle == "ON",
            (Switch::UnlessNoMemOpt, kind) => kind != "NO_MEM_OPT",
            (Switch::UnlessTrue, _) => !value.is_on(),
            (Switch::Enable, _) => value.is_on(),
        }
    }

    /// Whether this value says in so many words that the pass should not run.
    pub fn is_refused_by(&self, value: View<'_>) -> bool {
        matches!(value.text(), "OFF" | "NO_MEM_OPT")
            || self.switch == Switch::UnlessTrue && value.is_on()
    }
}

/// A config's `rewrite_options`.
#[derive(Clone, Copy)]
pub struct Grappler<'a> {
    pub options: View<'a>,
    prunes_first: View<'a>,
}

impl<'a> Grappler<'a> {
    pub fn of(subject: &Subject<'a>) -> Self {
        let graph = subject.config.get(config_proto::GRAPH_OPTIONS);
        Self {
            options: graph.get(graph_options::REWRITE_OPTIONS),
            prunes_first: graph.get(graph_options::PLACE_PRUNED_GRAPH),
        }
    }

    /// `None` where the profile sets nothing in it, or turns it off.
    pub fn configured(subject: &Subject<'a>) -> Option<Self> {
        Some(Self::of(subject))
            .filter(|grappler| grappler.options.is_on() && !grappler.disabled().is_on())
    }

    /// The setting that turns Grappler off, if it is on. A graph that is pruned first skips
    /// Grappler.
    pub fn disabled(self) -> View<'a> {
        let switch = self.options.get(rewriter::DISABLE_META_OPTIMIZER);
        if switch.is_on() { switch } else { self.prunes_first }
    }

    /// `optimizers`, which replaces the default pipeline if it is not empty.
    pub fn list(self) -> View<'a> {
        self.options.get(rewriter::OPTIMIZERS)
    }

    /// The names in both lists. A custom entry with no name stands for itself.
    pub fn names(self) -> impl Iterator<Item = View<'a>> {
        let name = |entry: View<'a>| {
            Some(entry.get(custom::NAME)).filter(|name| name.is_set()).unwrap_or(entry)
        };
        self.list().items().chain(self.options.get(rewriter::CUSTOM_OPTIMIZERS).items().map(name))
    }

    /// Where either list names a pass.
    pub fn listing(self, name: &str) -> Option<View<'a>> {
        self.names().find(|listed| listed.text() == name)
    }

    pub fn switch(self, pass: &Pass) -> View<'a> {
        let value = self.options.get(pass.field);
        if pass.switch == Switch::Enable { value.get(auto_parallel_options::ENABLE) } else { value }
    }

    /// The passes whose switch has another value than its default.
    pub fn switched(self) -> impl Iterator<Item = (&'static Pass, View<'a>)> {
        let passes = self
            .options
            .node()
            .into_iter()
            .flat_map(Node::written_fields)
            .filter_map(|(field, _)| PASSES.iter().find(|pass| pass.field == field));
        passes.map(move |pass| (pass, self.switch(pass))).filter(|(_, value)| value.is_on())
    }

    pub fn runs(self, name: &str) -> bool {
        let by_default =
            |pass: &Pass| pass.name == Some(name) && pass.is_picked_by(self.switch(pass));
        !self.disabled().is_on()
            && (self.listing(name).is_some()
                || !self.list().is_on() && PASSES.iter().any(by_default))
    }
}
