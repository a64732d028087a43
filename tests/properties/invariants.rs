//! What must hold for any text at all. The fuzz targets check the same.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfsession::internals::diagnostic::Code;
use tfsession::internals::driver::{MachineChoice, Project, Request};
use tfsession::internals::explain::Explainer;
use tfsession::internals::import::Input;
use tfsession::internals::message::binary;
use tfsession::internals::render::{MessageFormat, render};
use tfsession::internals::source::Sources;
use tfsession::internals::world::World;
use tfsession::internals::{Machine, format, ide, syntax, write_machine};

pub const SOURCE: &str = "source.tfsession";
const MACHINE: &str = "workstation.toml";

/// One source, one file for it to import and one machine, with no disk behind them. Each line
/// `# NAME=value` of the source is an environment variable.
pub struct Memory<'a>(pub &'a str);

impl World for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match path.file_name().and_then(|name| name.to_str()) {
            Some(SOURCE) => Ok(self.0.into()),
            Some("base.tfsession") => {
                Ok(include_bytes!("../../examples/team/base.tfsession").into())
            }
            Some(MACHINE) => Ok(include_bytes!("../../examples/machines/workstation.toml").into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.file_name().unwrap_or_default().into())
    }

    fn env(&self, name: &str) -> Option<OsString> {
        let in_source = |line: &str| {
            Some(line.strip_prefix("# ")?.strip_prefix(name)?.strip_prefix('=')?.into())
        };
        self.0.lines().find_map(in_source).or((name == "WORKERS").then(|| "2".into()))
    }

    fn live_machine(&self) -> Arc<dyn Machine> {
        MachineChoice::File(MACHINE.into()).open(self, &mut Sources::default()).unwrap()
    }
}

/// Compiles, and renders and explains all that comes of it. Returns each profile's bytes.
pub fn compiles_or_says_why(text: &str) -> Vec<Option<[Vec<u8>; 2]>> {
    let world = Memory(text);
    let request =
        Request { machines: vec![MachineChoice::Live], trace: true, ..Request::default() };
    let mut project = Project::load(&world, &[SOURCE.into()]);
    let analysis = project.compile(&world, &request, |output, _| Ok(output.checked));
    for diagnostic in &analysis.diagnostics {
        let report = render(diagnostic, &project.sources, MessageFormat::Human, false);
        assert!(
            !report.contains("Failed to read contents") && !report.contains('\u{1b}'),
            "{report}"
        );
        render(diagnostic, &project.sources, MessageFormat::Json, false);
        diagnostic.fix.iter().for_each(|fix| _ = project.sources.text(fix.span));
    }
    let outputs = analysis.results.iter().map(|result| {
        assert!(
            result.product.is_ok() || analysis.diagnostics.iter().any(|it| it.is_error()),
            "a profile failed without an error"
        );
        let checked = result.product.as_ref().ok()?;
        Explainer::new(&project, result, &world).all(checked);
        Some([binary::encode(&checked.config), binary::encode(&checked.run)])
    });
    outputs.collect()
}

/// Returns whether the text is a machine file.
pub fn a_machine_file_reads_back(text: &str) -> bool {
    let path = Path::new("machine.toml");
    let written_again = |text: &str| {
        let source = Memory(include_str!("../../examples/serving.tfsession"));
        let world = Input { path, bytes: text.as_bytes(), world: &source };
        let machine = || MachineChoice::File(path.into());
        let mut project = Project::load(&world, &[SOURCE.into()]);
        let request = Request { machines: vec![machine()], ..Request::default() };
        for diagnostic in project.compile(&world, &request, |_, _| Ok(())).diagnostics {
            render(&diagnostic, &project.sources, MessageFormat::Human, false);
        }
        let machine = machine().open(&world, &mut Sources::default()).ok()?;
        Some(write_machine::toml(&*machine, &Vec::from_iter(machine.gpus().unwrap())))
    };
    let Some(once) = written_again(text) else { return false };
    assert_eq!(written_again(&once), Some(once));
    true
}

/// Asks all that an editor can, at an offset.
pub fn an_editor_gets_answers(text: &str, offset: usize) {
    let world = Memory(text);
    let mut project = Project::load(&world, &[SOURCE.into()]);
    let Ok(file) = project.roots[0].file else { return };
    let text = &project.sources[file].text.clone();
    let offset = text.floor_char_boundary(offset);
    if let Some((typed, _)) = ide::completion::at(text, file, offset, &project.program(file)) {
        assert!(typed.end == offset && text.is_char_boundary(typed.start));
    }
    ide::hover::at(&mut project, 0, offset, &world);
    ide::hints::within(&mut project, 0, 0..text.len(), &world);
    ide::outline::of(text, file);
    ide::symbols::occurrences(text, file).0.iter().for_each(|found| _ = &text[found.span.range()]);
}

/// Returns whether the text's syntax was valid.
pub fn formatting_keeps_the_meaning(text: &str) -> bool {
    let once = match format::format(text) {
        Ok(once) => once,
        Err(errors) => {
            assert!(
                errors.iter().all(|error| error.code != Code::FormatFailed),
                "the formatter's own check failed"
            );
            return false;
        }
    };
    assert_eq!(format::format(&once).ok().as_ref(), Some(&once), "a second pass changes it");
    let comments = |text| {
        syntax::tokens(text)
            .filter(|token| token.starts_with('#'))
            .map(str::trim_end)
            .collect::<Vec<_>>()
    };
    assert_eq!(comments(&once), comments(text));
    assert_eq!(compiles_or_says_why(&once), compiles_or_says_why(text));
    true
}
