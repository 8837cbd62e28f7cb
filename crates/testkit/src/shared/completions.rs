//! The completion script, run in bash and held against the help.

use super::Subject;
use crate::Run;

/// Calls whichever function the script registered, as bash does on Tab after the given words.
const PRESS_TAB: &str = r#"
source ./completions || exit
registered=$(complete -p "$1") || exit
registered=${registered#*-F }
COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
"${registered%% *}"
printf '%s\n' "${COMPREPLY[@]}"
"#;

impl Subject {
    pub fn completes_in_bash(&self) {
        let script = self.ask("completions bash").exits(0).stdout.clone();
        assert_eq!(self.ask("completions bash --json").exits(0).json()["completions"], script);
        self.ask("completions zsh").exits(0).prints(&format!("#compdef {}", self.name));
        self.ask("completions fish").exits(0).prints(&format!("complete --command {}", self.name));
        self.ask("completions csh").exits(2).complains("unknown shell 'csh'");
        self.ask("completions --json").exits(2).complains("SHELL is missing").json();

        // The cursor is at the end of `typed`, which has spaces wherever bash cuts words.
        let offers = |typed: &str| -> Vec<String> {
            let bash = Run::new("bash", "-c").arg(PRESS_TAB).arg("bash").arg(self.name);
            let bash = bash.file("completions", &script).file("my file.json", "");
            let outcome = typed.split(' ').fold(bash, Run::arg).go();
            outcome.exits(0).ensure(outcome.stderr.is_empty(), "bash complained");
            outcome.stdout.lines().filter(|line| !line.is_empty()).map(String::from).collect()
        };
        assert_eq!(offers(""), self.commands());
        assert_eq!(offers("help "), self.commands());
        assert_eq!(offers("-d 1 : 0 --json comple"), ["completions"]);
        assert_eq!(offers("completions "), ["bash", "zsh", "fish"]);
        assert_eq!(offers("-d g"), ["gpu"]);
        assert_eq!(offers("--device = g"), ["gpu"]);
        assert_eq!(offers("show --timeout 5 my"), ["my file.json"]);
        assert_eq!(offers("--json > my"), ["my file.json"]);
        for nothing_fits in ["--timeout ", "show one.json my", "man my"] {
            assert_eq!(offers(nothing_fits), [""; 0], "{nothing_fits}");
        }
        for command in self.commands() {
            let flags = self.flags(&command);
            let names: Vec<_> = flags.iter().map(|(name, _)| name.clone()).collect();
            assert_eq!(offers(&format!("{command} --")), names);
            for (name, _) in flags.iter().filter(|(_, value)| value.as_deref() == Some("FILE")) {
                assert_eq!(offers(&format!("{command} {name} my")), ["my file.json"]);
            }
        }
    }
}
