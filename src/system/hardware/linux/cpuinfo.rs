//! The processor's model and features, from `/proc/cpuinfo`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// On aarch64 the kernel gives no name, only Arm's number for the core.
const ARM_CORES: [(&str, &str); 10] = [
    ("0xd03", "Cortex-A53"),
    ("0xd07", "Cortex-A57"),
    ("0xd08", "Cortex-A72"),
    ("0xd0b", "Cortex-A76"),
    ("0xd0c", "Neoverse-N1"),
    ("0xd40", "Neoverse-V1"),
    ("0xd42", "Cortex-A78AE"),
    ("0xd49", "Neoverse-N2"),
    ("0xd4f", "Neoverse-V2"),
    ("0xd84", "Neoverse-V3"),
];
const ARM_LIMITED: &str = "0x41";

/// The lines about one processor.
pub struct Processor(Vec<String>);

impl Processor {
    /// Reads no further, because the kernel builds the file one CPU at a time.
    pub fn first(root: &Path) -> Option<Self> {
        let lines = BufReader::new(File::open(root.join("proc/cpuinfo")).ok()?).lines();
        Some(Self(lines.map_while(Result::ok).take_while(|line| !line.is_empty()).collect()))
    }

    pub fn model(&self) -> Option<String> {
        if let Some(name) = self.field("model name") {
            return Some(name.to_owned());
        }
        let (implementer, part) = (self.field("CPU implementer")?, self.field("CPU part")?);
        Some(match ARM_CORES.iter().find(|core| implementer == ARM_LIMITED && core.0 == part) {
            Some((_, name)) => (*name).to_owned(),
            None => format!("implementer {implementer} part {part}"),
        })
    }

    pub fn features(&self) -> Option<Vec<String>> {
        let features = self.field("flags").or_else(|| self.field("Features"))?;
        Some(features.split_whitespace().map(str::to_owned).collect())
    }

    fn field(&self, name: &str) -> Option<&str> {
        let mut fields = self.0.iter().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    }
}
