//! Gives each setting one value, in which only the variables from outside the file are left.

use super::names::{self, Name};
use super::notes::{Notes, Written};
use super::value::{Part, Value};
use crate::base::{Code, Diagnostic, limits, words};
use crate::tensorflow::variables;

/// Leaves one entry in `notes.settings` for each name.
pub fn settle(notes: &mut Notes<'_>) {
    let mut all = std::mem::take(&mut notes.settings);
    // A myth such as `TENSORFLOW_INTRA_OP_PARALLELISM` is no mistake if the file puts it in a flag.
    let is_helper = |it: &Written| {
        is_read(it.name.as_str(), &all) && variables::named(it.name.as_str()).is_none()
    };
    let helpers: Vec<_> = all.iter().filter(|it| is_helper(it)).map(|it| it.name.clone()).collect();
    strangers(notes, &all);
    all.retain(|it| !helpers.contains(&it.name));
    programs(notes, &all);

    for mut written in all {
        let own =
            if let Name::Variable(name) = &written.name { vec![name.clone()] } else { vec![] };
        written.value =
            Resolver { notes, open: own, room: limits::SUBSTITUTED_BYTES }.value(&written.value);
        let is_lost = |name: &String| notes.definitions.get(name).is_some_and(|it| !it.is_known());
        if let Some(name) = written.value.variables().into_iter().find(is_lost)
            && name != written.name.as_str()
        {
            notes.report(unfollowed(&written, &name));
        }
        match notes.settings.iter_mut().find(|earlier| earlier.name == written.name) {
            _ if !written.value.is_known() => notes.report(unknown(&written)),
            None => notes.settings.push(written),
            Some(same) if is_same(same, &written) => {
                same.context.is_conditional &= written.context.is_conditional;
            }
            Some(earlier) => {
                let error = conflict(earlier, &written, &written.name.to_string());
                notes.report(error);
            }
        }
    }
    let doubts: Vec<_> =
        notes.settings.iter().filter_map(|written| doubt(notes, written)).collect();
    doubts.into_iter().for_each(|warning| notes.report(warning));
}

struct Resolver<'a> {
    notes: &'a Notes<'a>,
    /// The variables whose definitions are being read. In `N=${N:-4}`, the inner `N` comes from the
    /// environment.
    open: Vec<String>,
    /// How many more bytes may be put in. `B=$A$A`, `C=$B$B` and so on would double at every step.
    room: usize,
}

impl Resolver<'_> {
    fn value(&mut self, value: &Value) -> Value {
        value.expanded(&mut |name, default| match self.notes.definitions.get(name) {
            Some(defined) if !self.open.iter().any(|open| open == name) => {
                self.room = self.room.saturating_sub(defined.to_string().len() + 1);
                if self.room == 0 || self.open.len() > limits::QUOTED_SCRIPTS {
                    return Part::Unknown.into();
                }
                self.open.push(name.to_owned());
                let value = self.value(defined);
                self.open.pop();
                // Where its value is unknown, it still has one, so the default is dropped.
                if value.is_known() { value.or(default) } else { Value::variable(name, None) }
            }
            _ => Value::variable(name, default),
        })
    }
}

/// A server reads its flags as numbers, so `0.5` and `.50` agree.
fn is_same(one: &Written, other: &Written) -> bool {
    let number = |it: &Written| it.value.literal()?.parse::<f64>().ok();
    one.value == other.value
        || one.name.consumer().is_some() && number(one).is_some() && number(one) == number(other)
}

fn is_read(name: &str, settings: &[Written]) -> bool {
    settings.iter().any(|it| it.name.as_str() != name && it.value.reads(name))
}

pub fn conflict(first: &Written, second: &Written, what: &str) -> Diagnostic {
    let [one, other] =
        [first, second].map(|it| format!("`{}`", words::clipped(&it.value.to_string())));
    Code::AmbiguousInput
        .error(format!("{what} is given twice, as {one} and as {other}"))
        .at(second.span, format!("{other} here"))
        .at(first.span, format!("{one} here"))
        .help("remove one, or import the part of the file that is about one program")
}

fn unknown(written: &Written) -> Diagnostic {
    Code::NotImported
        .error(format!("the value of {} is not known until the file is run", written.name))
        .at(written.span, "from an argument, a command or a template")
        .help(format!("put a value or `$NAME` in its place; {}", super::RENDER))
}

fn unfollowed(written: &Written, variable: &str) -> Diagnostic {
    Code::SuspectCode
        .warning(format!("cannot follow how the file sets `{variable}`"))
        .at(written.span, "the profile takes it from the environment instead")
        .help(format!("export `{variable}` wherever the profile is compiled, or write its value"))
}

/// Why the program may not get a setting that the profile always has.
fn doubt(notes: &Notes<'_>, written: &Written) -> Option<Diagnostic> {
    let (cause, help) = match &written.name {
        Name::Variable(name) if notes.needs_exports && !notes.exported.contains(name) => (
            "is not exported, so the script's programs may never have seen it",
            "remove it from the profile to keep things as they were",
        ),
        Name::Serving(_) if written.context.program.is_some() && !is_for_a_server(notes) => (
            "is taken for TF Serving's flag, although the file does not name that server",
            "if it is your own program's option, add `--consumer session`",
        ),
        _ if written.context.is_conditional => (
            "is set only under a condition",
            "put it in a section with a guard: `[profile.NAME if ...]`",
        ),
        _ => return None,
    };
    let warning = Code::SuspectCode.warning(format!("{} {cause}", written.name));
    Some(warning.at(written.span, "the profile always sets it").help(help))
}

fn is_for_a_server(notes: &Notes<'_>) -> bool {
    !notes.servers.is_empty()
        || notes.settings.iter().any(|it| names::is_only_servings(it.name.as_str()))
}

/// Warns where two containers or commands have different settings, since a profile is for one.
fn programs(notes: &mut Notes<'_>, settings: &[Written]) {
    let mut placed = settings.iter().filter(|it| it.context.program.is_some());
    let is_in = |one: &Written, other: &Written| {
        settings.iter().any(|it| it.name == one.name && it.context.program == other.context.program)
    };
    let Some(first) = placed.next() else { return };
    let own = settings.iter().filter(|it| it.context.program == first.context.program).count();
    let count = |one: &Written| {
        settings.iter().filter(|it| it.context.program == one.context.program).count()
    };
    if let Some(other) = placed.find(|it| !is_in(it, first) || count(it) != own) {
        let warning = Code::SuspectCode
            .warning("the profile joins the settings of several containers or commands")
            .at(other.span, "in another")
            .at(first.span, "in one");
        notes.report(warning.help("import each one's part of the file by itself"));
    }
}

/// Names the variables that look like TensorFlow's and are not known. It has no label, because
/// their values may be secret.
fn strangers(notes: &mut Notes<'_>, settings: &[Written]) {
    let is_stranger = |name: &&String| {
        name.starts_with("TF_")
            && !super::is_variable(name)
            && !is_read(name, settings)
            // Terraform's, and those of an image's build.
            && !["_VAR_", "_NEED_", "_VERSION"].iter().any(|part| name.contains(part))
    };
    let mut found: Vec<_> = notes.exported.iter().filter(is_stranger).collect();
    found.sort();
    if !found.is_empty() {
        let found = words::names(found, "and");
        let message = format!("variables that tfsession does not know are left out: {found}");
        notes.report(
            Code::NotImported.warning(message).help("add any that you need to `environment`"),
        );
    }
}
