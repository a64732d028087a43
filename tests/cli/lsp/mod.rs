//! The language server, through its protocol.

mod capabilities;
pub mod client;

use client::Client;
use serde_json::{Value, json};

use crate::support::{Case, SOURCE};

const LIBRARY: &str = "[vars]\nworkers = 2\n[profile.base]\nabstract = true\n";
const IMPORTER: &str = "import = 'lib.tfsession'\n[profile.p]\nextends = ['base']\nintra_op_parallelism_threads = vars.workers\n";

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

fn whole(client: &Client) -> Value {
    let range =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 999, "character": 0 } });
    json!({ "textDocument": { "uri": client.uri(SOURCE) }, "range": range, "context": { "diagnostics": [] }, "options": { "tabSize": 8, "insertSpaces": false } })
}

#[test]
fn diagnostics_follow_edits_past_syntax_errors_and_carry_fixes() {
    let mut client = Client::start(Case::empty());
    client.open(SOURCE, "[profile.p]\nplacement_period = = 1\nexperimental.session_metadata = { name = '😀', versionn = 1 }");
    let found = client.until_codes(SOURCE, &["syntax", "unknown-key"]);
    assert_eq!(found[1]["range"], range(2, 47, 55));

    let actions = client.request("textDocument/codeAction", whole(&client));
    assert_eq!(
        actions["result"][0]["edit"]["changes"][client.uri(SOURCE)],
        json!([{ "range": range(2, 47, 55), "newText": "version" }])
    );
    client.change(SOURCE, json!({ "range": range(2, 45, 999), "text": "}" }));
    client.until_codes(SOURCE, &["syntax"]);
    client.change(SOURCE, json!({ "text": "[profile.p]" }));
    client.until_codes(SOURCE, &[]);
}

#[test]
fn an_unsaved_edit_reaches_an_importer_that_is_not_open() {
    let mut client =
        Client::start(Case::empty().file("lib.tfsession", LIBRARY).file(SOURCE, IMPORTER));
    client.open("lib.tfsession", LIBRARY);
    client.until_codes("lib.tfsession", &[]);
    client.change("lib.tfsession", json!({ "text": LIBRARY.replace("base", "renamed") }));
    client.until_codes(SOURCE, &["unknown-profile"]);
    client.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": client.uri("lib.tfsession") } }),
    );
    client.until_codes(SOURCE, &[]);
}

#[test]
fn a_change_on_disk_is_noticed_without_being_announced() {
    let mut client = Client::start(Case::empty());
    client.open(SOURCE, IMPORTER);
    client.until_codes(SOURCE, &["unreadable-file"]);
    client.case.write("lib.tfsession", LIBRARY);
    client.until_codes(SOURCE, &[]);
}

#[test]
fn completion_understands_half_typed_text() {
    let mut client = Client::start(Case::empty().file("lib.tfsession", LIBRARY));
    for (marked, first) in [
        ("growth|", "gpu_options.allow_growth"),
        ("environment.TF_GPU_AL|", "TF_GPU_ALLOCATOR"),
        ("environment.TF_GPU_THREAD_MODE = \"gpu_p|", "gpu_private"),
        ("gpu_options.allow_g|", "allow_growth"),
        ("trace_l|\nallow_soft_placement = true", "run.trace_level"),
        ("ext|", "extends"),
        ("[profile.p.graph_options.rew|", "rewrite_options"),
        ("[profile.p.run]\ntime|", "timeout_in_ms"),
        ("session_inter_op_thread_pool = [\n  { num_threads = 1 },\n  { glo|", "global_name"),
        ("gpu_options = { allow_growth = true, visi| }", "visible_device_list"),
        ("run.trace_level = |", "NO_TRACE"),
        ("run.trace_level = if true then full|", "FULL_TRACE"),
        ("extends = \"|", "base"),
        ("extends = ['b|']", "base"),
        ("extends = |", "\"base\""),
        ("allow = [\"computed-|\"]", "computed-zero"),
        ("consumer = \"ea|\"", "eager"),
        ("placement_period = max(1, vars.|", "workers"),
        ("placement_period = work|", "vars.workers"),
        ("placement_period = cpu.|", "count"),
        ("devices = gpus.|", "where"),
        ("devices = (\n  gpus # all\n  .where(true).ex|\n)", "exactly"),
        ("devices = gpus.where(name ~ '😀' and mem|", "memory"),
        ("gpu_memory = fr|", "free"),
        ("[profile.p if host.me|]", "memory"),
        ("[profile.|", "base"),
    ] {
        let reply = client.ask(
            "completion",
            SOURCE,
            &format!("import = 'lib.tfsession'\n[profile.p]\n{marked}"),
            json!({}),
        );
        assert_eq!(reply["result"]["items"][0]["label"], first, "{marked}");
    }
    let reply = client.ask("completion", SOURCE, "[profile.p]\n  growth|", json!({}));
    assert_eq!(reply["result"]["items"][0]["textEdit"]["range"], range(1, 2, 8));
    assert_eq!(
        client.ask("completion", SOURCE, "[profile.p]\n# gro|", json!({}))["result"]["items"],
        json!([])
    );
}

#[test]
fn hover_describes_an_environment_variable() {
    let source = "[profile.p]\nenvironment.TF_FORCE_GPU_AL|LOW_GROWTH = true";
    let reply = Client::start(Case::empty()).ask("hover", SOURCE, source, json!({}));
    let text = reply["result"]["contents"]["value"].as_str().unwrap();
    assert!(text.contains("It overrides `gpu_options.allow_growth`. It takes `true`"), "{text}");
}

#[test]
fn hover_gives_the_documentation_and_the_value_s_origin() {
    let mut client = Client::start(Case::empty());
    let source = "[vars]\nshare = 2\n[profile.a]\nintra_op_parallelism_threads = 1\n[profile.p]\nextends = 'a'\nmachines = 'laptop.toml'\n\
                  intra_op_parallelism_threads = max(1, cpu.cores // vars.share)\nrun.trace_level = SOFTWARE_TRACE";
    let hovers = ["_threads = max", "ax(1", "ores", "hare)", "WARE"].map(|word| {
        let reply =
            client.ask("hover", SOURCE, &source.replace(word, &format!("|{word}")), json!({}));
        format!("──── at `{word}`\n{}\n", reply["result"]["contents"]["value"].as_str().unwrap())
    });
    snapshot!(format!("{source}\n{}", hovers.concat()));
}

#[test]
fn inlay_hints_show_values_on_the_profile_s_machines() {
    let mut client = Client::start(Case::empty());
    client.open(
        SOURCE,
        "[vars]\nhalf = cpu.cores // 2\n[profile.p]\nmachines = ['laptop.toml', 'pod.toml']\nintra_op_parallelism_threads = vars.half\n\
         allow_soft_placement = true\n[profile.q]\nmachines = 'workstation.toml'\ndevices = gpus.sort(-free).take(1)\n[profile.q if devices.count > 1]",
    );
    let reply = client.request("textDocument/inlayHint", whole(&client));
    let hints: Vec<_> = reply["result"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hint| format!("{} {}", hint["position"]["line"], hint["label"].as_str().unwrap()))
        .collect();
    assert_eq!(
        hints,
        [
            "1 = 3 on laptop, 1 on pod",
            "4 = 3 on laptop, 1 on pod",
            "8 = GPU 1, NVIDIA RTX A6000",
            "9 = false"
        ]
    );
}

#[test]
fn navigation_and_rename_cross_files() {
    let mut client =
        Client::start(Case::empty().file("lib.tfsession", LIBRARY).file(SOURCE, IMPORTER));
    let (library, importer) = (client.uri("lib.tfsession"), client.uri(SOURCE));
    let renamed = client.ask(
        "rename",
        "lib.tfsession",
        &LIBRARY.replace("base", "ba|se"),
        json!({ "newName": "common" }),
    );
    assert_eq!(
        renamed["result"]["changes"],
        json!({ &library: [{ "range": range(2, 9, 13), "newText": "common" }], &importer: [{ "range": range(2, 12, 16), "newText": "common" }] })
    );
    for refused in ["P", "two words"] {
        assert!(
            client.ask(
                "rename",
                "lib.tfsession",
                &LIBRARY.replace("base", "ba|se"),
                json!({ "newName": refused })
            )["error"]
                .is_object()
        );
    }
    let at_variable = IMPORTER.replace("workers", "work|ers");
    assert_eq!(
        client.ask("definition", SOURCE, &at_variable, json!({}))["result"],
        json!([{ "uri": library, "range": range(1, 0, 7) }])
    );
    let references = client.ask(
        "references",
        SOURCE,
        &at_variable,
        json!({ "context": { "includeDeclaration": false } }),
    );
    assert_eq!(references["result"], json!([{ "uri": importer, "range": range(3, 36, 43) }]));
}

#[test]
fn a_file_that_is_not_open_is_answered_for_and_gets_no_diagnostics() {
    let source = format!("{IMPORTER}placement_period = 1");
    let mut client =
        Client::start(Case::empty().file("lib.tfsession", LIBRARY).file(SOURCE, source));
    let hints = client.request("textDocument/inlayHint", whole(&client));
    assert_eq!(hints["result"][0]["label"], "= 2");
    let at = json!({ "textDocument": { "uri": client.uri(SOURCE) }, "position": { "line": 2, "character": 13 } });
    let found = client.request("textDocument/definition", at);
    assert_eq!(found["result"][0]["uri"], client.uri("lib.tfsession"));
    let absent = json!({ "textDocument": { "uri": client.uri("absent.tfsession") } });
    assert_eq!(client.request("textDocument/documentSymbol", absent)["error"]["code"], -32602);
    client.open("other.tfsession", "");
    assert_eq!(client.settled(&["other.tfsession".to_owned()]).len(), 1);
}

#[test]
fn renaming_a_profile_reaches_beside() {
    let mut client = Client::start(Case::empty());
    let source = "[profile.a|]\n[profile.b]\nbeside = 'a'";
    let renamed = client.ask("rename", SOURCE, source, json!({ "newName": "c" }));
    assert_eq!(renamed["result"]["changes"][client.uri(SOURCE)][1]["range"], range(2, 10, 11));
}

#[test]
fn symbols_and_formatting() {
    let mut client = Client::start(Case::empty());
    client.open(SOURCE, "[profile.p]\nvars.n=1\n[profile.p.run if true]");
    let symbols = client.request("textDocument/documentSymbol", whole(&client))["result"].take();
    assert_eq!(
        [
            &symbols[0]["name"],
            &symbols[0]["children"][0]["name"],
            &symbols[1]["name"],
            &symbols[1]["detail"]
        ],
        ["p", "vars.n", "p.run", "if true"]
    );
    let edits = client.request("textDocument/formatting", whole(&client));
    assert_eq!(
        edits["result"][0]["newText"],
        "[profile.p]\nvars.n = 1\n\n[profile.p.run if true]\n"
    );
}

#[test]
fn the_server_answers_after_any_header() {
    let body = r#"{"jsonrpc":"2.0","id":7,"method":"no/such"}"#;
    let endless = "x".repeat(4 << 20);
    // What comes before a good message, and how many refusals it earns.
    let starts: [(&[u8], usize); 9] = [
        (b"Content-Length: 99999999999999\r\n\r\n", 1),
        (b"Content-Length: 99999999999999999999999\r\n\r\n{}", 1),
        (b"Content-Length: -1\r\n\r\n{}", 1),
        (b"Content-Type: text\r\n\r\n{\"id\": 1}", 1),
        (b"X-Content-Length: 5\r\n\r\n", 1),
        (b"Content-Length: 2\r\n\r\n\xff\xfe", 1),
        (b"\xff\xfe: \xc3\r\n", 0),
        (b"\r\n\n", 0),
        (endless.as_bytes(), 0),
    ];
    for (start, refusals) in starts {
        for name in ["Content-Length: ", "content-LENGTH:"] {
            let good = format!("{name}{}\r\nContent-Type: any\r\n\r\n{body}", body.len());
            let run = Case::empty().stdin([start, good.as_bytes()].concat()).run("lsp");
            let counts = ["-32700", r#""id":7"#].map(|text| run.stdout.matches(text).count());
            assert_eq!(counts, [refusals, 1], "{}", start[..start.len().min(50)].escape_ascii());
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_header_line_is_not_kept() {
    use std::io::Write;
    let mut client = Client::start(Case::empty());
    let megabyte = vec![b'x'; 1 << 20];
    (0..128).for_each(|_| client.child.stdin.as_mut().unwrap().write_all(&megabyte).unwrap());
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.child.id())).unwrap();
    let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
    assert!(peak.parse::<u32>().unwrap() < 64 << 10, "{peak} KiB");
}

#[test]
fn malformed_requests_get_errors_and_the_server_lives_on() {
    let mut client = Client::start(Case::empty());
    client.send("{ not json");
    assert_eq!(client.reply()["error"]["code"], -32700);
    assert_eq!(
        client.request("textDocument/hover", json!({ "position": "here" }))["error"]["code"],
        -32602
    );
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
    client.notify("textDocument/didChange", json!(7));
    client.open(SOURCE, "é");
    let far = json!({ "textDocument": { "uri": client.uri(SOURCE) }, "position": { "line": u32::MAX, "character": u32::MAX } });
    assert!(client.request("textDocument/hover", far)["error"].is_null());

    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    client.notify("exit", Value::Null);
    assert!(client.child.wait().unwrap().success());
}
