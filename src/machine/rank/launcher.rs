//! Which launcher started this process, and where it says that the process stands.

use std::fmt;

use super::Variables;
use crate::base::{Code, Diagnostic, words};

#[derive(Debug, PartialEq, Eq)]
pub struct Launcher {
    pub name: &'static str,
    /// The variables that hold the place and the count on this host.
    pub index: &'static str,
    count: &'static str,
    /// Variables that it sets only where it has bound its ranks to CPUs.
    binds: &'static [&'static str],
}

pub const SRUN: Launcher = Launcher {
    name: "srun",
    index: "SLURM_LOCALID",
    count: "SLURM_STEP_TASKS_PER_NODE",
    binds: &["SLURM_CPU_BIND_LIST"],
};

/// Innermost first: each is started by those after it, and inherits their variables.
const LAUNCHERS: [Launcher; 5] = [
    Launcher { name: "torchrun", index: "LOCAL_RANK", count: "LOCAL_WORLD_SIZE", binds: &[] },
    Launcher {
        name: "Horovod",
        index: "HOROVOD_LOCAL_RANK",
        count: "HOROVOD_LOCAL_SIZE",
        binds: &[],
    },
    Launcher {
        name: "Open MPI",
        index: "OMPI_COMM_WORLD_LOCAL_RANK",
        count: "OMPI_COMM_WORLD_LOCAL_SIZE",
        binds: &["OMPI_MCA_orte_bound_at_launch", "PRTE_MCA_prte_bound_at_launch"],
    },
    Launcher {
        name: "MPICH or Intel MPI",
        index: "MPI_LOCALRANKID",
        count: "MPI_LOCALNRANKS",
        binds: &["HYDRA_USER_PROVIDED_BINDING", "I_MPI_PIN_INFO"],
    },
    SRUN,
];

/// Slurm numbers a batch script and `salloc`'s shell as steps from here up.
const FIRST_SPECIAL_STEP: u32 = 0xffff_fff0;

#[derive(Debug, PartialEq, Eq)]
pub struct Rank {
    pub launcher: Option<&'static Launcher>,
    pub index: usize,
    pub count: usize,
}

impl Rank {
    pub fn read(variables: Variables<'_>) -> Result<Self, Diagnostic> {
        let in_play = || LAUNCHERS.iter().filter(|it| **it != SRUN || is_in_step(variables));
        // A count alone may be a script's own, so it matters only where nothing gives a place.
        let placing = in_play().find(|it| variables(it.index).is_some());
        let counting = || in_play().find(|it| **it != SRUN && variables(it.count).is_some());
        let Some(launcher) = placing.or_else(counting) else {
            return Ok(Self { launcher: None, index: 0, count: 1 });
        };
        let index = launcher.number(launcher.index, variables)?;
        let count = match *launcher == SRUN {
            true => tasks_on_this_node(variables)?,
            false => launcher.number(launcher.count, variables)?,
        };
        if index >= count {
            let Launcher { index: place, count: size, .. } = launcher;
            return Err(Code::UnknownRank
                .error(format!("`{place}` is {index}, but `{size}` gives {count} on this host"))
                .help(format!("ranks count from 0: set `{place}` below `{size}`")));
        }
        Ok(Self { launcher: Some(launcher), index, count })
    }

    pub fn is_under(&self, launcher: &Launcher) -> bool {
        self.launcher == Some(launcher)
    }

    /// Whether the launcher says that it has bound its ranks to CPUs.
    pub fn is_said_bound(&self, variables: Variables<'_>) -> bool {
        let mut signs = self.launcher.iter().flat_map(|launcher| launcher.binds);
        signs.any(|name| variables(name).is_some_and(|text| text != "0"))
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.launcher {
            Some(Launcher { name, index, count, .. }) => {
                write!(f, "{name}, by {index} and {count}")
            }
            None => f.write_str("no launcher"),
        }
    }
}

impl Launcher {
    fn text(&self, name: &str, variables: Variables<'_>) -> Result<String, Diagnostic> {
        variables(name).ok_or_else(|| self.refuse(format!("`{name}` is not set")))
    }

    fn number(&self, name: &str, variables: Variables<'_>) -> Result<usize, Diagnostic> {
        let text = self.text(name, variables)?;
        let number = text.trim().parse::<u32>().map(|number| number as usize);
        number.map_err(|_| {
            self.refuse(format!("`{name}` is {:?}, not a whole number", words::clipped(&text)))
        })
    }

    fn refuse(&self, cause: String) -> Diagnostic {
        let Self { name, index, count, .. } = self;
        Code::UnknownRank.error(format!("cannot tell this process's rank: {cause}")).help(format!(
            "{name} sets `{index}` and `{count}`; set both, or neither for a process that runs alone"
        ))
    }
}

/// A batch script has `SLURM_LOCALID` too, but is no task of a step.
fn is_in_step(variables: Variables<'_>) -> bool {
    match variables("SLURM_STEP_ID").or_else(|| variables("SLURM_STEPID")) {
        Some(step) => step.parse().is_ok_and(|step: u32| step < FIRST_SPECIAL_STEP),
        None => variables(SRUN.count).is_some(),
    }
}

/// Reads `8(x2),4`: eight tasks on each of two nodes, and four on the third.
fn tasks_on_this_node(variables: Variables<'_>) -> Result<usize, Diagnostic> {
    let list = SRUN.text(SRUN.count, variables)?;
    let run = |text: &str| -> Option<(usize, usize)> {
        let repeated = text.strip_suffix(')').and_then(|text| text.split_once("(x"));
        let (tasks, nodes) = repeated.unwrap_or((text, "1"));
        Some((tasks.parse::<u32>().ok()? as usize, nodes.parse().ok()?))
    };
    let refuse = |fault: &str| {
        SRUN.refuse(format!("`{}` is {:?}, {fault}", SRUN.count, words::clipped(&list)))
    };
    let runs: Option<Vec<_>> = list.split(',').map(run).collect();
    let runs = runs.ok_or_else(|| refuse("not a list such as `8(x2),4`"))?;
    if let [(tasks, _)] = runs[..] {
        return Ok(tasks);
    }
    let mut node = SRUN.number("SLURM_NODEID", variables)?;
    for (tasks, nodes) in runs {
        match node.checked_sub(nodes) {
            Some(later) => node = later,
            None => return Ok(tasks),
        }
    }
    Err(refuse("which ends before `SLURM_NODEID`"))
}
