"""Two other searches over the choices that `tune` has on a machine with no GPU."""

import itertools
import os

import optuna
from plain import HEADER, Model

# As long as the timed part of a trial of `tune`.
SECONDS = 0.15
FEWER_CPUS = [n for n in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32) if n < len(os.sched_getaffinity(0))]
EIGEN, ONEDNN = (f'environment.TF_ENABLE_ONEDNN_OPTS = "{on}"\n' for on in (0, 1))
MALLOC = (
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000:glibc.malloc.mmap_threshold=0x2000000"
)
FROZEN = 'environment.TF_ONEDNN_ASSUME_FROZEN_WEIGHTS = "1"\n'
CALLER = 'environment.TF_ONEDNN_THREADPOOL_USE_CALLER_THREAD = "1"\n'
XLA = "graph_options.optimizer_options = { global_jit_level = ON_1, cpu_global_jit = true }\n"

# Each knob can also be left alone. The first five interact the most.
KNOBS = [
    [f"intra_op_parallelism_threads = {count}\n" for count in FEWER_CPUS],
    [f"inter_op_parallelism_threads = {count}\n" for count in [-1, *FEWER_CPUS]],
    ['experimental.executor_type = "SINGLE_THREADED_EXECUTOR"\n'],
    [EIGEN, *(ONEDNN + more for more in ("", FROZEN, CALLER, FROZEN + CALLER))],
    [XLA],
    ["experimental.disable_thread_spinning = true\n"],
    ["run.experimental.use_run_handler_pool = true\n"],
    [f'environment.GLIBC_TUNABLES = "{MALLOC}"\n', 'environment.TF_CPU_ALLOCATOR_USE_BFC = "1"\n'],
    ["graph_options.rewrite_options.remapping = OFF\n"],
    ["graph_options.rewrite_options.arithmetic_optimization = OFF\n"],
    ["graph_options.rewrite_options.constant_folding = AGGRESSIVE\n"],
    ["graph_options.rewrite_options.dependency_optimization = OFF\n"],
]
CHOICES = [["", *knob] for knob in KNOBS]


def exhaustive(model: Model) -> str:
    """Every combination of the first five knobs, and then each other choice on the best of them."""

    def best_of(sources: list[str]) -> str:
        ranked = sorted(sources, key=lambda source: -model.speed(source, SECONDS))
        again = model.in_turn(set(ranked[:4]), 3, SECONDS)
        return max(again, key=lambda source: again[source])

    best = best_of([HEADER + "".join(lines) for lines in itertools.product(*CHOICES[:5])])
    return best_of([best, *(best + line for knob in KNOBS[5:] for line in knob)])


def with_optuna(model: Model, budget: float) -> str:
    """Its default sampler, which is given TensorFlow's default as its first trial."""

    def source(choices: dict[str, str]) -> str:
        return HEADER + "".join(choices.values())

    def objective(trial: optuna.Trial) -> float:
        for place, choices in enumerate(CHOICES):
            trial.suggest_categorical(str(place), choices)
        return model.speed(source(trial.params), SECONDS)

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.enqueue_trial({str(place): "" for place in range(len(CHOICES))})
    study.optimize(objective, timeout=budget)
    return source(study.best_params)
