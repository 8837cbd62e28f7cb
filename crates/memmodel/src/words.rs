//! Which techniques a kernel's text uses. A kernel with a race can give the right output by luck,
//! so the checker also looks for the barrier or the atomics in its text.

use clcore::Source;

use crate::{
    labs::{Lab, Technique},
    report::{Finding, Verdict},
};

/// Operations by the whole group wait for it, as a barrier does.
const GROUP_OPERATIONS: [&str; 6] = ["barrier", "reduce", "scan", "broadcast", "all", "any"];
const ATOMIC_OPERATIONS: [&str; 8] =
    ["add", "sub", "inc", "dec", "xchg", "cmpxchg", "fetch", "compare"];

/// Tells a built-in function from a variable such as `work_group_size`.
fn is_one_of(word: &str, prefix: &str, operations: &[&str]) -> bool {
    let operation = word.strip_prefix(prefix).and_then(|rest| rest.split('_').next());
    operation.is_some_and(|operation| operations.contains(&operation))
}

/// The identifiers and signs outside comments and strings, in order.
pub struct Words {
    words: Vec<String>,
}

impl Words {
    pub fn of(source: &Source) -> Self {
        let text = source.text();
        let mut words = Vec::new();
        let mut rest = text.as_str();
        while let Some(first) = rest.chars().next() {
            let (token, after) = rest.split_at(token_length(first, rest));
            let is_sign = token.len() == 1 && !first.is_whitespace();
            if is_in_identifier(first) || is_sign {
                words.push(token.to_string());
            }
            rest = after;
        }
        Self { words }
    }

    pub fn prints(&self) -> bool {
        self.words.iter().any(|word| word == "printf")
    }

    pub fn uses(&self, technique: Technique) -> bool {
        self.words.iter().enumerate().any(|(at, word)| match technique {
            Technique::Local => word.trim_start_matches("__") == "local" && !self.is_idle_array(at),
            Technique::Constant => word.trim_start_matches("__") == "constant",
            Technique::Barrier => {
                ["barrier", "wait_group_events"].contains(&word.as_str())
                    || is_one_of(word, "work_group_", &GROUP_OPERATIONS)
            }
            Technique::Atomics => ["atomic_", "atom_"]
                .iter()
                .any(|prefix| is_one_of(word, prefix, &ATOMIC_OPERATIONS)),
        })
    }

    /// Whether the declaration at `at` is of a single array that is at most written, never read.
    fn is_idle_array(&self, at: usize) -> bool {
        let mut statements = self.words[at..].splitn(2, |word| word == ";");
        let declaration = statements.next().unwrap_or_default();
        let later = statements.next().unwrap_or_default();
        let Some(bracket) = declaration.iter().position(|word| word == "[") else { return false };
        let name = &declaration[bracket - 1];
        // A comma or a parenthesis means several arrays, or a function's parameter.
        let is_single = !declaration.iter().any(|word| word == "," || word == ")");
        let mut mentions = (0..later.len()).filter(|&n| later[n] == *name);
        is_single && mentions.all(|n| is_assignment(after_subscripts(&later[n + 1..])))
    }

    pub fn lacks_barrier(&self) -> bool {
        self.uses(Technique::Local) && !self.uses(Technique::Barrier)
    }

    /// What keeps a right answer from passing `lab`.
    pub fn shortfall(&self, lab: &Lab) -> Option<Finding> {
        let by_luck = |why| {
            Finding::new(
                Verdict::Race,
                format!("The answer was right here, but only by luck: {why}."),
            )
        };
        match lab.requires.iter().find(|&&technique| !self.uses(technique)) {
            Some(Technique::Atomics) => {
                Some(by_luck("without atomics, updates are lost as soon as two items meet"))
            }
            _ if self.lacks_barrier() => {
                Some(by_luck("the kernel shares local memory and has no barrier"))
            }
            Some(technique) => {
                let message = format!(
                    "The answer is right, but this lab is about {}, which the kernel does not use yet.",
                    name(*technique)
                );
                Some(Finding::new(Verdict::Incomplete, message))
            }
            None => None,
        }
    }

    /// Notes for an answer that passes without what the lab suggests.
    pub fn remarks(&self, lab: &Lab) -> Vec<String> {
        let unused = lab.suggests.iter().filter(|&&technique| !self.uses(technique));
        unused
            .map(|&technique| {
                format!("It does not use {}, which the lab's steps do.", name(technique))
            })
            .collect()
    }
}

fn is_in_identifier(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The bytes of the comment, string, identifier or lone character at the start of `text`, whose
/// first character is `first`.
fn token_length(first: char, text: &str) -> usize {
    let end = if text.starts_with("//") {
        text.find(['\n', '\r'])
    } else if let Some(comment) = text.strip_prefix("/*") {
        comment.find("*/").map(|inside| inside + "/**/".len())
    } else if let Some(string) = text.strip_prefix('"') {
        string.find(['"', '\n']).map(|inside| inside + r#""""#.len())
    } else if is_in_identifier(first) {
        text.find(|c| !is_in_identifier(c))
    } else {
        Some(first.len_utf8())
    };
    end.unwrap_or(text.len())
}

/// Whether `words` begin with `=`, and not with `==`.
fn is_assignment(words: &[String]) -> bool {
    matches!(words, [first, second, ..] if first == "=" && second != "=")
}

/// What follows any number of `[...]`.
fn after_subscripts(words: &[String]) -> &[String] {
    let mut depth = 0;
    let inside = |word: &&String| {
        let is_inside = depth > 0 || *word == "[";
        depth += i32::from(*word == "[") - i32::from(*word == "]");
        is_inside
    };
    &words[words.iter().take_while(inside).count()..]
}

fn name(technique: Technique) -> &'static str {
    match technique {
        Technique::Local => "local memory",
        Technique::Constant => "constant memory",
        Technique::Barrier => "a barrier",
        Technique::Atomics => "atomics",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs;

    #[test]
    fn comments_and_strings_do_not_count() {
        let words = Words::of(&Source::new(
            "k",
            "local int é; // barrier\n/* barrier\n*/ printf(\"// barrier\"); atom_inc(p); my_barrier",
        ));
        assert!(words.lacks_barrier() && words.prints() && words.uses(Technique::Atomics));
    }

    #[test]
    fn a_variable_is_not_taken_for_a_built_in() {
        let words = Words::of(&Source::new("k", "local int work_group_size, atomic_total;"));
        assert!(words.lacks_barrier() && !words.uses(Technique::Atomics));
    }

    #[test]
    fn a_local_array_that_is_never_read_is_not_used() {
        let uses = |body: &str| {
            Words::of(&Source::new("k", &format!("__local int t[4][N]; {body}")))
                .uses(Technique::Local)
        };
        assert!(!uses("") && !uses("t[a[0]][1] = 0; // t"));
        assert!(
            ["x = t[0][0];", "t[0][0]++;", "t[0][0] += 1;", "f(t);", "if (t[0][0] == 1) f();"]
                .into_iter()
                .all(uses)
        );
    }

    #[test]
    fn starters_that_could_pass_by_luck_fail_by_their_text() {
        for (name, verdict) in [
            ("barrier", Verdict::Race),
            ("histogram", Verdict::Race),
            ("transpose", Verdict::Incomplete),
        ] {
            let lab = labs::find(name).unwrap();
            assert_eq!(
                Words::of(&(lab.starter)()).shortfall(lab).map(|fault| fault.verdict),
                Some(verdict)
            );
        }
    }
}
