//! Reads what a Dockerfile's final image would run with.

use std::ops::Range;

use parse_dockerfile::{Command, Dockerfile, Instruction, Source, Stage};

use super::notes::{Context, Notes, Passage};
use super::value::{Value, is_capitals};
use super::{bash, command, names, read_quoted_file, script};
use crate::base::{Code, Diagnostic, Span, limits};
use crate::tools::import::malformed;

pub fn read(notes: &mut Notes<'_>, passage: Passage<'_>) {
    // A few pasted lines have no stage to belong to.
    let is_from = |line: &str| {
        line.split_whitespace().next().is_some_and(|it| it.eq_ignore_ascii_case("from"))
    };
    let head = if passage.text.lines().any(is_from) { "" } else { "FROM scratch\n" };
    let text = format!("{head}{}", passage.text);
    let simplified: String = text.split_inclusive('\n').map(with_document_first).collect();
    let file = match parse_dockerfile::parse(&simplified) {
        Ok(file) => file,
        Err(error) => {
            let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let at = lines.map(str::len).sum::<usize>().saturating_sub(head.len());
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            let cause =
                cause.replace("expected newline or eof", "an instruction has too many words");
            let error = malformed(format!("cannot read the Dockerfile: {cause}"));
            return notes.report(error.at(passage.span(at..at + 1), "on this line"));
        }
    };
    let escape = file.parser_directives.escape.as_ref().map_or('\\', |it| it.value.value);
    let reader = Reader { passage, text: &text, shift: head.len(), escape };
    notes
        .under(Context { sets_defaults: true, ..notes.context }, |notes| reader.file(notes, &file));
}

/// The parser knows a here-document only at the start of a `RUN`. The line keeps its length.
fn with_document_first(line: &str) -> String {
    let delimiter = line.strip_prefix("RUN ").and_then(|rest| rest.split_once("<<"));
    let delimiter = delimiter.and_then(|(_, rest)| rest.split_whitespace().next());
    match delimiter.filter(|it| is_capitals(it.trim_matches(['-', '"', '\'']))) {
        Some(delimiter) => {
            let padding = " ".repeat(line.len().saturating_sub("RUN <<\n".len() + delimiter.len()));
            format!("RUN {padding}<<{delimiter}\n")
        }
        None => line.to_owned(),
    }
}

struct Reader<'a> {
    passage: Passage<'a>,
    text: &'a str,
    shift: usize,
    escape: char,
}

impl Reader<'_> {
    fn file(&self, notes: &mut Notes<'_>, file: &Dockerfile<'_>) {
        // The last stage, and those that it starts from.
        let (mut kept, mut base) = (Vec::<Stage<'_, '_>>::new(), None);
        for stage in file.stages().collect::<Vec<_>>().into_iter().rev() {
            let name = stage.from.as_.as_ref().map(|(_, name)| name.value.to_lowercase());
            if kept.is_empty() || name == base {
                base = Some(stage.from.image.value.to_lowercase());
                notes.notice_server(&stage.from.image.value);
                kept.push(stage);
                continue;
            }
            for instruction in stage.instructions {
                let range = match instruction {
                    Instruction::Env(it) => &it.arguments.span,
                    other => match started(other) {
                        Some(Command::Exec(it)) => &it.span,
                        Some(Command::Shell(it)) => &it.span,
                        _ => continue,
                    },
                };
                let why = "the final image does not start from this stage";
                notes.pass_over(&self.joined(range), self.span(range), why);
            }
        }
        file.global_args().for_each(|it| self.pairs(notes, &it.arguments.span, false));
        let instructions = kept.iter().rev().flat_map(|stage| stage.instructions);
        instructions.for_each(|instruction| self.instruction(notes, instruction));
        for command in command_line(&kept) {
            match command {
                Command::Exec(list) => {
                    let items =
                        list.value.iter().map(|it| Passage::within(&it.value, self.span(&it.span)));
                    let items: Vec<_> = items.collect();
                    items.iter().filter_map(unexpanded).for_each(|warning| notes.report(warning));
                    command::read_list(notes, &items);
                }
                Command::Shell(it) => {
                    script::read_quoted(notes, &self.joined(&it.span), self.span(&it.span))
                }
                _ => {}
            }
        }
    }

    fn instruction(&self, notes: &mut Notes<'_>, instruction: &Instruction<'_>) {
        match instruction {
            Instruction::Arg(it) => self.pairs(notes, &it.arguments.span, false),
            Instruction::Env(it) => self.pairs(notes, &it.arguments.span, true),
            Instruction::Run(run) => {
                let Command::Shell(line) = &run.arguments else { return };
                if run.here_docs.is_empty() {
                    let (text, place) = (self.joined(&line.span), self.span(&line.span));
                    script::read_build_step(notes, Passage::within(&text, place));
                }
                for document in &run.here_docs {
                    let place = self.span(&document.span);
                    if self.text[run.run.span.end..]
                        .lines()
                        .next()
                        .is_some_and(|it| it.contains('>'))
                    {
                        read_quoted_file(notes, &document.value.replace("\\$", "$"), place);
                    } else {
                        script::read_build_step(notes, Passage::within(&document.value, place));
                    }
                }
            }
            Instruction::Copy(copy) => {
                for source in &copy.src {
                    if let Source::HereDoc(document) = source {
                        read_quoted_file(
                            notes,
                            &document.value.replace("\\$", "$"),
                            self.span(&document.span),
                        );
                    }
                }
            }
            _ => {}
        }
    }

    /// Reads `A=1 B="2 3"`, or the older `A 1`. An `ARG` ends with the build.
    fn pairs(&self, notes: &mut Notes<'_>, range: &Range<usize>, is_kept: bool) {
        let (text, place) = (self.joined(range), self.span(range));
        let mut note = |name: &str, value: Value| {
            if is_kept { notes.export(name, value, place) } else { notes.define(name, value) }
        };
        // Docker's quotes and `$` are the shell's, and it has no operators.
        let line = format!(": {}", text.trim());
        let tree =
            bash::parse(&line[..line.floor_char_boundary(limits::SCRIPT_BYTES)], b";&|<>()#`");
        let command = tree.root_node().child(0).map(bash::children).unwrap_or_default();
        let words: Vec<_> =
            command.into_iter().skip(1).map(|word| bash::value(&line, word)).collect();
        match &words[..] {
            _ if tree.root_node().has_error() => notes.pass_over(&text, place, "cannot be read"),
            [name, first, rest @ ..] if is_kept && name.pair().is_none() => {
                let mut value = first.clone();
                for word in rest {
                    value.append(Value::text(" "));
                    value.append(word.clone());
                }
                note(name.start(), value);
            }
            pairs => {
                pairs.iter().filter_map(Value::pair).for_each(|(name, value)| note(name, value))
            }
        }
    }

    fn span(&self, range: &Range<usize>) -> Span {
        self.passage
            .span(range.start.saturating_sub(self.shift)..range.end.saturating_sub(self.shift))
    }

    /// Docker joins continued lines, and drops the comments among them, before it sees any quote.
    fn joined(&self, range: &Range<usize>) -> String {
        let lines = self
            .text
            .get(range.clone())
            .unwrap_or_default()
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        lines.map(|line| line.trim_end().strip_suffix(self.escape).unwrap_or(line)).collect()
    }
}

/// The `ENTRYPOINT` and `CMD` that Docker runs. `stages` start with the last.
fn command_line<'a, 'b>(stages: &[Stage<'a, 'b>]) -> impl Iterator<Item = &'b Command<'a>> {
    let (mut entry_point, mut arguments) = (None, None);
    for stage in stages.iter().rev() {
        let last = |is_it: fn(&&Instruction<'_>) -> bool| {
            stage.instructions.iter().rfind(is_it).and_then(started)
        };
        // A new entry point drops the arguments of the image that the stage starts from.
        if let Some(new) = last(|it| matches!(it, Instruction::Entrypoint(_))) {
            (entry_point, arguments) = (Some(new), None);
        }
        arguments = last(|it| matches!(it, Instruction::Cmd(_))).or(arguments);
    }
    let takes_arguments = !matches!(entry_point, Some(Command::Shell(_)));
    entry_point.into_iter().chain(arguments.filter(|_| takes_arguments))
}

/// The warning for a setting with `$NAME` in a list, which no shell reads.
fn unexpanded(item: &Passage<'_>) -> Option<Diagnostic> {
    let is_flag = item.text.starts_with("--") && names::is_mentioned(item.text);
    (is_flag && item.text.contains('$')).then(|| {
        Code::SuspectCode
            .warning("Docker expands no variable in a list, so the server gets this text as it is")
            .at(item.place, "the profile reads the variable")
    })
}

fn started<'a, 'b>(instruction: &'b Instruction<'a>) -> Option<&'b Command<'a>> {
    match instruction {
        Instruction::Cmd(it) => Some(&it.arguments),
        Instruction::Entrypoint(it) => Some(&it.arguments),
        _ => None,
    }
}
