//! What `build` and `watch` write, and where.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Console;
use super::compiling::{Finished, compile};
use super::options::{ManyProfiles, Package, choice};
use super::stale::Found;
use crate::base::{Code, Diagnostic};
use crate::compiler::check::{Output, Route};
use crate::compiler::driver::Request;
use crate::compiler::emit::{File, Format, Rendered};
use crate::machine::world::World;
use crate::system::atomic::Access;
use crate::tensorflow::message::{Message, binary};

#[derive(clap::Args)]
pub struct Build {
    #[command(flatten)]
    pub profiles: ManyProfiles,

    /// The folder to write to [default: NAME.out beside NAME.tfsession]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,

    /// The form to write; repeatable [default: each profile's `formats`, or else binary]
    #[arg(long = "format", value_name = "FORMAT", value_parser = choice(&Format::TABLE))]
    formats: Vec<Format>,

    #[command(flatten)]
    options: Package,
}

impl Build {
    pub fn folder_for(&self, source: &Path) -> PathBuf {
        self.output.clone().unwrap_or_else(|| source.with_extension("out"))
    }

    pub fn package(&self) -> Option<&str> {
        self.options.package.as_deref()
    }
}

/// Where in an output folder a machine's files go.
pub fn below(machine: Option<&str>, is_declared: bool) -> &Path {
    Path::new(machine.filter(|_| is_declared).unwrap_or(""))
}

/// Refuses a folder that is a link. The user chose `-o`, but a checkout chooses what `NAME.out` is.
pub fn check_folder(folder: &Path, is_chosen: bool) -> Result<(), Diagnostic> {
    if is_chosen || !folder.is_symlink() {
        return Ok(());
    }
    let message = format!("the output folder `{}` is a link", folder.display());
    Err(Code::UnwritableFile.error(message).help("to write through it, name it with `-o`"))
}

/// One profile's files for one machine.
#[derive(Clone, Default)]
pub struct Outputs {
    /// `serve`, or `serve on laptop`.
    pub title: String,
    /// The file that was asked for, and the profile's name.
    pub origin: (PathBuf, String),
    pub folder: PathBuf,
    /// Whether `-o` named the folder.
    pub folder_is_chosen: bool,
    pub files: Vec<File>,
    /// What `build --check` found of it in other formats.
    pub found: Vec<Found>,
    /// The config and the run options in binary, whatever the formats.
    pub messages: [Vec<u8>; 2],
}

pub fn access_for(rendered: &Rendered) -> Access {
    if rendered.is_secret { Access::Private } else { Access::Shared }
}

pub struct Plan {
    /// Its products have moved to `outputs`.
    pub run: Finished<Outputs>,
    /// Those of the profiles without errors. The last outputs of the others stay as they are.
    pub outputs: Vec<Outputs>,
    /// Why others have no place to go.
    pub errors: Vec<Diagnostic>,
}

/// What two profiles must not share. macOS and Windows ignore a path's letter case.
#[derive(PartialEq, Eq, Hash)]
enum Claim {
    Path(String),
    Name { folder: PathBuf, name: String },
}

impl Plan {
    pub fn make(
        build: &Build,
        sources: &[PathBuf],
        world: &dyn World,
        console: &Console,
        find: impl Fn(&Output<'_>) -> Vec<Found> + Sync,
    ) -> Self {
        let route = Route::Built(build.formats.clone());
        let request = Request { route, ..build.profiles.request(console) };
        let run = compile(world, sources, &request, console, |output, report| {
            let files = output.files(build.package(), report)?;
            let messages = Message::BOTH.map(|it| binary::encode(output.checked.message(it)));
            Ok(Outputs { files, found: find(&output), messages, ..Outputs::default() })
        });
        let mut plan = Self { run, outputs: Vec::new(), errors: Vec::new() };
        plan.place(build, &request.route);
        plan
    }

    /// Gives each result its paths. Where two would clash, neither is written.
    fn place(&mut self, build: &Build, route: &Route) {
        let Finished { project, compilation } = &mut self.run;
        let is_chosen = build.output.is_some();
        let folders = project.roots.iter().map(|root| build.folder_for(&root.path));
        let folders: Vec<_> = folders.map(|it| check_folder(&it, is_chosen).map(|()| it)).collect();
        self.errors.extend(folders.iter().filter_map(|folder| folder.clone().err()));
        let mut placed = Vec::<Option<Outputs>>::with_capacity(compilation.results.len());
        let (mut owners, mut clashes) = (HashMap::new(), Vec::new());
        for (at, result) in compilation.results.iter_mut().enumerate() {
            let (profile, machine) = (project.name_of(result), result.machine.name());
            let below = below(machine, result.machine_is_declared);
            let Ok(folder) = &folders[result.root] else {
                placed.push(None);
                continue;
            };
            let mut outputs = result.product.as_mut().ok().map(std::mem::take);
            if let Some(outputs) = &mut outputs {
                outputs.title =
                    machine.map_or(profile.to_owned(), |it| format!("{profile} on {it}"));
                outputs.origin = (project.roots[result.root].path.clone(), profile.to_owned());
                outputs.folder.clone_from(folder);
                outputs.folder_is_chosen = is_chosen;
                outputs.files.iter_mut().for_each(|file| file.path = below.join(&file.path));
            }
            // A profile with errors still makes its claims.
            let formats = route.formats(|| project.modules.formats(result.profile));
            let mut claims = claims(&folder.join(below), profile, &formats).into_iter();
            let rival = claims.find_map(|(claim, shown)| {
                Some((*owners.entry(claim).or_insert(at), shown)).filter(|it| it.0 != at)
            });
            placed.push(outputs);
            clashes.extend(rival.map(|(rival, shown)| ([rival, at], shown)));
        }
        for (both @ [first, second], shown) in clashes {
            let results = both.map(|at| &compilation.results[at]);
            let bytes = |at: usize| {
                placed[at]
                    .as_ref()
                    .map(|it| Vec::from_iter(it.files.iter().map(|it| &it.rendered.bytes)))
            };
            // Several files may import one profile, and it may come out the same in each.
            if results[0].profile != results[1].profile || bytes(first) != bytes(second) {
                let [one, other] = results.map(|it| {
                    let source = project.roots[it.root].path.display();
                    format!(
                        "profile `{}` of `{source}` for {}",
                        project.name_of(it),
                        it.machine.title()
                    )
                });
                let help = format!(
                    "one is {one}\nthe other is {other}\n\
                     rename a profile or a machine file, or build them into different folders"
                );
                let message = format!("two outputs would share {shown}");
                self.errors.push(Code::OutputConflict.error(message).help(help));
                placed[first] = None;
            }
            placed[second] = None;
        }
        self.outputs.extend(placed.into_iter().flatten());
    }
}

/// Each with the words for it in an error.
fn claims(folder: &Path, profile: &str, formats: &[Format]) -> Vec<(Claim, String)> {
    let paths = formats.iter().flat_map(|it| it.files(profile)).map(|(name, _)| {
        let path = folder.join(name).to_string_lossy().into_owned();
        (Claim::Path(path.to_lowercase()), format!("the path `{path}`"))
    });
    let names = formats.iter().filter_map(|format| format.declares(profile)).map(|name| {
        let shown = format!("the name `{name}`");
        (Claim::Name { folder: folder.to_owned(), name }, shown)
    });
    paths.chain(names).collect()
}
