//! The tuned profile as text, and its place in the user's file.
//!
//! It is a plain section that names the parent, and a guarded section for each machine.

use std::ops::Range;

use super::knobs::ONE_OP_AT_A_TIME;
use crate::base::spelling::quoted;
use crate::base::{Code, Diagnostic, Sources, words};
use crate::language::syntax::ast::Section;
use crate::language::syntax::{self, Reader};
use crate::machine::{self, Fact, Machine};

/// How the comment under a header starts, in a section that is ours to replace.
const MARK: &str = "# Written by `tfsession tune`";

const EXCUSE: &str = "allow += [\"single-threaded-loops\"] # it was measured on a later release\n";

/// Which profile a result is, and where it holds.
pub struct Target {
    pub name: String,
    pub parent: Option<String>,
    pub guard: String,
    /// Whether `check` would warn of releases that are older than the one that was measured.
    pub excuses_old_releases: bool,
}

/// A condition that holds on this machine, and on those with the same CPU count and GPUs.
pub fn guard(machine: &dyn Machine) -> Result<String, Diagnostic> {
    let cpus = machine.fact(Fact::CpuCount).expect("a live machine counts its CPUs");
    let gpus = machine.gpus().map_err(machine::driver_failure)?;
    let mut guard = format!("cpu.count == {cpus} and gpus.count == {}", gpus.len());
    if let Some(first) = gpus.first() {
        guard += &format!(" and gpus.take(1).name == {}", quoted(&first.name));
    }
    Ok(guard)
}

impl Target {
    /// `source` with this machine's result in place of any earlier one. With no `lines` there is
    /// none for this machine, and the profile is its parent here.
    pub fn put_in(
        &self,
        source: &str,
        notes: &[String],
        lines: &[&str],
    ) -> Result<String, Diagnostic> {
        let mut text = source.trim_start_matches('\u{feff}').to_owned();
        let crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        let newline = if crlf { "\r\n" } else { "\n" };
        if !text.is_empty() && !text.ends_with('\n') {
            text.push_str(newline);
        }
        let earlier = self.earlier(&text)?;
        let needs_excuse = self.excuses_old_releases && lines.contains(&ONE_OP_AT_A_TIME);
        let excuse = if needs_excuse { EXCUSE } else { "" };
        let [plain, excuse, guarded] =
            [self.plain_section() + excuse, excuse.to_owned(), self.guarded_section(notes, lines)]
                .map(|section| section.replace('\n', newline));

        let append = |text: &mut String, section: &str| {
            while !(section.is_empty() || text.is_empty() || text.ends_with(&newline.repeat(2))) {
                text.push_str(newline);
            }
            text.push_str(section);
        };
        if earlier.plain.is_none() {
            append(&mut text, &plain);
        }
        if earlier.guarded.is_none() {
            append(&mut text, &guarded);
        }
        // The later one first, so that the other's range still holds.
        let own_plain = match earlier.plain {
            range if earlier.has_another_parent => (range, plain),
            range => (range.filter(|_| !earlier.has_allow).map(|it| it.end..it.end), excuse),
        };
        let mut replacements = [(earlier.guarded, guarded), own_plain];
        replacements.sort_by_key(|(range, _)| std::cmp::Reverse(range.as_ref().map(|it| it.start)));
        for (range, section) in replacements {
            range.into_iter().for_each(|range| text.replace_range(range, &section));
        }
        Ok(if source.starts_with('\u{feff}') { format!("\u{feff}{text}") } else { text })
    }

    fn plain_section(&self) -> String {
        let extends = self.parent.as_ref().map(|name| format!("extends = {}\n", quoted(name)));
        let (name, extends) = (&self.name, extends.unwrap_or_default());
        format!(
            "[profile.{name}]\n{MARK}. Each guarded section is one machine's result.\n{extends}"
        )
    }

    fn guarded_section(&self, notes: &[String], lines: &[&str]) -> String {
        if lines.is_empty() {
            return String::new();
        }
        let Self { name, guard, .. } = self;
        let mut section =
            format!("[profile.{name} if {guard}]\n{MARK}, which replaces it on such a machine.\n");
        section.extend(
            notes.iter().map(|it| format!("# {}\n", words::printable(it).replace('\n', " "))),
        );
        section.extend(lines.iter().map(|line| format!("{line}\n")));
        section
    }

    fn earlier(&self, text: &str) -> Result<Earlier, Diagnostic> {
        let file = Sources::default().add("".as_ref(), String::new());
        let is_same = |a: &str, b: &str| syntax::tokens(a).eq(syntax::tokens(b));
        let (mut earlier, mut depends_on_parent) = (Earlier::default(), false);
        for section in Reader::new(text, file) {
            let Some(header) = &section.header else { continue };
            if !matches!(&header.path[..], [table, name, ..] if table.name == "profile" && name.name == self.name)
            {
                continue;
            }
            let range = extent(&section, text);
            let is_ours =
                text[range.clone()].lines().nth(1).is_some_and(|it| it.trim().starts_with(MARK));
            match &header.guard {
                None if header.path.len() == 2 && is_ours => {
                    let entry = |key| section.entries.iter().find(|it| it.path[0].name == key);
                    let parent = entry("extends").map(|entry| &text[entry.value.span.range()]);
                    earlier.has_allow = entry("allow").is_some();
                    let has_excuse = text[range.clone()].contains(EXCUSE.trim_end());
                    let our_entries = usize::from(parent.is_some()) + usize::from(has_excuse);
                    earlier.has_another_parent =
                        parent != self.parent.as_deref().map(quoted).as_deref();
                    depends_on_parent |= section.entries.len() > our_entries;
                    earlier.plain = Some(range);
                }
                None if header.path.len() == 2 => return Err(self.taken("is your own")),
                Some(guard) if is_ours && is_same(&text[guard.span.range()], &self.guard) => {
                    earlier.guarded = Some(range);
                }
                _ => depends_on_parent = true,
            }
        }
        if earlier.has_another_parent && depends_on_parent {
            return Err(self.taken("has results that were measured from another profile"));
        }
        Ok(earlier)
    }

    fn taken(&self, cause: &str) -> Diagnostic {
        Code::DuplicateProfile
            .error(format!("the file's profile `{}` {cause}", self.name))
            .help("give the result another name, with `--name`")
    }
}

/// Where a file has our sections already.
#[derive(Default)]
struct Earlier {
    plain: Option<Range<usize>>,
    has_another_parent: bool,
    has_allow: bool,
    /// This machine's.
    guarded: Option<Range<usize>>,
}

/// From its header to the end of its last setting's line. Later comments belong to what follows.
fn extent(section: &Section<'_>, text: &str) -> Range<usize> {
    let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
    let header = section.header.as_ref().map_or(0..0, |header| header.span.range());
    let end = section.entries.last().map(|entry| line_end(entry.span.range().end));
    header.start..end.unwrap_or_else(|| line_end(line_end(header.end)))
}
