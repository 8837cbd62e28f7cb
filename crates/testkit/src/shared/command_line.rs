//! Help, the manual page, and mistakes on the command line.

use super::{CL_DEVICE_NAME, Subject};
use crate::{Driver, Run, property};

impl Subject {
    pub fn help_needs_no_loader(&self) {
        self.ask("-V").exits(0).prints(&format!("{} {}", self.name, env!("CARGO_PKG_VERSION")));
        assert_eq!(self.ask("help --json").exits(0).json()["help"], self.ask("--help").stdout);
        for command in self.commands().into_iter().chain([String::new()]) {
            let help = self.ask(&format!("{command} -h"));
            assert_eq!(self.ask(&format!("help {command}")).exits(0).stdout, help.stdout);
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

    pub fn guesses_what_was_meant(&self) {
        self.ask("--devise 0").exits(2).complains("unknown flag --devise; did you mean --device?");
        for args in ["shwo saved.json", "help shwo"] {
            self.ask(args)
                .exits(2)
                .complains("unknown command 'shwo'")
                .complains("did you mean show?");
        }
        self.ask("completion bash").exits(2).complains("did you mean completions?");
        for args in ["xylophone", "--xylophone"] {
            let far = self.ask(args);
            far.exits(2).ensure(!far.stderr.contains("did you mean"), "nothing is near enough");
        }
    }

    pub fn has_a_manual_page(&self) {
        let roff = self.ask("man").exits(0).stdout.clone();
        assert_eq!(self.ask("man --json").exits(0).json()["man"], roff);
        let page = Run::new("groff", "-man -ww -Tascii -P-cbou").stdin(&roff).go();
        page.exits(0).ensure(page.stderr.is_empty(), "groff has warnings");
        page.prints("EXIT STATUS").prints("CL_DEVICE");
        for command in self.commands() {
            page.prints(&format!("{} {command}", self.name));
            for (flag, _) in self.flags(&command) {
                page.prints(&flag);
            }
            for example in Self::help_rows(&self.ask(&format!("help {command}")).stdout, "Examples")
            {
                page.prints(&example);
            }
        }
    }

    pub fn fits_a_narrow_terminal(&self) {
        let long_name = property(CL_DEVICE_NAME, "Graphics Processor ".repeat(6).as_bytes());
        let runs = [
            (Self::without_loader(self.run("")), "ocl-icd"),
            (self.run("").drivers(&[]), "pocl-opencl-icd"),
            (self.run("").drivers(&[Driver::Faulty]).faults("driver crash"), "SIGSEGV"),
            (self.run("").faults("error clGetDeviceIDs 1+ -6"), "CL_OUT_OF_HOST_MEMORY"),
            (self.run("-d gpu").faults(&long_name), "Processor"),
            (self.run("-d ask").faults(&long_name), "Which device?"),
            (Run::new(self.binary, "a-command-whose-name-fills-most-of-the-line"), "unknown"),
        ];
        for (run, complaint) in runs {
            let mut outcome = run.terminal(80).go();
            // What a tool prints on standard output is its own, and has its own tests.
            outcome.stdout.clear();
            outcome.complains(complaint).fits(80);
        }
        for columns in [60, 80] {
            Run::new(self.binary, "--help").terminal(columns).go().prints("Examples").fits(columns);
        }
    }
}
