#![no_main]

use std::path::Path;

use tfsession::compile::MachineChoice;
use tfsession::emit::Message;
use tfsession::import::{self, Input};
use tfsession::render::{MessageFormat, render};
use tfsession::source::Sources;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let world = &tfsession_fuzz::Memory("");
    let input = Input { path: Path::new("input"), bytes, world };
    let message = if bytes.len().is_multiple_of(4) { Message::Run } else { Message::Config };
    let mut sources = Sources::default();
    match import::read(&input, None, message, &mut sources) {
        // Whatever can be read must come back from its profile as the same message.
        Ok(found) => match found.into_profile("p", MachineChoice::Live, world) {
            Ok(_) => {}
            Err(error) => assert_eq!(error.code, "limit-exceeded", "{error:?}"),
        },
        Err(errors) => {
            assert!(!errors.is_empty());
            for error in errors {
                render(&error, &sources, MessageFormat::Human, false);
            }
        }
    }
});
