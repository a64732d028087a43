//! A client is sent only what it says that it understands.

use serde_json::json;

use super::{Client, whole};
use crate::support::{Case, SOURCE};

const ON_A_MACHINE: &str =
    "[profile.p]\nmachines = 'm.toml'\nintra_op_parallelism_threads = cpu.count";

#[test]
fn hints_are_refreshed_when_a_machine_file_changes() {
    let mut client = Client::start(Case::empty().file("m.toml", "cpu.count = 2"));
    client.open(SOURCE, ON_A_MACHINE);
    client.until_codes(SOURCE, &[]);
    assert_eq!(client.refreshes, 0);
    client.case.write("m.toml", "cpu.count = 5");
    while client.refreshes == 0 {
        client.receive();
    }
    let hints = client.request("textDocument/inlayHint", whole(&client));
    assert_eq!(hints["result"][0]["label"], "= 5");
}

#[test]
fn a_plain_client_is_never_asked_to_refresh() {
    let case = Case::empty().file("m.toml", "cpu.count = 2");
    let mut client = Client::with_capabilities(case, json!({}));
    client.open(SOURCE, ON_A_MACHINE);
    client.until_codes(SOURCE, &[]);
    client.case.write("m.toml", "cpu.count = 0");
    client.until_codes("m.toml", &["invalid-machine"]);
    client.request("textDocument/inlayHint", whole(&client));
    assert_eq!(client.refreshes, 0);
}

#[test]
fn a_plain_client_gets_the_plain_forms() {
    let mut client = Client::with_capabilities(Case::empty(), json!({}));
    assert_eq!(
        [&client.offered["renameProvider"], &client.offered["codeActionProvider"]],
        [true, false]
    );
    let source = "[profile.p]\nallow_soft_|placement = 1 < 2\nlog_device_placment = true";
    let hover = client.ask("hover", SOURCE, source, json!({}))["result"]["contents"].take();
    assert_eq!(hover["kind"], "plaintext");
    assert!(hover["value"].as_str().unwrap().starts_with("= true in `p`"), "{hover}");
    assert!(client.until_codes(SOURCE, &["unknown-key"])[0].get("relatedInformation").is_none());
    assert_eq!(client.request("textDocument/codeAction", whole(&client))["result"], json!([]));
    let symbols = client.request("textDocument/documentSymbol", whole(&client))["result"].take();
    assert_eq!(symbols[1]["containerName"], "p");
    assert_eq!(symbols[1]["location"]["uri"], client.uri(SOURCE));
    let words = client.ask("completion", SOURCE, "[profile.p]\ngrowth|", json!({}));
    assert!(words["result"]["items"][0]["documentation"].is_string());
}

#[test]
fn a_request_for_other_kinds_of_action_gets_no_quick_fix() {
    let mut client = Client::start(Case::empty());
    client.open(SOURCE, "[profile.p]\nlog_device_placment = true");
    for (kind, count) in [("quickfix", 1), ("refactor", 0)] {
        let mut params = whole(&client);
        params["context"]["only"] = json!([kind]);
        let actions = client.request("textDocument/codeAction", params);
        assert_eq!(actions["result"].as_array().unwrap().len(), count);
    }
}
