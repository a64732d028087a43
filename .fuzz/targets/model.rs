#![no_main]

use std::io::Write;
use std::sync::Arc;

use tfsession::internals::driver::{Project, Request};
use tfsession::internals::open_model;
use tfsession::internals::saved_model::description::Description;

const PROFILE: &str = "[profile.p]\nrun.debug_options.debug_tensor_watch_opts = [\n\
                       { node_name = 'x', debug_ops = ['DebugIdentity'], debug_urls = ['file://d'] }]";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let Ok(model) = open_model(file.path()) else { return };
    model.meta_graphs.iter().for_each(|graph| _ = Description::new(graph));
    let request = Request { model: model.select(&[]).ok().map(Arc::new), ..Request::default() };
    let world = &tfsession_fuzz::Memory(PROFILE);
    Project::load(world, &[tfsession_fuzz::SOURCE.into()]).compile(world, &request, |_, _| Ok(()));
});
