//! Reads the session's settings from a Triton model's `config.pbtxt`.

use super::names::Name;
use super::notes::Notes;
use super::script;
use super::value::Value;
use crate::base::{Code, Diagnostic, suggest, words};
use crate::compiler::emit::triton::{FLAGS_COMMENT, INSTRUCTION};
use crate::tensorflow::triton::PARAMETERS;
use crate::tools::import::outline::{Block, TextField, child, entry};
use crate::tools::import::{Text, malformed};

/// Fields of a `ModelConfig` that neither of a session's messages has.
pub const FIELDS: [&str; 6] =
    ["platform", "backend", "max_batch_size", "parameters", "instance_group", "dynamic_batching"];

pub fn is_model_config(text: &str, top: &Block<'_>) -> bool {
    top.entries.iter().any(|entry| FIELDS.contains(&entry.name)) || text.contains(INSTRUCTION)
}

pub fn read(notes: &mut Notes<'_>, input: Text<'_>, top: &Block<'_>) -> Result<(), Diagnostic> {
    let string = |field: &TextField<'_>| input.at(field.value).trim_matches(['"', '\'']);
    notes.notice_server("tritonserver");
    for field in &top.entries {
        match field.name {
            "platform" | "backend"
                if !string(field).is_empty() && !string(field).starts_with("tensorflow") =>
            {
                let message = format!(
                    "this model is for `{}`, not TensorFlow",
                    words::clipped(string(field))
                );
                return Err(malformed(message).at(field.value, "another backend"));
            }
            "optimization" => {
                let parts = field.blocks.iter().flat_map(|block| &block.entries);
                for part in
                    parts.filter(|it| ["graph", "execution_accelerators"].contains(&it.name))
                {
                    let message =
                        format!("a profile for Triton cannot hold `optimization.{}`", part.name);
                    let warning = Code::NotImported.warning(message).at(part.key, "left out");
                    notes.report(warning.help("keep it in this file"));
                }
            }
            "parameters" => {
                for parameter in &field.blocks {
                    let Some(key) = entry(parameter, "key")? else { continue };
                    let text = child(parameter, "value")?.map(|it| entry(it, "string_value"));
                    let text = text.transpose()?.flatten();
                    let (value, place) = text.map_or(("", key.value), |it| (string(it), it.value));
                    if let Some(setting) = PARAMETERS.iter().find(|it| it.name == string(key)) {
                        notes.set(Name::Triton(setting), Value::text(value), place);
                    } else if let Some(meant) =
                        suggest::nearest(string(key), PARAMETERS.iter().map(|it| it.name))
                    {
                        let message =
                            format!("Triton does not read the parameter `{}`", string(key));
                        let warning = Code::NotImported.warning(message).at(key.value, "left out");
                        notes.report(warning.help(format!("did you mean `{meant}`?")));
                    }
                }
            }
            _ => {}
        }
    }
    // The file that `build` writes has no other place for the server's flags.
    if let Some(at) = input.text.find(FLAGS_COMMENT).map(|at| at + FLAGS_COMMENT.len()) {
        let flags = input.text[at..].lines().next().unwrap_or_default();
        script::read_quoted(notes, flags, input.span(at..at + flags.len()));
    }
    Ok(())
}
