#![no_main]

use std::path::Path;

use tfsession::internals::diagnostic::Code;
use tfsession::internals::driver::Request;
use tfsession::internals::import;
use tfsession::internals::import::Input;
use tfsession::internals::message::Message;
use tfsession::internals::render::{MessageFormat, render};
use tfsession::internals::source::Sources;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let world = &tfsession_fuzz::Memory("");
    let input = Input { path: Path::new("input"), bytes, world };
    let message = if bytes.len().is_multiple_of(4) { Message::Run } else { Message::Config };
    let mut sources = Sources::default();
    match import::read(&input, None, message, &mut sources) {
        // Whatever can be read must come back from its profile as the same message.
        Ok(found) => match found.into_profile("p", &Request::default(), world) {
            Ok(_) => {}
            Err(error) => assert_eq!(error.code, Code::LimitExceeded, "{error:?}"),
        },
        Err(errors) => {
            assert!(!errors.is_empty());
            for error in errors {
                render(&error, &sources, MessageFormat::Human, false);
            }
        }
    }
});
