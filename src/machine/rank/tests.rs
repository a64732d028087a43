use super::*;
use crate::base::Bytes;
use crate::machine::{Access, Capability, Gpu};

const FOUR: &str = "OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=4";
const STEP: &str = "SLURM_LOCALID=1 SLURM_STEP_ID=0 SLURM_STEP_TASKS_PER_NODE=4";

fn variables(text: &str) -> impl Fn(&str) -> Option<String> {
    move |name| {
        text.split(' ').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()))
    }
}

fn place(text: &str) -> Result<(usize, usize), String> {
    Rank::read(&variables(text)).map(|it| (it.index, it.count)).map_err(|it| it.message.clone())
}

fn cores(text: &str, binding: Binding) -> String {
    let variables = &variables(text);
    cores::share(&Rank::read(variables).unwrap(), &binding, variables).part.to_string()
}

fn gpus(text: &str, count: usize) -> Result<Part, &'static str> {
    let gpu = |index| Gpu {
        index,
        name: String::new(),
        uuid: None,
        pci: None,
        memory: Bytes(1),
        free: None,
        compute: Capability { major: 8, minor: 0 },
        utilization: None,
        numa_node: None,
        multiprocessors: None,
        access: Access::Open,
    };
    let (all, variables) = (Vec::from_iter((0..count).map(gpu)), &variables(text));
    let share = gpus::share(&Rank::read(variables).unwrap(), &Vec::from_iter(&all), variables);
    share.map(|it| it.part).map_err(|it| it.code.name())
}

#[test]
fn the_innermost_launcher_gives_the_place() {
    for (text, expected) in [
        ("", (0, 1)),
        ("SLURM_LOCALID=0 SLURM_TASKS_PER_NODE=8", (0, 1)),
        ("SLURM_LOCALID=0 SLURM_STEP_ID=4294967290 SLURM_STEP_TASKS_PER_NODE=8", (0, 1)),
        (STEP, (1, 4)),
        ("SLURM_LOCALID=2 SLURM_STEP_TASKS_PER_NODE=6(x3),3,5 SLURM_NODEID=3", (2, 3)),
        (&format!("{STEP} MPI_LOCALRANKID=2 MPI_LOCALNRANKS=3"), (2, 3)),
        (&format!("{FOUR} HOROVOD_LOCAL_RANK=0 HOROVOD_LOCAL_SIZE=2"), (0, 2)),
        (&format!("{FOUR} LOCAL_RANK=6 LOCAL_WORLD_SIZE=7"), (6, 7)),
        (&format!("{FOUR} LOCAL_WORLD_SIZE=7"), (1, 4)),
    ] {
        assert_eq!(place(text), Ok(expected), "{text}");
    }
}

#[test]
fn an_unclear_place_names_the_variable_at_fault() {
    for (text, name) in [
        ("LOCAL_RANK=0", "LOCAL_WORLD_SIZE"),
        ("MPI_LOCALNRANKS=2", "MPI_LOCALRANKID"),
        ("LOCAL_RANK=-1 LOCAL_WORLD_SIZE=2", "LOCAL_RANK"),
        ("LOCAL_RANK=0 LOCAL_WORLD_SIZE=0", "LOCAL_WORLD_SIZE"),
        ("SLURM_LOCALID=0 SLURM_STEP_TASKS_PER_NODE=2(x", "SLURM_STEP_TASKS_PER_NODE"),
        ("SLURM_LOCALID=0 SLURM_STEP_TASKS_PER_NODE=2,1", "SLURM_NODEID"),
        ("SLURM_LOCALID=0 SLURM_STEP_TASKS_PER_NODE=2,1 SLURM_NODEID=2", "SLURM_NODEID"),
    ] {
        assert!(place(text).unwrap_err().contains(name), "{text}");
    }
}

#[test]
fn cores_are_divided_once() {
    let on = |cores| Binding { cpus: 2 * cores, cores, pool: 96, ..Binding::default() };
    let bound = &format!("{FOUR} OMPI_MCA_orte_bound_at_launch=1");
    assert_eq!(cores(FOUR, on(48)), "12");
    assert_eq!(cores(bound, on(12)), "12");
    assert_eq!(cores(bound, on(24)), "12");
    assert_eq!(cores(bound, Binding { beside: 3, ..on(24) }), "6");
    assert_eq!(cores(FOUR, on(8)), "2");
    assert_eq!(cores(FOUR, Binding { apart: 1, ..on(12) }), "12");
    assert_eq!(cores(bound, Binding { quota: Some(16), ..on(12) }), "4");
    assert_eq!(cores(FOUR, on(2)), "1");
    for (masks, expected) in [("0x0F,0xF0", "2"), ("0xF", "1"), ("0xF,0xF0,0xF00,0xF000", "4")] {
        assert_eq!(cores(&format!("{STEP} SLURM_CPU_BIND_LIST={masks}"), on(4)), expected);
    }
}

#[test]
fn gpus_are_divided_unless_the_scheduler_has() {
    let some = |gpus: &[usize]| Ok(Part::Gpus(gpus.to_vec()));
    assert_eq!(gpus(FOUR, 9), some(&[2, 3]));
    assert_eq!(gpus(FOUR, 0), some(&[]));
    assert_eq!(gpus(&format!("{FOUR} SLURM_GPUS_PER_TASK=1"), 1), Err("unknown-share"));
    for (more, seen, expected) in [
        ("SLURM_GPUS_PER_TASK=a100:4", 4, some(&[0, 1, 2, 3])),
        ("SLURM_GPUS_PER_TASK=1", 4, some(&[1])),
        ("SLURM_GPUS_PER_TASK=1 SLURM_GPU_BIND=none", 4, some(&[1])),
        ("SLURM_TRES_PER_TASK=cpu=8,gres/gpu=2", 2, some(&[0, 1])),
        ("SLURM_TRES_PER_TASK=cpu=8", 4, some(&[1])),
        ("SLURM_TRES_BIND=gres/gpu:verbose,per_task:1", 1, some(&[0])),
        ("SLURM_GPU_BIND=map_gpu:3,2,1,0", 1, some(&[0])),
        ("SLURM_GPUS_ON_NODE=8", 2, some(&[0, 1])),
        ("SLURM_GPUS_ON_NODE=8", 4, Err("unknown-share")),
        ("SLURM_GPU_BIND=map_gpu:0,1", 1, Err("unknown-share")),
        ("SLURM_GPU_BIND=closest", 4, Err("unknown-share")),
        ("", 3, Err("unknown-share")),
    ] {
        assert_eq!(gpus(&format!("{STEP} {more}"), seen), expected, "{more}");
    }
}
