//! What `build` and `watch` write, and where.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::batch::Batch;
use super::options::{ManyProfiles, Package, choice};
use super::progress::Progress;
use super::{Console, Outcome};
use crate::base::diagnostic::{Code, Diagnostic, words};
use crate::base::parallel;
use crate::base::source::Sources;
use crate::compiler::emit::Format;
use crate::machine::Machine;
use crate::machine::world::World;
use crate::system::atomic;
use crate::tensorflow::message::Message;

#[derive(clap::Args)]
pub struct Build {
    #[command(flatten)]
    pub profiles: ManyProfiles,

    /// The folder to write to [default: NAME.out beside NAME.tfsession]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// The form to write; repeatable
    #[arg(long = "format", value_name = "FORMAT", default_value = "binary", value_parser = choice(&Format::TABLE))]
    pub formats: Vec<Format>,

    #[command(flatten)]
    options: Package,
}

impl Build {
    pub fn folder_for(&self, source: &Path) -> PathBuf {
        self.output.clone().unwrap_or_else(|| source.with_extension("out"))
    }
}

pub struct File {
    pub name: String,
    pub format: Format,
    pub message: Message,
    pub bytes: Vec<u8>,
}

pub struct Rendered {
    files: Vec<File>,
    /// The config and the run options in binary, whatever the formats.
    pub messages: [Vec<u8>; 2],
}

/// One profile's files for one machine.
pub struct Target<'a> {
    pub profile: &'a str,
    source: &'a Path,
    machine: &'a dyn Machine,
    pub folder: PathBuf,
    /// The output folder: `folder`, or the one above a machine's.
    pub base: PathBuf,
    /// `None` where the profile has errors, so that its last outputs stay.
    pub rendered: Option<&'a Rendered>,
}

pub struct Plan<'a> {
    pub build: &'a Build,
    pub sources: Vec<PathBuf>,
    pub batch: Batch<Rendered>,
}

impl<'a> Plan<'a> {
    pub fn make(
        build: &'a Build,
        sources: Vec<PathBuf>,
        world: &dyn World,
        console: &Console,
    ) -> Self {
        let mut formats = Vec::new();
        build
            .formats
            .iter()
            .for_each(|format| formats.extend((!formats.contains(format)).then_some(*format)));
        let batch = Batch::compile(
            world,
            &sources,
            &build.profiles.request(console),
            console,
            |output, diagnostics| {
                let files = formats.iter().flat_map(|&format| {
                    format.files(output.name).into_iter().map(move |file| (format, file))
                });
                let render = |(format, (name, message)): (Format, _)| {
                    Some(File {
                        name,
                        format,
                        message,
                        bytes: format.render(
                            &output,
                            message,
                            &formats,
                            build.options.package.as_deref(),
                            diagnostics,
                        )?,
                    })
                };
                let messages = Message::BOTH.map(|message| {
                    crate::tensorflow::message::binary::encode(output.checked.message(message))
                });
                Some(Rendered { files: files.map(render).collect::<Option<_>>()?, messages })
            },
        );
        Self { build, sources, batch }
    }

    /// Every target, and an error for each path that two would share. Those two have no files.
    pub fn targets(&self) -> (Vec<Target<'_>>, Vec<Diagnostic>) {
        let mut targets: Vec<Target<'_>> = Vec::new();
        let mut errors = Vec::new();
        let mut owners = HashMap::new();
        for (source, analysis) in self.sources.iter().zip(&self.batch.0) {
            let base = self.build.folder_for(source);
            for result in &analysis.results {
                let profile = analysis.name_of(result);
                let folder = result
                    .machine
                    .name()
                    .filter(|_| result.machine_is_declared)
                    .map_or(base.clone(), |machine| base.join(machine));

                let mut target = Target {
                    profile,
                    source,
                    machine: &*result.machine,
                    folder,
                    base: base.clone(),
                    rendered: result.product.as_ref(),
                };
                // A profile with errors still claims its paths, and macOS and Windows ignore case.
                let names = self.build.formats.iter().flat_map(|format| format.files(profile));
                let mut claims = names.map(|(name, _)| target.folder.join(name)).map(|path| {
                    (
                        *owners
                            .entry(path.to_string_lossy().to_lowercase())
                            .or_insert(targets.len()),
                        path,
                    )
                });
                if let Some((rival, path)) = claims.find(|(owner, _)| *owner != targets.len()) {
                    let error = Diagnostic::error(
                        Code::OutputConflict,
                        format!("two outputs would share the path `{}`", path.display()),
                    );
                    errors.push(error.help(format!("one is {}\nthe other is {}\nrename a profile or a machine file, or build them into different folders", targets[rival].owner(), target.owner())));
                    (targets[rival].rendered, target.rendered) = (None, None);
                }
                targets.push(target);
            }
        }
        (targets, errors)
    }

    /// Reports the compile, writes what changed and sums up.
    pub fn write(&self, console: &Console) -> Outcome {
        let compiled = self.batch.report(console);
        let (targets, mut errors) = self.targets();
        let progress = Progress::start("writing", targets.len(), console);
        let outcomes = parallel::map(&targets, |target| progress.count(target.write()));
        drop(progress);
        let (mut written, mut unchanged) = (Vec::new(), 0);
        for (target, outcome) in targets.iter().zip(outcomes) {
            match outcome {
                Ok(paths) => {
                    unchanged += target.files().len() - paths.len();
                    written.extend(paths);
                }
                Err(error) => errors.push(error),
            }
        }
        // A full disk or a read-only folder fails for every profile alike.
        const MOST_ERRORS: usize = 10;
        if errors.len() > MOST_ERRORS {
            let more = errors.drain(MOST_ERRORS..).count();
            errors.push(Diagnostic::error(
                Code::UnwritableFile,
                format!(
                    "the outputs of {} could not be written either",
                    words::count(more, "more profile")
                ),
            ));
        }
        let placed = console.report(&errors, &Sources::default());
        const MOST_LISTED: usize = 40;
        if written.len() > MOST_LISTED {
            console.note(&format!(
                "wrote {} files, from {} to {}",
                written.len(),
                written[0].display(),
                written[written.len() - 1].display()
            ));
        } else {
            written.iter().for_each(|path| console.note(&format!("wrote {}", path.display())));
        }
        if unchanged > 0 {
            console.note(&format!("left {} unchanged", words::count(unchanged, "file")));
        }
        self.batch.summarise("compiled", console);
        compiled.and(placed)
    }
}

impl Target<'_> {
    pub fn files(&self) -> &[File] {
        self.rendered.map_or(&[], |rendered| &rendered.files)
    }

    /// `serve`, or `serve on laptop`.
    pub fn title(&self) -> String {
        self.machine
            .name()
            .map_or(self.profile.to_owned(), |machine| format!("{} on {machine}", self.profile))
    }

    fn owner(&self) -> String {
        format!(
            "profile `{}` of `{}` for {}",
            self.profile,
            self.source.display(),
            self.machine.title()
        )
    }

    /// Returns the paths that changed. All are staged first, so a full disk leaves the whole set old.
    fn write(&self) -> Result<Vec<PathBuf>, Diagnostic> {
        let mut staged = Vec::new();
        for file in self.files() {
            let path = self.folder.join(&file.name);
            let relative = path.strip_prefix(&self.base).expect("it was joined to the base");
            let access = if file.format == Format::Env {
                atomic::Access::Private
            } else {
                atomic::Access::Shared
            };
            let ready = atomic::stage(&self.base, relative, &file.bytes, access)?;
            staged.extend(ready.map(|ready| (path, ready)));
        }
        staged.into_iter().map(|(path, ready)| ready.commit().map(|()| path)).collect()
    }
}
