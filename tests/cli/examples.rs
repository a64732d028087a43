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
    let case = Case::empty().env("SLURM_LOCALID", "2");
    snapshot!(
        runs.map(|(example, profile, machine)| format!(
            "{example} -p {profile} on {machine}\n  {}\n",
            show(&case, example, profile, machine)
        ))
        .concat()
    );
}

#[test]
fn a_rank_with_no_gpu_left_is_refused() {
    let output = Case::empty()
        .env("SLURM_LOCALID", "4")
        .command("check --machine node.toml")
        .arg(repository("examples/ranks.tfsession"))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("more ranks on this node than GPUs"));
}
