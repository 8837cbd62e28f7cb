//! The commands that a run suggests, written so that they can be pasted into a shell.

use std::ffi::OsStr;

use clcore::{
    Identity,
    app::App,
    cli::{Args, DEFINE, PREAMBLE},
    text,
};

use super::flags::INCLUDE;

/// As one word for a shell, in which nothing is expanded. On Windows that shell is PowerShell.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    let word = text::clean(&word.as_ref().to_string_lossy());
    // `shlex` would also quote the commas and equals signs that nearly every value has.
    let is_plain =
        |c: char| c.is_alphanumeric() || "_-+=,.:/@".contains(c) || cfg!(windows) && c == '\\';
    if !word.is_empty() && word.chars().all(is_plain) {
        word
    } else if cfg!(windows) {
        format!("'{}'", word.replace('\'', "''"))
    } else {
        shlex::try_quote(&word).expect("clean text has no NUL").into()
    }
}

/// `memmodel` and the `parts` that are not empty, in backticks. Each part is quoted already.
pub fn command(parts: &[&str]) -> String {
    let parts = Vec::from_iter(parts.iter().copied().filter(|part| !part.is_empty()));
    format!("`memmodel {}`", parts.join(" "))
}

/// The flag for `device`, if the user chose devices, and otherwise nothing.
pub fn same_device(app: &App, device: &Identity) -> String {
    app.selector().map(|_| format!("-d {}", device.id)).unwrap_or_default()
}

/// The macros, preambles and folders of headers that the user gave, as flags again.
pub fn same_build(args: &Args) -> String {
    let mut flags = Vec::new();
    for flag in [DEFINE, PREAMBLE, INCLUDE] {
        flags.extend(args.paths(&flag).map(|value| format!("{} {}", flag.name(), quoted(value))));
    }
    flags.join(" ")
}

/// The program after `--`, with its arguments.
pub fn same_program(args: &Args) -> String {
    Vec::from_iter(args.after_dashes().iter().map(quoted)).join(" ")
}

/// A compiler's later errors often only follow from its first.
pub const AFTER_A_BUILD_ERROR: &str = "mend the compiler's first error, and run this again";

pub const AFTER_DIFFERENT_OUTPUTS: &str = "add `--dump FOLDER` to see each variant's output, or \
                                           raise --tolerance if its floats differ only by rounding";

pub const AFTER_A_REFUSED_VARIANT: &str = "leave the values that cannot be run out of --vary";

/// `program` failed while it was watched.
pub fn after_a_failed_program(program: &str) -> String {
    format!("run `{program}` by itself, to see whether it fails there too")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_each_word_as_it_was() {
        let words = ["n=1,2", "my file.cl", "$(reboot)", "it's", "", "*.cl", "a\\b"];
        assert_eq!(shlex::split(&words.map(quoted).join(" ")).unwrap(), words);
        assert_eq!(command(&["time", "", &quoted(words[0])]), "`memmodel time n=1,2`");
    }
}
