//! One run of a tool, in a folder of its own, that sees only the drivers that the test names.

use std::{
    ffi::OsStr,
    fs::{self, File},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::{Outcome, played::Profile};

/// A tool that runs for this long is taken to hang.
const PATIENCE: Duration = Duration::from_secs(240);

/// An OpenCL implementation. One that is not installed fails the test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    /// PoCL, on the CPU.
    Pocl,
    /// [`Profile::simulator`], played over PoCL, where a kernel that strays from a buffer crashes.
    /// It hides all other drivers.
    Simulator,
    /// Mesa's Rusticl, on llvmpipe.
    Rusticl,
    /// The driver in `faultcl`.
    Faulty,
}

/// A run being prepared.
pub struct Run {
    command: Command,
    folder: TempDir,
    faults: String,
    /// A rule among `faults` that the caller accounts for if it does not fire.
    excused_fault: Option<String>,
    /// The threads that copy a terminal's output to a file.
    screens: Vec<JoinHandle<()>>,
}

/// A run that has started.
pub struct Running {
    child: Child,
    run: Run,
}

impl Run {
    /// `program` with the words of `args`, on PoCL.
    pub fn new(program: &str, args: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(program);
        command.args(args.split_whitespace()).current_dir(folder.path()).stdin(Stdio::null());
        command.stdout(File::create(folder.path().join("stdout")).unwrap());
        command.stderr(File::create(folder.path().join("stderr")).unwrap());
        for name in ["CL_DEVICE", "OCL_ICD_FILENAMES", "POCL_DEVICES", "RUSTICL_ENABLE", "NO_COLOR"]
        {
            command.env_remove(name);
        }
        // SAFETY: the function only calls `signal`, which is safe between `fork` and `exec`.
        unsafe { command.pre_exec(restore_signals) };
        command.env("OCL_ICD_VENDORS", folder.path().join("vendors"));
        command.env("FAULT_LOG", folder.path().join("fired"));
        Self { command, folder, faults: String::new(), excused_fault: None, screens: Vec::new() }
            .drivers(&[Driver::Pocl])
    }

    /// Only these drivers are installed.
    pub fn drivers(mut self, drivers: &[Driver]) -> Self {
        let _ = fs::remove_dir_all(self.path("vendors"));
        fs::create_dir(self.path("vendors")).unwrap();
        let installed = |name| {
            fs::read_to_string(format!("/etc/OpenCL/vendors/{name}.icd")).expect("run scripts/test")
        };
        for driver in drivers {
            let library = match driver {
                Driver::Pocl => installed("pocl"),
                Driver::Rusticl => {
                    self = self.env("RUSTICL_ENABLE", "llvmpipe");
                    installed("rusticl")
                }
                Driver::Simulator => {
                    assert_eq!(drivers.len(), 1, "for several played devices, use `playing`");
                    self = self.playing(&[&Profile::simulator()]).env("GUARD_BUFFERS", "1");
                    installed("pocl")
                }
                Driver::Faulty => format!("{}\n", crate::faultcl().display()),
            };
            self = self.file(&format!("vendors/{driver:?}.icd").to_lowercase(), library);
        }
        self
    }

    /// Injects the faults in `rules`. The run fails unless each of them fires.
    pub fn faults(mut self, rules: &str) -> Self {
        self.faults = rules.into();
        self.env("FAULTS", rules).env("OPENCL_LAYERS", crate::faultcl())
    }

    /// Adds `rules` to the faults that it has.
    pub fn also_faults(self, rules: &str) -> Self {
        let all = format!("{}; {rules}", self.faults);
        self.faults(&all)
    }

    /// Injects a fault at a call that the run may never reach, and counts the calls, so that the
    /// caller can tell whether it did.
    pub(crate) fn fault_if_reached(mut self, rule: &str) -> Self {
        self.excused_fault = Some(rule.into());
        self.faults(&format!("trace-counts; {rule}"))
    }

    /// One more argument, which may hold spaces.
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Puts a file in the run's folder.
    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Gives it `text` on standard input.
    pub fn stdin(mut self, text: &str) -> Self {
        self = self.file("stdin", text);
        self.command.stdin(File::open(self.path("stdin")).unwrap());
        self
    }

    /// Takes standard input from elsewhere.
    pub fn stdin_from(mut self, from: impl Into<Stdio>) -> Self {
        self.command.stdin(from);
        self
    }

    /// Sends standard output elsewhere.
    pub fn stdout(mut self, to: impl Into<Stdio>) -> Self {
        self.command.stdout(to);
        self
    }

    /// Gives standard output and standard error a terminal each, without colour or progress.
    pub fn terminal(mut self, columns: u16) -> Self {
        let (stdout, stdout_screen) = crate::terminal::open(columns, &self.path("stdout"));
        let (stderr, stderr_screen) = crate::terminal::open(columns, &self.path("stderr"));
        self.command.stdout(stdout).stderr(stderr);
        self.screens = vec![stdout_screen, stderr_screen];
        self.env("NO_COLOR", "1").env("TERM", "dumb")
    }

    /// Sends standard output into a pipe whose reader has gone.
    pub fn closed_pipe(self) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        self.stdout(writer)
    }

    /// The path of a file in the run's folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Starts it.
    pub fn start(mut self) -> Running {
        let child = self.command.spawn().unwrap();
        // Lets go of this side's copy of any terminal, so that it closes with the tool.
        self.command.stdout(Stdio::null()).stderr(Stdio::null());
        Running { child, run: self }
    }

    /// Runs it to its end.
    #[track_caller]
    pub fn go(self) -> Outcome {
        self.start().finish()
    }
}

/// A script's `&` and `nohup` leave signals ignored, and every descendant inherits that.
fn restore_signals() -> std::io::Result<()> {
    for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    Ok(())
}

fn signal_number(name: &str) -> i32 {
    match name {
        "INT" => libc::SIGINT,
        "TERM" => libc::SIGTERM,
        "HUP" => libc::SIGHUP,
        "KILL" => libc::SIGKILL,
        "STOP" => libc::SIGSTOP,
        "CONT" => libc::SIGCONT,
        _ => panic!("no test sends SIG{name}"),
    }
}

fn eventually(mut holds: impl FnMut() -> bool, patience: Duration) -> bool {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > patience {
            return false;
        }
        thread::sleep(Duration::from_millis(3));
    }
    true
}

impl Running {
    /// A file in the run's folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.run.path(name)
    }

    /// A file in the run's folder, or nothing: `stdout`, `stderr`, `fired`, or one the tool wrote.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.run.path(name)).unwrap_or_default()).into_owned()
    }

    /// Sends `signal`, such as `INT`, once the file `name` holds `text`.
    pub fn signal_after(self, name: &str, text: &str, signal: &str) -> Self {
        assert!(
            eventually(|| self.read(name).contains(text), PATIENCE),
            "{name} never held {text:?}"
        );
        // SAFETY: the child has not been waited for, so the number is still its own.
        assert_eq!(unsafe { libc::kill(self.child.id() as i32, signal_number(signal)) }, 0);
        self
    }

    /// Whether any process still works in the run's folder.
    fn has_processes(&self) -> bool {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        processes
            .filter_map(|entry| fs::read_link(entry.path().join("cwd")).ok())
            .any(|cwd| cwd == self.run.folder.path())
    }

    #[track_caller]
    fn ensure_faults_fired(&self, outcome: &Outcome) {
        let rules = self.run.faults.split(';').map(str::trim).filter(|rule| !rule.is_empty());
        for rule in rules.filter(|rule| Some(*rule) != self.run.excused_fault.as_deref()) {
            // These rules log what they see, and not their own words.
            let only_watches = rule.starts_with("trace") || rule.starts_with("inspect");
            let fired = outcome.fired.iter().any(|line| only_watches || line == rule);
            outcome.ensure(fired, &format!("the fault {rule:?} never fired"));
        }
    }

    /// Waits for the end, and asserts what must hold of every run.
    #[track_caller]
    pub fn finish(&mut self) -> Outcome {
        let ended = eventually(|| self.child.try_wait().unwrap().is_some(), PATIENCE);
        let _ = self.child.kill();
        let code = self.child.wait().unwrap().code();
        let on_terminal = !self.run.screens.is_empty();
        self.run.screens.drain(..).for_each(|screen| screen.join().unwrap());
        let stream = |name| match self.read(name) {
            text if on_terminal => text.replace("\r\n", "\n"),
            text => text,
        };

        let outcome = Outcome {
            label: format!(
                "{:?} [{}]",
                self.run.command.get_args().collect::<Vec<_>>(),
                self.run.faults
            ),
            code,
            stdout: stream("stdout"),
            stderr: stream("stderr"),
            fired: self.read("fired").lines().map(Into::into).collect(),
        };
        outcome
            .ensure(ended, "it hung")
            .ensure(!outcome.stderr.contains("panicked"), "it panicked");
        outcome.ensure(
            eventually(|| !self.has_processes(), Duration::from_secs(10)),
            "a worker was left behind",
        );
        self.ensure_faults_fired(&outcome);
        outcome
    }
}
