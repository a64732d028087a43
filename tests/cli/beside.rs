//! Profiles whose sessions share a process.

use crate::support::{Case, case};

/// Profile `p` beside `a`.
fn pair(a: &str, p: &str) -> Case {
    case(&format!("[profile.a]\n{a}\n[profile.p]\nbeside = 'a'\n{p}\n")).on("workstation")
}

fn codes(case: &Case) -> Vec<String> {
    case.problems().iter().map(|it| it.split_once(':').unwrap().1.to_owned()).collect()
}

fn pool(size: u32) -> String {
    format!("session_inter_op_thread_pool = [{{ global_name = 'io', num_threads = {size} }}]")
}

#[test]
fn each_verdict_holds_in_both_orders() {
    let (threads, memory) = ("first-session-sets-threads", "first-session-sets-memory");
    let own_pool = "inter_op_parallelism_threads = 3\nuse_per_session_threads = true";
    let own_intra =
        "intra_op_parallelism_threads = 3\nenvironment.TF_OVERRIDE_GLOBAL_THREADPOOL = 1";
    let fraction = "devices = 1\ngpu_options.per_process_gpu_memory_fraction = 25%";
    for (a, b, expected) in [
        (&*pool(1), &*pool(2), "shared-pool-clash"),
        (&pool(0), &pool(2), "shared-pool-clash"),
        (&pool(2), &pool(2), ""),
        (&pool(0), &format!("{}\ninter_op_parallelism_threads = 2", pool(0)), threads),
        ("intra_op_parallelism_threads = 2", "intra_op_parallelism_threads = 3", threads),
        ("intra_op_parallelism_threads = 2", "", threads),
        ("intra_op_parallelism_threads = cpu.visible", "", ""),
        ("intra_op_parallelism_threads = 2", own_intra, ""),
        ("intra_op_parallelism_threads = 2", "consumer = 'remote'", ""),
        ("environment.TF_NUM_INTRAOP_THREADS = 2", "", ""),
        ("inter_op_parallelism_threads = 2", own_pool, ""),
        ("inter_op_parallelism_threads = 2", "consumer = 'eager'", ""),
        ("inter_op_parallelism_threads = 2", "inter_op_parallelism_threads = -1", threads),
        ("inter_op_parallelism_threads = 1", "inter_op_parallelism_threads = -1", ""),
        ("devices = 1", "devices = 2", "gpu-mapping-clash"),
        ("devices = 1", "", "gpu-mapping-clash"),
        ("devices = 1", "gpu_options.visible_device_list = '1,2'", ""),
        ("devices = 1", "devices = 'cpu'", ""),
        ("devices = 0", "", ""),
        ("devices = 0\ngpu_memory = [512MiB, 512MiB]", "gpu_memory = 512MiB", "gpu-mapping-clash"),
        ("gpu_memory = 512MiB", "", memory),
        ("gpu_options.allow_growth = true", "", memory),
        ("devices = 1\ngpu_memory = 50%", fraction, memory),
        ("devices = 1\ngpu_memory = 25%", fraction, ""),
    ] {
        for (first, second) in [(a, b), (b, a)] {
            assert_eq!(codes(&pair(first, second)).concat(), expected, "{first} | {second}");
        }
    }
}

#[test]
fn a_finding_shows_both_profiles_once() {
    let a = format!("beside = 'p'\ndevices = 1\nintra_op_parallelism_threads = 2\n{}", pool(1));
    snapshot!(pair(&a, &pool(2)).transcript("check --machine workstation.toml"));
}

#[test]
fn the_process_has_every_profile_that_is_reached_and_no_descendant() {
    let source = format!(
        "[profile.a]\n{}\n[profile.b]\n{}\n[profile.c]\nbeside = 'a'\n\
         [profile.p]\nbeside = ['b', 'c']\n[profile.child]\nextends = 'p'\n",
        pool(1),
        pool(2)
    );
    assert_eq!(case(&source).problems(), ["4:shared-pool-clash"]);
    assert_eq!(case(&source).run("check -p child --machine laptop.toml --deny-warnings").status, 0);
}

#[test]
fn either_profile_can_allow_a_rule() {
    let allowing = format!("allow = 'shared-pool-clash'\n{}", pool(1));
    assert_eq!(
        [pair(&allowing, &pool(2)).problems(), pair(&pool(2), &allowing).problems()],
        [[""; 0]; 2]
    );
}

#[test]
fn a_neighbour_that_cannot_be_judged_is_an_error() {
    assert_eq!(pair("devices = 7", "").problems(), ["2:no-matching-device"]);
    assert_eq!(pair("alow_soft_placement = true", "").problems(), ["2:unknown-key"]);
    assert_eq!(pair("abstract = true", "").problems(), ["4:abstract-profile"]);
    assert_eq!(case("[profile.p]\nbeside = 'q'").problems(), ["2:unknown-profile"]);
}

#[test]
fn a_process_has_a_limit() {
    let chain = |last: usize| {
        let links = (1..last).map(|at| format!("[profile.n{at}]\nbeside = 'n{}'\n", at + 1));
        case(&format!("[profile.p]\nbeside = 'n1'\n{}[profile.n{last}]", String::from_iter(links)))
    };
    assert_eq!(
        [chain(64).problems().concat(), chain(65).problems().concat()],
        ["", "1:limit-exceeded"]
    );
}
