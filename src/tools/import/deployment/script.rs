//! Reads a shell script without running it: every command counts, whether or not it is reached.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::command::{self, Word};
use super::names::{self, Name};
use super::notes::{Context, Notes, Passage};
use super::value::{Part, Value};
use super::{bash, read_quoted_file};
use crate::base::{Code, Span, limits};
use crate::tools::import::malformed;

/// Parts of the names of the files that a script writes for another shell to read.
const SCRIPT_FILES: [&str; 7] = ["sh", "env", "ENV", "profile", "sbatch", "slurm", "bin/"];
/// The commands that act on what a here-document says.
const READERS: [&str; 8] = ["bash", "sh", "ssh", "sbatch", "qsub", "bsub", "kubectl", "docker"];

const SPACED: &str = "a shell takes no space before `=`";

pub fn read(notes: &mut Notes<'_>, passage: Passage<'_>) {
    walk(notes, passage, true);
}

pub fn read_quoted(notes: &mut Notes<'_>, text: &str, place: Span) {
    notes.notice_server(text);
    if names::is_mentioned(text) {
        notes.quoted(place, |notes| read(notes, Passage::within(text, place)));
    }
}

/// Reads a step of an image's build. Only the files that it writes outlast it.
pub fn read_build_step(notes: &mut Notes<'_>, passage: Passage<'_>) {
    walk(notes, passage, false);
}

fn walk(notes: &mut Notes<'_>, passage: Passage<'_>, is_live: bool) {
    if passage.text.len() > limits::SCRIPT_BYTES {
        return notes
            .report(Code::LimitExceeded.error("a script is larger than the limit of 256 KiB"));
    }
    let tree = bash::parse(passage.text, b"");
    let unread = names::mentions(passage.text).collect();
    let mut script =
        Script { passage, is_live, unread, exports_all: false, starts_programs: false };
    let mut steps =
        vec![Step { node: tree.root_node(), parent: "", context: notes.context, is_saved: false }];
    while let Some(step) = steps.pop() {
        notes.under(step.context, |notes| script.visit(notes, step));
        steps.extend(script.below(step).into_iter().rev());
    }
    notes.needs_exports |= script.starts_programs && !script.exports_all;
    if let Some(&at) = script.unread.first() {
        let end = passage.text[at..].find('\n').map_or(passage.text.len(), |end| at + end);
        let error = malformed("cannot follow the shell's syntax around this setting");
        let help = "look for an unclosed quote or bracket, or import this command alone";
        notes.report(error.at(passage.span(at..end), "not read").help(help));
    }
}

struct Script<'a> {
    passage: Passage<'a>,
    is_live: bool,
    /// Where settings seem to be, in what has not been visited.
    unread: BTreeSet<usize>,
    exports_all: bool,
    starts_programs: bool,
}

#[derive(Clone, Copy)]
struct Step<'t> {
    node: Node<'t>,
    parent: &'t str,
    context: Context,
    /// Whether what it prints becomes a script.
    is_saved: bool,
}

impl<'a> Script<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        &self.passage.text[bash::range(self.passage.text, node)]
    }

    fn word(&self, node: Node<'_>) -> Word {
        let place = self.passage.span(bash::range(self.passage.text, node));
        Word { value: bash::value(self.passage.text, node), place }
    }

    fn below<'t>(&self, step: Step<'t>) -> Vec<Step<'t>> {
        let (kind, children) = (step.node.kind(), bash::children(step.node));
        let is_tested =
            kind == "list" && children.first().is_some_and(|it| it.kind() == "test_command");
        let mut context = step.context;
        context.is_conditional |= is_tested || matches!(kind, "if_statement" | "case_item");
        let saves = matches!(kind, "redirected_statement" | "pipeline") && self.saves(&children);
        let steps = children.iter().enumerate().map(|(at, &node)| {
            // The parser hangs the `>` of `a && b > file` on the whole list.
            let is_saved = saves || step.is_saved && (kind != "list" || at > 0);
            Step { node, parent: kind, context, is_saved }
        });
        steps.collect()
    }

    /// Whether a statement with these parts sends its output to a script, or to a shell.
    fn saves(&self, parts: &[Node<'_>]) -> bool {
        let is_script =
            |file: &str| !self.is_live || SCRIPT_FILES.iter().any(|part| file.contains(part));
        let has_document = parts.iter().any(|part| part.kind() == "heredoc_redirect");
        parts.iter().enumerate().any(|(at, &part)| {
            let text = self.text(part);
            let program = text.split_whitespace().next().unwrap_or_default();
            match part.kind() {
                "file_redirect" => {
                    text.starts_with('>') && !text.starts_with(">&") && is_script(text)
                }
                // What follows `<<EOF` on its line is part of the redirection.
                "heredoc_redirect" => {
                    let line = text.lines().next().unwrap_or_default();
                    let mut rest = line.split(['>', '|']).skip(1);
                    rest.any(|to| is_script(to) || READERS.iter().any(|reader| to.contains(reader)))
                }
                "command" if program == "tee" => is_script(text),
                "command" => (at > 0 || has_document) && READERS.contains(&program),
                _ => false,
            }
        })
    }

    fn visit(&mut self, notes: &mut Notes<'_>, Step { node, parent, is_saved, .. }: Step<'_>) {
        let (text, range) = (self.text(node), bash::range(self.passage.text, node));
        let place = self.passage.span(range.clone());
        match node.kind() {
            "command" => self.command(notes, node, is_saved),
            "heredoc_body" if is_saved => read_quoted_file(notes, &text.replace("\\$", "$"), place),
            "heredoc_body"
            | "file_redirect"
            | "herestring_redirect"
            | "test_command"
            | "comment"
            | "variable_assignment"
            | "declaration_command"
            | "unset_command"
                if !self.is_live => {}
            "heredoc_body" => notes.pass_over(text, place, "in a here-document"),
            // In `a 2>&1 --flag`, the parser gives the flag to the redirection.
            "file_redirect" => {
                let words: Vec<_> =
                    bash::children(node).into_iter().map(|it| self.word(it)).collect();
                command::read(notes, &words);
            }
            "herestring_redirect" | "test_command" => {}
            "comment" => {
                if let Some(options) = text.strip_prefix("#SBATCH").or(text.strip_prefix("#PBS")) {
                    read_quoted(notes, &format!(":{options}"), place);
                }
            }
            "variable_assignment" => self.assignment(notes, node, parent),
            "declaration_command" | "unset_command" => self.declaration(notes, node),
            "expansion" if self.is_live => return self.default(notes, node),
            "for_statement" if self.is_live => {
                let name = node.child_by_field_name("variable").map_or("", |it| self.text(it));
                return notes.define(name, Part::Unknown.into());
            }
            _ => return,
        }
        if !node.has_error() || node.kind() == "heredoc_body" {
            self.unread.extract_if(range, |_| true).for_each(drop);
        }
    }

    fn command(&mut self, notes: &mut Notes<'_>, node: Node<'_>, is_saved: bool) {
        let is_word = |it: &Node<'_>| {
            !it.kind().ends_with("_assignment") && !it.kind().ends_with("_redirect")
        };
        let words: Vec<_> =
            bash::children(node).into_iter().filter(is_word).map(|it| self.word(it)).collect();
        let [program, arguments @ ..] = &words[..] else { return };
        match program.value.start() {
            "echo" | "printf" if is_saved => {
                let texts = arguments.iter().map(|word| word.value.to_string());
                let texts = texts
                    .skip_while(|it| it.starts_with("%s") || it.starts_with('-') && it.len() < 4);
                let separator = if program.value.start() == "echo" { " " } else { "\n" };
                let printed = texts.collect::<Vec<_>>().join(separator).replace("\\n", "\n");
                read_quoted_file(notes, &printed, self.word(node).place);
            }
            "echo" | "printf" | "grep" | "log" => {}
            _ if !self.is_live => {
                // `sed` may well put a flag into the image's entry point.
                if program.value.start() == "sed" {
                    notes.pass_over(self.text(node), self.word(node).place, "in an edit of a file");
                }
            }
            // A comment or a missing `\` has ended the command that these flags were meant for.
            flag if flag.starts_with("--") && self.starts_programs => {
                notes.pass_over(self.text(node), program.place, "not part of the command above");
            }
            name => {
                let has = |option: &str| arguments.iter().any(|it| it.value.start() == option);
                self.exports_all |= name == "set" && (has("-a") || has("allexport"));
                self.starts_programs |=
                    !name.starts_with("--") && !["set", ":", ".", "source"].contains(&name);
                if names::is_variable(name) {
                    notes.pass_over(self.text(node), program.place, SPACED);
                }
                command::read(notes, &words);
            }
        }
    }

    fn assignment(&mut self, notes: &mut Notes<'_>, node: Node<'_>, parent: &str) {
        let name = node.child_by_field_name("name").map_or("", |name| self.text(name));
        let (place, given) = (self.word(node).place, node.child_by_field_name("value"));
        if let Some(array) = given.filter(|given| given.kind() == "array") {
            let items = bash::children(array).into_iter().filter(|it| it.kind() != "comment");
            return command::read(notes, &items.map(|it| self.word(it)).collect::<Vec<_>>());
        }
        let appends = node.child(1).is_some_and(|operator| operator.kind() == "+=");
        let mut value = if appends { Value::variable(name, None) } else { Value::default() };
        value.append(given.map(|given| self.word(given).value).unwrap_or_default());
        // Apptainer hands such a variable on without its prefix.
        let inner = name.strip_prefix("APPTAINERENV_").or(name.strip_prefix("SINGULARITYENV_"));
        if parent == "command" || inner.is_some() {
            notes.exported.insert(inner.unwrap_or(name).to_owned());
        }
        notes.set_variable(inner.unwrap_or(name), value.clone(), place);
        if !names::is_variable(name) {
            // Such as `ARGS="--flag=1"`, which a later command expands.
            read_quoted(notes, &format!(": {value}"), place);
        }
        if parent != "command" {
            notes.define(name, value);
        }
    }

    fn declaration(&mut self, notes: &mut Notes<'_>, node: Node<'_>) {
        let (text, children) = (self.text(node), bash::children(node));
        let exports =
            text.starts_with("export") || children.iter().any(|it| self.text(*it) == "-x");
        for child in children {
            let name = self.text(child.child_by_field_name("name").unwrap_or(child));
            let (word, setting) = (self.word(child), Name::Variable(name.to_owned()));
            match child.kind() {
                _ if node.kind() == "unset_command" => {
                    if notes.settings.iter().any(|it| it.name == setting) {
                        let warning =
                            Code::SuspectCode.warning(format!("{setting} is set and then unset"));
                        notes.report(warning.at(word.place, "the profile keeps it"));
                    }
                }
                "variable_name"
                    if names::is_variable(name) && text.contains(&format!("{name} =")) =>
                {
                    notes.pass_over(&format!("{name}="), word.place, SPACED);
                }
                "variable_assignment" | "variable_name" => {
                    notes.exported.extend(exports.then(|| name.to_owned()));
                }
                _ => command::variable(notes, &word.value, word.place),
            }
        }
    }

    /// `${NAME:=default}` assigns.
    fn default(&self, notes: &mut Notes<'_>, node: Node<'_>) {
        if let (Some(name), Some(":=" | "=")) = (node.child(1), node.child(2).map(|it| it.kind())) {
            let Word { value, place } = self.word(node);
            notes.set_variable(self.text(name), value.clone(), place);
            notes.define(self.text(name), value);
        }
    }
}
