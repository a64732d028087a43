//! Turns `proto/` into Rust, so that nothing is parsed or decoded when the program starts.

#[path = "build/annotations.rs"]
mod annotations;
#[path = "build/tables.rs"]
mod tables;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost_reflect::prost::Message;
use prost_reflect::prost_types::FileDescriptorSet;
use protox::Compiler;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let schema = compile(&["config.proto", "run.proto"])?;
    fs::write(out.join("schema.rs"), tables::generate(&schema.descriptor_pool()))?;
    fs::write(out.join("schema.pb"), bare_descriptors(&schema).encode_to_vec())?;

    prost_build::Config::new()
        .btree_map(["."])
        // A large graph has millions of attributes, and few of them name a function.
        .boxed(".saved_model.AttrValue.list")
        .boxed(".saved_model.AttrValue.func")
        .compile_fds(
            compile(&["saved_model.proto", "recorded.proto", "trial.proto"])?.file_descriptor_set(),
        )?;

    // At a fixed address, the loader need not patch 15,000 pointers, a sixth of a small command's time.
    if env::var("TARGET")?.ends_with("-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    Ok(())
}

fn compile(files: &[&str]) -> Result<Compiler, protox::Error> {
    let mut compiler = Compiler::new(["proto"])?;
    compiler.include_source_info(true).include_imports(true).open_files(files)?;
    Ok(compiler)
}

/// TensorFlow's types alone: our annotations, and what declares them, would only slow decoding.
fn bare_descriptors(compiler: &Compiler) -> FileDescriptorSet {
    let mut set = compiler.file_descriptor_set();
    set.file.retain(|file| !annotations::is_declared_in(file.name()));
    for file in &mut set.file {
        file.dependency.retain(|name| !annotations::is_declared_in(name));
        file.source_code_info = None;
    }
    set
}
