//! What `devinfo` does for a machine with several cards: `--every`, `--count` and `diff --ignore`.

use testkit::{Value, json, played::Profile, repository};

use super::run;

/// A saved machine with an H200 on each of `buses`. The cards' UUIDs are unique to `node`.
fn node_with_cards(node: u8, buses: &[u8]) -> Value {
    let mut machine = Profile::read(&repository("crates/devinfo/tests/saved/h200.json")).document;
    let cards = buses.iter().enumerate().map(|(index, bus)| {
        let mut card = machine["results"][1].clone();
        let uuid = format!("{node:08x}-0000-0000-0000-{bus:012x}");
        let address = format!("0000:{bus:02x}:00.0");
        card["device"]["id"] = json!(format!("1:{index}"));
        card["device"]["uuid"] = json!(uuid);
        card["device"]["pci"] = json!(address);
        card["properties"]["CL_DEVICE_UUID_KHR"] = json!(uuid);
        card["properties"]["CL_DEVICE_PCI_BUS_INFO_KHR"] = json!(address);
        card["properties"]["CL_DEVICE_PCI_BUS_ID_NV"] = json!(bus);
        card
    });
    machine["results"] = cards.collect();
    machine
}

#[test]
fn every_and_count_judge_live_devices() {
    let both = |args: &str| run(args).cpu_and_simulator().go();
    both("--count 2").exits(0).prints("Devices that pass: 2 of 2; needed: at least 2");
    both("--count 3").exits(1).prints("2 of 2; needed: at least 3");
    both("--require version>=1.2 --every").exits(0).prints("2 of 2; needed: all");
    both("--require version>=2.0 --every").exits(1).prints("Oclgrind): falls short");
    both("--require version>=2.0 --every -d cpu").exits(0);
    run("--every").go().exits(2).complains("--every needs a --require");
    run("--count 0").go().exits(2).complains("--count '0'");
    run("--count 1 --list").go().exits(2).complains("--count cannot be used with --list");
}

#[test]
fn every_and_count_judge_a_saved_node() {
    let show = |node: &Value, flags: &str| {
        run(&format!("show n.json {flags}")).file("n.json", node.to_string()).go()
    };
    let mut node = node_with_cards(1, &[1, 2, 3, 4]);
    show(&node, "--require type=gpu --every --count 4").exits(0);
    show(&node, "--require type=gpu --every --count 5").exits(1).suggests("a device is missing");

    let mut unfinished = node.clone();
    unfinished["error"] = json!({ "code": "interrupted", "message": "interrupted" });
    show(&unfinished, "--require type=gpu --every").exits(1).prints("the run did not finish");

    for small in [1, 3] {
        node["results"][small]["properties"]["CL_DEVICE_GLOBAL_MEM_SIZE"] = json!(1_000_000);
    }
    let large = |flags: &str| show(&node, &format!("--require global_mem_size>=80GB {flags}"));
    large("--count 2").exits(0);
    large("--count 3").exits(1).suggests("`devinfo --all`");
    large("--every").exits(1).prints("2 of 4; needed: all; failing: 1:1, 1:3");
    assert_eq!(
        large("--every --count 2 --json").exits(1).json()["quorum"]["failing"],
        json!(["1:1", "1:3"])
    );

    let with_processor = Profile::read(&repository("crates/devinfo/tests/saved/h200.json"));
    show(&with_processor.document, "--require type=gpu --every").exits(1).suggests("-d all:gpu");

    let doubled = node_with_cards(1, &[1, 2, 3, 3]);
    show(&doubled, "--count 4").exits(1).prints("3 of 4; needed: at least 4; listed twice: 1:3");
}

#[test]
fn diff_can_ignore_what_differs_between_any_two_cards() {
    let first = node_with_cards(1, &[1, 2, 3]);
    let diff = |other: &Value, flags: &str| {
        let run = run(&format!("diff a.json b.json {flags}"));
        run.file("a.json", first.to_string()).file("b.json", other.to_string()).go()
    };
    let mut other = node_with_cards(2, &[2, 7, 8]);
    diff(&other, "").exits(1).prints("Only in B").suggests("--ignore identity");
    diff(&other, "--ignore identity").exits(0).prints("Ignored: CL_DEVICE_UUID_KHR, ");
    diff(&node_with_cards(2, &[1, 2, 3]), "--ignore uuid").exits(0);
    diff(&node_with_cards(2, &[1, 3]), "--ignore identity")
        .exits(1)
        .prints("Only in A: 1:1 ")
        .suggests("devinfo doctor");

    other["results"][1]["properties"]["CL_DRIVER_VERSION"] = json!("535.1");
    diff(&other, "--ignore identity").exits(1).prints("B: 535.1");
    let forgiving = diff(&other, "--ignore identity --ignore Driver_Version --json");
    assert_eq!(forgiving.exits(0).json()["ignored"][0], "CL_DRIVER_VERSION");

    diff(&other, "--ignore driver_versoin").exits(2).complains("did you mean driver_version?");
    diff(&other, "--ignore platform_name").exits(2).complains("only a device's properties");
}
