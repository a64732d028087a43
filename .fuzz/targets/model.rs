//! A model, and the two kinds of file that hold its inputs.

#![no_main]

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::Arc;

use tfsession::internals::driver::{Project, Request};
use tfsession::internals::measure::inputs::Inputs;
use tfsession::internals::measure::proto::Element;
use tfsession::internals::measure::signature::{self, Signature, Slot};
use tfsession::internals::open_model;
use tfsession::internals::saved_model::description::Description;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const PROFILE: &str = "[profile.p]\nrun.debug_options.debug_tensor_watch_opts = [\n\
                       { node_name = 'x', debug_ops = ['DebugIdentity'], debug_urls = ['file://d'] }]";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    as_model(bytes);
    as_inputs(bytes);
});

fn as_model(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let Ok(model) = open_model(file.path()) else { return };
    for graph in &model.meta_graphs {
        _ = (Description::new(graph), Signature::choose(graph, None));
    }
    let request = Request { model: model.select(&[]).ok().map(Arc::new), ..Request::default() };
    let world = &tfsession_fuzz::Memory(PROFILE);
    Project::load(world, &[tfsession_fuzz::SOURCE.into()]).compile(world, &request, |_, _| Ok(()));
}

fn as_inputs(bytes: &[u8]) {
    // A changed array fails the checksum of its archive, so the bytes also get one of their own.
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file("inputs.npy", stored).unwrap();
    archive.write_all(bytes).unwrap();
    let archive = archive.finish().unwrap().into_inner();

    let path = Path::new("inputs");
    for element in [Element::Float32, Element::Bfloat16, Element::Int8, Element::String] {
        // With a free length, a few bytes of a warm-up file could stand for 512 MiB.
        let warmup = Inputs::from_warmup(bytes, path, &taking(element, Some(vec![Some(2)])));
        let arrays = [bytes, &archive].map(|it| Inputs::from_npz(it, path, &taking(element, None)));
        let read = arrays.into_iter().flatten().chain(warmup.ok().flatten());
        // TensorFlow is handed these as they are.
        for tensor in read.flat_map(|inputs| inputs.requests).flat_map(|request| request.tensors) {
            assert!(tensor.shape.iter().all(|&length| length >= 0));
            let count = tensor.shape.iter().fold(1, |n: usize, &it| n.saturating_mul(it as usize));
            assert_eq!(tensor.content.len(), count * element.size());
            assert_eq!(tensor.strings.len(), if element == Element::String { count } else { 0 });
        }
    }
}

fn taking(element: Element, shape: Option<Vec<Option<i64>>>) -> Signature {
    let slot = Slot { key: "inputs".into(), tensor: "x:0".into(), element, shape, is_part: false };
    Signature { name: signature::DEFAULT.into(), inputs: vec![slot], outputs: Vec::new() }
}
