//! Which cards a node should have, and which cards are of one model.

use testkit::{Value, json};

use super::{H100, check, condemn, fleet, names, nodes};

#[test]
fn a_node_is_held_only_against_nodes_of_its_own_type() {
    let mut makeup = vec![(H100, 8); 5];
    makeup.extend([(H100, 4); 3]);
    makeup.extend([("T4", 2), ("T4", 2), ("A100", 1)]);
    names(fleet(&nodes(&makeup), ""), &[]);
    makeup.extend([(H100, 7), ("T4", 1)]);
    names(fleet(&nodes(&makeup), ""), &["n11 missing", "n12 missing"]).prints("has 1 of 2 T4");
    names(fleet(&nodes(&makeup), "-d t4"), &["n12 missing"]);
    fleet(&nodes(&makeup), "-d radeon").go().exits(2).complains("matches no device");

    let mut nodes = nodes(&[(H100, 2), (H100, 2), (H100, 0), (H100, 2)]);
    for node in &mut nodes {
        let mut processor = check("EPYC", 9);
        processor["device"]["type"] = json!("cpu");
        node["results"].as_array_mut().unwrap().insert(0, processor);
    }
    nodes[3]["results"].as_array_mut().unwrap().pop();
    nodes[3]["results"][1]["error"] = json!({ "message": "interrupted" });
    names(fleet(&nodes, ""), &["n02 missing", "n03 0:0 failed"]);
}

#[test]
fn a_card_that_its_hosts_newest_run_lacks_is_missing() {
    let yesterday = nodes(&[(H100, 4)]);
    let with_today = |change: fn(&mut Vec<Value>)| {
        let mut today = yesterday[0].clone();
        today["started_at"] = json!("2025-01-02T00:00:00Z");
        change(today["results"].as_array_mut().unwrap());
        fleet(&yesterday, "").file("all/a.json", today.to_string())
    };
    names(with_today(|cards| drop(cards.remove(2))), &["n00 0:2 missing"]);
    // One card was checked again by itself.
    names(with_today(|cards| cards.truncate(1)), &[]);
    let replaced = names(with_today(|cards| cards[2]["device"]["uuid"] = json!("new")), &[]);
    assert_eq!(replaced.json()["models"][0]["cards"], 4);
}

#[test]
fn a_stray_model_does_not_make_a_type_of_node() {
    let mut nodes = nodes(&[(H100, 4); 8]);
    nodes[7]["results"][3] = check("A100", 3);
    names(fleet(&nodes, ""), &["n07 missing"]).prints("has 3 of 4");
    nodes[6]["results"][3] = check("A100", 3);
    names(fleet(&nodes, ""), &[]);
}

#[test]
fn cards_of_one_chip_are_one_model_whether_or_not_their_boards_are_known() {
    let mut nodes = nodes(&[("gfx1031", 1); 2]);
    nodes[1]["results"][0]["device"]["board"] = json!("Radeon RX 6700 XT");
    fleet(&nodes, "").go().exits(0).prints("gfx1031 [Radeon RX 6700 XT]: 2 cards on 2 nodes");
}

#[test]
fn all_of_a_kind_selects_only_that_kind() {
    let mut nodes = nodes(&[(H100, 2)]);
    nodes[0]["results"][1]["device"]["type"] = json!("cpu");
    condemn(&mut nodes[0]["results"][1], "wrong_data");
    names(fleet(&nodes, "-d all:gpu"), &[]);
    names(fleet(&nodes, "-d all:cpu"), &["n00 0:1 failed"]);
}
