//! Each folder of `src/` imports only those below it, and only the outer ones touch the outside.

use std::fs;

use crate::support::repository;

/// Lowest first.
const LAYERS: [&str; 8] =
    ["base", "tensorflow", "machine", "language", "compiler", "tools", "system", "lsp"];

/// The path and text of each file in a layer, without its tests.
fn files_of(layer: &str) -> Vec<(String, String)> {
    let paths =
        ignore::Walk::new(repository("src").join(layer)).map(|entry| entry.unwrap().into_path());
    let sources = paths.filter(|path| {
        path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs")
    });
    let read = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        (
            path.display().to_string(),
            text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned(),
        )
    };
    let files: Vec<_> = sources.map(read).collect();
    assert!(!files.is_empty(), "{layer}");
    files
}

#[test]
fn a_layer_imports_only_itself_and_those_below() {
    for (level, layer) in LAYERS.iter().enumerate() {
        for (path, text) in files_of(layer) {
            for import in text.split("crate::").skip(1) {
                let module = import.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(LAYERS[..=level].contains(&module), "{path} imports `crate::{module}`");
            }
            assert!(!text.contains("super::super") && !text.contains("clap::"), "{path}");
        }
    }
}

#[test]
fn only_the_outer_layers_touch_files_the_environment_or_processes() {
    let outside = [
        "std::fs",
        "fs::",
        "std::env",
        "std::process",
        ".exists()",
        ".is_dir()",
        ".is_file()",
        "stdout",
        "stderr",
    ];
    for layer in LAYERS.iter().take_while(|layer| **layer != "system") {
        for (path, text) in files_of(layer) {
            assert_eq!(outside.iter().find(|name| text.contains(**name)), None, "{path}");
        }
    }
}
