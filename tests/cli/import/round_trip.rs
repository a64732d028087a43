//! Random messages over the whole schema, with `prost-reflect` as the other party.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use prost::Message as _;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, Value};
use tfsession::internals::driver::{MachineChoice, Project, Request};
use tfsession::internals::emit::Format;
use tfsession::internals::import::{Input, InputForm};
use tfsession::internals::message::{Message, decode, locate};
use tfsession::internals::source::Sources;
use tfsession::internals::{System, import};

use crate::rules::listed;
use crate::support::repository;

struct Generator {
    runner: TestRunner,
    /// The full names of the fields set so far.
    covered: BTreeSet<String>,
}

impl Generator {
    fn new() -> Self {
        Self { runner: TestRunner::deterministic(), covered: BTreeSet::new() }
    }

    fn pick<S: Strategy>(&mut self, strategy: S) -> S::Value {
        strategy.new_tree(&mut self.runner).unwrap().current()
    }

    fn message(&mut self, descriptor: &MessageDescriptor, depth: u32) -> DynamicMessage {
        let mut message = DynamicMessage::new(descriptor.clone());
        let arms = descriptor.oneofs().flat_map(|oneof| oneof.fields().collect::<Vec<_>>()).count();
        let chosen_arm = self.pick(0..=arms) as u32;
        for field in descriptor.fields().filter(|field| !was_removed(field.name())) {
            let is_new = !self.covered.contains(field.full_name());
            let is_set = match field.containing_oneof() {
                Some(_) => field.number() == chosen_arm,
                None => is_new || self.pick(prop::bool::weighted(0.6)),
            };
            if is_set && (depth < 7 || field.kind().as_message().is_none() || is_new) {
                if field.kind().as_message().is_some() {
                    self.covered.insert(field.full_name().into());
                }
                let value = self.field(&field, depth);
                message.set_field(&field, value);
                self.covered.extend(message.has_field(&field).then(|| field.full_name().into()));
            }
        }
        message
    }

    fn field(&mut self, field: &FieldDescriptor, depth: u32) -> Value {
        let count = self.pick(1..4);
        match field.kind() {
            Kind::Message(entry) if field.is_map() => {
                let mut entries = HashMap::new();
                for _ in 0..count {
                    let key = self.value(&entry.map_entry_key_field().kind(), depth);
                    let value = self.value(&entry.map_entry_value_field().kind(), depth);
                    entries.insert(key.into_map_key().unwrap(), value);
                }
                Value::Map(entries)
            }
            kind if field.is_list() => {
                Value::List((0..count).map(|_| self.value(&kind, depth)).collect())
            }
            kind => self.value(&kind, depth),
        }
    }

    fn value(&mut self, kind: &Kind, depth: u32) -> Value {
        let round = || select(&[0, 1, -1, 128, 1000, 1024, 60_000, i32::MAX, i32::MIN][..]);
        let real = || {
            prop_oneof![round().prop_map(f64::from), (0..101).prop_map(|n| f64::from(n) / 100.0)]
        };
        // A NaN never equals itself, and `prost-reflect` does not write -0.0.
        let comparable = |number: &f64| !number.is_nan() && number.to_bits() != (-0.0f64).to_bits();
        match kind {
            Kind::Bool => Value::Bool(self.pick(any::<bool>())),
            Kind::Int32 => Value::I32(self.pick(prop_oneof![round(), any::<i32>()])),
            Kind::Int64 => {
                Value::I64(self.pick(prop_oneof![round().prop_map(i64::from), any::<i64>()]))
            }
            Kind::Uint32 => Value::U32(self.pick(any::<u32>())),
            Kind::Uint64 => Value::U64(self.pick(any::<u64>())),
            Kind::Float => {
                let singles = prop_oneof![real(), prop::num::f32::ANY.prop_map(f64::from)];
                Value::F32(self.pick(singles.prop_filter("comparable", comparable)) as f32)
            }
            Kind::Double => {
                let doubles = prop_oneof![real(), prop::num::f64::ANY];
                Value::F64(self.pick(doubles.prop_filter("comparable", comparable)))
            }
            Kind::String => Value::String(self.text()),
            Kind::Bytes if self.pick(any::<bool>()) => Value::Bytes(self.text().into()),
            Kind::Bytes => Value::Bytes(self.pick(prop::collection::vec(any::<u8>(), 0..6)).into()),
            Kind::Enum(ty) => {
                let current = ty.values().filter(|value| !was_removed(value.name()));
                Value::EnumNumber(
                    self.pick(select(current.map(|it| it.number()).collect::<Vec<_>>())),
                )
            }
            Kind::Message(inner) => Value::Message(self.message(inner, depth + 1)),
            other => panic!("the schema has no {other:?}"),
        }
    }

    fn text(&mut self) -> String {
        let awkward =
            select(&["*/", "\"", "'", "\\", "\n", "\r", "\0", "#", ".", "\\u000a", "GPU"][..]);
        let piece =
            prop_oneof![awkward.prop_map(String::from), any::<char>().prop_map(String::from)];
        self.pick(prop::collection::vec(piece, 0..4)).concat()
    }
}

/// Whether a field or enum value is one that only older releases have.
fn was_removed(name: &str) -> bool {
    static REMOVED: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        let fields = listed("defaults --machine laptop.toml");
        let choices = fields.iter().flat_map(|field| field["choices"].as_array().unwrap());
        let removed = fields.iter().chain(choices).filter(|entry| entry["until"].is_string());
        let paths = removed.filter_map(|entry| entry["path"].as_str().or(entry["name"].as_str()));
        paths.map(|path| path.rsplit('.').next().unwrap().to_owned()).collect()
    });
    REMOVED.contains(name)
}

fn machine() -> MachineChoice {
    MachineChoice::File(repository("examples/machines/laptop.toml"))
}

/// The profile that a file imports to, or nothing if it is refused.
fn try_import(
    name: &str,
    bytes: &[u8],
    form: Option<InputForm>,
    message: Message,
) -> Option<String> {
    let world = System::default();
    let input = Input { path: Path::new(name), bytes, world: &world };
    let found = import::read(&input, form, message, &mut Sources::default());
    assert!(found.as_ref().err().is_none_or(|errors| !errors.is_empty()));
    Some(
        found
            .ok()?
            .into_profile("p", &Request { machines: vec![machine()], ..Request::default() }, &world)
            .unwrap()
            .text,
    )
}

/// One message of a profile in each format that holds a whole message.
fn render(profile: &str, message: Message) -> HashMap<String, Vec<u8>> {
    let names = "binary text json hex base64 ints c rust go java csharp python serving-platform";
    let names = names.split(' ').filter(|name| message == Message::Config || !name.contains('-'));
    render_as(profile, message, &names.collect::<Vec<_>>())
}

/// With every rule silenced.
fn render_as(profile: &str, message: Message, names: &[&str]) -> HashMap<String, Vec<u8>> {
    let rules: Vec<_> = tfsession::internals::check::rules::all().map(|rule| rule.name).collect();
    let source = profile.replacen('\n', &format!("\nallow = {rules:?}\n"), 1);
    let path = Path::new("p.tfsession");
    let world = Input { path, bytes: source.as_bytes(), world: &System::default() };
    let request = Request { machines: vec![machine()], ..Request::default() };
    let mut analysis =
        Project::load(&world, &[path.into()]).compile(&world, &request, |output, found| {
            let file = |name: &str| {
                let format = Format::TABLE.iter().find(|row| row.1 == name).unwrap().0;
                Ok((name.to_owned(), format.render(&output, message, None, found)?.bytes))
            };
            names.iter().copied().map(file).collect()
        });
    analysis.results.remove(0).product.unwrap()
}

#[test]
fn a_random_message_survives_every_form() {
    let mut generator = Generator::new();
    for message in Message::BOTH.into_iter().cycle().take(80) {
        let descriptor = decode::descriptor(message.ty());
        let original = generator.message(&descriptor, 0);
        let import = |name: &str, bytes: &[u8]| {
            let profile = try_import(name, bytes, None, message);
            let profile = profile.unwrap_or_else(|| panic!("{name}: {}", bytes.escape_ascii()));
            profile.replacen("consumer = \"serving\"\n", "", 1)
        };
        let profile = import("theirs.pb", &original.encode_to_vec());
        assert_eq!(import("theirs.pbtxt", original.to_text_format().as_bytes()), profile);
        assert_eq!(import("theirs.json", &serde_json::to_vec(&original).unwrap()), profile);

        let files = render(&profile, message);
        let decoded = |bytes: &[u8]| DynamicMessage::decode(descriptor.clone(), bytes).unwrap();
        assert!(decoded(&files["binary"]) == decoded(&original.encode_to_vec()), "{profile}");
        for (format, file) in &files {
            assert_eq!(import(format, file), profile, "{format}");
        }
    }
    let covered: BTreeSet<_> =
        generator.covered.iter().filter_map(|name| name.rsplit('.').next()).collect();
    let current = locate::all_fields().iter().filter(|known| known.field.ended.is_none());
    let missed = current.filter(|known| !covered.contains(known.field.name));
    assert_eq!(missed.map(|known| &*known.path).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(generator.covered.len(), 243);
}

/// Some of these lines, in their order.
fn some_of(generator: &mut Generator, lines: &[String]) -> Vec<String> {
    generator.pick(prop::sample::subsequence(lines.to_vec(), 0..=lines.len()))
}

#[test]
fn random_settings_survive_each_servers_formats() {
    let mut generator = Generator::new();
    for _ in 0..100 {
        let [intra, inter] = [(); 2].map(|()| generator.pick(prop_oneof![1..9, 1..i32::MAX]));
        let fraction = generator.pick(0.001..1.0);
        let flags = [
            format!("intra_op_parallelism_threads = {intra}"),
            format!("inter_op_parallelism_threads = {inter}"),
            format!("gpu_options.per_process_gpu_memory_fraction = {fraction}"),
        ];
        let [soft, own] = ["allow_soft_placement", "use_per_session_threads"]
            .map(|key| format!("{key} = {}", generator.pick(any::<bool>())));
        let five = [&flags[..], &[soft.clone(), own]].concat();
        for (format, file, consumer, lines) in [
            ("serving-flags", "p.flags", "serving", &flags[..]),
            ("triton", "p.triton.pbtxt", "triton", &five),
            ("triton-flags", "p.triton.flags", "triton", &[flags[2].clone(), soft]),
        ] {
            let lines = some_of(&mut generator, lines);
            let profile = format!("[profile.p]\nconsumer = \"{consumer}\"\n{}\n", lines.join("\n"));
            let written = |profile: &str| render_as(profile, Message::Config, &[format, "binary"]);
            let files = written(&profile);
            for name in [file, "unnamed"] {
                let imported =
                    try_import(name, &files[format], None, Message::Config).expect(&profile);
                assert_eq!(written(&imported), files, "{profile}");
                assert!(lines.is_empty() || imported.contains(consumer), "{imported}");
            }
        }
    }
}

#[test]
fn random_settings_survive_the_environment_formats() {
    let mut generator = Generator::new();
    let names = ["OMP_NUM_THREADS", "TF_CPP_VMODULE", "TF_DUMP_GRAPH_PREFIX", "XLA_FLAGS"];
    let pieces = [
        "'", "\"", "\\", "$", "$HOME", "${A}", "`", " ", " #", ",A=", ";", "é", "--a", "7", "true",
    ];
    for round in 0..60 {
        let config = generator.message(&decode::descriptor(Message::Config.ty()), 6);
        let config = try_import("a.pb", &config.encode_to_vec(), None, Message::Config).unwrap();
        let variables = names.map(|name| {
            let text =
                generator.pick(prop::collection::vec(select(pieces.to_vec()), 0..4)).concat();
            format!("{name} = {}", serde_json::Value::from(text))
        });
        let variables = some_of(&mut generator, &variables).join("\n");
        let profile = format!(
            "{config}\n[profile.p.run]\ntimeout_in_ms = {round}\n[profile.p.environment]\n{variables}\n"
        );
        for (format, file) in [("env", "p.env"), ("dotenv", "p.dotenv")] {
            let written = |profile: &str| {
                String::from_utf8(render_as(profile, Message::Config, &[format])[format].clone())
                    .unwrap()
            };
            let text = written(&profile);
            for name in [file, "unnamed"] {
                let imported =
                    try_import(name, text.as_bytes(), None, Message::Config).expect(&text);
                assert_eq!(written(&imported), text, "{name}");
            }
        }
    }
}

#[test]
fn negative_zero_survives_every_form() {
    let profile = "[profile.p]\ngpu_options.per_process_gpu_memory_fraction = -0.0\n";
    for (format, file) in render(profile, Message::Config) {
        let imported = try_import(&format, &file, None, Message::Config).unwrap();
        assert!(imported.ends_with("fraction = -0.0\n"), "{format}");
    }
}

#[test]
fn damaged_input_is_imported_or_refused_but_never_panics() {
    let profile = "[profile.p]\ndevice_count.\"é\" = 300\ngpu_options.per_process_gpu_memory_fraction = 0.5\n";
    let mut files: Vec<_> = render(profile, Message::Config).into_iter().collect();
    files.sort();
    let mut generator = Generator::new();
    let mut refused = 0;
    for (_, file) in files.iter().cycle().take(2_000) {
        let mut damaged = file.clone();
        let at = generator.pick(0..file.len());
        let pieces = ["", "\\", "\"", "'", "(", "}", "[", ",", ":", "-", "é", "\u{a0}", "0x", "/*"];
        let end = generator.pick(select(vec![at, at + 1, file.len()]));
        damaged.splice(at..end, generator.pick(select(pieces.to_vec())).bytes());
        let form =
            generator.pick(prop::option::of(select(InputForm::TABLE.map(|row| row.0).to_vec())));
        refused += usize::from(try_import("damaged", &damaged, form, Message::Config).is_none());
    }
    assert!((1..2_000).contains(&refused));
}

#[test]
fn a_damaged_deployment_is_imported_or_refused_but_never_panics() {
    let samples = std::fs::read_dir(repository(".fuzz/samples")).unwrap();
    let samples = BTreeSet::from_iter(samples.map(|entry| entry.unwrap().path()));
    let pieces = [
        "",
        "\\",
        "\"",
        "'",
        "`",
        "$",
        "${",
        "$(",
        "$((",
        "}",
        ")",
        "{{",
        "}}",
        "[",
        "<<",
        "\n",
        "\r",
        " ",
        "=",
        ":",
        "#",
        "-",
        "&",
        "*",
        "é",
        "\u{10ffff}",
    ];
    let (mut generator, mut refused) = (Generator::new(), 0);
    for path in samples.iter().cycle().take(1_500) {
        let mut damaged = std::fs::read(path).unwrap();
        for _ in 0..generator.pick(1..4) {
            let at = generator.pick(0..=damaged.len());
            let end = (at + generator.pick(select(vec![0, 0, 1, 5, 999]))).min(damaged.len());
            damaged.splice(at..end, generator.pick(select(pieces.to_vec())).bytes());
        }
        let name = path.file_name().unwrap().to_str().unwrap();
        refused += usize::from(try_import(name, &damaged, None, Message::Config).is_none());
    }
    assert!((100..1_400).contains(&refused), "{refused}");
}
