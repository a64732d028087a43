use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tfsession::internals::saved_model::description::Description;

use super::*;

fn refusal(case: &Case, path: &str) -> String {
    let run = case.run(&format!("model {path}"));
    assert_eq!((run.status, &*run.stdout), (1, ""), "{path}");
    run.stderr
}

#[test]
fn each_wrong_input_is_named() {
    let whole = encode(&[pinned_graph("")]);
    let mut damaged = whole.clone();
    damaged[whole.windows(6).position(|bytes| bytes == b"answer").unwrap()] = 0xff;
    let frozen = pinned_graph("").graph_def.unwrap().encode_to_vec();
    let text_form = b"saved_model_schema_version: 1\nmeta_graphs {\n}\n";
    let case = Case::empty();
    let files: &[(&str, &[u8])] = &[
        ("empty.pb", b""),
        ("cut.pb", &whole[..40]),
        ("damaged.pb", &damaged),
        ("config.pb", b"\x32\x02\x20\x01"),
        ("picture.pb", b"\x89PNG\r\n\x1a\n\0\0"),
        ("frozen.pb", &frozen),
        ("model.keras", b"PK\x03\x04\x14\0"),
        ("model.zip", b"PK\x03\x04\x14\0"),
        ("renamed.pb", b"\x89HDF\r\n\x1a\n\0"),
        ("model.tflite", b"\x1c\0\0\0TFL3"),
        ("model.onnx", b"\x08\x07\x12\x07pytorch"),
        ("pointer.pb", b"version https://git-lfs.github.com/spec/v1\n"),
        ("text.pb", text_form),
        ("notes.txt", b"hello\n"),
        ("text/saved_model.pbtxt", text_form),
        ("training/checkpoint", b""),
        ("exporting/7/variables/variables.index", b""),
        ("other/file", b""),
    ];
    let mut text = String::new();
    for (name, bytes) in files {
        case.write(name, bytes);
        let path = name.split('/').next().unwrap();
        text += &format!("──── tfsession model {path}\n{}", refusal(&case, path));
    }
    snapshot!(text + "──── tfsession model absent\n" + &refusal(&case, "absent"));
}

#[test]
fn a_file_cut_at_any_byte_says_so() {
    let whole = encode(&[pinned_function("/gpu:0"), pinned_graph("")]);
    let first_graph = encode(&[pinned_function("/gpu:0")]).len();
    let case = Case::empty();
    // Nothing shows a cut between two graphs: what is left is a whole model.
    for length in (2..whole.len()).filter(|&length| length != first_graph) {
        case.write("cut.pb", &whole[..length]);
        let error = tfsession::internals::open_model(&case.path("cut.pb")).err().unwrap();
        assert!(error.message.contains("is cut off"), "{length}: {}", error.message);
    }
}

#[test]
fn a_length_inside_a_whole_graph_that_runs_past_the_end_is_damage() {
    let case = Case::empty().file("m.pb", b"\x08\x01\x12\x04\x12\x7f\0\0");
    assert!(refusal(&case, "m.pb").contains("is damaged near byte 6"));
}

#[test]
fn deep_nesting_is_refused() {
    let wrap = |inner, _| {
        let composite = CompositeTensor { type_spec: None, components: vec![inner] };
        TensorInfo { encoding: Some(Encoding::CompositeTensor(composite)), ..Default::default() }
    };
    let mut meta = pinned_graph("");
    let deep = (0..60).fold(tensor("x:0", 1, &[]), wrap);
    meta.signature_def.get_mut("serving_default").unwrap().inputs.insert("x".into(), deep);
    assert!(
        refusal(&with_model(Case::empty(), &[meta]), "m").contains("nested more than 100 deep")
    );
}

#[test]
fn a_file_past_protobufs_limit_is_refused_unread() {
    let case = Case::empty();
    std::fs::File::create(case.path("huge.pb")).unwrap().set_len(1 << 31).unwrap();
    assert!(refusal(&case, "huge.pb").contains("limit of 2 GiB"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_changed_byte_gives_a_description_or_an_error_that_names_the_file(at: prop::sample::Index, byte: u8) {
        let mut bytes = encode(&[pinned_function("/gpu:0")]);
        *at.get_mut(&mut bytes) = byte;
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("saved_model.pb"), bytes).unwrap();
        match tfsession::internals::open_model(folder.path()) {
            Ok(model) => prop_assert!(Description::new(model.graph()).devices.len() <= model.placements().len()),
            Err(error) => prop_assert!(error.message.contains("saved_model.pb")),
        }
    }
}
