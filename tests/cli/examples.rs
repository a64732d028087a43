//! The files in `examples/` do what their comments say.

use crate::support::{Case, repository};

fn show(case: &Case, example: &str, profile: &str, machine: &str) -> String {
    let path = repository(&format!("examples/{example}.tfsession"));
    let arguments = format!(
        "show {} -p {profile} --machine {machine}.toml --deny-warnings",
        shlex::try_quote(path.to_str().unwrap()).unwrap()
    );
    format!(
        "{} | {}",
        case.run(&arguments).one_line(),
        case.run(&format!("{arguments} --run")).one_line()
    )
}

#[test]
fn all_are_formatted_and_compile() {
    for command in ["fmt --check", "check"] {
        let output = Case::empty().command(command).arg(repository("examples")).output().unwrap();
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn each_on_the_machines_that_it_is_meant_for() {
    let runs = [
        ("threads", "container", "pod"),
        ("threads", "container", "laptop"),
        ("threads", "laptop", "laptop"),
        ("serving", "serve", "workstation"),
        ("serving", "serve", "laptop"),
        ("ranks", "rank", "node"),
        ("ranks", "rank", "bound-task"),
        ("team/service", "production", "pod"),
        ("team/service", "trace", "workstation"),
        ("team/service", "debug", "laptop"),
    ];
    let shared = Case::empty().env("LOCAL_RANK", "2").env("LOCAL_WORLD_SIZE", "4");
    let bound = Case::empty()
        .env("SLURM_LOCALID", "2")
        .env("SLURM_STEP_TASKS_PER_NODE", "4")
        .env("SLURM_GPUS_PER_TASK", "1")
        .env("SLURM_CPU_BIND_LIST", "0xFFF,0xFFF000,0xFFF000000,0xFFF000000000");
    let case = |machine| if machine == "bound-task" { &bound } else { &shared };
    snapshot!(
        runs.map(|(example, profile, machine)| format!(
            "{example} -p {profile} on {machine}\n  {}\n",
            show(case(machine), example, profile, machine)
        ))
        .concat()
    );
}

#[test]
fn a_rank_with_no_gpu_left_is_refused() {
    let output = Case::empty()
        .env("MPI_LOCALRANKID", "4")
        .env("MPI_LOCALNRANKS", "5")
        .command("check --machine node.toml")
        .arg(repository("examples/ranks.tfsession"))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("more ranks than GPUs"));
}
