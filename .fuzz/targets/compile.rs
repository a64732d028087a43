#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    tfsession_fuzz::compiles_or_says_why(text);
    tfsession_fuzz::an_editor_gets_answers(text, text.find('\t').unwrap_or(text.len()));
    tfsession_fuzz::a_machine_file_reads_back(text);
});
