#![no_main]

use std::io::Write;
use std::sync::Arc;

use tfsession::internals::driver;
use tfsession::internals::driver::Request;
use tfsession::internals::saved_model::SavedModel;
use tfsession::internals::saved_model::description::Description;

const PROFILE: &str = "[profile.p]\nrun.debug_options.debug_tensor_watch_opts = [\n\
                       { node_name = 'x', debug_ops = ['DebugIdentity'], debug_urls = ['file://d'] }]";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let Ok(model) = SavedModel::open(file.path()) else { return };
    model.meta_graphs.iter().for_each(|graph| _ = Description::new(graph));
    let request = Request { model: model.select(&[]).ok().map(Arc::new), ..Request::default() };
    driver::compile(&tfsession_fuzz::Memory(PROFILE), tfsession_fuzz::SOURCE.as_ref(), &request);
});
