//! Imports go only downwards, in every crate.

mod imports;

use std::{collections::BTreeSet, fs};

use imports::{Graph, ModulePath};

/// Each crate's top-level modules, from the top down. A module may import only those after it.
const LAYERS: &[(&str, &str)] = &[
    ("clcore", "tool opencl system text units error status escape"),
    (
        "clsim",
        "forecast compile run kernel sample gpu faults execute lower machine analysis launch signature ir error \
         program op code requests place builtins printf image lanes address row number",
    ),
    ("devinfo", "commands doctor survey host report properties"),
    ("maxalloc", "cli advice metrics render worker report"),
    ("memmodel", "commands lab tracer capture launch render finding parallel"),
    ("stridebench", "commands render sweeps bench model flags"),
];

fn graph_of(name: &str) -> Graph {
    let folder = testkit::repository(&format!("crates/{name}/src"));
    imports::graph(&|module| {
        let path = module.join("/");
        let files = match module {
            [] => ["lib.rs".into(), "main.rs".into()],
            _ => [format!("{path}.rs"), format!("{path}/mod.rs")],
        };
        let text = files.iter().find_map(|file| fs::read_to_string(folder.join(file)).ok());
        text.unwrap_or_else(|| panic!("{name} has no file for {path}"))
    })
}

fn reachable<'a>(graph: &'a Graph, from: &ModulePath) -> BTreeSet<&'a ModulePath> {
    let mut found = BTreeSet::new();
    let mut unvisited = Vec::from_iter(&graph[from]);
    while let Some(module) = unvisited.pop() {
        if found.insert(module) {
            unvisited.extend(&graph[module]);
        }
    }
    found
}

/// The folder that holds the file of `module`.
fn folder<'a>(graph: &Graph, module: &'a [String]) -> &'a [String] {
    let has_children =
        graph.keys().any(|other| other.len() > module.len() && other.starts_with(module));
    if has_children { module } else { &module[..module.len().saturating_sub(1)] }
}

/// What is wrong with the import of `to` in `from`, if anything is.
fn fault(
    graph: &Graph,
    layers: &[&str],
    from: &ModulePath,
    to: &ModulePath,
) -> Option<&'static str> {
    let depth = |module: &ModulePath| match module.first() {
        Some(top) => layers.iter().position(|layer| layer == top).map(|place| place + 1),
        None => Some(0),
    };
    let command = |module: &'_ ModulePath| match &module[..] {
        [top, command, ..] if top == "commands" => Some(command.clone()),
        _ => None,
    };
    let own_folder = folder(graph, from);
    let is_within_folder = !own_folder.is_empty() && own_folder == folder(graph, to);
    if depth(to).is_none() {
        Some("is in no layer")
    } else if depth(to) < depth(from) {
        Some("is above it")
    } else if command(from).zip(command(to)).is_some_and(|(own, other)| own != other) {
        Some("is another command")
    } else if !is_within_folder && reachable(graph, to).contains(from) {
        Some("leads back to it")
    } else {
        None
    }
}

fn faults(graph: &Graph, layers: &str) -> Vec<String> {
    let layers = Vec::from_iter(layers.split(' '));
    let imports = graph.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
    let describe = |(from, to): (&ModulePath, &ModulePath)| {
        let why = fault(graph, &layers, from, to)?;
        Some(format!("{} imports {}, which {why}", from.join("/"), to.join("/")))
    };
    imports.filter_map(describe).collect()
}

#[test]
fn imports_go_only_downwards() {
    let of_crate = |(name, layers): &'static (&str, &str)| {
        faults(&graph_of(name), layers).into_iter().map(move |fault| format!("{name}: {fault}"))
    };
    let all = Vec::from_iter(LAYERS.iter().flat_map(of_crate));
    assert!(all.is_empty(), "{}", all.join("\n"));
}

/// The faults of a small, sound crate after `line` is added to `file`.
fn faults_with(file: &str, line: &str) -> Vec<String> {
    let graph = imports::graph(&|module| {
        let path = module.join("/");
        let text = match path.as_str() {
            "" => "mod commands; mod model; pub use model::point::Point;",
            "commands" => "mod check; mod fleet;",
            "commands/check" => "use crate::{Point, model::{self, units}};",
            "model" => "pub mod point; pub mod units; pub struct Shared;",
            "model/point" => "use super::Shared; #[cfg(test)] mod tests { use crate::commands; }",
            "model/units" => "mod bytes;",
            _ => "",
        };
        if path == file { format!("{text} {line}") } else { text.into() }
    });
    faults(&graph, "commands model")
}

#[test]
fn each_kind_of_knot_is_found() {
    assert_eq!(faults_with("", ""), [""; 0]);
    let knots = [
        ("model/point", "fn f() { m!(crate::commands::fleet::run()) }", "is above it"),
        ("commands/fleet", "use super::check::Report;", "is another command"),
        ("model/units/bytes", "use crate::Point;", "model/point, which leads back"),
        ("model/point", "use crate::App;", "is above it"),
        ("", "mod stray;", "is in no layer"),
    ];
    for (file, line, complaint) in knots {
        let found = faults_with(file, line);
        assert!(found.iter().any(|fault| fault.contains(complaint)), "{line}: {found:?}");
    }
}
