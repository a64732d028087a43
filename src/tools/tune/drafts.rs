//! Compiles a candidate as it would stand in the user's file, so that the rules judge it.

use std::path::PathBuf;

use super::result::Target;
use crate::base::{Diagnostic, Report, Reported, Sources};
use crate::compiler::check::Output;
use crate::compiler::driver::{Compilation, Profiles, Project, Request};
use crate::compiler::emit::serving;
use crate::language::program::Consumer;
use crate::machine::world::World;
use crate::tools::import::Input;
use crate::tools::measure::Launch;

pub struct Drafts<'a> {
    pub world: &'a dyn World,
    pub path: PathBuf,
    pub source: String,
    pub target: Target,
    pub request: Request,
}

pub struct Draft {
    pub launch: Launch,
    consumer: Consumer,
    fits_serving_flags: bool,
    is_sound_as_the_file_says: bool,
    warnings: Vec<Diagnostic>,
}

impl Drafts<'_> {
    /// The starting profile, or nothing if it has errors, with what there is to say about it.
    pub fn start(&self) -> (Option<Draft>, Vec<Diagnostic>, Sources) {
        let (mut draft, diagnostics, sources) = self.compile(&[], &self.request);
        let (other, others, _) =
            self.compile(&[], &Request { release: None, ..self.request.clone() });
        if let Some(draft) = &mut draft {
            draft.is_sound_as_the_file_says = other.is_some();
            draft.warnings.extend(others);
        }
        (draft, diagnostics, sources)
    }

    /// Whether some lines change the starting profile, and bring no error or warning.
    pub fn are_worth_trying(&self, lines: &[&str], start: &Draft) -> bool {
        self.sound(lines, start).is_some_and(|draft| draft.launch != start.launch)
    }

    /// `None` if the lines bring an error or a warning, or cannot reach the profile's consumer.
    pub fn admit(&self, lines: &[&str], start: &Draft) -> Option<Launch> {
        let draft = self.sound(lines, start)?;
        let loses_flags = start.fits_serving_flags && !draft.fits_serving_flags;
        (!(draft.consumer == Consumer::Serving && loses_flags)).then_some(draft.launch)
    }

    fn sound(&self, lines: &[&str], start: &Draft) -> Option<Draft> {
        // The ops run in a server's process, which the client's environment does not reach.
        if start.consumer == Consumer::Remote
            && lines.iter().any(|it| it.starts_with("environment."))
        {
            return None;
        }
        let is_old = |found: &Diagnostic| {
            start
                .warnings
                .iter()
                .any(|old| (old.code, &old.message) == (found.code, &found.message))
        };
        let draft =
            |request| self.compile(lines, request).0.filter(|it| it.warnings.iter().all(is_old));
        // A later `check` goes by the release that the file names, and not by the library's.
        let as_the_file_says = Request { release: None, ..self.request.clone() };
        if start.is_sound_as_the_file_says {
            draft(&as_the_file_says)?;
        }
        draft(&self.request)
    }

    fn compile(
        &self,
        lines: &[&str],
        request: &Request,
    ) -> (Option<Draft>, Vec<Diagnostic>, Sources) {
        let text = match self.target.put_in(&self.source, &[], lines) {
            Ok(text) => text,
            Err(error) => return (None, vec![error], Sources::default()),
        };
        let world = &Input { path: &self.path, bytes: text.as_bytes(), world: self.world };
        let profiles = Profiles::Named(vec![self.target.name.clone()]);
        let mut project = Project::load(world, std::slice::from_ref(&self.path));
        let Compilation { mut results, diagnostics, verdict } =
            project.compile(world, &Request { profiles, ..request.clone() }, draft);
        let draft = verdict.ok().and_then(|()| results.pop()?.product.ok());
        let draft = draft.map(|draft| Draft { warnings: diagnostics.clone(), ..draft });
        (draft, diagnostics, project.sources)
    }
}

fn draft(output: Output<'_>, report: &mut Report) -> Result<Draft, Reported> {
    Ok(Draft {
        launch: Launch::of(&output, report)?,
        consumer: output.consumer,
        fits_serving_flags: serving::flags(&output, &output.checked.config).is_ok(),
        is_sound_as_the_file_says: true,
        warnings: Vec::new(),
    })
}
