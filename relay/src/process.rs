//! Starts programs: with no shell between, with little of the environment, and never to outlive the relay.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Stdio;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

/// Of commands and coding agents. Others wait their turn.
pub const PROGRAMS_AT_ONCE: usize = 16;
/// How much of what a program last wrote is shown when it fails.
const TAIL_BYTES: usize = 2000;
const INHERITED: [&str; 9] = ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TMPDIR", "TZ", "USER"];
/// Leads a process group, and ends it when its own input closes. That happens however the relay ends.
const KEEPER: &str = "trap '' TERM; read _; kill -s TERM 0; command -p sleep 3; kill -s KILL 0";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub folder: Option<PathBuf>,
}

pub struct Process {
    pub child: Child,
    pub input: ChildStdin,
    pub output: ChildStdout,
    pub errors: ChildStderr,
    pub group: Group,
}

/// Dropping it ends the program and all that the program started.
pub struct Group {
    _keeper: Child,
}

impl Launch {
    pub fn start(&self) -> Result<Process, String> {
        self.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound if self.folder.as_ref().is_none_or(|folder| folder.is_dir()) => {
                format!(
                    "“{}” was not found on the relay's PATH. Install it, or give its full path.",
                    self.command
                )
            }
            _ => format!("“{}” could not be started: {error}.", self.command),
        })
    }

    fn spawn(&self) -> std::io::Result<Process> {
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER]).env_clear().process_group(0);
        let keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut command = Command::new(&self.command);
        command.args(&self.args).env_clear().envs(own_variables(&INHERITED)).envs(&self.env);
        command.process_group(keeper.id().ok_or(ErrorKind::BrokenPipe)?.cast_signed());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((input, output), errors) = pipes.ok_or(ErrorKind::BrokenPipe)?;
        Ok(Process { child, input, output, errors, group: Group { _keeper: keeper } })
    }
}

/// Those of these variables that the relay itself has.
pub fn own_variables(names: &[impl AsRef<str>]) -> BTreeMap<String, String> {
    names
        .iter()
        .filter_map(|name| Some((name.as_ref().to_owned(), std::env::var(name.as_ref()).ok()?)))
        .collect()
}

/// The end of what a program wrote.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(TAIL_BYTES));
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).trim().to_owned()
    }
}

/// Reads to the end, so that the program never waits on a full pipe.
pub async fn drain(mut pipe: impl AsyncRead + Unpin, mut take: impl FnMut(&[u8])) {
    let mut buffer = vec![0; 8192];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        take(&buffer[..length]);
    }
}
