//! The rules in `FAULTS`, and the log of those that fired.

use std::{
    env,
    fs::OpenOptions,
    io::Write,
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering},
    },
};

pub struct Rule {
    words: Vec<String>,
    matches: AtomicU64,
}

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |text: &str| Rule {
        words: text.split_whitespace().map(Into::into).collect(),
        matches: 0.into(),
    };
    env::var("FAULTS").unwrap_or_default().split(';').map(rule).collect()
});

/// The rules whose first word is `kind`.
pub fn rules(kind: &str) -> impl Iterator<Item = &'static Rule> {
    RULES.iter().filter(move |rule| rule.word(0) == kind)
}

pub fn rule(kind: &str) -> Option<&'static Rule> {
    rules(kind).next()
}

pub fn log(line: &str) {
    let path = env::var_os("FAULT_LOG").expect("FAULT_LOG is set");
    let mut file =
        OpenOptions::new().create(true).append(true).open(path).expect("FAULT_LOG opens");
    file.write_all(format!("{line}\n").as_bytes()).expect("FAULT_LOG is writable");
}

impl Rule {
    pub fn word(&self, index: usize) -> &str {
        self.words.get(index).map_or("", String::as_str)
    }

    /// Negative numbers wrap, as they do in a register.
    pub fn number(&self, index: usize) -> usize {
        let word = self.word(index);
        let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
        i64::from_str_radix(digits, radix).expect("a number in the rule") as usize
    }

    /// Whether its `CALL` covers the function `name`.
    pub fn names(&self, name: &str) -> bool {
        self.word(1) == "*" || self.word(1) == name
    }

    /// Counts one match, and says whether the `N` at `index` selects it.
    pub fn due(&self, index: usize) -> bool {
        let count = self.matches.fetch_add(1, Ordering::SeqCst) + 1;
        let first: u64 = self.word(index).trim_end_matches('+').parse().expect("N in the rule");
        count == first || (count > first && self.word(index).ends_with('+'))
    }

    /// Logs that the rule has taken effect.
    pub fn fire(&self) -> &Self {
        log(&self.words.join(" "));
        self
    }
}

pub fn die(signal: i32) -> ! {
    // SAFETY: this ends the process; the default action bypasses any handler a driver installed.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    unreachable!("the signal is fatal")
}

pub fn hang() -> ! {
    loop {
        std::thread::park();
    }
}
