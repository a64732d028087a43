//! Bytes as people paste them, and the mistakes that hand-made bytes have.

use super::{assert_refusals, import, imported, transcript};

#[test]
fn every_spelling_gives_the_same_bytes() {
    for input in [
        "10c80132022001",
        "0x10C80132022001\n",
        "10 c8 01 32\r\n02 20 01",
        "10:c8:01:32:02:20:01",
        "10-C8-01-32-02-20-01",
        "0x10 0xc8 0x1 0x32 0x2 0x20 0x1",
        "16 200 1 50 2 32 1",
        "16 -56 1 50 2 32 1",
        "16, 200, 1, 50, 2, 32, 1",
        "-vf dnn_processing=model=m.pb:backend_configs=sess_config=0x10c80132022001:input=x",
        r"\x10\xc8\x012\x02 \x01",
        "uint8_t config[7] = {0x10, 0xc8, 0x1, 0x32, 0x2, 0x20, 0x1}; // it's {1, 2}\n\
         TF_SetConfig(options, (void*)config, 7, status);\nprintf(\"%s\\n\", TF_Message(status));",
        "#include <array>\nstd::array<std::uint8_t, 7> config = {{16, /* threads */ 200, 1, 50, 2, 32, 1}};",
        "std::vector<uint8_t> c{0x10u, static_cast<std::uint8_t>(200), 01, 062, 0b10, ' ', '\\x01',};",
        "unsigned char config_pb[] = {\n  0x10, 0xc8, 0x01, 0x32, 0x02, 0x20, 0x01\n};\nunsigned int config_pb_len = 7;",
        r#"const char *tag = "input:0\n"; char end = '\0'; const char config[] = "\020\310\001" "2\2 \1";"#,
        "static const uint8_t config[] =\n{16, 200, 1, 50, 2, 32, 1};\nint shape[] = {16, 32};\nchar name[64] = {0}, *s = \"\";",
        "opts := &tf.SessionOptions{Target: \"local\", Config: []byte{16, 200, 1, 50, 2, 32, 1}}",
        "config := [...]byte{byte(16), 0xc8, 0o1, 50, 2, 32, 1}",
        r#"[]byte("\x10\xc8\x01" + "2\x02 \x01")"#,
        "[16 200 1 50 2 32 1]",
        "const CONFIG: &'static [u8] = &[16u8, 0xc8_u8, 1 as u8, 50, 2, 32, 1];",
        "let config: [u8; 7] = [16, 200, 1, 50, 2, 32, 1];\nlet mut o = SessionOptions::new();",
        "options.set_config(&vec![16u8, 200, 1, 50, 2, 32, 1]).expect(\"a config\");",
        "byte[] config = new byte[] {0x10, (byte) 0xC8, 1, 50, 2, 32, 1};",
        "new Session(graph, new byte[]{16, -56, 1, 50, 2, 32, 1})",
        "val config: Array[Byte] = Array[Byte](16, 200.toByte, 1, 50, 2, 32, 1)",
        "\"\"\"It's a\nmodel.\"\"\"\nlayers = [16, 32]\nconfig = bytes([16, 200, 1, 50, 2, 32, 1])",
        "byteArrayOf(0x10, 0xc8.toByte(), 1, 50, 2, 32, 1)",
        "var config = new byte[7] { 16, unchecked((byte)-56), 1, 50, 2, 32, 1 };",
        r">>> config.SerializeToString()
b'\x10\xc8\x012\x02 \x01'",
        r"bytearray(b'\x10\xc8\x012\x02 \x01')",
        "['0x10', '0xc8', '0x1', '0x32', '0x2', '0x20', '0x1']",
        r#"{"0x10", "0xc8", "0x1", "0x32", "0x2", "0x20", "0x1"}"#,
        r"['\x10', '\xc8', '\x01', '2', '\x02', ' ', '\x01']",
        "annotator.setConfigProtoBytes([16, 200, 1, 50, 2, 32, 1])  # 200 threads",
        "'10c80132022001'",
        "byte[] config() { return new byte[] {16, -56, 1, 50, 2, 32, 1}; }",
        "```c\n{0x10, 0xc8, 0x01, 0x32, 0x02, 0x20, 0x01}\n```",
    ] {
        assert_eq!(imported(input, "--from bytes"), "10c80132022001", "{input}");
        let detected = import(input, "");
        assert_eq!(detected.stdout, import(input, "--from bytes").stdout, "{input}");
        assert!(!detected.stderr.contains("suspect-code"), "{input}");
    }
}

#[test]
fn an_empty_literal_is_an_empty_profile() {
    for input in ["{}", "[]", "&vec![]", "b''", "[]byte{}", "Array[Byte]()", "byte[] c = {};"] {
        assert_eq!(imported(input, "--from bytes"), "", "{input}");
    }
}

#[test]
fn bad_bytes_get_their_offset_and_likely_cause() {
    assert_refusals(
        "--from bytes",
        &[
            (
                "{0x32, 0x2, 0x20, 0x1, 0, 0}",
                "offset 4, 0x00 cannot start a field: it ends in zero padding",
            ),
            ("0x01200232", "reversed order, as early FFmpeg took them: import `32022001`"),
            ("{0x10, 200}", "200 takes two, `0xc8, 0x01`"),
            ("{0x10, 2, 0x28, 128, 0x32, 2, 0x20, 1}", "the number at offset 3"),
            ("\"gpu_options { allow_growth: true }\"", "these bytes are text"),
            ("{0x32, 0x9, 0x9}", "needs 9 bytes and has only 1"),
            ("{0x10, 300}", "`300`, at offset 1, does not fit in a byte"),
            ("{0x10, threads}", "`threads`, at offset 1, is not a whole number"),
            ("{0x10, .5}", "is not a whole number"),
            ("28ffffffffffffffffff7f", "at offset 0"),
            ("{0x10, 1 0x28, 1}", "is a comma missing"),
            ("{0x10,, 1}", "at offset 1, is not one number"),
            ("0x3202201", "odd number of hex digits"),
            ("a = bytes([16, 2])\nb = b'(2'", "more than one byte literal"),
            (r#""\x10\q""#, "an escape that is not a byte"),
            ("config.SerializeToString()", "no byte literal"),
            ("func main() {}", "no byte literal"),
            ("session_inter_op_thread_pool {}", "use `--from text`"),
        ],
    );
}

#[test]
fn code_without_plain_bytes_is_told_how_to_print_its_config() {
    assert_refusals(
        "",
        &[
            (
                "c = tf.ConfigProto(allow_soft_placement=True)\nlayers = [16, 32]",
                "tfsession capture",
            ),
            (
                "import os\nos.environ['OMP_NUM_THREADS'] = '4'\nOMP_NUM_THREADS = 4",
                "tfsession capture",
            ),
            ("import tensorflow as tf\nbuffer = b''\nsize = bytes(16)", "tfsession capture"),
            (
                "ConfigProto.newBuilder().build();\nint[] shape = {16, 32};",
                "System.out.println(config)",
            ),
            ("options.config.mutable_gpu_options()->set_allow_growth(true);", "DebugString()"),
            (
                "var config = new ConfigProto { AllowSoftPlacement = true };",
                "Console.WriteLine(config)",
            ),
            ("import tensorflow as tf\nend = b'\\n'", "tfsession capture"),
            ("config = [16, 32]", "none stands alone or has a byte type"),
            ("byte[] image = resize(16, 32);", "no byte literal"),
            ("uint8_t flag;\nint shape[] = {16, 32};", "no byte literal"),
        ],
    );
}

#[test]
fn text_in_a_byte_literal_is_named_as_text() {
    for input in [
        "b'gpu_options { allow_growth: true }'",
        r#"opts.Config = []byte("allow_soft_placement: true\n")"#,
        r#"const char* config = "intra_op_parallelism_threads: 4";"#,
        r#"b'{"allowSoftPlacement": true}'"#,
    ] {
        assert_refusals("", &[(input, "these bytes are text, not a serialized `ConfigProto`")]);
    }
}

#[test]
fn a_directive_inside_a_literal_is_refused() {
    for input in [
        "uint8_t c[] = {16, 2,\n#ifdef GPU\n50, 2, 32, 1,\n#endif\n};",
        "{\n#if 0\n16, 2,\n#endif\n40, 2}",
        "uint8_t c[] = {16, 2,\n  # if GPU\n56, 1\n  # endif\n};",
        "uint8_t c[] = {16, 2,\n#include \"more.inc\"\n};",
    ] {
        assert_refusals("--from bytes", &[(input, "the preprocessor decides")]);
    }
    assert_eq!(imported("[16, 2,\n# if in doubt\n40, 2]", ""), "10022802");
}

#[test]
fn the_byte_at_fault_is_labelled() {
    snapshot!(transcript("main.c", "uint8_t config[] = {0x10, 200, 0x28, 2, 0x38, 0x1};"));
}

#[test]
fn code_that_passes_other_bytes_than_its_literal_is_a_warning() {
    snapshot!(transcript(
        "main.c",
        "uint8_t config[7] = {0x10, 0x1, 0x28, 0x1};\nconfig[1] = threads;"
    ));
}

#[test]
fn code_that_builds_a_config_beside_its_only_bytes_is_a_warning() {
    for input in [
        "c = tf.ConfigProto(allow_soft_placement=True); key = bytes([16, 2])",
        "uint8_t key[] = {16, 2}; config.mutable_gpu_options()->set_allow_growth(true);",
        "byte[] key = {16, 2}; ConfigProto.newBuilder().setAllowSoftPlacement(true);",
    ] {
        assert_eq!(import(input, "").problems(), ["1:suspect-code"], "{input}");
    }
}

#[test]
fn code_that_adds_to_its_literal_is_a_warning() {
    for input in
        ["bytes([56, 1]) + more", r"b'8\x01' + more", "vector<uint8_t> c{56, 1}; c.push_back(x);"]
    {
        assert_eq!(import(input, "").problems(), ["1:suspect-code"], "{input}");
    }
}
