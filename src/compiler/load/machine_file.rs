//! Machine files: what a process on another machine would see, written as TOML.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use crate::base::diagnostic::{Code, Diagnostic, suggest, words};
use crate::base::source::{FileId, Sources, Span};
use crate::base::units::{Bytes, Dimension};
use crate::language::syntax;
use crate::language::value::Data;
use crate::machine::world::World;
use crate::machine::{Capability, Fact, FactValue, Gpu, Machine, world};

#[derive(Debug)]
pub struct DescribedMachine {
    name: String,
    facts: Vec<(Fact, FactValue)>,
    gpus: Vec<Gpu>,
}

impl Machine for DescribedMachine {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn fact(&self, fact: Fact) -> Option<FactValue> {
        self.facts.iter().find(|(known, _)| *known == fact).map(|(_, value)| value.clone())
    }

    fn gpus(&self) -> Result<&[Gpu], &str> {
        Ok(&self.gpus)
    }

    fn may_have_gpus(&self) -> bool {
        !self.gpus.is_empty()
    }
}

/// Reads a machine file. `named_at` is where a profile asks for it, if one does.
pub fn load(
    world: &dyn World,
    sources: &mut Sources,
    path: &Path,
    named_at: Option<Span>,
) -> Result<DescribedMachine, Vec<Diagnostic>> {
    let file = world::read_source(world, sources, path, named_at).map_err(|error| vec![error])?;
    let text = &sources[file].text;
    let document = toml::from_str(text).map_err(|error| vec![unreadable(&error, text, file)])?;
    let mut checker = Checker { file, errors: Vec::new() };
    // The name becomes a folder's, which `...toml` must not make `..`.
    let stem = path.file_stem().filter(|stem| *stem != "." && *stem != "..").or(path.file_name());
    let name = stem.unwrap_or_default().to_string_lossy().into_owned();
    let machine = checker.machine(name, document);
    if checker.errors.is_empty() { Ok(machine) } else { Err(checker.errors) }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    host: HostTable,
    cpu: CpuTable,
    #[serde(default)]
    gpu: Vec<GpuTable>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct HostTable {
    name: Option<String>,
    os: Option<Spanned<String>>,
    cpus: Option<Spanned<i64>>,
    memory: Option<Size>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct CpuTable {
    count: Spanned<i64>,
    cores: Option<Spanned<i64>>,
    sockets: Option<Spanned<i64>>,
    numa_nodes: Option<Spanned<i64>>,
    arch: Option<String>,
    model: Option<String>,
    features: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct GpuTable {
    name: String,
    uuid: Option<Spanned<String>>,
    pci: Option<String>,
    memory: Size,
    free: Option<Size>,
    compute: Spanned<f64>,
    utilization: Option<Spanned<f64>>,
    numa_node: Option<u32>,
}

/// Any value, so that a bare number gets our message about units.
type Size = Spanned<toml::Value>;

struct Checker {
    file: FileId,
    errors: Vec<Diagnostic>,
}

impl Checker {
    fn require<T>(&mut self, holds: bool, value: &Spanned<T>, message: &str) {
        if !holds {
            let span = Span::new(self.file, value.span());
            self.errors
                .push(Diagnostic::error(Code::InvalidMachine, message).at(span, "not possible"));
        }
    }

    fn machine(&mut self, name: String, Document { host, cpu, gpu }: Document) -> DescribedMachine {
        let count = self.count(&cpu.count);
        let cores = cpu.cores.map_or(count, |written| {
            let cores = self.count(&written);
            self.require(cores <= count || count == 0, &written, "`cores` cannot be above `count`");
            cores
        });
        let counts = [
            (Fact::CpuCount, count),
            (Fact::CpuCores, cores),
            (Fact::CpuSockets, cpu.sockets.map_or(1, |sockets| self.count(&sockets))),
            (Fact::CpuNumaNodes, cpu.numa_nodes.map_or(1, |nodes| self.count(&nodes))),
            (Fact::HostCpus, host.cpus.map_or(count, |cpus| self.count(&cpus))),
        ];
        if let Some(os) = &host.os {
            let known = ["linux", "macos", "windows"].contains(&os.get_ref().as_str());
            self.require(known, os, r#"`os` is "linux", "macos" or "windows""#);
        }
        let optional = [
            (Fact::CpuArch, cpu.arch.map(FactValue::Text)),
            (Fact::CpuModel, cpu.model.map(FactValue::Text)),
            (Fact::CpuFeatures, cpu.features.map(FactValue::Words)),
            (Fact::HostName, host.name.map(FactValue::Text)),
            (Fact::HostOs, host.os.map(|os| FactValue::Text(os.into_inner()))),
            (Fact::HostMemory, host.memory.and_then(|size| self.size(&size)).map(FactValue::Size)),
        ];
        let counts = counts.into_iter().map(|(fact, count)| (fact, FactValue::Count(count)));
        let optional = optional.into_iter().filter_map(|(fact, value)| Some((fact, value?)));

        let mut uuids = std::collections::HashSet::new();
        for uuid in gpu.iter().filter_map(|gpu| gpu.uuid.as_ref()) {
            self.require(
                uuids.insert(uuid.get_ref().to_lowercase()),
                uuid,
                "two GPUs have this UUID",
            );
        }
        let gpus = gpu.into_iter().enumerate().map(|(index, gpu)| self.gpu(index, gpu)).collect();
        DescribedMachine { name, facts: counts.chain(optional).collect(), gpus }
    }

    fn gpu(&mut self, index: usize, table: GpuTable) -> Gpu {
        let memory = self.size(&table.memory);
        let free = table.free.map_or(memory, |written| {
            let free = self.size(&written);
            self.require(
                memory.is_none() || free <= memory,
                &written,
                "`free` cannot be above `memory`",
            );
            free
        });
        let tenths = (table.compute.get_ref() * 10.0).round();
        let is_capability =
            (10.0..1000.0).contains(&tenths) && tenths / 10.0 == *table.compute.get_ref();
        self.require(is_capability, &table.compute, "`compute` is a capability such as 8.6");
        let utilization = table.utilization.map_or(0.0, |share| {
            self.require(
                (0.0..=1.0).contains(share.get_ref()),
                &share,
                "`utilization` is from 0 to 1",
            );
            share.into_inner()
        });
        Gpu {
            index,
            name: table.name,
            uuid: table.uuid.map(Spanned::into_inner),
            pci: table.pci,
            memory: memory.unwrap_or_default(),
            free,
            compute: Capability { major: tenths as u32 / 10, minor: tenths as u32 % 10 },
            utilization: Some(utilization),
            numa_node: table.numa_node,
        }
    }

    fn count(&mut self, written: &Spanned<i64>) -> u64 {
        self.require(*written.get_ref() > 0, written, "a count must be at least 1");
        u64::try_from(*written.get_ref()).unwrap_or(0)
    }

    fn size(&mut self, written: &Size) -> Option<Bytes> {
        let span = Span::new(self.file, written.span());
        let literal = written.get_ref().as_str().and_then(|text| syntax::literal(text, span));
        let size = match literal.map(|value| value.data) {
            Some(Data::Amount(Dimension::Size, bytes)) => bytes.try_into().ok().map(Bytes),
            _ => None,
        };
        self.require(
            size.is_some(),
            written,
            r#"a size is a string with a unit, such as "24GiB" or "40326MiB""#,
        );
        size
    }
}

/// serde's message, in the manual's words and with the nearest key.
fn unreadable(error: &toml::de::Error, text: &str, file: FileId) -> Diagnostic {
    let span = Span::new(file, error.span().unwrap_or(0..0));
    let message = error.message();
    if message.starts_with("unknown field") {
        let typed = &text[span.range()];
        let known: Vec<&str> = message
            .rsplit_once(", expected")
            .map_or("", |(_, rest)| rest)
            .split('`')
            .skip(1)
            .step_by(2)
            .collect();
        let error = Diagnostic::error(
            Code::UnknownKey,
            format!("a machine file has no key `{}` here", words::clipped(typed)),
        );
        return suggest::choose(
            error.at(span, "unknown key"),
            span,
            typed,
            "keys here",
            known.into_iter(),
        );
    }
    if let Some(cause) = syntax::lookalike(text, span) {
        return cause;
    }
    let message = message
        .replace("field", "key")
        .replace("i64", "a whole number")
        .replace("u32", "a whole number")
        .replace("f64", "a number")
        .replace("invalid type: map, expected a sequence", "each GPU's header is `[[gpu]]`");
    let error = Diagnostic::error(
        Code::InvalidMachine,
        format!("cannot read this machine file: {message}"),
    )
    .at(span, "here");
    error.help("a machine file is plain TOML, with sizes in quotes; `tfsession devices --format toml` writes one")
}
