//! From the flags, and a suite or a file of indices, to the entries to measure.

mod description;
mod indices;

use std::path::Path;

use clcore::{
    Error, Result,
    cli::{Args, Flag},
    text,
};
use serde_json::{Map, Value, value::RawValue};

use super::{entry::Entry, notation::MOST_INDICES};
use description::Description;

/// Each has the name of a suite's key, and is that key's default.
pub const FLAGS: [Flag; 9] = [
    Flag::value("--pattern", "PATTERN", "0,4,1 or UNIFORM:8:1:NR, MS1:..., LAPLACIAN:..."),
    Flag::value("--kernel", "NAME", "gather, scatter, gs, multigather or multiscatter"),
    Flag::value("--delta", "N", "the step between repetitions (default 8)"),
    Flag::value("--count", "N", "the repetitions (default 1024)"),
    Flag::value("--wrap", "N", "the rows of a scatter's dense array (default 1)"),
    Flag::value("--pattern-gather", "P", "what gs reads; multigather's inner pattern"),
    Flag::value("--pattern-scatter", "P", "what gs writes; multiscatter's inner pattern"),
    Flag::value("--delta-gather", "N", "the step of what gs reads (default 8)"),
    Flag::value("--delta-scatter", "N", "the step of what gs writes (default 8)"),
];

const MOST_FILE_BYTES: u64 = 200_000_000;
const LONGEST_NAME: usize = 32;

pub fn entries(args: &Args) -> Result<Vec<Entry>> {
    let mut flags = Map::new();
    for flag in &FLAGS {
        if let Some(value) = args.value(flag, |text| Ok(Value::from(text)))? {
            flags.insert(flag.name().trim_start_matches('-').into(), value);
        }
    }
    let by_flags = |keys: Map<String, Value>, name: &str| {
        let name: String = name.chars().take(LONGEST_NAME).collect();
        let entry = Description { keys: &keys, prefix: "--" }.entry(|_| name);
        entry.map(|entry| vec![entry]).map_err(|why| Error::Usage(text::clean(&why)))
    };
    let Some(path) = args.operands().first().map(Path::new) else {
        if !flags.keys().any(|key| key.starts_with("pattern")) {
            return Err(Error::Usage(
                "pattern needs --pattern, or a FILE of indices or of Spatter's JSON".into(),
            ));
        }
        let name = flags.get("pattern").and_then(Value::as_str).unwrap_or("gs").to_string();
        return by_flags(flags, &name);
    };
    if flags.contains_key("pattern") {
        return Err(Error::Usage("give --pattern or a FILE, and not both".into()));
    }
    let list = if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("npy")) {
        indices::of_npy(path)?
    } else {
        let text = text::read_file(path, MOST_FILE_BYTES)?;
        if text.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).starts_with('{') {
            return suite(path, &text, &flags);
        }
        indices::of_text(path, &text)?
    };
    flags.insert("pattern".into(), list.into());
    by_flags(flags, &path.file_name().unwrap_or_default().to_string_lossy())
}

fn suite(path: &Path, text: &str, defaults: &Map<String, Value>) -> Result<Vec<Entry>> {
    let file = text::path(path);
    let objects: Vec<&RawValue> = serde_json::from_str(text)
        .map_err(|error| Error::Input(format!("{file} is no JSON array of patterns: {error}")))?;
    let mut entries = Vec::new();
    let mut indices = 0;
    for (number, object) in objects.into_iter().enumerate() {
        let mistake = |why: &str| {
            let start = object.get().as_ptr().addr() - text.as_ptr().addr();
            let line = 1 + text[..start].matches('\n').count();
            Error::Input(format!("{file}:{line}: entry {number}: {}", text::clean(why)))
        };
        let mut keys = defaults.clone();
        keys.extend(
            serde_json::from_str::<Map<_, _>>(object.get())
                .map_err(|_| mistake("expected an object"))?,
        );
        let entry =
            Description { keys: &keys, prefix: "" }.entry(|kernel| format!("{kernel}-{number}"));
        let mut entry = entry.map_err(|why| mistake(&why))?;
        indices += entry.length();
        if indices > MOST_INDICES {
            return Err(mistake(&format!("a suite may have {MOST_INDICES} indices in all")));
        }
        if keys.contains_key("name")
            && entries.iter().any(|earlier: &Entry| earlier.name == entry.name)
        {
            entry.name += &format!("-{number}");
        }
        entries.push(entry);
    }
    Ok(entries)
}
