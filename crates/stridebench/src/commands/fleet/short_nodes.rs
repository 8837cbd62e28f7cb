//! Which nodes have fewer cards than their peers.

use std::collections::{BTreeMap, HashMap};

use clcore::DeviceKind;
use indexmap::IndexMap;

use super::cards::Fleet;
use crate::model::wording::count;

/// How many devices of each model a node has.
type CardCounts<'a> = BTreeMap<&'a str, usize>;

/// Fewer nodes than this, however alike, are not taken for a smaller type of node.
const NODES_OF_A_TYPE: usize = 3;
/// Nor are they if the fuller nodes outnumber them by more than this.
const RAREST_TYPE: usize = 8;

pub struct ShortNode<'a> {
    pub host: &'a str,
    pub message: String,
}

/// Whether `nodes` nodes that are alike are enough to be a type, beside `others` of another.
fn is_a_type(nodes: usize, others: usize) -> bool {
    nodes >= NODES_OF_A_TYPE.max(others.div_ceil(RAREST_TYPE))
}

/// A node's peers are the nodes that have all that it has and more, if those are a type or at least
/// as many as the nodes like itself. So a node is never held against one with other cards, except
/// for a model that no other node has, which may have been fitted in place of the right one.
pub fn find(fleet: &Fleet) -> Vec<ShortNode<'_>> {
    let mut hosts_by_cards: IndexMap<CardCounts, Vec<&str>> = IndexMap::new();
    for node in fleet.cards.chunk_by(|a, b| a.host == b.host) {
        let mut cards_of_node = CardCounts::new();
        // Processors count only in a fleet that has nothing else.
        for card in node
            .iter()
            .filter(|card| card.device.kind != DeviceKind::Cpu || !fleet.has_accelerators)
        {
            *cards_of_node.entry(&card.device.name).or_default() += 1;
        }
        if !cards_of_node.is_empty() {
            hosts_by_cards.entry(cards_of_node).or_default().push(&node[0].host);
        }
    }

    let mut nodes_with: HashMap<&str, usize> = HashMap::new();
    for (cards_of_node, hosts) in &hosts_by_cards {
        cards_of_node.keys().for_each(|model| *nodes_with.entry(model).or_default() += hosts.len());
    }

    let mut short = Vec::new();
    if fleet.has_accelerators {
        // However many they are: a driver that does not load leaves every node of an image like this.
        let peers = count(hosts_by_cards.values().map(Vec::len).sum(), "node");
        let message = format!("has no card, only a processor, against {peers} with cards");
        short.extend(
            fleet.bare_nodes.iter().map(|host| ShortNode { host, message: message.clone() }),
        );
    }
    for (own, hosts) in &hosts_by_cards {
        // A node with nothing that others have is of a type of its own.
        let has_common = own.keys().any(|model| nodes_with[model] > 1);
        let is_stray =
            |model: &str| has_common && own.contains_key(model) && nodes_with[model] == 1;
        let counts = |model: &str| !is_stray(model);
        let peers = hosts_by_cards.iter().filter(|(_, others)| {
            others.len() >= hosts.len() || is_a_type(others.len(), hosts.len())
        });
        let fuller = peers.filter_map(|(other, others)| {
            let gaps = gaps(own, other, &counts).filter(|gaps| !gaps.is_empty())?;
            Some((gaps, others.len()))
        });
        let Some((gaps, peers)) = fuller.max_by_key(|(_, peers)| *peers) else { continue };
        let is_a_smaller_type =
            is_a_type(hosts.len(), peers) && gaps.iter().all(|gap| 2 * gap.has <= gap.usual);
        if is_a_smaller_type {
            continue;
        }
        let describe = |Gap { model, has, usual }: &Gap| {
            format!("{has} of {usual} {}", fleet.full_name_of(model))
        };
        let gaps: Vec<_> = gaps.iter().map(describe).collect();
        let message = format!("has {}, against {}", gaps.join(" and "), count(peers, "full node"));
        short.extend(hosts.iter().map(|host| ShortNode { host, message: message.clone() }));
    }
    short
}

struct Gap<'a> {
    model: &'a str,
    has: usize,
    usual: usize,
}

/// What `own` lacks of `other`. `None` if it also has something that `other` lacks.
fn gaps<'a>(
    own: &CardCounts,
    other: &CardCounts<'a>,
    matters: &impl Fn(&str) -> bool,
) -> Option<Vec<Gap<'a>>> {
    let number =
        |cards_of_node: &CardCounts, model: &str| cards_of_node.get(model).copied().unwrap_or(0);
    if own.iter().any(|(model, has)| *has > number(other, model) && matters(model)) {
        return None;
    }
    let all = other.iter().map(|(model, &usual)| Gap { model, has: number(own, model), usual });
    Some(all.filter(|gap| gap.has < gap.usual && matters(gap.model)).collect())
}
