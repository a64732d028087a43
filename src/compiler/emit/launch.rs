//! The environment that `exec` and the `env` and `dotenv` formats give a program.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::base::{Code, Diagnostic, Report, Reported, Span, words};
use crate::compiler::check::Output;
use crate::compiler::evaluate::{Devices, EnvironmentVariable};
use crate::compiler::lower;
use crate::machine::{Gpu, Machine};
use crate::tensorflow::message::{Node, binary};
use crate::tensorflow::variables::{CARRIERS, MASK};

/// The variables that hold the two messages.
pub const CONFIG: &str = "TFSESSION_CONFIG";
pub const RUN: &str = "TFSESSION_RUN";

pub struct Variable {
    pub name: String,
    pub value: String,
    /// The setting that it carries, if it carries just one.
    carries: Option<Span>,
}

pub fn variables(output: &Output<'_>, report: &mut Report) -> Result<Vec<Variable>, Reported> {
    let checked = &output.checked;
    let variable = |name: &str, value, carries| Variable { name: name.to_owned(), value, carries };
    let encoded = |message: &Node| BASE64_STANDARD.encode(binary::encode(message));
    let mut variables = vec![
        variable(CONFIG, encoded(&config(output)), None),
        variable(RUN, encoded(&checked.run), None),
    ];

    if let Some(devices) = checked.maskable(output.machine) {
        match mask(devices, output.machine) {
            Ok(mask) => variables.push(variable(MASK, mask, Some(devices.origin.setting()))),
            Err(error) => _ = report.error(error),
        }
    }
    for carrier in &CARRIERS {
        if let Some(node) = checked.config.field(carrier.field) {
            variables.push(variable(
                carrier.name,
                node.to_string(),
                node.origin.map(|it| it.setting()),
            ));
        }
    }
    let derived = variables.len();
    for written @ EnvironmentVariable { name, text: value, .. } in &checked.environment {
        match variables[..derived].iter().find(|variable| variable.name == **name) {
            None => variables.push(variable(name, value.to_string(), None)),
            Some(same) if same.value == **value => {}
            Some(other) => _ = report.error(conflict(other, written)),
        }
    }
    report.verdict().map(|()| variables)
}

/// The config for a program that has these variables.
pub fn config(output: &Output<'_>) -> Node {
    let masked = output.checked.maskable(output.machine);
    match masked.map_or(0, |devices| devices.selection.members.len()) {
        0 => output.checked.config.clone(),
        count => lower::renumbered(&output.checked.config, count),
    }
}

/// By UUID, because a number would be read afresh against whatever order and mask the program has.
pub fn mask(devices: &Devices, machine: &dyn Machine) -> Result<String, Diagnostic> {
    let members = &devices.selection.members;
    if members.is_empty() {
        // Windows does not tell an empty variable from an unset one.
        return Ok(if cfg!(windows) { "-1" } else { "" }.to_owned());
    }
    let gpus = machine.gpus().expect("they were selected from this list");
    let uuids = members.iter().map(|&member| {
        let uuid = gpus[member].uuid.as_deref().filter(|uuid| is_uuid(uuid));
        uuid.ok_or_else(|| no_uuid(&gpus[member], machine, devices.origin.value))
    });
    Ok(uuids.collect::<Result<Vec<_>, _>>()?.join(","))
}

/// A machine file may hold any text, which CUDA would take for a number or a list.
fn is_uuid(text: &str) -> bool {
    (text.starts_with("GPU-") || text.starts_with("MIG-")) && !text.contains(',')
}

fn no_uuid(gpu: &Gpu, machine: &dyn Machine, selector: Span) -> Diagnostic {
    let message = format!("{gpu}, has no known UUID, so `{MASK}` cannot name it");
    Code::NoUuid.error(message).at(selector, "selects it").help(match machine.name() {
        Some(_) => "add its `uuid` to the machine file, as `nvidia-smi -L` prints it",
        None => "update the driver, or set the mask yourself and leave `devices` unset",
    })
}

fn conflict(derived: &Variable, written: &EnvironmentVariable) -> Diagnostic {
    let Variable { name, value, carries } = derived;
    let message = format!("`environment.{name}` goes against the rest of the profile");
    let error = Code::EnvironmentConflict
        .error(message)
        .help(format!("remove it; `environment.{name} = unset` removes an inherited one"));
    let error = carries.iter().fold(error, |it, &setting| {
        it.at(setting, format!("makes it {:?}", words::clipped(value)))
    });
    error.at(written.span, "set here")
}
