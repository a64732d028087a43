//! Walks a script's tree, and tells for each node how it is reached and where its output goes.

use tree_sitter::Node;

use super::bash;
use super::notes::{Context, Passage};

/// Parts of the names of the files that a script writes for another shell to read.
const SCRIPT_FILES: [&str; 7] = ["sh", "env", "ENV", "profile", "sbatch", "slurm", "bin/"];
/// The commands that act on what a here-document says.
const READERS: [&str; 8] = ["bash", "sh", "ssh", "sbatch", "qsub", "bsub", "kubectl", "docker"];
/// The commands that ask a question. Before `&&`, any other is expected to succeed.
const TESTS: [&str; 9] = ["[", "[[", "((", "command", "grep", "hash", "test", "type", "which"];
/// The commands whose settings, if they have any, are for the rest of the script.
const BUILT_IN: [&str; 7] = ["set", "setenv", ":", ".", "source", "echo", "printf"];

#[derive(Clone, Copy)]
pub struct Step<'t> {
    pub node: Node<'t>,
    pub parent: &'t str,
    pub context: Context,
    /// Whether what it prints becomes a script.
    pub is_saved: bool,
}

#[derive(Clone, Copy)]
pub struct Flow<'a> {
    pub passage: Passage<'a>,
    /// False for a step of an image's build, of which only the files are left.
    pub is_live: bool,
}

pub fn is_program(name: &str) -> bool {
    !name.starts_with("--") && !BUILT_IN.contains(&name)
}

impl<'a> Flow<'a> {
    pub fn text(self, node: Node<'_>) -> &'a str {
        &self.passage.text[bash::range(self.passage.text, node)]
    }

    /// Every node, in the order of the text.
    pub fn steps(self, root: Node<'_>, context: Context) -> impl Iterator<Item = Step<'_>> {
        let mut waiting = vec![Step { node: root, parent: "", context, is_saved: false }];
        std::iter::from_fn(move || {
            let step = waiting.pop()?;
            waiting.extend(self.below(step).into_iter().rev());
            Some(step)
        })
    }

    fn below(self, step: Step<'_>) -> Vec<Step<'_>> {
        let (kind, children) = (step.node.kind(), bash::children(step.node));
        let saves = matches!(kind, "redirected_statement" | "pipeline") && self.saves(&children);
        let steps = children.iter().enumerate().map(|(at, &node)| {
            let mut context = step.context;
            context.is_conditional |= matches!(kind, "if_statement" | "case_item")
                || kind == "list" && at > 0 && self.is_choice(step.node);
            context.runs_later |= kind == "function_definition";
            let name = node.child_by_field_name("name").filter(|_| node.kind() == "command");
            let program = name.filter(|name| is_program(self.text(*name)));
            let program = program.map(|it| self.passage.span(bash::range(self.passage.text, it)));
            context.program = context.program.or(program);
            // The parser hangs the `>` of `a && b > file` on the whole list.
            let is_saved = saves || step.is_saved && (kind != "list" || at > 0);
            Step { node, parent: kind, context, is_saved }
        });
        steps.collect()
    }

    /// Whether the right side of an `&&` or `||` is meant to run only sometimes.
    fn is_choice(self, list: Node<'_>) -> bool {
        let is_test =
            |command: &str| TESTS.contains(&command.split_whitespace().next().unwrap_or(""));
        // Reading all of it for each link of a long chain would take quadratic time.
        let left = list.child(0).map_or("", |left| self.text(left));
        let left = &left[left.ceil_char_boundary(left.len().saturating_sub(256))..];
        list.child(1).is_some_and(|operator| operator.kind() == "||")
            || left.split(['|', '&', '!']).any(is_test)
    }

    /// Whether a statement with these parts sends its output to a script, or to a shell.
    fn saves(self, parts: &[Node<'_>]) -> bool {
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
}
