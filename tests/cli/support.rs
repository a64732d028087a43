//! Runs the real binary in a folder of its own.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

/// Compares text with this test's file in `tests/snapshots/`.
macro_rules! snapshot {
    ($($argument:expr),+) => {
        insta::with_settings!({
            snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots"),
            omit_expression => true,
        }, { insta::assert_snapshot!($($argument),+) })
    };
}

pub const SOURCE: &str = "case.tfsession";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder holding `case.tfsession`, and the machines of `examples/machines/` as `NAME.toml`.
pub fn case(source: &str) -> Case {
    Case::empty().file(SOURCE, source)
}

/// As [`case`], for a source that is these lines under `[profile.p]`.
pub fn profile(lines: &str) -> Case {
    case(&format!("[profile.p]\n{lines}\n"))
}

pub struct Case {
    folder: TempDir,
    /// The files that a transcript shows.
    shown: Vec<(String, String)>,
    machine: String,
    environment: Vec<(String, String)>,
    input: Vec<u8>,
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// Standard output as it was written.
    pub bytes: Vec<u8>,
}

impl Case {
    /// A folder with nothing but the machines.
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        for machine in fs::read_dir(repository("examples/machines")).unwrap() {
            let machine = machine.unwrap();
            fs::copy(machine.path(), folder.path().join(machine.file_name())).unwrap();
        }
        Self {
            folder,
            shown: Vec::new(),
            machine: "laptop".to_owned(),
            environment: Vec::new(),
            input: Vec::new(),
        }
    }

    pub fn file(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, &contents);
        self.shown.push((name.to_owned(), String::from_utf8_lossy(contents.as_ref()).into_owned()));
        self
    }

    /// The machine for [`Self::show`] and what is built on it. The default is `laptop`.
    pub fn on(mut self, machine: &str) -> Self {
        machine.clone_into(&mut self.machine);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn stdin(mut self, input: impl AsRef<[u8]>) -> Self {
        self.input = input.as_ref().to_owned();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The files below a folder, sorted, by their paths from it.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let mut walk = ignore::WalkBuilder::new(&root);
        let entries = walk.standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten();
        entries
            .filter(|entry| entry.path().is_file())
            .map(|entry| entry.path().strip_prefix(&root).unwrap().display().to_string())
            .collect()
    }

    /// `arguments` are split as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tfsession"));
        for (name, _) in env::vars_os() {
            if ["TF_", "TFSESSION_", "CUDA_", "SLURM_", "WSL_", "CLICOLOR", "NO_COLOR"]
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.folder.path())
            // Its own folder, so that no test sees another's claims.
            .env("TFSESSION_CLAIMS", self.folder.path())
            .envs(self.environment.clone());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that refuses its arguments never reads its input.
        let _ = child.stdin.take().unwrap().write_all(&self.input);
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let status = output
            .status
            .code()
            .filter(|_| !stderr.contains("panicked at"))
            .unwrap_or_else(|| panic!("crashed: {stderr}"));
        Run {
            status,
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr,
            bytes: output.stdout,
        }
    }

    /// The files, the command and all that it prints: what a snapshot holds.
    pub fn transcript(&self, arguments: &str) -> String {
        let mut text = String::new();
        for (name, contents) in &self.shown {
            writeln!(text, "──── {name}\n{}", contents.trim_end()).unwrap();
        }
        let environment: String =
            self.environment.iter().map(|(name, value)| format!("{name}={value} ")).collect();
        let Run { status, stdout, stderr, .. } = self.run(arguments);
        format!(
            "{text}──── {environment}tfsession {arguments}\n{stderr}{stdout}──── status {status}"
        )
    }

    fn show_arguments(&self, more: &str) -> String {
        format!("show {SOURCE} -p p --machine {}.toml {more}", self.machine).trim_end().to_owned()
    }

    /// Shows profile `p`.
    pub fn show(&self, more: &str) -> Run {
        self.run(&self.show_arguments(more))
    }

    /// Checks profile `p`.
    pub fn check(&self, more: &str) -> Run {
        self.run(&self.show_arguments(more).replacen("show", "check", 1))
    }

    /// The transcript of showing profile `p`.
    pub fn render(&self) -> String {
        self.transcript(&self.show_arguments(""))
    }

    /// Profile `p`'s `ConfigProto` as text on one line. It must compile.
    pub fn config(&self) -> String {
        self.show("").one_line()
    }

    /// The diagnostics of profile `p`, each as `line:code`.
    pub fn problems(&self) -> Vec<String> {
        self.show("--message-format json").problems()
    }
}

impl Run {
    /// Standard output, with each run of white space as one space. The command must have succeeded.
    pub fn one_line(&self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The diagnostics of a run with `--message-format json`.
    pub fn diagnostics(&self) -> Vec<serde_json::Value> {
        self.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Each diagnostic as `line:code`.
    pub fn problems(&self) -> Vec<String> {
        let diagnostics = self.diagnostics();
        assert_eq!(
            self.status == 1,
            diagnostics.iter().any(|found| found["severity"] == "error"),
            "{}",
            self.stderr
        );
        diagnostics
            .iter()
            .map(|found| format!("{}:{}", found["line"], found["code"].as_str().unwrap()))
            .collect()
    }
}
