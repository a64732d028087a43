use super::verdicts;

/// `DUMPS` stands for a sound op and URL.
fn watches(table: &str) {
    verdicts(
        "laptop",
        &table.replace("DUMPS", r#"debug_ops = ["DebugIdentity"], debug_urls = ["file://./d"]"#),
    );
}

#[test]
fn a_watch_needs_a_tensor_of_its_own() {
    watches(
        r#"
        WATCHES = [{ node_name = "a", DUMPS }, { node_name = "a", output_slot = 1, DUMPS }] => clean
        WATCHES = [{ node_name = "a", DUMPS }, { node_name = "*", output_slot = -1, DUMPS }] => clean
        WATCHES = [{ node_name = "a", DUMPS }, { node_name = "a", DUMPS }] => 1:warning:watch-ignored
        WATCHES = [{ node_name = "*", output_slot = -1, DUMPS }] => 1:warning:watch-ignored
        WATCHES = [{ node_name = "*", DUMPS }] => 1:error:invalid-watch-slot
        WATCHES = [{ node_name = "dense/*", DUMPS }] => 1:warning:watch-ignored
        WATCHES = [{ node_name = "a", debug_ops = ["Mine"], debug_urls = ["d"] }] => 1:warning:unknown-debug-op 1:warning:invalid-debug-url
        WATCHES = [{ DUMPS }] => 1:warning:watch-ignored
        WATCHES = [{ node_name = "a", output_slot = -1, debug_ops = ["("] }] => 1:warning:watch-ignored
        WATCHES = [{ node_name = "a:0", debug_ops = ["("], debug_urls = ["http://localhost"] }] => 1:warning:watch-ignored
        consumer = "serving" & WATCHES = [{ node_name = "*", DUMPS }] => 2:warning:ignored-by-consumer
    "#,
    );
}

#[test]
fn ops() {
    for (op, strict, tolerated) in [
        ("DebugIdentity()", "clean", "clean"),
        (
            "DebugIdentityV3(gated_grpc=T; io_index=1;)",
            "1:warning:debug-op-too-new",
            "1:warning:debug-op-too-new",
        ),
        ("DebugIdentity(", "1:error:malformed-debug-op", "1:error:malformed-debug-op"),
        ("(a=1)", "1:error:malformed-debug-op", "1:error:malformed-debug-op"),
        ("Mine(a=1;a=2)", "1:error:malformed-debug-op", "1:error:malformed-debug-op"),
        (
            "DebugIdentity(gated_grpc=maybe)",
            "1:error:malformed-debug-op",
            "1:error:malformed-debug-op",
        ),
        (
            "DebugIdentity(lower_bound=1)",
            "1:error:invalid-debug-attribute",
            "1:warning:invalid-debug-attribute",
        ),
        ("DebugIdentityV2", "1:warning:unknown-debug-op", "1:warning:unknown-debug-op"),
    ] {
        for (tolerate, expected) in [(false, strict), (true, tolerated)] {
            watches(&format!(
                r#"WATCHES = [{{ node_name = "a", debug_ops = ["{op}"], debug_urls = ["file://./d"], tolerate_debug_op_creation_failures = {tolerate} }}] => {expected}"#
            ));
        }
    }
}

#[test]
fn urls() {
    for (url, expected) in [
        ("FILE://./d", "clean"),
        ("http://localhost", "1:error:invalid-debug-url"),
        ("file://a;b", "1:error:invalid-debug-url"),
        ("grpc://localhost:6064", "1:warning:debug-url-needs-listener"),
    ] {
        watches(&format!(
            r#"WATCHES = [{{ node_name = "a", debug_ops = ["DebugIdentity"], debug_urls = ["{url}"] }}] => {expected}"#
        ));
    }
}
