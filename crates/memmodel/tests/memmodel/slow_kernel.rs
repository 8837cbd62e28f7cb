//! The steps of docs/slow-kernel.md, taken from the page itself.

use std::{env, fs, path::Path};

use testkit::{Run, repository};

use crate::BINARY;

/// The page's commands as a script, in which its kernel is added to the captured source.
fn script(page: &str) -> String {
    let mut script = String::new();
    for block in page.split("```").skip(1).step_by(2) {
        if let Some(kernel) = block.strip_prefix("c\n") {
            script += &format!("cat >> kernels/program-1.cl <<'END'\n{kernel}END\n");
        }
        let commands = block.lines().filter_map(|line| line.strip_prefix("$ "));
        script.extend(commands.map(|command| format!("{command}\n")));
    }
    script
}

#[test]
#[ignore = "slow: run with scripts/test -- --ignored"]
fn the_page_leads_from_a_program_to_its_cure() {
    let read = |file| fs::read_to_string(repository(file)).unwrap();
    let folder = Path::new(BINARY).parent().unwrap();
    let path = format!("{}:{}", folder.display(), env::var("PATH").unwrap());
    let script = script(&read("docs/slow-kernel.md")).replace("cc ", "cc -Wall -Wextra -Werror ");
    let steps = Run::new("sh", "-exc").arg(script).env("PATH", path).env("POCL_MEMORY_LIMIT", "1");
    fs::create_dir(steps.path("docs")).unwrap();
    let outcome = steps.file("docs/equalise.c", read("docs/equalise.c")).go();
    outcome.exits(0).complains("next: `memmodel trace --entry count -- ./equalise`");
    outcome.prints("bound by atomics").prints("Sum in local memory first");
    outcome.prints("count_locally: No fault was found");
    assert_eq!(outcome.stdout.matches("The outputs are the same").count(), 2);
}
