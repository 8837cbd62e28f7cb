//! The commands about labs that need no device: `list`, `start`, `solution` and `new`.

use std::{fs, path::Path};

use clcore::{Error, Result, files::Output, text};

use crate::{
    App,
    labs::{self, Lab, built_in},
    render,
};

const LAB_NAME_COLUMNS: usize = 11;

pub fn list(app: &mut App) -> Result<()> {
    app.attach("labs", &built_in::ALL.map(|folder| folder.name));
    let page = app.page();
    let indent = " ".repeat(LAB_NAME_COLUMNS);
    let mut out = String::new();
    for folder in &built_in::ALL {
        let lab = labs::find(folder.name.as_ref())?;
        out += &page.wrap(&format!("{:LAB_NAME_COLUMNS$}", lab.name), &indent, &lab.teaches);
    }
    app.print(&(out + &page.fold("\nBegin with `memmodel start LAB`.\n")))
}

pub fn start(app: &mut App, lab: &Lab) -> Result<()> {
    let file = format!("{}.cl", lab.name);
    Output::prepare(Path::new(&file))?.create(lab.starter.last_text())?;
    app.attach("path", &file);
    let mut out = format!(
        "Wrote {file}. Edit it, then run: memmodel check {} {}\n",
        quoted(&lab.handle),
        quoted(&file)
    );
    let handout = Path::new(&lab.handle).join("handout.md");
    if !lab.exercise.is_built_in && handout.is_file() {
        out += &format!("The handout is {}.\n", text::path(&handout));
    }
    app.print(&app.page().fold(&out))
}

pub fn solution(app: &mut App, lab: &Lab) -> Result<()> {
    let text = lab.require_solution()?.last_text();
    app.attach("source", &text);
    app.print(&render::source(app.page(), text))
}

/// Writes a working lab into a `folder` that is not there yet.
pub fn new(app: &mut App, folder: &Path) -> Result<()> {
    let shown = text::path(folder);
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    labs::check_name(name).map_err(|why| Error::Usage(format!("NAME '{shown}': {why}")))?;
    fs::create_dir(folder).map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => Error::Input(format!(
            "{shown} exists already, and is left as it is; choose another name"
        )),
        _ => Error::Input(format!("cannot make the folder {shown}: {error}")),
    })?;
    let template = built_in::TEMPLATE;
    for (file, text) in template.files {
        Output::prepare(&folder.join(file))?.create(&text.replace("LAB_NAME", name))?;
    }
    app.attach("path", &folder.to_string_lossy());
    // A built-in lab's name alone means that lab.
    let is_taken = built_in::ALL.iter().any(|lab| folder == Path::new(lab.name));
    let handle =
        quoted(&format!("{}{}", if is_taken { "./" } else { "" }, folder.to_string_lossy()));
    let files: Vec<_> = template.files.iter().map(|(file, _)| *file).collect();
    let out = format!(
        "Wrote a working lab to {shown}: {}.\nEdit it, then run: memmodel verify {handle}\n",
        files.join(", ")
    );
    app.print(&app.page().fold(&out))
}

/// As one word for a shell.
fn quoted(word: &str) -> String {
    if word.contains(' ') { format!("\"{}\"", text::clean(word)) } else { text::clean(word) }
}
