//! Behaviour that all four tools share, written once and run against each.

use std::{collections::BTreeMap, fs};

use serde_json::Value;

use crate::{Driver, Outcome, Run, property, repository, utf16};

/// A tool, and a short run of its main job.
pub struct Subject {
    /// Its name.
    pub name: &'static str,
    /// The path of its binary.
    pub binary: &'static str,
    /// The arguments of the short run.
    pub short_run: &'static str,
    /// An OpenCL call that the short run makes after listing the devices.
    pub late_call: &'static str,
    /// Whether the short run's first JSON result is right.
    pub is_right: fn(&Value) -> bool,
}

/// Makes a test of each shared behaviour, for the given [`Subject`].
#[macro_export]
macro_rules! shared_tests {
    ($subject:expr) => {
        $crate::shared_tests!($subject;
            works_on_every_driver, help_needs_no_loader, says_which_link_is_missing, refuses_bad_flags,
            selects_devices, survives_a_broken_driver, survives_any_failed_call, tolerates_odd_answers,
            keeps_names_as_text, copes_with_bad_output, ends_cleanly_on_signals, runs_twice_at_once,
            opens_saved_results, runs_its_documented_commands);
    };
    ($subject:expr; $($test:ident),*) => {
        $(#[test]
        fn $test() {
            $subject.$test();
        })*
    };
}

#[allow(missing_docs, reason = "each method is a test, named after what it shows")]
impl Subject {
    fn run(&self, extra: &str) -> Run {
        Run::new(self.binary, &format!("{} {extra}", self.short_run))
    }

    #[track_caller]
    fn succeeds(&self, outcome: &Outcome) {
        outcome.exits(0).ensure((self.is_right)(&outcome.result()), "the result is wrong");
    }

    /// A file that is no library, ahead of the real one.
    fn without_loader(run: Run) -> Run {
        let folder = run.path("");
        run.file("libOpenCL.so.1", "not a library").env("LD_LIBRARY_PATH", folder)
    }

    pub fn works_on_every_driver(&self) {
        for driver in [Driver::Pocl, Driver::Oclgrind, Driver::Rusticl] {
            let outcome = self.run("--json").drivers(&[driver]).go();
            // Rusticl 22 has work-groups of 32 at most, which is a reason to decline.
            if driver == Driver::Rusticl && outcome.stderr.contains("needs work-groups of 64") {
                outcome.exits(3);
            } else {
                self.succeeds(&outcome);
            }
        }
        self.succeeds(&self.run("--json --in-process").faults("chatter * 1").go());
        let wrapped =
            Run::new("oclgrind", &format!("{} {} --json", self.binary, self.short_run)).go();
        self.succeeds(&wrapped);
        assert_eq!(wrapped.result()["device"]["type"], "simulator");
    }

    pub fn help_needs_no_loader(&self) {
        let run = |args: &str| Self::without_loader(Run::new(self.binary, args)).go();
        run("-V").exits(0).prints(&format!("{} {}", self.name, env!("CARGO_PKG_VERSION")));
        let top = run("--help").stdout;
        let commands =
            top.split("default):\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
        for command in commands.filter_map(|line| line.split_whitespace().next()).chain([""]) {
            let help = run(&format!("{command} -h"));
            let lines: Vec<_> = help.exits(0).stdout.lines().collect();
            help.ensure(
                lines.len() <= 40 && lines.iter().all(|line| line.len() <= 80),
                "it must fit a screen",
            );
            help.ensure(
                lines[lines.len() - 1].starts_with(&format!("  {}", self.name)),
                "it must end with examples",
            );
        }
    }

    pub fn says_which_link_is_missing(&self) {
        Self::without_loader(self.run(""))
            .go()
            .exits(3)
            .complains("no OpenCL loader")
            .complains("ocl-icd");
        self.run("")
            .drivers(&[])
            .go()
            .exits(3)
            .complains("no OpenCL driver")
            .complains("pocl-opencl-icd");
        let empty = self.run("--json").env("POCL_DEVICES", "none").go();
        assert!(
            empty.exits(3).json()["error"]["message"]
                .as_str()
                .unwrap()
                .contains("no OpenCL device")
        );
    }

    pub fn refuses_bad_flags(&self) {
        let cases = [
            ("--devise 0", "unknown flag --devise"),
            ("--timeout", "--timeout needs a value"),
            ("--timeout -q", "--timeout needs a value"),
            ("--timeout=0", "--timeout '0'"),
            ("--timeout -5", "--timeout '-5'"),
            ("--timeout 99999999999999", "--timeout"),
            ("-q --quiet", "--quiet is given more than once"),
            ("--quiet=yes", "--quiet takes no value"),
            ("-d 99999999999999999999999", "--device"),
            ("bogus", "'bogus'"),
            ("-- --quiet", "'--quiet'"),
        ];
        for (flags, complaint) in cases {
            // With no driver, opening a device first would exit 3.
            let outcome = self.run(&format!("--json {flags}")).drivers(&[]).go();
            assert!(outcome.exits(2).complains(complaint).json()["error"]["hint"].is_string());
        }
    }

    pub fn selects_devices(&self) {
        let run =
            |flags: &str| self.run(&format!("--json {flags}")).env("POCL_DEVICES", "pthread basic");
        let ids = |outcome: Outcome| -> Vec<Value> {
            outcome.exits(0).json()["results"]
                .as_array()
                .unwrap()
                .iter()
                .map(|r| r["device"]["id"].clone())
                .collect()
        };
        assert_eq!(ids(run("-d all").go()), ["0:0", "0:1"]);
        assert_eq!(ids(run("").env("CL_DEVICE", "0:1").go()), ["0:1"]);
        assert_eq!(ids(run("--device=first").env("CL_DEVICE", "1").go()), ["0:0"]);
        assert_eq!(ids(run("-d ask").stdin("1\n").go()), ["0:1"]);
        run("-d ask").go().exits(2).complains("no device was chosen");
        run("-d portable").go().exits(2).complains("matches 2 devices").complains("0:1");
        run("-d gpu").go().exits(2).complains("matches no device").complains("0:0");
        run("").env("CL_DEVICE", "gpu").go().exits(2).complains("CL_DEVICE is set");
        let mixed = self
            .run("--json -d best")
            .drivers(&[Driver::Faulty, Driver::Oclgrind, Driver::Pocl])
            .go();
        assert_eq!(mixed.exits(0).result()["device"]["type"], "cpu");
    }

    pub fn survives_a_broken_driver(&self) {
        for (fault, complaint) in [("driver crash", "SIGSEGV"), ("driver hang", "hung")] {
            let outcome =
                self.run("--json --timeout 1").drivers(&[Driver::Faulty]).faults(fault).go();
            assert!(
                outcome.exits(3).complains(complaint).complains("devinfo doctor").json()["error"]
                    .is_object()
            );
        }
        let denied = self.run("").faults("error clGetDeviceIDs 1+ -6").go();
        denied
            .exits(3)
            .complains("clGetDeviceIDs returned CL_OUT_OF_HOST_MEMORY (-6)")
            .complains("devinfo doctor");
        self.run("--json")
            .faults(&format!("crash {} 1+", self.late_call))
            .go()
            .exits(3)
            .complains("SIGSEGV")
            .json();
    }

    /// Fails the first and last call of each function, or with `EVERY_CALL` set, every call.
    pub fn survives_any_failed_call(&self) {
        let mut counts = BTreeMap::<String, usize>::new();
        self.run("")
            .faults("trace")
            .go()
            .exits(0)
            .fired
            .iter()
            .for_each(|call| *counts.entry(call.clone()).or_default() += 1);
        let every = std::env::var_os("EVERY_CALL").is_some();
        let (mut tried, mut fired) = (0, 0);
        for (call, count) in counts {
            for n in (1..=count).filter(|n| every || *n == 1 || *n == count) {
                // How often a tool launches depends on timing, so a late call may never come.
                let rule = format!("error {call} {n} {}", if n % 2 == 1 { -5 } else { -4242 });
                let mut outcome = self
                    .run("--json")
                    .env("FAULTS", &rule)
                    .env("OPENCL_LAYERS", crate::faultcl())
                    .go();
                outcome.label += &rule;
                if outcome.code == Some(0) {
                    self.succeeds(&outcome);
                } else {
                    outcome.exits(3).complains(&call).complains(if n % 2 == 1 {
                        "(-5)"
                    } else {
                        "(-4242)"
                    });
                    outcome.ensure(
                        outcome.json()["error"]["hint"].is_string(),
                        "the error must be in the JSON",
                    );
                }
                (tried, fired) = (tried + 1, fired + outcome.fired.len().min(1));
            }
        }
        println!("{}: {fired} of {tried} planned failures fired", self.name);
        assert!(fired * 2 > tried, "only {fired} of {tried} faults fired");
    }

    pub fn tolerates_odd_answers(&self) {
        let padded = self.run("--json").faults(&property(0x102B, b"  Odd \xff  \0junk\0")).go();
        self.succeeds(&padded);
        assert_eq!(padded.result()["device"]["name"], "Odd \u{fffd}");
        self.succeeds(&self.run("--json").faults(&property(0x100C, &[1, 2])).go());
        self.succeeds(&self.run("--json -d 1").faults("twice").go());
        let version = property(0x102F, b"OpenCL 3.0.1-beta\0");
        self.succeeds(
            &self.run("--json").env("FAULTS", version).env("OPENCL_LAYERS", crate::faultcl()).go(),
        );
    }

    pub fn keeps_names_as_text(&self) {
        let name = "=a\"<b>&\n\x1b[2Jc";
        let faults = format!("{}; chatter * 1", property(0x102B, name.as_bytes()));
        assert_eq!(
            self.run("--json").faults(&faults).go().exits(0).result()["device"]["name"],
            name
        );
        let text = self.run("").faults(&faults).go();
        text.prints("=a\"<b>&\\n\\u{1b}[2Jc").complains("driver says");
        text.ensure(
            !text.stdout.contains('\x1b') && !text.stderr.contains('\x1b'),
            "an escape code got through",
        );
    }

    pub fn copes_with_bad_output(&self) {
        for flags in ["", "--json"] {
            let closed = self.run(flags).closed_pipe().go();
            closed.exits(0).ensure(!closed.stderr.contains("error"), "a closed pipe must be quiet");
            let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
            self.run(flags).stdout(full).go().exits(3).complains("No space left");
        }
        // PoCL needs a cache folder; the tools themselves need no home.
        let homeless =
            self.run("--json").env("HOME", "/proc/none").env("XDG_CACHE_HOME", "/proc/none");
        self.succeeds(&homeless.drivers(&[Driver::Pocl, Driver::Oclgrind]).go());
    }

    pub fn ends_cleanly_on_signals(&self) {
        let stuck = || self.run("--json").faults(&format!("hang {} 1", self.late_call)).start();
        for signal in ["INT", "TERM"] {
            let interrupted = stuck().signal_after("fired", "hang", signal).finish();
            assert_eq!(interrupted.exits(130).json()["error"]["message"], "interrupted");
        }
        assert_eq!(stuck().signal_after("fired", "hang", "KILL").finish().code, None);
    }

    pub fn runs_twice_at_once(&self) {
        let runs = [self.run("--json").start(), self.run("--json").start()];
        runs.into_iter().for_each(|mut running| self.succeeds(&running.finish()));
    }

    /// Every result in `tests/saved` was written by a release, and must come back whole.
    pub fn opens_saved_results(&self) {
        let show = |flags: &str, contents: &[u8]| {
            Run::new(self.binary, &format!("show saved.json {flags}"))
                .drivers(&[])
                .file("saved.json", contents)
                .go()
        };
        let folder =
            fs::read_dir(repository(&format!("crates/{}/tests/saved", self.name))).unwrap();
        let mut documents: Vec<_> =
            folder.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
        assert!(!documents.is_empty());
        documents.push(self.run("--json").go().stdout);
        for text in &documents {
            let document: Value = serde_json::from_str(text).unwrap();
            assert_eq!(show("--json", text.as_bytes()).json(), document);
            show("", &utf16(text))
                .prints(document["results"][0]["device"]["name"].as_str().unwrap());
        }
        let text = &documents[0];
        show("", &text.as_bytes()[..text.len() / 2]).exits(2).complains("truncated");
        show("", text.replace("\"schema\": 1", "\"schema\": 99").as_bytes())
            .exits(2)
            .complains("newer schema");
        show("", b"{\"name\": \"other\"}").exits(2).complains("is not a result");
        Run::new(self.binary, "show /dev/zero").go().exits(2).complains("larger than the limit");
    }

    /// Runs each `sh` block of the docs that uses only this tool. A line that is meant to fail
    /// ends in `# exit N`. Blocks that take minutes or need a GPU are marked `console`.
    pub fn runs_its_documented_commands(&self) {
        let folders = ["docs", "docs/labs"].map(|folder| fs::read_dir(repository(folder)).unwrap());
        let pages = folders
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .chain([repository("README.md")]);
        let path = std::path::Path::new(self.binary).parent().unwrap().display().to_string()
            + ":"
            + &std::env::var("PATH").unwrap();
        let mut blocks = 0;
        for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
            let text = fs::read_to_string(&page).unwrap();
            let own = |block: &&str| block.lines().all(|line| line.starts_with(self.name));
            for block in text
                .split("```sh\n")
                .skip(1)
                .filter_map(|rest| rest.split("```").next())
                .filter(own)
            {
                let checked = |line: &str| {
                    let (command, remark) = line.split_once(" # ").unwrap_or((line, ""));
                    let code = remark.strip_prefix("exit ").map_or("0", |rest| &rest[..1]);
                    format!("{command}\n[ $? = {code} ] || exit 99\n")
                };
                let script: String = block.lines().map(checked).collect();
                Run::new("sh", "-xc")
                    .arg(script)
                    .env("PATH", &path)
                    .env("POCL_MEMORY_LIMIT", "1")
                    .go()
                    .exits(0);
                blocks += 1;
            }
        }
        assert!(blocks > 0, "the docs show no commands for {}", self.name);
    }
}
