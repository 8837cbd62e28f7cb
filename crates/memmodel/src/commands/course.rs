//! The commands about labs that need no device: `list`, `start`, `solution` and `new`.

use std::{fs, path::Path};

use clcore::{
    Error, Result,
    app::App,
    cli::{Args, Command},
    files,
    text::{self, Page},
};
use eyre::WrapErr;

use crate::{
    lab::{self, Lab, built_in},
    launch::next_step::quoted,
};

const LAB_NAME_COLUMNS: usize = 11;

pub fn list_command() -> Command {
    Command::new("list", "list the labs").examples(&["memmodel list"])
}

pub fn list(app: &mut App, _: &Args) -> eyre::Result<()> {
    app.attach("labs", &built_in::ALL.map(|folder| folder.name));
    let page = app.page();
    let indent = " ".repeat(LAB_NAME_COLUMNS);
    let mut out = String::new();
    for folder in &built_in::ALL {
        let lab = lab::find(folder.name.as_ref())?;
        out += &page.wrap(&format!("{:LAB_NAME_COLUMNS$}", lab.name), &indent, &lab.teaches);
    }
    Ok(app.print(&(out + &page.fold("\nBegin with `memmodel start LAB`.\n")))?)
}

pub fn start_command() -> Command {
    Command::new("start", "write the starter, LAB.cl")
        .operands("LAB")
        .examples(&["memmodel start reduce"])
}

pub fn start(app: &mut App, args: &Args) -> eyre::Result<()> {
    let lab = &lab::find(&args.operands()[0])?;
    write_starter(app, lab).wrap_err("the starter is not written")
}

fn write_starter(app: &mut App, lab: &Lab) -> Result<()> {
    let file = format!("{}.cl", lab.name);
    files::create(Path::new(&file), lab.starter.last_text())?;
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

pub fn solution_command() -> Command {
    Command::new("solution", "print the worked solution")
        .operands("LAB")
        .examples(&["memmodel solution reduce"])
}

pub fn solution(app: &mut App, args: &Args) -> eyre::Result<()> {
    let lab = &lab::find(&args.operands()[0])?;
    let text = lab.require_solution()?.last_text();
    app.attach("source", &text);
    Ok(app.print(&source(app.page(), text))?)
}

/// OpenCL C that still builds when it is copied from a terminal: a long comment goes on as a comment.
fn source(page: Page, text: &str) -> String {
    let fit = |line: &str| {
        let too_long = page.terminal_width().is_some_and(|width| line.trim_end().len() > width);
        let Some((code, comment)) = line.split_once("// ").filter(|_| too_long) else {
            return page.fold(line);
        };
        let indent = &line[..line.len() - line.trim_start().len()];
        page.wrap(&format!("{code}// "), &format!("{indent}// "), comment.trim_end())
    };
    text.split_inclusive('\n').map(fit).collect()
}

pub fn new_command() -> Command {
    Command::new("new", "write a lab of your own, as a folder to edit")
        .operands("NAME")
        .examples(&["memmodel new blur"])
}

/// Writes a working lab into a folder that is not there yet.
pub fn new(app: &mut App, args: &Args) -> eyre::Result<()> {
    let folder = Path::new(&args.operands()[0]);
    let shown = text::path(folder);
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    lab::check_name(name).map_err(|why| Error::Usage(format!("NAME '{shown}': {why}")))?;
    fs::create_dir(folder).map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => Error::Input(format!(
            "{shown} exists already, and is left as it is; choose another name"
        )),
        _ => Error::Input(format!("cannot make the folder {shown}: {error}")),
    })?;
    let template = built_in::TEMPLATE;
    for (file, text) in template.files {
        files::create(&folder.join(file), &text.replace("LAB_NAME", name))?;
    }
    app.attach("path", &folder.to_string_lossy());
    // A built-in lab's name alone means that lab.
    let is_taken = built_in::ALL.iter().any(|lab| folder == Path::new(lab.name));
    let handle =
        quoted(format!("{}{}", if is_taken { "./" } else { "" }, folder.to_string_lossy()));
    let files: Vec<_> = template.files.iter().map(|(file, _)| *file).collect();
    let out = format!(
        "Wrote a working lab to {shown}: {}.\nEdit it, then run: memmodel verify {handle}\n",
        files.join(", ")
    );
    Ok(app.print(&app.page().fold(&out))?)
}
