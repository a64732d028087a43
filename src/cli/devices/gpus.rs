//! The table of GPUs, with each one's three numbers side by side.

use crate::base::Bytes;
use crate::cli::columns;
use crate::machine::{Capability, Gpu, Machine, usable};
use crate::system::hardware::LiveMachine;
use crate::system::hardware::nvidia::{Card, ORDER, Slice, Survey, Visibility};
use crate::tensorflow::variables::MASK;

const HEADER: [&str; 8] =
    ["TensorFlow", "CUDA", "nvidia-smi", "Model", "Memory in use", "Busy", "Compute", "UUID"];
const UNKNOWN: &str = "-";

type Row = [String; HEADER.len()];

/// The GPUs that CUDA shows, then those that it hides and what hides them.
pub fn all(gpus: &[&Gpu], machine: &dyn Machine, live: Option<&LiveMachine>) -> String {
    let survey = live.and_then(|live| live.survey().ok());
    let hidden = survey.map(Survey::hidden).unwrap_or_default();
    let least = machine.least_multiprocessors();
    let is_skipped = |gpu: &Gpu| usable::skipped(gpu, gpus, least).is_some();
    let rows = shown_rows(gpus, survey, is_skipped).chain(hidden.iter().copied().map(hidden_row));
    let faults = survey.iter().flat_map(|it| &it.faults).map(|fault| format!("\n{fault}.\n"));
    let listed = match (gpus, &hidden[..], live) {
        ([], [], None) => "The machine file lists no GPUs.\n".to_owned(),
        ([], [], Some(_)) => "CUDA shows no GPUs; `tfsession doctor` says why.\n".to_owned(),
        (_, [], _) => table(rows),
        _ => format!("{}\n{}\n", table(rows), why_hidden(&Visibility::from_environment())),
    };
    listed + &faults.collect::<String>()
}

/// TensorFlow numbers the selected GPUs in the order selected.
pub fn selected(gpus: &[&Gpu], live: Option<&LiveMachine>) -> String {
    if gpus.is_empty() {
        return "The CPU alone.\n".to_owned();
    }
    table(shown_rows(gpus, live.and_then(|live| live.survey().ok()), |_| false))
}

fn why_hidden(visibility: &Visibility) -> String {
    match (&visibility.order, &visibility.mask) {
        (Some(order), _) if !visibility.has_valid_order() => {
            format!("Hidden by {ORDER}={order:?}, which CUDA refuses.")
        }
        (_, Some(mask)) => format!("Hidden by {MASK}={mask:?}."),
        _ => format!("Hidden by CUDA itself. Under MIG, {MASK} chooses among slices by UUID."),
    }
}

fn shown_rows(
    gpus: &[&Gpu],
    survey: Option<&Survey>,
    is_skipped: impl Fn(&Gpu) -> bool,
) -> impl Iterator<Item = Row> {
    let mut names = (0..).map(|position| format!("/device:GPU:{position}"));
    gpus.iter().map(move |gpu| {
        let name = if is_skipped(gpu) { None } else { names.next() };
        let card = survey.and_then(|survey| survey.cards.iter().find(|card| card.holds(gpu)));
        [
            name.unwrap_or_else(|| "skipped".to_owned()),
            gpu.index.to_string(),
            card.map_or(UNKNOWN.to_owned(), |card| smi_number(card, card.slice(gpu))),
            gpu.name.clone(),
            usage(Some(gpu.memory), gpu.free),
            busy(gpu.utilization),
            gpu.compute.to_string(),
            short(gpu.uuid.as_deref()),
        ]
    })
}

fn hidden_row((card, slice): (&Card, Option<&Slice>)) -> Row {
    let (name, uuid, memory, free) = match slice {
        Some(it) => (it.name.as_ref().or(card.name.as_ref()), &it.uuid, it.memory, it.free),
        None => (card.name.as_ref(), &card.uuid, card.memory, card.free),
    };
    [
        "hidden".to_owned(),
        UNKNOWN.to_owned(),
        smi_number(card, slice),
        name.map_or(UNKNOWN, String::as_str).to_owned(),
        usage(memory, free),
        busy(card.utilization),
        card.compute.as_ref().map_or(UNKNOWN.to_owned(), Capability::to_string),
        short(uuid.as_deref()),
    ]
}

fn smi_number(card: &Card, slice: Option<&Slice>) -> String {
    slice.map_or(card.number.to_string(), |slice| format!("{}:{}", card.number, slice.number))
}

fn busy(utilization: Option<f64>) -> String {
    utilization.map_or(UNKNOWN.to_owned(), |share| format!("{:.0}%", share * 100.0))
}

fn usage(memory: Option<Bytes>, free: Option<Bytes>) -> String {
    const CELLS: usize = 10;
    let Some(memory) = memory else { return UNKNOWN.to_owned() };
    let Some(free) = free else { return format!("{:CELLS$} {:>8} of {memory}", "", "?") };
    let used = Bytes(memory.0.saturating_sub(free.0));
    let filled = (used.0 as f64 / memory.0 as f64 * CELLS as f64).round() as usize;
    format!("{:░<CELLS$} {used:>8} of {memory}", "█".repeat(filled))
}

/// A card's is cut to a start, which `devices` and CUDA both take for the whole. CUDA is not known
/// to do so for a slice's.
fn short(uuid: Option<&str>) -> String {
    match uuid {
        Some(card) if card.starts_with("GPU-") => card.chars().take("GPU-01234567".len()).collect(),
        other => other.unwrap_or(UNKNOWN).to_owned(),
    }
}

fn table(rows: impl Iterator<Item = Row>) -> String {
    columns::table(&HEADER, 0..0, rows) + "\n"
}
