#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    tfsession_fuzz::formatting_keeps_the_meaning(text);
});
