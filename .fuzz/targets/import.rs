#![no_main]

use std::path::Path;

use tfsession::internals::diagnostic::Code;
use tfsession::internals::driver::Request;
use tfsession::internals::import;
use tfsession::internals::import::{Input, InputForm};
use tfsession::internals::message::Message;
use tfsession::internals::render::{MessageFormat, render};
use tfsession::internals::source::Sources;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let world = &tfsession_fuzz::Memory("");
    let input = Input { path: Path::new("input"), bytes, world };
    let message = if bytes.len().is_multiple_of(8) { Message::Run } else { Message::Config };
    // The content leads to only one or two readers, so each is also named.
    let named = InputForm::TABLE.map(|(form, ..)| form);
    for form in named.map(Some).into_iter().chain([None]) {
        read(&input, form, message);
    }
});

fn read(input: &Input<'_>, form: Option<InputForm>, message: Message) {
    let mut sources = Sources::default();
    let result = import::read(input, form, message, &mut sources);
    for diagnostic in result.as_ref().map_or_else(|errors| errors, |found| &found.warnings) {
        render(diagnostic, &sources, MessageFormat::Human, false);
    }
    match result {
        // Whatever can be read must come back from its profile as the same message.
        Ok(found) => match found.into_profile("p", &Request::default(), input.world) {
            Ok(_) => {}
            // A script's own arithmetic may have no result.
            Err(error) => assert!(
                [Code::LimitExceeded, Code::DivisionByZero, Code::Overflow, Code::OutOfRange]
                    .contains(&error.code),
                "{error:?}"
            ),
        },
        Err(errors) => assert!(errors.iter().any(|it| it.is_error())),
    }
}
