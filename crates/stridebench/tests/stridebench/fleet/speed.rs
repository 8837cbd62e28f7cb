//! Which cards are slow or have failed, by their checks and their sweeps.

use testkit::json;

use super::{Dice, H100, check, condemn, device, fleet, names, node, nodes, points, saved, scale};

#[test]
fn a_slow_card_is_one_that_passes_both_the_floor_and_the_spread() {
    let with_speeds = |speeds: &[f64], flags| {
        let mut nodes = nodes(&vec![(H100, 1); speeds.len()]);
        for (node, speed) in nodes.iter_mut().zip(speeds) {
            node["results"][0]["gb_per_s"] = json!(speed);
        }
        fleet(&nodes, flags)
    };
    names(with_speeds(&[100.0, 96.0], ""), &[]);
    names(with_speeds(&[100.0, 93.0], ""), &["n01 0:0 slow"]);
    names(with_speeds(&[100.0, 93.0], "--tolerance 10%"), &[]);
    names(with_speeds(&[90.0, 101.0, 99.0], ""), &["n00 0:0 slow"]);
    names(with_speeds(&[100.0, 100.0, 130.0], ""), &[]);
    names(with_speeds(&[100.0, 101.0, 70.0, 71.0], ""), &["n02 0:0 slow", "n03 0:0 slow"]);
    names(with_speeds(&[88.0, 92.0, 96.0, 100.0, 104.0, 108.0, 50.0], ""), &["n06 0:0 slow"]);
    with_speeds(&[100.0], "").go().exits(0).prints("The speed of 1 card was not compared");
}

#[test]
fn a_cards_own_check_counts_and_a_failed_one_moves_no_median() {
    let mut alike = nodes(&[(H100, 1); 2]);
    alike.iter_mut().for_each(|node| condemn(&mut node["results"][0], "slow"));
    names(fleet(&alike, ""), &["n00 0:0 slow", "n01 0:0 slow"]).prints("It saw slow");

    let mut nodes = nodes(&[(H100, 1); 5]);
    for node in &mut nodes[..2] {
        condemn(&mut node["results"][0], "busy");
        scale(&mut node["results"][0]["gb_per_s"], 0.4);
    }
    nodes[2]["results"][0] = json!({ "device": device(H100, 0), "error": { "message": "hung" } });
    condemn(&mut nodes[3]["results"][0], "fades");
    scale(&mut nodes[3]["results"][0]["gb_per_s"], 0.5);
    let expected = ["n00 0:0 failed", "n01 0:0 failed", "n02 0:0 failed", "n03 0:0 slow"];
    names(fleet(&nodes, ""), &expected).prints("busy: It saw busy").prints("1500 against 3000");
}

#[test]
fn a_check_that_is_damaged_or_unhealthy_without_a_verdict_is_failed() {
    let mut nodes = nodes(&[(H100, 1); 3]);
    nodes[0]["results"][0]["gb_per_s"] = json!("fast");
    nodes[1]["results"][0]["healthy"] = json!(false);
    let outcome = names(fleet(&nodes, ""), &["n00 0:0 failed", "n01 0:0 failed"]);
    outcome.prints("its check is damaged").prints("it is not healthy");
}

#[test]
fn a_narrow_link_is_a_fault_unless_most_cards_have_one() {
    let with_narrow = |narrow: usize| {
        let mut nodes = nodes(&[(H100, 1); 3]);
        for node in &mut nodes[..narrow] {
            condemn(&mut node["results"][0], "narrow_link");
        }
        nodes
    };
    names(fleet(&with_narrow(1), ""), &["n00 0:0 slow"]);
    let mut nodes = with_narrow(3);
    names(fleet(&nodes, ""), &[]);
    nodes[1]["results"][0]["problems"].as_array_mut().unwrap().push(json!({ "code": "slow" }));
    nodes[2]["results"][0] = check(H100, 0);
    condemn(&mut nodes[2]["results"][0], "of_a_later_version");
    names(fleet(&nodes, ""), &["n01 0:0 slow", "n02 0:0 failed"]).prints("It saw of_a_later");
}

#[test]
fn sweeps_are_judged_like_with_like_and_only_by_quiet_points() {
    let mut dice = Dice(1);
    let real = saved("h100-twelve-sweeps");
    let mut nodes: Vec<_> = (0..12).map(|n| node(n, vec![real["results"][0].clone()])).collect();
    for node in &mut nodes {
        for sweep in real["results"][0]["sweeps"].as_object().unwrap().keys() {
            let noise = if sweep == "transfer" { 0.15 } else { 0.01 };
            points(node, sweep)
                .for_each(|at| scale(&mut at["gb_per_s"], 1.0 + noise * dice.normal()));
        }
    }
    let mut slow_down = |n: usize, sweep, first: usize, key: &str, by| {
        points(&mut nodes[n], sweep).skip(first).for_each(|point| scale(&mut point[key], by));
    };
    slow_down(0, "stream", 0, "gb_per_s", 0.85);
    slow_down(0, "stride", 0, "gb_per_s", 0.85);
    slow_down(1, "latency", 0, "latency_ns", 1.2);
    slow_down(2, "transfer", 0, "gb_per_s", 0.5);
    slow_down(3, "cache", 32, "gb_per_s", 0.8);
    // None of these is evidence: one stray point, noisy points, a busy sweep, and another method.
    slow_down(4, "stride", 31, "gb_per_s", 0.5);
    (5..8).for_each(|n| slow_down(n, "stride", 0, "gb_per_s", 0.5));
    points(&mut nodes[5], "stride").for_each(|point| point["noisy"] = json!(true));
    nodes[6]["results"][0]["methods"]["stride"]["busy"] = json!(true);
    nodes[7]["results"][0]["methods"]["stride"]["type"] = json!("char");
    let expected = ["n00 1:0 slow", "n01 1:0 slow", "n02 1:0 slow", "n03 1:0 slow"];
    names(fleet(&nodes, ""), &expected).prints("cache beyond the caches");
}

#[test]
fn two_real_healthy_cards_pass() {
    let first = saved("h100");
    let mut second = saved("h100-twelve-sweeps");
    second["host"] = json!("other");
    let outcome = names(fleet(&[first, second], ""), &[]);
    assert_eq!(outcome.json()["models"][0]["not_compared"], 0);
}
