//! A model's description, for people.

use anstyle::Style;
use comfy_table::{Table, presets};

use super::Contents;
use crate::base::words;
use crate::tensorflow::saved_model::description::{Collection, Description, Saver, Signature};
use crate::tensorflow::saved_model::escaped;
use crate::tensorflow::saved_model::placement::name_some;
use crate::tensorflow::saved_model::tensor::{Layout, Tensor};

const HEADING: Style = Style::new().bold();

pub fn report(report: &Contents<'_>) -> String {
    let graphs: String = report.meta_graphs.iter().map(graph).collect();
    format!("{}\n{graphs}", escaped(report.path))
}

fn graph(graph: &Description<'_>) -> String {
    let title = match graph.tags {
        [] => "Graph without tags".to_owned(),
        tags => format!("Graph tagged {}", tags.join(",")),
    };
    let size = [words::count(graph.nodes, "node"), words::count(graph.functions, "function")];
    let summary = [
        ["TensorFlow".into(), graph.tensorflow_version.unwrap_or("not recorded").into()],
        ["Size".into(), size.join(" and ")],
    ];
    let mut text = section("", &title, summary);
    let mut add = |section: String| text.push_str(&section);
    for (name, signature) in &graph.signatures {
        add(self::signature(name, signature));
    }
    if graph.signatures.is_empty() {
        add(part::<0>("Signatures", []));
    }
    add(part("Saver", graph.saver.iter().flat_map(saver)));
    add(part("Assets", graph.assets.iter().map(|it| [it.filename.clone(), it.tensor.clone()])));
    add(part(
        "Collections",
        graph.collections.iter().map(|(&name, it)| [name.into(), collection(it)]),
    ));
    add(part(
        "Devices asked for",
        graph
            .devices
            .iter()
            .map(|(&device, nodes)| [device.into(), name_some(nodes.iter().copied(), nodes.len())]),
    ));
    text
}

fn signature(name: &str, signature: &Signature<'_>) -> String {
    let mut rows = Vec::new();
    for (direction, tensors) in [("input", &signature.inputs), ("output", &signature.outputs)] {
        for (key, tensor) in tensors {
            tensor_rows([direction, key], tensor, &mut rows);
        }
    }
    match signature.method {
        "" => part(&format!("Signature {name}"), rows),
        method => part(&format!("Signature {name} ({method})"), rows),
    }
}

/// One row for the value, then one for each tensor that is a part of it.
fn tensor_rows([direction, key]: [&str; 2], tensor: &Tensor<'_>, rows: &mut Vec<[String; 5]>) {
    let shape = match (&tensor.shape, &tensor.dtype) {
        (None, None) => String::new(),
        (None, Some(_)) => "any rank".to_owned(),
        (Some(sizes), _) => {
            let sizes = sizes.iter().map(|size| size.map_or("?".into(), |size| size.to_string()));
            format!("[{}]", sizes.collect::<Vec<_>>().join(", "))
        }
    };
    let dtype = tensor.dtype.as_deref().unwrap_or_default();
    let row = |carrier: &str| [direction, key, dtype, &shape, carrier].map(str::to_owned);
    match &tensor.layout {
        Layout::Dense { name } => rows.push(row(name)),
        Layout::Sparse { values, indices, dense_shape } => {
            rows.push(row("sparse"));
            let parts = [("· values", values), ("· indices", indices), ("· shape", dense_shape)];
            rows.extend(parts.map(|(part, name)| ["", part, "", "", name].map(str::to_owned)));
        }
        Layout::Composite { type_spec, components } => {
            rows.push(row(type_spec));
            let outer = if direction.is_empty() { key } else { "" };
            for (position, component) in components.iter().enumerate() {
                let key = format!("{outer} · {position}");
                tensor_rows(["", key.trim_start()], component, rows);
            }
        }
    }
}

fn saver(saver: &Saver<'_>) -> [[String; 2]; 5] {
    let format = format!("{}{}", saver.version, if saver.sharded { ", sharded" } else { "" });
    let mut keeps = match saver.max_to_keep {
        ..=0 => "every checkpoint".to_owned(),
        most => format!("the last {most}"),
    };
    if saver.keep_checkpoint_every_n_hours > 0.0 {
        keeps += &format!(", and one every {} hours", saver.keep_checkpoint_every_n_hours);
    }
    [
        ["file name", saver.filename_tensor_name],
        ["save", saver.save_tensor_name],
        ["restore", saver.restore_op_name],
        ["format", &format],
        ["keeps", &keeps],
    ]
    .map(|row| row.map(str::to_owned))
}

fn collection(collection: &Collection<'_>) -> String {
    match *collection {
        Collection::Nodes { values } => words::list(values, "and"),
        Collection::Integers { values } => words::list(values, "and"),
        Collection::Floats { values } => words::list(values, "and"),
        Collection::Bytes { count } => words::count(count, "encoded value"),
        Collection::Messages { count } => words::count(count, "message"),
        Collection::Empty => "empty".to_owned(),
    }
}

fn part<const N: usize>(title: &str, rows: impl IntoIterator<Item = [String; N]>) -> String {
    section("  ", title, rows)
}

/// Everything of a graph is printed through here, so nothing from a model goes unescaped.
fn section<const N: usize>(
    indent: &str,
    title: &str,
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let heading = format!("\n{indent}{HEADING}{}{HEADING:#}", escaped(title));
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| escaped(&cell))));
    if table.is_empty() {
        return format!("{heading}: none\n");
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((2, 0)));
    let lines: String =
        table.lines().map(|line| format!("{indent}{}\n", line.trim_end())).collect();
    format!("{heading}\n{lines}")
}
